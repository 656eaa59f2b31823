//! Pages that hold too much, in a real Chromium.

use serde_json::{Value, json};

use super::capped::Capped;
use crate::harness::{eventually, peers};
use crate::network::web::{Web, reply};

/// An agent whose browser may reach a site where `/KIND/COUNT` has so many things of a kind.
fn visitor() -> Option<(Capped, Web)> {
    peers::is_there("chromium", &["--version"]).then_some(())?;
    let site = Web::start(|heard| {
        let (kind, count) = heard.target()[1..].split_once('/').unwrap_or_default();
        let thing = |number| match kind {
            "frames" => {
                format!("<iframe id=n{number} width=9 height=9 srcdoc='Frame {number}.'></iframe>")
            }
            "downloads" => format!("<a href=/file/{number} download>File {number}</a>"),
            "lines" => format!("<script>console.log('Line {number}')</script>"),
            _ => format!("<h1 id=n{number}>{number}</h1>"),
        };
        let things = match kind {
            "pixels" => {
                format!("<body style='margin:0;height:{count}px'><input type=file multiple>")
            }
            _ => String::from_iter((1..=count.parse().unwrap_or(0)).map(thing)),
        };
        reply("200 OK", "Content-Type: text/html\r\n", &things)
    });
    let agent = Capped::built_in(|_| {})?;
    agent
        .run(&["grant", "browser", "--origin", &site.url])
        .text();
    Some((agent, site))
}

fn snapshot_of(agent: &mut Capped, site: &Web, kind: &str, count: usize) -> Value {
    agent.allows(
        "browser.open",
        json!({ "url": format!("{}/{kind}/{count}", site.url) }),
    );
    let last = format!("#n{count}");
    agent.allows("browser.wait", json!({ "selector": last, "seconds": 100 }));
    agent.allows("browser.snapshot", json!({}))
}

#[test]
fn a_snapshot_reads_64_frames_and_50000_nodes_and_gives_30000_characters() {
    let Some((mut agent, site)) = visitor() else {
        return;
    };
    assert_eq!(
        snapshot_of(&mut agent, &site, "frames", 64)["truncated"],
        Value::Null
    );
    assert_eq!(
        snapshot_of(&mut agent, &site, "frames", 65)["truncated"],
        true
    );

    let long = snapshot_of(&mut agent, &site, "headings", 50_001);
    assert_eq!(long["truncated"], true);
    let shown = long["outline"].as_str().unwrap().len();
    assert!(
        (29_900..=30_000).contains(&shown) && long["next_offset"].is_u64(),
        "{shown}"
    );
}

#[test]
fn a_browser_has_at_most_32_tabs_and_16_waiting_downloads() {
    let Some((mut agent, site)) = visitor() else {
        return;
    };
    let page = json!({ "url": format!("{}/downloads/17", site.url) });
    agent.allows("browser.open", page.clone());
    for number in 1..=17 {
        agent.allows(
            "browser.click",
            json!({ "selector": format!("[href='/file/{number}']") }),
        );
        // Chromium drops a page's downloads past ten in a second.
        std::thread::sleep(std::time::Duration::from_millis(150));
    }
    for _ in 1..32 {
        agent.allows("browser.open", page.clone());
    }
    agent.refuses("browser.open", page, "limit_exceeded", "32 tabs");
    for _ in 0..16 {
        agent.allows("browser.download", json!({}));
    }
    agent.refuses(
        "browser.download",
        json!({}),
        "not_found",
        "no download waits",
    );
}

#[test]
fn a_browser_keeps_500_console_lines_uploads_64_files_and_pictures_16384_pixels() {
    let Some((mut agent, site)) = visitor() else {
        return;
    };
    let page = |path| json!({ "url": format!("{}/{path}", site.url) });
    agent.allows("browser.open", page("lines/501"));
    let mut lines = Vec::new();
    eventually(|| {
        let console = agent.allows("browser.console", json!({}));
        lines = console["messages"].as_array().unwrap().clone();
        (lines.iter().any(|it| it["text"] == "Line 501")).then_some(())
    });
    assert_eq!(lines.len(), 500);

    agent.allows("browser.navigate", page("pixels/16385"));
    agent.allows(
        "browser.wait",
        json!({ "selector": "input", "seconds": 100 }),
    );
    let whole = json!({ "full_page": true });
    agent.refuses(
        "browser.screenshot",
        whole,
        "limit_exceeded",
        "at most 16384",
    );

    agent.run(&["grant", "browser", "--read", "."]).text();
    let file = agent.home.write("note.txt", "");
    let files = |count| json!({ "selector": "input", "paths": vec![&file; count] });
    agent.stops_at(
        64,
        "browser.upload",
        files,
        ("invalid_arguments", "64 items"),
    );
}
