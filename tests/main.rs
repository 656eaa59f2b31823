//! Black-box tests: each drives the real `tollgate` executable in a home of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod harness;

mod generated;
