//! The journal's entries, and the hash chain that shows whether they have been changed.

pub mod archive;
mod chain;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tollgate_policy::{
    AddressPattern, CallId, Caller, CallerName, Digest, Effects, Error, Owner, PlanId,
};

pub use self::chain::{ARCHIVE, Checkpoint, chain, end, start, verify};

/// What an entry records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The gate turned a request away.
    Refused,
    /// A plugin made a plan, or failed to.
    Planned,
    /// An approver said yes.
    Approved,
    /// An approver or the caller said no.
    Rejected,
    /// A plugin is about to run.
    Started,
    /// A step is about to change something outside the store, or has failed to.
    Step,
    /// A call ended.
    Settled,
    /// Something was changed by command: a grant, an install, a token, an upload.
    Command,
}

/// The part of the gate that refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the stages are named in the gate's order")]
pub enum Stage {
    Resolve,
    Exposure,
    Allowlist,
    Rate,
    Arguments,
    Admission,
    Plan,
    Approval,
    Sandbox,
    Administration,
}

/// What a plugin did with its capabilities in one run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Usage {
    /// How often each operation was permitted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub used: BTreeMap<&'static str, u64>,
    /// The origins, devices and actions that it reached.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub reached: BTreeSet<String>,
    /// What it attached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The first few refusals, whether or not the plugin reported them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<Error>,
    /// What it logged and printed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
}

/// A plugin's own records of what a call saw and did.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    /// Whose word they are.
    pub plugin: Owner,
    /// Whom it worked for.
    pub caller: CallerName,
    /// JSON objects.
    pub records: Vec<Value>,
}

/// One entry, as it is written.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// The format's version.
    pub version: u32,
    /// When.
    pub time: Timestamp,
    /// What it records.
    pub kind: Kind,
    /// The pass through the gate that it belongs to.
    pub call: CallId,
    /// The pass whose plugin made this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<CallId>,
    /// Who.
    #[serde(serialize_with = "Caller::serialize")]
    pub caller: Arc<Caller>,
    /// The action's address, or the command's name.
    pub action: String,
    /// The component that ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<Digest>,
    /// The action's classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effects: Option<Effects>,
    /// The arguments, with secrets masked and long values replaced by their digests.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub arguments: Value,
    /// The plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    /// Who approved it, and how.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// The part of the gate that refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// The plan's steps, or the one being taken, in the host's words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    /// `ok`, or the error's code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The error's message, or an approver's reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The grant whose lack was the error, as the host worked it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Value>,
    /// How long the call took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_us: Option<u64>,
    /// What the plugin did.
    #[serde(flatten)]
    pub usage: Usage,
}

impl Entry {
    /// The first entry of a new pass through the gate.
    pub fn new(kind: Kind, caller: impl Into<Arc<Caller>>, action: impl Into<String>) -> Entry {
        Entry {
            version: 1,
            time: Timestamp::now(),
            kind,
            call: CallId::random(),
            parent: None,
            caller: caller.into(),
            action: action.into(),
            component: None,
            effects: None,
            arguments: Value::Null,
            plan: None,
            approver: None,
            stage: None,
            steps: Vec::new(),
            outcome: None,
            message: None,
            remedy: None,
            duration_us: None,
            usage: Usage::default(),
        }
    }

    /// A later entry of the same pass.
    pub fn then(&self, kind: Kind) -> Entry {
        Entry {
            kind,
            time: Timestamp::now(),
            ..self.clone()
        }
    }

    pub(crate) fn index(&self) -> Index {
        Index {
            time: self.time.as_millisecond(),
            caller: self.caller.name.to_string(),
            action: self.action.clone(),
            plan: self.plan.as_ref().map(PlanId::to_string),
        }
    }

    /// How it counts in a [`Tally`](crate::Tally), if it ends a call.
    pub fn tallied_as(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Refused => Some("refused"),
            Kind::Settled if self.outcome.as_deref() == Some("ok") => Some("done"),
            Kind::Settled if self.usage.refusals.is_empty() => Some("failed"),
            Kind::Settled => Some("refused"),
            _ => None,
        }
    }

    /// The entry, saying how things ended.
    pub fn ending(mut self, error: Option<&Error>) -> Entry {
        self.outcome = Some(error.map_or("ok", |error| error.code.as_str()).to_owned());
        self.message = error.map(|error| error.message.clone());
        self.remedy = error.and_then(|error| error.facts.get("remedy").cloned());
        self
    }
}

/// One entry, as it is stored.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its place, from 1.
    pub sequence: u64,
    /// The [chained](chain) hash.
    pub hash: String,
    /// The entry's JSON, exactly as it was hashed.
    pub body: String,
    /// The copies of its members by which the database finds it.
    pub index: Index,
}

/// The members of an entry that queries filter on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    /// The time, in milliseconds since 1970.
    pub time: i64,
    /// The caller's name.
    pub caller: String,
    /// The action.
    pub action: String,
    /// The plan's id.
    pub plan: Option<String>,
}

impl Record {
    /// The entry with its sequence number and hash. One that no longer parses is shown as it stands.
    pub fn view(&self) -> Value {
        let mut view = Map::from_iter([("sequence".to_owned(), self.sequence.into())]);
        match serde_json::from_str::<Map<String, Value>>(&self.body) {
            Ok(members) => view.extend(members),
            Err(_) => view.extend([("unreadable".to_owned(), self.body.as_str().into())]),
        }
        view.insert("hash".to_owned(), self.hash.as_str().into());
        view.into()
    }

    fn index_agrees(&self) -> bool {
        Indexed::read(&self.body).is_some_and(|it| self.index == it.into())
    }
}

/// What an [`Index`] is made from, in an entry's JSON.
#[derive(Deserialize)]
pub(crate) struct Indexed {
    pub(crate) time: Timestamp,
    caller: Named,
    action: String,
    plan: Option<String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Indexed {
    pub(crate) fn read(body: &str) -> Option<Indexed> {
        serde_json::from_str(body).ok()
    }
}

impl From<Indexed> for Index {
    fn from(indexed: Indexed) -> Index {
        Index {
            time: indexed.time.as_millisecond(),
            caller: indexed.caller.name,
            action: indexed.action,
            plan: indexed.plan,
        }
    }
}

/// Which records to read.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Only this caller's.
    pub caller: Option<CallerName>,
    /// Only this caller's, and those of others about its plans.
    pub concerning: Option<CallerName>,
    /// Only these actions'.
    pub action: Option<AddressPattern>,
    /// Only this plan's.
    pub plan: Option<PlanId>,
    /// Only from this time on.
    pub since: Option<Timestamp>,
    /// Only those with an outcome other than `ok`, or a refusal.
    pub troubled: bool,
    /// Only these sequence numbers.
    pub within: Option<Range<u64>>,
    /// The first `limit` records after this sequence number. Without it, the last `limit`.
    pub after: Option<u64>,
    /// How many.
    pub limit: u32,
}

impl Query {
    /// For one record.
    pub(crate) fn at(sequence: u64) -> Query {
        Query {
            within: Some(sequence..sequence + 1),
            limit: 1,
            ..Query::default()
        }
    }
}
