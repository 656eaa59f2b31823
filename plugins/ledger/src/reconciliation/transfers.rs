//! Matching the two sides of transfers between the user's own accounts.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::pairing::{self, Pair, Side};
use crate::books::{Books, Chart, Converter, Edit, Facet, Filter, Order};
use crate::model::{
    AccountId, Amount, Author, Category, CategoryKind, Day, Decision, Part, Span, Transaction,
    TxId, words,
};
use crate::review::batch::DRY_RUN;
use crate::review::choice;
use crate::span;

const DEFAULT_DAYS: u8 = 5;
const MOST_SHOWN: usize = 100;

/// What banks call transfers and card repayments.
const TRANSFER_WORDS: [&str; 18] = [
    "transfer",
    "xfer",
    "tfr",
    "trf",
    "autopay",
    "repayment",
    "topup",
    "thank",
    "umbuchung",
    "übertrag",
    "ausgleich",
    "virement",
    "overboeking",
    "traspaso",
    "transferencia",
    "giroconto",
    "överföring",
    "overførsel",
];

#[derive(Deserialize, JsonSchema)]
pub struct MatchTransfers {
    /// Two transactions to match yourself, such as those whose amounts differ by a fee.
    tx_ids: Option<Vec<String>>,
    /// The category of what was lost on the way between tx_ids. By default, Bank fees.
    fee_category: Option<Category>,
    /// The most days between the two sides. By default, 5.
    window_days: Option<u8>,
    /// The first day.
    start_date: Option<Day>,
    /// The last day.
    end_date: Option<Day>,
    /// Show what would be matched, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
struct Transfer {
    /// The day on which it left.
    date: Day,
    /// The account that it left.
    from: AccountId,
    /// The account that it reached.
    to: AccountId,
    /// What left, in the first's currency.
    sent: Amount,
    /// What arrived, in the second's.
    received: Amount,
    /// The two sides.
    tx_ids: Vec<TxId>,
    /// Whether it was flagged for a person to confirm.
    flagged: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Matched {
    /// How many transfers were matched.
    matched: usize,
    /// How many of them were flagged.
    flagged: usize,
    /// The first 100.
    transfers: Vec<Transfer>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Match money that left one of your accounts with its arrival in another, so that it is neither
/// income nor an expense.
///
/// It looks among unclassified rows and those classified Transfer. Two currencies match at a rate
/// of ledgerr_tax.set_rates, give or take 3%. A match that rests on amount and date alone is flagged.
#[action(effects(record), timeout_seconds = 600)]
pub fn match_transfers(arguments: MatchTransfers) -> Result<Matched> {
    let (books, mut chart) = (Books::open()?, Chart::read()?);
    let mut edit = Edit::begin("transfers_matched")?.dry_run(arguments.dry_run);
    let (pairs, by) = match &arguments.tx_ids {
        Some(ids) => (
            vec![chosen(&books, &mut edit, ids)?],
            Author::Person(edit.author()),
        ),
        None => {
            let span = span::between(arguments.start_date, arguments.end_date)?;
            let days = arguments.window_days.unwrap_or(DEFAULT_DAYS);
            (
                found(&books, &chart, span, days)?,
                Author::Rule("match_transfers".to_owned()),
            )
        }
    };
    let mut decisions = BTreeMap::new();
    for Pair {
        out,
        into,
        is_doubtful,
    } in &pairs
    {
        let transfer = chart.enrol(&Category::transfer(), &mut edit)?;
        let side = |own: &Side, other: &Side| Decision {
            partner: Some(other.id),
            ..Decision::whole(transfer.clone(), own.amount, by.clone())
        };
        let (mut sent, fee) = (side(out, into), out.amount + into.amount);
        if out.currency == into.currency && !fee.is_zero() {
            let category = arguments
                .fee_category
                .clone()
                .unwrap_or_else(Category::bank_fees);
            let category = chart.enrol(&category, &mut edit)?;
            let kept = Part {
                category: transfer.clone(),
                amount: -into.amount,
            };
            sent.parts = Part::merged([
                kept,
                Part {
                    category,
                    amount: fee,
                },
            ]);
        }
        let doubt = format!(
            "Taken for a transfer to {} ({}) by amount and date. Reject it if that is chance.",
            books.account(into.account)?.id,
            into.id
        );
        decisions.insert(out.id, (sent, is_doubtful.then_some(doubt)));
        decisions.insert(into.id, (side(into, out), None));
    }
    edit.change_each(&decisions, |row, (decision, doubt)| {
        // A side that was called a transfer already keeps its category and its author.
        let own = row
            .decision
            .as_deref()
            .filter(|_| arguments.tx_ids.is_none());
        let decision = Decision {
            partner: decision.partner,
            ..own.unwrap_or(decision).clone()
        };
        choice::effects(row, Some(decision), doubt.clone())
    })?;
    edit.finish(words::counted(pairs.len(), "transfer"))?;
    chart
        .notes
        .extend(arguments.dry_run.then(|| DRY_RUN.to_owned()));
    Ok(Matched {
        matched: pairs.len(),
        flagged: pairs.iter().filter(|pair| pair.is_doubtful).count(),
        transfers: pairs
            .iter()
            .take(MOST_SHOWN)
            .map(|pair| shown(&books, pair))
            .collect::<Result<_>>()?,
        notes: chart.notes,
    })
}

fn shown(
    books: &Books,
    Pair {
        out,
        into,
        is_doubtful,
    }: &Pair,
) -> Result<Transfer> {
    Ok(Transfer {
        date: out.id.day(),
        from: books.account(out.account)?.id.clone(),
        to: books.account(into.account)?.id.clone(),
        sent: -out.amount,
        received: into.amount,
        tx_ids: vec![out.id, into.id],
        flagged: *is_doubtful,
    })
}

fn side(books: &Books, row: &Transaction, says_so: bool) -> Side {
    Side {
        id: row.id,
        account: row.account,
        amount: row.amount,
        currency: books.currency(row),
        says_so,
    }
}

/// How many transfers the action would match in a span.
pub fn unmatched(books: &Books, span: Span) -> Result<usize> {
    Ok(found(books, &Chart::read()?, span, DEFAULT_DAYS)?.len())
}

fn found(books: &Books, chart: &Chart, span: Span, days: u8) -> Result<Vec<Pair>> {
    if books.accounts.len() < 2 {
        return Ok(Vec::new());
    }
    let (mut sides, mut currencies) = (Vec::new(), BTreeSet::new());
    for row in Filter::of(Facet::Counted)
        .during(span)
        .rows(books, Order::OldestFirst)
    {
        let row = row?;
        let is_transfer = |decision: &Decision| match decision.parts.as_slice() {
            [whole] => chart.kind(&whole.category) == CategoryKind::Transfer,
            _ => false,
        };
        let is_loose = row
            .decision
            .as_deref()
            .map_or(!row.is_rejected(), is_transfer);
        if is_loose && row.partner().is_none() && !row.amount.is_zero() {
            let says_so = row.decision.is_some()
                || words::of(&row.description).any(|word| TRANSFER_WORDS.contains(&&*word));
            currencies.insert(books.currency(&row));
            sides.push(side(books, &row, says_so));
        }
    }
    let converters = currencies
        .into_iter()
        .map(|currency| Converter::to(Some(currency)));
    Ok(pairing::pair(
        sides,
        days.into(),
        &converters.collect::<Result<Vec<_>>>()?,
    ))
}

/// The pair that the caller names, freed from any other match.
fn chosen(books: &Books, edit: &mut Edit, ids: &[String]) -> Result<Pair> {
    let bad = |problem: &str| Err(Error::bad_argument("tx_ids", problem));
    let ids = ids.iter().flat_map(|ids| ids.split(','));
    let mut rows = ids
        .take(3)
        .map(|id| books.transaction(id))
        .collect::<Result<Vec<_>>>()?;
    rows.sort_by_key(|row| row.amount);
    let [out, into] = rows.as_slice() else {
        return bad("a transfer has two sides");
    };
    let is_one_currency = books.currency(out) == books.currency(into);
    if out.amount >= Amount::ZERO || !into.amount.is_positive() {
        return bad("one must be money out, and the other money in");
    } else if out.account == into.account && is_one_currency {
        return bad("both are in the same account");
    } else if is_one_currency && into.amount > -out.amount {
        return bad("more arrived than left; split the difference off instead");
    }
    for row in [out, into] {
        choice::refuse_void(row)?;
        choice::unmatch(edit, row)?;
    }
    Ok(Pair {
        out: side(books, out, true),
        into: side(books, into, true),
        is_doubtful: false,
    })
}
