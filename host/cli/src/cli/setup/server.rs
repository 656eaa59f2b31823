//! How a client is to start this Tollgate.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use tollgate_gate::Gate;
use tollgate_gate::policy::{Code, Error, Result};

pub struct Server {
    /// A full path, since a desktop app does not have the shell's PATH.
    pub command: String,
    /// What leads it to the same home, since a desktop app does not have the shell's variables.
    pub environment: BTreeMap<&'static str, String>,
}

impl Server {
    pub fn of(gate: &Gate) -> Result<Server> {
        let mut environment = BTreeMap::new();
        for (own, general, folder) in [
            ("TOLLGATE_HOME", "XDG_DATA_HOME", gate.home()),
            ("TOLLGATE_CACHE", "XDG_CACHE_HOME", gate.cache()),
        ] {
            if variable(own).or(variable(general)).is_some() {
                environment.insert(own, as_text(folder)?);
            }
        }
        environment.extend(variable("TOLLGATE_KEYRING").map(|it| ("TOLLGATE_KEYRING", it)));
        Ok(Server {
            command: as_text(&executable()?)?,
            environment,
        })
    }
}

/// Whether a command is some copy of Tollgate, and not a program that wraps one.
pub fn is_tollgate(command: &str) -> bool {
    let name = command.rsplit(['/', '\\']).next().unwrap_or_default();
    ["tollgate", "tollgate.exe"].contains(&name.to_lowercase().as_str())
}

/// A link on the PATH is better than what it leads to, which a package manager moves at each update.
fn executable() -> Result<PathBuf> {
    let real = env::current_exe().and_then(dunce::canonicalize);
    let real = real.map_err(|cause| Error::io("find this program's own file", &cause))?;
    let (path, suffix) = (env::var_os("PATH"), env::consts::EXE_SUFFIX);
    let on_path = env::split_paths(&path.unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(format!("tollgate{suffix}")))
        .find(|link| dunce::canonicalize(link).is_ok_and(|target| target == real));
    Ok(on_path.unwrap_or(real))
}

fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn as_text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        let path = path.display();
        let message = format!("{path} is not UTF-8, so no client's config can name it. Move it.");
        Error::new(Code::BadConfig, message)
    })
}
