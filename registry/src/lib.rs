//! Tollgate's bundles: pack, sign, verify, push and pull.

mod bundle;

pub use bundle::{Bundle, pack};
