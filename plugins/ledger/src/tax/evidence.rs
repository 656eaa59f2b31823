//! From a figure back to the statements' lines.

use std::collections::BTreeMap;
use std::ops::Range;

use ledger_statements::Place;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::report::{Line, Report, Scope};
use super::selection::Start;
use crate::audit::history::EventView;
use crate::books::sources::Kept;
use crate::books::{Books, Chart, Totals, damaged};
use crate::documents::raw;
use crate::model::{
    Amount, Category, CategoryKind, Currency, Digest, Document, DocumentNumber, Source, Transaction,
};
use crate::paging::{Extent, Paging};
use crate::reconciliation::entries::EntryView;
use crate::view::TransactionView;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Figure {
    Income,
    Expenses,
    Profit,
}

#[derive(Deserialize, JsonSchema)]
pub struct EvidenceChain {
    /// The category whose total to explain.
    category: Option<Category>,
    /// The figure to explain.
    figure: Option<Figure>,
    /// One transaction, with its events and sealed entries.
    tx_id: Option<String>,
    /// Only what this document shows: its id, file name, path or digest.
    document_ref: Option<String>,
    #[serde(flatten)]
    scope: Scope,
    #[serde(flatten)]
    start: Start,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct Witness {
    /// The document's id.
    doc_ref: String,
    /// Its name.
    file: String,
    /// The BLAKE3 hash of its content.
    digest: Digest,
    /// The line or page.
    place: Place,
    /// What stands there, for a text file.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Link {
    /// What it adds to the total.
    share: Amount,
    /// The rate at which that was converted.
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<String>,
    #[serde(flatten)]
    transaction: TransactionView,
    /// Each statement that shows it.
    sources: Vec<Witness>,
    /// The numbers of its sealed entries in its account.
    entry_numbers: Vec<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Chain {
    /// The figure: the sum of the shares on all pages. Null if their currencies differ.
    total: Option<Amount>,
    /// The currency of `total`, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    /// The sum in each currency, if they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    totals: Option<BTreeMap<Currency, Amount>>,
    #[serde(flatten)]
    extent: Extent,
    /// This page of the shares, by date.
    evidence: Vec<Link>,
    /// For tx_id, what was done to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventView>,
    /// For tx_id, its sealed entries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entries: Vec<EntryView>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Trace a figure to the transactions that make it up, and each of those to its statement's digest
/// and line.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_tax_evidence_chain"
)]
pub fn evidence_chain(mut arguments: EvidenceChain) -> Result<Chain> {
    let books = Books::open()?;
    let category = arguments.category.as_ref().map(spelt).transpose()?;
    let document = arguments
        .document_ref
        .as_deref()
        .map(|name| raw::named_or_referred_to(&books, name))
        .transpose()?;
    let one = arguments
        .tx_id
        .as_deref()
        .map(|id| books.transaction(id))
        .transpose()?;
    let mut notes = arguments.start.file.notes();
    if let Some(row) = &one {
        if !arguments.scope.span(&books)?.contains(row.day()) {
            return Err(Error::bad_argument("tx_id", "it lies outside the period"));
        }
        let day = Some(row.day());
        arguments.scope = Scope {
            start_date: day,
            end_date: day,
            currency: arguments.scope.currency,
            ..Scope::default()
        };
        notes.extend(
            row.void
                .as_ref()
                .map(|reason| format!("It is void, and adds to no figure: {reason}")),
        );
    }
    let (mut page, mut totals) = (arguments.paging.page()?, Totals::default());
    let report = Report::visiting(
        &books,
        &arguments.scope,
        &arguments.start.selection(&books)?,
        |row, line| {
            let is_wanted = category
                .as_ref()
                .is_none_or(|only| *only == line.part.category)
                && arguments.figure.is_none_or(|figure| figure.counts(line))
                && one.as_ref().is_none_or(|only| only.id == row.id)
                && document.as_ref().is_none_or(|only| row.is_in(only.number));
            if is_wanted {
                totals.add(line.reported.currency, 1, line.reported.amount);
                page.offer((row.clone(), line.reported));
            }
            Ok(())
        },
    )?;
    let is_unconverted = |currency: &Currency| Some(*currency) != report.converter.target();
    notes.extend(
        report
            .converter
            .complaint()
            .filter(|_| totals.by_currency.keys().any(is_unconverted)),
    );

    let witnesses = Witnesses::of(&books, page.items.iter().map(|(row, _)| row))?;
    let links = page.items.iter().map(|(row, reported)| {
        Ok(Link {
            share: reported.amount,
            rate: reported
                .rate
                .map(|rate| rate.round_dp(10).normalize().to_string()),
            transaction: TransactionView::of(&books, row)?,
            sources: row
                .sources
                .iter()
                .map(|source| witnesses.of_source(source))
                .collect::<Result<_>>()?,
            entry_numbers: entry_numbers(row).collect(),
        })
    });
    let entries = one.iter().flat_map(|row| {
        entry_numbers(row).map(|number| EntryView::of(&books.account(row.account)?.id, number))
    });
    Ok(Chain {
        total: totals.total(),
        currency: totals.currency(),
        totals: totals.if_mixed(),
        extent: page.extent,
        evidence: links.collect::<Result<_>>()?,
        events: one
            .as_ref()
            .map_or(Ok(Vec::new()), |row| EventView::all_of(row.id))?,
        entries: entries.collect::<Result<_>>()?,
        notes,
    })
}

impl Figure {
    fn counts(self, line: &Line) -> bool {
        match self {
            Figure::Income => line.kind == CategoryKind::Income,
            Figure::Expenses => line.kind == CategoryKind::Expense,
            Figure::Profit => line.kind.is_profit(),
        }
    }
}

fn spelt(category: &Category) -> Result<Category> {
    match category.is_unclassified() {
        true => Ok(Category::unclassified()),
        false => Ok(Chart::read()?.known(category)?.name),
    }
}

fn entry_numbers(row: &Transaction) -> impl Iterator<Item = u64> {
    row.posted
        .iter()
        .flat_map(|posted| posted.entries.iter().copied())
}

/// The documents behind some rows, each with the lines on which those stand.
struct Witnesses(BTreeMap<DocumentNumber, (Document, BTreeMap<u64, String>)>);

impl Witnesses {
    /// Reads each document's copy once.
    fn of<'a>(books: &Books, rows: impl Iterator<Item = &'a Transaction>) -> Result<Witnesses> {
        let sources = Vec::from_iter(rows.flat_map(|row| &row.sources));
        let mut found = BTreeMap::new();
        for document in books.documents()? {
            let own = sources
                .iter()
                .filter(|source| source.document == document.number);
            let mut wanted = Vec::from_iter(own.filter_map(|source| lines_of(&document, source)));
            wanted.sort_by_key(|lines| lines.start);
            // A file that is one endless line has none to quote.
            let lines =
                (!wanted.is_empty()).then(|| Kept::of(&document.digest).lines(&wanted).ok());
            found.insert(
                document.number,
                (document, lines.flatten().unwrap_or_default()),
            );
        }
        Ok(Witnesses(found))
    }

    fn of_source(&self, source: &Source) -> Result<Witness> {
        let (document, lines) = self
            .0
            .get(&source.document)
            .ok_or_else(|| damaged(&source.document.to_string()))?;
        let wanted = lines_of(document, source).unwrap_or_default();
        let mut own = lines.range(wanted).map(|(_, line)| line.trim());
        let first = own.next();
        let ends = |line: &&str| {
            ["^", ":61:", ":62", "</STMTTRN", "<STMTTRN", "</Ntry>"]
                .iter()
                .any(|end| line.starts_with(end))
        };
        let text =
            Vec::from_iter(first.into_iter().chain(own.take_while(|line| !ends(line)))).join(" ");
        Ok(Witness {
            doc_ref: document.id(),
            file: document.name.clone(),
            digest: document.digest.clone(),
            place: source.place,
            text: first.map(|_| text[..text.floor_char_boundary(1000)].to_owned()),
        })
    }
}

/// A table's row is one line. In the other formats a transaction runs over several.
fn lines_of(document: &Document, source: &Source) -> Option<Range<u64>> {
    let length = if document.format == "csv" || document.is_given() {
        1
    } else {
        10
    };
    match source.place {
        Place::Line(line) if document.is_text() => Some(line..line + length),
        _ => None,
    }
}
