//! Sealing entries. A commit posts whatever makes the sealed entries agree with the working books.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::store;
use tollgate_sdk::{Error, Plan, Result, Step, action};

use super::totals::StatedTotals;
use crate::books::{Books, Chart, Edit, Facet, Filter, Order, sealed};
use crate::model::words::counted;
use crate::model::{
    Account, AccountId, Day, Effect, Entry, Posted, Posting, Span, Transaction, TxId,
};

/// A plan holds every entry, and must fit in memory twice over.
const MOST_TRANSACTIONS: u64 = 200_000;

#[derive(Deserialize, JsonSchema)]
pub struct Commit {
    /// The account.
    account_id: Option<AccountId>,
    /// The last day to commit. By default, everything.
    end_date: Option<Day>,
    /// Commit unclassified transactions too, to Equity:Unclassified.
    #[serde(default)]
    allow_unclassified: bool,
    #[serde(flatten)]
    totals: StatedTotals,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Committed {
    /// How many transactions were posted.
    committed: usize,
    /// How many earlier entries were cancelled by a reversing entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    reversed: Option<usize>,
    /// The argument that must be given before anything is committed.
    #[serde(skip_serializing_if = "Option::is_none")]
    needs: Option<&'static str>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// What a commit would seal. The plan and the apply both build it, and must agree byte for byte.
struct Draft {
    /// The account, with its count of entries as it will be.
    account: Account,
    entries: Vec<store::Entry>,
    postings: BTreeMap<TxId, Posted>,
    reversed: usize,
    summary: String,
}

impl Draft {
    /// `None` if the caller gave only totals, and they hold.
    fn of(arguments: &Commit) -> Result<Option<Draft>> {
        let books = Books::open()?;
        arguments.totals.require()?;
        let account = match &arguments.account_id {
            Some(id) => books.account_named(id)?,
            None if arguments.totals.is_given() => return Ok(None),
            None => {
                return Err(Error::bad_argument(
                    "account_id",
                    "say which account to commit",
                ));
            }
        };
        let waiting = Filter::of(Facet::Uncommitted)
            .in_account(account.number)
            .during(Span::between(None, arguments.end_date));
        let count = waiting.totals(&books)?.count;
        if count > MOST_TRANSACTIONS {
            let problem = format!(
                "{count} transactions wait, and one commit takes {MOST_TRANSACTIONS}; give an earlier day"
            );
            return Err(Error::bad_argument("end_date", problem));
        }
        let chart = Chart::read()?;
        let mut draft = Draft {
            account: account.clone(),
            entries: Vec::new(),
            postings: BTreeMap::new(),
            reversed: 0,
            summary: String::new(),
        };
        let (mut unclassified, mut flagged) = (Vec::new(), 0_usize);
        for row in waiting.rows(&books, Order::OldestFirst) {
            let row = row?;
            unclassified.extend(Facet::Unclassified.share(&row).map(|_| row.id));
            flagged += usize::from(Facet::Flagged.share(&row).is_some());
            draft.post(&books, &chart, &row)?;
        }
        if !unclassified.is_empty() && !arguments.allow_unclassified {
            return Err(refusal(&account.id, &unclassified));
        }
        draft.summarise(unclassified.len(), flagged);
        Ok(Some(draft))
    }

    fn post(&mut self, books: &Books, chart: &Chart, row: &Transaction) -> Result<()> {
        let mut numbers = Vec::new();
        if let Some(posted) = &row.posted {
            numbers.clone_from(&posted.entries);
            if let Some(&last) = posted.entries.last().filter(|_| !posted.parts.is_empty()) {
                numbers.push(self.seal(&sealed::entry(&self.account.id, last)?.reversed(last)));
                self.reversed += 1;
            }
        }
        let parts = row.parts();
        if !parts.is_empty() {
            let own = Posting {
                account: self.account.ledger_name(),
                amount: row.amount,
            };
            let others = parts.iter().map(|part| Posting {
                account: chart.ledger_name(&part.category),
                amount: -part.amount,
            });
            numbers.push(self.seal(&Entry {
                tx_id: row.id,
                description: row.description.clone(),
                currency: books.currency(row).stated(),
                reverses: None,
                postings: [own].into_iter().chain(others).collect(),
            }));
        }
        self.postings.insert(
            row.id,
            Posted {
                entries: numbers,
                parts,
            },
        );
        Ok(())
    }

    fn seal(&mut self, entry: &Entry) -> u64 {
        self.account.entries += 1;
        let key = Entry::key(&self.account.id, self.account.entries);
        self.entries.push(store::Entry::new(key, entry.to_string()));
        self.account.entries
    }

    fn committed(&self) -> usize {
        self.entries.len() - self.reversed
    }

    fn summarise(&mut self, unclassified: usize, flagged: usize) {
        let Some((first, last)) = self
            .postings
            .keys()
            .next()
            .zip(self.postings.keys().next_back())
        else {
            self.summary = format!("{} has nothing to commit", self.account.id);
            return;
        };
        let posted = counted(self.committed(), "transaction");
        self.summary = format!(
            "Post {posted} of {}, {} to {}",
            self.account.id,
            first.day(),
            last.day()
        );
        if self.reversed > 0 {
            self.summary += &format!("; reverse {}", counted(self.reversed, "earlier entry"));
        }
        if unclassified > 0 {
            self.summary += &format!("; {unclassified} unclassified");
        }
        if flagged > 0 {
            self.summary += &format!("; {flagged} with an open flag");
        }
    }
}

fn refusal(account: &AccountId, unclassified: &[TxId]) -> Error {
    let message = format!(
        "{account} has {}. ledgerr_review.query_transactions only=unclassified lists them. Classify them, or pass allow_unclassified=true.",
        counted(unclassified.len(), "unclassified transaction")
    );
    let ids = Vec::from_iter(unclassified.iter().take(20).map(TxId::to_string));
    Error::new("unclassified", message)
        .with_detail("count", unclassified.len())
        .with_detail("tx_ids", ids)
        .with_detail("argument", "allow_unclassified")
}

fn plan_commit(arguments: Commit) -> Result<Plan> {
    let Some(draft) = Draft::of(&arguments)? else {
        return Ok(Plan::new("Check the totals, and commit nothing"));
    };
    let mut content = blake3::Hasher::new();
    for entry in &draft.entries {
        content.update(entry.key.as_bytes()).update(&entry.value);
    }
    let mut plan = Plan::new(draft.summary).relies_on(content.finalize().as_bytes());
    plan.extend((!draft.entries.is_empty()).then(|| Step::append(draft.entries)));
    Ok(plan)
}

/// Post an account's transactions as balanced, sealed entries. The plan shows each posting.
///
/// Sealed entries never change. A transaction that was reclassified or voided since its commit
/// gets a reversing entry.
#[action(effects(record, commit), plan = plan_commit, timeout_seconds = 300, alias = "l3dg3rr_commit_guarded")]
pub fn commit(arguments: Commit) -> Result<Committed> {
    let Some(draft) = Draft::of(&arguments)? else {
        return Ok(Committed {
            needs: Some("account_id"),
            notes: vec!["The totals hold, and nothing was committed. Give account_id to post that account's transactions.".to_owned()],
            ..Committed::default()
        });
    };
    let committed = Committed {
        committed: draft.committed(),
        reversed: (draft.reversed > 0).then_some(draft.reversed),
        ..Committed::default()
    };
    if !draft.entries.is_empty() {
        store::append(&draft.entries)?;
    }
    let mut edit = Edit::begin("committed")?;
    edit.change_each(&draft.postings, |_, posted| {
        vec![Effect::Committed(posted.clone())]
    })?;
    edit.put(&draft.account)?;
    edit.finish(draft.summary)?;
    Ok(committed)
}
