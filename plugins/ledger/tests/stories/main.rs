//! The ledger as its users call it, with the SDK's stand-ins for the host.

mod auditing;
mod committing;
mod contract;
mod currencies;
mod documents;
mod exports;
mod importing;
mod office;
mod ontology;
mod reconciling;
mod reviewing;
mod rules;
mod runbook;
mod snapshots;
mod taxes;
mod workflow;
