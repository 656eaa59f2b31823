//! Black-box tests: each drives the real `tollgate` executable in a home of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod harness;

mod adb_client;
mod apps;
mod authority;
mod authors;
mod browser;
mod callers;
mod command_line;
mod compatibility;
mod conformance;
mod console;
mod containment;
mod controller;
mod crashes;
mod desktop;
mod devices;
mod embedding;
mod explaining;
mod fronts;
mod frozen;
mod generated;
mod http;
mod installing;
mod journal;
mod kiosk;
mod limits;
mod manual;
mod mcp;
mod model;
mod network;
mod plain;
mod plans;
mod promises;
mod python_client;
mod quest;
mod quick_calls;
mod registry;
mod schedules;
mod setup;
mod sharing;
mod speech;
mod team;
mod xero;
