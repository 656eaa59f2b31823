//! `ledgrrr_open_tray` and `tollgate tray`.

use super::account::{Account, PROGRAM};
use super::panel::{Panel, start_bus};
use crate::harness::{Process, eventually, http_client};

/// Waits until the browser has been given so many links, and gives the last.
fn link(account: &Account, count: usize) -> String {
    eventually(|| {
        account
            .read("links")
            .lines()
            .nth(count - 1)
            .map(str::to_owned)
    })
}

#[test]
fn the_icon_shows_the_plans_that_wait_and_opens_the_console() {
    let account = Account::new();
    let Some(_bus) = start_bus(&account) else {
        return;
    };
    let panel = Panel::start(&account);
    let opened = account.call("open_tray", &[]).value();
    assert_eq!(opened["tray"]["state"], "running");
    let icon = panel.new_icon().unwrap();
    icon.item("No plan waits for approval");
    let calm = icon.property("IconPixmap");

    let asked = account.run(&["call", "ledgrrr_start_service", "--as", "agent"]);
    icon.item("1 plan waits for approval");
    assert_eq!(icon.property("Status"), "NeedsAttention");
    assert_ne!(icon.property("IconPixmap"), calm);

    icon.choose("agent asks for ledgrrr__start__service.start");
    let first = link(&account, 1);
    let (console, _code) = first.split_once("#login=").unwrap();
    let mut page = http_client().get(console).call().unwrap();
    assert_eq!(page.status(), 200);
    assert!(
        page.body_mut()
            .read_to_string()
            .unwrap()
            .contains("Tollgate")
    );
    icon.click();
    assert_ne!(link(&account, 2), first);

    account.run(&["reject", &asked.expect_plan()]).text();
    icon.item("No plan waits for approval");
    assert_eq!(icon.property("Status"), "Active");
    icon.choose("Quit");
    account.wait_until("tray", "absent");
}

#[test]
fn a_home_has_one_icon_which_a_second_opening_raises_and_an_uninstall_closes() {
    let account = Account::new();
    let Some(_bus) = start_bus(&account) else {
        return;
    };
    let panel = Panel::start(&account);
    let installed = account.call("install_desktop", &[]).value();
    let url = installed["service"]["url"].as_str().unwrap();
    let icon = panel.new_icon().unwrap();
    icon.item(&format!("The server runs at {url}"));

    let raised = account.call("open_tray", &[]).value();
    assert_eq!(raised["tray"], installed["tray"]);
    assert!(link(&account, 1).starts_with(url));
    assert!(!raised.to_string().contains("#login"));
    account.run(&["tray"]).text();
    link(&account, 2);
    assert!(panel.new_icon().is_none());

    let removed = account.call("uninstall", &[]).value();
    assert_eq!(removed["tray"]["state"], "absent");
}

#[test]
fn a_raise_that_opens_no_browser_says_so_to_its_caller_and_in_the_menu() {
    let account = Account::new();
    let Some(_bus) = start_bus(&account) else {
        return;
    };
    let panel = Panel::start(&account);
    account.call("open_tray", &[]).value();
    std::fs::remove_file(account.path("bin/browser")).unwrap();
    let problem = "no browser could be opened. Set BROWSER to its command.";
    account.call("open_tray", &[]).expect(1, "io", problem);
    panel.new_icon().unwrap().item(problem);
}

#[test]
fn at_login_the_icon_waits_for_the_panel_and_it_ends_with_the_session() {
    let account = Account::new();
    let Some(bus) = start_bus(&account) else {
        return;
    };
    let mut tray = Process::start(&mut account.program(PROGRAM, &["tray", "--wait"]));
    account.wait_until("tray", "hidden");
    let panel = Panel::start(&account);
    assert_eq!(eventually(|| panel.new_icon()).property("Id"), "tollgate");
    account.wait_until("tray", "running");
    drop(bus);
    assert!(eventually(|| tray.child.try_wait().unwrap()).success());
}

#[test]
fn where_no_icon_can_be_shown_the_cause_is_named() {
    let account = Account::new();
    let outcome = account.call("open_tray", &[]);
    outcome.expect(1, "no_tray", "no desktop session");
    let Some(_bus) = start_bus(&account) else {
        return;
    };
    let outcome = account.call("open_tray", &[]);
    outcome.expect(1, "no_tray", "AppIndicator");
    account
        .run(&["tray"])
        .expect(1, "not_found", "AppIndicator");
}

#[test]
fn an_agent_cannot_open_the_console_by_the_tray_without_approval() {
    let account = Account::new();
    let outcome = account.run(&["tray", "--console", "--as", "agent"]);
    outcome.expect_error("operator_only");
    let Some(_bus) = start_bus(&account) else {
        return;
    };
    let panel = Panel::start(&account);
    let outcome = account.run(&["call", "ledgrrr_open_tray", "--as", "agent"]);
    outcome.expect_plan();
    assert!(panel.new_icon().is_none());
}
