//! A manifest as a home or the binary keeps it. Nine tenths of one are its schemas, which a start
//! need not read. So the first line is the manifest with each schema's length in its place, and the
//! schemas follow in order. A manifest that is one line of JSON has its schemas in place.

use std::borrow::Cow;

use super::{Manifest, Schema};
use crate::{Code, Error, Result};

impl Manifest {
    /// The form to keep.
    pub fn to_stored(&self) -> String {
        let (mut outline, mut schemas) = (self.clone(), String::new());
        for schema in outline.schemas() {
            let text = schema.value().to_string();
            *schema = Schema::unread(text.len().to_string());
            schemas += &text;
        }
        format!("{}\n{schemas}", serde_json::json!(outline))
    }

    /// Reads what was kept.
    pub fn from_stored(stored: &[u8]) -> Result<Manifest> {
        let stored = str::from_utf8(stored).map_err(|_| damaged())?;
        read(stored, |schema| schema.to_owned().into())
    }

    /// The same, for one that is part of the program. It touches none of the schemas.
    pub fn from_static(stored: &'static str) -> Result<Manifest> {
        read(stored, Cow::Borrowed)
    }

    fn schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        let actions = self.tools.iter_mut().flat_map(|tool| &mut tool.actions);
        let of_actions = actions.flat_map(|it| [&mut it.input, &mut it.output]);
        self.settings.iter_mut().chain(of_actions)
    }
}

fn read<'a>(stored: &'a str, keep: impl Fn(&'a str) -> Cow<'static, str>) -> Result<Manifest> {
    let (outline, mut rest) = stored.split_once('\n').unwrap_or((stored, ""));
    let mut manifest = match outline.ends_with('}') {
        true if !rest.is_empty() => Manifest::parse(outline.as_bytes())?,
        _ => return Manifest::parse(stored.as_bytes()),
    };
    for schema in manifest.schemas() {
        let (length, text) = (schema.text.parse().ok(), rest);
        let split = length.and_then(|length| text.split_at_checked(length));
        let (own, others) = split.ok_or_else(damaged)?;
        (*schema, rest) = (Schema::unread(keep(own)), others);
    }
    Ok(manifest)
}

fn damaged() -> Error {
    Error::new(Code::BadManifest, "the stored manifest is damaged")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn whole() -> Value {
        let action = |name: &str| {
            let schema = |title: String| json!({ "type": "object", "title": title });
            json!({ "name": name, "description": "Two\nlines.", "effects": [],
                    "input": schema(format!("{name}'s é")), "output": schema(name.repeat(3)) })
        };
        json!({ "manifest_version": 1, "name": "notes", "version": "1", "description": "",
                "capabilities": [], "settings": { "type": "object" },
                "tools": [{ "name": "notes", "description": "", "actions": [action("a"), action("b")] }] })
    }

    fn stored() -> String {
        let manifest = Manifest::parse(whole().to_string().as_bytes());
        manifest.unwrap().to_stored()
    }

    #[test]
    fn a_stored_manifest_reads_back_whole_and_so_does_plain_json() {
        assert!(!stored().lines().next().unwrap().contains("object"));
        for text in [
            stored(),
            whole().to_string(),
            format!("{}\n", whole()),
            format!("{:#}", whole()),
        ] {
            assert_eq!(
                json!(Manifest::from_stored(text.as_bytes()).unwrap()),
                whole()
            );
            assert_eq!(json!(Manifest::from_static(text.leak()).unwrap()), whole());
        }
    }

    #[test]
    fn one_that_is_cut_short_is_refused() {
        let stored = stored();
        let error = Manifest::from_stored(&stored.as_bytes()[..stored.len() - 1]);
        assert_eq!(error.unwrap_err().message, "the stored manifest is damaged");
    }
}
