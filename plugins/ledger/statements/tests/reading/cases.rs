//! Runs the files in `tests/cases`.
//!
//! A case is a `=== title` line, perhaps an `@ options` line, a statement, a `---` line and what
//! must come of it. With `TOLLGATE_GENERATE=1` that last part is written anew, to be reviewed.

use std::fs;

use ledger_statements::Options;

use crate::{outcome, typeset};

/// The files whose statements are text.
pub const TEXTS: [&str; 8] = [
    "english",
    "headerless",
    "languages",
    "faults",
    "ofx",
    "qif",
    "mt940",
    "camt",
];

pub struct Case {
    pub title: String,
    pub options: Options,
    pub text: String,
    /// The text, or a PDF of it.
    pub file: Vec<u8>,
    pub expected: String,
    /// All of the case before its `---` line.
    given: String,
}

fn path(name: &str) -> String {
    format!("{}/tests/cases/{name}.txt", env!("CARGO_MANIFEST_DIR"))
}

pub fn load(name: &str) -> Vec<Case> {
    let text = fs::read_to_string(path(name)).expect("a file of cases");
    let text = format!("\n{}", text.replace("\r\n", "\n").trim_end());
    let parse = |case: &str| {
        let (given, expected) = case.split_once("\n---\n").unwrap_or((case, ""));
        let (title, rest) = given.split_once('\n').unwrap_or((given, ""));
        let options = rest
            .strip_prefix("@ ")
            .and_then(|rest| rest.split_once('\n'));
        let (options, statement) = options.unwrap_or(("{}", rest));
        let statement = format!("{statement}\n");
        Case {
            title: title.to_owned(),
            options: serde_json::from_str(options).expect("options"),
            file: match name {
                "pdf" => typeset::pdf(&statement),
                _ => statement.clone().into_bytes(),
            },
            text: statement,
            expected: format!("{}\n", expected.trim_end()),
            given: given.to_owned(),
        }
    };
    let cases: Vec<Case> = text.split("\n=== ").skip(1).map(parse).collect();
    assert!(!cases.is_empty(), "{name} has no cases");
    cases
}

fn run(name: &str) {
    let (mut rewritten, mut failures) = (Vec::new(), String::new());
    for case in load(name) {
        let found = outcome::describe(&case.file, &case.options);
        if found != case.expected {
            failures += &format!(
                "\n{}\n-- expected\n{}-- found\n{found}",
                case.title, case.expected
            );
        }
        rewritten.push(format!("=== {}\n---\n{found}", case.given));
    }
    if std::env::var_os("TOLLGATE_GENERATE").is_some_and(|value| value == "1") {
        fs::write(path(name), rewritten.join("\n")).expect("a file of cases");
    } else {
        assert!(failures.is_empty(), "{failures}");
    }
}

#[test]
fn tables_in_english_are_read() {
    run("english");
}

#[test]
fn a_table_with_no_header_is_read_if_its_values_settle_it() {
    run("headerless");
}

#[test]
fn tables_in_other_languages_are_read() {
    run("languages");
}

#[test]
fn a_faulty_table_is_read_rightly_or_refused() {
    run("faults");
}

#[test]
fn ofx_is_read() {
    run("ofx");
}

#[test]
fn qif_is_read() {
    run("qif");
}

#[test]
fn mt940_is_read() {
    run("mt940");
}

#[test]
fn camt_is_read() {
    run("camt");
}

#[test]
fn the_tables_of_a_pdf_are_read() {
    run("pdf");
}
