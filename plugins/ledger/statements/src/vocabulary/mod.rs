//! The words of statements, in many languages.
//!
//! The lists are the text files beside this one: sections in square brackets, with phrases
//! separated by commas. Case, accents, punctuation and spacing never matter.

mod headers;
mod labels;

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use headers::{Heading, Role};
pub use labels::{Label, Labelled, label};

use crate::Skipped;
use crate::value::Direction;

const WORDS: &str = include_str!("words.txt");

/// No phrase is longer than this, so longer text is not looked up.
const LONGEST: usize = 120;

/// `text` in lower case without accents, with one space between its runs of letters and digits.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' => folded.push('d'),
        'ı' => folded.push('i'),
        _ if c.is_alphanumeric() => folded.push(c),
        _ if folded.is_empty() || folded.ends_with(' ') => {}
        _ => folded.push(' '),
    };
    if text.is_ascii() {
        text.chars().for_each(|c| push(c.to_ascii_lowercase()));
    } else {
        let letters = text.nfkd().filter(|c| !is_combining_mark(*c));
        letters.flat_map(char::to_lowercase).for_each(push);
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// The form in which phrases are compared: folded, without spaces.
pub fn key(text: &str) -> String {
    let mut key = fold(text);
    key.retain(|c| c != ' ');
    key
}

/// The phrases of one section of a list, in order.
fn section(list: &'static str, name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let title = format!("[{name}]");
    let lines = list.lines().skip_while(move |line| *line != title).skip(1);
    lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| line.split(','))
        .map(str::trim)
        .filter(|phrase| !phrase.is_empty())
}

/// Phrases and their meanings.
struct Lexicon<T>(HashMap<String, T>);

impl<T: Copy> Lexicon<T> {
    fn new(list: &'static str, sections: &[(&str, T)]) -> Self {
        let phrases = sections
            .iter()
            .flat_map(|(name, meaning)| section(list, name).map(|phrase| (key(phrase), *meaning)));
        Self(phrases.collect())
    }

    fn get(&self, text: &str) -> Option<T> {
        if text.is_empty() || text.len() > LONGEST {
            return None;
        }
        self.0.get(&key(text)).copied()
    }
}

/// The direction that a cell such as `Debit`, `Bij` or `-` gives.
pub fn direction(text: &str) -> Option<Direction> {
    static LEXICON: LazyLock<Lexicon<Direction>> =
        LazyLock::new(|| Lexicon::new(WORDS, &[("out", Direction::Out), ("in", Direction::In)]));
    match text {
        "-" | "−" => Some(Direction::Out),
        "+" => Some(Direction::In),
        _ => LEXICON.get(text),
    }
}

/// The kind of row that a status such as `Pending` makes, if it is not a booked one.
pub fn unbooked(status: &str) -> Option<Skipped> {
    static LEXICON: LazyLock<Lexicon<Skipped>> = LazyLock::new(|| {
        Lexicon::new(
            WORDS,
            &[
                ("pending", Skipped::Pending),
                ("cancelled", Skipped::Cancelled),
            ],
        )
    });
    LEXICON.get(status)
}

/// Whether a cell in the column of directions says that its row moves no money.
pub fn is_neither(text: &str) -> bool {
    static LEXICON: LazyLock<Lexicon<()>> =
        LazyLock::new(|| Lexicon::new(WORDS, &[("neither", ())]));
    LEXICON.get(text).is_some()
}

/// Whether a transaction's type says that it only reserves money.
pub fn is_an_authorisation(kind: &str) -> bool {
    static LEXICON: LazyLock<Lexicon<()>> =
        LazyLock::new(|| Lexicon::new(WORDS, &[("authorisation", ())]));
    LEXICON.get(kind).is_some()
}

/// Whether a transaction's type is one that a card pays and a merchant earns.
pub fn is_a_sale(kind: &str) -> bool {
    static LEXICON: LazyLock<Lexicon<()>> = LazyLock::new(|| Lexicon::new(WORDS, &[("sale", ())]));
    LEXICON.get(kind).is_some()
}

/// Whether a description is that of a payment into a card's account.
pub fn is_a_repayment(text: &str) -> bool {
    static PHRASES: LazyLock<Vec<String>> =
        LazyLock::new(|| section(WORDS, "repayment").map(key).collect());
    holds_any(text, &PHRASES)
}

/// Whether a line shows that the statement is a card's.
pub fn speaks_of_a_card(text: &str) -> bool {
    static PHRASES: LazyLock<Vec<String>> =
        LazyLock::new(|| section(WORDS, "card").map(key).collect());
    holds_any(text, &PHRASES)
}

fn holds_any(text: &str, phrases: &[String]) -> bool {
    let text = key(text);
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// What a title says of the rows under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// They all move money one way.
    Only(Direction),
    Booked,
    /// They are not transactions to book.
    Unbooked(Skipped),
}

/// Reads a title such as `Deposits and other credits (continued)`.
pub fn section_title(text: &str) -> Option<Section> {
    static LEXICON: LazyLock<Lexicon<Section>> = LazyLock::new(|| {
        let sections = [
            ("section out", Section::Only(Direction::Out)),
            ("section in", Section::Only(Direction::In)),
            ("section booked", Section::Booked),
            ("section pending", Section::Unbooked(Skipped::Pending)),
            ("section balances", Section::Unbooked(Skipped::Balance)),
        ];
        Lexicon::new(WORDS, &sections)
    });
    let title = fold(&text.replace('&', " and "));
    LEXICON.get(title.trim_end_matches("continued"))
}

/// A word that may stand in a date.
#[derive(Clone, Copy)]
pub enum DateWord {
    Month(u8),
    /// A weekday, an ordinal's ending or a word such as "of".
    Filler,
}

pub fn date_word(word: &str) -> Option<DateWord> {
    static LEXICON: LazyLock<Lexicon<DateWord>> = LazyLock::new(|| {
        let mut lexicon = Lexicon::new(WORDS, &[("date fillers", DateWord::Filler)]);
        // Any start of a month's name stands for it, and the first language listed wins.
        for (index, name) in section(WORDS, "months").map(key).enumerate() {
            let ends = name.char_indices().map(|(start, c)| start + c.len_utf8());
            for end in ends.skip(2) {
                let month = DateWord::Month((index % 12 + 1) as u8);
                lexicon.0.entry(name[..end].to_owned()).or_insert(month);
            }
        }
        lexicon
    });
    LEXICON.get(word)
}
