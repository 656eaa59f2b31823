//! Importing rows that the caller has read itself, alone or from a scan.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::files::{self, Path};
use tollgate_sdk::{Error, Result, action};

use super::ingest;
use crate::books::Books;
use crate::import::{self, Choices, GivenRow, Imported};
use crate::model::AccountId;
use crate::replaced::ImportFiles;

/// A larger scan is not copied into the books.
const MOST_SCAN_BYTES: u64 = 48 << 20;

#[derive(Deserialize, JsonSchema)]
pub struct IngestRows {
    /// The transactions.
    rows: Vec<GivenRow>,
    /// The account of rows that name none.
    account_id: Option<AccountId>,
    /// Show what would be added, and store nothing.
    #[serde(default)]
    preview: bool,
    #[serde(flatten)]
    replaced: ImportFiles,
}

/// Import transactions that you give, such as cash expenses. Those that the books hold already are
/// not added again.
#[action(
    effects(record),
    timeout_seconds = 120,
    alias = "proxy_rustledger_ingest_statement_rows"
)]
pub fn ingest_rows(arguments: IngestRows) -> Result<Imported> {
    let given = Given {
        field: "rows",
        account: arguments.account_id,
        path: None,
        context: None,
    };
    let choices = Choices {
        preview: arguments.preview,
        ..Choices::default()
    };
    let mut report = given.book(arguments.rows, &choices)?;
    report.notes.extend(arguments.replaced.notes());
    Ok(report)
}

#[derive(Deserialize, JsonSchema)]
pub struct IngestPdf {
    /// The PDF statement.
    pdf_path: Path,
    /// Your name for the account. It may be left out for a conventional file name.
    account_id: Option<AccountId>,
    /// The rows, if you have read them yourself, as from a scan. The PDF is then kept, not read.
    #[serde(default)]
    extracted_rows: Vec<GivenRow>,
    /// What extracted_rows were taken from, to keep in place of the PDF.
    raw_context_bytes: Option<Vec<u8>>,
    #[serde(flatten)]
    choices: Choices,
    #[serde(flatten)]
    replaced: ImportFiles,
}

/// Import a PDF statement from its text, as ingest_file does, or a scan with rows that you give.
#[action(
    effects(record),
    timeout_seconds = 600,
    alias = "proxy_docling_ingest_pdf"
)]
pub fn ingest_pdf(arguments: IngestPdf) -> Result<Imported> {
    let (path, choices) = (arguments.pdf_path, arguments.choices);
    let (books, account) = (Books::open()?, arguments.account_id);
    let mut notes = arguments.replaced.notes();
    let mut report = if arguments.extracted_rows.is_empty() {
        let unused = "raw_context_bytes was not kept, since the PDF itself was read.";
        notes.extend(arguments.raw_context_bytes.map(|_| unused.to_owned()));
        ingest::read(&books, &path, account.as_ref(), &choices)?.book(&books)?
    } else {
        let context = arguments.raw_context_bytes.map_or_else(|| scan(&path), Ok);
        let unread = |error: &Error| {
            format!("The rows were taken as given, and no copy of the PDF was kept: {error}")
        };
        notes.extend(context.as_ref().err().map(unread));
        let named = ingest::account_for(&books, &path, account.as_ref());
        let given = Given {
            field: "extracted_rows",
            account: named.ok().map(|account| account.id),
            path: Some(path),
            context: context.ok(),
        };
        given.book(arguments.extracted_rows, &choices)?
    };
    report.notes.extend(notes);
    Ok(report)
}

fn scan(path: &Path) -> Result<Vec<u8>> {
    match files::stat(path)?.size {
        ..=MOST_SCAN_BYTES => files::read(path),
        _ => Err(Error::new("too_large", "it is larger than 48 MiB")),
    }
}

/// What is known of given rows as a whole.
struct Given {
    field: &'static str,
    account: Option<AccountId>,
    path: Option<Path>,
    context: Option<Vec<u8>>,
}

impl Given {
    /// Books each account's rows as one document.
    fn book(&self, rows: Vec<GivenRow>, choices: &Choices) -> Result<Imported> {
        let mut reports = Vec::new();
        for (id, rows) in self.by_account(rows)? {
            let books = Books::open()?;
            let name = self.name(&rows);
            let mut import = import::read_rows(books.account_or_new(&id), name.clone(), &rows)?;
            import.path = self.path.as_ref().map(Path::to_string);
            import.context.clone_from(&self.context);
            reports.push((name, import.check(&books, choices)?.book(&books)?));
        }
        if reports.len() == 1 {
            return Ok(reports.remove(0).1);
        }
        let mut all = Imported::default();
        for (name, report) in reports {
            all.include(name, report);
        }
        Ok(all.totalled())
    }

    fn by_account(&self, rows: Vec<GivenRow>) -> Result<Vec<(AccountId, Vec<GivenRow>)>> {
        if rows.is_empty() {
            return Err(Error::bad_argument(self.field, "it holds no row"));
        }
        let mut accounts: BTreeMap<String, (AccountId, Vec<GivenRow>)> = BTreeMap::new();
        for (index, row) in rows.into_iter().enumerate() {
            let bad = |problem| Error::bad_argument(&format!("{}[{index}]", self.field), problem);
            let id = match (&row.account_id, &row.account) {
                (Some(one), Some(other)) if one.key() != other.key() => {
                    return Err(bad("its account_id and account differ"));
                }
                (one, other) => one.as_ref().or(other.as_ref()).or(self.account.as_ref()),
            };
            let id = id.ok_or_else(|| bad("it names no account; give account_id"))?;
            let own = accounts
                .entry(id.key())
                .or_insert_with(|| (id.clone(), Vec::new()));
            own.1.push(row);
        }
        Ok(accounts.into_values().collect())
    }

    /// The PDF's name, or the source that all the rows name.
    fn name(&self, rows: &[GivenRow]) -> String {
        let first = rows.first().and_then(|row| row.source_ref.as_deref());
        let common = first.filter(|_| rows.iter().all(|row| row.source_ref.as_deref() == first));
        let name = self.path.as_ref().map(Path::file_name).or(common);
        name.unwrap_or("given rows").to_owned()
    }
}
