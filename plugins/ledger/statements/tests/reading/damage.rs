//! Files that are cut short or mangled never panic, and never pass for whole ones where the format
//! can tell.

use fastrand::Rng;
use ledger_statements::Options;

use crate::cases::{Case, TEXTS, load};
use crate::{outcome, workbook};

const INSERTS: [&str; 16] = [
    "\"",
    "\n",
    ",",
    ";",
    "-",
    "<",
    ">",
    "^",
    ":",
    "&",
    "é",
    "日",
    "\0",
    "99999999999999",
    "(",
    "\u{feff}",
];

fn mangled(file: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=file.len());
        let end = file.len().min(start + random.usize(..12));
        let replacement = match random.u8(..4) {
            0 => Vec::new(),
            1 => file[start..end].repeat(2),
            2 => vec![random.u8(..)],
            _ => INSERTS[random.usize(..INSERTS.len())].into(),
        };
        file.splice(start..end, replacement);
    }
    file
}

/// Whatever comes of a file, the summary agrees with the rows and a refusal is one short line.
fn check_sound(file: &[u8], options: &Options) {
    match outcome::read(file, options) {
        Ok((rows, summary)) => {
            assert_eq!(summary.rows, rows.len() as u64);
            assert!(
                rows.iter()
                    .all(|row| !row.description.contains(char::is_control))
            );
        }
        Err(error) => {
            let message = error.to_string();
            assert!(
                message.len() < 4_000 && !message.contains(char::is_control),
                "{message:?}"
            );
        }
    }
}

fn rounds() -> usize {
    let given = std::env::var("TOLLGATE_FUZZ_ROUNDS").ok();
    given.map_or(12, |rounds| rounds.parse().expect("a number"))
}

#[test]
fn mangled_text_and_pdf_files_are_read_or_refused() {
    let mut random = Rng::with_seed(1);
    for Case { file, options, .. } in TEXTS.into_iter().chain(["pdf"]).flat_map(load) {
        for _ in 0..rounds() {
            check_sound(&mangled(&file, &mut random), &options);
            check_sound(&file[..random.usize(..file.len())], &options);
        }
    }
}

#[test]
fn a_pdf_whose_text_is_mangled_is_read_or_refused() {
    let mut random = Rng::with_seed(2);
    for case in load("pdf") {
        for _ in 0..rounds() {
            let text = mangled(case.text.as_bytes(), &mut random);
            check_sound(
                &crate::typeset::pdf(&String::from_utf8_lossy(&text)),
                &case.options,
            );
        }
    }
}

#[test]
fn a_workbook_whose_parts_are_mangled_is_read_or_refused() {
    let mut random = Rng::with_seed(3);
    let file = workbook::plain();
    for _ in 0..rounds() * 10 {
        check_sound(&mangled(&file, &mut random), &Options::default());
        let part = [
            "sheet1.xml",
            "sharedStrings.xml",
            "styles.xml",
            "workbook.xml",
        ][random.usize(..4)];
        let repacked = workbook::repacked(&file, part, |content| mangled(content, &mut random));
        check_sound(&repacked, &Options::default());
    }
}

#[test]
fn a_format_that_marks_its_end_gives_all_its_rows_or_none() {
    let mut files = Vec::from_iter(["ofx", "camt", "pdf"].map(|name| load(name).remove(0).file));
    files.push(workbook::plain());
    for file in files {
        let (whole, _) = outcome::read(&file, &Options::default()).expect("a statement");
        for length in (0..file.len()).step_by(3) {
            if let Ok((rows, _)) = outcome::read(&file[..length], &Options::default()) {
                assert_eq!(rows, whole, "cut at {length}");
            }
        }
    }
}
