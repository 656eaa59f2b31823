//! A WebAssembly plugin host for agent tools
fn main() {}
