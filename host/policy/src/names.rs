//! Names and ids, each checked once where it enters.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::{Code, Error, wording};

/// Bytes from the operating system's generator, fit for secrets.
pub fn random_bytes<const COUNT: usize>() -> [u8; COUNT] {
    let mut bytes = [0; COUNT];
    getrandom::fill(&mut bytes).expect("the operating system supplies randomness");
    bytes
}

/// For up to 32 bytes. Each call makes several of these, and `hex::encode` goes a character at a time.
fn with_hex(prefix: &str, bytes: &[u8]) -> Arc<str> {
    let digits = &mut [0; 64][..2 * bytes.len()];
    hex::encode_to_slice(bytes, digits).expect("there are two digits for each byte");
    [prefix, str::from_utf8(digits).expect("digits are text")]
        .concat()
        .into()
}

macro_rules! checked_text {
    ($(#[doc = $documentation:literal])+ $name:ident, $check:expr, $code:ident, $rule:literal) => {
        $(#[doc = $documentation])+
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl Serialize for $name {
            fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        impl $name {
            /// As users write it.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<$name, Error> {
                let check: fn(&str) -> bool = $check;
                if check(&text) {
                    return Ok($name(text.into()));
                }
                let message = format!("{:?} is not {}", wording::clipped(&text, 100), $rule);
                Err(Error::new(Code::$code, message))
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<$name, Error> {
                text.to_owned().try_into()
            }
        }

        impl From<$name> for String {
            fn from(name: $name) -> String {
                name.as_str().to_owned()
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

macro_rules! random_id {
    ($(#[doc = $documentation:literal])+ $name:ident, $prefix:literal, $bytes:literal, $code:ident, $rule:literal) => {
        checked_text!($(#[doc = $documentation])+ $name, |text| is_hex($prefix, $bytes, text), $code, $rule);

        impl $name {
            /// A new id.
            pub fn random() -> $name {
                $name(with_hex($prefix, &random_bytes::<$bytes>()))
            }
        }
    };
}

checked_text! {
    /// A plugin's name.
    PluginName, is_lower_case_name, Usage,
    "a plugin's name: use up to 48 lower-case letters, digits, - and _, starting with a letter"
}
checked_text! {
    /// A caller's name.
    CallerName, is_lower_case_name, Usage,
    "a caller's name: use up to 48 lower-case letters, digits, - and _, starting with a letter"
}
checked_text! {
    /// The name of a set of plugin stores that some callers have to themselves.
    StoreName, is_lower_case_name, Usage,
    "a store's name: use up to 48 lower-case letters, digits, - and _, starting with a letter"
}
checked_text! {
    /// A SHA-256 digest, as `sha256:HEX`.
    Digest, |text| is_hex("sha256:", 32, text), Usage, "a digest: sha256: and 64 hex digits"
}
random_id! {
    /// One pass through the gate.
    CallId, "call-", 12, UnknownId, "a call's id"
}
random_id! {
    /// A plan's id. It is short enough to type, and no secret.
    PlanId, "plan-", 6, UnknownId, "a plan's id, such as plan-3f9a01c47b2e"
}
random_id! {
    /// A call that has outlasted its client's patience.
    JobId, "job-", 6, UnknownId, "a job's id, such as job-3f9a01c47b2e"
}
random_id! {
    /// An artifact's id.
    ArtifactId, "art-", 8, NotFound, "an artifact's id, such as art-3f9a01c47b2e5d68"
}

impl CallerName {
    /// Whom the command line acts as.
    pub fn operator() -> CallerName {
        CallerName("operator".into())
    }

    /// Whom `tollgate mcp` acts as.
    pub fn agent() -> CallerName {
        CallerName("agent".into())
    }

    /// Whether this is one of the two callers that need no configuration.
    pub fn is_built_in(&self) -> bool {
        matches!(self.as_str(), "operator" | "agent")
    }
}

impl ArtifactId {
    /// What makes an artifact's id a path.
    pub const SCHEME: &str = "artifact:";

    /// `artifact:ID`.
    pub fn uri(&self) -> String {
        format!("{}{self}", ArtifactId::SCHEME)
    }
}

impl Digest {
    /// The digest of these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Digest {
        Digest::finish(Sha256::new_with_prefix(bytes))
    }

    /// The digest of what the hasher was given.
    pub fn finish(hasher: Sha256) -> Digest {
        Digest(with_hex("sha256:", &hasher.finalize()))
    }

    /// The hex digits alone.
    pub fn hex(&self) -> &str {
        &self.0["sha256:".len()..]
    }
}

/// An action's full name, `tool.action`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address(String);

impl Address {
    /// The address of an action that a checked manifest lists.
    pub fn new(tool: &str, action: &str) -> Address {
        Address([tool, ".", action].concat())
    }

    /// As users write it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The names that every MCP client accepts.
pub(crate) fn is_name(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(allowed)
}

fn is_lower_case_name(text: &str) -> bool {
    is_name(text) && text.len() <= 48 && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_hex(prefix: &str, bytes: usize, text: &str) -> bool {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let digits = text.strip_prefix(prefix);
    digits.is_some_and(|digits| digits.len() == 2 * bytes && digits.bytes().all(is_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_short_plain_and_in_lower_case() {
        for name in ["a", "my-notes_2", &"a".repeat(48)] {
            assert!(name.parse::<PluginName>().is_ok(), "{name}");
        }
        for name in [
            "",
            "2a",
            "-a",
            "Notes",
            "a.b",
            "a@b",
            "a/b",
            "é",
            &"a".repeat(49),
        ] {
            assert!(name.parse::<PluginName>().is_err(), "{name}");
        }
        assert!(is_name(&"A".repeat(64)) && !is_name(&"A".repeat(65)));
    }

    #[test]
    fn an_id_is_its_prefix_and_just_so_many_hex_digits() {
        assert!("plan-0123456789af".parse::<PlanId>().is_ok());
        for id in [
            "plan-0123456789a",
            "plan-0123456789abc",
            "plan-../../../etc",
            "job-0123456789af",
        ] {
            assert!(id.parse::<PlanId>().is_err(), "{id}");
        }
    }

    #[test]
    fn new_ids_differ() {
        assert_ne!(CallId::random(), CallId::random());
    }

    #[test]
    fn a_digest_is_sha_256() {
        let hex = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(Digest::of("abc").hex(), hex);
    }

    #[test]
    fn an_artifacts_id_makes_a_path() {
        let id: ArtifactId = "art-0123456789abcdef".parse().unwrap();
        assert_eq!(id.uri(), "artifact:art-0123456789abcdef");
    }
}
