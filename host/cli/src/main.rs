//! The `tollgate` binary: three fronts over one gate. Each parses and prints, and decides nothing.

mod cli;
mod http;
mod mcp;
mod places;

fn main() -> std::process::ExitCode {
    cli::main()
}
