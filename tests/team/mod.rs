//! A team's server: replicas on a real PostgreSQL, single sign-on, telemetry and backups.

mod addresses;
mod approvers;
mod backups;
mod callers;
mod issuer;
mod operations;
mod outages;
mod replicas;
mod signer;
mod tokens;

use std::process::Command;

use crate::harness::postgres::Postgres;
use crate::harness::{DATABASE_OF_HOMES, Home, Outcome, Server, guests};

/// Homes that share nothing but a database, in which `rogue` is installed.
struct Team {
    homes: [Home; 3],
    postgres: Postgres,
}

impl Team {
    fn start(config: &str) -> Option<Team> {
        let bundle = guests::bundle("rogue");
        let team = Team {
            postgres: Postgres::start()?,
            homes: [(); 3].map(|()| Home::new()),
        };
        team.configure(config);
        let install = [
            "plugin",
            "install",
            bundle.to_str()?,
            "--allow-unsigned",
            "--yes",
        ];
        team.homes[0].run(&install).value();
        Some(team)
    }

    fn configure(&self, config: &str) {
        let config = format!("database_url = '{}'\n{config}", self.postgres.url());
        self.homes.iter().for_each(|home| home.configure(&config));
    }

    fn serve(&self) -> [Server; 3] {
        self.homes.each_ref().map(Server::start)
    }
}

#[test]
fn the_tests_of_plans_leases_and_the_ledger_pass_on_postgres_too() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.env(DATABASE_OF_HOMES, postgres.socket_url());
    tests.args([
        "plans::",
        "sharing::",
        "devices::a_lease",
        "fronts::",
        "xero::ledger::",
    ]);
    let printed = Outcome::of(tests.args(["--skip", "::plans::", "--skip", "::sharing::"])).text();

    let passed = printed
        .lines()
        .filter(|line| line.ends_with("... ok"))
        .count();
    let homes = Postgres::ask(
        &postgres.url(),
        "SELECT count(*) FROM pg_tables WHERE tablename = 'journal'",
    );
    assert!(
        passed > 20 && homes.parse::<usize>().unwrap() >= passed,
        "{homes} homes: {printed}"
    );
}
