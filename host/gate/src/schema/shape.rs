//! What a schema allows at one place in a value.

use serde_json::Value;
use tollgate_policy::{Result, Schema};

/// Bounds the work that references among a plugin's schemas can cause.
const MOST_BRANCHES: usize = 512;

/// Sees a value, what is allowed there, and the name of the field that it is in.
type Visit<'v> = dyn FnMut(&mut Value, &Shape<'_>, &str) -> Result<()> + 'v;

/// The schemas that may apply at one place, with alternatives and references laid flat.
pub(crate) struct Shape<'a> {
    root: &'a Value,
    branches: Vec<&'a Value>,
}

impl<'a> Shape<'a> {
    pub(crate) fn of(schema: &'a Schema) -> Shape<'a> {
        Shape::new(schema.value(), [schema.value()])
    }

    fn new(root: &'a Value, schemas: impl IntoIterator<Item = &'a Value>) -> Shape<'a> {
        let mut branches: Vec<&Value> = schemas.into_iter().collect();
        let mut next = 0;
        while next < branches.len().min(MOST_BRANCHES) {
            let branch = branches[next];
            let lists = ["anyOf", "oneOf", "allOf"]
                .into_iter()
                .filter_map(|key| branch[key].as_array());
            branches.extend(lists.flatten());
            branches.extend(
                branch["$ref"]
                    .as_str()
                    .and_then(|target| root.pointer(target.strip_prefix('#')?)),
            );
            next += 1;
        }
        branches.truncate(MOST_BRANCHES);
        Shape { root, branches }
    }

    fn inner(&self, pick: impl Fn(&'a Value) -> Option<&'a Value>) -> Shape<'a> {
        Shape::new(
            self.root,
            self.branches
                .iter()
                .copied()
                .filter_map(pick)
                .filter(|schema| schema.is_object()),
        )
    }

    pub(crate) fn property(&self, name: &str) -> Shape<'a> {
        self.inner(|branch| {
            branch["properties"]
                .get(name)
                .or(branch.get("additionalProperties"))
        })
    }

    fn item(&self, position: usize) -> Shape<'a> {
        self.inner(|branch| branch["prefixItems"].get(position).or(branch.get("items")))
    }

    /// The shape under a key or an index.
    pub(crate) fn at(&self, segment: &str) -> Shape<'a> {
        match segment.parse() {
            Ok(position) if self.allows("array") => self.item(position),
            _ => self.property(segment),
        }
    }

    /// Visits the value, and then what it holds.
    pub(crate) fn walk(&self, value: &mut Value, visit: &mut Visit<'_>) -> Result<()> {
        self.walk_field("arguments", value, visit, 0)
    }

    fn walk_field(
        &self,
        field: &str,
        value: &mut Value,
        visit: &mut Visit<'_>,
        depth: usize,
    ) -> Result<()> {
        // Coercion can deepen a value, so a schema that refers to itself needs this bound.
        if self.branches.is_empty() || depth > 128 {
            return Ok(());
        }
        visit(value, self, field)?;
        match value {
            Value::Object(members) => {
                let mut members = members.iter_mut();
                members.try_for_each(|(name, member)| {
                    self.property(name)
                        .walk_field(name, member, visit, depth + 1)
                })
            }
            Value::Array(items) => {
                let is_tuple = self
                    .branches
                    .iter()
                    .any(|branch| branch.get("prefixItems").is_some());
                let every = self.item(usize::MAX);
                items
                    .iter_mut()
                    .enumerate()
                    .try_for_each(|(position, item)| match is_tuple {
                        true => self
                            .item(position)
                            .walk_field(field, item, visit, depth + 1),
                        false => every.walk_field(field, item, visit, depth + 1),
                    })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn has(&self, keyword: &str, value: &Value) -> bool {
        self.branches.iter().any(|branch| branch[keyword] == *value)
    }

    pub(crate) fn has_format(&self, format: &str) -> bool {
        self.branches
            .iter()
            .any(|branch| branch["format"] == format)
    }

    /// Whether some branch names this JSON type.
    pub(crate) fn allows(&self, kind: &str) -> bool {
        let names = |named: &Value| {
            named == kind
                || named
                    .as_array()
                    .is_some_and(|all| all.iter().any(|it| it == kind))
        };
        self.branches.iter().any(|branch| names(&branch["type"]))
    }

    pub(crate) fn property_names(&self) -> Vec<&'a str> {
        let properties = self
            .branches
            .iter()
            .filter_map(|branch| branch["properties"].as_object());
        properties
            .flat_map(|properties| properties.keys().map(String::as_str))
            .collect()
    }

    /// The words that are allowed, if nothing else is but null.
    pub(crate) fn choices(&self) -> Option<Vec<&'a str>> {
        let mut choices = Vec::new();
        for branch in &self.branches {
            match (branch.get("const"), branch["enum"].as_array()) {
                (Some(only), _) => choices.push(only.as_str()?),
                (_, Some(listed)) => choices.extend(listed.iter().filter_map(Value::as_str)),
                _ if branch.get("type").is_none_or(|kind| kind == "null") => {}
                _ => return None,
            }
        }
        (!choices.is_empty()).then_some(choices)
    }

    /// Whether each branch that allows a string also says which.
    pub(super) fn lists_its_strings(&self) -> bool {
        let mut strings = self
            .branches
            .iter()
            .filter(|branch| branch["type"] == "string")
            .peekable();
        strings.peek().is_some() && strings.all(|branch| branch.get("enum").is_some())
    }

    pub(super) fn may_be_null(&self) -> bool {
        self.allows("null")
            || self
                .branches
                .iter()
                .all(|branch| branch.get("type").is_none())
    }
}
