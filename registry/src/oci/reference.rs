use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use semver::Version;
use tollgate_policy::{Code, Digest, Error, Result, wording};

/// `HOST/REPOSITORY[:TAG][@DIGEST]`. It is reached by HTTPS, or by HTTP on loopback, unless it
/// starts with `http://` or `https://`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    host: String,
    repository: String,
    tag: Option<String>,
    digest: Option<Digest>,
    is_secure: bool,
}

impl Reference {
    pub(crate) fn starts_with_host(text: &str) -> bool {
        let (host, rest) = without_scheme(text).split_once('/').unwrap_or_default();
        let is_name = host.contains(['.', ':']) && !host.starts_with('.') && !host.ends_with(':');
        !rest.is_empty() && (is_name || host == "localhost")
    }

    /// The registry, with its port.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The path within the registry.
    pub fn repository(&self) -> &str {
        &self.repository
    }

    /// The tag, if one was given.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    /// The digest of the OCI manifest, if it is pinned.
    pub fn digest(&self) -> Option<&Digest> {
        self.digest.as_ref()
    }

    pub(super) fn is_secure(&self) -> bool {
        self.is_secure
    }

    pub(super) fn scheme(&self) -> &'static str {
        if self.is_secure { "https" } else { "http" }
    }

    /// The registry, less its port.
    pub(super) fn host_name(&self) -> &str {
        self.host.split(':').next().unwrap_or_default()
    }

    /// Whether the registry is on this machine, so that no proxy could reach it.
    pub(super) fn is_local(&self) -> bool {
        is_loopback(&self.host)
    }

    pub(super) fn tagged(&self, tag: &str) -> Result<Reference> {
        let mut reference = self.clone();
        (reference.tag, reference.digest) = (Some(tag.to_owned()), None);
        reference.to_string().parse()
    }

    pub(super) fn pinned(&self, digest: Digest) -> Reference {
        let mut reference = self.clone();
        reference.digest = Some(digest);
        reference
    }

    /// Another repository of the same registry. The name is the registry's word, so it is checked.
    pub(super) fn sibling(&self, repository: &str) -> Result<Reference> {
        let mut reference = self.clone();
        (reference.repository, reference.tag, reference.digest) = (repository.into(), None, None);
        reference.to_string().parse()
    }

    pub(super) fn for_client(&self) -> oci_client::Reference {
        let tag = self.tag().unwrap_or("latest").to_owned();
        oci_client::Reference::with_tag(self.host.clone(), self.repository.clone(), tag)
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Reference> {
        let malformed = || {
            let message = format!(
                "{:?} is not an OCI reference. Write HOST/REPOSITORY[:TAG][@sha256:HEX], with the repository in lower case.",
                wording::clipped(text, 300)
            );
            Error::new(Code::Usage, message)
        };
        let bare = without_scheme(text);
        let parsed = bare.parse::<oci_client::Reference>().ok();
        let parsed = parsed.filter(|_| Reference::starts_with_host(text));
        let parsed = parsed.ok_or_else(malformed)?;
        // The parser supplies `latest`, where a push should supply the plugin's version.
        let name = bare.split('@').next().unwrap_or_default();
        let has_tag = name.rsplit('/').next().is_some_and(|it| it.contains(':'));
        let digest = parsed.digest().map(str::parse).transpose();
        Ok(Reference {
            is_secure: text.starts_with("https://")
                || !(text.starts_with("http://") || is_loopback(parsed.registry())),
            host: parsed.registry().to_owned(),
            repository: parsed.repository().to_owned(),
            tag: parsed.tag().filter(|_| has_tag).map(str::to_owned),
            digest: digest.map_err(|_| malformed())?,
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match (self.is_secure, self.is_local()) {
            (true, true) => "https://",
            (false, false) => "http://",
            _ => "",
        };
        write!(formatter, "{scheme}{}/{}", self.host, self.repository)?;
        if let Some(tag) = &self.tag {
            write!(formatter, ":{tag}")?;
        }
        match &self.digest {
            Some(digest) => write!(formatter, "@{digest}"),
            None => Ok(()),
        }
    }
}

/// The version that a tag such as `1.2.0` or `v1.2.0` stands for. A tag can't hold `+`, so it has `_`.
pub(super) fn version_of(tag: &str) -> Option<Version> {
    let digits = tag.strip_prefix('v').unwrap_or(tag);
    digits.replace('_', "+").parse().ok()
}

/// The tag of the highest version that is no pre-release.
pub(super) fn highest_release(tags: &[String]) -> Option<&str> {
    let versions = tags.iter().filter_map(|tag| Some((version_of(tag)?, tag)));
    let releases = versions.filter(|(version, _)| version.pre.is_empty());
    releases.max().map(|(_, tag)| tag.as_str())
}

fn without_scheme(text: &str) -> &str {
    let mut schemes = ["oci://", "https://", "http://"].into_iter();
    schemes.find_map(|it| text.strip_prefix(it)).unwrap_or(text)
}

fn is_loopback(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or_default();
    name == "localhost" || name.parse().is_ok_and(|it: IpAddr| it.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_reads_back_as_it_was_written() {
        let pinned = format!("example.com/a/b:1.0.0@{}", Digest::of(""));
        for text in [
            "localhost:5000/a",
            "http://example.com/a:b",
            "https://localhost/a",
            &pinned,
        ] {
            assert_eq!(text.parse::<Reference>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn only_loopback_is_reached_in_the_clear_unasked() {
        let is_secure = |text: &str| text.parse::<Reference>().unwrap().is_secure;
        assert!(!is_secure("127.0.0.1:5000/a") && !is_secure("localhost/a"));
        assert!(is_secure("localhost.example.com/a") && is_secure("127.0.0.1.example.com/a"));
    }

    #[test]
    fn releases_are_ordered_as_versions_and_not_as_text() {
        let tags = ["1.9.0", "v1.10.0", "2.0.0-rc.1", "latest"].map(str::to_owned);
        assert_eq!(highest_release(&tags), Some("v1.10.0"));
    }
}
