//! The committed manifests and the reference pages, which `cargo xtask generate` writes.

use serde_json::Value;
use tollgate_gate::policy::{Code, Fault, Limits, wording};
use tollgate_gate::registry::Bundle;

use crate::harness::{Home, Outcome, generated, guests};

const PLUGINS: [&str; 1] = ["ledger"];
const NOTICE: &str = "<!-- Written by `cargo xtask generate`. -->";

#[test]
fn each_manifest_and_its_reference_is_what_the_plugin_describes() {
    for name in PLUGINS {
        let home = Home::new();
        Outcome::of(
            home.command(&["plugin", "pack", "--out", "bundle.wasm"])
                .arg(guests::built(name)),
        )
        .value();
        let bundle = Bundle::read(&home.folder().join("bundle.wasm")).unwrap();
        let manifest: Value = serde_json::from_slice(bundle.manifest_json().unwrap()).unwrap();
        generated::check(
            &format!("plugins/{name}/manifest.json"),
            &format!("{manifest:#}\n"),
        );
        for tool in manifest["tools"].as_array().unwrap() {
            generated::check(
                &format!("docs/reference/{}.md", text(&tool["name"])),
                &tool_page(tool),
            );
        }
    }
}

#[test]
fn the_command_reference_is_the_help() {
    let home = Home::new();
    let mut page = format!("# Commands\n\n{NOTICE}\n");
    let mut waiting = vec![Vec::<String>::new()];
    while let Some(words) = waiting.pop() {
        let help = Outcome::of(
            home.command(&[])
                .args(&words)
                .arg("-h")
                .env("COLUMNS", "100"),
        )
        .text();
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let listed = listed
            .take_while(|line| !line.is_empty())
            .filter(|line| !line.starts_with("   "));
        let names: Vec<_> = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help")
            .collect();
        waiting.extend(
            names
                .iter()
                .rev()
                .map(|name| [&words[..], &[name.to_string()]].concat()),
        );
        // Every command has these, so only the first shows them.
        let is_common = |line: &str| {
            ["--json ", "--as ", "-h, --help"]
                .iter()
                .any(|flag| line.trim_start().starts_with(flag))
        };
        let mut is_hidden = false;
        let lines = help.lines().filter(|line| {
            is_hidden = !words.is_empty()
                && (is_common(line) || (is_hidden && line.starts_with("          ")));
            !is_hidden
        });
        let help = lines
            .map(|line| format!("{}\n", line.trim_end()))
            .collect::<String>()
            .replace("\nOptions:\n\n", "\n");
        let title = ["tollgate".to_owned()]
            .into_iter()
            .chain(words)
            .collect::<Vec<_>>()
            .join(" ");
        page += &format!(
            "\n## {title}\n\n```text\n{}\n```\n",
            help.trim_end_matches("\nOptions:\n").trim_end()
        );
    }
    generated::check("docs/reference/commands.md", &page);
}

#[test]
fn the_error_and_limit_references_are_the_hosts_own_tables() {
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

    let mut limits = format!(
        "# Limits\n\n{NOTICE}\n\nEach can be set under `[limits]` in `tollgate.toml`.\n\n\
         | Key | Default | Meaning |\n|---|---|---|\n"
    );
    for (name, default, meaning) in Limits::ALL {
        limits += &format!("| `{name}` | {default} | {meaning} |\n");
    }
    generated::check("docs/reference/limits.md", &limits);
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
        let arguments = action["input"]["properties"]
            .as_object()
            .into_iter()
            .flatten();
        for (position, (name, schema)) in arguments.enumerate() {
            if position == 0 {
                page += "\n| Argument | Type | Meaning |\n|---|---|---|\n";
            }
            let is_required = items(&action["input"]["required"]).any(|it| it == name);
            let need = if is_required { " (required)" } else { "" };
            let meaning = text(&schema["description"])
                .replace('\n', " ")
                .replace('|', "\\|");
            page += &format!(
                "| `{name}`{need} | {} | {meaning} |\n",
                kinds(schema).join(" or ")
            );
        }
    }
    page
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
