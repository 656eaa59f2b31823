//! A real gate on a home of its own, so that building and testing leave the operator's alone.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tollgate_gate::admin::{Consent, Install, Review};
use tollgate_gate::policy::{Front, Result};
use tollgate_gate::registry::Source;
use tollgate_gate::{Session, Watch};

use super::disk;
use crate::places;

pub struct Scratch {
    pub operator: Session,
    /// An empty folder beside the home, by its real path.
    pub folder: PathBuf,
    // Last, so that the database is closed before its file is removed.
    _root: TempDir,
}

impl Scratch {
    pub fn open() -> Result<Scratch> {
        let failed = || disk::failed("make", Path::new("a temporary folder"));
        let root = tempfile::tempdir().map_err(failed())?;
        let folder = root.path().join("folder");
        let folder = std::fs::create_dir(&folder).and_then(|()| dunce::canonicalize(folder));
        Ok(Scratch {
            operator: places::open_gate_in(root.path().join("home"))?.operator(Front::Cli),
            folder: folder.map_err(failed())?,
            _root: root,
        })
    }

    pub fn install(&self, bundle: &Path, watch: Watch) -> Result<Review> {
        let admin = self.operator.admin("plugin install")?;
        admin.install(unsigned(bundle, watch), Consent::Given)
    }
}

/// The install of an author's own bundle, which nobody has signed yet.
pub fn unsigned(bundle: &Path, watch: Watch) -> Install {
    let mut install = Install::new(Source::File(bundle.to_owned()));
    install.allow_unsigned = true;
    install.watch = watch;
    install
}
