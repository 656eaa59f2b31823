//! Whether a Tollgate that this shell does not start would find the shell's database.

use std::path::Path;

use tollgate_policy::{Code, Error, Result};

/// Refuses to set up `others`, such as clients, if only `TOLLGATE_DATABASE_URL` names the database:
/// they would keep other books unnoticed. The URL is not passed on, since it may hold a password.
pub fn check_database(home: &Path, others: &str) -> Result<()> {
    let of_shell = std::env::var("TOLLGATE_DATABASE_URL").unwrap_or_default();
    if of_shell.is_empty() {
        return Ok(());
    }
    let file = home.join("tollgate.toml");
    let text = std::fs::read_to_string(&file).unwrap_or_default();
    let config: toml::Table = toml::from_str(&text).unwrap_or_default();
    let theirs = match config.get("database_url").and_then(toml::Value::as_str) {
        Some(url) if url.trim() == of_shell.trim() => return Ok(()),
        Some(_) => "the config's database_url, which differs",
        None => "the home's own SQLite",
    };
    let message = format!(
        "the database comes from TOLLGATE_DATABASE_URL, which {others} won't have, so they would use {theirs}.\n\
         To give them this one, put its URL in {} as database_url. To go on all the same, unset the variable.",
        file.display()
    );
    Err(Error::new(Code::BadConfig, message))
}
