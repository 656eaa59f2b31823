use serde::Serialize;

/// A class of things that an action may do, within the operator's grant. Any class includes
/// `Observe`. From `Write` on, the action needs an approved [`Plan`](crate::Plan).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Read the plugin's store and granted files.
    Observe,
    /// Write the store's working space, and make artifacts.
    Record,
    /// Take screenshots, device logs and device files, into artifacts.
    Capture,
    /// Give input to an allowed app or page.
    Act,
    /// Create, change, rename or delete files.
    Write,
    /// Append to the store's sealed space.
    Commit,
    /// Launch, stop, install or remove an app or service.
    Lifecycle,
    /// Change a device setting.
    Setting,
    /// Open a port forward.
    Forward,
    /// Run a free-form device command.
    Shell,
    /// Root, remount, or reboot to the bootloader.
    Root,
}
