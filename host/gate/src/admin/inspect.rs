//! What a bundle is and asks for. Nothing of it is run.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use tollgate_policy::{Capability, Digest, Effects, Manifest, PluginName, Result, Signer, Tool};
use tollgate_registry::{Bundle, Source, abilities, trusted_as, vouch};
use tollgate_sandbox::Watch;

use super::Admin;
use super::install::fetch;
use crate::Plugin;
use crate::terms::Terms;

/// A bundle, a plain component or an installed plugin. Descriptions are its author's words.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// Its name, or the one that a plain component would get.
    pub name: PluginName,
    /// Its version. A plain component has none.
    pub version: Option<String>,
    /// What it is for.
    pub description: String,
    /// Whether it is a plain component.
    pub plain: bool,
    /// Where it is from, unless it is built in.
    pub source: Option<String>,
    /// The digest of the bundle.
    pub digest: Digest,
    /// The bundle's length in bytes.
    pub size: usize,
    /// Who signed it.
    pub signer: Signer,
    /// The signer's name on the trust list, if it is trusted for this plugin.
    pub trusted_as: Option<String>,
    /// How many cosign signatures lie beside it in its registry, by whichever keys.
    pub cosign_signatures: usize,
    /// What it asks for.
    pub capabilities: BTreeSet<Capability>,
    /// What it may do, in words that follow "may".
    pub may: Vec<String>,
    /// What it publishes.
    pub tools: Vec<Tool>,
    /// The interfaces that its component imports.
    pub imports: Vec<String>,
}

impl Admin<'_> {
    /// Describes the plugin of this name, or else the file or reference, with a relative path taken
    /// from `folder`. Only a plain component is compiled, since it has no manifest to read.
    pub fn inspect(&self, what: &str, folder: &Path, watch: &Watch) -> Result<Inspection> {
        let gate = &self.session.gate;
        let terms = gate.terms()?;
        if let Some(plugin) = terms.catalog.plugins.get(what) {
            return self.inspect_installed(&terms, plugin);
        }
        if let Some(error) = terms.catalog.broken.get(what) {
            return Err(error.clone());
        }
        if what.parse::<PluginName>().is_ok() && !folder.join(what).is_file() {
            terms.catalog.plugin(what)?;
        }
        let fetched = fetch(&Source::parse(what, folder)?, watch)?;
        fetched.bundle.check_packed()?;
        let manifest = match fetched.bundle.manifest()? {
            Some(manifest) => manifest,
            None => {
                let name = fetched.source.name();
                let name = name.map_or_else(|| "component".parse(), Ok)?;
                let program = gate.program_of(&fetched.bundle, &name, watch)?;
                program.reflect(&name, Effects::default())?
            }
        };
        let signer = vouch(&fetched, &manifest.name, &terms.rules.trust, None).signer;
        let source = Some(fetched.source.to_string());
        Ok(Inspection {
            cosign_signatures: fetched.endorsements.len(),
            ..Inspection::of(&terms, manifest, &fetched.bundle, signer, source)?
        })
    }

    fn inspect_installed(&self, terms: &Terms, plugin: &Plugin) -> Result<Inspection> {
        let bundle = Bundle::parse(plugin.bytes(&*self.session.gate.state)?.into_owned())?;
        let installed = terms.rules.plugins.get(&plugin.manifest.name);
        let source = installed.map(|it| it.current.source.clone());
        let (manifest, signer) = (plugin.manifest.clone(), plugin.signer.clone());
        Inspection::of(terms, manifest, &bundle, signer, source)
    }
}

impl Inspection {
    fn of(
        terms: &Terms,
        manifest: Manifest,
        bundle: &Bundle,
        signer: Signer,
        source: Option<String>,
    ) -> Result<Inspection> {
        Ok(Inspection {
            cosign_signatures: 0,
            may: abilities(&manifest),
            trusted_as: trusted_as(&terms.rules.trust, &manifest.name, &signer).map(str::to_owned),
            digest: bundle.digest().clone(),
            size: bundle.bytes().len(),
            imports: bundle.shape()?.imports.into_keys().collect(),
            version: (!manifest.plain).then_some(manifest.version),
            name: manifest.name,
            description: manifest.description,
            plain: manifest.plain,
            capabilities: manifest.capabilities,
            tools: manifest.tools,
            source,
            signer,
        })
    }
}
