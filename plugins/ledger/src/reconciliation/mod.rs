//! `ledgerr_reconciliation`: checking the books against the bank, and sealing them.

pub mod balances;
pub mod commit;
pub mod totals;
