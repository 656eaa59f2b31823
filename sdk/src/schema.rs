//! JSON Schemas in the dialect that MCP clients accept: inlined, and with no Rust-only formats.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

/// An unknown argument is refused, at any depth, so that a misspelt one is never ignored.
pub fn input_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_deserialize();
    let mut schema = generate::<T>(settings.with_transform(RecursiveTransform(close)));
    if schema.get("properties").is_none() && schema.get("additionalProperties").is_none() {
        schema["properties"] = json!({});
        schema["additionalProperties"] = json!(false);
    }
    schema
}

pub(crate) fn output_schema<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let generator = settings
        .with_transform(RecursiveTransform(tidy))
        .into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

fn close(schema: &mut Schema) {
    let combined = ["oneOf", "anyOf", "allOf"].map(|key| schema.get(key).is_some());
    if schema.get("properties").is_some()
        && schema.get("additionalProperties").is_none()
        && !combined.contains(&true)
    {
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
}

fn tidy(schema: &mut Schema) {
    let format = schema.get("format").and_then(Value::as_str);
    let numeric = ["int", "uint", "float", "double"];
    if format.is_some_and(|format| numeric.iter().any(|kind| format.starts_with(kind))) {
        schema.remove("format");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = unwrapped(description);
    }
}

/// Joins the lines that a doc comment was wrapped into, and keeps its paragraphs.
pub(crate) fn unwrapped(comment: &str) -> String {
    let lines: Vec<&str> = comment.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty());
    let joined = paragraphs.filter(|lines| !lines.is_empty());
    let joined: Vec<String> = joined.map(|lines| lines.join(" ")).collect();
    joined.join("\n\n")
}
