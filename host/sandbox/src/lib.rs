//! Tollgate's WebAssembly sandbox and its capabilities
