//! `key=value` words and typed-in JSON. Values stay text here: the gate types them by the action's
//! schema, as it does for every front.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tollgate_gate::policy::{Code, Error, Result, wording};

const MOST_INPUT_BYTES: u64 = 64 << 20;
const MOST_DOTS: usize = 32;

/// The words as an object, laid over the JSON of `--args`. A repeated key makes a list, and a
/// dotted one a nested object.
pub fn parse(words: &[String], json: Option<&str>) -> Result<Value> {
    let mut typed = Map::new();
    for word in words {
        let pair = word.split_once('=').filter(|(key, _)| !key.is_empty());
        let (key, value) = pair.ok_or_else(|| {
            let word = wording::clipped(word, 100);
            let message = format!("{word:?} is not key=value. Quote a value that has spaces.");
            Error::new(Code::Usage, message)
        })?;
        insert(&mut typed, key, value)?;
    }
    let mut arguments: Map<String, Value> = match json {
        None => Map::new(),
        Some("-") => from_standard_input("a JSON object")?,
        Some(json) => from_text(json, "--args", "a JSON object")?,
    };
    overlay(&mut arguments, typed);
    Ok(arguments.into())
}

/// Reads all of standard input as JSON of the `shape` described.
pub fn from_standard_input<Shape: DeserializeOwned>(shape: &str) -> Result<Shape> {
    let mut bytes = Vec::new();
    let mut bounded = std::io::stdin().take(MOST_INPUT_BYTES + 1);
    bounded
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io("read standard input", &cause))?;
    if bounded.limit() == 0 {
        let message = format!("standard input is over {} MiB", MOST_INPUT_BYTES >> 20);
        return Err(Error::new(Code::LimitExceeded, message));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => from_text(&text, "standard input", shape),
        _ => Err(Error::new(Code::Usage, "standard input is not UTF-8 text")),
    }
}

fn from_text<Shape: DeserializeOwned>(json: &str, source: &str, shape: &str) -> Result<Shape> {
    serde_json::from_str(json)
        .map_err(|cause| Error::new(Code::Usage, format!("{source} must be {shape}: {cause}")))
}

fn insert(mut object: &mut Map<String, Value>, key: &str, value: &str) -> Result<()> {
    let both = || Error::bad_argument(key, "it is given both whole and by its parts");
    let mut names: Vec<&str> = key.splitn(MOST_DOTS, '.').collect();
    let last = names.pop().unwrap_or_default();
    for name in names {
        let inner = object.entry(name).or_insert_with(|| Map::new().into());
        object = inner.as_object_mut().ok_or_else(both)?;
    }
    match object.entry(last).or_insert(Value::Null) {
        Value::Object(_) => return Err(both()),
        Value::Array(earlier) => earlier.push(value.into()),
        absent @ Value::Null => *absent = value.into(),
        earlier => *earlier = vec![earlier.take(), value.into()].into(),
    }
    Ok(())
}

fn overlay(under: &mut Map<String, Value>, over: Map<String, Value>) {
    for (name, value) in over {
        match (under.entry(name).or_insert(Value::Null), value) {
            (Value::Object(under), Value::Object(over)) => overlay(under, over),
            (place, value) => *place = value,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parsed(line: &str, json: Option<&str>) -> Result<Value> {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        parse(&words, json)
    }

    #[test]
    fn words_make_lists_and_nested_objects_over_the_json() {
        let arguments = parsed(
            "tag=a tag=b=c m.date= n=007",
            Some(r#"{"n":1,"m":{"x":2}}"#),
        );
        let expected = json!({ "n": "007", "m": { "x": 2, "date": "" }, "tag": ["a", "b=c"] });
        assert_eq!(arguments.unwrap(), expected);
    }

    #[test]
    fn what_is_not_a_pair_or_an_object_is_named() {
        let message = |line, json| parsed(line, json).unwrap_err().message;
        assert!(message("a=1 Supplies", None).contains("\"Supplies\" is not key=value"));
        assert!(message("a=1 a.b=2", None).contains("both whole and by its parts"));
        assert!(message("a=1", Some("[]")).contains("--args must be a JSON object"));
    }
}
