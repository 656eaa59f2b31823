//! Asks the authority before each operation, and remembers the answers.

use tollgate_policy::operation::Operation;
use tollgate_policy::{Authority, Code, Error, Fault, Permit, Result, Spent, wording};
use tollgate_state::journal::Usage;

use crate::Witness;
use crate::bindings::tollgate::plugin::types;

const REFUSALS_KEPT: usize = 16;
const MOST_MESSAGE_BYTES: usize = 8 << 10;
const MOST_DETAILS_BYTES: usize = 64 << 10;

pub(crate) struct Guard {
    pub(crate) authority: Authority,
    pub(crate) usage: Usage,
    pub(crate) steps_done: Vec<String>,
    spent: Spent,
    /// The latest error of each code that the host has given the guest.
    issued: Vec<Error>,
    witness: Box<dyn Witness>,
}

impl Guard {
    pub(crate) fn new(authority: Authority, witness: Box<dyn Witness>) -> Guard {
        Guard {
            authority,
            usage: Usage::default(),
            steps_done: Vec::new(),
            spent: Spent::default(),
            issued: Vec::new(),
            witness,
        }
    }

    /// For an operation that changes nothing outside the call's own transaction.
    pub(crate) fn permit<Asked: Operation>(&mut self, operation: Asked) -> Result<Permit<Asked>> {
        let decision = self.authority.permit(operation, &self.spent);
        match &decision {
            Ok(permit) => {
                *self.usage.used.entry(Asked::NAME).or_default() += 1;
                permit
                    .step
                    .into_iter()
                    .for_each(|step| self.spent.add(step));
            }
            Err(refusal) => self.note(refusal),
        }
        decision
    }

    /// For an operation that the guest did not ask for, so that a no is no refusal.
    pub(crate) fn would_permit<Asked: Operation>(&self, operation: Asked) -> Option<Asked::Target> {
        self.authority
            .permit(operation, &self.spent)
            .ok()
            .map(|permit| permit.target)
    }

    /// For an operation that changes the world: it is permitted, then written down, then made.
    pub(crate) fn change<Asked: Operation, Value>(
        &mut self,
        operation: Asked,
        make: impl FnOnce(Permit<Asked>) -> Result<Value>,
    ) -> Result<Value> {
        let permit = self.permit(operation)?;
        let change = permit.operation.to_string();
        self.witness.begins(&change)?;
        let made = make(permit);
        match &made {
            Ok(_) => self.steps_done.push(change),
            Err(error) => self.witness.failed(&change, error),
        }
        made
    }

    /// Keeps a refusal for the journal.
    pub(crate) fn note(&mut self, refusal: &Error) {
        *self.usage.used.entry("refused").or_default() += 1;
        if self.usage.refusals.len() < REFUSALS_KEPT {
            self.usage.refusals.push(refusal.clone());
        }
    }

    /// An operation's outcome, as the guest gets it.
    pub(crate) fn answer<Value>(&mut self, outcome: Result<Value>) -> Result<Value, types::Error> {
        outcome.map_err(|error| {
            // A refusal may first be met where a link leads out of its folder.
            if error.code.fault() == Fault::Refusal && !self.usage.used.contains_key("refused") {
                self.note(&error);
            }
            self.issued.retain(|issued| issued.code != error.code);
            self.issued.push(error.clone());
            types::Error {
                code: error.code.into(),
                message: error.message,
                retryable: error.retryable,
                details: None,
            }
        })
    }

    /// The guest's error, as the caller gets it. A guest can't speak for the host: where it reports
    /// a refusal, there must have been one, and the words are the host's.
    pub(crate) fn believe(&self, said: types::Error) -> Error {
        let is_word = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        let is_well_formed = (1..=64).contains(&said.code.len()) && said.code.bytes().all(is_word);
        let claimed = wording::clipped(&said.code, 64).into_owned();
        let code = Code::from(said.code);
        // An interpreter reports an uncaught exception so, since its own frames would say nothing.
        if code == Code::Trap {
            let words = wording::clipped(&said.message, MOST_MESSAGE_BYTES);
            return Error::new(code, format!("{} crashed: {words}", self.authority.plugin));
        }
        let is_its_own_to_use = matches!(
            code,
            Code::Plugin(_)
                | Code::BadArguments
                | Code::NotFound
                | Code::AlreadyExists
                | Code::Io
                | Code::LimitExceeded
        );
        if is_well_formed && is_its_own_to_use {
            let mut error = Error::new(code, wording::clipped(&said.message, MOST_MESSAGE_BYTES));
            error.retryable = said.retryable;
            let details = said
                .details
                .filter(|details| details.len() <= MOST_DETAILS_BYTES);
            return match details.and_then(|details| serde_json::from_str(&details).ok()) {
                Some(details @ serde_json::Value::Object(_)) => error.with("details", details),
                _ => error,
            };
        }
        let candidates = self
            .usage
            .refusals
            .iter()
            .chain(&self.issued)
            .filter(|issued| issued.code == code);
        let meant = candidates.max_by_key(|issued| said.message.contains(&issued.message));
        meant.cloned().unwrap_or_else(|| {
            let plugin = &self.authority.plugin;
            Error::new(
                Code::BadResult,
                format!("{plugin} failed with the code {claimed:?}, which is not its to use"),
            )
        })
    }
}
