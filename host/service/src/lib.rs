//! Tollgate's own server, tray icon and per-user install.
//!
//! A [`Machine`] is one look at this computer. It says what is there, prepares a change from a verb
//! and a part's name, and performs the change that a permit holds.

mod changes;
mod config;
mod database;
mod detach;
mod install;
mod machine;
mod manager;
mod neighbours;
mod presence;
mod processes;
mod survey;
pub mod tray;

use tollgate_policy::Finding;

pub use self::config::Config;
pub use self::database::check_database;
pub use self::machine::Machine;
pub use self::presence::{Attendance, attend_as_server};
pub use self::survey::Part;

/// What `tollgate doctor` says of this machine.
pub fn diagnose(config: &Config) -> Vec<Finding> {
    let manager = manager::Manager::find(config);
    let service = match manager {
        Some(manager) => format!("{} can keep the server running", manager.name()),
        None => {
            "there is no service manager, so the server runs as a process of its own".to_owned()
        }
    };
    let tray = match tray::check_area() {
        Ok(()) => Finding::present("tray", "this desktop shows tray icons"),
        Err(absence) => Finding::missing("tray", absence.problem, absence.remedy),
    };
    vec![Finding::present("service", service), tray]
}
