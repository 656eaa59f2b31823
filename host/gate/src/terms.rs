//! The config, the rules and the catalog at one moment. A call is judged by one set throughout.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use serde_json::{Value, json};
use tollgate_policy::operation::apps::Pin;
use tollgate_policy::{
    CallerName, CallerRules, Capability, Code, Effect, Error, Grant, PluginName, Reach, Result,
    Rules, Schema, exposure, wording,
};
use tollgate_state::journal::Stage;

use crate::catalog::{Callable, Catalog, Plugin};
use crate::config::{Config, Stamp};

static NO_RULES: LazyLock<CallerRules> = LazyLock::new(CallerRules::default);
static NO_REACH: LazyLock<Reach> = LazyLock::new(Reach::default);
static NO_SETTINGS: LazyLock<Schema> =
    LazyLock::new(|| json!({ "type": "object", "additionalProperties": false }).into());

pub(crate) struct Terms {
    /// What the rules' revision and the config file were when these were read.
    pub(crate) read_at: (u64, Stamp),
    pub(crate) config_file: PathBuf,
    pub(crate) config: Config,
    pub(crate) rules: Rules,
    pub(crate) catalog: Catalog,
    pub(crate) backends: Arc<tollgate_sandbox::Backends>,
    pub(crate) adb_server: OnceLock<Result<SocketAddr>>,
}

impl Terms {
    /// Refuses a config that speaks of a plugin that isn't there, since it could not be enforced.
    pub(crate) fn check_config(&self) -> Result<()> {
        let catalog = &self.catalog;
        let mut named = self.config.plugins.keys();
        let Some(stray) = named.find(|name| {
            !catalog.plugins.contains_key(*name) && !catalog.broken.contains_key(*name)
        }) else {
            return Ok(());
        };
        let hint = wording::suggestion(
            stray.as_str(),
            catalog.plugins.keys().map(|name| name.as_str()),
        );
        let file = self.config_file.display();
        Err(Error::new(
            Code::BadConfig,
            format!("{file}: [plugins.{stray}] names no installed plugin.{hint}"),
        ))
    }

    pub(crate) fn rules_of(&self, caller: &CallerName) -> &CallerRules {
        self.config
            .callers
            .get(caller)
            .or_else(|| self.rules.callers.get(caller))
            .unwrap_or(&NO_RULES)
    }

    /// Whose store the plugin uses when it works for this caller.
    pub(crate) fn store_of(&self, plugin: &Plugin, caller: &CallerName) -> tollgate_policy::Owner {
        let separate = self.rules_of(caller).store.as_ref();
        separate.map_or_else(|| plugin.owner.clone(), |it| plugin.owner.within(it))
    }

    pub(crate) fn lists(&self, caller: &CallerName, callable: &Callable) -> bool {
        self.rules_of(caller).allows(caller, &callable.address)
    }

    pub(crate) fn check_allowed(&self, caller: &CallerName, callable: &Callable) -> Result<()> {
        let (address, file) = (&callable.address, self.config_file.display());
        if !self.lists(caller, callable) {
            return Err(self.unlisted(caller, address.as_str()));
        }
        if callable.action().effects.allows(Effect::Root) && !self.config.allow_root {
            let message = format!(
                "{address} is of class root, which is switched off.\nTo allow it: set allow_root = true in {file}"
            );
            return Err(Error::new(Code::NotAllowed, message));
        }
        Ok(())
    }

    /// An app's fixed method `command` takes the name of what it runs as an argument, and that name
    /// passes the exposure rules and the allowlist as an address does.
    pub(crate) fn check_subject(
        &self,
        caller: &CallerName,
        callable: &Callable,
        arguments: &Value,
    ) -> Result<(), (Stage, Error)> {
        if callable.action().name != Pin::COMMAND {
            return Ok(());
        }
        let (address, name) = (
            &callable.address,
            arguments["name"].as_str().unwrap_or_default(),
        );
        if callable.plugin.app.is_some() {
            exposure::check(name).map_err(|error| (Stage::Exposure, error))?;
        }
        if self.rules_of(caller).allows_name(address, name) {
            return Ok(());
        }
        let entry = format!("{address}:{}", wording::clipped(name, 100));
        Err((Stage::Allowlist, self.unlisted(caller, &entry)))
    }

    fn unlisted(&self, caller: &CallerName, entry: &str) -> Error {
        let message = format!(
            "{caller} may not call {entry}: it is not on that caller's allowlist.\n\
             To allow it: add \"{entry}\" to allow = […] under [callers.{caller}] in {}",
            self.config_file.display()
        );
        Error::new(Code::NotAllowed, message)
    }

    /// A published app's commands reach that app alone.
    pub(crate) fn grants_of(&self, plugin: &Plugin) -> Vec<Grant> {
        if let Some(app) = &plugin.app {
            return vec![Grant::App(app.clone())];
        }
        self.rules
            .grants
            .get(&plugin.owner)
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    pub(crate) fn adb_server(&self) -> Result<SocketAddr> {
        self.adb_server
            .get_or_init(|| self.config.adb.server())
            .clone()
    }

    /// What the plugin may reach in every call, under these [settings](Terms::settings_of).
    pub(crate) fn reach_of(&self, plugin: &Plugin, settings: &str) -> Result<Reach> {
        let (manifest, mut reach) = (&plugin.manifest, NO_REACH.clone());
        reach.grants = self.grants_of(plugin);
        if !manifest.wants.is_empty() {
            let wanted = manifest.wants.resolve(settings.parse().unwrap_or_default());
            reach.wanted =
                Arc::new(wanted.map_err(|error| self.bad_setting(&manifest.name, &error))?);
            reach.adb_port = self.adb_server().map_or(0, |it| it.port());
        }
        if manifest.uses(&[Capability::Apps]) {
            reach.pins = self.catalog.pins.clone();
        }
        if manifest.uses(&[Capability::Adb, Capability::Leases])
            || !manifest.wants.device_ports.is_empty()
        {
            reach.adb_port = self.adb_server()?.port();
            reach.groups = Arc::new(self.config.adb.groups.clone());
        }
        Ok(reach)
    }

    fn bad_setting(&self, plugin: &PluginName, error: &Error) -> Error {
        let file = self.config_file.display();
        Error::new(
            Code::BadConfig,
            format!("{file}: under [plugins.{plugin}.settings], {error}"),
        )
    }

    /// The operator's settings for the plugin, as JSON that fits its schema.
    pub(crate) fn settings_of(&self, plugin: &Plugin) -> Result<Arc<str>> {
        let name = &plugin.manifest.name;
        let given = self
            .config
            .plugins
            .get(name)
            .map(|config| config.settings.clone())
            .unwrap_or_default();
        if given.is_empty() && plugin.manifest.settings.is_none() {
            return Ok("{}".into());
        }
        let mut settings = Value::Object(given);
        let schema = plugin.manifest.settings.as_ref().unwrap_or(&NO_SETTINGS);
        plugin
            .settings_check
            .admit(schema, &mut settings)
            .map_err(|error| self.bad_setting(name, &error))?;
        Ok(settings.to_string().into())
    }
}
