//! A bundle on its way in: every check that does not depend on what else is installed.

use jiff::Timestamp;
use serde_json::json;
use tollgate_policy::{
    Code, Digest, Effects, Error, Manifest, PluginName, Release, Result, Signer,
};
use tollgate_registry::{Bundle, Fetched, TrustList, vouch};
use tollgate_sandbox::Watch;

use crate::{Gate, schema};

/// What the operator said of a bundle.
pub(super) struct Wish<'a> {
    pub name: Option<&'a PluginName>,
    pub effects: Option<Effects>,
    pub allow_unsigned: bool,
    pub trust: &'a TrustList,
    pub watch: &'a Watch,
}

/// A release that is fit to run.
pub(super) struct Candidate {
    pub manifest: Manifest,
    pub release: Release,
    stored_manifest: Vec<u8>,
    bundle: Bundle,
}

impl Candidate {
    /// Trust comes before compiling, so that a bundle which is refused never reaches the compiler.
    pub(super) fn check(gate: &Gate, fetched: Fetched, wish: &Wish<'_>) -> Result<Candidate> {
        fetched.bundle.check_packed()?;
        let packed = fetched.bundle.manifest()?;
        let name = match &packed {
            Some(manifest) => own_name(manifest, wish)?,
            None => plain_name(&fetched, wish)?,
        };
        let terms = gate.terms()?;
        let installed = terms.rules.plugins.get(&name);
        let preferred = installed.map(|it| &it.current.signer);
        let voucher = vouch(&fetched, &name, wish.trust, preferred);
        if let (Err(refusal), false) = (voucher.trust, wish.allow_unsigned) {
            return Err(refusal);
        }

        let program = gate.program_of(&fetched.bundle, &name, wish.watch)?;
        if wish.watch.cancel.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "nothing was installed"));
        }
        let reflect = || program.reflect(&name, wish.effects.unwrap_or_default());
        let manifest = packed.map_or_else(reflect, Ok)?;
        // What is checked is what will be read back, limits and all.
        let manifest = Manifest::parse(json!(manifest).to_string().as_bytes())?;
        manifest.check()?;
        let actions = manifest.actions();
        let schemas = actions.flat_map(|(_, action)| [&action.input, &action.output]);
        for schema in schemas.chain(&manifest.settings) {
            schema::compile(schema)?;
        }
        let stored_manifest = manifest.to_stored().into_bytes();
        Ok(Candidate {
            release: Release {
                component: fetched.bundle.digest().clone(),
                manifest: Digest::of(&stored_manifest),
                signer: voucher.signer,
                source: fetched.source.to_string(),
                installed_at: Timestamp::now(),
            },
            bundle: fetched.bundle,
            stored_manifest,
            manifest,
        })
    }

    /// A release that was checked when it was installed.
    pub(super) fn stored(gate: &Gate, release: &Release) -> Result<Candidate> {
        let stored_manifest = gate.state.blob(&release.manifest)?;
        Ok(Candidate {
            manifest: Manifest::from_stored(stored_manifest.clone())?,
            release: release.clone(),
            bundle: Bundle::parse(gate.state.blob(&release.component)?)?,
            stored_manifest,
        })
    }

    pub(super) fn name(&self) -> &PluginName {
        &self.manifest.name
    }

    pub(super) fn signer(&self) -> &Signer {
        &self.release.signer
    }

    pub(super) fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    /// Whether it would run exactly as that release does.
    pub(super) fn is(&self, other: &Release) -> bool {
        let own = &self.release;
        // A home may hold a manifest as plain JSON.
        let as_json = || Digest::of(json!(self.manifest).to_string());
        (&own.component, &own.signer) == (&other.component, &other.signer)
            && (own.manifest == other.manifest || as_json() == other.manifest)
    }

    pub(super) fn blobs(&self) -> impl Iterator<Item = (&Digest, &[u8])> {
        let component = (&self.release.component, self.bundle.bytes());
        [component, (&self.release.manifest, &self.stored_manifest)].into_iter()
    }
}

/// The classes that a plain component was installed with.
pub(super) fn assigned_effects(manifest: &Manifest) -> Option<Effects> {
    let first = manifest.actions().next().filter(|_| manifest.plain);
    first.map(|(_, action)| action.effects)
}

fn own_name(manifest: &Manifest, wish: &Wish<'_>) -> Result<PluginName> {
    let own = &manifest.name;
    let message = match wish.name.filter(|asked| *asked != own) {
        Some(asked) => format!(
            "the bundle is the plugin {own}, not {asked}. Only a plain component can be given a name."
        ),
        None if wish.effects.is_some() => format!(
            "{own} declares its own effect classes. Only a plain component can be given any."
        ),
        None => return Ok(own.clone()),
    };
    Err(Error::new(Code::Usage, message))
}

fn plain_name(fetched: &Fetched, wish: &Wish<'_>) -> Result<PluginName> {
    let name = wish.name.cloned().or_else(|| fetched.source.name());
    name.ok_or_else(|| {
        let message = "the component has no manifest to name it. Add --name NAME.";
        Error::new(Code::Usage, message)
    })
}
