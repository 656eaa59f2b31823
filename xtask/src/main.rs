//! Tollgate's development tasks
fn main() {}
