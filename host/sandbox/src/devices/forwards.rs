//! Port forwards. The adb server holds them, and the host notes whose each is and when it ends.

use std::net::SocketAddr;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tollgate_adb::{Device, Server};
use tollgate_policy::{CallerName, Code, Error, Limits, Result};
use tollgate_state::{Change, Shelf, State};

use super::Devices;
use crate::Witness;

#[derive(Serialize, Deserialize)]
struct Forward {
    local: u16,
    serial: String,
    holder: CallerName,
    expires_at: Timestamp,
}

impl Devices {
    pub(crate) async fn forward(
        &self,
        device: &Device,
        serial: &str,
        ports: (u16, u16),
        seconds: u32,
    ) -> Result<u16> {
        if seconds > self.limits.lease_seconds.get() {
            return Err(Limits::exceeded(
                "the forward",
                "lease_seconds",
                self.limits.lease_seconds,
            ));
        }
        let local = device
            .forward(ports.0, ports.1)
            .await
            .map_err(|fault| self.explain(serial, fault))?;
        let forward = Forward {
            local,
            serial: serial.to_owned(),
            holder: self.caller.clone(),
            expires_at: Timestamp::now() + Duration::from_secs(seconds.into()),
        };
        let words = format!("keep the port {local} open until {:.0}", forward.expires_at);
        let noted = note(&*self.guard.witness, &words, local, None, Some(&forward));
        if noted.is_err() {
            // Nothing would ever close a forward that is not on record.
            let _ = device.remove_forward(local).await;
        }
        noted.map(|()| local)
    }

    pub(crate) async fn remove_forward(
        &self,
        device: &Device,
        serial: &str,
        local: u16,
    ) -> Result<()> {
        let shelved = self.state.shelved_at(Shelf::Forwards, &local.to_string())?;
        let is_its_own =
            |it: &Forward| it.serial == serial && (self.is_operator || it.holder == self.caller);
        if !shelved
            .map(|it| it.read())
            .transpose()?
            .is_some_and(|it| is_its_own(&it))
        {
            let message = format!(
                "{} has opened no forward from the port {local} to that device",
                self.caller
            );
            return Err(Error::new(Code::NotFound, message));
        }
        device
            .remove_forward(local)
            .await
            .map_err(|fault| self.explain(serial, fault))?;
        note(
            &*self.guard.witness,
            &format!("forget the port {local}"),
            local,
            None,
            None,
        )
    }

    pub(crate) async fn close_expired(&self) -> Result<()> {
        close_expired(self.address, &*self.state, &*self.guard.witness).await
    }
}

/// Closes the port forwards whose time has run out. It blocks.
pub fn close_expired_forwards(
    server: SocketAddr,
    state: &dyn State,
    witness: &dyn Witness,
) -> Result<()> {
    crate::runtime::get()?.block_on(close_expired(server, state, witness))
}

async fn close_expired(server: SocketAddr, state: &dyn State, witness: &dyn Witness) -> Result<()> {
    for shelved in state.shelved(Shelf::Forwards, "")? {
        let Forward {
            local,
            serial,
            expires_at,
            ..
        } = shelved.read()?;
        if expires_at > Timestamp::now() {
            continue;
        }
        let device = Server::new(server).device(&serial, Duration::from_secs(2));
        // A forward ends with its device or its server, so only one that hangs is tried again.
        if !matches!(
            device.remove_forward(local).await,
            Err(tollgate_adb::Error::TimedOut)
        ) {
            let words = format!("close the expired forward from the port {local} to {serial:?}");
            note(witness, &words, local, Some(shelved.revision), None)?;
        }
    }
    Ok(())
}

fn note(
    witness: &dyn Witness,
    words: &str,
    local: u16,
    replacing: Option<u64>,
    forward: Option<&Forward>,
) -> Result<()> {
    let bytes = forward.map(|it| json!(it).to_string());
    let change = Change::Shelve {
        shelf: Shelf::Forwards,
        key: &local.to_string(),
        bytes: bytes.as_deref().map(str::as_bytes),
        replacing,
    };
    witness.stores(words, change).map(drop)
}
