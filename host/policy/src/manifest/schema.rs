use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// A JSON Schema. It stays text until it is needed, because most runs use one action's alone.
#[derive(Clone)]
pub struct Schema {
    /// The text that it is a part of, which a stored manifest's schemas share.
    source: Arc<Cow<'static, str>>,
    part: Range<usize>,
    parsed: OnceLock<Box<Value>>,
}

impl Schema {
    pub(super) fn unread(text: String) -> Schema {
        let whole = 0..text.len();
        Schema::within(Arc::new(text.into()), whole)
    }

    pub(super) fn within(source: Arc<Cow<'static, str>>, part: Range<usize>) -> Schema {
        Schema {
            source,
            part,
            parsed: OnceLock::new(),
        }
    }

    pub(super) fn text(&self) -> &str {
        self.source.get(self.part.clone()).unwrap_or_default()
    }

    /// The schema. One nested too deeply to parse is `null`, which [`Schema::fault`] refuses.
    pub fn value(&self) -> &Value {
        self.parsed.get_or_init(|| self.to_value().into())
    }

    /// The same, for the caller to keep.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_default()
    }

    /// What rules this out as the schema of arguments, a result or settings.
    pub(super) fn fault(&self) -> Option<String> {
        if self.value()["type"] != "object" {
            return Some("must have \"type\": \"object\", and be nested under 128 deep".to_owned());
        }
        let remote = remote_reference(self.value())?;
        Some(format!(
            "has the remote $ref {remote:?}; a schema must be whole in the manifest"
        ))
    }
}

impl From<Value> for Schema {
    fn from(schema: Value) -> Schema {
        let unread = Schema::unread(schema.to_string());
        Schema {
            parsed: Box::new(schema).into(),
            ..unread
        }
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.text())
    }
}

impl Serialize for Schema {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        let raw = serde_json::from_str::<&RawValue>(self.text());
        raw.map_err(To::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<From: Deserializer<'de>>(deserializer: From) -> Result<Schema, From::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        Ok(Schema::unread(Box::<str>::from(raw).into_string()))
    }
}

fn remote_reference(schema: &Value) -> Option<&str> {
    match schema {
        Value::Object(members) => members
            .iter()
            .find_map(|(key, value)| match value.as_str() {
                Some(target) if key == "$ref" || key == "$dynamicRef" => {
                    (!target.starts_with('#')).then_some(target)
                }
                _ => remote_reference(value),
            }),
        Value::Array(items) => items.iter().find_map(remote_reference),
        _ => None,
    }
}
