//! `controller`, through the real executable.

#[cfg(target_os = "linux")]
pub mod account;
#[cfg(target_os = "linux")]
mod installing;
#[cfg(target_os = "linux")]
mod panel;
pub mod playbooks;
#[cfg(target_os = "linux")]
mod server;
#[cfg(target_os = "linux")]
mod status;
#[cfg(target_os = "linux")]
mod tray;
