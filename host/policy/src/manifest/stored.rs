//! A manifest as a home or the binary keeps it. Nine tenths of one are its schemas, which a start
//! need not read. So the first line is the manifest with each schema's length in its place, and the
//! schemas follow in order. A manifest that is one line of JSON has its schemas in place.

use std::borrow::Cow;
use std::sync::Arc;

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
    pub fn from_stored(stored: Vec<u8>) -> Result<Manifest> {
        read(String::from_utf8(stored).map_err(|_| damaged())?.into())
    }

    /// The same, for one that is part of the program. It touches none of the schemas.
    pub fn from_static(stored: &'static str) -> Result<Manifest> {
        read(stored.into())
    }

    fn schemas(&mut self) -> impl Iterator<Item = &mut Schema> {
        let actions = self.tools.iter_mut().flat_map(|tool| &mut tool.actions);
        let of_actions = actions.flat_map(|it| [&mut it.input, &mut it.output]);
        self.settings.iter_mut().chain(of_actions)
    }
}

fn read(stored: Cow<'static, str>) -> Result<Manifest> {
    let stored = Arc::new(stored);
    let (outline, schemas) = stored.split_once('\n').unwrap_or_default();
    if !outline.ends_with('}') || schemas.is_empty() {
        return Manifest::parse(stored.as_bytes());
    }
    let (mut manifest, mut end) = (Manifest::parse(outline.as_bytes())?, outline.len() + 1);
    for schema in manifest.schemas() {
        let fits = |length: &usize| *length <= stored.len() - end;
        let length = schema.text().parse().ok().filter(fits);
        let part = end..end + length.ok_or_else(damaged)?;
        (end, *schema) = (part.end, Schema::within(stored.clone(), part));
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
                json!(Manifest::from_stored(text.clone().into()).unwrap()),
                whole()
            );
            assert_eq!(json!(Manifest::from_static(text.leak()).unwrap()), whole());
        }
    }

    #[test]
    fn one_that_is_cut_short_is_refused() {
        let stored = stored();
        let error = Manifest::from_stored(stored[..stored.len() - 1].into());
        assert_eq!(error.unwrap_err().message, "the stored manifest is damaged");
    }
}
