//! Finds a table's columns, from its header or else from its rows.

use std::ops::Range;

use super::cells::date_at;
use super::lines::{Extent, Line};
use crate::value::{Currency, Figure};
use crate::vocabulary::{Heading, Role, section_title};

/// A header has no more phrases than this.
const MOST_COLUMNS: usize = 16;

#[derive(Clone)]
pub struct Column {
    pub heading: Heading,
    pub extent: Extent,
}

impl Column {
    /// What its numbers are, if they are the account's money.
    pub fn money(&self) -> Option<Role> {
        [Role::Balance, Role::Amount, Role::Debit, Role::Credit]
            .into_iter()
            .find(|role| self.heading.is(*role))
    }

    /// Its place in the order of preference, if it holds dates.
    pub fn date_rank(&self) -> Option<usize> {
        Role::DATES.iter().position(|role| self.heading.is(*role))
    }
}

/// The columns of a table, from left to right.
pub struct Columns(Vec<Column>);

impl Columns {
    /// The header that starts with the first of `lines`, if one does, and how many lines it takes.
    pub fn from_header(lines: &[Line]) -> Option<(Self, usize)> {
        let first = lines.first()?;
        let alone = Self::headings_of(first)?;
        if section_title(&first.whole_text()).is_some() {
            return None;
        }
        let below = lines
            .get(1)
            .filter(|next| next.distance_below(first) < 1.6)
            .and_then(Self::headings_of);
        let listed = |columns: &Self| {
            columns
                .0
                .iter()
                .filter(|column| column.heading.is_listed())
                .count()
        };
        if let Some(below) = below.filter(|_| {
            alone.0.iter().any(|column| column.heading.has_a_role()) || alone.0.len() > 1
        }) {
            let stacked = alone.above(&below);
            if stacked.is_header() && listed(&stacked) >= listed(&alone).max(listed(&below)) {
                return Some((stacked.disambiguated(), 2));
            }
        }
        alone.is_header().then(|| (alone.disambiguated(), 1))
    }

    /// The columns of a table with no header, whose lines start with a date and end in an amount,
    /// or in an amount and a balance.
    pub fn from_rows(lines: &[Line]) -> Option<Self> {
        let mut found: Vec<Vec<Extent>> = Vec::new();
        for line in lines {
            let phrases = line.phrases();
            let is_amount = |words: &&Range<usize>| {
                Figure::parse(&line.text((*words).clone())).is_some_and(|figure| !figure.bare)
            };
            let amounts = phrases[1..].iter().rev().take_while(is_amount).count();
            if let Some((date, _)) =
                date_at(line, 0, phrases[0].end).filter(|_| (1..=2).contains(&amounts))
            {
                let parts = std::iter::once(&date).chain(&phrases[phrases.len() - amounts..]);
                found.push(parts.map(|words| line.extent(words)).collect());
            }
        }
        let model = found
            .iter()
            .max_by_key(|row| row.len())
            .filter(|_| found.len() > 1)?;
        // Amounts that stand in different places are debits and credits, in an unknown order.
        if !found.iter().all(|row| {
            row.iter()
                .zip(model)
                .all(|(own, model)| own.overlap(*model) > 0.0)
        }) {
            return None;
        }
        let columns = ["date", "amount", "balance"].into_iter().zip(model);
        Some(Self(
            columns
                .map(|(name, extent)| Column {
                    heading: Heading::read(name),
                    extent: *extent,
                })
                .collect(),
        ))
    }

    /// A line's phrases as headings, unless it holds a value.
    fn headings_of(line: &Line) -> Option<Self> {
        let phrases = line.phrases();
        let has_digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count() > 1;
        if phrases.len() > MOST_COLUMNS || line.words.iter().any(|word| has_digits(&word.text)) {
            return None;
        }
        let column = |words: Range<usize>| Column {
            extent: line.extent(&words),
            heading: Heading::read(&line.text(words)),
        };
        let mut columns = Vec::new();
        for phrase in phrases {
            // In a tight header, "Date Description" may have no more than a space between them.
            let whole = column(phrase.clone());
            let is_short = phrase.len() <= MOST_COLUMNS;
            let mut parts = Vec::new();
            let mut start = phrase.start;
            while is_short
                && let Some(end) = (start + 1..=phrase.end)
                    .rev()
                    .find(|end| column(start..*end).heading.is_listed())
            {
                parts.push(column(start..end));
                start = end;
            }
            let are_distinct = parts.iter().any(|part| part.date_rank().is_some())
                || parts.iter().all(|part| part.money().is_some());
            columns.extend(if start == phrase.end && are_distinct {
                parts
            } else {
                vec![whole]
            });
        }
        Some(Self(columns))
    }

    /// Reads two lines of headings as one.
    fn above(&self, lower: &Self) -> Self {
        let mut columns = self.0.clone();
        for below in &lower.0 {
            let Some(column) = columns
                .iter_mut()
                .find(|column| column.extent.overlap(below.extent) > 0.0)
            else {
                columns.push(below.clone());
                continue;
            };
            let joined = Heading::read(&format!("{} {}", column.heading.text, below.heading.text));
            column.extent = column.extent.union(below.extent);
            if joined.is_listed() || !(column.heading.is_listed() || below.heading.is_listed()) {
                column.heading = joined;
            } else if !column.heading.is_listed() {
                column.heading = below.heading.clone();
            }
        }
        columns.sort_by(|left, right| left.extent.left.total_cmp(&right.extent.left));
        Self(columns)
    }

    fn is_header(&self) -> bool {
        let is_listed = |column: &&Column| column.heading.is_listed();
        self.0.iter().filter(is_listed).count() > 1
            && self.0.iter().any(|column| column.date_rank().is_some())
            && self.0.iter().any(|column| column.money().is_some())
    }

    /// Gives a heading with two meanings the one that no other column has.
    fn disambiguated(mut self) -> Self {
        let has_only = |role, other| {
            self.0
                .iter()
                .any(|column| column.heading.is(role) && !column.heading.is(other))
        };
        let (has_debit, has_amount) = (
            has_only(Role::Debit, Role::Credit),
            has_only(Role::Amount, Role::Sign),
        );
        for Column { heading, .. } in &mut self.0 {
            if has_debit && heading.is(Role::Debit) && heading.is(Role::Credit) {
                *heading = Heading::read("credit");
            } else if has_amount && heading.is(Role::Sign) {
                *heading = Heading::read("sign");
            }
        }
        self
    }

    /// The table's panels, each with the position at which it starts. There is one, unless the
    /// header repeats itself across the page, as that of a list of cheques does.
    pub fn into_panels(self) -> Vec<(f32, Self)> {
        let all = self.0;
        let repeats = |width: &usize| {
            let same = |(index, column): (usize, &Column)| {
                column.heading.text == all[index % width].heading.text
            };
            all.len().is_multiple_of(*width) && all.iter().enumerate().all(same)
        };
        let width = (2..all.len()).find(repeats).unwrap_or(all.len());
        let start = |first: usize| match first.checked_sub(1) {
            Some(last) => all[last].extent.right.midpoint(all[first].extent.left),
            None => f32::NEG_INFINITY,
        };
        let panels = all.chunks(width).enumerate();
        panels
            .map(|(index, panel)| (start(index * width), Self(panel.to_vec())))
            .collect()
    }

    /// Whether the table lists transactions, and not just balances.
    pub fn has_amounts(&self) -> bool {
        self.0
            .iter()
            .any(|column| column.money().is_some_and(|role| role != Role::Balance))
    }

    pub fn currency(&self) -> Option<Currency> {
        self.0
            .iter()
            .filter(|column| column.money().is_some())
            .find_map(|column| column.heading.currency)
    }

    /// The role of the money column in which a number stands, if it stands in one.
    pub fn money_at(&self, extent: Extent, size: f32) -> Option<Role> {
        let overlap = |column: &Column| column.extent.overlap(extent);
        let nearest = self
            .0
            .iter()
            .max_by(|left, right| overlap(left).total_cmp(&overlap(right)))?;
        // Numbers set flush right under a heading set flush left belong to the heading before them.
        let before = self
            .0
            .iter()
            .rfind(|column| column.extent.left < extent.left);
        match before.filter(|before| before.money().is_some() && overlap(before) > -8.0 * size) {
            Some(before) if overlap(nearest) <= 0.0 => before.money(),
            _ => nearest.money().filter(|_| overlap(nearest) > -size),
        }
    }

    pub fn as_slice(&self) -> &[Column] {
        &self.0
    }
}
