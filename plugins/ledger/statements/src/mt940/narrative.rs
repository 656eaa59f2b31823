//! The name and purpose in an MT940 entry's free text, which banks structure in their own ways.

use crate::description;

/// The length at which a field's lines are wrapped, even in the middle of a word.
const LINE_LENGTH: usize = 65;
/// The same for a numbered subfield.
const SUBFIELD_LENGTH: usize = 27;

/// The codes of `/NAME/…/REMI/…` narratives.
const CODES: [&str; 24] = [
    "ADDR",
    "BENM",
    "BIC",
    "CDTRREF",
    "CDTRREFTP",
    "CHGS",
    "CNTP",
    "CSID",
    "EREF",
    "EXCH",
    "IBAN",
    "ID",
    "ISDT",
    "MARF",
    "NAME",
    "OCMT",
    "ORDP",
    "PREF",
    "PURP",
    "REMI",
    "RTRN",
    "TRTP",
    "ULTC",
    "ULTD",
];

/// Reads a `:86:` field.
pub fn read(field: &str) -> String {
    let unwrapped = field.replace('\n', "");
    let structured = numbered(&unwrapped).or_else(|| slashed(&unwrapped));
    structured
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| rejoin(field.lines(), LINE_LENGTH))
}

/// Reads an `:NS:` field, whose lines start with a number: 15 and 16 are the name, 01 to 14 the
/// purpose and 17 the posting text.
pub fn read_unstructured(field: &str) -> String {
    let lines = |numbers| rejoin(subfields(field.lines(), numbers), SUBFIELD_LENGTH);
    description::join([&*lines(&[15..=16]), &*lines(&[1..=14]), &*lines(&[17..=17])])
}

/// The German and Polish form: `166?00posting text?20purpose?32name`.
fn numbered(text: &str) -> Option<String> {
    let body = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let separator = body
        .chars()
        .next()
        .filter(|c| matches!(c, '?' | '~' | '<' | '>' | '^'))?;
    let parts = |numbers| rejoin(subfields(body.split(separator), numbers), SUBFIELD_LENGTH);
    let purpose = parts(&[20..=29, 60..=63]);
    let purpose = purpose
        .split_once("SVWZ+")
        .map_or(&*purpose, |(_, remittance)| remittance);
    let posting_text = if purpose.is_empty() {
        parts(&[0..=0])
    } else {
        String::new()
    };
    Some(description::join([
        &*parts(&[32..=33]),
        purpose,
        &*posting_text,
    ]))
}

/// The Dutch and SWIFT form: `/NAME/name/REMI/purpose`.
fn slashed(text: &str) -> Option<String> {
    let (mut name, mut purpose) = (Vec::new(), Vec::new());
    let (mut code, mut position) = ("", 0);
    for part in text.strip_prefix('/')?.split('/') {
        position += 1;
        match code {
            _ if CODES.contains(&part) => (code, position) = (part, 0),
            "NAME" => name.push(part),
            // A counterparty is an account, a bank, a name and a town.
            "CNTP" if position == 3 => name.push(part),
            "REMI" if !matches!(part, "" | "USTD" | "STRD" | "CUR") => purpose.push(part),
            _ => {}
        }
    }
    Some(description::join([
        name.join("/").trim_end_matches('/'),
        &purpose.join("/"),
    ]))
}

/// The text of those `parts` whose two leading digits are among `numbers`.
fn subfields<'a>(
    parts: impl Iterator<Item = &'a str>,
    numbers: &'static [std::ops::RangeInclusive<u8>],
) -> impl Iterator<Item = &'a str> {
    parts.filter_map(move |part| {
        let (number, text) = part.split_at_checked(2)?;
        let number = number.parse().ok()?;
        numbers
            .iter()
            .any(|range| range.contains(&number))
            .then_some(text)
    })
}

/// Joins pieces with spaces, except after a full one, which was cut wherever the length ran out.
fn rejoin<'a>(pieces: impl Iterator<Item = &'a str>, full: usize) -> String {
    let mut text = String::new();
    for piece in pieces {
        text.push_str(piece);
        if piece.chars().count() != full {
            text.push(' ');
        }
    }
    description::join([&*text])
}
