//! Splits OFX into tags and their text.
//!
//! No XML parser will do: OFX 1 leaves its leaf tags unclosed, and banks of either version mix the
//! two styles and write `&` and `<` bare in memos.

use std::io::BufRead;
use std::mem;

use crate::error::Result;
use crate::text::{Stream, entity};

/// A tag in upper case, with `/` in front if it closes, and the text that follows it.
#[derive(Default)]
pub struct Tag {
    pub name: String,
    pub text: String,
    pub line: u64,
}

/// Hands `visit` each tag in turn.
pub fn scan(mut stream: Stream, visit: &mut dyn FnMut(&Tag) -> Result<()>) -> Result<()> {
    let mut tag = Tag::default();
    let mut bytes = Vec::new();
    let mut finish = |tag: &mut Tag| {
        tag.text = tag.text.trim().to_owned();
        visit(tag).map_err(|error| error.at(crate::Place::Line(tag.line)))
    };
    stream.skip_until(b'<')?;
    loop {
        bytes.clear();
        let line = stream.line();
        if stream.read_until(b'<', &mut bytes)? == 0 {
            return finish(&mut tag);
        }
        let verbatim_end = [("![CDATA[", "]]>"), ("!--", "-->")]
            .into_iter()
            .find(|(start, _)| bytes.starts_with(start.as_bytes()));
        if let Some((_, end)) = verbatim_end {
            let mut searched = 0;
            while memchr::memmem::find(&bytes[searched..], end.as_bytes()).is_none() {
                searched = bytes.len();
                if stream.read_until(b'<', &mut bytes)? == 0 {
                    break;
                }
            }
        }
        let piece = String::from_utf8_lossy(bytes.strip_suffix(b"<").unwrap_or(&bytes));
        if let Some((start, end)) = verbatim_end {
            let (inside, after) = piece.split_once(end).unwrap_or_default();
            if start != "!--" {
                tag.text
                    .push_str(inside.get(start.len()..).unwrap_or_default());
            }
            unescape(after, &mut tag.text);
        } else if let Some((name, text)) = split_tag(&piece) {
            finish(&mut mem::replace(
                &mut tag,
                Tag {
                    name,
                    text: String::new(),
                    line,
                },
            ))?;
            stream.start_piece();
            unescape(text, &mut tag.text);
        } else {
            tag.text.push('<');
            unescape(&piece, &mut tag.text);
        }
    }
}

/// The name and the following text, if what comes after a `<` is a tag.
fn split_tag(piece: &str) -> Option<(String, &str)> {
    let (inside, text) = piece.split_once('>')?;
    let (name, attributes) = inside
        .split_once(char::is_whitespace)
        .unwrap_or((inside, ""));
    let name = name.trim_end_matches('/');
    let bare = name.strip_prefix('/').unwrap_or(name);
    let is_name = bare.starts_with(|c: char| c.is_ascii_alphabetic())
        && bare
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'));
    let are_attributes = attributes.contains('=') || matches!(attributes.trim(), "" | "/");
    (is_name && are_attributes).then(|| (name.to_ascii_uppercase(), text))
}

/// Appends `text` with its entities resolved. An `&` that starts none stays as it is.
fn unescape(text: &str, output: &mut String) {
    let mut pieces = text.split('&');
    output.push_str(pieces.next().unwrap_or_default());
    for piece in pieces {
        let resolved = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)));
        let (character, rest) = resolved.unwrap_or(('&', piece));
        output.push(character);
        output.push_str(rest);
    }
}
