//! Tollgate's bundles: pack, sign, verify, push and pull
