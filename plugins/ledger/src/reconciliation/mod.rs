//! `ledgerr_reconciliation`: checking the books against the bank, and sealing them.

pub mod balances;
pub mod checks;
pub mod commit;
mod culprits;
mod duplicates;
pub mod entries;
mod pairing;
pub mod reconcile;
pub mod totals;
pub mod transfers;
pub mod validate;
