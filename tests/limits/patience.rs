//! Times that have no setting. None is measured: a file is made old, or a server stays silent.

use std::fs::{self, File};
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::capped::{self, Capped};
use crate::harness::{Home, Outcome, Server};
use crate::network::web::{Web, reply};

#[test]
fn a_consoles_link_lasts_five_minutes() {
    let home = Home::new();
    let server = Server::start(&home);
    let log_in_after = |seconds| {
        let link = home.run(&["console", "--no-browser"]).value()["url"].take();
        // A link is as old as its code's file. The one with an extension is the console's own.
        for file in fs::read_dir(home.path().join("consoles")).unwrap() {
            let path = file.unwrap().path();
            if path.extension().is_none() {
                let made = SystemTime::now() - Duration::from_secs(seconds);
                File::open(path).unwrap().set_modified(made).unwrap();
            }
        }
        let login = json!({ "code": link.as_str().unwrap().split_once("#login=").unwrap().1 });
        server.ask_with("", "POST", "/console/login", login.to_string().as_bytes())
    };
    let (status, refusal) = log_in_after(5 * 60 + 1);
    assert_eq!(status, 401);
    assert!(refusal.to_string().contains("five minutes"), "{refusal}");
    assert_eq!(log_in_after(3 * 60).0, 200);
}

#[test]
fn a_registry_is_asked_three_times_and_not_waited_for_past_5_seconds() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    let requests_if_told = |seconds: u32| {
        let wait = format!("Retry-After: {seconds}\r\n");
        let registry = Web::start(move |_| reply("429 Too Many Requests", &wait, ""));
        let source = format!("127.0.0.1:{}/notes", registry.port);
        let mut install = capped::command(&home, &["plugin", "install", &source, "--yes"]);
        Outcome::of(&mut install).expect(1, "registry_unreachable", "HTTP 429");
        registry.heard().len()
    };
    assert_eq!([0, 6].map(requests_if_told), [3, 1]);
}

#[test]
fn a_webhook_that_never_answers_is_given_up_and_the_plan_waits() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let hook = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = hook.local_addr().unwrap();
    agent.configure(&format!("[approval]\nwebhook = 'http://{address}/hook'"));
    agent.run(&["grant", "gauge", "--write", "."]).value();
    let change = json!({ "folder": agent.home.file("out"), "files": 1, "bytes": 0 });
    agent.refuses("gauge.scatter", change, "approval_required", "");

    hook.set_nonblocking(true).unwrap();
    assert_eq!(hook.incoming().map_while(Result::ok).count(), 1);
}
