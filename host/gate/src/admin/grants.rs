use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;
use tollgate_policy::{Capability, Code, Error, Grant, Result, wording};
use tollgate_state::journal::{Entry, Kind, Stage};

use super::Admin;
use crate::paths;

impl Admin<'_> {
    /// Adds to what a plugin may reach, and returns all that it now may.
    pub fn grant(&self, plugin: &str, asked: &[Grant]) -> Result<BTreeSet<Grant>> {
        let terms = self.session.gate.terms()?;
        let plugin = terms.catalog.plugin(plugin)?;
        let name = &plugin.manifest.name;
        if asked.is_empty() {
            return Ok(terms.grants_of(plugin).into_iter().collect());
        }
        if !plugin.manifest.capabilities.contains(&Capability::Files) {
            let hint = if plugin.manifest.plain {
                " Install it again with --effects observe."
            } else {
                ""
            };
            let message = format!(
                "{name} does not ask for files, so a folder would be of no use to it.{hint}"
            );
            return Err(Error::new(Code::Usage, message));
        }
        let grants = asked
            .iter()
            .map(|grant| self.grantable(grant))
            .collect::<Result<Vec<_>>>()?;
        self.amend(json!({ "plugin": name, "grants": grants }), &[], |rules| {
            let held = rules.grants.entry(plugin.owner.clone()).or_default();
            held.extend(grants.iter().cloned());
            Ok(held.clone())
        })
    }

    /// Takes grants away, or with none named all of them, and returns what is left. Taking away
    /// reading takes away writing too, since that includes it.
    pub fn revoke(&self, plugin: &str, asked: &[Grant]) -> Result<BTreeSet<Grant>> {
        let terms = self.session.gate.terms()?;
        let plugin = terms.catalog.plugin(plugin)?;
        let name = &plugin.manifest.name;
        let revoked = asked
            .iter()
            .map(|grant| Ok(with_folder(grant, real(grant.folder())?)))
            .collect::<Result<Vec<_>>>()?;
        self.amend(json!({ "plugin": name, "grants": revoked }), &[], |rules| {
            let before = rules.grants.remove(&plugin.owner).unwrap_or_default();
            let mut left = if revoked.is_empty() {
                BTreeSet::new()
            } else {
                before.clone()
            };
            for (typed, grant) in asked.iter().zip(&revoked) {
                // A folder that has become a link since it was granted is known by its old path.
                let is_meant = |held: &Grant| {
                    [typed.folder(), grant.folder()].contains(&held.folder())
                        && (matches!(grant, Grant::Read(_)) || matches!(held, Grant::Write(_)))
                };
                if !before.iter().any(is_meant) {
                    let has = if before.is_empty() {
                        "none".to_owned()
                    } else {
                        wording::listed(&before)
                    };
                    return Err(Error::new(
                        Code::Usage,
                        format!("{name} has no grant {grant}. Its grants: {has}"),
                    ));
                }
                left.retain(|held| !is_meant(held));
            }
            if !left.is_empty() {
                rules.grants.insert(plugin.owner.clone(), left.clone());
            }
            Ok(left)
        })
    }

    /// The grant by its folder's real path, unless that folder can't be granted.
    pub(crate) fn grantable(&self, grant: &Grant) -> Result<Grant> {
        let folder = real(grant.folder())?;
        self.session
            .gate
            .home
            .check_grantable(&folder)
            .map_err(|error| {
                let entry = Entry {
                    arguments: json!(grant),
                    ..self.session.entry(Kind::Refused, self.command)
                };
                self.session.refuse(&entry, Stage::Administration, error)
            })?;
        match folder.is_dir() {
            true => Ok(with_folder(grant, folder)),
            false => Err(Error::new(
                Code::Usage,
                format!("{} is not a folder", folder.display()),
            )),
        }
    }
}

fn real(typed: &Path) -> Result<PathBuf> {
    let unfit = |problem: &dyn std::fmt::Display| {
        Error::new(Code::Usage, format!("{}: {problem}", typed.display()))
    };
    let folder = paths::real(typed).map_err(|cause| unfit(&cause))?;
    folder
        .to_str()
        .map(PathBuf::from)
        .ok_or_else(|| unfit(&"its real path is not UTF-8"))
}

fn with_folder(grant: &Grant, folder: PathBuf) -> Grant {
    match grant {
        Grant::Read(_) => Grant::Read(folder),
        Grant::Write(_) => Grant::Write(folder),
    }
}
