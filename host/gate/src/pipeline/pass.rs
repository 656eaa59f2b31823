//! The stages before any plugin runs, and what a call holds once it has passed them.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;
use tollgate_policy::{
    Authority, CallerName, Capability, Code, Error, Grant, Limits, Phase, Plan, Result, Step,
    random_bytes,
};
use tollgate_sandbox::{Program, Request, Run, Watch};
use tollgate_state::journal::{Entry, Kind, Stage};

use super::arguments::{Arguments, least_json_bytes};
use super::{Attendant, Call, StepJournal};
use crate::admission::{Admission, Hook, Petition};
use crate::paths::{self, Named};
use crate::slots::Slot;
use crate::terms::Terms;
use crate::{Callable, Session, schema};

/// A call that the gate has admitted.
pub(super) struct Pass<'a> {
    pub(super) session: &'a Session,
    pub(super) terms: Arc<Terms>,
    pub(super) callable: Callable,
    /// Whom the plugin works for: the plan's caller, even when the operator applies it.
    pub(super) for_caller: CallerName,
    /// What each of its journal entries starts from.
    pub(super) entry: Entry,
    pub(super) arguments: Arguments,
    pub(super) named: Named,
    pub(super) planned_at: Timestamp,
    pub(super) seed: [u8; 32],
    pub(super) timeout: Duration,
    pub(super) watch: Watch,
    settings: Arc<str>,
    journal: OnceCell<Arc<StepJournal>>,
}

impl<'a> Pass<'a> {
    /// Takes a new call as far as the admission hook.
    pub(super) fn admit(
        session: &'a Session,
        terms: Arc<Terms>,
        mut call: Call,
    ) -> Result<Pass<'a>> {
        let caller = &session.caller.name;
        let selected = terms.catalog.select(&mut call);
        let entry = session.entry(Kind::Started, &call.address);
        selected.map_err(|error| session.refuse(&entry, Stage::Resolve, error))?;
        let mut pass = Pass::resolve(
            session,
            terms,
            caller,
            &call.address,
            entry,
            call.timeout,
            call.watch,
        )?;
        pass.check_arguments(call.arguments)
            .map_err(|error| pass.refuse(Stage::Arguments, error))?;
        pass.ask_admission(None)?;
        Ok(pass)
    }

    /// Takes a stored plan through the same stages, since the rules may have changed.
    pub(super) fn readmit(
        session: &'a Session,
        plan: &Plan,
        timeout: Option<Duration>,
        watch: Watch,
    ) -> Result<Pass<'a>> {
        let entry = session.entry(Kind::Started, plan.action.as_str());
        let entry = Entry {
            plan: Some(plan.id.clone()),
            approver: plan.approver.clone(),
            ..entry
        };
        let mut pass = Pass::resolve(
            session,
            session.terms()?,
            &plan.caller,
            plan.action.as_str(),
            entry,
            timeout,
            watch,
        )?;
        pass.named.reach.artifacts =
            paths::artifacts_in(&pass.callable.action().input, &plan.arguments)?;
        pass.named.reach.designated = plan.designated.clone();
        pass.named.save_as = plan.save_as.clone();
        (pass.planned_at, pass.seed) = (plan.planned_at, plan.seed);
        let masked = Some(&plan.shown_arguments)
            .filter(|it| **it != plan.arguments)
            .cloned();
        pass.take_arguments(Arguments::new(plan.arguments.clone(), masked));
        pass.ask_admission(Some(plan.view()))?;
        Ok(pass)
    }

    fn resolve(
        session: &'a Session,
        terms: Arc<Terms>,
        caller: &CallerName,
        name: &str,
        mut entry: Entry,
        timeout: Option<Duration>,
        watch: Watch,
    ) -> Result<Pass<'a>> {
        let found = terms
            .catalog
            .resolve(name, |action| terms.lists(caller, action));
        let found = found.and_then(|callable| callable.check_exposure().map(|()| callable));
        let callable = found.cloned().map_err(|error| {
            let stage = if error.code == Code::NotExposed {
                Stage::Exposure
            } else {
                Stage::Resolve
            };
            session.refuse(&entry, stage, error)
        })?;
        callable.address.as_str().clone_into(&mut entry.action);
        entry.component = Some(callable.plugin.component.clone());
        entry.effects = Some(callable.action().effects);
        terms
            .check_allowed(caller, &callable)
            .map_err(|error| session.refuse(&entry, Stage::Allowlist, error))?;
        let unfit = |error| session.refuse(&entry, Stage::Arguments, error);
        let settings = terms.settings_of(&callable.plugin).map_err(unfit)?;
        let mut reach = terms.reach_of(&callable.plugin, &settings).map_err(unfit)?;
        reach.grants.extend(session.lent_to(&callable.plugin));
        if *caller == session.caller.name && callable.plugin.manifest.uses(&[Capability::Desktop]) {
            reach
                .grants
                .extend(session.apps.iter().cloned().map(Grant::App));
        }

        let usual = terms
            .config
            .limits
            .deadline(callable.action().timeout_seconds);
        Ok(Pass {
            settings,
            journal: OnceCell::new(),
            timeout: timeout
                .filter(|asked| session.is_operator || *asked < usual)
                .unwrap_or(usual),
            for_caller: caller.clone(),
            named: Named {
                reach,
                save_as: None,
            },
            arguments: Arguments::default(),
            planned_at: entry.time,
            seed: random_bytes(),
            session,
            terms,
            callable,
            entry,
            watch,
        })
    }

    fn check_arguments(&mut self, mut arguments: Value) -> Result<()> {
        let limit = self.limits().argument_kib;
        let check_size = |bytes| match bytes > Limits::kib(limit) {
            true => Err(Limits::exceeded("the arguments", "argument_kib", limit)),
            false => Ok(()),
        };
        check_size(least_json_bytes(&arguments))?;
        let input = &self.callable.action().input;
        let [check, _] = self.callable.checks();
        check.admit(input, &mut arguments)?;
        let mut masked = None;
        if check.has_marks(input) {
            paths::resolve(self.session, input, &mut arguments, &mut self.named)?;
            masked = schema::masked(input, &mut arguments)?;
        }
        let arguments = Arguments::new(arguments, masked);
        check_size(arguments.json.len())?;
        self.take_arguments(arguments);
        Ok(())
    }

    fn take_arguments(&mut self, arguments: Arguments) {
        self.entry.arguments = arguments.abridged();
        self.arguments = arguments;
    }

    fn ask_admission(&self, plan: Option<Value>) -> Result<()> {
        self.terms
            .check_subject(&self.for_caller, &self.callable, &self.arguments.value)
            .map_err(|(stage, error)| self.refuse(stage, error))?;
        let gate = &self.session.gate;
        let petition = Petition {
            caller: &self.session.caller,
            action: &self.callable.address,
            effects: self.callable.action().effects,
            component: &self.callable.plugin.component,
            arguments: self.arguments.shown(),
            plan,
        };
        let command = self.terms.config.admission.as_ref().map(|config| Hook {
            config,
            folder: &gate.home.folder,
        });
        let mut hooks = gate
            .admission
            .as_deref()
            .into_iter()
            .chain(command.as_ref().map(|hook| hook as &dyn Admission));
        hooks
            .try_for_each(|hook| hook.admit(&petition))
            .map_err(|reason| {
                let message = format!(
                    "the admission hook refused {}: {reason}",
                    self.callable.address
                );
                self.refuse(Stage::Admission, Error::new(Code::NotAdmitted, message))
            })
    }

    pub(super) fn refuse(&self, stage: Stage, error: Error) -> Error {
        self.session.refuse(&self.entry, stage, error)
    }

    pub(super) fn journal(&self) -> &Arc<StepJournal> {
        let open = || Arc::new(StepJournal::new(&self.session.gate, &self.entry));
        self.journal.get_or_init(open)
    }

    pub(super) fn store(&self) -> tollgate_policy::Owner {
        self.terms.store_of(&self.callable.plugin, &self.for_caller)
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.terms.config.limits
    }

    /// The plugin, compiled with those that it may call, and room to run it. Neither counts against the deadline.
    pub(super) fn enter_sandbox(&self) -> Result<(Arc<Program>, Slot<'a>)> {
        let gate = &self.session.gate;
        for grant in &self.named.reach.grants {
            let is_callee = |it: &&Callable| matches!(grant, Grant::Call(granted) if granted.matches(&it.address));
            // One that does not compile says so when it is called.
            for callee in self.terms.catalog.actions.iter().filter(is_callee) {
                let _ = gate.program(&callee.plugin, self.limits(), &self.watch);
            }
        }
        let entered = gate
            .program(&self.callable.plugin, self.limits(), &self.watch)
            .and_then(|program| {
                Ok((
                    program,
                    gate.slots.take(
                        &self.session.caller.name,
                        self.limits(),
                        self.timeout,
                        &self.watch,
                    )?,
                ))
            });
        entered.map_err(|error| self.refuse(Stage::Sandbox, error))
    }

    pub(super) fn authority(&self, phase: Phase) -> Authority {
        let manifest = &self.callable.plugin.manifest;
        Authority {
            plugin: manifest.name.clone(),
            action: self.callable.address.clone(),
            effects: self.callable.action().effects,
            capabilities: manifest.capabilities.clone(),
            reach: self.named.reach.clone(),
            phase,
        }
    }

    pub(super) fn run(&self, phase: Phase, approved: Option<Vec<Step>>, began: Instant) -> Run {
        let mut session = Session {
            is_operator: false,
            is_approver: false,
            expires_at: None,
            apps: Vec::new(),
            ..self.session.clone()
        };
        if session.caller.name != self.for_caller {
            session.caller_mut().name = self.for_caller.clone();
        }
        let attendant = Attendant {
            journal: self.journal().clone(),
            owner: self.callable.plugin.owner.clone(),
            authority: Arc::new(self.authority(phase)),
            session,
        };
        let run = attendant.into_run(
            *self.limits(),
            self.terms.backends.clone(),
            self.watch.clone(),
        );
        Run {
            is_operator: self.session.is_operator && self.for_caller == self.session.caller.name,
            store: self.store(),
            planned_at: self.planned_at,
            seed: self.seed,
            settings: self.settings.clone(),
            save_as: self.named.save_as.clone(),
            adb_server: self
                .terms
                .adb_server
                .get()
                .and_then(|it| it.clone().ok())
                .unwrap_or(run.adb_server),
            timeout: self.timeout,
            approved,
            began,
            ..run
        }
    }

    pub(super) fn request(&self) -> Request<'_> {
        Request {
            tool: self.callable.tool(),
            action: self.callable.action(),
            arguments: &self.arguments.value,
            json: &self.arguments.json,
        }
    }
}
