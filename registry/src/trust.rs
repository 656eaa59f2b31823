//! Who stands behind a bundle, by the operator's trust list.

use std::collections::BTreeMap;

use tollgate_policy::{Code, Error, PluginName, Signer, TrustedSigner, wording};

use crate::{Fetched, PublicKey};

/// The accepted signers, by the operator's name for each.
pub type TrustList = BTreeMap<String, TrustedSigner>;

/// Who signed a bundle, and what the trust list makes of it.
#[derive(Clone, Debug)]
pub struct Voucher {
    /// Whom its grants and store would bind to. An untrusted key still tells authors apart.
    pub signer: Signer,
    /// The signer's name on the list, or the refusal that only `--allow-unsigned` overrides.
    pub trust: Result<String, Error>,
}

/// Finds a signature of the bundle by a key that is trusted for this plugin. Of several, that of the
/// `preferred` signer wins, so that a second signature never moves a plugin away from its data.
pub fn vouch(
    fetched: &Fetched,
    plugin: &PluginName,
    list: &TrustList,
    preferred: Option<&Signer>,
) -> Voucher {
    let in_file = fetched.bundle.signer();
    let has_signed = |key: &PublicKey| {
        in_file == Some(key) || fetched.endorsements.iter().any(|it| it.is_by(key))
    };
    let mut signers: Vec<_> = keys(list).filter(|(.., key)| has_signed(key)).collect();
    signers.sort_by_key(|(_, entry, key)| {
        let is_preferred = preferred == Some(&signer(key));
        (!covers(entry, plugin), !is_preferred, in_file != Some(key))
    });
    let untrusted = |message| Err(Error::new(Code::UntrustedSigner, message));
    let (key, trust) = match (signers.first(), in_file) {
        (Some((name, entry, key)), _) if covers(entry, plugin) => (Some(key), Ok((*name).clone())),
        (Some((name, entry, key)), _) => (
            Some(key),
            untrusted(format!(
                "{plugin} is signed by {name}, whom you trust only for {}.\nTo allow it: tollgate trust add {name} --plugin {plugin}",
                wording::listed(&entry.plugins)
            )),
        ),
        (None, Some(key)) => (
            Some(key),
            untrusted(format!(
                "{plugin} is signed by the key {}, which is not on your trust list.\n{}",
                key.fingerprint(),
                remedy(plugin)
            )),
        ),
        (None, None) if !fetched.endorsements.is_empty() => (
            None,
            untrusted(format!(
                "{plugin} has a cosign signature, but from no key on your trust list.\n{}",
                remedy(plugin)
            )),
        ),
        (None, None) => (
            None,
            Err(Error::new(
                Code::Unsigned,
                format!(
                    "{plugin} is not signed, so nothing shows who made it.\nTo install it all the same, add --allow-unsigned"
                ),
            )),
        ),
    };
    Voucher {
        signer: key.map_or(Signer::Unsigned, signer),
        trust,
    }
}

/// The name under which the list trusts an installed plugin's signer for it today.
pub fn trusted_as<'a>(list: &'a TrustList, plugin: &PluginName, by: &Signer) -> Option<&'a str> {
    let found = keys(list).find(|(_, entry, key)| covers(entry, plugin) && signer(key) == *by);
    found.map(|(name, ..)| name.as_str())
}

fn keys(list: &TrustList) -> impl Iterator<Item = (&String, &TrustedSigner, PublicKey)> {
    let entries = list.iter();
    entries.filter_map(|(name, it)| Some((name, it, PublicKey::from_pem(&it.public_key).ok()?)))
}

fn covers(entry: &TrustedSigner, plugin: &PluginName) -> bool {
    entry.plugins.is_empty() || entry.plugins.contains(plugin)
}

fn signer(key: &PublicKey) -> Signer {
    Signer::Key(key.fingerprint())
}

fn remedy(plugin: &PluginName) -> String {
    format!(
        "To allow it, get the public key from its author: tollgate trust add NAME KEY.pub --plugin {plugin}\nTo install it all the same, add --allow-unsigned"
    )
}
