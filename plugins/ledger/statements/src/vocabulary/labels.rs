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
    /// Every way in which a phrase can start, in order, to rule out most descriptions at once.
    starts: Vec<u64>,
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
    let shortened = |whole: u64| (0..=8).map(move |letters| whole.unbounded_shr(8 * letters));
    let mut starts: Vec<u64> = phrases
        .flat_map(|phrase| shortened(start(&key(phrase))))
        .collect();
    starts.sort_unstable();
    starts.dedup();
    Labels {
        starts,
        phrases: Lexicon::new(LABELS, &sections),
        fillers: Lexicon::new(LABELS, &[("fillers", ())]),
    }
});

/// Up to eight leading ASCII letters, in lower case, as one number.
fn start(text: &str) -> u64 {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).take(8);
    letters.fold(0, |packed, letter| {
        packed << 8 | u64::from(letter.to_ascii_lowercase())
    })
}

/// The longest label that `text` starts with.
pub fn label(text: &str) -> Option<Labelled> {
    if text.len() > LONGEST {
        return None;
    }
    KNOWN.starts.binary_search(&start(text)).ok()?;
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
