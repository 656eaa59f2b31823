//! What a case expects, against what happened. Each function gives the first difference, in words.

use serde_json::Value;
use tollgate_gate::policy::wording::{clipped, counted};

use super::format::Content;

const MOST_BYTES_SHOWN: usize = 1000;

/// An object may have more members than are expected. A list must have just the expected items.
pub fn values(place: &str, expected: &Value, actual: &Value) -> Result<(), String> {
    let shown = |value: &Value| clipped(&value.to_string(), MOST_BYTES_SHOWN).into_owned();
    match (expected, actual) {
        (Value::Object(expected), Value::Object(members)) => {
            expected.iter().try_for_each(|(name, expected)| {
                let missing = || format!("{place} has no {name}. It is {}", shown(actual));
                let member = members.get(name).ok_or_else(missing)?;
                values(&format!("{place}.{name}"), expected, member)
            })
        }
        (Value::Array(expected), Value::Array(items)) if expected.len() != items.len() => {
            let count = counted(items.len(), "item", "items");
            let (wanted, shown) = (expected.len(), shown(actual));
            Err(format!("{place} has {count}, not {wanted}. It is {shown}"))
        }
        (Value::Array(expected), Value::Array(items)) => {
            let mut pairs = expected.iter().zip(items).enumerate();
            pairs.try_for_each(|(at, pair)| values(&format!("{place}[{at}]"), pair.0, pair.1))
        }
        // JavaScript writes 2.0 as 2.
        (Value::Number(left), Value::Number(right))
            if (left.is_f64() || right.is_f64()) && left.as_f64() == right.as_f64() =>
        {
            Ok(())
        }
        _ if expected == actual => Ok(()),
        _ => Err(format!(
            "{place} is {}, not {}",
            shown(actual),
            shown(expected)
        )),
    }
}

/// `actual` is nothing if the file or artifact is not there.
pub fn content(what: &str, expected: &Content, actual: Option<&[u8]>) -> Result<(), String> {
    match (expected, actual) {
        (Content::Exists(false), None) | (Content::Exists(true), Some(_)) => Ok(()),
        (Content::Exists(false), Some(_)) => Err(format!("{what} exists, and should not")),
        (_, None) => Err(format!("{what} does not exist")),
        (Content::Text(text), Some(bytes)) if text.as_bytes() == bytes => Ok(()),
        (Content::Text(text), Some(bytes)) => Err(format!(
            "{what} holds {:?}, not {:?}",
            clipped(&String::from_utf8_lossy(bytes), MOST_BYTES_SHOWN),
            clipped(text, MOST_BYTES_SHOWN)
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(expected: Value, actual: Value, difference: &str) {
        let found = values("result", &expected, &actual).err();
        assert_eq!(found.unwrap_or_default(), difference);
    }

    #[test]
    fn an_object_may_hold_more_and_a_list_may_not() {
        check(
            json!({ "a": [{}] }),
            json!({ "a": [{ "b": 1 }], "c": 2 }),
            "",
        );
        check(
            json!([1]),
            json!([1, 2]),
            "result has 2 items, not 1. It is [1,2]",
        );
        check(json!({ "a": 1 }), json!({}), "result has no a. It is {}");
    }

    #[test]
    fn a_difference_is_named_by_its_place() {
        let (expected, actual) = (json!({ "a": [{ "b": "1" }] }), json!({ "a": [{ "b": 1 }] }));
        check(expected, actual, "result.a[0].b is 1, not \"1\"");
    }

    #[test]
    fn numbers_are_equal_however_they_are_written_and_large_ones_exactly() {
        check(json!(2.0), json!(2), "");
        let (large, next) = (json!(1_u64 << 60), json!((1_u64 << 60) + 1));
        assert!(values("result", &large, &next).is_err());
    }
}
