//! The per-user install: a few files, each of which is written whole, recognised later, and removed
//! only if it is ours.

mod entries;
mod layout;
mod record;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tollgate_policy::operation::service::Change;
use tollgate_policy::{Code, Error, Result};

use self::layout::{Content, Piece};
use self::record::Record;
use crate::{Machine, Part};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Absent,
    Present,
    /// It was installed, and is gone.
    Missing,
    /// It is ours, and not as we would write it now.
    Changed,
    /// It is ours, and we would not write it now.
    Unneeded,
    /// It is the user's own, or another home's.
    Foreign,
}

impl Machine {
    pub(crate) fn files(&self) -> Result<Vec<Part>> {
        let record = Record::read(&self.home)?;
        let part = |piece: Piece| {
            let state = match self.state_of(&piece, &record) {
                State::Absent | State::Foreign if !piece.is_wanted => return None,
                State::Absent => "absent",
                State::Present => "present",
                State::Missing => "missing",
                State::Changed => "changed",
                State::Unneeded => "unneeded",
                State::Foreign => "foreign",
            };
            Some(Part::new("file", piece.name, state).with("path", piece.path.display()))
        };
        Ok(self.pieces(&record).into_iter().filter_map(part).collect())
    }

    /// The piece that is meant, provided that it is ours to write or remove.
    pub(crate) fn own_piece(&self, is_meant: impl Fn(&Piece) -> bool) -> Result<Piece> {
        let record = Record::read(&self.home)?;
        let piece = self.pieces(&record).into_iter().find(is_meant);
        let piece =
            piece.ok_or_else(|| Error::bad_argument("change", "no such file is installed"))?;
        if self.state_of(&piece, &record) == State::Foreign {
            let message = format!(
                "{} was not written for this home, so it is left alone. Move it away first.",
                piece.path.display()
            );
            return Err(Error::new(Code::AlreadyExists, message));
        }
        Ok(piece)
    }

    pub(crate) fn add(&self, path: &Path) -> Result<()> {
        let piece = self.own_piece(|it| it.path == path)?;
        // The record comes first, so that a file is never there without being known as ours.
        let mut record = Record::read(&self.home)?;
        record.program = Some(self.installed_program(&record));
        record.files.insert(piece.path.clone());
        record.write(&self.home)?;
        match &piece.content {
            Content::Program => copy_program(&self.running, path)
                .map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))?,
            Content::Icon(text) | Content::Entry { text, .. } => replace_file(path, text)?,
        }
        let manager = self.manager.as_ref().filter(|_| piece.link.is_some());
        manager.map_or(Ok(()), |manager| manager.enable())
    }

    pub(crate) fn remove(&self, path: &Path) -> Result<()> {
        let piece = self.own_piece(|it| it.path == path)?;
        for file in piece.link.iter().chain([&piece.path]) {
            if let Err(cause) = fs::remove_file(file)
                && cause.kind() != io::ErrorKind::NotFound
            {
                return Err(Error::io(format_args!("remove {}", file.display()), &cause));
            }
        }
        let mut record = Record::read(&self.home)?;
        record.files.remove(path);
        record.write(&self.home)?;
        let manager = self.manager.as_ref().filter(|_| piece.link.is_some());
        manager.map_or(Ok(()), |manager| manager.reload())
    }

    /// The file by which the manager would start the server just as it is configured now.
    pub(crate) fn managed_entry(&self) -> Result<Option<PathBuf>> {
        let (record, is_startable) = (Record::read(&self.home)?, self.has_program()?);
        let is_it = |piece: &Piece| {
            matches!(piece.name, "server_unit" | "server_agent")
                && self.state_of(piece, &record) == State::Present
        };
        let entry = self.pieces(&record).into_iter().find(is_it);
        Ok(entry.filter(|_| is_startable).map(|piece| piece.path))
    }

    /// The installed program if it is this one, since it outlasts a download.
    pub(crate) fn program_to_start(&self) -> Result<PathBuf> {
        Ok(match self.has_program()? {
            true => self.installed_program(&Record::read(&self.home)?),
            false => self.running.clone(),
        })
    }

    fn has_program(&self) -> Result<bool> {
        let program = self.installed_program(&Record::read(&self.home)?);
        Ok(program != self.copy_of_program() || is_same_program(&self.running, &program))
    }

    fn state_of(&self, piece: &Piece, record: &Record) -> State {
        let is_recorded = record.files.contains(&piece.path);
        let Ok(about) = piece.path.symlink_metadata() else {
            return match (is_recorded, piece.is_wanted) {
                (false, _) => State::Absent,
                (true, true) => State::Missing,
                (true, false) => State::Unneeded,
            };
        };
        // A link is a dotfile manager's, or the way that systemd masks a unit.
        if !about.is_file() {
            return State::Foreign;
        }
        let (is_ours, is_current) = match &piece.content {
            Content::Program => (true, is_same_program(&self.running, &piece.path)),
            Content::Icon(text) | Content::Entry { text, .. } => {
                let found = fs::read(&piece.path).unwrap_or_default();
                let found = String::from_utf8_lossy(&found);
                let is_unclaimed = is_recorded && !found.contains(entries::MARK);
                let is_enabled = piece.link.iter().all(|link| link.exists());
                (
                    is_unclaimed || found.contains(&entries::mark(&self.home)),
                    found == *text && is_enabled,
                )
            }
        };
        match (is_ours, piece.is_wanted, is_current) {
            (false, ..) => State::Foreign,
            (true, false, _) => State::Unneeded,
            (true, true, false) => State::Changed,
            (true, true, true) => State::Present,
        }
    }
}

impl Piece {
    pub(crate) fn addition(&self, machine: &Machine) -> Result<Change> {
        let path = plain(&self.path)?;
        Ok(match &self.content {
            Content::Program => Change::CopyProgram {
                from: plain(&machine.running)?,
                to: path,
            },
            Content::Icon(_) => Change::AddIcon { path },
            Content::Entry { launch, by, .. } => {
                crate::check_database(&launch.home, "the installed programs")?;
                for named in [&launch.program, &launch.home, &launch.cache] {
                    plain(named)?;
                }
                Change::AddEntry {
                    path,
                    runs: launch.to_string(),
                    by: (*by).to_owned(),
                }
            }
        })
    }

    pub(crate) fn removal(&self) -> Change {
        let path = self.path.display().to_string();
        Change::Remove { path }
    }
}

/// A path that every kind of entry can hold. `env` would take one with `=` for a variable.
fn plain(path: &Path) -> Result<String> {
    let is_unfit = |character: char| character.is_control() || character == '=';
    let text = path.to_str().filter(|text| !text.contains(is_unfit));
    text.map(str::to_owned).ok_or_else(|| {
        let message = format!(
            "{path:?} can't be named in a start-up file. Use a folder whose name is Unicode, with no = or control character."
        );
        Error::new(Code::Io, message)
    })
}

/// Writes a file whole or not at all.
pub(crate) fn replace_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut draft = draft_of(path)?;
        draft.write_all(text.as_bytes())?;
        #[cfg(unix)]
        draft
            .as_file()
            .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))
}

fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    NamedTempFile::new_in(folder)
}

fn copy_program(from: &Path, to: &Path) -> io::Result<()> {
    let (mut source, mut draft) = (File::open(from)?, draft_of(to)?);
    io::copy(&mut source, draft.as_file_mut())?;
    let about = source.metadata()?;
    draft.as_file().set_permissions(about.permissions())?;
    draft.as_file().set_modified(about.modified()?)?;
    Ok(draft.into_temp_path().persist(to)?)
}

/// A copy keeps its source's time, so the bytes are seldom read.
fn is_same_program(one: &Path, other: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let (first, second) = (one.metadata()?, other.metadata()?);
        Ok(first.len() == second.len()
            && (first.modified()? == second.modified()? || fs::read(one)? == fs::read(other)?))
    };
    compare().unwrap_or(false)
}
