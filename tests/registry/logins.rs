//! Docker's stored credentials, tokens, TLS and proxies.

use serde_json::json;

use super::distribution::{PASSWORD, Registry, USER, encoded_login, log_in};
use super::front::{Front, response};
use crate::harness::bundles::manifest;
use crate::harness::{Home, Outcome, peers};

#[test]
fn a_private_registry_takes_dockers_stored_login() {
    let Some(registry) = Registry::with_password() else {
        return;
    };
    let (home, notes) = (Home::trusting("acme"), registry.at("notes"));
    let file = home.release(&manifest("1.0.0"), "acme");
    let commands: [&[&str]; 3] = [
        &["plugin", "push", &file, &notes],
        &["plugin", "search", &registry.host],
        &["plugin", "install", &notes, "--yes"],
    ];
    let advice = format!("docker login {}", registry.host);
    for words in commands {
        home.run(words).expect(1, "registry_denied", &advice);
    }
    log_in(&home, &registry.host, "battery staple");
    for words in commands {
        let refusal = home.run(words);
        refusal.expect(1, "registry_denied", "did not accept Docker's login");
    }
    log_in(&home, &registry.host, PASSWORD);
    for words in commands {
        assert!(home.run(words).text().contains("notes:1.0.0"));
    }
    let journal = json!(home.journal()).to_string();
    assert!(!journal.contains(PASSWORD) && !journal.contains(&encoded_login(PASSWORD)));
}

#[cfg(unix)]
#[test]
fn a_login_may_come_from_a_credential_helper() {
    let Some(registry) = Registry::with_password() else {
        return;
    };
    let (home, notes) = (Home::trusting("acme"), registry.at("notes"));
    let answer = json!({ "Username": USER, "Secret": PASSWORD });
    // The helper is the shell itself, which runs the script `get`: a program that was just written
    // can be busy while other tests start processes.
    std::os::unix::fs::symlink("/bin/sh", home.file("docker-credential-vault")).unwrap();
    let host = &registry.host;
    let script = format!("read host; [ \"$host\" = {host} ] && echo '{answer}'");
    home.write("get", script);
    home.write("docker/config.json", r#"{"credsStore":"vault"}"#);
    let run = |words: &[&str]| Outcome::of(home.command(words).env("PATH", home.folder()));

    let file = home.release(&manifest("1.0.0"), "acme");
    let pinned = &run(&["plugin", "push", &file, &notes]).value()["reference"];
    let installed = run(&["plugin", "install", &notes, "--yes"]).value();
    assert_eq!(installed["source"], *pinned);
}

/// As hosted registries do: each request needs a token for its scope, and only pulling is public.
fn by_token(host: &str, head: &str) -> Option<String> {
    let head = percent_encoding::percent_decode_str(head).decode_utf8_lossy();
    let mut words = head.split(' ');
    let (method, path) = (words.next()?, words.next()?);
    if let Some((_, query)) = path.split_once("/token?") {
        let scope = query.split('&').find_map(|it| it.strip_prefix("scope="))?;
        let is_allowed = scope.ends_with(":pull") || head.contains(&encoded_login(PASSWORD));
        return Some(match is_allowed {
            true => response("200 OK", "", &json!({ "token": scope }).to_string()),
            false => response("401 Unauthorized", "", ""),
        });
    }
    let scope = match method {
        _ if path.starts_with("/v2/_catalog") => "registry:catalog:*",
        "GET" | "HEAD" => "repository:notes:pull",
        _ => "repository:notes:pull,push",
    };
    let challenge = format!(
        "WWW-Authenticate: Bearer realm=\"http://{host}/token\",service=\"tests\",scope=\"{scope}\"\r\n"
    );
    let has_token = head.contains(&format!("Bearer {scope}"));
    (!has_token).then(|| response("401 Unauthorized", &challenge, ""))
}

#[test]
fn a_registry_that_hands_out_tokens_is_pushed_to_with_a_login_and_pulled_from_without() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let (front, author) = (Front::start(&registry.host, by_token), &registry.author);
    let notes = format!("{}/notes", front.host);
    let file = author.release(&manifest("1.0.0"), "acme");
    let push = || author.run(&["plugin", "push", &file, &notes]);
    push().expect(1, "registry_denied", "docker login");
    log_in(author, &front.host, PASSWORD);
    let pinned = &push().value()["reference"];
    let search = |home: &Home, place: &str| home.run(&["plugin", "search", place]);
    assert!(search(author, &front.host).text().contains("notes:1.0.0"));

    let home = Home::trusting("acme");
    assert_eq!(home.install(&notes)["source"], *pinned);
    search(&home, &front.host).expect(1, "registry_denied", "To look up one repository");
    assert!(search(&home, &notes).text().contains("notes:1.0.0"));
}

#[test]
fn a_layer_is_followed_to_other_storage_and_the_login_is_not() {
    let Some(registry) = Registry::with_password() else {
        return;
    };
    log_in(&registry.author, &registry.host, PASSWORD);
    registry.publish(&manifest("1.0.0"), "notes");
    let mirror = Registry::start().unwrap();
    mirror.publish(&manifest("1.0.0"), "notes");
    let storage = Front::start(&mirror.host, |_, _| None);
    let elsewhere = storage.host.clone();
    let front = Front::start(&registry.host, move |_, head| {
        let path = head.split(' ').nth(1).filter(|it| it.contains("/blobs/"))?;
        let location = format!("Location: http://{elsewhere}{path}\r\n");
        Some(response("307 Temporary Redirect", &location, ""))
    });

    let home = Home::trusting("acme");
    log_in(&home, &front.host, PASSWORD);
    home.install(&format!("{}/notes", front.host));
    let heads = storage.heads.lock();
    assert!(heads.len() == 1 && !heads[0].contains(&encoded_login(PASSWORD)));
}

#[test]
fn a_registry_on_loopback_is_never_reached_by_way_of_a_proxy() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let (home, proxy) = (Home::trusting("acme"), Front::closed());
    let (file, notes) = (
        home.release(&manifest("1.0.0"), "acme"),
        registry.at("notes"),
    );
    for words in [["push", &file, &notes], ["install", &notes, "--yes"]] {
        let mut command = home.command(&["plugin"]);
        command.env("HTTP_PROXY", format!("http://{}", proxy.host));
        command.env_remove("NO_PROXY").env_remove("no_proxy");
        Outcome::of(command.args(words)).value();
    }
    assert_eq!(*proxy.heads.lock(), [""; 0]);
}

#[test]
fn over_https_the_certificate_must_be_trusted() {
    if !cfg!(target_os = "linux") || !peers::is_there("openssl", &["version"]) {
        return;
    }
    let Some(registry) = Registry::configured(|author, config| {
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
            -keyout tls.key -out tls.crt";
        Outcome::of(author.program("openssl").args(request.split_whitespace())).text();
        config["http"]["tls"] = json!({ "certificate": "tls.crt", "key": "tls.key" });
    }) else {
        return;
    };
    let home = Home::trusting("acme");
    let file = home.release(&manifest("1.0.0"), "acme");
    let notes = format!("https://{}", registry.at("notes"));
    for words in [["push", &file, &notes], ["install", &notes, "--yes"]] {
        let mut command = home.command(&["plugin"]);
        Outcome::of(command.args(words)).expect(1, "registry_unreachable", "certificate");
        Outcome::of(command.env("SSL_CERT_FILE", registry.author.file("tls.crt"))).value();
    }
}
