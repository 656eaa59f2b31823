//! A file as UTF-8 text with `\n` line ends, which can be read more than once.

use std::io::{self, BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::error::Result;
use crate::{Place, limits};

const CHUNK_BYTES: usize = 64 * 1024;

/// How many chunks the detector sees from the first byte beyond ASCII. It is slow from there on.
const DETECTION_CHUNKS: usize = 2;

/// Anything that a statement can be read from.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// A source and its encoding.
pub struct Text<'a> {
    source: &'a mut dyn Source,
    encoding: &'static Encoding,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a mut dyn Source) -> Result<Self> {
        source.rewind()?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        let mut telling_chunks = 0;
        while telling_chunks < DETECTION_CHUNKS {
            chunk.clear();
            let last = source.take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? == 0;
            telling_chunks += usize::from(detector.feed(&chunk, last));
            if last {
                break;
            }
        }
        let encoding = detector.guess(None, Utf8Detection::Allow);
        Ok(Self { source, encoding })
    }

    /// Starts again from the top.
    pub fn open(&mut self) -> Result<Stream<'_>> {
        self.source.rewind()?;
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(&mut *self.source as &mut dyn Read, vec![0; CHUNK_BYTES])?;
        let line_ends = LineEnds {
            decoded,
            after_return: false,
        };
        Ok(Stream {
            reader: BufReader::with_capacity(CHUNK_BYTES, line_ends),
            line: 1,
            piece_bytes: 0,
        })
    }

    /// Enough of the start to tell the format by.
    pub fn beginning(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.open()?
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Hands `visit` each line without its end, until it returns `false`. An error from `visit`
    /// that has no place is given the line's.
    pub fn each_line(&mut self, mut visit: impl FnMut(&str, u64) -> Result<bool>) -> Result<()> {
        let mut stream = self.open()?;
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            let number = stream.start_piece();
            // All the whole lines at hand are taken at once, which is much quicker than one by one.
            let at_hand = stream.fill_buf()?;
            if let Some(end) = memchr::memrchr(b'\n', at_hand) {
                bytes.extend_from_slice(&at_hand[..=end]);
                stream.consume(end + 1);
            } else if stream.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(());
            }
            if bytes.len() > limits::RECORD_BYTES {
                return Err(
                    limits::oversized(limits::RECORD_BYTES, "the line").at(Place::Line(number))
                );
            }
            let text = match str::from_utf8(&bytes) {
                Ok(text) => text.into(),
                Err(_) => String::from_utf8_lossy(&bytes),
            };
            for (line, number) in text.split_terminator('\n').zip(number..) {
                // DOS ends a file with 0x1A, and files joined end to end keep their byte-order marks.
                let line = line.trim_matches(['\u{1a}', '\u{feff}']);
                if !visit(line, number).map_err(|error| error.at(Place::Line(number)))? {
                    return Ok(());
                }
            }
        }
    }
}

/// One pass over the text. It counts lines, and fails once a single piece (a line, a tag, a run of
/// text) outgrows [`limits::RECORD_BYTES`], so that no reader buffers without bound.
pub struct Stream<'a> {
    reader: BufReader<LineEnds<'a>>,
    line: u64,
    piece_bytes: usize,
}

impl Stream<'_> {
    /// The line that the next byte is on.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Marks the start of a piece, and gives the line on which it starts.
    pub fn start_piece(&mut self) -> u64 {
        self.piece_bytes = 0;
        self.line
    }
}

impl BufRead for Stream<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece_bytes > limits::RECORD_BYTES {
            let error = limits::oversized(limits::RECORD_BYTES, "a line or value");
            return Err(io::Error::other(error.at(Place::Line(self.line))));
        }
        self.reader.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        let consumed = self.reader.buffer().get(..amount).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', consumed).count() as u64;
        self.piece_bytes += amount;
        self.reader.consume(amount);
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

/// Turns CRLF and a lone CR into LF.
struct LineEnds<'a> {
    decoded: DecodeReaderBytes<&'a mut dyn Read, Vec<u8>>,
    after_return: bool,
}

impl Read for LineEnds<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.decoded.read(buffer)?;
            if !self.after_return && memchr::memchr(b'\r', &buffer[..length]).is_none() {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                if byte != b'\n' || !self.after_return {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

/// The character that an XML entity such as `amp` or `#233` stands for.
pub fn entity(name: &str) -> Option<char> {
    let reference = format!("&{name};");
    let character = quick_xml::escape::unescape(&reference)
        .ok()
        .and_then(|text| text.chars().next());
    character.or((name == "nbsp").then_some(' '))
}
