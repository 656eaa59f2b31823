//! An account's balance by the books, and the balances that its statements give.

use tollgate_sdk::Result;

use crate::books::{Books, Facet, Filter, Order};
use crate::model::{Account, Amount, Currency, Day, Document, Period, Span};

/// One account with its statements.
pub struct Balances<'a> {
    books: &'a Books,
    pub account: &'a Account,
    pub currency: Currency,
    pub documents: Vec<&'a Document>,
    /// The statements in the account's currency, by their last day. There are none if a document
    /// mixes several bank accounts, whose balances say nothing of the sum.
    pub statements: Vec<(&'a Document, &'a Period)>,
    /// The balance before the first transaction, if the user or a statement gives it.
    pub opening: Option<Amount>,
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
        let is_mixed = documents.iter().any(|document| {
            let mut numbers = document
                .periods
                .iter()
                .filter_map(|each| each.bank_account.as_ref());
            numbers
                .next()
                .is_some_and(|first| numbers.any(|number| number != first))
        });
        let periods = |document: &&'a Document| {
            let document = *document;
            document
                .periods
                .iter()
                .map(move |period| (document, period))
        };
        let mut statements = Vec::from_iter(documents.iter().flat_map(periods));
        statements
            .retain(|(_, period)| !is_mixed && period.currency.is_none_or(|own| own == currency));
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
        let stated = |period: &Period| period.opening.or(period.closing).is_some();
        let Some(position) = self
            .statements
            .iter()
            .position(|(_, period)| stated(period))
        else {
            return Ok(None);
        };
        let period = self.statements[position].1;
        let closing = period
            .opening
            .map(|opening| opening + period.total)
            .or(period.closing);
        Ok(Some(
            closing.unwrap_or_default() - self.movement_by_statement(position)?,
        ))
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

    /// The sum of the transactions up to the close of one of [`statements`](Self::statements). A
    /// download can end in the middle of a day, so rows that only later ones show are left out.
    pub fn movement_by_statement(&self, position: usize) -> Result<Amount> {
        let (own, period) = self.statements[position];
        let last_day = period.span.end;
        let later = self.statements[position..]
            .iter()
            .map(|(document, _)| document.number);
        let later = Vec::from_iter(later.filter(|number| *number != own.number));
        let mut movement = self.movement(last_day)?;
        for row in self
            .filter(Span::only(last_day))
            .rows(self.books, Order::OldestFirst)
        {
            let row = row?;
            if row
                .sources
                .iter()
                .all(|source| later.contains(&source.document))
            {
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
}
