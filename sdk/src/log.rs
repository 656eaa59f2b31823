//! Lines for the operator, kept with the call's journal entry.

use crate::bindings::tollgate::plugin::log::Level;
use crate::host;

/// A detail for the plugin's author.
pub fn debug(message: impl AsRef<str>) {
    host::log::write(Level::Debug, message.as_ref());
}

/// Something that happened.
pub fn info(message: impl AsRef<str>) {
    host::log::write(Level::Info, message.as_ref());
}

/// Something that may be wrong.
pub fn warn(message: impl AsRef<str>) {
    host::log::write(Level::Warn, message.as_ref());
}

/// Something that is wrong.
pub fn error(message: impl AsRef<str>) {
    host::log::write(Level::Error, message.as_ref());
}
