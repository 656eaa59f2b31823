use std::io;

/// What the server says of a device that has gone, while it lists any other that it may not open.
/// One that it may not open is known by its state, and is never asked for.
const BLAMES_ANOTHER: &str = "insufficient permissions for device";

/// What every call gives.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("no adb server answers: {0}")]
    NoServer(io::Error),
    #[error("the adb server lists no device with this serial")]
    NotFound,
    #[error("more than one device has this serial")]
    Ambiguous,
    #[error("the device has not allowed this computer to debug it")]
    Unauthorized,
    #[error("the adb server has no permission to open the USB device")]
    NoPermissions,
    #[error("the device is offline")]
    Offline,
    #[error("the connection to the device was lost")]
    Lost,
    #[error("no answer came in time")]
    TimedOut,
    #[error("the answer is larger than allowed")]
    TooLarge,
    #[error("the folder has over 100,000 entries, or a name of over 1,024 bytes")]
    LongListing,
    #[error("the device has no such file or folder")]
    NoSuchFile,
    #[error("the file to send could not be read: {0}")]
    Source(io::Error),
    /// The server or the device refused, or the request can't be expressed.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// The error for a refusal's text, which is all that the protocol gives.
    pub(crate) fn refusal(text: &str) -> Error {
        let begins = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        if begins(&["device unauthorized", "device still authorizing"]) {
            Error::Unauthorized
        } else if begins(&["device offline", "device still connecting"]) {
            Error::Offline
        } else if begins(&[
            "no device with transport id",
            "no such device",
            BLAMES_ANOTHER,
        ]) {
            Error::NotFound
        } else if text.ends_with("No such file or directory") {
            Error::NoSuchFile
        } else {
            Error::Failed(text.trim().to_owned())
        }
    }

    pub(crate) fn garbled() -> Error {
        Error::Failed("the answer is not in adb's protocol".to_owned())
    }
}

/// For errors of a connection. Those of the file being sent are [`Error::Source`].
impl From<io::Error> for Error {
    fn from(_: io::Error) -> Error {
        Error::Lost
    }
}

#[cfg(test)]
mod tests {
    use super::Error;

    #[test]
    fn a_device_that_has_gone_is_not_found_whatever_else_is_plugged_in() {
        for words in [
            "no device with transport id '4'",
            "insufficient permissions for device: missing udev rules?",
        ] {
            assert!(matches!(Error::refusal(words), Error::NotFound), "{words}");
        }
    }
}
