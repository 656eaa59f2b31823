//! Someone who does what a page says, block by block, in one terminal and an account of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::page::Page;
use crate::harness::{Home, Outcome, Process, in_repository};

/// The shell answers each block with a line on descriptor 3: its folder, or nothing if it failed.
const PREAMBLE: &str = r#"
exec 3>&1
set -eo pipefail
trap 'echo >&3' EXIT
fails_with() {
    local code=$1 said; shift
    if said=$("$@" 2>&1) || [[ $said != *"\"code\":\"$code\""* ]]; then
        echo "expected $code: $said" >&2; return 1
    fi
}
newest_plan() { tollgate plans --limit 1 | grep -oE 'plan-[0-9a-f]{12}' | sed -n 1p; }
"#;

/// What would lead a command to the account of whoever runs the tests.
const ACCOUNT: [&str; 9] = [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "_B00T_Path",
];

pub struct Reader<'a> {
    home: &'a Home,
    replacements: Vec<(String, String)>,
    port: Option<&'a str>,
    adjust: Box<dyn Fn(&mut Command) + 'a>,
}

impl<'a> Reader<'a> {
    /// The user's folder is also `~`, and has a copy of `examples/`.
    pub fn new(home: &'a Home) -> Reader<'a> {
        let mut copy = home.program("cp");
        Outcome::of(copy.arg("-R").arg(in_repository("examples")).arg(".")).text();
        let reader = Reader {
            home,
            replacements: Vec::new(),
            port: None,
            adjust: Box::new(|_| {}),
        };
        reader.replacing("PLAN-ID", "$(newest_plan)")
    }

    /// For what the page means its reader to fill in.
    pub fn replacing(mut self, written: &str, meant: impl AsRef<Path>) -> Self {
        let meant = meant.as_ref().to_str().unwrap().to_owned();
        self.replacements.push((written.to_owned(), meant));
        self
    }

    /// The page's server takes a free port in place of this one, and prints its URL first.
    pub fn with_a_free_port_for(mut self, port: &'a str) -> Self {
        self.port = Some(port);
        self
    }

    pub fn adjusting(mut self, adjust: impl Fn(&mut Command) + 'a) -> Self {
        self.adjust = Box::new(adjust);
        self
    }

    pub fn follow(mut self, path: &str) {
        let mut terminal = Terminal::open(&mut self.shell(), self.home.folder());
        let (mut printed, mut servers) = (None, Vec::new());
        for block in Page::read(path).blocks {
            let replace = |text: String, (old, new): &(String, String)| text.replace(old, new);
            let text = self.replacements.iter().fold(block.text, replace);
            let last = || printed.as_deref().expect("a command before its output");
            match block.kind.split_once(' ').unwrap_or((&block.kind, "")) {
                ("sh", "") => printed = Some(terminal.run(path, &text)),
                ("sh", "background") => servers.push(self.start(&text, &terminal.folder)),
                ("json", "output") => assert_has_json(last(), &text),
                ("text", "output") => assert_has_text(last(), &text),
                ("toml", "applied") => self.add_to_config(&text),
                (_, mark) if mark.starts_with("file=") => {
                    fs::write(terminal.folder.join(&mark["file=".len()..]), text).unwrap();
                }
                (_, "") | ("toml", "cargo") => {}
                ("sh", mark) if mark.starts_with("needs=") => {}
                _ => panic!("{path} has a block of the unknown kind {}", block.kind),
            }
        }
    }

    fn shell(&self) -> Command {
        let no_bus = format!("unix:path={}", self.home.file("no-bus"));
        let mut shell = self.home.shell("bash");
        for variable in ACCOUNT {
            shell.env_remove(variable);
        }
        shell
            .env("HOME", self.home.folder())
            .env("DBUS_SESSION_BUS_ADDRESS", no_bus)
            .env("NO_PROXY", "127.0.0.1")
            .env("no_proxy", "127.0.0.1")
            .env("PYTHONUNBUFFERED", "1");
        (self.adjust)(&mut shell);
        shell
    }

    /// In a second terminal. It is ready when it has printed a line.
    fn start(&mut self, command: &str, folder: &Path) -> Process {
        let port = self.port.take();
        let command = port.map_or(command.to_owned(), |port| command.replace(port, "0"));
        let mut shell = self.shell();
        shell.args(["-c", &format!("exec {command}")]);
        let server = Process::start(shell.current_dir(folder).stderr(Stdio::null()));
        let line = server.read_line();
        if let Some(port) = port {
            let (_, rest) = line.split_once("http://127.0.0.1:").expect(&line);
            let taken = rest.chars().take_while(char::is_ascii_digit).collect();
            self.replacements.push((port.to_owned(), taken));
        }
        server
    }

    fn add_to_config(&self, text: &str) {
        let before = fs::read_to_string(self.home.path().join("tollgate.toml"));
        let mut config: toml::Table = toml::from_str(&before.unwrap_or_default()).unwrap();
        config.extend(toml::from_str::<toml::Table>(text).expect(text));
        self.home.configure(&config.to_string());
    }
}

/// One shell, so that a block has the variables and the folder that the last one left.
struct Terminal {
    shell: Process,
    folder: PathBuf,
    scratch: tempfile::TempDir,
}

impl Terminal {
    fn open(command: &mut Command, folder: PathBuf) -> Terminal {
        let mut shell = Process::start(command);
        shell.write_line(PREAMBLE);
        Terminal {
            shell,
            folder,
            scratch: tempfile::tempdir().unwrap(),
        }
    }

    /// What the commands printed.
    fn run(&mut self, page: &str, commands: &str) -> String {
        let [script, out, errors] = ["in", "out", "err"].map(|it| self.scratch.path().join(it));
        fs::write(&script, String::from_iter(commands.lines().map(as_typed))).unwrap();
        let line = format!(". {script:?} </dev/null >{out:?} 2>{errors:?}; pwd >&3");
        self.shell.write_line(&line);
        let folder = self.shell.read_line();
        let [out, errors] = [out, errors].map(|file| fs::read_to_string(file).unwrap());
        assert!(!folder.is_empty(), "{page}:\n{commands}\n{errors}");
        self.folder = folder.into();
        out
    }
}

/// A line whose comment says that it fails must, and one whose comment says that it asks gets a yes.
fn as_typed(line: &str) -> String {
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    match comment.strip_prefix("error: ") {
        Some(code) => format!("fails_with {code} {command}\n"),
        None if comment.ends_with("asks") => format!("{command} --yes\n"),
        None => format!("{line}\n"),
    }
}

/// The last line has the members that the page shows, and may have more.
fn assert_has_json(printed: &str, shown: &str) {
    fn has(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (_, Value::Object(part)) => part.iter().all(|(key, it)| has(&whole[key], it)),
            (Value::Array(whole), Value::Array(part)) => {
                whole.len() == part.len() && whole.iter().zip(part).all(|(it, part)| has(it, part))
            }
            _ => whole == part,
        }
    }
    let last = printed.lines().last().unwrap_or_default();
    let [last, shown] = [last, shown].map(|json| json.parse::<Value>().expect(json));
    assert!(has(&last, &shown), "expected {shown} in {last}");
}

/// As it is, or within a string of JSON.
fn assert_has_text(printed: &str, shown: &str) {
    let escaped = Value::from(shown.trim_end()).to_string();
    let forms = [shown.trim_end(), &escaped[1..escaped.len() - 1]];
    let is_there = forms.iter().any(|form| printed.contains(form));
    assert!(is_there, "expected\n{shown}in\n{printed}");
}
