//! Granted apps, as tools. Each has a manifest that the host makes from its pin, and the plugin
//! `apps` takes its calls.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use tollgate_policy::operation::apps::Pin;
use tollgate_policy::{
    Action, Capability, Code, Digest, Error, Grant, Manifest, Result, Rules, Tool,
};

use super::{Callable, Catalog, Claims, Plugin};
use crate::config::Config;

/// The plugin whose grants of apps are published.
pub(crate) const PUBLISHER: &str = "apps";
/// The first that no command has as an argument chooses among them.
const SELECTORS: [&str; 3] = ["action", "command", "app_command"];

/// The publisher's manifest, with the app as its one tool.
pub(crate) fn manifest_of(publisher: &Manifest, app: &str, pin: &Pin) -> Manifest {
    let is_free = |selector: &&str| {
        let mut commands = pin.commands.values();
        commands.all(|it| it.input["properties"].get(selector).is_none())
    };
    let actions = pin.commands.iter().map(|(name, command)| Action {
        name: name.clone(),
        description: command.description.clone(),
        effects: command.effects,
        plans: !command.effects.planned().is_empty(),
        timeout_seconds: command.timeout_seconds,
        aliases: Vec::new(),
        export: None,
        input: command.input.clone().into(),
        output: (command.output.clone())
            .unwrap_or_else(|| json!({ "type": "object" }))
            .into(),
    });
    Manifest {
        tools: vec![Tool {
            name: app.to_owned(),
            description: pin.description.clone(),
            selector: SELECTORS.into_iter().find(is_free).map(str::to_owned),
            default_action: None,
            actions: actions.collect(),
        }],
        ..publisher.clone()
    }
}

impl Catalog {
    /// Takes up the pins, and publishes the granted apps whose names no plugin `claims`.
    pub(super) fn add_apps(&mut self, rules: &Rules, config: &Config, mut claims: Claims) {
        self.apps_config = config.apps.clone();
        for (app, pin) in rules.apps.iter().filter(|it| it.1.version <= Pin::VERSION) {
            let mut pin = pin.clone();
            config.apps.narrow(app, &mut pin);
            self.pins.insert(app.clone(), Arc::new(pin));
        }
        let is_served = |plugin: &&Arc<Plugin>| {
            plugin.manifest.uses(&[Capability::Apps])
                && config.enables(&plugin.manifest.name)
                && !self.broken.contains_key(PUBLISHER)
        };
        let Some(publisher) = self.plugins.get(PUBLISHER).filter(is_served).cloned() else {
            return;
        };
        for grant in rules.grants.get(&publisher.owner).into_iter().flatten() {
            let Grant::App(app) = grant else { continue };
            let plugin = self.as_plugin(&publisher, app, rules).map(Arc::new);
            match plugin.and_then(|plugin| claims.add(&plugin).map(|()| plugin)) {
                Ok(plugin) => self.publish(&plugin),
                Err(error) => drop(self.unserved_apps.insert(app.clone(), error)),
            }
        }
    }

    fn as_plugin(&self, publisher: &Plugin, app: &str, rules: &Rules) -> Result<Plugin> {
        let pin = self.pins.get(app).ok_or_else(|| match rules.apps.contains_key(app) {
            true => Error::new(Code::NewerVersion, "a newer Tollgate pinned its commands. Update Tollgate."),
            false => Error::new(
                Code::ToolNotAllowed,
                format!("its commands have not been pinned.\nTo pin them, start it and run: tollgate grant {PUBLISHER} {}", Grant::App(app.to_owned())),
            ),
        })?;
        let manifest = manifest_of(&publisher.manifest, app, pin);
        let (component, signer) = (publisher.component.clone(), publisher.signer.clone());
        Ok(Plugin {
            edition: Some(Digest::of(json!(manifest.tools).to_string())),
            embedded: publisher.embedded,
            app: Some(app.to_owned()),
            ..Plugin::new(manifest, component, signer)
        })
    }

    /// The published app, other than `except`, that has one of these names, and that name.
    pub(crate) fn app_with_any(
        &self,
        names: &BTreeSet<String>,
        except: Option<&str>,
    ) -> Option<(&str, String)> {
        self.actions.iter().find_map(|callable| {
            let app = callable.plugin.app.as_deref();
            let app = app.filter(|it| Some(*it) != except)?;
            let own = [app.to_owned(), callable.tool().flat_name(callable.action())];
            let mut own = own.into_iter().map(|it| it.to_lowercase());
            Some((app, own.find(|it| names.contains(it))?))
        })
    }

    /// Why there is no tool of an app's name, for a caller who may see the running apps.
    pub(super) fn missing_app(
        &self,
        app: &str,
        is_visible: impl Fn(&Callable) -> bool,
    ) -> Option<Error> {
        let mut actions = self.actions.iter();
        actions.find(|it| it.plugin.manifest.name.as_str() == PUBLISHER && is_visible(it))?;
        if let Some(error) = self.unserved_apps.get(app) {
            let message = format!("the app {app} is out of service: {error}");
            return Some(Error::new(error.code.clone(), message));
        }
        let is_new = !self.actions.iter().any(|it| it.tool().name == app);
        (is_new && self.apps_config.has_record_of(app)).then(|| {
            let grant = Grant::App(app.to_owned());
            let message = format!(
                "the app {app} is not granted.\nTo allow it: tollgate grant {PUBLISHER} {grant}"
            );
            Error::new(Code::ToolNotAllowed, message)
                .with("remedy", json!({ "plugin": PUBLISHER, "grant": grant }))
        })
    }
}
