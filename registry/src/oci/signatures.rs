//! Finding the cosign signatures that lie beside an artifact.

use tollgate_policy::{Digest, Result};

use super::layout::{Descriptor, Document};
use super::{MOST_DOCUMENT_BYTES, Remote};
use crate::{Endorsement, cosign};

const MOST_SIGNATURES: usize = 32;

impl Remote {
    pub(super) fn endorsements(&self, of: &Digest) -> Result<Vec<Endorsement>> {
        let layers = self.signature_layers(of)?.into_iter();
        let small = layers.filter(|layer| layer.size <= MOST_DOCUMENT_BYTES as u64);
        let mut found = Vec::new();
        for layer in small {
            let annotation = layer.annotations.get(cosign::LEGACY_ANNOTATION);
            let bytes = || or_nothing(self.blob(&layer));
            match (layer.media_type.as_str(), annotation) {
                (cosign::LEGACY_LAYER, Some(signature)) => {
                    found.extend(Endorsement::legacy(bytes()?, signature, of));
                }
                (cosign::BUNDLE_LAYER, _) => {
                    found.extend(Endorsement::bundled(&bytes()?, of).unwrap_or_default());
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// The layers under cosign's legacy tag, and those of every referrer: an index mislabels
    /// cosign's entries, so they can't be told apart without reading each.
    fn signature_layers(&self, of: &Digest) -> Result<Vec<Descriptor>> {
        let tag = format!("sha256-{}", of.hex());
        let mut layers = self.beside(&format!("{tag}.sig"))?.layers;
        layers.truncate(MOST_SIGNATURES);
        // Registries without the referrers API say so with all manner of statuses and pages.
        let native = self.0.get(&format!("referrers/{of}"), MOST_DOCUMENT_BYTES);
        let index = match native.ok().flatten().and_then(|it| self.parse(&it).ok()) {
            Some(index) => index,
            None => self.beside(&tag)?,
        };
        for referrer in index.manifests.iter().flatten().take(MOST_SIGNATURES) {
            let document = self.beside(referrer.digest.as_str())?;
            layers.extend(document.layers.into_iter().next());
        }
        Ok(layers)
    }

    fn beside(&self, name: &str) -> Result<Document> {
        Ok(or_nothing(self.document(name))?
            .unzip()
            .1
            .unwrap_or_default())
    }
}

/// What is closed or damaged endorses nothing, and must not hide a sound signature. An outage is
/// still reported, lest a signed bundle be called unsigned.
fn or_nothing<Found: Default>(outcome: Result<Found>) -> Result<Found> {
    match outcome {
        Err(error) if !error.retryable => Ok(Found::default()),
        other => other,
    }
}
