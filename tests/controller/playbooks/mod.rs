//! Drawing, simulating and exporting playbooks.

mod drawing;
mod exporting;
mod mermaid;
pub mod simulating;

use crate::harness::{Home, Outcome, in_repository};

const RENDER: &str = "ledgrrr_render_diagram";
const SIMULATE: &str = "ledgrrr_simulate_pipeline";
const EXPORT: &str = "ledgrrr_export_office_artifact";

/// Calls a tool on one of the example playbooks, with these further words.
fn on_example(home: &Home, tool: &str, example: &str, words: &[&str]) -> Outcome {
    let path = in_repository("examples/playbooks").join(example);
    let path = format!("path={}", path.display());
    home.run(&[&["call", tool, &path], words].concat())
}

/// The width and height of a PNG, provided that it decodes and has dark letters in it.
#[track_caller]
fn picture_size(bytes: &[u8]) -> (u32, u32) {
    let decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.iter().filter(|it| **it < 0x40).count() > 500);
    (frame.width, frame.height)
}
