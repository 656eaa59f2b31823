//! `ledgerr_documents`: statements, accounts, tags and file names.

pub mod accounts;
mod folder;
pub mod ingest;
pub mod inventory;
pub mod naming;
pub mod ofx;
pub mod raw;
pub mod renaming;
pub mod rows;
pub mod sidecar;
pub mod tags;
pub mod withdraw;
