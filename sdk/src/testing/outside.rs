//! Servers, devices and other plugins, as a test plays them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use crate::adb::{Device, Operation, Output, Provider};
use crate::bindings::tollgate::plugin as wit;
use crate::http::{Request, Response};
use crate::websocket::Message;
use crate::{Error, Result};

type Answer<T> = std::result::Result<T, wit::types::Error>;

/// All that lies beyond the plugin. A test implements the parts that it needs; the rest are
/// `unreachable`, but for credentials, which are there.
#[allow(
    missing_docs,
    unused_variables,
    reason = "each stands for the SDK's function of its name"
)]
pub trait Outside {
    fn http(&self, request: &Request) -> Result<Response> {
        absent("server")
    }

    fn websocket(&self, request: &Request) -> Result<Box<dyn Peer>> {
        absent("server")
    }

    fn check_credential(&self, name: &str) -> Result<()> {
        Ok(())
    }

    fn login_url(&self, name: &str) -> Result<String> {
        absent("login page")
    }

    fn finish_login(&self, name: &str, code: &str, state: &str) -> Result<()> {
        absent("login page")
    }

    fn call(&self, address: &str, arguments: Value) -> Result<Value> {
        absent("other plugin")
    }

    fn devices(&self) -> Result<Vec<Device>> {
        absent("adb server")
    }

    fn group(&self, name: &str) -> Result<Vec<String>> {
        absent("group")
    }

    fn provider(&self) -> Result<Provider> {
        absent("adb server")
    }

    fn adb(&self, serial: &str, operation: &Operation) -> Result<Output> {
        absent("device")
    }
}

/// The other end of a WebSocket.
pub trait Peer {
    /// The plugin sent this.
    fn hear(&mut self, message: &Message) -> Result<()>;
    /// What the plugin receives next. None is a timeout.
    fn speak(&mut self) -> Result<Option<Message>>;
}

struct Nothing;

impl Outside for Nothing {}

thread_local! {
    static OUTSIDE: RefCell<Rc<dyn Outside>> = RefCell::new(Rc::new(Nothing));
    static LEASES: RefCell<BTreeMap<String, wit::leases::Lease>> = RefCell::default();
    static EPOCHS: RefCell<BTreeMap<String, u64>> = RefCell::default();
    static EVIDENCE: RefCell<Vec<wit::evidence::Kept>> = RefCell::default();
}

/// Sets what this thread's plugin finds outside.
pub fn set_outside(outside: Rc<dyn Outside>) {
    OUTSIDE.set(outside);
}

fn outside() -> Rc<dyn Outside> {
    OUTSIDE.with_borrow(Rc::clone)
}

fn absent<T>(what: &str) -> Result<T> {
    Err(Error::new("unreachable", format!("the test has no {what}")))
}

pub mod http {
    use super::wit::http as wit;
    use super::{Answer, Request, outside};

    pub fn send(requests: &[wit::Request]) -> Vec<Answer<wit::Response>> {
        let send = |request: &wit::Request| {
            let response = outside().http(&Request(request.clone()))?;
            let headers = response.headers.into_iter();
            Ok(wit::Response {
                status: response.status,
                headers: headers
                    .map(|(name, value)| wit::Header { name, value })
                    .collect(),
                body: response.body,
            })
        };
        requests.iter().map(send).collect()
    }
}

pub mod websocket {
    use super::{Answer, Message, Peer, RefCell, Request, outside, wit};

    pub struct Socket(RefCell<Box<dyn Peer>>);

    impl Socket {
        pub fn send(&self, message: &Message) -> Answer<()> {
            Ok(self.0.borrow_mut().hear(message)?)
        }

        pub fn receive(&self, _timeout_ms: u32) -> Answer<Option<Message>> {
            Ok(self.0.borrow_mut().speak()?)
        }
    }

    pub fn connect(requests: &[wit::http::Request]) -> Vec<Answer<Socket>> {
        let connect = |request: &wit::http::Request| {
            Ok(Socket(
                outside().websocket(&Request(request.clone()))?.into(),
            ))
        };
        requests.iter().map(connect).collect()
    }
}

pub mod credentials {
    use super::{Answer, outside};

    pub fn check(name: &str) -> Answer<()> {
        Ok(outside().check_credential(name)?)
    }

    pub fn login_url(name: &str) -> Answer<String> {
        Ok(outside().login_url(name)?)
    }

    pub fn finish_login(name: &str, code: &str, state: &str) -> Answer<()> {
        Ok(outside().finish_login(name, code, state)?)
    }
}

pub mod calls {
    use super::{Answer, Error, outside};

    pub fn call(address: &str, arguments: &str) -> Answer<String> {
        let arguments = arguments.parse().map_err(Error::from)?;
        Ok(outside().call(address, arguments)?.to_string())
    }
}

pub mod adb {
    use serde_json::{Map, Value};
    use sha2::{Digest, Sha256};

    use super::wit::{adb as wit, artifacts::Artifact};
    use super::{Answer, Error, Operation, outside};

    /// The parameters that cross as JSON in a string.
    const NOT_TEXT: &str = "system lines pid recursive downgrade grant keep_data extras worn \
                            milliseconds task local remote seconds port";

    pub fn devices() -> Answer<Vec<wit::Device>> {
        Ok(outside().devices()?)
    }

    pub fn group(name: &str) -> Answer<Vec<String>> {
        Ok(outside().group(name)?)
    }

    pub fn get_provider() -> Answer<wit::Provider> {
        Ok(outside().provider()?)
    }

    pub fn digest(path: &str) -> Answer<String> {
        let digest = Sha256::digest(crate::files::read(path)?);
        let digits = digest.iter().map(|byte| format!("{byte:02x}"));
        Ok(format!("sha256:{}", String::from_iter(digits)))
    }

    pub fn run(jobs: &[wit::Job]) -> Vec<Vec<Answer<wit::Output>>> {
        let run = |job: &wit::Job| {
            let mut outcomes: Vec<Answer<_>> = Vec::new();
            for operation in &job.operations {
                if outcomes.last().is_none_or(Result::is_ok) {
                    outcomes.push(perform(&job.serial, operation));
                }
            }
            outcomes
        };
        jobs.iter().map(run).collect()
    }

    fn perform(serial: &str, operation: &wit::Operation) -> Answer<wit::Output> {
        let output = outside().adb(serial, &typed(operation).map_err(Error::from)?)?;
        Ok(wit::Output {
            command: output.command,
            exit_code: output.exit_code,
            stdout: output.stdout,
            stderr: output.stderr,
            artifact: output.artifact.map(|it| Artifact {
                id: it.id,
                name: it.name,
                media_type: it.media_type,
                size: it.size,
            }),
            duration_ms: crate::milliseconds(output.duration),
        })
    }

    fn typed(operation: &wit::Operation) -> serde_json::Result<Operation> {
        let mut members: Map<String, Value> = serde_json::from_str(&operation.parameters)?;
        for name in NOT_TEXT.split_whitespace() {
            if let Some(value) = members.get_mut(name) {
                *value = value.as_str().unwrap_or_default().parse()?;
            }
        }
        members.insert("name".to_owned(), operation.name.replace("adb.", "").into());
        serde_json::from_value(members.into())
    }
}

pub mod leases {
    use super::wit::leases::Lease;
    use super::{Answer, EPOCHS, Error, LEASES};
    use crate::testing::host::context;

    /// Time stands still here, so a lease ends only when it is released.
    pub fn acquire(resource: &str, label: &str, seconds: u32) -> Answer<Lease> {
        check_holder(resource, label)?;
        let is_new = get(resource)?.is_none();
        let epoch = EPOCHS.with_borrow_mut(|epochs| {
            let epoch = epochs.entry(resource.to_owned()).or_default();
            *epoch += u64::from(is_new);
            *epoch
        });
        let lease = Lease {
            resource: resource.to_owned(),
            holder: context::caller(),
            label: label.to_owned(),
            expires_at: context::planned_at() + u64::from(seconds) * 1000,
            epoch,
        };
        LEASES.with_borrow_mut(|leases| leases.insert(resource.to_owned(), lease.clone()));
        Ok(lease)
    }

    pub fn release(resource: &str, label: &str) -> Answer<bool> {
        if context::caller() != "operator" {
            check_holder(resource, label)?;
        }
        Ok(LEASES.with_borrow_mut(|leases| leases.remove(resource).is_some()))
    }

    pub fn get(resource: &str) -> Answer<Option<Lease>> {
        Ok(LEASES.with_borrow(|leases| leases.get(resource).cloned()))
    }

    fn check_holder(resource: &str, label: &str) -> Answer<()> {
        match get(resource)?.filter(|it| it.holder != context::caller() || it.label != label) {
            Some(it) => {
                Err(Error::new("lease_held", format!("{} holds {resource}", it.holder)).into())
            }
            None => Ok(()),
        }
    }
}

pub mod evidence {
    use super::wit::evidence::Kept;
    use super::{Answer, EVIDENCE};
    use crate::testing::host::context;

    pub fn attach(record: &str) -> Answer<()> {
        EVIDENCE.with_borrow_mut(|kept| {
            kept.push(Kept {
                sequence: kept.len() as u64 + 1,
                time: context::planned_at(),
                caller: context::caller(),
                action: String::new(),
                records: vec![record.to_owned()],
            });
        });
        Ok(())
    }

    pub fn recall(before: Option<u64>, limit: u32) -> Answer<Vec<Kept>> {
        EVIDENCE.with_borrow(|kept| {
            let earlier = kept
                .iter()
                .rev()
                .filter(|it| before.is_none_or(|end| it.sequence < end));
            Ok(earlier.take(limit as usize).cloned().collect())
        })
    }
}
