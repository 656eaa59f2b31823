//! The one path by which rows enter the books, whatever they were read from.

mod booking;
mod given;
mod matching;
mod merging;
mod periods;
mod reading;
mod report;
mod staging;

pub use booking::{Checked, Import, Origin};
pub use given::{GivenRow, read_rows};
pub use reading::{Choices, read_file};
pub use report::Imported;
pub use staging::Staged;
