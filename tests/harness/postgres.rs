//! A real PostgreSQL of a test's own, on a free loopback port and a socket in its folder. The state
//! crate's tests and the bench use this file too.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub struct Postgres {
    /// Where its programs are. Empty, if on the PATH.
    programs: PathBuf,
    folder: TempDir,
    pub port: u16,
    server: Option<Child>,
}

/// The server refuses to run as root, so root becomes an ordinary user in a namespace of its own.
fn program(name: &Path) -> Command {
    let id = Command::new("id").arg("-u").output();
    if !id.is_ok_and(|id| id.stdout == b"0\n") {
        return Command::new(name);
    }
    let mut command = Command::new("unshare");
    command
        .args(["--map-user=1000", "--map-group=1000"])
        .arg(name);
    command
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

impl Postgres {
    pub fn start_from(programs: &Path) -> Postgres {
        // Held while initdb runs, or another test could be given the same port meanwhile.
        let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut postgres = Postgres {
            programs: programs.to_owned(),
            folder: tempfile::tempdir().unwrap(),
            port: reserved.local_addr().unwrap().port(),
            server: None,
        };
        let flags = [
            "--no-sync",
            "--auth=trust",
            "--username=tollgate",
            "--encoding=UTF8",
            "--locale=C",
        ];
        run(program(&programs.join("initdb"))
            .args(flags)
            .arg(postgres.data()));
        drop(reserved);
        postgres.resume(&[]);
        postgres
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn url(&self) -> String {
        format!("postgres://tollgate@127.0.0.1:{}/postgres", self.port)
    }

    /// A URL by its socket, which a test can reach from a private network.
    pub fn socket_url(&self) -> String {
        let folder = self.folder.path().display();
        format!(
            "postgres:///postgres?user=tollgate&port={}&host={folder}",
            self.port
        )
    }

    /// What `psql` prints for this, at that URL.
    #[track_caller]
    pub fn ask(url: &str, sql: &str) -> String {
        run(Command::new("psql").args([
            url,
            "--no-psqlrc",
            "-At",
            "--set=ON_ERROR_STOP=1",
            "--command",
            sql,
        ]))
    }

    /// Starts the server with these settings, and waits until it answers.
    pub fn resume(&mut self, settings: &[&str]) {
        let (port, folder): (_, &Path) = (self.port.to_string(), self.folder.path());
        let mut command = program(&self.programs.join("postgres"));
        command.arg("-D").arg(self.data()).arg("-k").arg(folder);
        command.args([
            "-h",
            "127.0.0.1",
            "-p",
            &port,
            "--shared_buffers=16MB",
            "--log_min_messages=panic",
        ]);
        self.server = Some(
            command
                .args(settings)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let (began, mut ready) = (
            Instant::now(),
            Command::new(self.programs.join("pg_isready")),
        );
        ready
            .args(["--quiet", "--username=tollgate", "--port", &port, "--host"])
            .arg(folder);
        while !ready.status().unwrap().success() {
            assert!(
                began.elapsed() < Duration::from_secs(120),
                "PostgreSQL did not start"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Ends it with no checkpoint and no farewell, so that its next start is a recovery.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            run(Command::new("sh").args(["-c", &format!("kill -QUIT {}", server.id())]));
            server.wait().unwrap();
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
