//! `manual`: the manual pages, made from the help. There is one for each command, as git has.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use jiff::Timestamp;
use tollgate_gate::policy::{Error, Result};

use super::{Cli, Context, output};

const SUMMARY: &str = "run agent tools in sandboxes, behind one gate";

/// Print the manual page tollgate(1), or write every command's
#[derive(Args)]
pub struct Manual {
    /// The folder to write all the pages into
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Manual {
    pub fn run(self, _context: &Context) -> Result<()> {
        let mut root = Cli::<super::Command>::command().disable_help_subcommand(true);
        if let Some(about) = root.get_about().cloned() {
            root = root.long_about(about).about(SUMMARY);
        }
        root.build();
        let failed = |cause| Error::io("write the manual", &cause);
        match self.out {
            Some(folder) => write_all(&root, &folder).map_err(failed),
            None => output::write(&page(&root).map_err(failed)?),
        }
    }
}

fn write_all(command: &Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(format!("{}.1", name(command))), page(command)?)?;
    let mut shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    shown.try_for_each(|command| write_all(command, folder))
}

fn name(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

fn page(command: &Command) -> io::Result<Vec<u8>> {
    let man = Man::new(command.clone())
        .title(name(command).to_uppercase())
        .date(date())
        .source(concat!("Tollgate ", env!("CARGO_PKG_VERSION")))
        .manual("Tollgate Manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    closing_sections(command).to_writer(&mut page)?;
    Ok(page)
}

/// Each paragraph after the help that starts "Heading:" is a section, and its indented lines keep
/// their shape.
fn closing_sections(command: &Command) -> Roff {
    let help = command.get_after_long_help().or(command.get_after_help());
    let help = help.map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    for paragraph in help.split("\n\n").filter(|it| !it.trim().is_empty()) {
        let (heading, body) = (paragraph.split_once(':'))
            .filter(|(heading, _)| heading.split_whitespace().count() <= 2)
            .unwrap_or(("Notes", paragraph));
        roff.control("SH", [heading.to_uppercase().as_str()]);
        let Some(lines) = body.strip_prefix('\n') else {
            roff.text([roman(body.trim())]);
            continue;
        };
        roff.control("nf", []);
        for line in lines.lines() {
            roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        roff.control("fi", []);
    }
    if name(command) != "tollgate" {
        roff.control("SH", ["SEE ALSO"]);
        roff.text([bold("tollgate"), roman("(1)")]);
    }
    roff
}

/// A build that is to be reproducible names its own time.
fn date() -> String {
    let named = std::env::var("SOURCE_DATE_EPOCH").ok();
    let time = named.and_then(|it| Timestamp::from_second(it.parse().ok()?).ok());
    let time = time.unwrap_or_else(Timestamp::now);
    time.strftime("%Y-%m-%d").to_string()
}
