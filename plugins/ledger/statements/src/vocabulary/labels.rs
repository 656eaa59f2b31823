//! Recognises rows that state a balance or a total.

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
    /// The phrases in order, to rule out most descriptions by their first word.
    sorted: Vec<String>,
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
    let mut sorted: Vec<String> = phrases.map(key).collect();
    sorted.sort();
    Labels {
        sorted,
        phrases: Lexicon::new(LABELS, &sections),
        fillers: Lexicon::new(LABELS, &[("fillers", ())]),
    }
});

/// The longest label that `text` starts with.
pub fn label(text: &str) -> Option<Labelled> {
    if text.len() > LONGEST {
        return None;
    }
    let start = || {
        text.bytes()
            .take_while(u8::is_ascii_alphabetic)
            .map(|byte| byte.to_ascii_lowercase())
    };
    let next = KNOWN
        .sorted
        .partition_point(|phrase| phrase.bytes().lt(start()));
    if !KNOWN
        .sorted
        .get(next)?
        .bytes()
        .take(start().count())
        .eq(start())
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
            || Currency::from_sign(word).is_some()
    });
    Some(Labelled {
        label,
        certain: certain && whole,
        whole,
    })
}
