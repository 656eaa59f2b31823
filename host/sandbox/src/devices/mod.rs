//! The way to Android devices, which `adb` and the network's tunnels both take.

mod forwards;
pub(crate) mod source;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tollgate_adb::{Device, Error as Fault, Server};
use tollgate_policy::{CallerName, Code, Error, Lease, Limits, Result, wording};
use tollgate_state::State;

pub use self::forwards::close_expired_forwards;
use crate::capabilities::leases;
use crate::guard::Guard;

#[derive(Clone)]
pub(crate) struct Devices {
    pub(crate) address: SocketAddr,
    pub(crate) guard: Guard,
    pub(crate) caller: CallerName,
    pub(crate) is_operator: bool,
    pub(crate) state: Arc<dyn State>,
    pub(crate) limits: Limits,
}

impl Devices {
    pub(crate) fn server(&self) -> Server {
        Server::new(self.address)
    }

    /// For an operation that has been permitted.
    pub(crate) fn device(&self, serial: &str, patience: Duration) -> Device {
        self.guard
            .reached(format_args!("{}{serial}", Lease::DEVICE));
        self.server().device(serial, patience)
    }

    /// Refuses a change to a device that another caller has leased.
    pub(crate) fn check_lease(&self, serial: Option<&str>) -> Result<()> {
        let Some(serial) = serial else {
            return Ok(());
        };
        match leases::last::<Lease>(&*self.state, &format!("{}{serial}", Lease::DEVICE))?.0 {
            Some(lease) if lease.is_live() && lease.holder != self.caller => {
                Err(lease.refusal()).inspect_err(|refusal| self.guard.note(refusal))
            }
            _ => Ok(()),
        }
    }

    /// The fault by name, with its remedy.
    pub(crate) fn explain(&self, serial: &str, fault: Fault) -> Error {
        let named = |code, words: &str| {
            Error::new(code, format!("{} {words}.", wording::printable(serial)))
        };
        match &fault {
            Fault::NoServer(cause) => {
                let message = format!(
                    "no adb server answers at {}: {cause}.\nTo start one: adb start-server",
                    self.address
                );
                Error::new(Code::AdbServerUnreachable, message)
            }
            Fault::NotFound => named(
                Code::DeviceNotFound,
                "is not attached. Plug it in or connect it, and see that `adb devices` lists it",
            ),
            Fault::Ambiguous => named(
                Code::AdbFailed,
                "is the serial of several devices. Unplug all but one, or connect them over Wi-Fi",
            ),
            Fault::Unauthorized => named(
                Code::DeviceUnauthorized,
                "has not allowed this computer. On the device, accept the USB debugging prompt",
            ),
            Fault::NoPermissions => named(
                Code::DeviceUnauthorized,
                "can't be opened by this user. Add a udev rule for it, and plug it in again",
            ),
            Fault::Offline => named(
                Code::DeviceOffline,
                "is offline. Wake it and plug it in again, or run `adb reconnect offline`",
            ),
            Fault::Lost => named(
                Code::DeviceLost,
                "went away in the middle of the operation, which may be half done. \
                 Check its cable or Wi-Fi, and do it again",
            ),
            Fault::TimedOut => named(
                Code::DeviceTimeout,
                "did not finish in time, and may still be at it. If it hangs, restart it",
            ),
            Fault::NoSuchFile => named(Code::NotFound, "has no such file"),
            Fault::TooLarge => Limits::exceeded(
                "what the device sent",
                "device_output_mib",
                self.limits.device_output_mib,
            ),
            Fault::LongListing => Error::new(Code::LimitExceeded, Fault::LongListing.to_string()),
            Fault::Source(cause) => Error::io("read the file to send", cause),
            Fault::Failed(words) => {
                let words = wording::clipped(words, 1000);
                named(
                    Code::AdbFailed,
                    &format!("failed: {}", wording::printable(&words)),
                )
            }
        }
    }
}

/// The protocol version of the adb server at this address. It blocks.
pub fn adb_server_version(address: SocketAddr) -> Result<u32> {
    let asking = async {
        tokio::time::timeout(Duration::from_secs(5), Server::new(address).version()).await
    };
    let version = crate::runtime::get()?
        .block_on(asking)
        .ok()
        .and_then(Result::ok);
    version.ok_or_else(|| {
        Error::new(
            Code::AdbServerUnreachable,
            format!("no server answers at {address}"),
        )
    })
}
