//! Tollgate's durable state: journal, plans, plugin stores and artifacts
