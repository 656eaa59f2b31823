//! The top-level sections of a component. Those of nested modules and components are never looked
//! at, so that a library can't bring a manifest or a signature of its own.

use std::ops::Range;

use tollgate_policy::{Code, Error, Result};
use wasm_encoder::{CustomSection, Encode};
use wasmparser::BinaryReader;

const MAGIC: &[u8] = b"\0asm";
const COMPONENT_HEADER: &[u8] = b"\0asm\x0d\0\x01\0";
const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";
const CUSTOM: u8 = 0;

/// Where a custom section lies in its file.
#[derive(Clone, Debug)]
pub(super) struct Section {
    /// From its id to its end.
    pub whole: Range<usize>,
    /// What follows its name.
    pub data: Range<usize>,
}

/// The custom sections with one of these names, in the file's order.
pub(super) fn named(bytes: &[u8], names: &[&str]) -> Result<Vec<Section>> {
    check_header(bytes)?;
    let start = COMPONENT_HEADER.len();
    let mut reader = BinaryReader::new(&bytes[start..], 0);
    let mut found = Vec::new();
    while !reader.eof() {
        let from = start + reader.current_position();
        let cut = |_| truncated(bytes.len());
        let id = reader.read_u8().map_err(cut)?;
        let mut content = reader.read_reader().map_err(cut)?;
        let to = start + reader.current_position();
        if id == CUSTOM && content.read_string().is_ok_and(|it| names.contains(&it)) {
            found.push(Section {
                whole: from..to,
                data: to - content.bytes_remaining()..to,
            });
        }
    }
    Ok(found)
}

/// The component less its custom sections of these names.
pub(super) fn without(bytes: &[u8], names: &[&str]) -> Result<Vec<u8>> {
    let (mut kept, mut from) = (Vec::with_capacity(bytes.len()), 0);
    for section in named(bytes, names)? {
        kept.extend(&bytes[from..section.whole.start]);
        from = section.whole.end;
    }
    kept.extend(&bytes[from..]);
    Ok(kept)
}

pub(super) fn append(bytes: &mut Vec<u8>, name: &str, data: &[u8]) {
    let (name, data) = (name.into(), data.into());
    bytes.push(CUSTOM);
    CustomSection { name, data }.encode(bytes);
}

fn check_header(bytes: &[u8]) -> Result<()> {
    let problem = match bytes {
        _ if bytes.starts_with(COMPONENT_HEADER) => return Ok(()),
        [] => "the file is empty",
        _ if COMPONENT_HEADER.starts_with(bytes) => return Err(truncated(bytes.len())),
        _ if bytes.starts_with(MODULE_HEADER) => {
            "the file is a core WebAssembly module, and Tollgate runs components. Build it for \
             wasm32-wasip2, or convert it with `wasm-tools component new`."
        }
        _ if bytes.starts_with(MAGIC) => {
            "the file is WebAssembly in an encoding that this Tollgate does not know. Build it \
             as a WASI 0.2 component."
        }
        _ => "the file is not WebAssembly. Give the .wasm file that `tollgate plugin build` made.",
    };
    Err(Error::new(Code::BadBundle, problem))
}

fn truncated(length: usize) -> Error {
    let message = format!(
        "the file is truncated: it ends inside a section, after {length} bytes. Download or build it again."
    );
    Error::new(Code::BadBundle, message)
}
