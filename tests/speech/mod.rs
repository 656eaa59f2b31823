//! `speech`, through the real executable, with eSpeak NG and `openai/whisper-tiny`.

mod bad_audio;
mod hub;
mod models;
mod permissions;
mod speaking;
mod transcribing;

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::harness::{Home, Outcome, in_repository, peers};

const MODEL: &str = "openai/whisper-tiny";
const MEETING: &str = "The meeting will start at the office tomorrow morning.";
const MEETING_WORDS: &str = "the meeting will start at the office tomorrow morning";

/// The model's folder, in the cache that all homes share. It is downloaded only if it is not there.
fn model_folder() -> Option<PathBuf> {
    static FETCHED: LazyLock<Outcome> =
        LazyLock::new(|| Home::new().run(&["model", "fetch", MODEL]));
    if FETCHED.stderr.contains("\"unreachable\"") {
        eprintln!("{}", FETCHED.stderr);
        peers::skip_without(MODEL);
        return None;
    }
    Some(FETCHED.value()["folder"].as_str().unwrap().into())
}

fn has_voice() -> bool {
    peers::is_there("espeak-ng", &["--version"])
}

/// A home that can transcribe.
fn listener() -> Option<Home> {
    model_folder()?;
    let home = Home::new();
    home.configure(&format!("[speech]\nmodel = \"{MODEL}\""));
    Some(home)
}

/// A home that can speak too.
pub fn talker() -> Option<Home> {
    listener().filter(|_| has_voice())
}

fn recording(format: &str) -> Vec<u8> {
    std::fs::read(in_repository(&format!(
        "tests/speech/recordings/meeting.{format}"
    )))
    .unwrap()
}

/// The samples of the text, at the rate of [`wav`].
fn spoken(home: &Home, text: &str) -> Vec<u8> {
    home.call(
        "speech.synthesize",
        json!({ "text": text, "save_as": "spoken.wav" }),
    )
    .value();
    std::fs::read(home.file("spoken.wav"))
        .unwrap()
        .split_off(44)
}

const BYTES_A_SECOND: usize = 44_100;

fn silence(seconds: usize) -> Vec<u8> {
    vec![0; seconds * BYTES_A_SECOND]
}

/// A file of 16-bit mono samples at 22,050 Hz.
fn wav(samples: &[u8]) -> Vec<u8> {
    let number = |value: usize| u32::try_from(value).unwrap().to_le_bytes();
    let parts: [&[u8]; 8] = [
        b"RIFF",
        &number(samples.len() + 36),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &number(BYTES_A_SECOND / 2),
        &number(BYTES_A_SECOND),
        b"\x02\0\x10\0data",
        &number(samples.len()),
        samples,
    ];
    parts.concat()
}

/// The text without its case and punctuation.
fn words(text: &Value) -> String {
    let text = text.as_str().unwrap().to_lowercase();
    let words = text.split(|it: char| !it.is_alphanumeric());
    Vec::from_iter(words.filter(|it| !it.is_empty())).join(" ")
}

fn reason(outcome: &Outcome) -> Value {
    assert_eq!(outcome.status, Some(1), "{outcome:?}");
    outcome.expect_error("speech_error")["details"]["reason"].take()
}
