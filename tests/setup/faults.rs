use std::fs;

use super::User;
use crate::harness::Outcome;
use crate::harness::postgres::Postgres;

#[track_caller]
fn check(client: &str, content: &[u8], words: &str) {
    let user = User::with(client, content);
    user.write("cursor", "{}");
    let outcome = user.setup(&["--yes"]);
    outcome.expect(2, "bad_config", words);
    outcome.expect(2, "bad_config", &user.file(client));
    assert!(!outcome.stderr.contains("hunter2"), "{outcome:?}");
    assert_eq!(fs::read(user.file(client)).unwrap(), content);
    assert!(user.text("cursor").contains("tollgate"));
}

#[test]
fn a_config_that_cannot_be_read_is_named_and_untouched_and_holds_up_no_other() {
    check(
        "claude-desktop",
        b"{\n  \"mcpServers\": {},\n}",
        "line 2, column 19",
    );
    check("claude-desktop", b"{ // mine\n}", "line 1, column 3");
    check("claude-code", b"[]", "one object");
    check("claude-code", b"\xff\xfe{\0}\0", "UTF-8");
    check("vscode", b"{\"servers\": []}", "its servers must be a map");
    check("codex", b"\nkey = \"hunter2", "line 2");
    check("vscode", "[".repeat(100_000).as_bytes(), "line 1");
}

#[test]
fn a_read_only_config_stays_so() {
    let user = User::with("cursor", "{}");
    let mut permissions = fs::metadata(user.file("cursor")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(user.file("cursor"), permissions).unwrap();
    user.setup(&["--yes"]).expect(2, "bad_config", "read-only");
    assert_eq!(user.text("cursor"), "{}");
}

#[test]
fn an_unknown_client_is_refused_with_the_known_ones() {
    User::new()
        .setup(&["emacs"])
        .expect(2, "usage", "claude-desktop, claude-code");
}

#[test]
fn no_client_is_connected_to_another_database_than_the_shell_has() {
    let (user, Some(postgres)) = (User::with("cursor", "{}"), Postgres::start()) else {
        return;
    };
    let url = postgres.url().replace('@', ":hunter2@");
    let setup = |flag: &str| {
        let mut command = user.command(&["--yes", flag]);
        Outcome::of(command.env("TOLLGATE_DATABASE_URL", &url))
    };
    for (config, words) in [
        (String::new(), "SQLite"),
        (format!("database_url = '{url}2'"), "differs"),
    ] {
        user.home.configure(&config);
        let refused = setup("--no-compile");
        refused.expect(2, "bad_config", words);
        refused.expect(2, "bad_config", "as database_url");
        assert!(!refused.stderr.contains("hunter2"), "{refused:?}");
        assert_eq!(user.text("cursor"), "{}");
    }

    user.home.configure(&format!("database_url = '{url}'"));
    setup("--no-compile").value();
    let connected = user.text("cursor");
    assert!(connected.contains("tollgate") && !connected.contains("hunter2"));
    user.home.configure("");
    setup("--undo").value();
    assert_eq!(user.text("cursor"), "{}");
}

#[test]
#[cfg(target_os = "linux")]
fn no_server_is_installed_on_another_database_than_the_shell_has() {
    let (home, Some(postgres)) = (crate::harness::Home::new(), Postgres::start()) else {
        return;
    };
    let dry_run = || {
        let mut command = home.command(&["call", "ledgrrr_install_plan"]);
        for variable in [
            "HOME",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "XDG_RUNTIME_DIR",
        ] {
            command.env(variable, home.folder());
        }
        let bus = format!("unix:path={}", home.file("bus"));
        command.env("DBUS_SESSION_BUS_ADDRESS", bus).env("PATH", "");
        Outcome::of(command.env("TOLLGATE_DATABASE_URL", postgres.url()))
    };
    let refusal = dry_run().expect_error("bad_config");
    assert!(refusal.to_string().contains("as database_url"), "{refusal}");
    home.configure(&format!("database_url = '{}'", postgres.url()));
    assert_eq!(dry_run().value()["privilege"], "user");
}
