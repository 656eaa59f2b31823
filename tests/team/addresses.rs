//! A `database_url` reaches what libpq reaches by it, with `psql` as the judge.

use std::fs;
use std::process::Command;

use crate::harness::postgres::Postgres;
use crate::harness::{Home, Outcome, peers};

const RULES: &str = "\
hostssl all plain all reject
host all guarded all scram-sha-256
host all all all trust
local all all trust
";

/// A server with TLS. Its certificate is of version 1, unless OpenSSL is 3.2 or later.
fn start() -> Option<Postgres> {
    peers::is_there("openssl", &["version"]).then_some(())?;
    let mut postgres = Postgres::start()?;
    for sql in [
        "CREATE ROLE plain SUPERUSER LOGIN",
        "CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'p@ss'",
        r#"CREATE DATABASE "a&b+c""#,
    ] {
        Postgres::ask(&postgres.url(), sql);
    }
    for words in [
        "req -new -newkey rsa:2048 -nodes -keyout server.key -out server.csr -subj /CN=localhost",
        "x509 -req -in server.csr -signkey server.key -out server.crt",
    ] {
        let mut openssl = Command::new("openssl");
        Outcome::of(openssl.args(words.split(' ')).current_dir(postgres.data())).text();
    }
    fs::write(postgres.data().join("pg_hba.conf"), RULES).unwrap();
    postgres.crash();
    postgres.resume(&["--ssl=on"]);
    Some(postgres)
}

#[test]
fn a_url_connects_if_it_does_so_for_libpq_and_a_wrong_one_is_no_outage() {
    let (home, Some(postgres)) = (Home::new(), start()) else {
        return;
    };
    let (usual, port) = (postgres.url(), postgres.port);
    let with = |query: &str| format!("{usual}?{query}");
    let by = |login: &str| usual.replace("tollgate@", &format!("{login}@"));
    let hostless = |query: &str| format!("postgres:///postgres?user=tollgate&port={port}&{query}");
    let (nowhere, data) = (home.file("nowhere"), postgres.data().display().to_string());
    let outcomes = |url: &str, password: Option<&str>| {
        let mut psql = home.program("psql");
        psql.args([url, "--no-psqlrc", "--no-password", "--command=SELECT 1"]);
        let mut tollgate = home.command(&["plans"]);
        tollgate.env("TOLLGATE_DATABASE_URL", url);
        [psql, tollgate].map(|mut command| {
            command.env("HOME", home.folder()).env_remove("PGPASSWORD");
            Outcome::of(command.envs(password.map(|it| ("PGPASSWORD", it))))
        })
    };

    for url in [
        usual.clone(),
        format!("postgres://tollgate@127.0.0.1/postgres?port={port}"),
        format!("postgres://tollgate@127.0.0.1:{port}/a&b+c"),
        hostless(&format!("host={nowhere},127.0.0.1")),
        hostless("hostaddr=127.0.0.1&sslmode=require"),
        by("plain"),
        by("guarded:"),
        with("sslmode=require&sslnegotiation=direct"),
        with(&format!("sslmode=disable&sslrootcert={nowhere}")),
        with("target_session_attrs=primary&gssencmode=disable&connect_timeout=0"),
    ] {
        for outcome in outcomes(&url, Some("p@ss")) {
            assert_eq!(outcome.status, Some(0), "{url}: {outcome:?}");
        }
    }
    for (url, code, words) in [
        (
            with(&format!("host={nowhere}")),
            "database_away",
            "connecting",
        ),
        (
            with(&format!("port={port},{port}")),
            "bad_config",
            "one port",
        ),
        (by("guarded"), "bad_config", "password missing"),
        (by("plain") + "?requiressl=1", "bad_config", "pg_hba.conf"),
        (with("sslnegotiation=direct"), "bad_config", "needs sslmode"),
        (
            with(&format!(
                "sslmode=verify-full&sslrootcert={data}/server.crt"
            )),
            "bad_config",
            "subjectAltName",
        ),
    ] {
        let [of_psql, of_tollgate] = outcomes(&url, None);
        assert_ne!(of_psql.status, Some(0), "{url}");
        let message = of_tollgate.expect_error(code)["message"].to_string();
        assert!(message.contains(words), "{url}: {message}");
    }
}
