//! Printing: JSON for programs, tables for people. Whatever a user or plugin wrote goes through
//! [`printable`] on its way to a terminal.

pub mod plan;
pub mod table;

use std::io::{self, IsTerminal, Write};

use serde_json::Value;
use tollgate_gate::policy::wording::{is_unprintable, printable};
use tollgate_gate::policy::{Error, Result};

/// Who reads what is printed.
#[derive(Clone, Copy)]
pub struct Output {
    json: bool,
}

impl Output {
    pub(super) fn new(json: bool) -> Output {
        Output { json }
    }

    /// Whether standard error is read by a person.
    pub fn talks_to_a_person(self) -> bool {
        !self.json && io::stderr().is_terminal()
    }

    /// Prints a result, which a terminal gets as tables.
    pub fn print(self, value: &Value) -> Result<()> {
        self.print_as(value, || table::of(value))
    }

    /// Prints a result, with text of the command's own for a terminal.
    pub fn print_as(self, value: &Value, for_people: impl FnOnce() -> String) -> Result<()> {
        let text = match (io::stdout().is_terminal(), self.json) {
            (true, false) => lines(&for_people()) + "\n",
            (true, true) => escaped(format!("{value:#}\n")),
            (false, _) => json_line(value),
        };
        write(text.as_bytes())
    }

    /// Says something beside the result, to a person only.
    pub fn note(self, text: &str) {
        if self.talks_to_a_person() {
            let _ = writeln!(io::stderr(), "{}", lines(text));
        }
    }

    /// Prints an error, on standard error.
    pub fn error(self, error: &Error) {
        let text = match self.talks_to_a_person() {
            true => lines(&for_people(error)),
            false => escaped(error.envelope().to_string()),
        };
        let _ = writeln!(io::stderr(), "{text}");
    }
}

/// The value as one line of JSON.
pub fn json_line(value: &Value) -> String {
    escaped(value.to_string() + "\n")
}

/// Writes to standard output. A closed pipe is no error: its reader has what it wanted.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to standard output", &cause))
        }
        _ => Ok(()),
    }
}

fn for_people(error: &Error) -> String {
    let plan = error.facts.get("plan").map(plan::of);
    let mut text = plan.map(|plan| plan + "\n\n").unwrap_or_default();
    text += &format!("error ({}): {}", error.code, error.message);
    for (fact, heading) in [("steps_done", "Steps done"), ("backtrace", "Backtrace")] {
        let items = error.facts.get(fact).and_then(Value::as_array);
        if let Some(items) = items.filter(|items| !items.is_empty()) {
            text += &format!("\n{heading}:");
            text.extend(
                items
                    .iter()
                    .map(|item| format!("\n  {}", table::cell(item))),
            );
        }
    }
    text
}

fn lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(printable).collect();
    lines.join("\n")
}

/// The same JSON, with escapes for the controls that its serialiser leaves as they are.
fn escaped(json: String) -> String {
    let steers = |character| character != '\n' && is_unprintable(character);
    if !json.contains(steers) {
        return json;
    }
    let shown = |character| match steers(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.to_string(),
    };
    json.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_its_meaning_and_cannot_steer_a_terminal() {
        let value = Value::from("a\u{9b}2J\u{202e}\x1b");
        let text = escaped(value.to_string());
        assert!(text.is_ascii() && !text.contains(is_unprintable), "{text}");
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
    }
}
