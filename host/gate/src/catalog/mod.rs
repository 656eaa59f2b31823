//! The plugins that can be called, and the names that lead to their actions.

pub(crate) mod apps;
mod names;
mod plugin;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::thread;

use serde_json::Value;
use tollgate_policy::operation::apps::Pin;
use tollgate_policy::{
    Address, Code, Error, Installation, PluginName, Result, Rules, exposure, wording,
};
use tollgate_state::State;

use self::names::{Claims, Names};
pub use self::plugin::{BuiltIn, Callable, Plugin};
use crate::Call;
use crate::config::Config;

/// So many manifests are worth a second thread.
const MANY: usize = 32;

#[derive(Default)]
pub(crate) struct Catalog {
    /// Every plugin that could be read, whether or not it is served.
    pub(crate) plugins: BTreeMap<PluginName, Arc<Plugin>>,
    /// The plugins that are not served through no wish of the operator's, and why.
    pub(crate) broken: BTreeMap<PluginName, Error>,
    pub(crate) actions: Vec<Callable>,
    /// The pinned apps, less what a sensitive one does not keep.
    pub(crate) pins: BTreeMap<String, Arc<Pin>>,
    /// The granted apps that are not published, and why.
    pub(crate) unserved_apps: BTreeMap<String, Error>,
    apps_config: tollgate_apps::Config,
    names: Names,
    /// For each tool with a choice of actions, the argument that makes it.
    selectors: HashMap<String, String>,
}

impl Catalog {
    pub(crate) fn new(
        built_in: &[Arc<Plugin>],
        rules: &Rules,
        config: &Config,
        state: &dyn State,
        old: Option<&Catalog>,
    ) -> Catalog {
        let mut catalog = Catalog::default();
        let mut readable = Vec::new();
        let installed = Vec::from_iter(&rules.plugins);
        for (name, plugin) in rules.plugins.keys().zip(read(&installed, state, old)) {
            match plugin {
                Ok(plugin) => readable.push(plugin),
                Err(error) => drop(catalog.broken.insert(name.clone(), error)),
            }
        }
        // Where a later release builds in a name that is installed, the operator's plugin keeps it.
        let built_in = built_in
            .iter()
            .filter(|plugin| !rules.plugins.contains_key(&plugin.manifest.name));
        readable.extend(built_in.cloned());

        let count = readable.iter().map(|it| it.manifest.actions().count());
        catalog.actions.reserve(count.sum());
        let mut claims = Claims::default();
        for plugin in readable {
            let name = plugin.manifest.name.clone();
            if let Err(collision) = claims.add(&plugin) {
                catalog.broken.insert(name.clone(), collision);
            }
            catalog.plugins.insert(name, plugin);
        }
        let served = catalog
            .plugins
            .iter()
            .filter(|(name, _)| config.enables(name) && !catalog.broken.contains_key(*name));
        for plugin in served.map(|(_, plugin)| plugin.clone()).collect::<Vec<_>>() {
            catalog.publish(&plugin);
        }
        catalog.add_apps(rules, config, claims);
        catalog
    }

    fn publish(&mut self, plugin: &Arc<Plugin>) {
        let first = self.actions.len();
        for (tool_index, tool) in plugin.manifest.tools.iter().enumerate() {
            if let Some(selector) = tool.selector() {
                self.selectors
                    .insert(tool.name.clone(), selector.to_owned());
            }
            let next = self.actions.len();
            self.names.add(&tool.name, next..next + tool.actions.len());
            for (action_index, action) in tool.actions.iter().enumerate() {
                let (address, index) = (Address::new(&tool.name, &action.name), self.actions.len());
                for alias in &action.aliases {
                    self.names.add(alias, [index]);
                }
                let (plugin, position) = (plugin.clone(), index - first);
                self.actions.push(Callable {
                    plugin,
                    address,
                    tool: tool_index,
                    action: action_index,
                    position,
                });
            }
        }
    }

    /// Where a call names a tool and chooses the action by an argument, moves that into its address.
    pub(crate) fn select(&self, call: &mut Call) -> Result<()> {
        let Some(members) = call.arguments.as_object_mut() else {
            return Ok(());
        };
        let Some(selector) = self.selectors.get(&call.address) else {
            // Choosing is needless where the name leaves no choice, but it is no mistake.
            let is_needless = |chosen: &Value| {
                let found = self.names.find(&call.address, &self.actions);
                found.map(Callable::action).is_some_and(|action| {
                    *chosen == action.name
                        && action.input.value()["properties"].get("action").is_none()
                })
            };
            if members.get("action").is_some_and(is_needless) {
                members.shift_remove("action");
            }
            return Ok(());
        };
        match members.shift_remove(selector) {
            Some(Value::String(action)) => call.address = format!("{}.{action}", call.address),
            None | Some(Value::Null) => {}
            Some(_) => return Err(Error::bad_argument(selector, "must be an action's name")),
        }
        Ok(())
    }

    /// The action with this address, flat name or alias. An error suggests only what `is_visible`.
    pub(crate) fn resolve(
        &self,
        name: &str,
        is_visible: impl Fn(&Callable) -> bool,
    ) -> Result<&Callable> {
        if let Some(found) = self.names.find(name, &self.actions) {
            return Ok(found);
        }
        exposure::check(name)?;
        let name = wording::clipped(name, 200);
        let visible = || self.actions.iter().filter(|action| is_visible(action));
        let (tool, action) = name.split_once('.').unwrap_or((&name, ""));
        if let Some(error) = self.missing_app(tool, &is_visible) {
            return Err(error);
        }
        let siblings = visible().filter(|callable| callable.tool().name == tool);
        let siblings: Vec<&str> = siblings
            .map(|callable| callable.action().name.as_str())
            .collect();
        let message = if let Some((plugin, error)) = self.broken.get_key_value(tool) {
            format!("the plugin {plugin} is out of service: {error}")
        } else if siblings.is_empty() {
            let hint =
                wording::suggestion(&name, visible().map(|callable| callable.address.as_str()));
            format!("there is no tool {name:?}.{hint}\nTo list them: tollgate tools")
        } else if action.is_empty() {
            format!(
                "{tool} needs an action, one of: {}",
                wording::listed(siblings)
            )
        } else {
            let hint = wording::suggestion(action, &siblings);
            format!(
                "{tool} has no action {action:?}.{hint}\nIts actions: {}",
                wording::listed(siblings)
            )
        };
        Err(Error::new(Code::UnknownTool, message))
    }

    pub(crate) fn plugin(&self, name: &str) -> Result<&Arc<Plugin>> {
        self.plugins.get(name).ok_or_else(|| {
            let by_tool = self
                .actions
                .iter()
                .find(|callable| callable.tool().name == name);
            let hint = match by_tool {
                _ if self.pins.contains_key(name) || self.apps_config.has_record_of(name) => {
                    format!(
                        " It is an app, which is granted as: {} --app {name}",
                        apps::PUBLISHER
                    )
                }
                Some(callable) => {
                    format!(" That tool's plugin is {}.", callable.plugin.manifest.name)
                }
                None => wording::suggestion(name, self.plugins.keys().map(PluginName::as_str)),
            };
            Error::new(
                Code::UnknownPlugin,
                format!("there is no plugin {name:?}.{hint}\nTo list them: tollgate plugin list"),
            )
        })
    }
}

/// Each installed plugin, from the old catalog if it is the same there.
fn read(
    installed: &[(&PluginName, &Installation)],
    state: &dyn State,
    old: Option<&Catalog>,
) -> Vec<Result<Arc<Plugin>>> {
    let one = |&(name, Installation { current, .. }): &(&PluginName, &Installation)| match old
        .and_then(|it| it.plugins.get(name))
        .filter(|it| it.is(current))
    {
        Some(kept) => Ok(kept.clone()),
        None => Plugin::installed(current, state).map(Arc::new),
    };
    let all = |some: &[_]| Vec::from_iter(some.iter().map(one));
    if installed.len() < MANY || old.is_some() {
        return all(installed);
    }
    let (first, second) = installed.split_at(installed.len() / 2);
    thread::scope(|scope| {
        let reading = thread::Builder::new().spawn_scoped(scope, || all(second));
        let mut plugins = all(first);
        let read_beside = reading.ok().and_then(|it| it.join().ok());
        plugins.extend(read_beside.unwrap_or_else(|| all(second)));
        plugins
    })
}
