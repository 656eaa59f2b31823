use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Long enough for a first compile on a loaded machine. It only keeps a broken test from hanging.
pub const PATIENCE: Duration = Duration::from_secs(300);

/// A running program, which is ended when this is dropped.
pub struct Process {
    pub child: Child,
    lines: Receiver<String>,
}

impl Process {
    pub fn start(command: &mut Command) -> Process {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            stdout
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Process { child, lines }
    }

    #[track_caller]
    pub fn read_line(&self) -> String {
        self.lines
            .recv_timeout(PATIENCE)
            .expect("a line on standard output")
    }

    pub fn write_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Looks until there is something to see.
#[track_caller]
pub fn eventually<Seen>(mut look: impl FnMut() -> Option<Seen>) -> Seen {
    let began = Instant::now();
    loop {
        if let Some(seen) = look() {
            return seen;
        }
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Sends a signal, such as `TERM`, to a process that the test has started.
#[cfg(unix)]
#[track_caller]
pub fn signal(name: &str, process: impl std::fmt::Display) {
    super::Outcome::of(Command::new("sh").args(["-c", &format!("kill -{name} {process}")])).text();
}
