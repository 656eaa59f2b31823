//! Schemas with no `$ref`: many MCP clients mishandle one, and in an OpenAPI document it would
//! point elsewhere.

use serde_json::{Map, Value};

/// References can multiply a schema without end, so only so many values are copied through them.
const MOST_COPIED_VALUES: usize = 20_000;
const DEEPEST_REFERENCE: usize = 16;

/// The schema, with each reference replaced by its target. One that leads back to itself, or past
/// the limits, allows anything.
pub fn inlined(schema: &Value) -> Value {
    let mut inliner = Inliner {
        root: schema,
        following: vec!["#"],
        room: MOST_COPIED_VALUES,
    };
    let is_kept = |keyword: &str| !["$defs", "definitions", "$schema", "$id"].contains(&keyword);
    let kept = schema
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(keyword, _)| is_kept(keyword));
    inliner.members(kept).into()
}

struct Inliner<'a> {
    root: &'a Value,
    following: Vec<&'a str>,
    room: usize,
}

impl<'a> Inliner<'a> {
    fn copy(&mut self, value: &'a Value) -> Value {
        self.room = self
            .room
            .saturating_sub(usize::from(self.following.len() > 1));
        match value {
            Value::Object(members) => self.members(members.iter()).into(),
            Value::Array(items) => items.iter().map(|item| self.copy(item)).collect(),
            _ => value.clone(),
        }
    }

    fn members(
        &mut self,
        members: impl Iterator<Item = (&'a String, &'a Value)>,
    ) -> Map<String, Value> {
        let mut copy = Map::new();
        for (keyword, value) in members {
            match value.as_str().filter(|_| keyword == "$ref") {
                Some(reference) => {
                    for (keyword, value) in self.follow(reference).unwrap_or_default() {
                        copy.entry(keyword).or_insert(value);
                    }
                }
                None => drop(copy.insert(keyword.clone(), self.copy(value))),
            }
        }
        copy
    }

    fn follow(&mut self, reference: &'a str) -> Option<Map<String, Value>> {
        if self.room == 0
            || self.following.len() > DEEPEST_REFERENCE
            || self.following.contains(&reference)
        {
            return None;
        }
        let target = self
            .root
            .pointer(reference.strip_prefix('#')?)?
            .as_object()?;
        self.following.push(reference);
        let copy = self.members(target.iter());
        self.following.pop();
        Some(copy)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reference_gives_way_to_its_target_and_a_cycle_to_anything() {
        let schema = json!({
            "properties": { "tree": { "description": "Mine.", "$ref": "#/$defs/node" } },
            "$defs": { "node": { "description": "Any.", "items": { "$ref": "#/$defs/node" } } },
        });
        let expected = json!({ "properties": { "tree": { "description": "Mine.", "items": {} } } });
        assert_eq!(inlined(&schema), expected);
    }

    #[test]
    fn references_that_multiply_stay_small() {
        let level = |depth: usize| {
            let next = json!({ "$ref": format!("#/$defs/{}", depth + 1) });
            (depth.to_string(), json!({ "anyOf": vec![next; 10] }))
        };
        let schema = json!({ "$ref": "#/$defs/0", "$defs": Map::from_iter((0..12).map(level)) });
        assert!(inlined(&schema).to_string().len() < 1 << 20);
    }
}
