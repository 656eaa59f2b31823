//! One row of cells, from a delimited file or a sheet.

use crate::value::{Dates, Figure};
use crate::{Place, error::Result};

/// A row's cells as trimmed text. One record is refilled for every row.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    /// Whether an empty row precedes it.
    pub after_gap: bool,
    text: String,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    start: usize,
    end: usize,
    /// A sheet's number, in which a point is the decimal mark whatever the text cells use.
    is_number: bool,
}

impl Record {
    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    pub fn push(&mut self, text: &str) {
        // Exports wrap values as ="007", '007' or '007 so that a spreadsheet leaves them alone.
        let text = text.trim();
        let wrapped = |before, after| text.strip_prefix(before)?.strip_suffix(after);
        self.add(
            wrapped("=\"", '"')
                .or(wrapped("'", '\''))
                .or(text.strip_prefix('\''))
                .unwrap_or(text),
            false,
        );
    }

    pub fn push_number(&mut self, text: &str) {
        self.add(text, true);
    }

    fn add(&mut self, text: &str, is_number: bool) {
        let start = self.text.len();
        self.text.push_str(text);
        self.cells.push(Cell {
            start,
            end: self.text.len(),
            is_number,
        });
    }

    /// The number of cells, empty ones included.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn place(&self) -> Place {
        Place::Line(self.line)
    }

    /// The text of a cell; one past the end is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.cells
            .get(column)
            .map_or("", |cell| &self.text[cell.start..cell.end])
    }

    /// The text of a column that the table may lack.
    pub fn get(&self, column: Option<usize>) -> &str {
        column.map_or("", |column| self.cell(column))
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// Whether a cell holds anything but a placeholder for "nothing".
    pub fn has_value(&self, column: usize) -> bool {
        let cell = self.cell(column);
        let is_word = |word: &str| cell.eq_ignore_ascii_case(word);
        cell.contains(|c| !matches!(c, '-' | '–' | '—' | '/' | '$' | '€' | '£' | ' '))
            && !is_word("n/a")
            && !is_word("null")
    }

    /// A cell's amount, or the reason why it is none.
    pub fn require_figure(&self, column: usize) -> Result<Figure> {
        match self.is_number(column) {
            true => Figure::require_ungrouped(self.cell(column)).map(Figure::typed),
            false => Figure::require(self.cell(column)),
        }
    }

    pub fn figure(&self, column: usize) -> Option<Figure> {
        match self.is_number(column) {
            true => self.require_figure(column).ok(),
            false => Figure::parse(self.cell(column)),
        }
    }

    pub fn dates(&self, column: usize) -> Option<Dates> {
        Dates::parse(self.cell(column))
    }

    /// Whether it has a date in one cell and an amount in another.
    pub fn looks_like_a_transaction(&self) -> bool {
        let columns = || 0..self.width();
        let dated = columns().find(|column| self.dates(*column).is_some());
        dated.is_some()
            && columns().any(|column| Some(column) != dated && self.figure(column).is_some())
    }

    fn is_number(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.is_number)
    }
}
