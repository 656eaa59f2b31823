//! Writing to the books. Each edit becomes one event.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::Value;
use tollgate_sdk::store::{self, Change, Space};
use tollgate_sdk::{Result, context};

use super::days::{self, DayBook};
use super::events::{self, Event};
use super::records::{self, Record};
use super::tally::{self, Tally};
use super::{FORMAT, Head, lookup};
use crate::model::{Day, DocumentNumber, Effect, Span, Transaction, TxId, words};

/// How much is gathered for one trip to the host.
const BATCH_BYTES: usize = 1 << 20;

/// When the call began, to the second.
pub fn now() -> Timestamp {
    let exact = Timestamp::try_from(context::planned_at()).unwrap_or_default();
    Timestamp::from_second(exact.as_second()).unwrap_or(exact)
}

/// Changes on their way to the store. The host discards them if the call fails.
pub struct Edit {
    event: Event,
    dry_run: bool,
    writes: Vec<Change>,
    bytes: usize,
    /// The days whose writes have not reached the store.
    unsent: BTreeSet<Day>,
    saves: u32,
    tallies: BTreeMap<String, Tally>,
}

impl Edit {
    /// Begins an event of this kind, such as `imported`.
    pub fn begin(kind: &str) -> Result<Edit> {
        Ok(Edit {
            event: Event {
                number: Head::read()?.events + 1,
                time: now(),
                caller: context::caller(),
                actor: None,
                kind: kind.to_owned(),
                summary: String::new(),
                document: None,
                changes: 0,
                records: BTreeMap::new(),
            },
            dry_run: false,
            writes: Vec::new(),
            bytes: 0,
            unsent: BTreeSet::new(),
            saves: 0,
            tallies: BTreeMap::new(),
        })
    }

    /// With `true`, the edit does all its work and stores nothing.
    pub fn dry_run(mut self, dry_run: bool) -> Edit {
        self.dry_run = dry_run;
        self
    }

    /// Names whom the caller acts for.
    pub fn by(mut self, actor: Option<&str>) -> Edit {
        self.event.actor = actor.map(words::one_line).filter(|name| !name.is_empty());
        self
    }

    /// Files the event under a document.
    pub fn concerning(&mut self, document: DocumentNumber) {
        self.event.document = Some(document);
    }

    /// The number that the event will have.
    pub fn number(&self) -> u64 {
        self.event.number
    }

    /// Who makes the edit.
    pub fn author(&self) -> String {
        (self.event.actor.clone()).unwrap_or_else(|| self.event.caller.clone())
    }

    /// Sets a record. It can be read back once the edit is finished.
    pub fn put<R: Record>(&mut self, record: &R) -> Result<()> {
        let key = records::full_key::<R>(&record.key());
        self.event
            .records
            .insert(key, serde_json::to_value(record)?);
        Ok(())
    }

    /// Removes a record.
    pub fn remove<R: Record>(&mut self, record: &R) {
        let key = records::full_key::<R>(&record.key());
        self.event.records.insert(key, Value::Null);
    }

    /// A day as this edit has left it.
    pub fn open(&mut self, day: Day) -> Result<DayBook> {
        if self.unsent.contains(&day) {
            self.send()?;
        }
        DayBook::read(day)
    }

    /// Keeps the changes made to a day.
    pub fn save(&mut self, mut book: DayBook) -> Result<()> {
        if book.change_count == 0 || self.dry_run {
            return Ok(());
        }
        let (day, event) = (book.day(), self.event.number);
        let month = self.tallies.entry(tally::month_key(day)).or_default();
        month.subtract(&book.before);
        month.add(&Tally::of(book.rows()));

        self.event.changes += book.change_count;
        self.saves += 1;
        self.bytes += book.changes.len() + book.rows().len() * 96;
        let key = format!("change/{day}/{event:010}/{:07}", self.saves);
        self.writes
            .push(Change::put(key, std::mem::take(&mut book.changes)));
        self.writes.extend(book.writes()?);
        self.unsent.insert(day);
        match self.bytes > BATCH_BYTES {
            true => self.send(),
            false => Ok(()),
        }
    }

    /// Changes one transaction, and returns it as it then is.
    pub fn change(
        &mut self,
        id: TxId,
        effects: impl FnOnce(&Transaction) -> Result<Vec<Effect>>,
    ) -> Result<Transaction> {
        let mut book = self.open(id.day())?;
        let position = book.rows().iter().position(|row| row.id == id);
        let position = position.ok_or_else(|| lookup::unknown_transaction(&id.to_string()))?;
        for effect in effects(&book.rows()[position])? {
            book.change(position, effect)?;
        }
        let changed = book.rows()[position].clone();
        self.save(book)?;
        Ok(changed)
    }

    /// Changes any of a span's transactions, reading and writing each day once.
    pub fn revise(
        &mut self,
        span: Span,
        mut effects: impl FnMut(&Transaction) -> Result<Vec<Effect>>,
    ) -> Result<()> {
        if !self.unsent.is_empty() {
            self.send()?;
        }
        for book in days::each(span) {
            self.revise_day(book?, &mut effects)?;
        }
        Ok(())
    }

    /// Changes these transactions, each by what is given with it.
    pub fn change_each<Given>(
        &mut self,
        given: &BTreeMap<TxId, Given>,
        mut effects: impl FnMut(&Transaction, &Given) -> Vec<Effect>,
    ) -> Result<()> {
        for day in BTreeSet::from_iter(given.keys().map(|id| id.day())) {
            let book = self.open(day)?;
            self.revise_day(book, &mut |row| {
                let own = given.get(&row.id);
                Ok(own.map_or_else(Vec::new, |own| effects(row, own)))
            })?;
        }
        Ok(())
    }

    fn revise_day(
        &mut self,
        mut book: DayBook,
        effects: &mut dyn FnMut(&Transaction) -> Result<Vec<Effect>>,
    ) -> Result<()> {
        let mut position = 0;
        while let Some(row) = book.rows().get(position) {
            let count = book.rows().len();
            for effect in effects(row)? {
                book.change(position, effect)?;
            }
            // A withdrawn row leaves its place to the next.
            position += usize::from(book.rows().len() == count);
        }
        self.save(book)
    }

    /// Stores the event, unless nothing changed.
    pub fn finish(mut self, summary: impl Into<String>) -> Result<()> {
        if self.dry_run {
            return Ok(());
        }
        self.write_records()?;
        if self.event.changes == 0 && self.event.records.is_empty() {
            return Ok(());
        }
        self.write_tallies()?;
        self.event.summary = summary.into();
        let head = Head {
            format: FORMAT,
            events: self.event.number,
        };
        self.writes.extend([
            Change::put(events::key(head.events), serde_json::to_vec(&self.event)?),
            Change::put(Head::KEY, serde_json::to_vec(&head)?),
        ]);
        self.send()
    }

    /// Records that are stored already drop out, so that repeating a call adds no history.
    fn write_records(&mut self) -> Result<()> {
        let keys: Vec<String> = self.event.records.keys().cloned().collect();
        let stored = Space::Working.get_many(&keys)?;
        for (key, stored) in keys.into_iter().zip(stored) {
            let record = self
                .event
                .records
                .get(&key)
                .filter(|value| !value.is_null());
            let value = record.map(serde_json::to_vec).transpose()?;
            if value == stored {
                self.event.records.remove(&key);
            } else {
                self.writes.push(Change { key, value });
            }
        }
        Ok(())
    }

    fn write_tallies(&mut self) -> Result<()> {
        let mut differences = std::mem::take(&mut self.tallies);
        let mut overall = Tally::default();
        differences.values().for_each(|month| overall.add(month));
        differences.insert(tally::OVERALL_KEY.to_owned(), overall);

        let keys: Vec<String> = differences.keys().cloned().collect();
        let stored = Space::Working.get_many(&keys)?;
        for ((key, difference), stored) in differences.into_iter().zip(stored) {
            let mut tally = Tally::decode(&key, stored.as_deref())?;
            tally.add(&difference);
            let mut bytes = Vec::new();
            days::encode(&tally, &mut bytes)?;
            let value = (!tally.is_empty()).then_some(bytes);
            self.writes.push(Change { key, value });
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        self.bytes = 0;
        self.unsent.clear();
        store::write(&std::mem::take(&mut self.writes))
    }
}
