//! Signing keys: ECDSA over P-256 and SHA-256, which is also what cosign makes, so that one trust
//! list serves for both kinds of signature.

use std::fs::{self, File, OpenOptions};
use std::io::{Read, Write};
use std::path::Path;

use p256::ecdsa::signature::{Signer, Verifier};
use p256::ecdsa::{Signature, SigningKey, VerifyingKey};
use p256::elliptic_curve::Generate;
use p256::elliptic_curve::zeroize::Zeroizing;
use p256::pkcs8::{
    DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, LineEnding,
};
use tollgate_policy::{Code, Digest, Error, Result};

const ENCODES: &str = "a valid key can be encoded";
/// Far more than a key takes. What is longer is cut, and so is no key.
const MOST_BYTES: usize = 16 << 10;

/// The half of a key pair that operators trust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

/// The half of a key pair that an author keeps.
pub struct PrivateKey(SigningKey);

impl PublicKey {
    /// Reads a `PUBLIC KEY` block, as Tollgate, cosign and OpenSSL write it.
    pub fn from_pem(pem: &str) -> Result<PublicKey> {
        let key = VerifyingKey::from_public_key_pem(&trimmed(pem)).map(PublicKey);
        key.map_err(|_| {
            let problem = match pem.contains("PRIVATE KEY") {
                true => "this is a private key. Keep it to yourself, and give the .pub file.",
                false => "this is not a P-256 public key in PEM. Give the .pub file that `tollgate plugin keygen` or `cosign generate-key-pair` made.",
            };
            Error::new(Code::BadKey, problem)
        })
    }

    /// Reads a PEM file.
    pub fn read(path: &Path) -> Result<PublicKey> {
        read_pem(path, PublicKey::from_pem)
    }

    /// The key as a `PUBLIC KEY` block.
    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect(ENCODES)
    }

    /// The digest of the key's DER form, by which installations and the journal name a signer.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.to_der())
    }

    pub(crate) fn from_der(der: &[u8]) -> Option<PublicKey> {
        VerifyingKey::from_public_key_der(der).ok().map(PublicKey)
    }

    pub(crate) fn to_der(&self) -> Vec<u8> {
        self.0.to_public_key_der().expect(ENCODES).into_vec()
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &Signature) -> bool {
        self.0.verify(message, signature).is_ok()
    }
}

impl PrivateKey {
    /// A new key, from the operating system's randomness.
    pub fn generate() -> PrivateKey {
        PrivateKey(SigningKey::generate())
    }

    /// Reads an unencrypted PKCS #8 `PRIVATE KEY` block.
    pub fn from_pem(pem: &str) -> Result<PrivateKey> {
        let key = SigningKey::from_pkcs8_pem(&trimmed(pem)).map(PrivateKey);
        key.map_err(|_| {
            let problem = if pem.contains("SIGSTORE") || pem.contains("COSIGN") {
                "only cosign can use this key. Push the bundle, then sign it with `cosign sign`."
            } else if pem.contains("PUBLIC KEY") {
                "this is a public key. Signing needs the .key file."
            } else {
                "this is not an unencrypted P-256 key in PKCS #8 PEM. To make one: tollgate plugin keygen"
            };
            Error::new(Code::BadKey, problem)
        })
    }

    /// Reads a PEM file.
    pub fn read(path: &Path) -> Result<PrivateKey> {
        read_pem(path, PrivateKey::from_pem)
    }

    /// Writes both halves to new files, the private one readable by its owner alone. It replaces
    /// nothing, since a lost key can't be made again.
    pub fn save(&self, private: &Path, public: &Path) -> Result<()> {
        let pem = self.0.to_pkcs8_pem(LineEnding::LF).expect(ENCODES);
        create(private, &pem, 0o600)?;
        create(public, &self.public().to_pem(), 0o644).inspect_err(|_| {
            let _ = fs::remove_file(private);
        })
    }

    /// Its public half.
    pub fn public(&self) -> PublicKey {
        PublicKey(*self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Signature {
        self.0.sign(message)
    }
}

/// A key that was pasted may be indented, and have blank lines around it.
fn trimmed(pem: &str) -> Zeroizing<String> {
    let lines: Vec<&str> = pem.trim().lines().map(str::trim).collect();
    Zeroizing::new(lines.join("\n"))
}

fn read_pem<Key>(path: &Path, parse: fn(&str) -> Result<Key>) -> Result<Key> {
    let failed = |cause| Error::io(format_args!("read the key {}", path.display()), &cause);
    let mut bytes = Zeroizing::new(Vec::with_capacity(MOST_BYTES));
    let mut bounded = File::open(path).map_err(failed)?.take(MOST_BYTES as u64);
    bounded.read_to_end(&mut bytes).map_err(failed)?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| Error::new(Code::BadKey, format!("{}: {error}", path.display())))
}

fn create(
    path: &Path,
    text: &str,
    #[cfg_attr(not(unix), expect(unused, reason = "only Unix has modes"))] mode: u32,
) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| {
        file.write_all(text.as_bytes())
            .and_then(|()| file.sync_all())
    })
    .map_err(|cause| Error::io(format_args!("create {}", path.display()), &cause))
}
