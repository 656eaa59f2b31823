//! One caller at the gate, and what it may see.

use std::sync::Arc;

use serde_json::{Value, json};
use tollgate_policy::{Caller, CallerName, Code, Error, PluginName, Result, wording};
use tollgate_state::Tally;
use tollgate_state::journal::{Entry, Kind, Query, Record, Stage};

use crate::admin::Loan;
use crate::config::Stamp;
use crate::pipeline::{Lineage, Presumption};
use crate::terms::Terms;
use crate::{Callable, Gate};

/// One caller at a [`Gate`]. It holds no authority of its own: each method judges by the rules as
/// they are at that moment.
#[derive(Clone)]
pub struct Session {
    pub(crate) gate: Arc<Gate>,
    pub(crate) caller: Arc<Caller>,
    pub(crate) is_operator: bool,
    /// It sees every caller's plans, journal and artifacts, and may approve, but not administer.
    pub(crate) is_approver: bool,
    /// When the sign-on that it rests on ends.
    pub(crate) expires_at: Option<jiff::Timestamp>,
    pub(crate) presumption: Option<Arc<Presumption>>,
    /// Set where a plugin calls on the caller's behalf.
    pub(crate) lineage: Option<Lineage>,
    /// The desktop apps that the operator grants for this session alone.
    pub(crate) apps: Vec<String>,
    /// The other grants that hold for this session alone.
    pub(crate) loans: Vec<Loan>,
}

/// Stands for the config, rules and plugins at some moment. Two are equal if nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edition((u64, Stamp));

/// The actions that a caller may call, in a stable order.
pub struct Listing {
    /// The actions, each tool's together.
    pub actions: Vec<Callable>,
    /// The plugins that are out of service, and why. Only the operator is told.
    pub broken: Vec<(PluginName, Error)>,
}

impl Listing {
    /// The actions of each tool.
    pub fn tools(&self) -> impl Iterator<Item = &[Callable]> {
        self.actions
            .chunk_by(|left, right| left.tool().name == right.tool().name)
    }

    /// Keeps one tool, or one action.
    pub fn only(mut self, name: &str) -> Result<Listing> {
        let is_named = |it: &Callable| {
            [
                it.address.as_str(),
                &it.tool().name,
                it.plugin.manifest.name.as_str(),
            ]
            .contains(&name)
        };
        if !self.actions.iter().any(is_named) {
            let tools = self
                .actions
                .iter()
                .flat_map(|it| [&it.tool().name, it.address.as_str()]);
            let message = format!(
                "there is no tool {:?}.{}",
                wording::clipped(name, 200),
                wording::suggestion(name, tools)
            );
            return Err(Error::new(Code::UnknownTool, message));
        }
        self.actions.retain(is_named);
        Ok(self)
    }

    /// `{"tools":[…]}`, as the command line and HTTP list them.
    pub fn view(&self) -> Value {
        let tool = |actions: &[Callable]| {
            let (tool, manifest) = (actions[0].tool(), &actions[0].plugin.manifest);
            let mut view = json!({ "name": tool.name, "description": tool.description, "plugin": manifest.name });
            view["actions"] = actions.iter().map(Callable::view).collect();
            view
        };
        let mut view = json!({});
        view["tools"] = self.tools().map(tool).collect();
        if !self.broken.is_empty() {
            view["broken"] = self
                .broken
                .iter()
                .map(|(plugin, error)| json!({ "plugin": plugin, "error": error }))
                .collect();
        }
        view
    }
}

impl Session {
    /// Notes what the client program calls itself, for the journal.
    pub fn with_client(mut self, client: &str) -> Session {
        self.caller_mut().client = Some(wording::clipped(client, 200).into_owned());
        self
    }

    /// Grants these desktop apps for this session's calls, if it is the operator's.
    pub fn with_apps(mut self, ids: impl IntoIterator<Item = String>) -> Session {
        self.apps
            .extend(ids.into_iter().filter(|_| self.is_operator));
        self
    }

    /// The same caller, come in by another front.
    pub fn by_way_of(mut self, front: tollgate_policy::Front) -> Session {
        self.caller_mut().front = front;
        self
    }

    /// Who it is.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub(crate) fn caller_mut(&mut self) -> &mut Caller {
        Arc::make_mut(&mut self.caller)
    }

    /// Whether it may administer.
    pub fn is_operator(&self) -> bool {
        self.is_operator
    }

    /// Its gate.
    pub fn gate(&self) -> &Arc<Gate> {
        &self.gate
    }

    /// What it may call. This compiles and runs nothing.
    pub fn tools(&self) -> Result<Listing> {
        let terms = self.terms()?;
        let actions = terms
            .catalog
            .actions
            .iter()
            .filter(|action| terms.lists(&self.caller.name, action));
        let broken = terms.catalog.broken.iter().filter(|_| self.is_operator);
        Ok(Listing {
            actions: actions.cloned().collect(),
            broken: broken
                .map(|(name, error)| (name.clone(), error.clone()))
                .collect(),
        })
    }

    /// A cheap way to see that [`Session::tools`] would give what it gave before.
    pub fn edition(&self) -> Result<Edition> {
        Ok(Edition(self.terms()?.read_at))
    }

    /// The action that a name leads to, if the caller may call it.
    pub fn find(&self, name: &str) -> Result<Callable> {
        let terms = self.terms()?;
        let callable = terms
            .catalog
            .resolve(name, |action| terms.lists(&self.caller.name, action))?;
        terms.check_allowed(&self.caller.name, callable)?;
        Ok(callable.clone())
    }

    /// Journal records: for the operator anyone's, and for others their own.
    pub fn journal(&self, query: Query) -> Result<Vec<Record>> {
        let query = self.scoped(query)?;
        query.map_or(Ok(Vec::new()), |query| self.gate.state.journal(&query))
    }

    /// How many of those calls ended in each hour.
    pub fn tallies(&self, query: Query) -> Result<Vec<Tally>> {
        let query = self.scoped(query)?;
        query.map_or(Ok(Vec::new()), |query| self.gate.state.tallies(&query))
    }

    /// The sequence number of the newest entry, whoever's it is.
    pub fn journal_end(&self) -> Result<u64> {
        self.terms()?;
        Ok(tollgate_state::journal::end(&*self.gate.state)?.sequence)
    }

    /// Nothing, if it asks for what is another caller's.
    fn scoped(&self, mut query: Query) -> Result<Option<Query>> {
        self.terms()?;
        match (self.scope(), &query.caller) {
            (Some(own), Some(asked)) if own != asked => return Ok(None),
            (Some(own), _) => query.caller = Some(own.clone()),
            (None, _) => {}
        }
        Ok(Some(query))
    }

    /// What has happened to the caller and its plans since a sequence number, and the number to ask
    /// from next time. With none, it starts from now.
    pub fn events(&self, after: Option<u64>) -> Result<(Vec<Record>, u64)> {
        const PAGE: u32 = 256;
        let end = self.journal_end()?;
        let query = Query {
            concerning: self.scope().cloned(),
            after: after.or(Some(end)),
            limit: PAGE,
            ..Query::default()
        };
        let records = self.gate.state.journal(&query)?;
        let last = records.last().map_or(0, |last| last.sequence);
        let next = if records.len() == PAGE as usize {
            last
        } else {
            last.max(end)
        };
        Ok((records, next))
    }

    /// The terms now in force, provided that the session's token still is.
    pub(crate) fn terms(&self) -> Result<Arc<Terms>> {
        let presumed = self.presumed_terms();
        self.valid_under(presumed.map_or_else(|| self.gate.terms(), Ok)?)
    }

    /// These terms, provided that they are sound and the session's token holds under them.
    pub(crate) fn valid_under(&self, terms: Arc<Terms>) -> Result<Arc<Terms>> {
        if self
            .expires_at
            .is_some_and(|it| it < jiff::Timestamp::now())
        {
            return Err(Error::new(
                Code::Unauthorized,
                "the bearer token has expired",
            ));
        }
        terms.check_config()?;
        match &self.caller.token {
            Some(id) if !terms.rules.tokens.iter().any(|token| token.id == *id) => Err(Error::new(
                Code::Unauthorized,
                "the bearer token has been revoked",
            )),
            _ => Ok(terms),
        }
    }

    /// Whose plans, artifacts and entries it sees. None means everyone's.
    pub(crate) fn scope(&self) -> Option<&CallerName> {
        (!self.is_operator && !self.is_approver).then_some(&self.caller.name)
    }

    pub(crate) fn sees(&self, owner: &CallerName) -> bool {
        self.scope().is_none_or(|own| own == owner)
    }

    pub(crate) fn entry(&self, kind: Kind, action: &str) -> Entry {
        Entry {
            parent: self.lineage.as_ref().map(|it| it.parent.clone()),
            ..Entry::new(kind, self.caller.clone(), wording::clipped(action, 200))
        }
    }

    /// Journals a refusal, and returns it.
    pub(crate) fn refuse(&self, entry: &Entry, stage: Stage, error: Error) -> Error {
        let refused = Entry {
            stage: Some(stage),
            ..entry.then(Kind::Refused).ending(Some(&error))
        };
        self.record_confirming(&refused).err().unwrap_or(error)
    }
}
