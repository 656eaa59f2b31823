//! Choosing transactions, with the tallies sparing as much reading as they can.

use tollgate_sdk::Result;

use super::tally::{Cell, Tally};
use super::{Books, Facet, Totals, days};
use crate::model::{
    AccountNumber, Amount, Conditions, Currency, DocumentNumber, Span, Transaction, words,
};

/// The order of dates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Which transactions. All of its conditions must hold.
#[derive(Clone)]
pub struct Filter {
    pub account: Option<AccountNumber>,
    pub span: Span,
    /// The sets that a transaction is in. The first says what it adds to a total.
    pub facets: Vec<Facet>,
    pub currency: Option<Currency>,
    /// Text in the description, already [folded](words::folded).
    pub text: Option<String>,
    /// Conditions on the amount.
    pub amounts: Option<Conditions>,
    /// Any of these documents, or this reference of the caller's.
    pub source: Option<(Vec<DocumentNumber>, String)>,
}

impl Filter {
    /// A whole set.
    pub fn of(facet: Facet) -> Filter {
        Filter {
            account: None,
            span: Span::ALL,
            facets: vec![facet],
            currency: None,
            text: None,
            amounts: None,
            source: None,
        }
    }

    /// Only one account's, if one is given.
    pub fn in_account(mut self, account: impl Into<Option<AccountNumber>>) -> Filter {
        self.account = account.into();
        self
    }

    /// Only these days'.
    pub fn during(mut self, span: Span) -> Filter {
        self.span = span;
        self
    }

    /// What a transaction adds to the total, if it is one of these.
    pub fn share(&self, books: &Books, row: &Transaction) -> Option<Amount> {
        let from_source = |(documents, reference): &(Vec<DocumentNumber>, String)| {
            row.sources.iter().any(|source| {
                documents.contains(&source.document) || source.reference.as_ref() == Some(reference)
            })
        };
        let matches = self.account.is_none_or(|only| only == row.account)
            && self.facets.iter().all(|facet| facet.share(row).is_some())
            && self.currency.is_none_or(|only| only == books.currency(row))
            && (self.amounts.as_ref()).is_none_or(|amounts| amounts.admit_amount(row.amount))
            && self.source.as_ref().is_none_or(from_source)
            && (self.text.as_ref())
                .is_none_or(|text| row.description.to_lowercase().contains(text));
        self.facets.first().filter(|_| matches)?.share(row)
    }

    /// Sets the text to look for.
    pub fn containing(mut self, text: Option<&str>) -> Filter {
        self.text = text.map(words::folded);
        self
    }

    /// The transactions, read as they are asked for. Months that hold none are passed over.
    pub fn rows(&self, books: &Books, order: Order) -> impl Iterator<Item = Result<Transaction>> {
        let newest_first = order == Order::NewestFirst;
        let months = Tally::monthly(self.span, newest_first).map(move |month| {
            let (month, tally) = month?;
            let holds = |facet| tally.count(facet, self.account) > 0;
            let days = month
                .overlap(self.span)
                .filter(|_| self.facets.iter().all(holds));
            Ok(days
                .into_iter()
                .flat_map(move |days| days::rows(days, newest_first)))
        });
        let rows = days::flattened(months).map(|row| row?);
        rows.filter(move |row| {
            row.as_ref()
                .map_or(true, |row| self.share(books, row).is_some())
        })
    }

    /// The count and totals. Only partial months are read, unless a condition is not tallied.
    pub fn totals(&self, books: &Books) -> Result<Totals> {
        let mut totals = Totals::default();
        let is_tallied = self.facets.len() == 1
            && self.text.is_none()
            && self.amounts.is_none()
            && self.source.is_none();
        if is_tallied && self.span == Span::ALL {
            self.add_tally(books, &Tally::overall()?, &mut totals);
            return Ok(totals);
        }
        for month in Tally::monthly(self.span, false) {
            let (month, tally) = month?;
            match month.overlap(self.span) {
                Some(days) if is_tallied && days == month => {
                    self.add_tally(books, &tally, &mut totals)
                }
                Some(days) => self.clone().during(days).add_rows(books, &mut totals)?,
                None => {}
            }
        }
        Ok(totals)
    }

    fn add_rows(&self, books: &Books, totals: &mut Totals) -> Result<()> {
        for row in self.rows(books, Order::OldestFirst) {
            let row = row?;
            let share = self.share(books, &row).unwrap_or_default();
            totals.add(books.currency(&row), 1, share);
        }
        Ok(())
    }

    fn add_tally(&self, books: &Books, tally: &Tally, totals: &mut Totals) {
        for (
            Cell {
                account,
                currency,
                facet,
            },
            sum,
        ) in tally.cells()
        {
            let currency = currency.unwrap_or_else(|| books.currency_of(*account));
            if self.facets.contains(facet)
                && self.account.is_none_or(|only| only == *account)
                && self.currency.is_none_or(|only| only == currency)
            {
                totals.add(currency, sum.count.unsigned_abs(), sum.total);
            }
        }
    }
}
