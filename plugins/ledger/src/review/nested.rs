//! Arguments that older clients wrap in `request`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

const WRAPPER: &str = "request";

/// An action's arguments, given plainly or wrapped.
///
/// The wrapper's schema is any object, so that it is the same for each of the tool's actions. What
/// the host would have checked inside it is checked here.
pub struct Nested<Arguments>(pub Arguments);

impl<Arguments: JsonSchema> JsonSchema for Nested<Arguments> {
    fn schema_name() -> Cow<'static, str> {
        Arguments::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Arguments::json_schema(generator);
        schema.remove("required");
        if let Some(properties) = schema.get_mut("properties") {
            properties[WRAPPER] =
                json!({"type": "object", "description": "The same arguments as one object."});
        }
        schema
    }
}

impl<'de, Arguments: DeserializeOwned + JsonSchema> Deserialize<'de> for Nested<Arguments> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut fields = Map::deserialize(reader)?;
        if let Some(Value::Object(wrapped)) = fields.remove(WRAPPER) {
            let schema = Arguments::json_schema(&mut SchemaGenerator::default());
            unwrap(wrapped, schema.as_value(), &mut fields).map_err(D::Error::custom)?;
        }
        let arguments = serde_json::from_value(Value::Object(fields));
        arguments.map(Nested).map_err(D::Error::custom)
    }
}

fn unwrap(
    wrapped: Map<String, Value>,
    schema: &Value,
    fields: &mut Map<String, Value>,
) -> Result<(), String> {
    for (name, value) in wrapped.into_iter().filter(|(_, value)| !value.is_null()) {
        if schema["properties"].get(&name).is_none() {
            return Err(format!("this action has no argument {name}"));
        }
        let value = match value.is_number() && name.ends_with("confidence") {
            true => value.to_string().into(),
            false => value,
        };
        if fields.insert(name.clone(), value).is_some() {
            return Err(format!("{name} is given both inside and outside it"));
        }
    }
    Ok(())
}
