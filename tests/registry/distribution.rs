//! Debian's `docker-registry`, on loopback.

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::harness::{Home, Process, eventually, peers};

pub const USER: &str = "ada";
pub const PASSWORD: &str = "correct horse";
const PASSWORD_HASH: &str = "$2b$04$vd4WXL03kGQMCAR.mKggHeK6zbFJnXm.xvI4J7vuaNmHIAytr7uE2";

/// A running registry, and the machine of an author who publishes to it.
pub struct Registry {
    _process: Process,
    pub host: String,
    pub author: Home,
}

impl Registry {
    /// One that anybody may use. Nothing, if the program is missing.
    pub fn start() -> Option<Registry> {
        Registry::configured(|_, _| {})
    }

    /// One that wants [`USER`] and [`PASSWORD`].
    pub fn with_password() -> Option<Registry> {
        Registry::configured(|author, config| {
            let path = author.write("htpasswd", format!("{USER}:{PASSWORD_HASH}\n"));
            config["auth"] = json!({ "htpasswd": { "realm": "tests", "path": path } });
        })
    }

    pub fn configured(edit: impl FnOnce(&Home, &mut Value)) -> Option<Registry> {
        peers::is_there("docker-registry", &["--version"]).then_some(())?;
        let author = Home::new();
        let mut config = json!({
            "version": "0.1",
            "log": { "accesslog": { "disabled": true } },
            "storage": { "filesystem": { "rootdirectory": author.file("storage") } },
            "http": { "addr": "127.0.0.1:0" },
        });
        edit(&author, &mut config);
        let (config, log) = (
            author.write("config.yml", config.to_string()),
            author.file("log"),
        );
        let mut command = author.program("docker-registry");
        command.args(["serve", &config]);
        let mut process = Process::start(command.stderr(fs::File::create(&log).unwrap()));
        let host = eventually(|| {
            let said = fs::read_to_string(&log).unwrap();
            assert!(process.child.try_wait().unwrap().is_none(), "{said}");
            let (host, _) = said.split_once("listening on ")?.1.split_once(['"', ','])?;
            Some(host.to_owned())
        });
        Some(Registry {
            _process: process,
            host,
            author,
        })
    }

    /// The reference to a repository, or to a tag of it.
    pub fn at(&self, path: &str) -> String {
        format!("{}/{path}", self.host)
    }

    /// Pushes a file, and gives its pinned reference.
    #[track_caller]
    pub fn push(&self, file: &str, path: &str) -> String {
        let pushed = self.author.run(&["plugin", "push", file, &self.at(path)]);
        pushed.value()["reference"].as_str().unwrap().to_owned()
    }

    /// Pushes a release that acme signed.
    #[track_caller]
    pub fn publish(&self, manifest: &Value, path: &str) -> String {
        self.push(&self.author.release(manifest, "acme"), path)
    }

    /// The file in which it keeps a layer or a manifest.
    pub fn stored(&self, digest: &str) -> PathBuf {
        let hex = digest.rsplit(':').next().unwrap();
        let blobs = "storage/docker/registry/v2/blobs/sha256";
        (self
            .author
            .file(&format!("{blobs}/{}/{hex}/data", &hex[..2])))
        .into()
    }
}

/// A user and password as Docker stores them, and as a request carries them.
pub fn encoded_login(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}

/// Does what `docker login` does.
pub fn log_in(home: &Home, host: &str, password: &str) {
    let config = json!({ "auths": { host: { "auth": encoded_login(password) } } });
    home.write("docker/config.json", config.to_string());
}
