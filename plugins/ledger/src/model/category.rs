//! What money was for.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Amount, spelled, words};

/// A category's name. Letter case does not matter, and the first spelling is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Category(String);

spelled!(Category, packed as String);

impl Category {
    /// Where money stands until it is classified.
    pub fn unclassified() -> Category {
        Category("Unclassified".to_owned())
    }

    /// Money that moved between the user's own accounts.
    pub fn transfer() -> Category {
        Category("Transfer".to_owned())
    }

    /// What a bank keeps of a transfer.
    pub fn bank_fees() -> Category {
        Category("Bank fees".to_owned())
    }

    /// Whether this is a way to say that there is no category.
    pub fn is_unclassified(&self) -> bool {
        let spellings = ["unclassified", "uncategorized", "uncategorised"];
        spellings
            .iter()
            .any(|word| self.0.eq_ignore_ascii_case(word))
    }

    /// The name as it was spelt.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same for every spelling of one name.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }

    /// Its name in postings, such as `Expenses:Travel:Rail`.
    pub fn ledger_name(&self, kind: CategoryKind) -> String {
        if kind == CategoryKind::Transfer {
            return "Assets:Transfers".to_owned();
        }
        let path = match self.0.split_once(':') {
            Some((root, rest)) if CategoryKind::of_root(root).is_some() => rest,
            _ => &self.0,
        };
        let parts: Vec<String> = path.split(':').map(words::ledger_name).collect();
        format!("{}:{}", kind.root(), parts.join(":"))
    }

    fn pack(&self) -> &str {
        &self.0
    }

    fn unpack(name: String) -> Option<Category> {
        (!name.is_empty()).then_some(Category(name))
    }
}

impl fmt::Display for Category {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromStr for Category {
    type Err = String;

    fn from_str(text: &str) -> Result<Category, String> {
        words::name(text).map(Category)
    }
}

/// Only income and expenses make up the profit.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CategoryKind {
    Income,
    Expense,
    Personal,
    Asset,
    Liability,
    Transfer,
    #[schemars(skip)]
    Unclassified,
}

impl CategoryKind {
    /// The word for it in reports.
    pub fn label(self) -> &'static str {
        match self {
            CategoryKind::Income => "Income",
            CategoryKind::Expense => "Expense",
            CategoryKind::Personal => "Personal",
            CategoryKind::Asset => "Asset",
            CategoryKind::Liability => "Liability",
            CategoryKind::Transfer => "Transfer",
            CategoryKind::Unclassified => "Unclassified",
        }
    }

    /// Whether it counts towards the profit.
    pub fn is_profit(self) -> bool {
        matches!(self, CategoryKind::Income | CategoryKind::Expense)
    }

    fn root(self) -> &'static str {
        match self {
            CategoryKind::Income => "Income",
            CategoryKind::Expense => "Expenses",
            CategoryKind::Personal | CategoryKind::Unclassified => "Equity",
            CategoryKind::Asset | CategoryKind::Transfer => "Assets",
            CategoryKind::Liability => "Liabilities",
        }
    }

    /// The kind that a top-level account of double-entry books stands for, such as `Revenue`.
    pub fn of_root(root: &str) -> Option<CategoryKind> {
        match root.trim().to_lowercase().as_str() {
            "income" | "revenue" => Some(CategoryKind::Income),
            "expense" | "expenses" => Some(CategoryKind::Expense),
            "equity" => Some(CategoryKind::Personal),
            "asset" | "assets" => Some(CategoryKind::Asset),
            "liability" | "liabilities" => Some(CategoryKind::Liability),
            _ => None,
        }
    }
}

/// A schedule of the United States income tax return, or the report of foreign accounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Schedule {
    #[serde(rename = "ScheduleC")]
    C,
    #[serde(rename = "ScheduleD")]
    D,
    #[serde(rename = "ScheduleE")]
    E,
    Fbar,
}

/// A category, and what the user has said about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CategoryProfile {
    pub name: Category,
    pub kind: Option<CategoryKind>,
    pub schedule: Option<Schedule>,
    /// The line of the tax form, in the user's words.
    pub tax_line: Option<String>,
}

impl CategoryProfile {
    /// A category of which only the name is known.
    pub fn new(name: Category) -> CategoryProfile {
        CategoryProfile {
            name,
            kind: None,
            schedule: None,
            tax_line: None,
        }
    }

    /// The kind that the user gave, or that the name states.
    pub fn stated_kind(&self) -> Option<CategoryKind> {
        let key = self.name.key();
        let root = key.split(':').next().unwrap_or_default();
        let named = match root.trim() {
            _ if self.name.is_unclassified() => Some(CategoryKind::Unclassified),
            "transfer" | "transfers" => Some(CategoryKind::Transfer),
            "personal" | "private" | "owner" | "drawings" | "owner draw" | "owner's draw" => {
                Some(CategoryKind::Personal)
            }
            root => CategoryKind::of_root(root),
        };
        self.kind.or(named)
    }

    /// Its kind. Unless that is stated, a category that took in more than it paid out is income.
    pub fn kind(&self, net: Amount) -> CategoryKind {
        self.stated_kind().unwrap_or(match net.is_positive() {
            true => CategoryKind::Income,
            false => CategoryKind::Expense,
        })
    }
}
