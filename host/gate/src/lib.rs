//! The gate that every Tollgate call passes, as a library
