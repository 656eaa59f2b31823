use std::borrow::Cow;
use std::{fmt, io};

use serde_json::{Map, Value};

use crate::bindings::tollgate::plugin::types;

/// What an action or a capability operation returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The part of an [`Error`] that programs match on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// An argument is wrong. The message names it.
    BadArguments,
    /// No such file or artifact.
    NotFound,
    /// The file or sealed key is already there.
    AlreadyExists,
    /// The operator has not granted this.
    NotGranted,
    /// The action's effect classes or the plugin's manifest do not cover this.
    NotDeclared,
    /// The approved plan has no such step.
    NotInPlan,
    /// A limit or quota was reached.
    LimitExceeded,
    /// The operating system failed the operation.
    Io,
    /// A code of the plugin's own, or one from a newer host.
    Other(Cow<'static, str>),
}

const HOST_CODES: [(Code, &str); 8] = [
    (Code::BadArguments, "bad_arguments"),
    (Code::NotFound, "not_found"),
    (Code::AlreadyExists, "already_exists"),
    (Code::NotGranted, "not_granted"),
    (Code::NotDeclared, "not_declared"),
    (Code::NotInPlan, "not_in_plan"),
    (Code::LimitExceeded, "limit_exceeded"),
    (Code::Io, "io"),
];

impl Code {
    /// The code as callers see it.
    pub fn as_str(&self) -> &str {
        match self {
            Code::Other(name) => name,
            known => HOST_CODES
                .iter()
                .find_map(|(code, name)| (code == known).then_some(*name))
                .unwrap_or_default(),
        }
    }

    fn named(name: Cow<'static, str>) -> Code {
        let known = HOST_CODES.into_iter().find(|(_, known)| *known == name);
        known.map_or(Code::Other(name), |(code, _)| code)
    }
}

/// Why an action failed. Say what went wrong and what to do next.
///
/// ```
/// use tollgate_sdk::Error;
///
/// let error = Error::new("unbalanced", "jan.csv is 4.50 short of its closing balance")
///     .with_detail("difference", "4.50");
/// assert_eq!(error.code.as_str(), "unbalanced");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Error {
    /// What programs match on.
    pub code: Code,
    /// What people read.
    pub message: String,
    /// Whether the same call may succeed later.
    pub retryable: bool,
    /// Facts for programs, which callers find under `error.details`.
    pub details: Box<Map<String, Value>>,
}

impl Error {
    /// An error with a code of the plugin's own: lower-case words joined by `_`.
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Error {
        Error {
            code: Code::named(code.into()),
            message: message.into(),
            retryable: false,
            details: Box::default(),
        }
    }

    /// An argument that fits its schema and is wrong all the same.
    pub fn bad_argument(field: &str, problem: impl fmt::Display) -> Error {
        Error::new("bad_arguments", format!("{field}: {problem}")).with_detail("field", field)
    }

    /// Adds a fact for programs.
    pub fn with_detail(mut self, name: &str, value: impl Into<Value>) -> Error {
        self.details.insert(name.to_owned(), value.into());
        self
    }

    /// Marks the error as one that a later try may not meet.
    pub fn retryable(mut self) -> Error {
        self.retryable = true;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<types::Error> for Error {
    fn from(error: types::Error) -> Error {
        let details = error.details.as_deref().map(serde_json::from_str);
        Error {
            retryable: error.retryable,
            details: details.and_then(Result::ok).unwrap_or_default(),
            ..Error::new(error.code, error.message)
        }
    }
}

impl From<Error> for types::Error {
    fn from(error: Error) -> types::Error {
        types::Error {
            code: error.code.as_str().to_owned(),
            message: error.message,
            retryable: error.retryable,
            details: (!error.details.is_empty()).then(|| Value::Object(*error.details).to_string()),
        }
    }
}

/// A capability's error that travelled through [`io::Read`] or [`io::Write`] comes out as it went in.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        error
            .downcast::<Error>()
            .unwrap_or_else(|error| Error::new("io", error.to_string()))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        Error::new("bad_json", error.to_string())
    }
}
