//! Tollgate's rules: manifests, grants, callers, plans and the authority function
