//! The provider's public keys, and the check of a token against one.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::Algorithm::{ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tollgate_policy::Result;

use super::{CLOCK_DOUBT_SECONDS, refusal};

pub(super) struct Key {
    id: Option<String>,
    /// Those of its kind, or the one that it is published for.
    algorithms: Vec<Algorithm>,
    decoding: DecodingKey,
}

/// A token that is yet to be checked.
pub(super) struct Token<'a> {
    text: &'a str,
    header: Header,
}

/// `jsonwebtoken`'s own drops `crit`.
#[derive(Deserialize)]
struct Header {
    alg: Algorithm,
    kid: Option<String>,
    typ: Option<String>,
    crit: Option<IgnoredAny>,
}

impl Header {
    /// The same keys sign logout tokens and the like. RFC 9068 would take `at+jwt` alone, but many
    /// providers type an access token as a plain JWT.
    fn is_of_another_use(&self) -> bool {
        let stated = self.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
        let short = stated.strip_prefix("application/").unwrap_or(&stated);
        !["at+jwt", "jwt", "jose"].contains(&short)
    }
}

impl Key {
    /// Nothing, unless it is a public key for signatures, of a kind that can be checked here.
    pub(super) fn of(published: &Value) -> Option<Key> {
        let mut algorithms = match (published["kty"].as_str()?, published["crv"].as_str()) {
            _ if published["use"] == "enc" => return None,
            ("RSA", _) => vec![RS256, RS384, RS512, PS256, PS384, PS512],
            ("EC", Some("P-256")) => vec![ES256],
            ("EC", Some("P-384")) => vec![ES384],
            ("OKP", Some("Ed25519")) => vec![EdDSA],
            _ => return None,
        };
        if let Some(named) = published["alg"].as_str() {
            algorithms.retain(|it| named.parse().ok() == Some(*it));
        }
        let key = Jwk::deserialize(published).ok()?;
        Some(Key {
            decoding: DecodingKey::from_jwk(&key).ok()?,
            id: key.common.key_id,
            algorithms,
        })
    }
}

impl<'a> Token<'a> {
    pub(super) fn read(text: &'a str) -> Result<Token<'a>> {
        let json = BASE64_URL_SAFE_NO_PAD.decode(text.split('.').next().unwrap_or_default());
        let header = serde_json::from_slice::<Header>(&json.unwrap_or_default()).ok();
        let is_shared_secret =
            |it| matches!(it, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        match header.filter(|it| !is_shared_secret(it.alg)) {
            None => Err(refusal("is not signed with RSA, ES256, ES384 or EdDSA")),
            Some(Header { crit: Some(_), .. }) => {
                Err(refusal("has a critical extension, and Tollgate knows none"))
            }
            Some(header) if header.is_of_another_use() => {
                Err(refusal("has a typ that is neither at+jwt nor JWT"))
            }
            Some(header) => Ok(Token { text, header }),
        }
    }

    /// Keys of different kinds may share an id. A token may leave its key unnamed if only one fits.
    pub(super) fn key<'k>(&self, keys: &'k [Key]) -> Option<&'k Key> {
        let fits = |key: &&Key| key.algorithms.contains(&self.header.alg);
        match (
            &self.header.kid,
            &Vec::from_iter(keys.iter().filter(fits))[..],
        ) {
            (None, [only]) => Some(*only),
            (id, fitting) => fitting.iter().copied().find(|key| key.id == *id),
        }
    }

    /// Its claims, if the issuer signed it for one of these audiences, and it holds now.
    pub(super) fn verify(&self, keys: &[Key], issuer: &str, audiences: &[String]) -> Result<Value> {
        let unknown =
            || refusal("is signed with a key that the issuer does not publish for that algorithm");
        let key = self.key(keys).ok_or_else(unknown)?;
        let mut validation = Validation::new(self.header.alg);
        validation.set_issuer(&[issuer]);
        validation.set_audience(audiences);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        (validation.leeway, validation.validate_nbf) = (CLOCK_DOUBT_SECONDS.into(), true);
        let decoded = jsonwebtoken::decode(self.text, &key.decoding, &validation);
        decoded
            .map(|it| it.claims)
            .map_err(|cause| match cause.kind() {
                ErrorKind::ExpiredSignature => refusal("has expired"),
                ErrorKind::ImmatureSignature => refusal("is not valid yet"),
                ErrorKind::InvalidIssuer => {
                    refusal(format_args!("is of another issuer than {issuer}"))
                }
                ErrorKind::InvalidAudience => refusal(format_args!(
                    "is for another audience than {}",
                    audiences[0]
                )),
                ErrorKind::MissingRequiredClaim(name) => refusal(format_args!("has no {name}")),
                _ => refusal("has a wrong signature"),
            })
    }
}
