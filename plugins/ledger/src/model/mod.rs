//! What the books are made of. Nothing here touches the store.

mod account;
mod amount;
mod category;
mod change;
mod confidence;
mod currency;
mod day;
mod document;
mod entry;
mod moment;
mod rate;
mod rule;
mod settings;
mod spelling;
mod transaction;
pub mod words;

pub use account::{Account, AccountId, AccountKind, AccountNumber, Habits, StatedBalance};
pub use amount::Amount;
pub use category::{Category, CategoryKind, CategoryProfile, Schedule};
pub use change::{Change, Effect};
pub use confidence::Confidence;
pub use currency::Currency;
pub use day::{Day, Span};
pub use document::{Digest, Document, DocumentNumber, Period};
pub use entry::{Entry, Posting};
pub use moment::Moment;
pub use rate::{Price, Rate};
pub use rule::{Conditions, Rule};
pub use settings::{Settings, YearStart};
pub(crate) use spelling::spelled;
pub use transaction::{
    Author, Decision, Flag, FlagKind, Part, Posted, Resolution, Source, Transaction, TxId,
};
