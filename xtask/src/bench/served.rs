//! A server that prints `{"url":…}` when it is ready, and is ended when it is dropped.

use std::process::Command;

use anyhow::Result;

use super::Bench;
use crate::running::Running;

pub struct Served {
    server: Running,
    pub url: String,
}

impl Served {
    pub fn tollgate(bench: &Bench, home: &str) -> Result<Served> {
        Served::start(&mut bench.tollgate(home, &["serve", "--listen", "127.0.0.1:0"]))
    }

    pub fn start(command: &mut Command) -> Result<Served> {
        let mut server = Running::start(command)?;
        let url = server.read_url()?;
        Ok(Served { server, url })
    }

    /// Ends it in good order.
    pub fn stop(self) -> Result<()> {
        Command::new("kill")
            .arg(self.server.id().to_string())
            .status()?;
        self.server.wait()
    }
}
