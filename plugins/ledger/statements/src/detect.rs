//! Tells the formats apart by content. File names say little: banks send CSV named `.xls`.

use std::io::Read;

use crate::error::Result;
use crate::text::Source;
use crate::{Error, ErrorKind, Format};

const FORMATS: &str = "Export it as CSV, xlsx, OFX, QIF, MT940, CAMT or PDF.";

const RESAVE: &str = "If a spreadsheet program opens it, save it there as xlsx or CSV.";

/// Files that people take for statements, by their first bytes.
const UNREAD: [(&[u8], &str); 5] = [
    (b"\x1F\x8B", "a gzip archive"),
    (b"\x89PNG", "an image"),
    (b"\xFF\xD8\xFF", "an image"),
    (b"II*\0", "an image"),
    (b"{\\rtf", "a Rich Text document"),
];

/// The error for a file that is `what` rather than a statement.
pub fn unrecognised(what: &str) -> Error {
    Error::new(ErrorKind::Unrecognised, format!("the file is {what}")).remedy(FORMATS)
}

/// PDF or xlsx, or `None` for what may be text.
pub fn binary_format(source: &mut dyn Source) -> Result<Option<Format>> {
    source.rewind()?;
    let mut start = Vec::new();
    source.take(1024).read_to_end(&mut start)?;
    source.rewind()?;
    if let Some((_, what)) = UNREAD.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(unrecognised(what));
    }
    if start.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(
            unrecognised("an Excel 97 workbook, or one locked by a password").remedy(RESAVE),
        );
    }
    if start.starts_with(b"PK\x03\x04") {
        return Ok(Some(Format::Xlsx));
    }
    // Some servers put stray bytes or their own headers before a PDF's signature.
    let mut lines = start.split(|byte| !byte.is_ascii() || byte.is_ascii_control());
    let pdf = lines.any(|line| line.trim_ascii_start().starts_with(b"%PDF-"));
    Ok(pdf.then_some(Format::Pdf))
}

/// The format of a text that begins with `beginning`. Whatever is nothing else is tried as CSV.
pub fn text_format(beginning: &str) -> Result<Format> {
    let text = beginning.trim().to_ascii_lowercase();
    if text.is_empty() {
        return Err(Error::new(ErrorKind::Empty, "the file is empty"));
    }
    let controls = text.bytes().filter(|byte| *byte < b'\t').count();
    if controls > 4 && controls > text.len() / 100 {
        return Err(unrecognised(
            "binary data, or UTF-16 without a byte-order mark",
        ));
    }
    let has_line = |start: &str| {
        text.lines()
            .any(|line| line.trim_start().starts_with(start))
    };
    let markup = text.starts_with('<');
    if text.starts_with("ofxheader") || has_line("<ofx>") || (markup && text.contains("<ofx")) {
        Ok(Format::Ofx)
    } else if markup && text.contains("bktocstmr") {
        Ok(Format::Camt)
    } else if has_line(":60f:") || has_line(":60m:") || (has_line(":25:") && has_line(":2")) {
        Ok(Format::Mt940)
    } else if has_line("!type:") || text.starts_with("!account") || is_bare_qif(&text) {
        Ok(Format::Qif)
    } else if markup && (text.contains("<html") || text.contains("<table")) {
        Err(unrecognised("a web page").remedy(RESAVE))
    } else if text.starts_with(['{', '[']) && text.contains("\":") {
        Err(unrecognised("JSON"))
    } else if markup && (text.starts_with("<?xml") || text.contains("</")) {
        Err(unrecognised(
            "XML, but neither OFX nor camt.052, camt.053 or camt.054",
        ))
    } else {
        Ok(Format::Csv)
    }
}

fn is_bare_qif(text: &str) -> bool {
    text.starts_with(['d', '!']) && text.lines().take(20).any(|line| line.trim() == "^")
}
