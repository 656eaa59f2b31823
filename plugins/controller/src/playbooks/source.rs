//! The three ways to give a playbook.

use playbook::{Document, LARGEST_SOURCE, Playbook};
use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::files::{self, Path};
use tollgate_sdk::{Error, Result};

use super::error;

#[derive(Deserialize, JsonSchema)]
pub struct Source {
    /// The playbook as text, with a statement on each line: `fn a() -> b`, `fn a("Label") -> b, c`,
    /// `approval a() -> b`, `if x == y -> c`, `else if Is it late? -> d`, `else -> e`, `title TEXT`.
    /// An `if` that is indented follows the last step of the line above. JSON is read as `playbook` is.
    source: Option<String>,
    /// Or a file of that text.
    path: Option<Path>,
    /// Or the typed playbook.
    playbook: Option<Document>,
}

impl Source {
    pub fn read(self) -> Result<Playbook> {
        match (self.source, self.path, self.playbook) {
            (Some(text), None, None) => Playbook::read(&text).map_err(error),
            (None, Some(path), None) => Playbook::read(&text_of(&path)?).map_err(|problem| {
                let mut error = error(problem);
                error.message = format!("{path}: {}", error.message);
                error
            }),
            (None, None, Some(document)) => Playbook::new(document).map_err(error),
            _ => Err(Error::bad_argument(
                "source",
                "give the playbook as just one of `source`, `path` and `playbook`",
            )),
        }
    }
}

fn text_of(path: &Path) -> Result<String> {
    files::read_document(path, (LARGEST_SOURCE >> 20) as u32)
}

/// A file name from the playbook's title.
pub fn file_name(playbook: &Playbook, extension: &str) -> String {
    let title = playbook.title().to_lowercase().replace(['\'', '’'], "");
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(48).collect();
    match stem.trim_end_matches('-') {
        "" => format!("playbook.{extension}"),
        stem => format!("{stem}.{extension}"),
    }
}
