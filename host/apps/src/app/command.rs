//! One typed command, and what it is told of its call.

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;

use super::schema;
use crate::Failure;

type Handler = Box<dyn Fn(&str, &Call) -> Result<Value, Failure> + Send + Sync>;

/// What a command does. From [`Effect::Write`] on, each call needs an approved plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It only reads.
    Observe,
    /// It keeps working state that is of no consequence to the user.
    Record,
    /// It takes a picture or a log of the app.
    Capture,
    /// It does what a user's input would, and that is easy to undo.
    Act,
    /// It creates, changes or deletes files.
    Write,
    /// It sends, pays, deletes or otherwise can't be taken back.
    Commit,
    /// It starts, stops, installs or removes something.
    Lifecycle,
    /// It changes a setting.
    Setting,
    /// It runs code that the caller supplies. No approval of this is ever remembered.
    Shell,
}

/// A command whose arguments are an `Input`. Its schemas come from its types and their doc comments.
pub struct Command<Input> {
    pub(super) erased: Erased,
    input: PhantomData<fn(Input)>,
}

/// A command, whatever its types.
pub(super) struct Erased {
    pub(super) name: String,
    /// As `describe` lists it.
    pub(super) listed: Value,
    pub(super) run: Handler,
    pub(super) preview: Option<Handler>,
}

/// The call that a command is serving.
pub struct Call {
    pub(super) events: Sender<Value>,
}

impl Call {
    /// Tells the caller how far the command has come. It never waits.
    pub fn progress(&self, done: u64, total: Option<u64>, message: &str) {
        let event = json!({ "done": done, "total": total, "message": message });
        let _ = self.events.try_send(event);
    }

    /// Whether the caller has cancelled, or run out of time. Long work should look, and stop.
    pub fn is_cancelled(&self) -> bool {
        self.events.is_closed()
    }
}

impl<Input: DeserializeOwned + JsonSchema> Command<Input> {
    /// A command that takes a struct. `run` is called on a thread of its own for each call.
    ///
    /// Mark a secret argument `#[schemars(extend("writeOnly" = true))]`, and it is masked in plans
    /// and in the journal.
    pub fn new<Output: Serialize + JsonSchema>(
        name: &str,
        description: &str,
        effects: impl IntoIterator<Item = Effect>,
        run: impl Fn(Input, &Call) -> Result<Output, Failure> + Send + Sync + 'static,
    ) -> Command<Input> {
        let output = schema::of_output::<Output>();
        let listed = json!({
            "name": name,
            "description": description,
            "effects": Vec::from_iter(effects),
            "input": schema::of_input::<Input>(),
            "output": (output["type"] == "object").then_some(&output),
        });
        let run = move |arguments: &str, call: &Call| {
            serde_json::to_value(run(parse(arguments)?, call)?)
                .map_err(|cause| Failure::new("bad_json", cause.to_string()))
        };
        Command {
            erased: Erased {
                name: name.to_owned(),
                listed,
                run: Box::new(run),
                preview: None,
            },
            input: PhantomData,
        }
    }

    /// Says, and changes nothing, what a call would do. The approver reads it. It is asked again
    /// just before the command runs, and if the words differ the plan is stale.
    pub fn preview(
        mut self,
        preview: impl Fn(Input) -> Result<String, Failure> + Send + Sync + 'static,
    ) -> Command<Input> {
        self.erased.listed["previews"] = true.into();
        self.erased.preview = Some(Box::new(move |arguments, _| {
            Ok(json!({ "summary": preview(parse(arguments)?)? }))
        }));
        self
    }

    /// Asks for a deadline longer than Tollgate's default.
    pub fn timeout_seconds(mut self, seconds: u32) -> Command<Input> {
        self.erased.listed["timeout_seconds"] = seconds.into();
        self
    }
}

fn parse<Input: DeserializeOwned>(arguments: &str) -> Result<Input, Failure> {
    let arguments = Some(arguments).filter(|it| !it.trim().is_empty());
    serde_json::from_str(arguments.unwrap_or("{}"))
        .map_err(|cause| Failure::new("invalid_arguments", cause.to_string()))
}
