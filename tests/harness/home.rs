use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::postgres::Postgres;
use super::{Outcome, guests};

/// Where this variable has a PostgreSQL's URL, each home keeps its state in a schema there.
pub const DATABASE_OF_HOMES: &str = "TOLLGATE_TEST_DATABASE";

/// A new, empty home, and beside it a folder for the user's files, where commands run.
pub struct Home {
    _root: TempDir,
    root: PathBuf,
    database_url: String,
}

fn new_schema(url: String) -> String {
    let name = format!(
        "home{}",
        hex::encode(tollgate_gate::policy::random_bytes::<8>())
    );
    Postgres::ask(&url, &format!("CREATE SCHEMA {name}"));
    format!("{url}&options=-csearch_path%3D{name}")
}

impl Home {
    pub fn new() -> Home {
        let root = tempfile::tempdir().unwrap();
        let home = Home {
            root: dunce::canonicalize(root.path()).unwrap(),
            _root: root,
            database_url: std::env::var(DATABASE_OF_HOMES)
                .map(new_schema)
                .unwrap_or_default(),
        };
        fs::create_dir(home.folder()).unwrap();
        fs::create_dir(home.path()).unwrap();
        home
    }

    /// A home in which a plugin of `tests/guests` is installed.
    pub fn with_plugin(guest: &str) -> Home {
        let home = Home::new();
        home.install_unsigned(guests::bundle(guest)).value();
        home
    }

    /// Installs a file or a registry's reference, with every consent given.
    pub fn install_unsigned(&self, source: impl AsRef<OsStr>) -> Outcome {
        let mut install = self.command(&["plugin", "install"]);
        Outcome::of(install.arg(source).args(["--allow-unsigned", "--yes"]))
    }

    /// The home itself.
    pub fn path(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The user's folder.
    pub fn folder(&self) -> PathBuf {
        self.root.join("files")
    }

    /// Where this home's apps publish, so that no test meets those of whoever runs it.
    pub fn apps_root(&self) -> PathBuf {
        self.root.join("apps")
    }

    /// The full path of a file in the user's folder.
    pub fn file(&self, name: &str) -> String {
        self.folder().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file in the user's folder, and gives its full path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.file(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Replaces `tollgate.toml`.
    pub fn configure(&self, toml: &str) {
        let mut file = tempfile::NamedTempFile::new_in(self.path()).unwrap();
        file.write_all(toml.as_bytes()).unwrap();
        file.persist(self.path().join("tollgate.toml")).unwrap();
    }

    /// Any program, with the environment that leads Tollgate to this home. All homes share one
    /// cache, so that each plugin is compiled once.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let own_cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        let cache = std::env::var_os("TOLLGATE_CACHE").map_or(own_cache, PathBuf::from);
        let mut command = Command::new(program);
        command
            .current_dir(self.folder())
            .env("TOLLGATE_HOME", self.path())
            .env("TOLLGATE_CACHE", cache)
            .env("TOLLGATE_DATABASE_URL", &self.database_url)
            .env("DOCKER_CONFIG", self.folder().join("docker"))
            .env("TOLLGATE_KEYRING", "off")
            .env("BROWSER", "none")
            .env("RIGHTKIT_SUITE_ROOT", self.apps_root())
            // Only the server of `adb::Adb` listens on port 1, so no test meets that of whoever runs it.
            .env("ADB_SERVER_SOCKET", "tcp:127.0.0.1:1")
            .env_remove("TOLLGATE_CALLER")
            .stdin(Stdio::null());
        command
    }

    /// A shell that finds this build of `tollgate` first on its PATH.
    pub fn shell(&self, program: &str) -> Command {
        let own = Path::new(env!("CARGO_BIN_EXE_tollgate"))
            .parent()
            .unwrap()
            .to_owned();
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [own].into_iter().chain(std::env::split_paths(&inherited));
        let mut shell = self.program(program);
        shell.env("PATH", std::env::join_paths(folders).unwrap());
        shell
    }

    /// `tollgate` with these words, not yet started.
    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tollgate"));
        command.args(words);
        command
    }

    pub fn run(&self, words: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(words))
    }

    pub fn run_with_input(&self, words: &[&str], input: &str) -> Outcome {
        let file = self.root.join("input");
        fs::write(&file, input).unwrap();
        Outcome::of(self.command(words).stdin(fs::File::open(file).unwrap()))
    }

    /// Calls as the operator.
    pub fn call(&self, address: &str, arguments: Value) -> Outcome {
        self.run(&["call", address, "--args", &arguments.to_string()])
    }

    /// Calls as `agent`, whose paths are not granted by being named.
    pub fn call_as_agent(&self, address: &str, arguments: Value) -> Outcome {
        self.run(&[
            "call",
            address,
            "--args",
            &arguments.to_string(),
            "--as",
            "agent",
        ])
    }

    pub fn approve_and_apply(&self, plan: &str) -> Outcome {
        self.run(&["approve", plan, "--apply"])
    }

    /// Every entry, oldest first.
    pub fn journal(&self) -> Vec<Value> {
        let export = self.run(&["journal", "export"]).text();
        export
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}
