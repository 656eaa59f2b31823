//! `tools`.

use clap::Args;
use serde_json::Value;
use tollgate_gate::policy::Result;
use tollgate_gate::policy::wording::listed;
use tollgate_gate::{Callable, Listing};

use super::Context;
use super::output::table::{self, cell};

/// List the tools, a tool's actions, or an action's arguments
///
/// This compiles and runs nothing.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate tools
  tollgate tools ledgerr_review
  tollgate tools ledgerr_documents.ingest_file")]
pub struct Tools {
    /// A plugin, a tool, or one action as TOOL.ACTION
    tool: Option<String>,
}

impl Tools {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut listing = context.session()?.tools()?;
        if let Some(name) = &self.tool {
            listing = listing.only(name)?;
        }
        let for_people = || match (&self.tool, &listing.actions[..]) {
            (None, _) => overview(&listing),
            (_, [action]) => manual(action),
            (_, all) => actions(all),
        };
        context.output.print_as(&listing.view(), for_people)
    }
}

fn overview(listing: &Listing) -> String {
    let row = |actions: &[Callable]| {
        let tool = actions[0].tool();
        let about = first_paragraph(&tool.description);
        [tool.name.clone(), actions.len().to_string(), about]
    };
    let mut text = table::rows(
        &["tool", "actions", "description"],
        listing.tools().map(row),
    );
    for (plugin, error) in &listing.broken {
        text += &format!("\n\nThe plugin {plugin} is out of service: {error}");
    }
    text + "\n\nFor a tool's actions: tollgate tools TOOL"
}

fn actions(all: &[Callable]) -> String {
    let row = |callable: &Callable| {
        let about = first_paragraph(&callable.action().description);
        [callable.address.to_string(), effects(callable), about]
    };
    let table = table::rows(&["action", "effects", "description"], all.iter().map(row));
    table + "\n\nFor an action's arguments: tollgate tools TOOL.ACTION"
}

fn manual(callable: &Callable) -> String {
    let (action, schema) = (callable.action(), callable.action().input.value());
    let is_required = |name: &str| {
        let required = schema["required"].as_array();
        required.is_some_and(|names| names.iter().any(|it| it == name))
    };
    let row = |(name, property): (&String, &Value)| {
        let need = if is_required(name) { "required" } else { "" };
        let about = property["description"].as_str().unwrap_or_default();
        [
            name.clone(),
            kind(property),
            need.to_owned(),
            about.replace('\n', " "),
        ]
    };
    let properties = schema["properties"].as_object();
    let arguments = match properties.filter(|properties| !properties.is_empty()) {
        Some(all) => table::rows(
            &["argument", "type", "", "description"],
            all.iter().map(row),
        ),
        None => "It takes no arguments.".to_owned(),
    };
    let about = action.description.split("\n\n");
    let about = about.map(|paragraph| table::wrapped(&paragraph.replace('\n', " ")));
    format!(
        "{} ({})\n\n{}\n\n{arguments}",
        callable.address,
        effects(callable),
        about.collect::<Vec<_>>().join("\n\n")
    )
}

fn effects(callable: &Callable) -> String {
    match callable.action().effects {
        effects if effects.planned().is_empty() => effects.to_string(),
        effects => format!("{effects}; by plan"),
    }
}

/// What a schema allows, in a word or a few.
fn kind(schema: &Value) -> String {
    let either = |choices: &Vec<Value>, name: fn(&Value) -> String| {
        let mut names: Vec<String> = choices.iter().map(name).collect();
        names.dedup();
        let names = names.into_iter();
        listed(names.filter(|name| !name.is_empty() && name != "null"))
    };
    let branches = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    match (branches, schema["enum"].as_array(), &schema["type"]) {
        (Some(branches), ..) => either(branches, kind),
        (_, Some(words), _) => either(words, cell),
        _ if !schema["const"].is_null() => cell(&schema["const"]),
        _ if schema["format"].is_string() => cell(&schema["format"]),
        _ if schema["items"].is_object() => format!("list of {}", kind(&schema["items"])),
        (.., Value::Array(types)) => either(types, cell),
        (.., only) => cell(only),
    }
}

fn first_paragraph(description: &str) -> String {
    description.lines().next().unwrap_or_default().to_owned()
}
