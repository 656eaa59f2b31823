//! `docs/tutorial.md`, step by step. A block of `sh` is run, one of `json` is what that last
//! printed, and one with `file=PATH` is saved.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::share_compiled_crates;
use crate::harness::{Home, Outcome, Process, in_repository};
use crate::registry::distribution::Registry;

/// A reader's terminal, which stays in the folder that a block ends in.
struct Terminal {
    home: Home,
    folder: PathBuf,
}

impl Terminal {
    fn shell(&self, script: &str) -> Command {
        let mut shell = self.home.shell("sh");
        shell.args(["-ec", script]).current_dir(&self.folder);
        share_compiled_crates(&mut shell);
        shell
    }

    /// The last line that the commands printed.
    fn run(&mut self, commands: &str) -> String {
        let printed = Outcome::of(&mut self.shell(&format!("{commands}pwd"))).text();
        let mut lines = printed.lines().rev();
        self.folder = lines.next().unwrap().into();
        lines.next().unwrap().to_owned()
    }
}

#[test]
fn the_tutorial_leads_from_nothing_to_a_published_plugin() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let page = fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let page = page.replace("registry.example.com", &registry.host);
    let home = Home::new();
    let folder = home.folder();
    let mut terminal = Terminal { home, folder };

    let (mut dev, mut printed) = (None, String::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => printed = terminal.run(commands),
            ("json", expected) => assert_eq!(printed, expected.trim()),
            ("sh background", command) => {
                let started = Process::start(&mut terminal.shell(&format!("exec {command}")));
                dev.insert(started).read_line();
            }
            (kind, content) => {
                let (_, file) = kind.split_once(" file=").expect("a block of a known kind");
                fs::write(terminal.folder.join(file), content).unwrap();
                if file.starts_with("src/") {
                    dev.as_ref().unwrap().read_line();
                }
            }
        }
    }
    let listed = terminal.home.run(&["plugin", "list"]).value();
    let mut plugins = listed["plugins"].as_array().unwrap().iter();
    let todo = plugins.find(|plugin| plugin["name"] == "todo").unwrap();
    assert_eq!(todo["trusted_as"], "me");
    assert!(todo["source"].as_str().unwrap().starts_with(&registry.host));
}
