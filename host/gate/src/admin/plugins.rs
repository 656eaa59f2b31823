//! The installed set.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use tollgate_policy::{
    Code, Digest, Effects, Error, Installation, Manifest, PluginName, Release, Result, Signer,
};
use tollgate_registry::Bundle;
use tollgate_sandbox::Watch;

use super::Admin;
use crate::{Plugin, schema};

/// A bundle to install, unsigned.
pub struct Install {
    /// The bundle, or a plain component.
    pub bundle: Bundle,
    /// Where it came from.
    pub source: String,
    /// The name for a plain component.
    pub name: Option<PluginName>,
    /// The classes for a plain component's actions.
    pub effects: Effects,
    /// For the progress of compiling.
    pub watch: Watch,
}

impl Admin<'_> {
    /// The built-in and installed plugins that can be read.
    pub fn plugins(&self) -> Result<Vec<Arc<Plugin>>> {
        Ok(self
            .session
            .gate
            .terms()?
            .catalog
            .plugins
            .values()
            .cloned()
            .collect())
    }

    /// Compiles a served plugin now, so that its first call need not wait.
    pub fn precompile(&self, plugin: &Plugin, watch: &Watch) -> Result<()> {
        let gate = &self.session.gate;
        gate.program(plugin, &gate.limits()?, watch).map(drop)
    }

    /// Installs a plugin, or replaces the one of its name.
    pub fn install(
        &self,
        Install {
            bundle,
            source,
            name,
            effects,
            watch,
        }: Install,
    ) -> Result<Manifest> {
        let gate = &self.session.gate;
        let manifest = match (bundle.manifest_json(), name) {
            (Some(json), _) => Manifest::parse(json)?,
            (None, Some(name)) => gate
                .program_of(&bundle, &name, &watch)?
                .reflect(&name, effects)?,
            (None, None) => {
                return Err(Error::new(
                    Code::Usage,
                    "a component with no manifest needs --name",
                ));
            }
        };
        manifest.check()?;
        for (_, action) in manifest.actions() {
            schema::compile(&action.input).and(schema::compile(&action.output))?;
        }
        self.check_names_are_free(&manifest)?;
        gate.program_of(&bundle, &manifest.name, &watch)?;

        let json = json!(manifest).to_string();
        let release = Release {
            component: bundle.digest().clone(),
            manifest: Digest::of(&json),
            signer: Signer::Unsigned,
            source,
            installed_at: Timestamp::now(),
        };
        let arguments = json!({ "plugin": manifest.name, "release": release });
        self.amend(arguments, &[bundle.bytes(), json.as_bytes()], |rules| {
            let previous = rules.plugins.remove(&manifest.name).map(|old| old.current);
            rules.plugins.insert(
                manifest.name.clone(),
                Installation {
                    current: release.clone(),
                    previous,
                },
            );
            Ok(())
        })?;
        Ok(manifest)
    }

    fn check_names_are_free(&self, manifest: &Manifest) -> Result<()> {
        let wanted = manifest.claimed_names();
        for other in self.plugins()? {
            let is_same = other.manifest.name == manifest.name;
            let taken = match is_same {
                true => (other.signer == Signer::BuiltIn).then(|| manifest.name.to_string()),
                false => other
                    .manifest
                    .claimed_names()
                    .intersection(&wanted)
                    .next()
                    .cloned(),
            };
            if let Some(taken) = taken {
                let message = format!(
                    "the name {taken} is taken by the plugin {}",
                    other.manifest.name
                );
                return Err(Error::new(Code::NameCollision, message));
            }
        }
        Ok(())
    }
}
