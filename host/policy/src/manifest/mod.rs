//! What a plugin says that it is and wants. Listing tools reads this and runs nothing.

mod check;
mod schema;
mod stored;
mod wants;

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;

pub use schema::Schema;
use serde::{Deserialize, Serialize};
pub use wants::{Credential, Named, OAuth, Wanted, Wants};

use crate::{Code, Effects, Error, PluginName, Result};

/// A host interface that a plugin must ask for in its manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    /// A private key-value store.
    Store,
    /// Files in granted folders, by Tollgate's interface or WASI's.
    Files,
    /// Outputs for the caller.
    Artifacts,
    /// Requests to granted origins, by Tollgate's interface or WASI's.
    Http,
    /// WebSockets to granted origins.
    Websocket,
    /// Other plugins' actions.
    Tools,
    /// Granted Android devices.
    Adb,
    /// Turns at a device.
    Leases,
    /// Records that are kept with the journal.
    Evidence,
    /// Speech to text, and back.
    Speech,
    /// Tollgate's own server and per-user install.
    Service,
    /// Desktop apps, through accessibility.
    Desktop,
    /// A private Chromium.
    Browser,
    /// Running apps' own commands.
    Apps,
}

impl Capability {
    /// Those that reach origins.
    pub const NETWORK: [Capability; 3] =
        [Capability::Http, Capability::Websocket, Capability::Browser];
}

impl fmt::Display for Capability {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The JSON in a bundle's [`Manifest::SECTION`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The format's version.
    pub manifest_version: u32,
    /// The plugin's name.
    pub name: PluginName,
    /// The plugin's version, in its author's words.
    pub version: String,
    /// What it is for.
    pub description: String,
    /// Set by the host on the manifest that it makes for a component with no `tools` export.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain: bool,
    /// The interfaces that it asks for.
    #[serde(default)]
    pub capabilities: BTreeSet<Capability>,
    /// The operator's settings for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Schema>,
    /// What it would reach with them.
    #[serde(default, skip_serializing_if = "Wants::is_empty")]
    pub wants: Wants,
    /// What it publishes.
    pub tools: Vec<Tool>,
}

/// A published name with one or more actions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The argument by which an MCP client chooses an action, if not `action`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// The action that the tool's name alone calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_action: Option<String>,
    /// Its actions.
    pub actions: Vec<Action>,
}

/// One thing that can be called.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Its name within the tool.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The classes of what it may do.
    #[serde(default)]
    pub effects: Effects,
    /// Whether the plugin makes this action's plans. Otherwise the host makes one of a single step.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plans: bool,
    /// A deadline longer than the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<NonZeroU32>,
    /// Other addresses, which parse and are never listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// In a plain component, the function that this action calls, as `function` or
    /// `interface#function`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub export: Option<String>,
    /// Its arguments.
    pub input: Schema,
    /// Its result.
    pub output: Schema,
}

impl Manifest {
    /// The name of the custom section that holds the manifest.
    pub const SECTION: &str = "tollgate-manifest";
    /// The newest format that this host reads.
    pub const VERSION: u32 = 1;
    /// The size of the largest manifest.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Reads a manifest. One from outside must also pass [`Manifest::check`].
    pub fn parse(json: &[u8]) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            manifest_version: u32,
        }

        if json.len() > Manifest::MAX_BYTES {
            let message = format!("the manifest has {} bytes; the limit is 4 MiB", json.len());
            return Err(Error::new(Code::LimitExceeded, message));
        }
        let parsed = serde_json::from_slice::<Manifest>(json);
        let version = match &parsed {
            Ok(manifest) => Some(manifest.manifest_version),
            Err(_) => serde_json::from_slice(json)
                .ok()
                .map(|it: Versioned| it.manifest_version),
        };
        if let Some(version) = version.filter(|version| *version > Manifest::VERSION) {
            let message = format!(
                "the manifest has format {version}, and this Tollgate reads up to {}. Update Tollgate.",
                Manifest::VERSION
            );
            return Err(Error::new(Code::NewerVersion, message));
        }
        parsed.map_err(|cause| {
            Error::new(
                Code::BadManifest,
                format!("the manifest is malformed: {cause}"),
            )
        })
    }

    /// Every action, with its tool.
    pub fn actions(&self) -> impl Iterator<Item = (&Tool, &Action)> {
        let tools = self.tools.iter();
        tools.flat_map(|tool| tool.actions.iter().map(move |action| (tool, action)))
    }

    /// Whether it asks for any of these.
    pub fn uses(&self, any: &[Capability]) -> bool {
        any.iter().any(|it| self.capabilities.contains(it))
    }

    /// The tool names that no other plugin may have: listed, flattened and hidden. They are in lower
    /// case, so that one plugin can't pass for another.
    pub fn claimed_names(&self) -> BTreeSet<String> {
        let listed = self.tools.iter().map(|tool| tool.name.clone());
        let flat = self.actions().map(|(tool, action)| tool.flat_name(action));
        let aliases = self.actions().flat_map(|(_, action)| &action.aliases);
        let hidden = aliases.filter_map(|alias| Some(alias.split('.').next()?.to_owned()));
        let names = listed.chain(flat).chain(hidden);
        names.map(|name| name.to_lowercase()).collect()
    }
}

impl Tool {
    /// The argument that chooses an action, where there is a choice.
    pub fn selector(&self) -> Option<&str> {
        (self.actions.len() > 1).then(|| self.selector.as_deref().unwrap_or("action"))
    }

    /// Whether the tool's name alone calls this action.
    pub fn defaults_to(&self, action: &Action) -> bool {
        self.actions.len() == 1 || self.default_action.as_ref() == Some(&action.name)
    }

    /// The action's name where each action is listed as a tool.
    pub fn flat_name(&self, action: &Action) -> String {
        match self.actions.len() == 1 && self.default_action.is_some() {
            true => self.name.clone(),
            false => [&self.name, "_", &action.name].concat(),
        }
    }
}
