//! `ledgerr_audit`: who changed what and when, and whether the books still follow from that.

pub mod history;
pub mod log;
pub mod replay;
mod subject;
