//! An account's balance by the books, and the balances that its statements give.

use std::collections::BTreeMap;

use tollgate_sdk::Result;

use crate::books::{Books, Facet, Filter, Order};
use crate::model::{
    Account, Amount, Currency, Day, Document, DocumentNumber, Period, Source, Span,
};

/// One account with its statements.
pub struct Balances<'a> {
    books: &'a Books,
    pub account: &'a Account,
    pub currency: Currency,
    pub documents: Vec<&'a Document>,
    /// The statements in the account's currency, by their last day. Those of one document that
    /// follow on from each other are one. There are none if a document mixes several bank accounts,
    /// whose balances say nothing of the sum.
    pub statements: Vec<(&'a Document, Period)>,
    /// The balance before the first transaction, if the user or a statement gives it.
    pub opening: Option<Amount>,
}

fn mixes_bank_accounts(document: &Document) -> bool {
    let mut numbers = document
        .periods
        .iter()
        .filter_map(|each| each.bank_account.as_ref());
    numbers
        .next()
        .is_some_and(|first| numbers.any(|number| number != first))
}

fn chained(document: &Document, currency: Currency) -> Vec<Period> {
    let mut periods = Vec::from_iter(&document.periods);
    periods.retain(|period| period.currency.is_none_or(|own| own == currency));
    periods.sort_by_key(|period| period.span.end);
    let mut chained: Vec<Period> = Vec::new();
    for period in periods {
        match chained.last_mut() {
            Some(last) if last.closing.is_some() && last.closing == period.opening => {
                last.span = last.span.joined(period.span);
                last.last_row = last.last_row.max(period.last_row);
                last.closing = period.closing;
                last.total += period.total;
            }
            _ => chained.push(period.clone()),
        }
    }
    chained
}

impl<'a> Balances<'a> {
    /// Picks the account's statements from all the documents.
    pub fn of(
        books: &'a Books,
        account: &'a Account,
        documents: &'a [Document],
    ) -> Result<Balances<'a>> {
        let currency = books.currency_of(account.number);
        let documents = Vec::from_iter(
            documents
                .iter()
                .filter(|each| each.account == account.number),
        );
        let mut statements = Vec::new();
        if !documents
            .iter()
            .any(|document| mixes_bank_accounts(document))
        {
            for document in &documents {
                statements.extend(
                    chained(document, currency)
                        .into_iter()
                        .map(|period| (*document, period)),
                );
            }
        }
        statements.sort_by_key(|(_, period)| (period.span.end, period.span.start));
        let mut balances = Balances {
            books,
            account,
            currency,
            documents,
            statements,
            opening: account.opening_balance,
        };
        if balances.opening.is_none() {
            balances.opening = balances.opening_by_statements()?;
        }
        Ok(balances)
    }

    /// The earliest balance that a statement gives, worked back to before the first transaction.
    fn opening_by_statements(&self) -> Result<Option<Amount>> {
        let stated = self.statements.iter().enumerate();
        let stated = stated.filter(|(_, (_, period))| period.opening.or(period.closing).is_some());
        let Some((position, (own, period))) =
            stated.min_by_key(|(_, (_, period))| period.span.start)
        else {
            return Ok(None);
        };
        let Some(opening) = period.opening else {
            return Ok(Some(
                period.closing.unwrap_or_default() - self.movement_by_statement(position)?,
            ));
        };
        let first_day = period.span.start;
        let earlier = self
            .statements
            .iter()
            .filter(|(_, other)| other.span.start < first_day);
        let earlier = Vec::from_iter(earlier.map(|(document, _)| document.number));
        let mut before = self.movement(first_day.plus(-1))?;
        for row in self
            .filter(Span::only(first_day))
            .rows(self.books, Order::OldestFirst)
        {
            let row = row?;
            if !row.is_in(own.number) && earlier.iter().any(|number| row.is_in(*number)) {
                before += row.amount;
            }
        }
        Ok(Some(opening - before))
    }

    /// The account's counted transactions in its own currency.
    pub fn filter(&self, span: Span) -> Filter {
        let mut filter = Filter::of(Facet::Counted)
            .in_account(self.account.number)
            .during(span);
        filter.currency = Some(self.currency);
        filter
    }

    /// The sum of the transactions up to the end of a day.
    pub fn movement(&self, through: Day) -> Result<Amount> {
        let totals = self
            .filter(Span::between(None, Some(through)))
            .totals(self.books)?;
        Ok(totals.total().unwrap_or_default())
    }

    /// The balance at the end of a day, counting from zero if the opening balance is not known.
    pub fn on(&self, day: Day) -> Result<Amount> {
        Ok(self.opening.unwrap_or_default() + self.movement(day)?)
    }

    /// The sum of the transactions up to the close of one of [`statements`](Self::statements).
    ///
    /// Rows that only later statements show are left out where they may have been booked after it:
    /// a download can end in the middle of a day, and a card's next statement can hold a purchase
    /// of days before. Earlier days are trusted only to a statement with a balance of its own.
    pub fn movement_by_statement(&self, position: usize) -> Result<Amount> {
        let (own, period) = &self.statements[position];
        let last_day = period.span.end;
        let mut late_from: BTreeMap<DocumentNumber, Day> = BTreeMap::new();
        for (document, later) in &self.statements[position..] {
            let follows = later.closing.is_some() && later.span.start > period.span.start;
            if document.number != own.number
                && later.span.start <= last_day
                && later.span.end > last_day
            {
                late_from.insert(
                    document.number,
                    if follows { later.span.start } else { last_day },
                );
            } else if document.number != own.number && later.span.start == last_day && follows {
                late_from.insert(document.number, last_day);
            }
        }
        let mut movement = self.movement(last_day)?;
        let shared = late_from
            .values()
            .min()
            .map(|first| Span::between(Some(*first), Some(last_day)));
        let shared = shared.map(|days| self.filter(days));
        for row in shared
            .iter()
            .flat_map(|filter| filter.rows(self.books, Order::OldestFirst))
        {
            let row = row?;
            let is_late = |source: &Source| {
                late_from
                    .get(&source.document)
                    .is_some_and(|from| *from <= row.day())
            };
            if row.sources.iter().all(is_late) {
                movement += -row.amount;
            }
        }
        Ok(movement)
    }

    /// The days from its first statement to its last.
    pub fn span(&self) -> Option<Span> {
        let spans = self.documents.iter().filter_map(|document| document.span());
        spans.reduce(Span::joined)
    }

    /// The day of its last transaction in a span.
    pub fn last_day(&self, span: Span) -> Result<Option<Day>> {
        let filter = self.filter(span);
        let last = filter
            .rows(self.books, Order::NewestFirst)
            .next()
            .transpose()?;
        Ok(last.map(|row| row.day()))
    }
}
