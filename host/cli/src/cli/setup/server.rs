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

/// A client would keep other books than this shell does, if only the shell names the database. The URL
/// is not passed on, since it may hold a password.
pub fn check_database(gate: &Gate) -> Result<()> {
    let Some(of_shell) = variable("TOLLGATE_DATABASE_URL") else {
        return Ok(());
    };
    let file = gate.home().join("tollgate.toml");
    let text = std::fs::read_to_string(&file).unwrap_or_default();
    let config: toml::Table = toml::from_str(&text).unwrap_or_default();
    let of_clients = match config.get("database_url").and_then(toml::Value::as_str) {
        Some(url) if url.trim() == of_shell.trim() => return Ok(()),
        Some(_) => "the config's database_url, which differs",
        None => "the home's own SQLite",
    };
    let message = format!(
        "this shell has its database from TOLLGATE_DATABASE_URL. Clients don't get that, so they would use {of_clients}.\n\
         To give them this database, put its URL in {} as database_url. To connect them all the same, unset the variable.",
        file.display()
    );
    Err(Error::new(Code::BadConfig, message))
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
