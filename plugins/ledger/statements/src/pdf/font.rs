//! What a font's character codes mean, and how wide they are.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use crate::error::Result;
use crate::limits;

/// A PDF need not state the widths of the standard fonts. These are for the codes 32 to 126, in
/// thousandths of the font size; bold and italic are near enough, and their digits are the same.
#[rustfmt::skip]
const HELVETICA: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
    556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
    1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
    667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
    333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
    556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
#[rustfmt::skip]
const TIMES: [u16; 95] = [
    250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278,
    500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444,
    921, 722, 667, 667, 722, 611, 556, 722, 722, 333, 389, 722, 611, 889, 722, 722,
    556, 722, 667, 556, 611, 722, 722, 944, 722, 722, 611, 333, 278, 333, 469, 500,
    333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500, 278, 778, 500, 500,
    500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
];

pub struct Font<'a> {
    /// `None` if nothing says what the codes mean.
    encoding: Option<Encoding<'a>>,
    /// Bytes in a code.
    pub code_length: usize,
    /// The last code and the width of each run of codes, by its first code.
    widths: BTreeMap<u32, (u32, f32)>,
    default_width: f32,
    /// What turns a width into a fraction of the font size.
    scale: f32,
}

impl<'a> Font<'a> {
    pub fn load(dictionary: &'a Dictionary, document: &'a Document) -> Result<Self> {
        let get = |key: &[u8]| dictionary.get_deref(key, document).ok();
        let name = |key: &[u8]| {
            get(key)
                .and_then(|object| object.as_name().ok())
                .unwrap_or_default()
        };
        let encoding =
            match dictionary.get_font_encoding_with_limit(document, limits::PDF_STREAM_BYTES) {
                Err(error @ lopdf::Error::Decompress(_)) => return Err(super::broken(error)),
                outcome => outcome.ok(),
            };
        let mut font = Self {
            encoding,
            code_length: 1,
            widths: BTreeMap::new(),
            default_width: 556.0,
            scale: 0.001,
        };
        if name(b"Subtype") == b"Type0" {
            font.code_length = 2;
            font.default_width = 1000.0;
            // A one-byte table is the parser's stand-in for a map that it does not have.
            font.encoding = font
                .encoding
                .filter(|encoding| !matches!(encoding, Encoding::OneByteEncoding(_)));
            let descendant = items(get(b"DescendantFonts"), document).next();
            if let Some(descendant) = descendant.and_then(|object| object.as_dict().ok()) {
                font.read_composite_widths(descendant, document);
            }
        } else if let Some(widths) = get(b"Widths") {
            let first = get(b"FirstChar").and_then(number).unwrap_or(0.0) as u32;
            font.add_widths(
                first,
                items(Some(widths), document).map(|width| number(width).unwrap_or(0.0)),
            );
            font.scale = items(get(b"FontMatrix"), document)
                .next()
                .and_then(number)
                .unwrap_or(font.scale);
        } else if name(b"BaseFont").starts_with(b"Courier") {
            font.default_width = 600.0;
        } else {
            let table = if name(b"BaseFont").starts_with(b"Times") {
                TIMES
            } else {
                HELVETICA
            };
            font.add_widths(32, table.into_iter().map(f32::from));
        }
        Ok(font)
    }

    /// Reads a `W` array, which mixes `first [width …]` with `first last width`.
    fn read_composite_widths(&mut self, descendant: &Dictionary, document: &Document) {
        let get = |key: &[u8]| descendant.get_deref(key, document).ok();
        self.default_width = get(b"DW").and_then(number).unwrap_or(self.default_width);
        let mut entries = items(get(b"W"), document);
        while let (Some(first), Some(second)) = (entries.next().and_then(number), entries.next()) {
            if let Some(last) = number(second) {
                let width = entries
                    .next()
                    .and_then(number)
                    .unwrap_or(self.default_width);
                self.widths.insert(first as u32, (last as u32, width));
            } else {
                self.add_widths(
                    first as u32,
                    items(Some(second), document).filter_map(number),
                );
            }
        }
    }

    fn add_widths(&mut self, first: u32, widths: impl Iterator<Item = f32>) {
        let codes = first..=u32::from(u16::MAX);
        self.widths
            .extend(codes.zip(widths).map(|(code, width)| (code, (code, width))));
    }

    /// The width of a code, as a fraction of the font size.
    pub fn width(&self, code: &[u8]) -> f32 {
        let code = code.iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte));
        let run = self
            .widths
            .range(..=code)
            .next_back()
            .filter(|(_, (last, _))| code <= *last);
        run.map_or(self.default_width, |(_, (_, width))| *width) * self.scale
    }

    /// The text of a code, if the font tells it.
    pub fn text(&self, code: &[u8]) -> Option<String> {
        let text = self.encoding.as_ref()?.bytes_to_string(code).ok()?;
        (text.len() <= 32 && !text.contains(char::REPLACEMENT_CHARACTER)).then_some(text)
    }
}

pub fn number(object: &Object) -> Option<f32> {
    object.as_float().ok().filter(|number| number.is_finite())
}

/// The items of an array, with references followed.
pub fn items<'a>(
    array: Option<&'a Object>,
    document: &'a Document,
) -> impl Iterator<Item = &'a Object> {
    let items = array
        .and_then(|array| array.as_array().ok())
        .into_iter()
        .flatten();
    items.filter_map(|item| Some(document.dereference(item).ok()?.1))
}
