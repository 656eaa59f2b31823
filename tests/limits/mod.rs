//! Each limit that the manual states is met, and passed by the least that can pass it, in a process
//! whose memory and processor time are capped. `stated.md` names the test of each.

#![cfg(target_os = "linux")]

mod apps;
mod books;
mod browser;
mod calls;
mod capped;
mod crowds;
mod desktop;
mod devices;
mod index;
mod inputs;
mod keeping;
mod network;
mod operator;
mod patience;
mod playbooks;
mod statements;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
