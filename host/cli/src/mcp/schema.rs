//! Argument schemas in the one shape that every client takes: an object with properties, and no
//! alternatives at the top. They only guide the client; the gate checks the action's exact schema.

use serde_json::{Map, Value, json};
use tollgate_gate::policy::wording;

use super::listing::Offer;

const ALTERNATIVES: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// The keywords whose value is a schema or a list of schemas, and those whose members are schemas.
const HOLD_SCHEMAS: [&str; 14] = [
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
const NAME_SCHEMAS: [&str; 3] = ["dependentSchemas", "patternProperties", "properties"];
/// Clients expect `true` and `false` under these alone.
const TAKE_BOOLEANS: [&str; 3] = [
    "additionalProperties",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// The schema with an object for each bare `true` or `false`, at which some clients drop the whole
/// list. It also loses `x-mcp-header`: no plugin may have arguments copied to headers, which proxies
/// log and Tollgate does not check.
pub fn plain(mut schema: Value) -> Value {
    make_plain(&mut schema);
    schema
}

fn make_plain(schema: &mut Value) {
    match schema {
        Value::Bool(true) => *schema = json!({}),
        Value::Bool(false) => *schema = json!({ "not": {} }),
        Value::Array(schemas) => schemas.iter_mut().for_each(make_plain),
        Value::Object(members) => {
            members.shift_remove("x-mcp-header");
            for (keyword, value) in members {
                let is_among = |keywords: &[&str]| keywords.contains(&keyword.as_str());
                match value {
                    Value::Bool(_) if is_among(&TAKE_BOOLEANS) => {}
                    Value::Object(named) if is_among(&NAME_SCHEMAS) => {
                        named.values_mut().for_each(make_plain);
                    }
                    _ if is_among(&HOLD_SCHEMAS) => make_plain(value),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// The schema itself, with the properties of any alternatives at its top moved up in their place.
pub fn portable(schema: &Value) -> Value {
    let mut portable = schema.clone();
    let gathered = properties(schema);
    if let Some(members) = portable.as_object_mut() {
        members.retain(|keyword, _| !ALTERNATIVES.contains(&keyword.as_str()));
        let listed = members.entry("properties").or_insert_with(|| json!({}));
        if let Some(listed) = listed.as_object_mut() {
            for (name, _) in &gathered {
                listed
                    .entry(*name)
                    .or_insert_with(|| any_form_of(name, &gathered));
            }
        }
    }
    plain(portable)
}

/// Alternatives may each give a property a schema of their own, as they do an enum's tag.
fn any_form_of(name: &str, properties: &[(&String, &Value)]) -> Value {
    let mut forms = Vec::new();
    for (known, form) in properties {
        if *known == name && !forms.contains(form) {
            forms.push(*form);
        }
    }
    match forms.as_slice() {
        [only] => (*only).clone(),
        several => json!({ "anyOf": several }),
    }
}

/// The arguments' names, as in `path, preview?`.
fn signature(schema: &Value) -> String {
    let is_required = |name: &String| {
        schema["required"]
            .as_array()
            .is_some_and(|all| all.iter().any(|it| it == name))
    };
    let mut seen = std::collections::BTreeSet::new();
    let names = properties(schema).into_iter().map(|(name, _)| name);
    let names = names.filter(|name| seen.insert(*name));
    wording::listed(names.map(|name| format!("{name}{}", if is_required(name) { "" } else { "?" })))
}

/// One schema for all of a tool's actions.
pub fn merged(selector: &str, offers: &[Offer]) -> Value {
    let names: Vec<&str> = offers.iter().map(|offer| offer.name.as_str()).collect();
    let line = |offer: &Offer| {
        let words: Vec<&str> = offer.description.split_whitespace().collect();
        format!(
            "{}({}): {}",
            offer.name,
            signature(&offer.input),
            words.join(" ")
        )
    };
    let lines: Vec<String> = offers.iter().map(line).collect();
    let mut merged = Map::new();
    merged.insert(
        selector.to_owned(),
        json!({ "type": "string", "enum": names, "description": lines.join("\n") }),
    );
    let uses = offers.iter().flat_map(|offer| {
        let properties = properties(&offer.input).into_iter();
        properties.map(|(name, schema)| (name, offer.name.as_str(), schema))
    });
    let mut by_name = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (name, action, schema) in uses {
        merged.entry(name).or_insert(Value::Null);
        by_name.entry(name).or_default().push((action, schema));
    }
    for (name, uses) in by_name {
        merged[name] = shared(&uses);
    }
    json!({ "type": "object", "properties": merged, "required": [selector] })
}

fn properties(schema: &Value) -> Vec<(&String, &Value)> {
    let own = schema["properties"].as_object().into_iter().flatten();
    let alternatives = ALTERNATIVES
        .iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten();
    own.chain(alternatives.flat_map(properties)).collect()
}

/// One argument's schema, from what each action that takes it says.
fn shared(uses: &[(&str, &Value)]) -> Value {
    let mut shapes = Vec::new();
    let mut meanings: Vec<(&str, Vec<&str>)> = Vec::new();
    for (action, schema) in uses {
        let mut shape = without_null(&plain((*schema).clone()));
        shape.shift_remove("description");
        // A client that filled in one action's default would send it to all the others.
        shape.shift_remove("default");
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
        if let Some(meaning) = schema["description"].as_str() {
            match meanings.iter_mut().find(|(known, _)| *known == meaning) {
                Some((_, actions)) => actions.push(action),
                None => meanings.push((meaning, vec![action])),
            }
        }
    }
    let mut shared = match shapes.as_slice() {
        [only] => json!(only),
        several => json!({ "anyOf": several }),
    };
    let for_some = |(meaning, actions): &(&str, Vec<&str>)| {
        format!("For {}: {meaning}", wording::listed(actions))
    };
    match meanings.as_slice() {
        [] => {}
        [(only, _)] => shared["description"] = (*only).into(),
        several => {
            shared["description"] = several
                .iter()
                .map(for_some)
                .collect::<Vec<_>>()
                .join("\n")
                .into()
        }
    }
    shared
}

/// Some models' schema dialects have no null, and no list of types. Leaving a member out says the
/// same.
fn without_null(schema: &Value) -> Map<String, Value> {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    let is_null = |it: &Value| it.is_null() || it == "null" || it["type"] == "null";
    for (keyword, value) in &mut schema {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => {
                if let [only] = types.iter().filter(|it| !is_null(it)).collect::<Vec<_>>()[..] {
                    *value = only.clone();
                }
            }
            ("enum", Value::Array(words)) if words.len() > 1 => words.retain(|it| !it.is_null()),
            ("anyOf", Value::Array(shapes)) if shapes.len() > 1 => shapes.retain(|it| !is_null(it)),
            ("items", Value::Object(_)) => *value = without_null(value).into(),
            ("properties", Value::Object(members)) => {
                members
                    .values_mut()
                    .for_each(|it| *it = without_null(it).into());
            }
            _ => {}
        }
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(name: &str, properties: Value) -> Offer {
        Offer {
            name: name.to_owned(),
            flat_name: String::new(),
            description: String::new(),
            effects: Default::default(),
            input: json!({ "type": "object", "properties": properties }),
            output: None,
        }
    }

    #[test]
    fn an_argument_of_two_actions_allows_what_either_does() {
        let offers = [
            offer(
                "get",
                json!({ "id": { "type": "string", "description": "A name." } }),
            ),
            offer(
                "drop",
                json!({ "id": { "type": "integer", "default": 1, "description": "A row." } }),
            ),
        ];
        let expected = json!({
            "anyOf": [{ "type": "string" }, { "type": "integer" }],
            "description": "For get: A name.\nFor drop: A row.",
        });
        assert_eq!(merged("action", &offers)["properties"]["id"], expected);
    }

    #[test]
    fn an_argument_that_one_action_may_leave_out_still_has_one_type() {
        let offers = [
            offer("get", json!({ "id": { "type": "string" } })),
            offer("list", json!({ "id": { "type": ["string", "null"] } })),
        ];
        let properties = &merged("action", &offers)["properties"];
        assert_eq!(properties["id"], json!({ "type": "string" }));
        assert_eq!(
            properties["action"]["description"],
            "get(id?): \nlist(id?): "
        );
    }

    #[test]
    fn only_schemas_are_made_plain_and_not_values_that_look_like_them() {
        let kept = json!({ "default": { "items": true }, "uniqueItems": true });
        let around = |list: Value| json!({ "properties": { "list": list, "x-mcp-header": kept }, "additionalProperties": false });
        let loose = json!({ "prefixItems": [true], "items": false, "x-mcp-header": "List" });
        let expected = json!({ "prefixItems": [{}], "items": { "not": {} } });
        assert_eq!(plain(around(loose)), around(expected));
    }

    #[test]
    fn alternatives_at_the_top_become_properties() {
        let schema = json!({ "type": "object", "oneOf": [{ "properties": { "id": { "type": "string" } } }] });
        let expected = json!({ "type": "object", "properties": { "id": { "type": "string" } } });
        assert_eq!(portable(&schema), expected);
    }

    #[test]
    fn a_property_that_alternatives_share_may_take_the_form_of_any() {
        let note = json!({ "type": "string" });
        let variant = |by: &str| json!({ "properties": { "by": { "const": by }, "note": note } });
        let schema = json!({ "type": "object", "oneOf": [variant("post"), variant("hand")] });
        let by = json!({ "anyOf": [{ "const": "post" }, { "const": "hand" }] });
        assert_eq!(
            portable(&schema)["properties"],
            json!({ "by": by, "note": note })
        );
        assert_eq!(signature(&schema), "by?, note?");
    }
}
