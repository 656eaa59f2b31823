//! What a caller of the crate relies on, beyond the rows' dates, amounts and descriptions.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use ledger_statements::{Error, ErrorKind, Format, Options, Place, each_line, read};
use rust_decimal::Decimal;

use crate::cases::load;
use crate::{outcome, workbook};

#[test]
fn the_format_is_told_from_the_content() {
    let formats = [
        ("english", Format::Csv),
        ("ofx", Format::Ofx),
        ("qif", Format::Qif),
        ("mt940", Format::Mt940),
        ("camt", Format::Camt),
        ("pdf", Format::Pdf),
    ];
    let files = formats.map(|(name, format)| (load(name).remove(0).file, format));
    for (file, format) in files.into_iter().chain([(workbook::plain(), Format::Xlsx)]) {
        let (_, summary) = outcome::read(file, &Options::default()).expect("a statement");
        assert_eq!(summary.format, format);
    }
}

#[test]
fn files_of_other_kinds_are_refused_by_name() {
    let files: [(&[u8], &str); 4] = [
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "Excel 97"),
        (b"\x89PNG\r\n", "an image"),
        (b"\x1F\x8B\x08", "gzip"),
        (b"\0\x01\x02\x03\x04\x05\0\0", "binary data"),
    ];
    for (file, name) in files {
        let found = outcome::describe(file, &Options::default());
        assert!(
            found.starts_with("unrecognised_statement") && found.contains(name),
            "{found}"
        );
    }
}

#[test]
fn a_row_knows_its_line_past_blank_lines_and_quoted_breaks() {
    let file = "Title\r\n\r\nDate,Description,Amount,Balance,Transaction ID\r\n\
        2024-01-15,\"Two\r\nlines\",-4.50,95.50,A1\r\n\r\n2024-01-16,Fuel,-40.00,55.50,A2\r\n";
    let (rows, _) = outcome::read(file, &Options::default()).expect("a statement");
    assert_eq!(
        [rows[0].place, rows[1].place],
        [Place::Line(4), Place::Line(7)]
    );
    assert_eq!(rows[1].bank_id.as_deref(), Some("A2"));
    assert_eq!(rows[1].balance, Some(Decimal::new(5550, 2)));
    let mut seventh = String::new();
    let find = |line: &str, number| {
        line.clone_into(&mut seventh);
        number < 7
    };
    each_line(Cursor::new(file), find).expect("lines");
    assert_eq!(seventh, "2024-01-16,Fuel,-40.00,55.50,A2");
}

#[test]
fn a_refusal_gives_programs_the_difference_and_the_argument() {
    let file = ":20:1\n:25:1\n:60F:C240114EUR100,\n:61:240115D4,50NMSC\n:62F:C240115EUR83,50\n";
    let error = outcome::read(file, &Options::default()).expect_err("a refusal");
    let difference = Decimal::new(-12, 0);
    assert_eq!(error.kind, ErrorKind::Unbalanced { difference });
    assert_eq!(error.argument(), Some("allow_unbalanced"));
}

fn long_file() -> String {
    format!(
        "Date,Description,Amount\n{}",
        "01/02/2024,Corner Cafe,-4.50\n".repeat(10_000)
    )
}

#[test]
fn the_last_row_of_a_long_file_settles_the_notation_of_the_first() {
    let file = format!("{}01/13/2024,Café,-4.50\n", long_file());
    let (rows, _) = outcome::read(file, &Options::default()).expect("a statement");
    assert_eq!(rows[0].date.to_string(), "2024-01-02");
    assert_eq!(rows[10_000].description, "Café");
}

/// An error of the caller's own.
#[derive(Debug, PartialEq)]
enum Stop {
    Enough,
    Refused(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

#[test]
fn rows_arrive_before_the_file_is_read_to_its_end_and_the_caller_can_stop_there() {
    let mut source = Cursor::new(long_file().replace("01/02/2024", "2024-01-02"));
    let outcome = read(&mut source, &Options::default(), |_| Err(Stop::Enough));
    assert_eq!(outcome, Err(Stop::Enough));
    assert!(source.position() < source.get_ref().len() as u64 / 2);
}

/// A source that fails once it is past its first bytes.
struct Failing(Cursor<String>);

impl Read for Failing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.position() > 100_000 {
            true => Err(io::Error::other("the disk is gone")),
            false => self.0.read(buffer),
        }
    }
}

impl Seek for Failing {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

#[test]
fn a_source_that_fails_is_not_taken_for_a_shorter_file() {
    let outcome = read(
        Failing(Cursor::new(long_file())),
        &Options::default(),
        |_| Ok::<_, Error>(()),
    );
    assert_eq!(
        outcome.map_err(|error| error.code()),
        Err("unreadable_statement")
    );
}
