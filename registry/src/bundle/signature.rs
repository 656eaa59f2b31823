//! A signature in the file: a last custom section that signs every byte before it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use p256::ecdsa::Signature;
use serde::{Deserialize, Serialize};
use tollgate_policy::{Code, Digest, Error, Result};

use super::sections;
use crate::{PrivateKey, PublicKey};

pub(super) const SECTION: &str = "tollgate-signature";
const VERSION: u32 = 1;
/// More than a signature's section takes.
const TAIL_BYTES: usize = 512;

#[derive(Serialize, Deserialize)]
struct Stored {
    signature_version: u32,
    #[serde(default)]
    public_key: String,
    #[serde(default)]
    signature: String,
}

pub(super) fn append(bytes: &mut Vec<u8>, key: &PrivateKey) {
    let public = key.public();
    let signature = key.sign(&message(bytes, &public));
    bytes.extend(section(&public, &signature));
}

/// The key that signed these bytes, if they have a signature.
pub(super) fn verify(bytes: &[u8]) -> Result<Option<PublicKey>> {
    let found = match sections::named(bytes, &[SECTION]) {
        Ok(found) if !found.is_empty() => found,
        // An edit that breaks the framing hides the section, but leaves its end where it was.
        _ if ends_like_a_signature(bytes) => return Err(changed()),
        other => return other.map(|_| None),
    };
    let stored: Stored =
        serde_json::from_slice(&bytes[found[0].data.clone()]).map_err(|_| changed())?;
    if stored.signature_version > VERSION {
        let message = format!(
            "the signature has format {}, and this Tollgate reads up to {VERSION}. Update Tollgate.",
            stored.signature_version
        );
        return Err(Error::new(Code::NewerVersion, message));
    }
    let (key, signature) = stored.decode().ok_or_else(changed)?;
    let (signed, rest) = bytes.split_at(found[0].whole.start);
    // Only one spelling of the section passes, with nothing after it, so that nobody but the signer
    // can make a second file that verifies.
    let is_intact =
        rest == section(&key, &signature) && key.verifies(&message(signed, &key), &signature);
    is_intact.then_some(Some(key)).ok_or_else(changed)
}

impl Stored {
    fn decode(&self) -> Option<(PublicKey, Signature)> {
        let bytes = |text| BASE64_STANDARD.decode(text).ok();
        let key = PublicKey::from_der(&bytes(&self.public_key)?)?;
        Some((key, Signature::from_slice(&bytes(&self.signature)?).ok()?))
    }
}

/// The prefix keeps a signature that the key made for another purpose from passing as this one.
fn message(signed: &[u8], key: &PublicKey) -> Vec<u8> {
    let (signer, content) = (key.fingerprint(), Digest::of(signed));
    format!("{SECTION} {VERSION} {signer} {content}").into_bytes()
}

fn section(key: &PublicKey, signature: &Signature) -> Vec<u8> {
    let stored = Stored {
        signature_version: VERSION,
        public_key: BASE64_STANDARD.encode(key.to_der()),
        signature: BASE64_STANDARD.encode(signature.normalize_s().to_bytes()),
    };
    let json = serde_json::to_vec(&stored).expect("text and numbers are JSON");
    let mut section = Vec::new();
    sections::append(&mut section, SECTION, &json);
    section
}

fn ends_like_a_signature(bytes: &[u8]) -> bool {
    let tail = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
    tail.contains(r#"{"signature_version":"#) && tail.ends_with(r#"=="}"#)
}

fn changed() -> Error {
    Error::new(
        Code::BadSignature,
        "the bundle was changed after it was signed, so no option installs it. Get it again from its author.",
    )
}
