//! Reads a file, and says in a few lines what came of it.

use std::fmt::Write;
use std::io::Cursor;

use ledger_statements::{Balance, Error, Options, Row, Summary};

/// The rows and the summary, or the refusal.
pub fn read(file: impl AsRef<[u8]>, options: &Options) -> Result<(Vec<Row>, Summary), Error> {
    let mut rows = Vec::new();
    let summary = ledger_statements::read(Cursor::new(file.as_ref()), options, |row| {
        rows.push(row);
        Ok::<_, Error>(())
    })?;
    Ok((rows, summary))
}

/// The rows, the statements, what was skipped and the warnings, each on a line.
pub fn describe(file: impl AsRef<[u8]>, options: &Options) -> String {
    let (rows, summary) = match read(file, options) {
        Ok(read) => read,
        Err(error) => return format!("{}: {error}\n", error.code()),
    };
    let mut lines = Vec::new();
    for row in rows {
        let currency = row
            .currency
            .map(|code| format!(" {code}"))
            .unwrap_or_default();
        lines.push(format!(
            "{} {}{currency} | {}",
            row.date, row.amount, row.description
        ));
    }
    for statement in &summary.statements {
        let mut line = String::new();
        let amount = |balance: Option<Balance>| balance.map(|balance| balance.amount.to_string());
        let facts = [
            ("of", statement.account.clone()),
            ("from", amount(statement.opening)),
            ("to", amount(statement.closing)),
        ];
        for (word, fact) in facts {
            fact.map(|fact| write!(line, " {word} {fact}"));
        }
        lines.extend((!line.is_empty()).then(|| format!("statement{line}")));
    }
    let skipped = summary.skipped.iter();
    lines.extend(skipped.map(|(kind, count)| format!("skipped {count} {kind:?}")));
    lines.extend(
        summary
            .warnings
            .iter()
            .map(|text| format!("warning: {text}")),
    );
    lines
        .iter()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

/// Asserts what comes of a file that is read with no options.
#[track_caller]
pub fn check(file: impl AsRef<[u8]>, expected: &str) {
    let lines = expected
        .trim()
        .lines()
        .map(|line| format!("{}\n", line.trim()));
    assert_eq!(
        describe(file, &Options::default()),
        lines.collect::<String>()
    );
}
