//! The command line. Each command is a struct of flags with a `run`.

mod arguments;
mod artifacts;
mod backup;
mod call;
mod consent;
mod console;
mod context;
mod doctor;
mod grants;
mod helper;
mod journal;
pub mod login;
mod manual;
mod model;
pub mod output;
mod plans;
mod plugin;
mod progress;
mod schema;
mod script;
mod secret;
mod servers;
mod setup;
pub mod sync;
pub mod time;
mod token;
mod tools;
mod tray;
mod trust;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tollgate_gate::policy::{CallerName, Code, Error, Fault, Result};

pub use self::context::Context;
use self::output::Output;

/// Run agent tools in sandboxes, behind one gate. What changes the world is planned and approved
/// first, and can then do nothing else.
#[derive(Parser)]
#[command(
    name = "tollgate",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  tollgate tools
  tollgate call ledgerr_documents.ingest_file path=january.csv account_id=checking
  tollgate approve plan-3f9a01c47b2e --apply

Environment:
  TOLLGATE_HOME          The folder of the state and tollgate.toml
  TOLLGATE_CACHE         The folder of compiled code
  TOLLGATE_CALLER        Act as this caller, as --as does
  TOLLGATE_DATABASE_URL  A team's PostgreSQL, in place of database_url
  TOLLGATE_KEYRING       off keeps the credentials' key in a file, and not in the system's keyring
  TOLLGATE_LOG           What servers log to stderr: error, warn, info, debug or trace
  TOLLGATE_LOG_FORMAT    text or json

Exit status: 0 done; 1 tool error, trap or limit; 2 usage; 3 refused, or approval required."
)]
struct Cli<Offered: Subcommand> {
    #[command(subcommand)]
    command: Offered,
    /// Print JSON even on a terminal
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Act as this caller, who cannot approve, administer or name ungranted files
    #[arg(long = "as", global = true, value_name = "CALLER", display_order = 100)]
    caller: Option<CallerName>,
}

#[derive(Subcommand)]
enum Command {
    Tools(tools::Tools),
    Call(call::CallAction),
    Run(script::Run),
    Plans(plans::Plans),
    Approve(plans::Approve),
    Reject(plans::Reject),
    Apply(call::Apply),
    Artifacts(artifacts::Artifacts),
    Grant(grants::Give),
    Revoke(grants::Revoke),
    Explain(grants::Explain),
    #[command(subcommand)]
    Secret(secret::Secret),
    Login(login::Login),
    Journal(journal::Journal),
    Backup(backup::Backup),
    Restore(backup::Restore),
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    #[command(subcommand)]
    Trust(trust::Trust),
    Sync(sync::Synchronise),
    #[command(subcommand)]
    Token(token::Token),
    #[command(subcommand)]
    Schema(schema::Schema),
    Mcp(servers::Mcp),
    Serve(servers::Serve),
    Doctor(doctor::Doctor),
    Model(model::Model),
    Setup(setup::Setup),
    Tray(tray::Tray),
    Console(console::Console),
    #[command(hide = true)]
    Helper(helper::Helper),
    #[command(hide = true)]
    Manual(manual::Manual),
    /// Print a shell's completion script
    #[command(after_help = "\
Examples:
  tollgate completions bash > ~/.local/share/bash-completion/completions/tollgate
  tollgate completions fish > ~/.config/fish/completions/tollgate.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

// The commands that programs start and wait for. Setting up the others' flags would take a tenth of a start.
#[derive(Subcommand)]
enum Frequent {
    Call(call::CallAction),
    Mcp(servers::Mcp),
}

impl Cli<Command> {
    /// Help and mistakes are answered with every command in view.
    fn from_arguments() -> Result<Self, clap::Error> {
        let Ok(Cli {
            command,
            json,
            caller,
        }) = Cli::try_parse()
        else {
            return Self::try_parse();
        };
        let command = match command {
            Frequent::Call(command) => Command::Call(command),
            Frequent::Mcp(command) => Command::Mcp(command),
        };
        Ok(Cli {
            command,
            json,
            caller,
        })
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<()> {
        match self {
            Command::Tools(command) => command.run(context),
            Command::Call(command) => command.run(context),
            Command::Run(command) => command.run(context),
            Command::Plans(command) => command.run(context),
            Command::Approve(command) => command.run(context),
            Command::Reject(command) => command.run(context),
            Command::Apply(command) => command.run(context),
            Command::Artifacts(command) => command.run(context),
            Command::Grant(command) => command.run(context),
            Command::Revoke(command) => command.run(context),
            Command::Explain(command) => command.run(context),
            Command::Secret(command) => command.run(context),
            Command::Login(command) => command.run(context),
            Command::Schema(command) => command.run(context),
            Command::Journal(command) => command.run(context),
            Command::Backup(command) => command.run(context),
            Command::Restore(command) => command.run(context),
            Command::Plugin(command) => command.run(context),
            Command::Trust(command) => command.run(context),
            Command::Sync(command) => command.run(context),
            Command::Token(command) => command.run(context),
            Command::Mcp(command) => command.run(context),
            Command::Serve(command) => command.run(context),
            Command::Doctor(command) => command.run(context),
            Command::Model(command) => command.run(context),
            Command::Setup(command) => command.run(context),
            Command::Tray(command) => command.run(context),
            Command::Console(command) => command.run(context),
            Command::Helper(command) => command.run(context),
            Command::Manual(command) => command.run(context),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut Cli::<Command>::command(),
                    "tollgate",
                    &mut script,
                );
                output::write(&script)
            }
        }
    }
}

pub fn main() -> ExitCode {
    let (output, outcome) = match Cli::from_arguments() {
        Ok(cli) => {
            let expects_calls = matches!(
                cli.command,
                Command::Call(_) | Command::Run(_) | Command::Mcp(_)
            );
            let context = Context::new(Output::new(cli.json), cli.caller, expects_calls);
            (context.output, cli.command.run(&context))
        }
        Err(misuse) => {
            let output = Output::new(std::env::args_os().any(|word| word == "--json"));
            (output, Err(usage_error(misuse, output)))
        }
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    output.error(&error);
    ExitCode::from(match error.code.fault() {
        Fault::Failure => 1,
        Fault::Usage => 2,
        Fault::Refusal => 3,
    })
}

/// Help, the version, and a mistake made at a terminal are clap's to print.
fn usage_error(misuse: clap::Error, output: Output) -> Error {
    let is_help = misuse.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if is_help || !misuse.use_stderr() || output.talks_to_a_person() {
        misuse.exit();
    }
    let text = misuse.render().to_string();
    Error::new(Code::Usage, text.trim().trim_start_matches("error: "))
}
