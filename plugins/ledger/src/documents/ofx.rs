//! Importing OFX in the form that names both sides of each entry.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::files::Path;
use tollgate_sdk::{Error, Result, action};

use super::ingest;
use crate::books::{Books, Chart};
use crate::import::{self, Choices, Imported};
use crate::model::{AccountId, Category, CategoryKind, CategoryProfile};
use crate::replaced::ImportFiles;

#[derive(Deserialize, JsonSchema)]
pub struct ImportOfx {
    /// The OFX or QFX file.
    ofx_path: Path,
    /// The account, as account_id elsewhere.
    asset_name: Option<AccountId>,
    /// The account's code, which is its id if asset_name is left out.
    asset_code: Option<AccountId>,
    /// The category of new rows that no rule matches.
    offset_name: Option<Category>,
    /// That category's code, which is its name if offset_name is left out.
    offset_code: Option<Category>,
    /// That category's kind: asset, liability, equity, revenue or expense.
    offset_kind: Option<String>,
    #[serde(flatten)]
    replaced: ImportFiles,
}

/// Import an OFX file as ingest_file does, with a category for the rows that no rule matches.
#[action(effects(record), timeout_seconds = 600)]
pub fn import_ofx(arguments: ImportOfx) -> Result<Imported> {
    let (books, choices) = (Books::open()?, Choices::default());
    let id = arguments.asset_name.or(arguments.asset_code);
    let account = ingest::account_for(&books, &arguments.ofx_path, id.as_ref())
        .map_err(|_| Error::bad_argument("asset_name", "say which account the file is of"))?;
    let offset = arguments.offset_name.or(arguments.offset_code);
    let mut import = import::read_file(&arguments.ofx_path, account, &choices)?;
    import.fallback = fallback(offset, arguments.offset_kind.as_deref())?;
    let mut report = import.check(&books, &choices)?.book(&books)?;
    report.notes.extend(arguments.replaced.notes());
    Ok(report)
}

fn fallback(category: Option<Category>, kind: Option<&str>) -> Result<Option<CategoryProfile>> {
    let kind = kind.map(|word| {
        let problem = format!("{word:?} is not asset, liability, equity, revenue or expense");
        CategoryKind::of_root(word).ok_or_else(|| Error::bad_argument("offset_kind", problem))
    });
    let kind = kind.transpose()?;
    let Some(category) = category.filter(|category| !category.is_unclassified()) else {
        return Ok(None);
    };
    let mut profile = Chart::read()?.profile(&category);
    profile.kind = profile.kind.or(kind);
    Ok(Some(profile))
}
