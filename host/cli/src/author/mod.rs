//! The commands of a plugin's author: `plugin new`, `build`, `test` and `dev`.

mod build;
mod cases;
mod dev;
mod disk;
mod kit;
mod new;
mod project;
mod scratch;
mod toolchain;

use clap::Subcommand;
use tollgate_gate::policy::Result;

use crate::cli::Context;

#[derive(Subcommand)]
pub enum Author {
    New(new::New),
    Build(build::Build),
    Test(cases::Test),
    Dev(dev::Dev),
}

impl Author {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Author::New(command) => command.run(context),
            Author::Build(command) => command.run(context),
            Author::Test(command) => command.run(context),
            Author::Dev(command) => command.run(context),
        }
    }
}
