//! A server that a task has started, and talks to by lines.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// It is killed when this is dropped.
pub struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Running> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().context("no pipe")?);
        Ok(Running { child, output })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// `line` has its own ending, so that it goes in one write.
    pub fn send(&mut self, line: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().context("no pipe")?;
        Ok(input.write_all(line.as_bytes())?)
    }

    pub fn read_line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.output.read_line(&mut line)? > 0, "the server ended");
        Ok(line)
    }

    /// From the `{"url":…}` that a server prints when it is ready.
    pub fn read_url(&mut self) -> Result<String> {
        let ready: Value = self.read_line()?.parse()?;
        Ok(ready["url"].as_str().context("no URL")?.to_owned())
    }

    /// Closes its input, and waits for it to end.
    pub fn wait(mut self) -> Result<()> {
        Ok(self.child.wait().map(drop)?)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
