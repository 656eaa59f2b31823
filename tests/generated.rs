//! The committed manifests and the reference pages, which `cargo xtask generate` writes.

mod configuration;
mod limits;

use std::sync::LazyLock;

use serde_json::Value;
use tollgate_gate::policy::device::DeviceOperation;
use tollgate_gate::policy::{Code, Fault, wording};
use tollgate_gate::registry::Bundle;

use crate::harness::{Home, Outcome, generated, guests};

const NOTICE: &str = "<!-- Written by `cargo xtask generate`. -->";
const HOSTS_PAGES: &str = "\
- [Commands](commands.md), and [those for plugins](plugin-commands.md)
- [`tollgate.toml`](configuration.md), and its [limits](limits.md)
- [Error codes](errors.md)
- [Device operations](device-operations.md)
";

/// The built-in plugins, as the build script lists them.
fn plugins() -> impl Iterator<Item = &'static str> {
    let script = include_str!("../host/cli/build.rs");
    let (_, rest) = script.split_once("const PLUGINS").unwrap();
    let (list, _) = rest.split_once("];").unwrap();
    list.split('"').skip(1).step_by(2)
}

/// What each plugin describes, which the committed manifests may not say yet.
static MANIFESTS: LazyLock<Vec<(&str, Value)>> = LazyLock::new(|| {
    Vec::from_iter(plugins().map(|name| {
        let home = Home::new();
        let mut pack = home.command(&["plugin", "pack", "--out", "bundle.wasm"]);
        Outcome::of(pack.arg(guests::built(name))).value();
        let bundle = Bundle::read(&home.folder().join("bundle.wasm")).unwrap();
        let manifest = serde_json::from_slice(bundle.manifest_json().unwrap());
        (name, manifest.unwrap())
    }))
});

#[test]
fn each_manifest_and_its_reference_is_what_the_plugin_describes() {
    let heading = "| Plugin | Its tools |\n|---|---|";
    let mut index = format!("# Reference\n\n{NOTICE}\n\n{HOSTS_PAGES}\n{heading}\n");
    for (name, manifest) in MANIFESTS.iter() {
        generated::check(
            &format!("plugins/{name}/manifest.json"),
            &format!("{manifest:#}\n"),
        );
        let mut links = Vec::new();
        for tool in items(&manifest["tools"]) {
            let name = text(&tool["name"]);
            generated::check(&format!("docs/reference/{name}.md"), &tool_page(tool));
            links.push(format!("[`{name}`]({name}.md)"));
        }
        index += &format!("| [{name}](../{name}.md) | {} |\n", links.join(", "));
    }
    generated::check("docs/reference/README.md", &index);
}

#[test]
fn the_command_reference_is_the_help() {
    let see_also = "Those for plugins have [their own page](plugin-commands.md).";
    let mut general = format!("# Commands\n\n{NOTICE}\n\n{see_also}\n");
    let mut for_plugins = format!("# Commands for plugins\n\n{NOTICE}\n");
    let (home, mut waiting) = (Home::new(), vec!["tollgate".to_owned()]);
    while let Some(command) = waiting.pop() {
        let words: Vec<&str> = command.split(' ').skip(1).collect();
        let help = Outcome::of(home.command(&words).arg("-h").env("COLUMNS", "100")).text();
        let names = subcommands(&help).into_iter().rev();
        waiting.extend(names.map(|name| format!("{command} {name}")));
        let (page, help) = match words.first() {
            None => (&mut general, help),
            Some(&("plugin" | "trust" | "sync")) => (&mut for_plugins, without_global_flags(&help)),
            Some(_) => (&mut general, without_global_flags(&help)),
        };
        *page += &format!("\n## {command}\n\n```text\n{}\n```\n", help.trim_end());
    }
    generated::check("docs/reference/commands.md", &general);
    generated::check("docs/reference/plugin-commands.md", &for_plugins);
}

#[test]
fn the_error_reference_is_the_hosts_own_table() {
    let mut errors = format!(
        "# Error codes\n\n{NOTICE}\n\nA plugin's own codes end the command with status 1.\n\n\
         | Code | Exit status | Meaning |\n|---|---|---|\n"
    );
    for (code, meaning) in Code::ALL {
        let status = match code.fault() {
            Fault::Failure => 1,
            Fault::Usage => 2,
            Fault::Refusal => 3,
        };
        errors += &format!("| `{code}` | {status} | {meaning} |\n");
    }
    generated::check("docs/reference/errors.md", &errors);
}

fn subcommands(help: &str) -> Vec<&str> {
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).collect()
}

fn without_global_flags(help: &str) -> String {
    let mut is_hidden = false;
    let lines = help.lines().filter(|line| {
        let starts = |flag| line.trim_start().starts_with(flag);
        let is_global = ["--json ", "--as ", "-h, --help"].into_iter().any(starts);
        is_hidden = is_global || (is_hidden && line.starts_with("          "));
        !is_hidden
    });
    let help: String = lines.map(|line| format!("{}\n", line.trim_end())).collect();
    (help + "\n").replace("\nOptions:\n\n", "\n")
}

fn tool_page(tool: &Value) -> String {
    let mut page = format!(
        "# {}\n\n{NOTICE}\n\n{}\n",
        text(&tool["name"]),
        text(&tool["description"])
    );
    for action in tool["actions"].as_array().unwrap() {
        let effects =
            wording::listed(items(&action["effects"]).map(|it| format!("`{}`", text(it))));
        page += &format!(
            "\n## {}\n\n{}\n\n",
            text(&action["name"]),
            text(&action["description"])
        );
        page += &format!(
            "Effects: {}.",
            if effects.is_empty() { "none" } else { &effects }
        );
        let results = action["output"]["properties"]
            .as_object()
            .into_iter()
            .flatten();
        let results = wording::listed(results.map(|(name, _)| format!("`{name}`")));
        page += &if results.is_empty() {
            "\n".to_owned()
        } else {
            format!(" Gives {results}.\n")
        };
        page += &properties_table("Argument", &action["input"]);
    }
    page
}

/// Nothing, if the schema has no properties.
fn properties_table(heading: &str, schema: &Value) -> String {
    let mut table = String::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if table.is_empty() {
            table = format!("\n| {heading} | Type | Meaning |\n|---|---|---|\n");
        }
        let is_required = items(&schema["required"]).any(|it| it == name);
        let need = if is_required { " (required)" } else { "" };
        let meaning = text(&property["description"])
            .replace('\n', " ")
            .replace('|', "\\|");
        let kinds = kinds(property).join(" or ");
        table += &format!("| `{name}`{need} | {kinds} | {meaning} |\n");
    }
    table
}

fn kinds(schema: &Value) -> Vec<String> {
    let alternatives = items(&schema["anyOf"]).chain(items(&schema["oneOf"]));
    let mut named: Vec<String> = alternatives.flat_map(kinds).collect();
    let words = items(&schema["enum"]).chain(schema.get("const"));
    named.extend(
        words
            .filter_map(Value::as_str)
            .map(|word| format!("`{word}`")),
    );
    if named.is_empty() {
        let types = items(&schema["type"])
            .chain([&schema["type"]])
            .filter_map(Value::as_str);
        named.extend(types.filter(|kind| *kind != "null").map(str::to_owned));
    }
    named.dedup();
    named
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
fn the_device_operations_are_the_hosts_own_table() {
    let mut page = format!(
        "# Device operations\n\n{NOTICE}\n\nParameters are text. One that ends in `?` may be left out.\n\n\
         | Operation | Class | Parameters | To |\n|---|---|---|---|\n"
    );
    for operation in DeviceOperation::ALL {
        let parameters = wording::listed(operation.parameters().iter().map(|it| format!("`{it}`")));
        let (name, class) = (operation.name(), operation.class());
        page += &format!(
            "| `{name}` | `{class}` | {parameters} | {} |\n",
            operation.words()
        );
    }
    generated::check("docs/reference/device-operations.md", &page);
}
