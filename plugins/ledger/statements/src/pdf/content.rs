//! Follows a page's drawing instructions just far enough to know which word stands where.

use std::collections::HashMap;
use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId};

use super::broken;
use super::font::{Font, items, number};
use super::lines::Word;
use crate::error::Result;
use crate::limits;

/// How deep forms may nest, and the page tree above a page.
const DEEPEST: usize = 16;
/// How many saved graphics states are kept.
const SAVED_STATES: usize = 1_000;
/// How many fonts are kept at once.
const CACHED_FONTS: usize = 256;
/// What drawing a form or loading a font costs, besides its bytes.
const OVERHEAD_BYTES: usize = 4_096;

/// What a page shows.
#[derive(Default)]
pub struct Painted {
    /// The words that run the way most of the page's do, whichever way it is turned.
    pub words: Vec<Word>,
    pub has_image: bool,
    pub has_unreadable_text: bool,
}

/// An affine transformation, in PDF's order.
#[derive(Clone, Copy)]
struct Matrix([f32; 6]);

impl Matrix {
    const IDENTITY: Self = Self::shift(0.0, 0.0);

    const fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    fn of<'a>(numbers: impl Iterator<Item = &'a Object>) -> Self {
        let numbers: Vec<f32> = numbers.filter_map(number).collect();
        numbers.try_into().map_or(Self::IDENTITY, Self)
    }

    fn then(self, Self([g, h, i, j, k, l]): Self) -> Self {
        let Self([a, b, c, d, e, f]) = self;
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + l,
        ])
    }
}

/// The graphics state, as far as it places text.
#[derive(Clone)]
struct State<'a> {
    transform: Matrix,
    text: Matrix,
    line_start: Matrix,
    font: Option<Rc<Font<'a>>>,
    size: f32,
    character_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
}

impl State<'_> {
    const START: Self = Self {
        transform: Matrix::IDENTITY,
        text: Matrix::IDENTITY,
        line_start: Matrix::IDENTITY,
        font: None,
        size: 1.0,
        character_spacing: 0.0,
        word_spacing: 0.0,
        stretch: 1.0,
        leading: 0.0,
    };

    fn start_line(&mut self, at: Matrix) {
        (self.text, self.line_start) = (at, at);
    }

    fn next_line(&mut self, x: f32, y: f32) {
        self.start_line(Matrix::shift(x, y).then(self.line_start));
    }

    fn advance(&mut self, distance: f32) {
        self.text = Matrix::shift(distance * self.stretch, 0.0).then(self.text);
    }
}

/// Draws the pages of one document.
pub struct Painter<'a> {
    document: &'a Document,
    /// Fonts by the address of their dictionary, which need not be an object of its own.
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    content_bytes: usize,
    glyphs: usize,
    /// The page's words, by how many quarter turns they are from upright.
    turned: [Vec<Word>; 4],
    after_space: bool,
    page: Painted,
}

impl<'a> Painter<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            fonts: HashMap::new(),
            content_bytes: 0,
            glyphs: 0,
            turned: Default::default(),
            after_space: false,
            page: Painted::default(),
        }
    }

    pub fn page(&mut self, id: ObjectId) -> Result<Painted> {
        let document = self.document;
        let ancestors = std::iter::successors(document.get_dictionary(id).ok(), |node| {
            self.dictionary(node, b"Parent")
        });
        let resources = ancestors
            .take(DEEPEST)
            .find_map(|node| self.dictionary(node, b"Resources"));
        let mut content = Vec::new();
        for part in document.get_page_contents(id) {
            let stream = document
                .get_object(part)
                .and_then(Object::as_stream)
                .map_err(broken)?;
            let room = limits::PDF_STREAM_BYTES.saturating_sub(content.len());
            content.extend(stream.get_plain_content_with_limit(room).map_err(broken)?);
            content.push(b'\n');
        }
        self.glyphs = 0;
        self.run(&content, resources, State::START, 0)?;
        let words = std::mem::take(&mut self.turned)
            .into_iter()
            .rev()
            .max_by_key(Vec::len);
        Ok(Painted {
            words: words.unwrap_or_default(),
            ..std::mem::take(&mut self.page)
        })
    }

    fn dictionary(&self, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
        parent
            .get_deref(key, self.document)
            .and_then(Object::as_dict)
            .ok()
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.content_bytes += bytes + OVERHEAD_BYTES;
        match self.content_bytes > limits::PDF_CONTENT_BYTES {
            true => Err(limits::oversized(
                limits::PDF_CONTENT_BYTES,
                "what the pages draw",
            )),
            false => Ok(()),
        }
    }

    fn run(
        &mut self,
        content: &[u8],
        resources: Option<&'a Dictionary>,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        self.spend(content.len())?;
        let mut saved = Vec::new();
        for operation in Content::decode_iter(content) {
            let Operation { operator, operands } = operation.map_err(broken)?;
            let operand = |index: usize| operands.get(index).and_then(number).unwrap_or(0.0);
            let resource = |kind: &[u8]| {
                let name = operands.first()?.as_name().ok()?;
                self.dictionary(resources?, kind)?
                    .get_deref(name, self.document)
                    .ok()
            };
            match operator.as_str() {
                "q" if saved.len() < SAVED_STATES => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "cm" => state.transform = Matrix::of(operands.iter()).then(state.transform),
                "BT" => state.start_line(Matrix::IDENTITY),
                "Tm" => state.start_line(Matrix::of(operands.iter())),
                "Td" => state.next_line(operand(0), operand(1)),
                "TD" => {
                    state.leading = -operand(1);
                    state.next_line(operand(0), operand(1));
                }
                "T*" => state.next_line(0.0, -state.leading),
                "TL" => state.leading = operand(0),
                "Tc" => state.character_spacing = operand(0),
                "Tw" => state.word_spacing = operand(0),
                "Tz" => state.stretch = operand(0) / 100.0,
                "Tf" => {
                    let dictionary = resource(b"Font").and_then(|font| font.as_dict().ok());
                    state.font = dictionary
                        .map(|dictionary| self.font(dictionary))
                        .transpose()?;
                    state.size = operand(1);
                }
                "Tj" | "TJ" | "'" | "\"" => {
                    if operator == "\"" {
                        (state.word_spacing, state.character_spacing) = (operand(0), operand(1));
                    }
                    if !operator.starts_with('T') {
                        state.next_line(0.0, -state.leading);
                    }
                    self.show(operands.last(), &mut state)?;
                }
                "Do" => self.draw(resource(b"XObject"), resources, &state, depth)?,
                "BI" => self.page.has_image = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn font(&mut self, dictionary: &'a Dictionary) -> Result<Rc<Font<'a>>> {
        let address = std::ptr::from_ref(dictionary);
        if let Some(font) = self.fonts.get(&address) {
            return Ok(font.clone());
        }
        if self.fonts.len() == CACHED_FONTS {
            self.fonts.clear();
        }
        self.spend(OVERHEAD_BYTES * 2)?;
        let font = Rc::new(Font::load(dictionary, self.document)?);
        self.fonts.insert(address, font.clone());
        Ok(font)
    }

    fn draw(
        &mut self,
        object: Option<&'a Object>,
        resources: Option<&'a Dictionary>,
        state: &State<'a>,
        depth: usize,
    ) -> Result<()> {
        let Some(stream) = object.and_then(|object| object.as_stream().ok()) else {
            return Ok(());
        };
        let get = |key: &[u8]| stream.dict.get_deref(key, self.document).ok();
        if get(b"Subtype").and_then(|subtype| subtype.as_name().ok()) != Some(b"Form") {
            self.page.has_image = true;
            return Ok(());
        }
        if depth == DEEPEST {
            return Err(limits::exceeded(DEEPEST, "levels of nested forms"));
        }
        let transform = Matrix::of(items(get(b"Matrix"), self.document)).then(state.transform);
        // Each level holds its content while the next is drawn, so deeper ones get less room.
        let content = stream
            .get_plain_content_with_limit(limits::PDF_STREAM_BYTES / (depth + 1))
            .map_err(broken)?;
        let resources = self.dictionary(&stream.dict, b"Resources").or(resources);
        self.run(
            &content,
            resources,
            State {
                transform,
                ..state.clone()
            },
            depth + 1,
        )
    }

    /// Shows a string, or an array of strings and the distances between them.
    fn show(&mut self, operand: Option<&Object>, state: &mut State) -> Result<()> {
        let (Some(operand), Some(font)) = (operand, state.font.clone()) else {
            return Ok(());
        };
        for piece in operand
            .as_array()
            .map_or(std::slice::from_ref(operand), Vec::as_slice)
        {
            state.advance(-number(piece).unwrap_or(0.0) / 1000.0 * state.size);
            for code in piece.as_str().unwrap_or_default().chunks(font.code_length) {
                self.glyphs += 1;
                if self.glyphs > limits::PDF_PAGE_GLYPHS {
                    return Err(limits::exceeded(
                        limits::PDF_PAGE_GLYPHS,
                        "characters on a page",
                    ));
                }
                let width = font.width(code) * state.size;
                match font.text(code) {
                    Some(text) if text.trim().is_empty() => self.after_space = true,
                    Some(text) => self.place(text, width * state.stretch, state),
                    None => self.page.has_unreadable_text = true,
                }
                let word_spacing = if code == b" " {
                    state.word_spacing
                } else {
                    0.0
                };
                state.advance(width + state.character_spacing + word_spacing);
            }
        }
        Ok(())
    }

    fn place(&mut self, text: String, width: f32, state: &State) {
        let Matrix([a, b, c, d, x, y]) = state.text.then(state.transform);
        // In each case, the coordinates along the line and down the page.
        let (turns, left, baseline) = match (a.abs() > b.abs() * 8.0, b.abs() > a.abs() * 8.0) {
            (true, _) if a > 0.0 => (0, x, -y),
            (true, _) => (2, -x, y),
            (_, true) if b > 0.0 => (1, y, x),
            (_, true) => (3, -y, -x),
            // Slanted text is a watermark.
            _ => return,
        };
        let (right, size) = (
            left + (width * a.hypot(b)).abs(),
            (state.size * c.hypot(d)).abs(),
        );
        let after_space = std::mem::take(&mut self.after_space);
        let glyph = Word {
            text,
            left,
            right,
            baseline,
            size,
            after_space,
        };
        if [left, right, baseline, size]
            .iter()
            .all(|value| value.is_finite())
        {
            glyph.add_to(&mut self.turned[turns]);
        }
    }
}
