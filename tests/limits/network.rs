//! Requests and messages, with servers on loopback.

use std::net::TcpListener;

use serde_json::json;

use super::capped::Capped;
use super::{KIB, MIB};
use crate::network::web::{Web, reply};

const REFUSAL: (&str, &str) = ("limit_exceeded", "http_body_mib = 1");

pub fn courier_for(origin: &str) -> Option<Capped> {
    let agent = Capped::with_plugin("courier")?;
    agent.configure("http_body_mib = 1\n[callers.agent]\npre_approved = ['courier.*']");
    agent.run(&["grant", "courier", "--origin", origin]).value();
    Some(agent)
}

#[test]
fn the_body_of_a_request_or_reply_is_bounded() {
    let web = Web::start(|it| reply("200 OK", "", &" ".repeat(it.target()[1..].parse().unwrap())));
    let Some(mut agent) = courier_for(&web.url) else {
        return;
    };
    let fetch = |bytes| json!({ "url": format!("{}/{bytes}", web.url) });
    agent.stops_at(MIB, "courier.join", fetch, REFUSAL);

    let url = format!("{}/0", web.url);
    let post =
        |bytes| json!({ "planned": { "url": url, "method": "POST", "body": "x".repeat(bytes) } });
    agent.stops_at(MIB, "courier.change", post, REFUSAL);
    let sent = web.heard().into_iter().map(|it| it.bytes.len());
    assert_eq!(Vec::from_iter(sent), [0, 0, MIB]);
}

#[test]
fn a_websocket_message_is_bounded_each_way() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let Some(mut agent) = courier_for(&format!("http://{address}")) else {
        return;
    };
    // Each message is answered with as many bytes as it names. Only three can come.
    let server = std::thread::spawn(move || {
        let mut sizes = Vec::new();
        while sizes.len() < 3 {
            let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            if let Ok(tungstenite::Message::Text(text)) = socket.read() {
                sizes.push(text.len());
                let _ = socket.send("x".repeat(text.parse().unwrap_or(1)).into());
            }
        }
        sizes
    });
    let say =
        |body: String| json!({ "planned": { "url": format!("ws://{address}"), "body": body } });
    agent.stops_at(MIB, "courier.speak", |it| say("x".repeat(it)), REFUSAL);
    agent.stops_at(MIB, "courier.speak", |it| say(it.to_string()), REFUSAL);
    assert_eq!(server.join().unwrap(), [MIB, 7, 7]);
}

#[test]
fn a_request_has_a_url_of_16_kib_and_32_kib_of_headers_and_follows_5_redirects() {
    let web = Web::start(|it| match it.target()[1..].parse::<usize>() {
        Ok(left @ 1..) => reply("302 Found", &format!("Location: /{}\r\n", left - 1), ""),
        _ => reply("200 OK", "", ""),
    });
    let Some(mut agent) = courier_for(&web.url) else {
        return;
    };
    let root = format!("{}/", web.url);
    let url = |bytes| json!({ "url": format!("{root:x<bytes$}") });
    agent.stops_at(16 * KIB, "courier.join", url, ("bad_arguments", "16 KiB"));
    let headers = |bytes: usize| json!({ "url": root, "headers": { "x": "y".repeat(bytes - 1) } });
    agent.stops_at(
        32 * KIB,
        "courier.join",
        headers,
        ("bad_arguments", "32 KiB"),
    );
    assert_eq!(web.heard().len(), 2);

    let redirects = |count| json!({ "url": format!("{root}{count}") });
    agent.stops_at(
        5,
        "courier.join",
        redirects,
        ("too_many_redirects", "5 times"),
    );
}
