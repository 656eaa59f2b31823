//! One plugin, and one of its actions.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tollgate_policy::{
    Action, Address, Digest, Manifest, Owner, Release, Result, Signer, Tool, exposure,
};
use tollgate_state::State;

use crate::schema::Check;

/// A plugin that is part of the program. It has no privilege but that it needs no installing.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its manifest's JSON, or its [stored form](Manifest::to_stored), which is quicker to read.
    pub manifest: &'static str,
    /// Its component.
    pub component: &'static [u8],
    /// The component's digest, worked out beforehand so that starting reads none of it.
    pub digest: &'static str,
}

/// A built-in or installed plugin.
pub struct Plugin {
    /// What it says that it is.
    pub manifest: Manifest,
    /// The digest of its component.
    pub component: Digest,
    /// Who vouches for it.
    pub signer: Signer,
    /// What its grants and store bind to.
    pub owner: Owner,
    /// The digest of its manifest, where that can change while the component stays the same.
    pub edition: Option<Digest>,
    /// The running app whose commands it publishes, if the host made its manifest for one.
    pub app: Option<String>,
    pub(super) embedded: Option<&'static [u8]>,
    pub(crate) settings_check: Check,
    /// For each action in order, once any has been called.
    pub(super) judges: OnceLock<Vec<Judges>>,
}

/// What is worked out once for an action.
#[derive(Default)]
pub(super) struct Judges {
    /// Of its arguments and its result.
    checks: [Check; 2],
    /// What the exposure rules say of its address.
    exposure: OnceLock<Result<()>>,
}

impl Plugin {
    pub(super) fn new(manifest: Manifest, component: Digest, signer: Signer) -> Plugin {
        Plugin {
            owner: Owner::new(&manifest.name, &signer),
            settings_check: Check::default(),
            judges: OnceLock::new(),
            edition: None,
            app: None,
            embedded: None,
            manifest,
            component,
            signer,
        }
    }

    pub(crate) fn built_in(built_in: &BuiltIn) -> Result<Plugin> {
        let manifest = Manifest::from_static(built_in.manifest)?;
        let plugin = Plugin::new(manifest, built_in.digest.parse()?, Signer::BuiltIn);
        Ok(Plugin {
            embedded: Some(built_in.component),
            ..plugin
        })
    }

    pub(super) fn installed(release: &Release, state: &dyn State) -> Result<Plugin> {
        let manifest = Manifest::from_stored(state.blob(&release.manifest)?)?;
        let plugin = Plugin::new(manifest, release.component.clone(), release.signer.clone());
        Ok(Plugin {
            edition: Some(release.manifest.clone()),
            ..plugin
        })
    }

    pub(super) fn is(&self, release: &Release) -> bool {
        self.edition.as_ref() == Some(&release.manifest)
            && (&self.component, &self.signer) == (&release.component, &release.signer)
    }

    pub(crate) fn bytes(&self, state: &dyn State) -> Result<Cow<'static, [u8]>> {
        self.embedded.map_or_else(
            || state.blob(&self.component).map(Cow::Owned),
            |bytes| Ok(bytes.into()),
        )
    }
}

/// One action of one plugin.
#[derive(Clone)]
pub struct Callable {
    /// Its plugin.
    pub plugin: Arc<Plugin>,
    /// Its full name.
    pub address: Address,
    pub(super) tool: usize,
    pub(super) action: usize,
    pub(super) position: usize,
}

impl Callable {
    /// Its tool.
    pub fn tool(&self) -> &Tool {
        &self.plugin.manifest.tools[self.tool]
    }

    /// What the manifest says of it.
    pub fn action(&self) -> &Action {
        &self.tool().actions[self.action]
    }

    /// The action as it is listed.
    pub fn view(&self) -> Value {
        let action = self.action();
        let mut view = json!({
            "name": action.name,
            "address": self.address,
            "description": action.description,
            "effects": action.effects,
            "needs_plan": !action.effects.planned().is_empty(),
        });
        view["input_schema"] = action.input.to_value();
        view["output_schema"] = action.output.to_value();
        view
    }

    pub(crate) fn check_exposure(&self) -> Result<()> {
        let check = || exposure::check(self.address.as_str());
        self.judges().exposure.get_or_init(check).clone()
    }

    pub(crate) fn checks(&self) -> &[Check; 2] {
        &self.judges().checks
    }

    fn judges(&self) -> &Judges {
        let actions = self.plugin.manifest.actions();
        let fresh = || actions.map(|_| Judges::default()).collect();
        &self.plugin.judges.get_or_init(fresh)[self.position]
    }

    /// All that a caller may call it by.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let (tool, action) = (self.tool(), self.action());
        let bare = tool.defaults_to(action).then(|| tool.name.clone());
        let own = [self.address.as_str().to_owned(), tool.flat_name(action)];
        own.into_iter()
            .chain(bare)
            .chain(action.aliases.iter().cloned())
    }
}
