//! The ledger as its users call it, with the SDK's stand-ins for the host.

#![allow(clippy::unwrap_used, reason = "a helper's panic is its test's failure")]

mod auditing;
mod committing;
mod contract;
mod currencies;
mod documents;
mod exports;
mod importing;
mod later_files;
mod office;
mod ontology;
mod reconciling;
mod reviewing;
mod rules;
mod runbook;
mod snapshots;
mod taxes;
mod workflow;
