//! Rebuilding the books from their history, and comparing that with what is stored.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tollgate_sdk::store::Space;
use tollgate_sdk::{Result, progress};

use super::sources::{self, Kept};
use super::tally::Tally;
use super::{Books, days, events, records, sealed};
use crate::model::{AccountNumber, Amount, Day, Document, Span, Transaction};

const MOST_LISTED: usize = 50;

/// A replay, and the differences that it has found.
pub struct Replay<'a> {
    books: &'a Books,
    /// The first few, as sentences.
    pub differences: Vec<String>,
    pub difference_count: u64,
    /// How many changes of each event were met.
    changes: BTreeMap<u64, u64>,
    /// By the month's first day.
    months: BTreeMap<Day, Tally>,
    entries: BTreeMap<AccountNumber, u64>,
}

impl<'a> Replay<'a> {
    /// Begins with nothing replayed.
    pub fn new(books: &'a Books) -> Replay<'a> {
        Replay {
            books,
            differences: Vec::new(),
            difference_count: 0,
            changes: BTreeMap::new(),
            months: BTreeMap::new(),
            entries: BTreeMap::new(),
        }
    }

    fn differs(&mut self, sentence: String) {
        self.difference_count += 1;
        if self.differences.len() < MOST_LISTED {
            self.differences.push(sentence);
        }
    }

    /// Replays a span's days, and shows each rebuilt transaction to `visit`.
    pub fn days(&mut self, span: Span, mut visit: impl FnMut(&Transaction)) -> Result<()> {
        let mut changes = events::changes(span).peekable();
        let mut stored = days::each(span).peekable();
        for done in 0.. {
            let changed = changes
                .peek()
                .map(|next| next.as_ref().map(|(_, change)| change.id.day()));
            let kept = stored
                .peek()
                .map(|next| next.as_ref().map(|book| book.day()));
            let next = changed.into_iter().chain(kept);
            let next = next
                .collect::<Result<Vec<Day>, _>>()
                .map_err(Clone::clone)?;
            let Some(day) = next.into_iter().min() else {
                break;
            };
            progress::report(done, None, "Replaying days");
            let mut rebuilt = Vec::new();
            while let Some(Ok((event, change))) =
                changes.next_if(|next| matches!(next, Ok((_, change)) if change.id.day() == day))
            {
                *self.changes.entry(event).or_default() += 1;
                let id = change.id;
                if change.apply(&mut rebuilt).is_none() {
                    self.differs(format!(
                        "Event {event} changes {id}, which the history before it lacks."
                    ));
                }
            }
            let book = stored.next_if(|next| matches!(next, Ok(book) if book.day() == day));
            let book = book.transpose()?;
            self.compare(&rebuilt, book.as_ref().map_or(&[], |book| book.rows()));
            for row in &rebuilt {
                self.check_entries(row)?;
                visit(row);
            }
            let month = self.months.entry(day.month().start).or_default();
            month.add(&Tally::of(&rebuilt));
        }
        Ok(())
    }

    fn compare(&mut self, rebuilt: &[Transaction], stored: &[Transaction]) {
        if rebuilt == stored {
            return;
        }
        let mut stored = BTreeMap::from_iter(stored.iter().map(|row| (row.id, row)));
        for row in rebuilt {
            match stored.remove(&row.id) {
                Some(same) if same == row => {}
                Some(_) => self.differs(format!(
                    "{} is not stored as its history leaves it.",
                    row.id
                )),
                None => self.differs(format!("{} is in the history, and is not stored.", row.id)),
            }
        }
        for id in stored.keys() {
            self.differs(format!("{id} is stored, and has no history."));
        }
    }

    /// Each of its entries must be its own and balance, and together they must post what it says.
    fn check_entries(&mut self, row: &Transaction) -> Result<()> {
        let Some(posted) = &row.posted else {
            return Ok(());
        };
        let account = &self.books.account(row.account)?.id;
        *self.entries.entry(row.account).or_default() += posted.entries.len() as u64;
        let mut net = Amount::ZERO;
        for number in &posted.entries {
            let entry = sealed::find(account, *number)?.filter(|entry| entry.tx_id == row.id);
            let amounts = entry.iter().flat_map(|entry| &entry.postings);
            let amounts = Vec::from_iter(amounts.map(|posting| posting.amount));
            match amounts.first() {
                Some(own) if amounts.iter().copied().sum::<Amount>().is_zero() => net += *own,
                _ => self.differs(format!(
                    "Entry {number} of {account} is not a balanced entry for {}.",
                    row.id
                )),
            }
        }
        if net != posted.parts.iter().map(|part| part.amount).sum() {
            self.differs(format!(
                "The entries of {} post {net}, which is not what was committed.",
                row.id
            ));
        }
        Ok(())
    }

    /// A document's copy must still have its digest.
    pub fn copy(&mut self, document: &Document) -> Result<()> {
        if sources::digest(Kept::of(&document.digest))? != document.digest {
            self.differs(format!(
                "The copy of {} no longer has its digest.",
                document.name
            ));
        }
        Ok(())
    }

    /// What can be compared only once every day has been replayed.
    pub fn the_rest(&mut self) -> Result<()> {
        self.records()?;
        self.tallies()?;
        for account in &self.books.accounts {
            let used = self
                .entries
                .get(&account.number)
                .copied()
                .unwrap_or_default();
            if used != account.entries || sealed::find(&account.id, used + 1)?.is_some() {
                self.differs(format!(
                    "The history explains {used} sealed entries of {}, and it has another number.",
                    account.id
                ));
            }
        }
        let documents = self.books.documents()?;
        documents
            .iter()
            .try_for_each(|document| self.copy(document))
    }

    fn records(&mut self) -> Result<()> {
        let (mut rebuilt, mut count) = (BTreeMap::new(), 0);
        for event in events::all(false) {
            let event = event?;
            count += 1;
            let met = self.changes.remove(&event.number).unwrap_or_default();
            if met != event.changes {
                self.differs(format!(
                    "Event {} made {} changes, and {met} are stored.",
                    event.number, event.changes
                ));
            }
            rebuilt.extend(event.records);
        }
        if count != self.books.events || !self.changes.is_empty() {
            self.differs(format!(
                "There have been {} events, and {count} are stored.",
                self.books.events
            ));
        }
        rebuilt.retain(|_, value| !value.is_null());
        for entry in Space::Working.scan_prefix(records::PREFIX) {
            let entry = entry?;
            let replayed = rebuilt.remove(&entry.key);
            if replayed.is_none() || replayed != entry.parse::<Value>().ok() {
                self.differs(format!(
                    "{} is not stored as its history leaves it.",
                    entry.key
                ));
            }
        }
        for key in rebuilt.keys() {
            self.differs(format!("{key} is in the history, and is not stored."));
        }
        Ok(())
    }

    fn tallies(&mut self) -> Result<()> {
        let rebuilt = std::mem::take(&mut self.months);
        let stored = Tally::monthly(Span::ALL, false);
        let stored = stored.map(|month| month.map(|(days, tally)| (days.start, tally)));
        let stored: BTreeMap<Day, Tally> = stored.collect::<Result<_>>()?;
        let (mut overall, none) = (Tally::default(), Tally::default());
        for month in BTreeSet::from_iter(rebuilt.keys().chain(stored.keys())) {
            let tally = rebuilt.get(month).unwrap_or(&none);
            overall.add(tally);
            if tally != stored.get(month).unwrap_or(&none) {
                self.differs(format!(
                    "The stored totals of {} are not those of its history.",
                    month.year_month()
                ));
            }
        }
        if overall != Tally::overall()? {
            self.differs("The stored overall totals are not those of the history.".to_owned());
        }
        Ok(())
    }
}
