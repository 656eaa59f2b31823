//! What is read whole: standard input, the files that operators write, and a prompt.

use std::fs::File;

use serde_json::json;

use super::MIB;
use super::capped::{self, Capped};
use crate::harness::{Home, Outcome, in_repository};

/// The text, with spaces after it up to so many bytes.
fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

#[test]
fn a_commands_standard_input_has_at_most_64_mib() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    // It is sparse. At a size that is allowed, the parser stops at its first zero.
    let script = home.write("script.json", "[");
    let run = |bytes: usize| {
        let file = File::options().read(true).write(true).open(&script);
        let file = file.unwrap();
        file.set_len(bytes as u64).unwrap();
        Outcome::of(capped::command(&home, &["run"]).stdin(file))
    };
    run(64 * MIB + 1).expect(1, "limit_exceeded", "over 64 MiB");
    run(64 * MIB).expect(2, "usage", "column 2");
}

#[test]
fn an_mcp_line_of_over_16_mib_is_refused_and_the_session_goes_on() {
    let Some(mut agent) = Capped::built_in(|_| {}) else {
        return;
    };
    let mut ping = |id: u64, with_line_feed: usize| {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": "ping" }).to_string();
        (agent.mcp.process).write_line(&padded(&request, with_line_feed - 1));
        agent.mcp.response(id)
    };
    assert_eq!(ping(101, 16 * MIB + 1)["error"]["code"], -32600);
    assert_eq!(ping(102, 16 * MIB)["result"], json!({}));
}

#[test]
fn a_teams_list_has_at_most_4_mib() {
    if !capped::is_possible() {
        return;
    }
    let home = Home::new();
    let sync = |bytes| {
        let list = home.write("team.toml", padded("version = 1\n#", bytes));
        Outcome::of(&mut capped::command(&home, &["sync", &list, "--dry-run"]))
    };
    sync(4 * MIB + 1).expect(2, "bad_list", "larger than 4 MiB");
    assert_eq!(sync(4 * MIB).value()["changed"], false);
}

#[test]
fn a_kiosks_document_has_at_most_4_mib() {
    let Some(mut agent) = Capped::reading("kiosk") else {
        return;
    };
    let path = agent.home.file("catalog.json");
    let example = std::fs::read_to_string(in_repository("examples/kiosk/catalog.json")).unwrap();
    let catalog = |bytes| {
        std::fs::write(&path, padded(&example, bytes)).unwrap();
        json!({ "catalog": path })
    };
    agent.stops_at(4 * MIB, "kiosk.verify", catalog, ("too_large", "4 MiB"));
}

#[test]
fn a_sidecar_of_over_1_mib_is_passed_over_and_a_scan_of_over_48_mib_is_not_kept() {
    let Some(mut agent) = Capped::reading("ledger") else {
        return;
    };
    agent.home.write("bank/receipt.txt", "Paid");
    let mut sync = |bytes| {
        let sidecar = padded(r#"{"version":1,"tags":["paid"]}"#, bytes);
        agent.home.write("bank/receipt.txt.ledger.json", sidecar);
        let folder = json!({ "directory": agent.home.file("bank") });
        agent.allows("ledgerr_documents.sync_fs_metadata", folder)
    };
    let passed_over = sync(MIB + 1);
    assert_eq!(passed_over["tagged"], 0);
    assert!(passed_over["notes"].to_string().contains("1 MiB"));
    assert_eq!(sync(MIB)["tagged"], 1);

    let scan = agent.home.file("scan.pdf");
    let longer = 48 * MIB as u64 + 1;
    File::create(&scan).unwrap().set_len(longer).unwrap();
    let row = json!({ "date": "2025-01-01", "amount": "5", "description": "Sale" });
    let rows = json!({ "pdf_path": scan, "account_id": "till", "extracted_rows": [row] });
    let booked = agent.allows("ledgerr_documents.ingest_pdf", rows);
    assert_eq!(booked["added"], 1);
    assert!(booked["notes"].to_string().contains("48 MiB"), "{booked}");
}

#[test]
fn a_prompt_for_speech_has_at_most_219_tokens() {
    let Some(home) = crate::speech::talker().filter(|_| capped::is_possible()) else {
        return;
    };
    let path = in_repository("tests/speech/recordings/meeting.flac");
    let asked = json!({ "path": path, "prompt": (["the"; 220].join(" ")) }).to_string();
    let words = ["call", "speech.transcribe", "--args", &asked];
    Outcome::of(&mut capped::command(&home, &words)).expect(2, "invalid_arguments", "219 tokens");
}
