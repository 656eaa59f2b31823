//! What the engine needs of an operating system.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use tollgate_policy::Result;

use super::chord::Chord;
#[cfg(target_os = "linux")]
pub use crate::linux::Linux as Native;
#[cfg(not(target_os = "linux"))]
pub use crate::portable::Portable as Native;
use crate::{Ability, App, Frame, Role, State, Status, Window};

/// So many children of one element are read.
pub const MOST_CHILDREN: usize = 500;
/// So much of one element's text is kept.
pub const MOST_CHARACTERS: usize = 20_000;

pub type Handle = <Native as Platform>::Handle;
pub type Foreground = <Native as Platform>::Foreground;

/// An element as its toolkit tells it.
#[derive(Default)]
pub struct Raw {
    pub role: Role,
    pub name: String,
    /// Its tooltip, or other description.
    pub hint: String,
    pub value: Option<String>,
    pub states: BTreeSet<State>,
    pub abilities: BTreeSet<Ability>,
    pub frame: Option<Frame>,
    /// Whether it is drawn now.
    pub is_showing: bool,
    /// Whether it would be, if what holds it were open.
    pub is_visible: bool,
    /// The keys that press it.
    pub shortcuts: Vec<Chord>,
    pub children: Vec<Handle>,
    /// Whether it has more children than those, or a longer value.
    pub is_cut: bool,
}

impl Raw {
    /// Cuts its value to [`MOST_CHARACTERS`]. A platform gives at least one more, if there are more.
    pub fn cut_value(&mut self) {
        if let Some(value) = &mut self.value
            && let Some((end, _)) = value.char_indices().nth(MOST_CHARACTERS)
        {
            value.truncate(end);
            self.is_cut = true;
        }
    }
}

/// One thing that a platform does in the background.
#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only Linux can do them all")
)]
pub enum Deed {
    Press(Handle),
    /// What a double click does to a row.
    Open(Handle),
    /// Selects a tab, row or option within `owner`, or ticks a row's box.
    Select {
        owner: Handle,
        item: Handle,
    },
    /// Only for an element of the window that the user is in.
    Focus(Handle),
    SetText(Handle, String),
    SetNumber(Handle, f64),
    /// Inserts at the caret.
    Insert(Handle, String),
    /// Moves a scroll bar by so many pixels.
    Scroll(Handle, f64),
    Keys(u64, Vec<Chord>),
}

/// The pixels of a window.
pub struct Pixels {
    /// What they show, in the units of elements' frames.
    pub area: Frame,
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

/// What an app took from the user, and has been made to give back.
#[derive(Clone, Copy, Default)]
pub struct Taken {
    pub focus: bool,
    /// An open menu holds the pointer and the keyboard.
    pub menu: bool,
}

/// Starts an app with none of Tollgate's streams or variables, which may hold a database's password.
pub fn app_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"TOLLGATE_") {
            command.env_remove(name);
        }
    }
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// An app that has quit is `not_found`, and one that hangs is `app_not_responding`.
pub trait Platform {
    /// Names an element.
    type Handle: Clone;
    /// Where the user's input went at some moment.
    type Foreground;
    /// An app that is starting.
    type Launch;

    fn new(patience: std::time::Duration) -> Self;
    fn status(&self) -> Status;
    fn apps(&self) -> Result<Vec<App>>;
    fn windows(&self) -> Result<Vec<Window>>;
    /// The id of a process's app, which is not the app's to choose.
    fn identify(&self, pid: u32) -> Result<String>;
    /// The id of an installed app.
    fn find(&self, spec: &str) -> Result<String>;
    fn launch(&self, id: &str) -> Result<Self::Launch>;
    /// The app, once it has appeared.
    fn launched(&self, launch: &mut Self::Launch) -> Result<Option<App>>;
    fn terminate(&self, pid: u32, force: bool) -> Result<()>;

    /// An app's open windows with their ids, oldest first.
    fn top_levels(&self, pid: u32) -> Result<Vec<(u64, Self::Handle)>>;
    /// The menu bar of an app whose windows have none of their own.
    fn shared_menu_bar(&self, _pid: u32) -> Option<Self::Handle> {
        None
    }
    /// Each element, unless it has gone.
    fn describe(&self, elements: &[Self::Handle]) -> Result<Vec<Option<Raw>>>;
    /// The last of these that has its window's focus.
    fn focused(&self, elements: &[Self::Handle]) -> Result<Option<usize>>;
    fn capture(&self, window: u64, frame: Frame, is_active: bool) -> Result<Pixels>;

    fn perform(&self, deed: &Deed) -> Result<()>;
    /// Whether these keys can be addressed to this window, and if not, why.
    fn check_keys(&self, window: u64, chords: &[Chord]) -> Result<()>;
    /// Tells a window that it has the focus, or no longer, while the user's stays where it is.
    fn feign_focus(&self, window: u64, has_focus: bool) -> Result<()>;
    fn foreground(&self) -> Self::Foreground;
    /// Undoes whatever the app has taken since then.
    fn give_back(&self, pid: u32, before: &Self::Foreground) -> Taken;
}
