//! Assembles the lines of a statement's tables into entries.
//!
//! Each line with an amount is one entry. Its date may stand on an earlier line, and its
//! description may run over lines above and below it, and over a page break.

use super::cells::{Cells, PrintedAmount, PrintedDate};
use super::columns::Columns;
use super::facts::Facts;
use super::lines::Line;
use crate::error::{Result, quoted};
use crate::survey::Cue;
use crate::tally::Tally;
use crate::value::{Direction, Figure};
use crate::vocabulary::{self, Label, Role, Section};
use crate::{Error, Place, Skipped, description};

/// Lines further apart than this, in font sizes, are not of one entry.
const ENTRY_GAP: f32 = 2.2;
/// Lines nearer than this are set as one paragraph.
const LINE_GAP: f32 = 1.5;
/// A gap like this ends a table, as far as rows with no date of their own go.
const TABLE_GAP: f32 = 5.0;

pub struct Entry {
    pub page: u32,
    /// How many headers precede it.
    pub table: usize,
    pub date: PrintedDate,
    pub amount: PrintedAmount,
    /// The direction that a mark in another column, or a title, gives it.
    pub direction: Option<Direction>,
    pub balance: Option<Figure>,
    pub description: String,
}

impl Entry {
    pub fn cue(&self) -> Cue<'static> {
        match self.amount.role {
            Role::Debit => Cue::Column(Direction::Out),
            Role::Credit => Cue::Column(Direction::In),
            _ => self.direction.map_or(Cue::None, Cue::Word),
        }
    }
}

/// The entries among `lines`, or `None` if there is no table. Other lines go to `facts`.
pub fn assemble(
    lines: &[Line],
    facts: &mut Facts,
    tally: &mut Tally,
) -> Result<Option<Vec<Entry>>> {
    let starts = |index: usize| Columns::from_header(&lines[index..]);
    let has_header = (0..lines.len())
        .filter_map(starts)
        .any(|(columns, _)| columns.has_amounts());
    let mut panels = match has_header {
        true => Vec::new(),
        false => match Columns::from_rows(lines) {
            Some(columns) => columns.into_panels(),
            None => return Ok(None),
        },
    };
    let mut assembler = Assembler::default();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        if let Some((header, length)) = starts(index) {
            facts.currency = facts.currency.or(header.currency());
            panels = Some(header)
                .filter(Columns::has_amounts)
                .map_or_else(Vec::new, Columns::into_panels);
            assembler.table += 1;
            assembler.last_line = None;
            index += length;
            continue;
        }
        let mut is_row = false;
        for cells in cells_by_panel(line, &panels) {
            let taken = assembler.take(line, cells, facts, tally);
            is_row |= taken.map_err(|error| error.at(Place::Page(line.page)))?;
        }
        if !is_row {
            facts.read(&lines[index..]);
        }
        index += 1;
    }
    assembler.interrupt(tally);
    Ok(Some(assembler.entries))
}

/// What a line holds in each panel where it has words, or a single `None` outside a table.
fn cells_by_panel(line: &Line, panels: &[(f32, Columns)]) -> Vec<Option<Cells>> {
    if panels.is_empty() {
        return vec![None];
    }
    let ends = panels
        .iter()
        .skip(1)
        .map(|(start, _)| *start)
        .chain([f32::INFINITY]);
    let parts = panels
        .iter()
        .zip(ends)
        .filter_map(|((start, columns), end)| Some((line.part(*start..end)?, columns)));
    parts
        .map(|(part, columns)| Some(Cells::of(&part, columns)))
        .collect()
}

#[derive(Default)]
struct Assembler<'a> {
    entries: Vec<Entry>,
    table: usize,
    section: Option<Section>,
    /// The date that a row with none of its own has.
    day: Option<PrintedDate>,
    /// Whether a dated line still waits for its amount, and what it said.
    begun: Option<String>,
    /// That line stands close under an entry, as a value date may.
    begun_is_close: bool,
    /// The last paragraph that stood clear of the entries, and its last line. Where a row's date is
    /// centred beside its description, this is how the description starts.
    clear: Option<(String, &'a Line)>,
    /// Lines of text since the last entry, each with the gap above it.
    loose: Vec<(f32, String)>,
    /// The last line that was part of the table.
    last_line: Option<&'a Line>,
    /// Whether the last entry can take more lines.
    is_open: bool,
    /// The statement puts an amount on its entry's last line, rather than its first.
    amounts_come_last: bool,
    /// The statement prints each day's date only once.
    dates_are_shared: bool,
}

impl<'a> Assembler<'a> {
    /// Takes a line, and tells whether it was part of a table.
    fn take(
        &mut self,
        line: &'a Line,
        cells: Option<Cells>,
        facts: &mut Facts,
        tally: &mut Tally,
    ) -> Result<bool> {
        let is_description = cells
            .as_ref()
            .is_some_and(|cells| cells.is_indented && (self.is_open || self.begun.is_some()))
            && self
                .last_line
                .is_some_and(|last| line.distance_below(last) < LINE_GAP);
        if let Some(section) =
            vocabulary::section_title(&line.whole_text()).filter(|_| !is_description)
        {
            if self.section != Some(section) {
                self.interrupt(tally);
            }
            self.section = Some(section);
            return Ok(false);
        }
        let Some(cells) = cells else {
            return Ok(false);
        };
        // The first line under a header or on a page is no distance from anything.
        let gap = self
            .last_line
            .map(|last| line.distance_below(last))
            .filter(|gap| gap.is_finite());
        if gap.is_some_and(|gap| gap > TABLE_GAP) && cells.date.is_none() {
            // It may be a footer, after which the table goes on overleaf.
            if !cells.amounts.is_empty() && cells.is_indented && self.day.is_some() {
                tally.skip(
                    vocabulary::label(&cells.text)
                        .map_or(Skipped::Note, |found| found.label.kind()),
                );
            }
            return Ok(false);
        }
        let has_figure = !cells.amounts.is_empty() || cells.balance.is_some();
        if let Some(label) = self.label(&cells).filter(|_| has_figure) {
            self.settle_loose(None);
            (self.begun, self.is_open, self.last_line) = (None, false, Some(line));
            self.day = cells
                .date
                .clone()
                .or(self.day.take())
                .filter(|_| label != Label::Closing);
            tally.skip(label.kind());
            return Ok(facts.read_row(label, &cells, line.page, self.entries.len()));
        }
        let is_row = match (&cells.date, cells.amounts.is_empty()) {
            (_, false) => self.take_amount(line, cells, gap, tally)?,
            (Some(date), true) => {
                self.abandon_begun(tally);
                self.begun_is_close = self.is_open && gap.is_some_and(|gap| gap < LINE_GAP);
                self.begun = Some(description::join([&*self.settle_loose(gap), &*cells.text]));
                (self.day, self.is_open) = (Some(date.clone()), false);
                true
            }
            (None, true) => self.take_text(line, cells, gap),
        };
        if is_row {
            self.last_line = Some(line);
        }
        Ok(is_row)
    }

    fn label(&self, cells: &Cells) -> Option<Label> {
        let found = vocabulary::label(&cells.text)?;
        let may_be_a_payee = cells.date.is_some()
            || self.begun.is_some()
            || (self.dates_are_shared && cells.is_indented && !found.whole);
        let moves_the_balance =
            cells.date.is_some() && cells.amounts.len() == 1 && cells.balance.is_some();
        (cells.amounts.is_empty() || !may_be_a_payee || (found.certain && !moves_the_balance))
            .then_some(found.label)
    }

    fn take_text(&mut self, line: &'a Line, cells: Cells, gap: Option<f32>) -> bool {
        let is_near =
            gap.is_none_or(|gap| gap < ENTRY_GAP || (self.amounts_come_last && gap < TABLE_GAP));
        if !(cells.is_indented || cells.text.is_empty()) || !is_near {
            let text = description::join([&*self.clear_above(line), &*cells.text]);
            self.clear = cells.is_indented.then_some((text, line));
            return false;
        }
        if let Some(entry) = self.entries.last_mut().filter(|_| self.is_open) {
            entry.balance = entry.balance.or(cells.balance);
        }
        match &mut self.begun {
            Some(begun) => description::append(begun, &cells.text),
            None => self.loose.push((gap.unwrap_or(f32::INFINITY), cells.text)),
        }
        true
    }

    /// The paragraph that stood clear of the entries, if it runs on into `line`.
    fn clear_above(&mut self, line: &Line) -> String {
        let clear = self
            .clear
            .take()
            .filter(|(_, last)| line.distance_below(last) < LINE_GAP);
        clear.map(|(text, _)| text).unwrap_or_default()
    }

    fn take_amount(
        &mut self,
        line: &Line,
        mut cells: Cells,
        gap: Option<f32>,
        tally: &mut Tally,
    ) -> Result<bool> {
        if let Some(Section::Unbooked(kind)) = self.section {
            tally.skip(kind);
            return Ok(true);
        }
        if cells.date.is_none() {
            if let Some(text) = cells
                .broken_date
                .as_ref()
                .filter(|_| self.day.is_some() && gap.is_some())
            {
                return Err(Error::not_a("a date", text));
            }
            // A page number or a figure in a remark may happen to stand in a money column.
            let is_doubtful = cells.amounts.iter().all(|amount| amount.figure.bare)
                && (cells.text.is_empty() || gap.is_none());
            if self.day.is_none() || is_doubtful || !(cells.is_indented || cells.text.is_empty()) {
                tally.skip(Skipped::Note);
                return Ok(false);
            }
        }
        if cells.amounts.iter().any(|amount| !amount.figure.is_zero()) {
            cells.amounts.retain(|amount| !amount.figure.is_zero());
            if let [first, second, ..] = &cells.amounts[..] {
                let cause = format!(
                    "the row {} has two amounts, {} and {}",
                    quoted(&cells.text),
                    first.text,
                    second.text
                );
                return Err(Error::bad_row(cause));
            }
        }
        if cells.date.is_some() {
            self.abandon_begun(tally);
        } else {
            self.amounts_come_last |= self.begun.as_ref().is_some_and(|begun| !begun.is_empty());
            self.dates_are_shared |= self.begun.is_none();
        }
        let mut above = self.settle_loose_before(gap, cells.date.is_none());
        description::append(&mut above, &self.clear_above(line));
        let mut description = self.begun.take().unwrap_or(above);
        description::append(&mut description, &cells.text);
        self.day = cells.date.or(self.day.take());
        let (Some(date), Some(amount)) = (self.day.clone(), cells.amounts.pop()) else {
            return Ok(false);
        };
        let titled = match self.section {
            Some(Section::Only(direction)) => Some(direction),
            _ => None,
        };
        let direction = vocabulary::direction(&cells.sign).or(titled);
        self.entries.push(Entry {
            page: line.page,
            table: self.table,
            date,
            amount,
            direction,
            balance: cells.balance,
            description,
        });
        self.is_open = true;
        Ok(true)
    }

    fn settle_loose(&mut self, gap: Option<f32>) -> String {
        self.settle_loose_before(gap, false)
    }

    /// Shares the loose lines between the last entry and the next, which starts `gap` below them,
    /// and gives the next one's share. The widest gap parts them; among equal gaps, the
    /// statement's habit does.
    fn settle_loose_before(&mut self, gap: Option<f32>, is_undated: bool) -> String {
        let loose = std::mem::take(&mut self.loose);
        let gaps: Vec<f32> = loose
            .iter()
            .map(|(gap, _)| *gap)
            .chain([gap.unwrap_or(f32::INFINITY)])
            .collect();
        let widest = gaps.iter().copied().fold(0.0, f32::max);
        let is_wide = |gap: &f32| *gap >= widest * 0.97;
        let parting = match is_undated && self.amounts_come_last {
            true => gaps.iter().position(is_wide),
            false => gaps.iter().rposition(is_wide),
        };
        let (upper, lower) = loose.split_at(parting.unwrap_or(loose.len()));
        if let Some(entry) = self.entries.last_mut().filter(|_| self.is_open) {
            upper
                .iter()
                .for_each(|(_, text)| description::append(&mut entry.description, text));
        }
        // Text at the top of a page is the page's own, unless it leads straight into an entry.
        let is_centred = gap.is_some_and(|gap| gap < LINE_GAP / 2.0);
        let leads_in =
            is_undated || is_centred || lower.first().is_some_and(|(gap, _)| gap.is_finite());
        let mut share = String::new();
        lower
            .iter()
            .filter(|_| leads_in)
            .for_each(|(_, text)| description::append(&mut share, text));
        share
    }

    /// Gives a dated line that never got an amount to the entry close above it, or else counts it.
    fn abandon_begun(&mut self, tally: &mut Tally) {
        let Some(text) = self.begun.take().filter(|text| !text.is_empty()) else {
            return;
        };
        match self.entries.last_mut().filter(|_| self.begun_is_close) {
            Some(entry) => description::append(&mut entry.description, &text),
            None => tally.skip(Skipped::Note),
        }
    }

    fn interrupt(&mut self, tally: &mut Tally) {
        self.settle_loose(None);
        self.abandon_begun(tally);
        (self.day, self.is_open, self.last_line) = (None, false, None);
    }
}
