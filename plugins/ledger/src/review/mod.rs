//! `ledgerr_review`: finding transactions and saying what they were for.

pub mod choice;
pub mod classify;
pub mod query;
mod search;
