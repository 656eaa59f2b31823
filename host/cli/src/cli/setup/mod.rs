//! `setup`, and what else connects a client.

mod change;
mod clients;
mod edit;
mod file;
mod loan;
mod receipts;
mod server;
mod syntax;

use clap::{Args, ValueEnum};
use serde_json::json;
use tollgate_gate::admin::Admin;
use tollgate_gate::policy::wording::{counted, listed};
use tollgate_gate::policy::{Code, Error, PluginName, Result};

use self::change::{Change, Review, Run, State};
use self::clients::{Client, Place};
pub use self::loan::Lending;
use self::receipts::Receipts;
use self::server::Server;
use super::Context;
use super::consent::Asking;
use super::plugin::compile::{Compiled, compile};

/// Connect the MCP clients on this machine, and compile the plugins
///
/// It shows the change to each client's config and asks first. All else in those files stays as it
/// is, comments included.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate setup
  tollgate setup cursor codex --plan
  tollgate setup --undo")]
pub struct Setup {
    /// The clients. By default, all that are found
    #[arg(value_name = "CLIENT", ignore_case = true, value_delimiter = ',')]
    clients: Vec<Client>,
    /// Take back what setup did
    #[arg(long)]
    undo: bool,
    /// Show the changes, and make none
    #[arg(long, alias = "dry-run", conflicts_with = "yes")]
    plan: bool,
    /// Leave each plugin to be compiled at its first call
    #[arg(long)]
    no_compile: bool,
    #[command(flatten)]
    asking: Asking,
}

impl Setup {
    pub fn run(self, context: &Context) -> Result<()> {
        let session = context.session()?;
        let admin = session.admin(if self.undo { "setup --undo" } else { "setup" })?;
        if !self.undo {
            tollgate_service::check_database(session.gate().home(), "clients")?;
        }
        let run = Run {
            server: Server::of(session.gate())?,
            receipts: Receipts::open(session.gate().home())?,
            is_undoing: self.undo,
        };
        let (changes, unseen) = self.change(run, &admin)?;

        let Compiled {
            names: compiled,
            failure,
        } = match self.plan || self.undo || self.no_compile {
            true => Compiled::default(),
            false => {
                let all = admin.installed()?;
                let is_enabled =
                    |name: &PluginName| all.iter().any(|it| it.name == *name && it.enabled);
                compile(context, &admin, is_enabled)?
            }
        };
        let view = json!({ "clients": changes, "compiled": compiled });
        (context.output).print_as(&view, || unseen + &self.report(&changes, &compiled))?;
        let failed = changes.iter().filter(|it| it.state == State::Failed);
        let problems = String::from_iter(failed.map(|it| it.summary() + "\n"));
        if !problems.is_empty() {
            let message = format!("{problems}Mend that, and run the command again.");
            return Err(Error::new(Code::BadConfig, message));
        }
        failure.map_or(Ok(()), Err)
    }

    /// Each config's outcome, and the changes if the operator has not just read them. One that fails
    /// does not hold up the others.
    fn change(&self, mut run: Run, admin: &Admin<'_>) -> Result<(Vec<Change>, String)> {
        let places = self.places()?;
        let is_named = !self.clients.is_empty();
        let plan = |(client, place): &(Client, Place)| run.plan(*client, place, is_named);
        let mut changes = Vec::from_iter(places.iter().map(plan));
        let planned = changes.iter().filter(|it| it.state == State::Planned);
        let review = Review {
            clients: planned.collect(),
        };
        if review.clients.is_empty() {
            return Ok((changes, String::new()));
        }
        if !self.plan {
            (self.asking).watched("setup", |_, consent| admin.agree_to(&review, consent))?;
        }
        let unseen = self.asking.unseen(&review);
        for (change, (_, place)) in changes.iter_mut().zip(&places) {
            if change.state == State::Planned && !self.plan {
                run.apply(change, &place.file);
            }
        }
        Ok((changes, unseen))
    }

    /// For each chosen client the places that are in use, or else its usual one.
    fn places(&self) -> Result<Vec<(Client, Place)>> {
        let is_chosen = |it: &&Client| self.clients.is_empty() || self.clients.contains(it);
        let mut all = Vec::new();
        for client in Client::value_variants().iter().filter(is_chosen) {
            let mut places = client.places()?;
            match places.iter().any(Place::is_in_use) {
                true => places.retain(Place::is_in_use),
                false => places.truncate(1),
            }
            all.extend(places.into_iter().map(|place| (*client, place)));
        }
        Ok(all)
    }

    fn report(&self, changes: &[Change], compiled: &[PluginName]) -> String {
        let told = |it: &&Change| !matches!(it.state, State::Planned | State::Failed);
        let mut lines = Vec::from_iter(changes.iter().filter(told).map(Change::summary));
        if !compiled.is_empty() {
            let plugins = counted(compiled.len(), "plugin is", "plugins are");
            lines.push(format!("{plugins} compiled."));
        }
        let changed = changes.iter().filter(|it| it.state == State::Changed);
        let mut titles = Vec::from_iter(changed.map(|it| it.client.title()));
        titles.dedup();
        if self.plan {
            lines.push("\nNothing was changed.".to_owned());
        } else if !titles.is_empty() {
            lines.push(format!("\nNow restart {}.", listed(titles)));
            lines.extend((!self.undo).then(|| NEXT_STEPS.to_owned()));
        } else if !self.undo && changes.iter().all(|it| it.state == State::NotFound) {
            lines.push(NONE_FOUND.to_owned());
        }
        lines.join("\n").trim_start().to_owned()
    }
}

const NEXT_STEPS: &str = "\
To let a plugin read a folder: tollgate grant PLUGIN --read FOLDER
To take this back: tollgate setup --undo";

const NONE_FOUND: &str = "
A client is found once it has been started. To connect one all the same: tollgate setup CLIENT";
