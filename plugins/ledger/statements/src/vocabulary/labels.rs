//! Recognises rows that state a balance or a total.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{LONGEST, Lexicon, date_word, fold, key, section};
use crate::Skipped;
use crate::value::Currency;

const LABELS: &str = include_str!("labels.txt");

/// What a labelled row states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Opening,
    Closing,
    /// The opening balance if no row precedes it; later it only carries a page over.
    BroughtForward,
    Balance,
    Total,
}

impl Label {
    pub fn kind(self) -> Skipped {
        match self {
            Self::Total => Skipped::Total,
            _ => Skipped::Balance,
        }
    }
}

/// A label found in some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labelled {
    pub label: Label,
    /// The text can't be a payee, as "Total", "New Balance" and "Balance transfer" can.
    pub certain: bool,
    /// No other words follow the label.
    pub whole: bool,
}

struct Labels {
    phrases: Lexicon<(Label, bool)>,
    fillers: Lexicon<()>,
    /// The first two bytes of each phrase, which rule out most descriptions at a glance.
    starts: HashSet<Vec<u8>>,
}

static KNOWN: LazyLock<Labels> = LazyLock::new(|| {
    let sections = [
        ("opening", (Label::Opening, true)),
        ("closing", (Label::Closing, true)),
        ("brought forward", (Label::BroughtForward, true)),
        ("balance", (Label::Balance, true)),
        ("total", (Label::Total, true)),
        ("perhaps closing", (Label::Closing, false)),
        ("perhaps balance", (Label::Balance, false)),
        ("perhaps total", (Label::Total, false)),
    ];
    let phrases = sections.iter().flat_map(|(name, _)| section(LABELS, name));
    Labels {
        starts: phrases
            .map(|phrase| key(phrase).bytes().take(2).collect())
            .collect(),
        phrases: Lexicon::new(LABELS, &sections),
        fillers: Lexicon::new(LABELS, &[("fillers", ())]),
    }
});

/// The longest label that `text` starts with.
pub fn label(text: &str) -> Option<Labelled> {
    if text.len() > LONGEST {
        return None;
    }
    if let [first, second, ..] = text.as_bytes()
        && first.is_ascii_alphabetic()
        && second.is_ascii_alphabetic()
        && !KNOWN
            .starts
            .contains(&[first, second].map(u8::to_ascii_lowercase)[..])
    {
        return None;
    }
    let folded = fold(text);
    let mut phrase = String::new();
    let mut found = None;
    for (index, word) in folded.split(' ').take(6).enumerate() {
        phrase.push_str(word);
        found = KNOWN
            .phrases
            .0
            .get(&phrase)
            .map(|meaning| (index, *meaning))
            .or(found);
    }
    let (last_word, (label, certain)) = found?;
    let whole = folded.split(' ').skip(last_word + 1).all(|word| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || KNOWN.fillers.get(word).is_some()
            || date_word(word).is_some()
            || Currency::from_code(word).is_some()
    });
    Some(Labelled {
        label,
        certain: certain && whole,
        whole,
    })
}
