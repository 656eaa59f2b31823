//! JSON Schemas in the dialect that MCP clients accept: inlined, and with no Rust-only formats.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, transform_subschemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

const COMBINATIONS: [&str; 3] = ["oneOf", "anyOf", "allOf"];

/// An unknown argument is refused, at any depth, so that a misspelt one is never ignored.
pub fn input_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_deserialize();
    let mut schema = generate::<T>(settings.with_transform(close));
    let keywords = [
        "properties",
        "additionalProperties",
        "unevaluatedProperties",
    ];
    if keywords.iter().all(|keyword| schema.get(keyword).is_none()) {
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
    let has = |keyword: &str| schema.get(keyword).is_some();
    let is_combined = COMBINATIONS.into_iter().any(has);
    let is_decided = has("additionalProperties") || has("unevaluatedProperties");
    // A struct with a flattened enum. A variant that was closed would refuse the struct's own fields.
    if is_combined && schema.get("type").is_some_and(|kind| kind == "object") {
        if !is_decided {
            schema.insert("unevaluatedProperties".to_owned(), json!(false));
        }
        return close_members(schema);
    }
    if has("properties") && !is_combined && !is_decided {
        schema.insert("additionalProperties".to_owned(), json!(false));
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

#[cfg(test)]
#[allow(dead_code, reason = "only the types' schemas are used")]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    struct Address {
        town: String,
    }

    #[derive(JsonSchema)]
    #[serde(tag = "by")]
    enum Delivery {
        Post { to: Address },
        Hand,
    }

    #[test]
    fn a_struct_with_a_flattened_enum_is_closed_as_a_whole() {
        #[derive(JsonSchema)]
        struct Order {
            item: String,
            #[serde(flatten)]
            delivery: Delivery,
        }
        #[derive(JsonSchema)]
        struct Bare {
            #[serde(flatten)]
            delivery: Delivery,
        }
        for schema in [input_schema::<Order>(), input_schema::<Bare>()] {
            let post = &schema["oneOf"][0];
            assert_eq!(schema["unevaluatedProperties"], false, "{schema}");
            assert_eq!(schema.get("additionalProperties"), None);
            assert_eq!(post.get("additionalProperties"), None);
            assert_eq!(post["properties"]["to"]["additionalProperties"], false);
        }
    }

    #[test]
    fn each_variant_of_an_enum_that_is_a_field_is_closed() {
        #[derive(JsonSchema)]
        struct Order {
            delivery: Delivery,
        }
        let schema = input_schema::<Order>();
        let post = &schema["properties"]["delivery"]["oneOf"][0];
        for object in [&schema, post, &post["properties"]["to"]] {
            assert_eq!(object["additionalProperties"], false, "{object}");
        }
    }
}
