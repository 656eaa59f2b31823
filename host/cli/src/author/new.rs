//! `plugin new`.

use std::fs;
use std::path::Path;

use clap::Args;
use include_dir::{Dir, include_dir};
use serde_json::json;
use tollgate_gate::policy::{Code, Error, PluginName, Result, exposure};

use super::project::{Language, Project};
use super::scratch::Scratch;
use super::{disk, kit};
use crate::cli::Context;

/// Each is a valid project as it stands, named `plugin-name`, so that it can be linted.
static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/templates");

/// Start a plugin in a new folder
///
/// It has a plain action, a plan-first action and test cases for both.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate plugin new hello
  tollgate plugin new hello --lang python")]
pub struct New {
    /// The name of the plugin, its tool and its folder
    name: PluginName,
    /// Its language
    #[arg(long, value_name = "LANGUAGE", default_value = "rust")]
    lang: Language,
}

impl New {
    pub fn run(self, context: &Context) -> Result<()> {
        let New { name, lang } = &self;
        self.check_name()?;
        let folder = Path::new(name.as_str());
        let project = Project {
            folder: std::path::absolute(folder).map_err(disk::failed("make", folder))?,
            language: *lang,
        };
        make_empty(&project.folder)?;
        self.write_template(&project.folder)?;
        kit::unpack(&project)?;

        let made = json!({ "plugin": name, "language": lang.name(), "folder": project.folder.to_string_lossy() });
        context.output.print_as(&made, || {
            format!(
                "Made {name}. Its actions are in {name}/{}.\n\nNext:\n  cd {name}\n  tollgate plugin test\n  tollgate plugin dev",
                lang.source()
            )
        })
    }

    /// A name that could never be installed is better refused before there is code that bears it.
    fn check_name(&self) -> Result<()> {
        let name = self.name.as_str();
        exposure::check(&format!("{name}.greet"))?;
        let built_in = Scratch::open()?.operator.tools()?;
        let mut manifests = built_in.actions.iter().map(|it| &it.plugin.manifest);
        let is_taken = name == "tollgate"
            || manifests.any(|it| it.name == self.name || it.claimed_names().contains(name));
        if is_taken {
            let message = format!("the name {name} is taken by Tollgate itself. Choose another.");
            return Err(Error::new(Code::NameCollision, message));
        }
        Ok(())
    }

    fn write_template(&self, folder: &Path) -> Result<()> {
        for file in kit::files_in(&TEMPLATES) {
            let parts = ["common", self.lang.name()].into_iter();
            for path in parts.filter_map(|part| file.path().strip_prefix(part).ok()) {
                let text = String::from_utf8_lossy(file.contents())
                    .replace("plugin-language", self.lang.name())
                    .replace("plugin-source", self.lang.source())
                    .replace("plugin-name", self.name.as_str());
                disk::write(&folder.join(path), text)?;
            }
        }
        Ok(())
    }
}

/// An empty folder will do, and so will a repository with nothing in it yet.
fn make_empty(folder: &Path) -> Result<()> {
    let is_empty = |entries: fs::ReadDir| entries.flatten().all(|it| it.file_name() == ".git");
    if folder.exists() && !fs::read_dir(folder).is_ok_and(is_empty) {
        let message = format!(
            "{} is already there. Choose another name, or move it away.",
            folder.display()
        );
        return Err(Error::new(Code::AlreadyExists, message));
    }
    fs::create_dir_all(folder).map_err(disk::failed("make", folder))
}
