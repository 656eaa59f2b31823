//! OCI has no search, so this walks a registry's catalogue. Where a registry keeps that to itself,
//! one repository can still be looked up by name.

use serde::Serialize;
use tollgate_policy::{Code, Error, Result};

use super::reference::{highest_release, version_of};
use super::{Reference, Remote, layout};

/// A repository that holds a WebAssembly artifact. Its description is the publisher's word.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    /// What to install for its newest version.
    pub reference: String,
    /// That version, if the artifact says.
    pub version: Option<String>,
    /// What it is for, if the artifact says.
    pub description: Option<String>,
    /// Its tags, highest version first.
    pub tags: Vec<String>,
}

/// The WebAssembly artifacts at or below `HOST[/PATH]` whose name or description has all the words.
pub fn search(place: &str, words: &[String]) -> Result<Vec<Listing>> {
    let place = place.trim_end_matches('/');
    let has_path = Reference::starts_with_host(place);
    let start: Reference = match has_path {
        true => place.parse()?,
        false => format!("{place}/catalog").parse().map_err(|_| {
            let message = format!(
                "{place:?} is not a registry. Write HOST or HOST/PATH, then any words to look for."
            );
            Error::new(Code::Usage, message)
        })?,
    };
    let mut remote = Remote::open(&start)?;
    let path = start.repository();
    let repositories = match (remote.names("_catalog", "repositories"), has_path) {
        (Ok(Some(all)), false) => all,
        (Ok(Some(all)), true) => {
            let is_below = |name: &String| name.starts_with(&format!("{path}/"));
            let below = all.into_iter().filter(is_below);
            [path.to_owned()].into_iter().chain(below).collect()
        }
        (Err(error), _) if error.code == Code::RegistryUnreachable => return Err(error),
        (_, true) => vec![path.to_owned()],
        (outcome, false) => return Err(uncatalogued(&start, outcome.err())),
    };
    let mut listings = Vec::new();
    for repository in &repositories {
        remote.0.reference = start.sibling(repository)?;
        match listing(&remote) {
            Ok(listing) => listings.extend(listing.filter(|it| it.has_all(words))),
            Err(error) if error.retryable || repositories.len() == 1 => return Err(error),
            // One closed or damaged repository does not hide the others.
            Err(_) => {}
        }
    }
    Ok(listings)
}

fn listing(remote: &Remote) -> Result<Option<Listing>> {
    let mut tags = remote.tags()?;
    tags.sort_by_cached_key(|tag| std::cmp::Reverse((version_of(tag), tag == "latest")));
    let Some(tag) = highest_release(&tags).or(tags.first().map(String::as_str)) else {
        return Ok(None);
    };
    let document = remote.document(tag)?.map(|(_, document)| document);
    let Some(mut document) = document.filter(|it| it.component().is_some()) else {
        return Ok(None);
    };
    Ok(Some(Listing {
        reference: remote.0.reference.tagged(tag)?.to_string(),
        version: document.annotations.remove(layout::VERSION),
        description: document.annotations.remove(layout::DESCRIPTION),
        tags,
    }))
}

impl Listing {
    fn has_all(&self, words: &[String]) -> bool {
        let description = self.description.as_deref().unwrap_or_default();
        let text = format!("{} {description}", self.reference).to_lowercase();
        words.iter().all(|word| text.contains(&word.to_lowercase()))
    }
}

fn uncatalogued(start: &Reference, cause: Option<Error>) -> Error {
    let host = start.host();
    let mut error = cause.unwrap_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("{host} does not list its repositories."),
        )
    });
    error.message += &format!("\nTo look up one repository: tollgate plugin search {host}/PATH");
    error
}
