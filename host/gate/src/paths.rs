//! Arguments that name files: they become real paths, and those that the operator named are granted
//! for the call.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tollgate_policy::{ArtifactId, Designation, Error, Reach, Result, Schema, normalised};

use crate::Session;
use crate::schema::Shape;

/// What a call may reach, and where its artifact is to be saved.
#[derive(Clone, Default)]
pub(crate) struct Named {
    pub(crate) reach: Reach,
    pub(crate) save_as: Option<PathBuf>,
}

/// Rewrites each path in the arguments, and adds what they name to the reach.
pub(crate) fn resolve(
    session: &Session,
    schema: &Schema,
    arguments: &mut Value,
    named: &mut Named,
) -> Result<()> {
    Shape::of(schema).walk(arguments, &mut |value, shape, field| {
        let is_output = shape.has_format("output-path");
        let Value::String(typed) = value else {
            return Ok(());
        };
        if !is_output && !shape.has_format("path") {
            return Ok(());
        }
        if typed.starts_with(ArtifactId::SCHEME) && !is_output {
            named.reach.artifacts.push(session.artifact(typed)?.id);
            return Ok(());
        }
        let path = match session.is_operator {
            true => designate(session, field, typed, &mut named.reach)?,
            false => within_grant(field, typed, &named.reach)?,
        };
        if is_output && session.is_operator && path.is_dir() {
            return Err(Error::bad_argument(
                field,
                "it is a folder; name the file to write",
            ));
        }
        let not_text = || Error::bad_argument(field, "its real path is not UTF-8");
        *typed = path.to_str().ok_or_else(not_text)?.to_owned();
        if is_output {
            named.save_as.get_or_insert(path);
        }
        Ok(())
    })
}

/// The artifacts that a stored plan's arguments name.
pub(crate) fn artifacts_in(schema: &Schema, arguments: &Value) -> Result<Vec<ArtifactId>> {
    let mut ids = Vec::new();
    Shape::of(schema).walk(&mut arguments.clone(), &mut |value, shape, _| {
        let id = value
            .as_str()
            .and_then(|path| path.strip_prefix(ArtifactId::SCHEME));
        ids.extend(
            id.filter(|_| shape.has_format("path"))
                .and_then(|id| id.parse::<ArtifactId>().ok()),
        );
        Ok(())
    })?;
    Ok(ids)
}

/// A shell leaves the `~` of `path=~/a` alone, and an agent has no shell, so it is expanded here.
fn absolute(typed: &Path) -> std::io::Result<PathBuf> {
    let expanded = typed
        .strip_prefix("~")
        .ok()
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    std::path::absolute(expanded.as_deref().unwrap_or(typed))
}

/// The real path of what was typed, which need not exist yet.
pub(crate) fn real(typed: &Path) -> std::io::Result<PathBuf> {
    let path = absolute(typed)?;
    let existing = path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(dunce::canonicalize(ancestor).ok()?.join(rest))
    });
    Ok(existing.and_then(normalised).unwrap_or(path))
}

fn designate(session: &Session, field: &str, typed: &str, reach: &mut Reach) -> Result<PathBuf> {
    let path = real(Path::new(typed)).map_err(|cause| Error::bad_argument(field, cause))?;
    session.gate.home.check_grantable(&path)?;
    reach.designated.push(match path.is_dir() {
        true => Designation::Folder(path.clone()),
        false => Designation::File(path.clone()),
    });
    Ok(path)
}

/// A link is followed only into the grant, so that a caller learns nothing of what lies outside.
fn within_grant(field: &str, typed: &str, reach: &Reach) -> Result<PathBuf> {
    let path = absolute(Path::new(typed)).ok().and_then(normalised);
    let path =
        path.ok_or_else(|| Error::bad_argument(field, "it must be a path, or artifact:ID"))?;
    Ok(real(&path)
        .ok()
        .filter(|real| reach.readable(real).is_some())
        .unwrap_or(path))
}
