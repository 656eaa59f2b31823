//! Joins a transaction's pieces of text into one line.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::limits::DESCRIPTION_BYTES;

/// Joins `parts`, leaving out any that another repeats: banks often give a name cut short, and
/// then the same name in full.
pub fn join<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    for part in parts {
        let start = joined.len();
        append(&mut joined, part);
        let (earlier, added) = joined.split_at(start);
        let added = added.trim_start();
        if start == 0 || added.is_empty() {
            continue;
        }
        if added
            .get(..start)
            .is_some_and(|head| head.eq_ignore_ascii_case(earlier))
        {
            joined = added.to_owned();
        } else if contains_words(earlier, added) {
            joined.truncate(start);
        }
    }
    joined
}

/// Adds `text` after a space, with white space collapsed and accents composed, so that the same
/// words compare equal between exports.
pub fn append(description: &mut String, text: &str) {
    if description.is_empty() && is_tidy(text) {
        return description.push_str(text);
    }
    description.reserve(text.len().min(DESCRIPTION_BYTES) + 1);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    for word in words.filter(|word| !word.is_empty()) {
        if description.len() + 4 >= DESCRIPTION_BYTES {
            return;
        }
        if !description.is_empty() {
            description.push(' ');
        }
        if word.is_ascii() || is_nfc_quick(word.chars()) == IsNormalized::Yes {
            description.push_str(word);
        } else {
            description.extend(word.nfc());
        }
        description.truncate(description.floor_char_boundary(DESCRIPTION_BYTES));
    }
}

/// Whether `text` is short, plain words with one space between them, as nearly all are.
fn is_tidy(text: &str) -> bool {
    let mut last = b' ';
    let fits = |byte: u8| {
        let follows_space = std::mem::replace(&mut last, byte) == b' ';
        byte.is_ascii_graphic() || (byte == b' ' && !follows_space)
    };
    text.len() + 4 < DESCRIPTION_BYTES && text.bytes().all(fits) && !text.ends_with(' ')
}

fn contains_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + words.len()..]);
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    })
}
