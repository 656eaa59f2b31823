//! Comparing what banks and people write, whatever the case, spacing and punctuation.

use std::collections::BTreeSet;

/// The letters and digits, in lower case.
pub fn squashed(text: &str) -> String {
    let kept = text.chars().filter(|letter| letter.is_alphanumeric());
    let mut squashed = String::with_capacity(text.len());
    squashed.extend(kept);
    squashed.to_lowercase()
}

/// The words, in lower case.
pub fn of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words that name a payee: not the references, dates and card numbers that change each time.
/// A description with no such word stands for itself.
pub fn payee(text: &str) -> String {
    let lasting = |word: &String| word.len() > 1 && !word.contains(|c: char| c.is_ascii_digit());
    let words = Vec::from_iter(of(text).filter(lasting));
    match words.is_empty() {
        true => folded(text),
        false => words.join(" "),
    }
}

/// Whether one description is the other with words added, as when a bank's CSV and OFX differ.
pub fn one_extends_the_other(left: &str, right: &str) -> bool {
    let (left, right): (BTreeSet<_>, BTreeSet<_>) = (of(left).collect(), of(right).collect());
    !left.is_empty() && !right.is_empty() && (left.is_subset(&right) || right.is_subset(&left))
}

/// The text on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// The text as searches see it: one line, in lower case.
pub fn folded(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// A name that a person gave to an account, a category or a rule, tidied.
pub fn name(text: &str) -> Result<String, String> {
    let name = one_line(text);
    match name.chars().count() {
        0 => Err("it is empty".to_owned()),
        1..=100 => Ok(name),
        _ => Err("it is longer than 100 characters".to_owned()),
    }
}

/// The known name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 4).min(2);
    let distance = |name: &str| strsim::osa_distance(&typed, &name.to_lowercase());
    let close = known.filter(|name| distance(name) <= allowed);
    close.min_by_key(|name| distance(name))
}

/// `1 transaction`, `2 transactions`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match (count.try_into().unwrap_or_default(), noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (count, Some(stem)) if !stem.ends_with('a') => format!("{count} {stem}ies"),
        (count, _) => format!("{count} {noun}s"),
    }
}

/// A name as one part of a ledger account: letters, digits and dashes, starting with a capital.
pub fn ledger_name(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let capitalised = words.filter(|word| !word.is_empty()).map(|word| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    });
    let name = capitalised.collect::<Vec<_>>().join("-");
    match name.starts_with(|first: char| first.is_uppercase() || first.is_ascii_digit()) {
        true => name,
        false => format!("X{name}"),
    }
}
