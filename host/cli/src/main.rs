//! The `tollgate` binary: three fronts over one gate. Each parses and prints, and decides nothing.

mod author;
mod blocking;
mod cli;
mod console;
mod desk;
mod http;
mod inlining;
mod mcp;
mod places;
mod telemetry;
mod watcher;

fn main() -> std::process::ExitCode {
    cli::main()
}
