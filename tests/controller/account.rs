//! A user account of a test's own: its folders, session bus, service manager and browser are all
//! temporary, so the machine's are never met.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::harness::{Home, Outcome, eventually, http_client};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tollgate");

/// Its server and tray are ended when it is dropped.
pub struct Account {
    pub home: Home,
    user: PathBuf,
}

impl Account {
    pub fn new() -> Account {
        Account::of("ada")
    }

    /// An account in whose `~/.local/bin` Tollgate is, so that an install need not copy it.
    pub fn of(user: &str) -> Account {
        let home = Home::new();
        let user = home.folder().join(user);
        let account = Account { home, user };
        fs::create_dir_all(account.path(".local/bin")).unwrap();
        fs::create_dir(account.runtime()).unwrap();
        symlink(PROGRAM, account.path(".local/bin/tollgate")).unwrap();
        account.add_program("browser", r#"echo "$1" >> "$HOME/links""#);
        account.configure("");
        account
    }

    /// `more` begins in the table `[service]`.
    pub fn configure(&self, more: &str) {
        self.home
            .configure(&format!("[service]\nlisten = 0\n{more}"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.user.join(name)
    }

    pub fn runtime(&self) -> PathBuf {
        self.home.folder().join("run")
    }

    pub fn bus(&self) -> String {
        format!("unix:path={}/bus", self.runtime().display())
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Puts a shell script first on the PATH.
    pub fn add_program(&self, name: &str, script: &str) {
        let name = format!("bin/{name}");
        self.write(&name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn program(&self, program: impl AsRef<Path>, words: &[&str]) -> Command {
        let mut command = self.home.program(program.as_ref());
        command
            .args(words)
            .env("HOME", &self.user)
            .env(
                "PATH",
                format!("{}:/usr/bin:/bin", self.path("bin").display()),
            )
            .env("BROWSER", self.path("bin/browser"))
            .env("XDG_RUNTIME_DIR", self.runtime())
            .env("DBUS_SESSION_BUS_ADDRESS", self.bus());
        for variable in [
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "CARGO_HOME",
            "_B00T_Path",
        ] {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, words: &[&str]) -> Outcome {
        Outcome::of(&mut self.program(PROGRAM, words))
    }

    /// Calls `ledgrrr_TOOL` as the operator, who approves.
    pub fn call(&self, tool: &str, arguments: &[&str]) -> Outcome {
        let tool = format!("ledgrrr_{tool}");
        self.run(&[&["call", &tool, "--yes"], arguments].concat())
    }

    pub fn status(&self, component: &str) -> Value {
        self.call("status", &[]).value()[component].take()
    }

    pub fn wait_until(&self, component: &str, state: &str) -> Value {
        eventually(|| Some(self.status(component)).filter(|it| it["state"] == state))
    }

    /// Every file in the user's folder, but for the test's own programs.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(&self.user).sort_by_file_name();
        let files = entries.into_iter().flatten();
        let files = files.filter(|it| !it.file_type().is_dir());
        let names = files.map(|it| it.path().strip_prefix(&self.user).unwrap().to_owned());
        let names = names.map(|name| name.display().to_string());
        names.filter(|name| !name.contains("bin/")).collect()
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        for process in ["server", "tray"] {
            let file = self.home.path().join("service").join(process);
            let Ok(lock) = File::open(file.with_extension("lock")) else {
                continue;
            };
            let _ = fs::write(file.with_extension("stop"), "");
            for _ in (0..600).take_while(|_| lock.try_lock_shared().is_err()) {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
    }
}

/// Whether a Tollgate server answers there.
pub fn is_healthy(url: &Value) -> bool {
    let url = format!("{}/healthz", url.as_str().unwrap());
    http_client()
        .get(url)
        .call()
        .is_ok_and(|it| it.status() == 200)
}

#[track_caller]
pub fn assert_mentions(value: &Value, words: &str) {
    assert!(
        value.to_string().contains(words),
        "no {words:?} in {value:#}"
    );
}
