//! Greets people.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Plan, Result, Step, action, files};

tollgate_sdk::plugin! {
    /// Greets people.
    plugin "plugin-name" uses [files];

    /// Greet people, or write them a card.
    tool "plugin-name" { greet, save }
}

#[derive(Deserialize, JsonSchema)]
struct Greet {
    /// Whom to greet.
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Greeted {
    greeting: String,
}

/// Greet someone by name.
#[action]
fn greet(Greet { name }: Greet) -> Result<Greeted> {
    let greeting = greeting(&name)?;
    Ok(Greeted { greeting })
}

#[derive(Deserialize, JsonSchema)]
struct Save {
    /// Whom to greet.
    name: String,
    /// The file to write.
    path: files::Path,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    path: files::Path,
}

/// Write a greeting to a file.
#[action(effects(write), plan = plan_save)]
fn save(Save { name, path }: Save) -> Result<Saved> {
    files::write(&path, greeting(&name)? + "\n")?;
    Ok(Saved { path })
}

/// Once this plan is approved, `save` can write these bytes to this file, and do nothing else.
fn plan_save(Save { name, path }: Save) -> Result<Plan> {
    let step = Step::write_file(&path, greeting(&name)? + "\n");
    Ok(Plan::new(format!("Write a card for {name}")).step(step))
}

fn greeting(name: &str) -> Result<String> {
    match name.trim() {
        "" => Err(Error::bad_argument("name", "it is blank")),
        name => Ok(format!("Hello, {name}!")),
    }
}
