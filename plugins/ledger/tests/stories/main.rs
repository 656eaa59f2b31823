//! The ledger as its users call it, with the SDK's stand-ins for the host.

mod committing;
mod office;
mod ontology;
