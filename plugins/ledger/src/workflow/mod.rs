//! `ledgerr_workflow`: where the closing of a year stands, and what to do next.

pub mod info;
pub mod machine;
pub mod settings;
mod stages;
