//! `ledgerr_ontology`: a graph of the books, and of whatever callers link to them.
//!
//! The books' own entities (`derived`) and edges (`implied`) are read from the books each time, so
//! they can't go out of date. What callers add is `stored`, and `graph` lays it over them.

mod derived;
mod entity;
mod graph;
mod implied;
pub mod query;
pub mod remove;
mod rename;
pub mod snapshot;
mod stored;
pub mod upsert;
mod walk;

pub use derived::Subject;
pub use entity::EntityId;
pub use graph::{Direction, Graph};
pub use rename::{follow_account, follow_category};
