//! What the plugin is, and how full the books are.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use super::machine::{self, Year};
use super::stages::{Stage, Task};
use crate::PLUGIN;
use crate::books::tally::Tally;
use crate::books::{self, Books, Facet};
use crate::model::Settings;

#[derive(Deserialize, JsonSchema)]
pub struct PluginInfo {
    /// check, upgrade or cleanup. Each only reports: the operator manages plugins.
    subcommand: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Info {
    /// The plugin's name.
    name: &'static str,
    /// Its version.
    version: &'static str,
    /// The version of the stored format.
    store_format: u32,
    /// How many events the books have seen.
    events: u64,
    /// The settings of the books.
    settings: Settings,
    /// Each tool's actions.
    tools: BTreeMap<&'static str, Vec<&'static str>>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'static str>,
}

/// Give the plugin's version, its settings and its actions.
#[action(effects(observe), alias = "l3dg3rr_plugin_info")]
pub fn plugin_info(PluginInfo { subcommand }: PluginInfo) -> Result<Info> {
    let books = Books::open()?;
    let note = match subcommand.as_deref().map(str::trim) {
        Some("upgrade") => Some(
            "Nothing was upgraded: a plugin can't replace itself. The ledger is updated with Tollgate.",
        ),
        Some("cleanup") => Some("Nothing was removed: the plugin leaves no files behind."),
        _ => None,
    };
    let tools = PLUGIN.tools.iter().map(|tool| {
        (
            tool.name,
            tool.actions.iter().map(|action| action.name).collect(),
        )
    });
    Ok(Info {
        name: PLUGIN.name,
        version: PLUGIN.version,
        store_format: books::FORMAT,
        events: books.events,
        settings: books.settings,
        tools: tools.collect(),
        notes: Vec::from_iter(note),
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Pipeline {
    /// The workflow's state.
    state: Stage,
    /// How many accounts there are.
    accounts: usize,
    /// How many documents are imported.
    documents: usize,
    /// How many transactions count.
    transactions: u64,
    /// How many of them are unclassified.
    unclassified: u64,
    /// How many have an open flag.
    flagged: u64,
    /// How many wait for a commit.
    uncommitted: u64,
    /// How many entries are sealed.
    entries: u64,
    /// What to do now.
    next: Vec<Task>,
}

/// Count what the books hold at each step from import to commit.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_get_pipeline_status"
)]
pub fn pipeline_status() -> Result<Pipeline> {
    let (books, tally) = (Books::open()?, Tally::overall()?);
    let status = machine::status(Year::default())?;
    Ok(Pipeline {
        state: status.state,
        accounts: books.accounts.len(),
        documents: books.documents()?.len(),
        transactions: tally.count(&Facet::Counted, None),
        unclassified: tally.count(&Facet::Unclassified, None),
        flagged: tally.count(&Facet::Flagged, None),
        uncommitted: tally.count(&Facet::Uncommitted, None),
        entries: books.accounts.iter().map(|account| account.entries).sum(),
        next: status.next,
    })
}
