//! The cache, a client's config and the console's journal. The large files here are sparse.

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::capped;
use crate::harness::bundles::{packed, renamed, with_section};
use crate::harness::{Home, Outcome, Server};

#[test]
fn the_cache_holds_at_most_4_gib() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    let cache = home.path().with_file_name("cache");
    let run = |words: &[&str]| {
        Outcome::of(capped::command(&home, words).env("TOLLGATE_CACHE", &cache)).value()
    };
    let install = |name: &str| {
        let file = home.write("notes.wasm", with_section(packed(&renamed(name)), name, ""));
        run(&["plugin", "install", &file, "--allow-unsigned", "--yes"]);
    };
    let sizes = || {
        let entries = walkdir::WalkDir::new(&cache)
            .into_iter()
            .map(Result::unwrap);
        let files = entries.filter(|it| it.file_type().is_file());
        files.map(|it| -> (u64, PathBuf) { (it.metadata().unwrap().len(), it.into_path()) })
    };
    install("diary");
    let grown = File::options()
        .write(true)
        .open(sizes().max().unwrap().1)
        .unwrap();
    grown.set_len(4 << 30).unwrap();
    grown.set_modified(std::time::UNIX_EPOCH).unwrap();

    install("jotter");
    assert!(sizes().map(|(bytes, _)| bytes).sum::<u64>() < 4 << 30);
    assert_eq!(run(&["call", "diary.recall"]), json!({}));
}

#[test]
fn a_compile_clears_away_what_was_left_half_written_over_an_hour_ago() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    let cache = home.path().with_file_name("cache");
    let compiled = cache.join("compiled");
    let mut private = fs::DirBuilder::new();
    private
        .recursive(true)
        .mode(0o700)
        .create(&compiled)
        .unwrap();
    let files = [
        (".tmpAbandoned", 3601),
        (".tmpBeingWritten", 3000),
        ("other.cwasm", 3601),
        ("other.sum", 3601),
        ("other.lock", 3601),
    ];
    for (name, seconds) in files {
        let written = SystemTime::now() - Duration::from_secs(seconds);
        let file = File::create(compiled.join(name)).unwrap();
        file.set_modified(written).unwrap();
    }
    let bundle = home.write("notes.wasm", packed(&renamed("diary")));
    let words = ["plugin", "install", &bundle, "--allow-unsigned", "--yes"];
    Outcome::of(capped::command(&home, &words).env("TOLLGATE_CACHE", &cache)).value();
    let remaining = files.map(|(name, _)| compiled.join(name).exists());
    assert_eq!(remaining, [false, true, true, true, true]);
}

#[test]
fn setup_leaves_a_config_of_over_64_mib_alone() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    let config = home.write(".cursor/mcp.json", "{}");
    let longer = (64 << 20) + 1;
    File::options()
        .write(true)
        .open(&config)
        .unwrap()
        .set_len(longer)
        .unwrap();
    let mut setup = capped::command(&home, &["setup", "cursor", "--yes", "--no-compile"]);
    setup
        .env("HOME", home.folder())
        .env("XDG_CONFIG_HOME", home.file(".config"));
    Outcome::of(&mut setup).expect(2, "bad_config", "larger than 64 MiB");
    assert_eq!(fs::metadata(&config).unwrap().len(), longer);
}

#[test]
fn the_consoles_filter_looks_through_20000_entries_and_offers_the_rest() {
    let home = Home::new();
    let server = Server::start(&home);
    let link = home.run(&["console", "--no-browser"]).value()["url"].take();
    let login = json!({ "code": link.as_str().unwrap().split_once("#login=").unwrap().1 });
    let (_, login) = server.ask_with("", "POST", "/console/login", login.to_string().as_bytes());
    let before = |sequence: u32| {
        let path = format!("/console/api/journal?before={sequence}");
        let (_, page) = server.ask_with(login["key"].as_str().unwrap(), "GET", &path, b"");
        let entries = page["entries"].as_array().unwrap();
        (
            entries.iter().any(|it| it["sequence"] == 1),
            page["older"].clone(),
        )
    };
    assert_eq!(before(20_001), (true, Value::Null));
    assert_eq!(before(20_002), (false, json!(2)));
}
