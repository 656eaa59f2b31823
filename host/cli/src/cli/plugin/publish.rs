//! `plugin keygen`, `sign`, `push` and `search`. None of them changes the home.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tollgate_gate::policy::Result;
use tollgate_gate::policy::wording::shell_word;
use tollgate_gate::registry::{self, Bundle, PrivateKey, Reference, Remote};

use crate::cli::Context;
use crate::cli::output::table;

/// Make a key pair for signing bundles
///
/// NAME.key is yours alone: keep it out of version control. Operators trust NAME.pub.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate plugin keygen
  tollgate plugin keygen ~/keys/acme")]
pub struct Keygen {
    /// The two files, less .key and .pub. Neither may exist
    #[arg(default_value = "tollgate")]
    name: PathBuf,
}

/// Sign a bundle or a plain component, in place of any signature that it has
#[derive(Args)]
#[command(after_help = "Example:\n  tollgate plugin sign notes.wasm --key ~/keys/acme.key")]
pub struct Sign {
    /// The file
    bundle: PathBuf,
    /// The private key's file
    #[arg(long, value_name = "FILE", default_value = "tollgate.key")]
    key: PathBuf,
    /// Write the signed bundle here, and leave the file as it is
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Upload a bundle to an OCI registry, with the login that Docker has stored
#[derive(Args)]
#[command(
    after_help = "Example:\n  tollgate plugin push notes.wasm registry.example.com/acme/notes"
)]
pub struct Push {
    /// The file
    bundle: PathBuf,
    /// HOST/REPOSITORY[:TAG]. With no tag, the plugin's version
    #[arg(value_name = "OCI-REF")]
    reference: Reference,
}

/// List the plugins that a registry has
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate plugin search registry.example.com invoice
  tollgate plugin search registry.example.com/acme/notes")]
pub struct Search {
    /// The registry, or a path in it. Where it has no catalogue, a whole repository's name
    #[arg(value_name = "HOST[/PATH]")]
    place: String,
    /// Words that the name or description must have
    words: Vec<String>,
}

impl Keygen {
    pub fn run(self, context: &Context) -> Result<()> {
        context.session()?.admin("plugin keygen")?;
        let is_whole = |ending: &std::ffi::OsStr| ending == "key" || ending == "pub";
        let stem = match self.name.extension().is_some_and(is_whole) {
            true => self.name.with_extension(""),
            false => self.name,
        };
        let [private, public] = ["key", "pub"].map(|ending| stem.with_added_extension(ending));
        let key = PrivateKey::generate();
        key.save(&private, &public)?;
        let (private, public) = (private.to_string_lossy(), public.to_string_lossy());
        let signer = key.public().fingerprint();
        let view = json!({ "private_key": private, "public_key": public, "signer": signer });
        context.output.print(&view)?;
        context.output.note(&format!(
            "\nKeep the private key to yourself. To sign: tollgate plugin sign BUNDLE --key {}",
            shell_word(&private)
        ));
        Ok(())
    }
}

impl Sign {
    pub fn run(self, context: &Context) -> Result<()> {
        context.session()?.admin("plugin sign")?;
        let bundle = Bundle::read(&self.bundle)?;
        bundle.check_packed()?;
        let key = PrivateKey::read(&self.key)?;
        let (signed, out) = (bundle.signed(&key)?, self.out.unwrap_or(self.bundle));
        signed.save(&out)?;
        context.output.print(&json!({
            "bundle": out.to_string_lossy(),
            "digest": signed.digest(),
            "signer": key.public().fingerprint(),
        }))
    }
}

impl Push {
    pub fn run(self, context: &Context) -> Result<()> {
        context.session()?.admin("plugin push")?;
        let bundle = Bundle::read(&self.bundle)?;
        let push = |_| Remote::open(&self.reference)?.push(&bundle);
        let pinned = context.watched("pushing", push)?.to_string();
        let signer = bundle.signer().map(|key| key.fingerprint());
        let view = json!({ "reference": pinned, "digest": bundle.digest(), "signer": signer });
        context.output.print_as(&view, || {
            let advice = match signer {
                Some(_) => "",
                None => "\nIt is not signed. Use `tollgate plugin sign` and push again, or `cosign sign`.",
            };
            format!("Pushed {pinned}{advice}")
        })
    }
}

impl Search {
    pub fn run(self, context: &Context) -> Result<()> {
        context.session()?.admin("plugin search")?;
        let search = |_| registry::search(&self.place, &self.words);
        let found = json!(context.watched("searching", search)?);
        let for_people = || table::columns(&found, &["reference", "description", "tags"]);
        (context.output).print_as(&json!({ "plugins": found }), for_people)
    }
}
