use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_policy::{ArtifactId, CallerName, Code, Error, Limits, Result, wording};

/// A file that the host keeps for a caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    /// Its id.
    pub id: ArtifactId,
    /// Whose it is.
    pub caller: CallerName,
    /// A file name with no folder.
    pub name: String,
    /// Its media type.
    pub media_type: String,
    /// Its size in bytes.
    pub size: u64,
    /// When it is discarded.
    pub expires_at: Timestamp,
}

impl Artifact {
    /// The artifact as callers see it.
    pub fn view(&self) -> Value {
        let mut view = json!(self);
        view["uri"] = self.id.uri().into();
        view
    }
}

/// An artifact that is not stored yet.
#[derive(Debug)]
pub struct NewArtifact {
    about: Artifact,
    bytes: Vec<u8>,
}

impl NewArtifact {
    /// An empty artifact. Its name and media type are checked here, because they end up in headers
    /// and file names.
    pub fn new(
        caller: CallerName,
        name: &str,
        media_type: &str,
        limits: &Limits,
    ) -> Result<NewArtifact> {
        let is_unfit = |character| wording::is_unprintable(character) || "/\\".contains(character);
        if name.len() > 255 || name.trim_matches('.').is_empty() || name.contains(is_unfit) {
            let problem = "an artifact's name is a file name of up to 255 bytes, with no folder";
            return Err(Error::new(Code::BadArguments, problem));
        }
        let is_fit = |byte: u8| byte.is_ascii_alphanumeric() || b"/+-._;= ".contains(&byte);
        if media_type.len() > 255 || !media_type.contains('/') || !media_type.bytes().all(is_fit) {
            let problem = "an artifact's media type must read like text/csv";
            return Err(Error::new(Code::BadArguments, problem));
        }
        let about = Artifact {
            id: ArtifactId::random(),
            caller,
            name: name.to_owned(),
            media_type: media_type.to_owned(),
            size: 0,
            expires_at: Timestamp::now() + Limits::seconds(limits.artifact_seconds),
        };
        Ok(NewArtifact {
            about,
            bytes: Vec::new(),
        })
    }

    /// Adds bytes at the end.
    pub fn extend(&mut self, bytes: &[u8], limits: &Limits) -> Result<()> {
        if self.bytes.len() + bytes.len() > Limits::mib(limits.artifact_mib) {
            return Err(Limits::exceeded(
                "the artifact",
                "artifact_mib",
                limits.artifact_mib,
            ));
        }
        self.bytes.extend_from_slice(bytes);
        self.about.size = self.bytes.len() as u64;
        Ok(())
    }

    /// What it is.
    pub fn about(&self) -> &Artifact {
        &self.about
    }

    /// What it holds.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
