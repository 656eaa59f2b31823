//! `ledgerr_review`: finding transactions and saying what they were for.

pub mod batch;
pub mod categories;
pub mod choice;
pub mod classify;
pub mod flags;
mod nested;
pub mod query;
pub mod queue;
pub mod rules;
mod ruling;
mod script;
pub mod scripted;
mod search;
pub mod similar;
pub mod suggest;
