//! The JSON Schemas of a command's types.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, transform_subschemas};
use schemars::{JsonSchema, Schema};
use serde_json::Value;

const COMBINATIONS: [&str; 3] = ["oneOf", "anyOf", "allOf"];

pub(super) fn of_input<Input: JsonSchema>() -> Value {
    schema_of::<Input>(SchemaSettings::draft2020_12().with_transform(close))
}

pub(super) fn of_output<Output: JsonSchema>() -> Value {
    schema_of::<Output>(SchemaSettings::draft2020_12().for_serialize())
}

fn schema_of<Shape: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let settings = settings.with_transform(RecursiveTransform(drop_numeric_format));
    let mut schema = settings.into_generator().into_root_schema_for::<Shape>();
    schema.remove("title");
    schema.to_value()
}

/// Formats such as `uint32` are Rust's alone, and strict MCP clients reject them.
fn drop_numeric_format(schema: &mut Schema) {
    let format = schema.get("format").and_then(Value::as_str);
    let kind = format.map(|it| it.trim_end_matches(|last: char| last.is_ascii_digit()));
    if matches!(kind, Some("int" | "uint" | "float" | "double")) {
        schema.remove("format");
    }
}

/// An unknown argument is refused, so that a misspelt one is never ignored.
fn close(schema: &mut Schema) {
    let has = |keyword: &str| schema.get(keyword).is_some();
    let is_object = schema.get("type").is_some_and(|kind| kind == "object");
    let is_decided = has("additionalProperties") || has("unevaluatedProperties");
    // A struct with a flattened enum. A variant that was closed would refuse the struct's own fields.
    if is_object && COMBINATIONS.into_iter().any(has) {
        if !is_decided {
            schema.insert("unevaluatedProperties".to_owned(), false.into());
        }
        return close_members(schema);
    }
    if is_object && !is_decided {
        schema.insert("additionalProperties".to_owned(), false.into());
    }
    transform_subschemas(&mut close, schema);
}

/// Closes the values that an object or any of its variants holds, and leaves the variants open.
fn close_members(schema: &mut Schema) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        let (parts, change): (Vec<&mut Value>, fn(&mut Schema)) = match (keyword.as_str(), value) {
            ("properties", Value::Object(members)) => (members.values_mut().collect(), close),
            ("additionalProperties" | "unevaluatedProperties", others) => (vec![others], close),
            (keyword, Value::Array(variants)) if COMBINATIONS.contains(&keyword) => {
                (variants.iter_mut().collect(), close_members)
            }
            _ => continue,
        };
        parts
            .into_iter()
            .flat_map(<&mut Schema>::try_from)
            .for_each(change);
    }
}

#[cfg(test)]
#[allow(dead_code, reason = "only the types' schemas are used")]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    struct Paper {
        size: String,
    }

    #[derive(JsonSchema)]
    #[serde(tag = "to")]
    enum Output {
        Printer { paper: Paper },
        Screen,
    }

    #[derive(JsonSchema)]
    struct Render {
        #[serde(flatten)]
        output: Output,
        draft: Output,
    }

    #[test]
    fn a_flattened_enums_variants_stay_open_and_all_else_is_closed() {
        let schema = of_input::<Render>();
        let flattened = &schema["oneOf"][0];
        assert_eq!(schema["unevaluatedProperties"], false, "{schema}");
        assert_eq!(flattened.get("additionalProperties"), None);
        let nested = &schema["properties"]["draft"]["oneOf"][0];
        for object in [nested, &flattened["properties"]["paper"]] {
            assert_eq!(object["additionalProperties"], false, "{object}");
        }
    }
}
