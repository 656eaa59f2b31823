//! Stand-ins for the host, so that actions can be unit-tested natively.
//!
//! Each thread, and so each test, has its own empty store and artifacts, in memory. Files are the
//! real ones. Servers, devices and other plugins are whatever [`set_outside`] was given.
//! Grants, effect classes and plans are the gate's to enforce, and are not checked here.

pub(crate) mod host;
mod outside;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::Value;

pub use self::outside::{Outside, Peer, set_outside};
use crate::export::Plugin;
use crate::{Plan, Result};

#[derive(Clone, Default)]
struct World {
    working: BTreeMap<String, Vec<u8>>,
    sealed: BTreeMap<String, Vec<u8>>,
    artifacts: Vec<Vec<u8>>,
    caller: Option<String>,
    settings: Option<String>,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

/// Calls `tool.action` of the crate's `PLUGIN` with JSON, as the host would. An alias will do, or a
/// tool's name for its default or only action. If it fails, the store is left as it was.
pub fn call(plugin: &Plugin, address: &str, arguments: Value) -> Result<Value> {
    let (tool, action) = resolve(plugin, address);
    let before = WORLD.with_borrow(World::clone);
    let result = plugin.call(tool, action, &arguments.to_string());
    let result = result.inspect_err(|_| WORLD.set(before))?;
    Ok(serde_json::from_str(&result)?)
}

/// Plans `tool.action` with JSON, as the host would before it asks for approval.
pub fn plan(plugin: &Plugin, address: &str, arguments: Value) -> Result<Plan> {
    let (tool, action) = resolve(plugin, address);
    plugin.plan(tool, action, &arguments.to_string())
}

fn resolve<'a>(plugin: &Plugin, address: &'a str) -> (&'a str, &'a str) {
    for tool in plugin.tools {
        for action in tool.actions {
            let is_default = action.is_default || tool.actions.len() == 1;
            if action.aliases.contains(&address) || (is_default && tool.name == address) {
                return (tool.name, action.name);
            }
        }
    }
    address.split_once('.').unwrap_or((address, address))
}

/// The content of an artifact that this thread made.
pub fn artifact(id: &str) -> Option<Vec<u8>> {
    let index: usize = id.parse().ok()?;
    WORLD.with_borrow(|world| world.artifacts.get(index).cloned())
}

/// Sets who calls from now on. It starts as `operator`.
pub fn set_caller(name: &str) {
    WORLD.with_borrow_mut(|world| world.caller = Some(name.to_owned()));
}

/// Sets the operator's settings. They start empty.
pub fn set_settings(settings: &Value) {
    WORLD.with_borrow_mut(|world| world.settings = Some(settings.to_string()));
}
