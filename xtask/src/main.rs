//! Tollgate's development tasks. They drive cargo and the built program, and link none of it.

mod adbd;
mod bench;
mod checkout;
mod copying;
mod demo;
mod dist;
mod fuzz;
mod lint;
mod mutants;
mod peers;
mod release;
mod running;
mod soak;
mod test;
mod wasm_target;

use std::process::ExitCode;

use anyhow::{Result, bail};

use self::checkout::Checkout;

const USAGE: &str = "\
Usage: cargo xtask TASK

  demo            Import a statement, approve its commit and export a workbook
  test [FILTER]   Run every test, or those whose names hold FILTER
  lint            Check formatting and dependencies, and run the linters and type checkers
  generate        Write the manifests and reference pages, and freeze new names
  install         Build a release, put it on the PATH and compile its plugins
  bench [PART]    Measure a release against its targets, or only the parts named
  soak [PROGRAM]  Make 100,000 mixed calls of a release, and see that nothing grows
  mutants [FLAGS] Break each guard of the policy crate, and see that a test fails
  fuzz [TARGET]   Fuzz each parser, or those named. A last number is the seconds for each
  dist [FLAGS]    Make the archive, the installer and the .mcpb. See dist --help
  release-check   Try `cargo install --git` and the .mcpb, then run soak, mutants, fuzz and bench
  order           Write the linker's order of functions anew, from a profile
  peers           Install the programs that the tests talk to
  wasm-target     Give the Rust toolchain its wasm32-wasip2 target";

/// `cargo run` describes this package in variables that ring's build script watches. Passed on, they
/// would have half of the host built again whenever a task follows a plain `cargo build`.
#[allow(
    unsafe_code,
    reason = "no shell can unset a variable for all of its commands"
)]
fn forget_own_package() {
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            // SAFETY: `main` calls this first, when there is no other thread.
            unsafe { std::env::remove_var(&name) };
        }
    }
}

fn main() -> ExitCode {
    forget_own_package();
    let words: Vec<String> = std::env::args().skip(1).collect();
    match run(&words.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(words: &[&str]) -> Result<()> {
    let checkout = &Checkout::open()?;
    match words {
        ["demo"] => demo::run(checkout),
        ["test", filters @ ..] => test::run(checkout, filters),
        ["lint"] => lint::run(checkout),
        ["generate"] => test::generate(checkout),
        ["install"] => release::install(checkout),
        ["bench", parts @ ..] => bench::run(checkout, parts),
        ["soak", words @ ..] => soak::run(checkout, words),
        ["mutants", flags @ ..] => mutants::run(checkout, flags),
        ["fuzz", words @ ..] => fuzz::run(checkout, words),
        ["dist", flags @ ..] => dist::run(checkout, flags),
        ["release-check"] => release::check(checkout),
        ["order"] => bench::order::run(checkout),
        ["peers"] => peers::install(checkout),
        ["wasm-target"] => wasm_target::ensure(checkout),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}
