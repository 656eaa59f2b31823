//! Reading a file with what the caller says and what the account remembers.

use std::collections::BTreeMap;

use ledger_statements::{ErrorKind, Mapping, Options, Place, Summary};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::files::{self, Path};
use tollgate_sdk::{Error, Result, progress};

use super::{Import, Origin, Staged};
use crate::books::sources;
use crate::model::{Account, Currency, Habits};

/// What a caller may say about a file.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Choices {
    #[serde(flatten)]
    pub habits: Habits,
    /// Import a statement even though its opening balance and rows miss its closing balance.
    #[serde(default)]
    pub allow_unbalanced: bool,
    /// The account's currency, such as EUR.
    pub currency: Option<Currency>,
    /// The sheet of a workbook that has several.
    pub sheet: Option<String>,
    /// The year in which a PDF statement ends, if it prints none.
    pub year: Option<i16>,
    /// The account number or IBAN to take from a file that holds several accounts.
    pub bank_account: Option<String>,
    /// Show how the file would be read, and store nothing.
    #[serde(default)]
    pub preview: bool,
}

/// Stands between the readers' errors and the SDK's, since neither crate knows the other.
struct Refusal(Error);

impl From<ledger_statements::Error> for Refusal {
    fn from(fault: ledger_statements::Error) -> Refusal {
        let mut error = Error::new(fault.code(), fault.to_string());
        error = match fault.place {
            Some(Place::Line(line)) => error.with_detail("line", line),
            Some(Place::Page(page)) => error.with_detail("page", page),
            None => error,
        };
        if let Some(argument) = fault.argument() {
            error = error.with_detail("argument", argument);
        }
        if fault.kind == ErrorKind::NoTextLayer {
            error.message += " If you can read its rows, ledgerr_documents.ingest_pdf takes them as extracted_rows.";
            error = error.with_detail("argument", "extracted_rows");
        }
        if let ErrorKind::Unbalanced { difference } = fault.kind {
            error = error.with_detail("difference", difference.to_string());
        }
        Refusal(error)
    }
}

struct Attempt {
    staged: Staged,
    summary: Summary,
    format: String,
    habits: Habits,
}

fn attempt(path: &Path, choices: &Choices, remembered: &Habits) -> Result<Attempt> {
    let habits = choices.habits.or(remembered);
    let options = Options {
        date_order: habits.date_order,
        decimal_mark: habits.decimal_mark,
        charges_positive: habits.charges_positive,
        allow_unbalanced: choices.allow_unbalanced,
        mapping: habits.mapping.clone(),
        sheet: choices.sheet.clone(),
        year: choices.year,
        bank_account: choices.bank_account.clone(),
    };
    let mut staged = Staged::default();
    let file = std::io::BufReader::with_capacity(1 << 18, files::open(path)?);
    let summary = ledger_statements::read(file, &options, |row| {
        if staged.count() % 20_000 == 19_999 {
            progress::report(staged.count(), None, "Reading rows");
        }
        staged.push(&row, None).map_err(Refusal)
    });
    let summary = summary.map_err(|Refusal(error)| error)?;
    let format = serde_json::to_value(summary.format)?;
    Ok(Attempt {
        staged,
        format: format.as_str().unwrap_or_default().to_owned(),
        summary,
        habits,
    })
}

/// The format is known only once the file is read, so each format's habits are tried in turn.
fn attempt_with_habits(path: &Path, account: &Account, choices: &Choices) -> Result<Attempt> {
    let none = Habits::default();
    let given = choices.habits.or(&none);
    let mut refusals = BTreeMap::new();
    for (format, remembered) in &account.habits {
        if choices.habits.or(remembered) == given {
            continue;
        }
        match attempt(path, choices, remembered) {
            Ok(read) if read.format == *format => return Ok(read),
            Ok(_) => {}
            Err(error) => drop(refusals.insert(format, blaming(error, remembered, &given)?)),
        }
    }
    match attempt(path, choices, &none) {
        Ok(read) => refusals.remove(&read.format).map_or(Ok(read), Err),
        Err(error) => Err(refusals.into_values().next().unwrap_or(error)),
    }
}

/// Says so where the argument at fault was remembered rather than given.
fn blaming(mut error: Error, remembered: &Habits, given: &Habits) -> Result<Error> {
    let argument = error.details.get("argument").and_then(|name| name.as_str());
    let argument = argument.unwrap_or_default().to_owned();
    let (remembered, given) = (
        serde_json::to_value(remembered)?,
        serde_json::to_value(given)?,
    );
    if let (Some(value), None) = (remembered.get(&argument), given.get(&argument)) {
        error.message +=
            &format!(" The account remembers {argument}={value} from an earlier import.");
    }
    Ok(error)
}

/// The given columns as the reading names them, so that a number is not remembered for a later file
/// whose columns stand in another order.
fn by_header(given: &Mapping, found: &Mapping) -> Result<Mapping> {
    let (mut given, found) = (serde_json::to_value(given)?, serde_json::to_value(found)?);
    for (role, column) in given.as_object_mut().into_iter().flatten() {
        if let Some(named) = found.get(role) {
            column.clone_from(named);
        }
    }
    Ok(serde_json::from_value(given)?)
}

/// Reads a file for an account. Nothing is stored until the result is booked.
pub fn read_file(path: &Path, mut account: Account, choices: &Choices) -> Result<Import> {
    let name = files::stat(path)?.name;
    let read = attempt_with_habits(path, &account, choices).map_err(|mut error| {
        error.message = format!("{name}: {}", error.message);
        error.with_detail("file", name.as_str())
    })?;
    let remembered = read.habits != choices.habits.or(&Habits::default());
    let learnt = Habits {
        date_order: read.summary.reading.date_order,
        decimal_mark: read.summary.reading.decimal_mark,
        ..Habits::default()
    };
    let mut habits = read.habits.or(&learnt);
    if let Some((given, found)) = habits
        .mapping
        .as_mut()
        .zip(read.summary.reading.mapping.as_ref())
    {
        *given = by_header(given, found)?;
    }
    if habits == Habits::default() {
        account.habits.remove(&read.format);
    } else {
        account.habits.insert(read.format.clone(), habits);
    }
    Ok(Import {
        account,
        name,
        path: Some(path.to_string()),
        digest: sources::digest(files::open(path)?)?,
        origin: Origin::File(path.clone()),
        context: None,
        format: read.format,
        staged: read.staged,
        statements: read.summary.statements,
        skipped: read.summary.skipped,
        reading: Some(read.summary.reading),
        remembered: remembered.then_some(read.habits),
        warnings: read.summary.warnings,
        fallback: None,
    })
}
