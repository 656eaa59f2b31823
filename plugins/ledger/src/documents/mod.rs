//! `ledgerr_documents`: statements, accounts, tags and file names.

mod folder;
pub mod ingest;
pub mod naming;
