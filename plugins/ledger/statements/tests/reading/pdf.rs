//! PDF files, in the ways that writers other than a typewriter draw them.

use lopdf::{Dictionary, Object, Stream, dictionary};

use crate::outcome::check;
use crate::typeset::{bytes, document, page};

const TABLE: &str = "\
Date          Details            Money out    Money in     Balance
2024-01-15    Corner Cafe             4.50                  995.50
2024-01-19    Acme                              900.00    1,895.50";

const ROWS: &str = "2024-01-15 -4.50 | Corner Cafe\n2024-01-19 900.00 | Acme";

fn drawn(instructions: &[&[u8]]) -> Vec<u8> {
    bytes(document(&[instructions.join(&b'\n')]))
}

#[test]
fn cells_may_be_drawn_in_any_order_and_a_letter_at_a_time() {
    let cells = [
        (478, 660, "[(1,895.50)] TJ"),
        (413, 660, "(900.00) Tj"),
        (50, 660, "(19 Jan 2024) Tj"),
        (130, 660, "[(A) 20 (c) -15 (me)] TJ"),
        (50, 700, "(Date) Tj"),
        (130, 700, "(Details) Tj"),
        (320, 700, "(Money out) Tj"),
        (400, 700, "(Money in) Tj"),
        (480, 700, "(Balance) Tj"),
        (130, 680, "[(Corner) -280 (Cafe)] TJ"),
        (348, 680, "(4.50) Tj"),
        (486, 680, "(995.50) Tj"),
        (50, 680, "(15 Jan 2024) Tj"),
    ];
    let content: String = cells
        .iter()
        .map(|(x, y, show)| format!("BT /H 1 Tf 10 0 0 10 {x} {y} Tm {show} ET\n"))
        .collect();
    check(drawn(&[content.as_bytes()]), ROWS);
}

#[test]
fn a_page_may_be_turned_on_its_side() {
    check(drawn(&[b"0 1 -1 0 842 0 cm", &page(TABLE)]), ROWS);
}

#[test]
fn text_that_is_printed_twice_for_bold_counts_once() {
    check(
        drawn(&[&page(TABLE), b"1 0 0 1 0.3 0 cm", &page(TABLE)]),
        ROWS,
    );
}

#[test]
fn a_watermark_and_a_note_up_the_margin_are_not_part_of_the_rows() {
    let watermark = b"BT /H 40 Tf 0.7 0.7 -0.7 0.7 150 770 Tm (COPY 1.00) Tj ET";
    let margin = b"BT /H 6 Tf 0 1 -1 0 20 776 Tm (Form 12.50) Tj ET";
    check(drawn(&[watermark, margin, &page(TABLE)]), ROWS);
}

/// A PDF whose page draws the first of these forms, each of which may draw the next as `/Next`.
pub fn with_forms(contents: &[Vec<u8>]) -> Vec<u8> {
    let mut document = document(&[b"/Next Do".to_vec()]);
    let page = document.page_iter().next().expect("a page");
    let fonts = dictionary! {"F" => dictionary! {"Type" => "Font", "BaseFont" => "Courier", "Encoding" => "WinAnsiEncoding"}};
    let mut next = Dictionary::new();
    for content in contents.iter().rev() {
        let resources = dictionary! {"Font" => fonts.clone(), "XObject" => next};
        let form = Stream::new(
            dictionary! {"Subtype" => "Form", "Resources" => resources},
            content.clone(),
        );
        next = dictionary! {"Next" => document.add_object(form)};
    }
    let page = document
        .get_object_mut(page)
        .and_then(Object::as_dict_mut)
        .expect("a page");
    page.set("Resources", dictionary! {"XObject" => next});
    bytes(document)
}

#[test]
fn a_table_may_be_drawn_by_a_form() {
    check(with_forms(&[b"/Next Do".to_vec(), page(TABLE)]), ROWS);
}

const IMAGE: &[u8] = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI";

#[test]
fn a_scan_is_refused_even_if_the_scanner_signed_it() {
    check(
        drawn(&[IMAGE, &page("Scanned by an office scanner")]),
        "no_text_layer: the PDF has no text layer: it is a scan, or its fonts hide what their \
         letters are. Download the statement itself rather than a scan, or run OCR on it first.",
    );
}

#[test]
fn a_scanned_page_among_others_gets_a_warning() {
    check(
        bytes(document(&[page(TABLE), IMAGE.to_vec()])),
        &format!(
            "{ROWS}\nwarning: Page 2 has no readable text; any transactions on it were not read."
        ),
    );
}

/// The table, encrypted so that this password opens it.
fn encrypted(password: &str) -> Vec<u8> {
    let mut document = document(&[page(TABLE)]);
    document
        .trailer
        .set("ID", vec![Object::string_literal("statement"); 2]);
    let version = lopdf::EncryptionVersion::V2 {
        document: &document,
        owner_password: "the bank's",
        user_password: password,
        key_length: 128,
        permissions: lopdf::Permissions::PRINTABLE,
    };
    let state = lopdf::EncryptionState::try_from(version).expect("a key");
    document.encrypt(&state).expect("an encrypted PDF");
    bytes(document)
}

#[test]
fn a_pdf_that_is_only_protected_from_editing_is_read() {
    check(encrypted(""), ROWS);
}

#[test]
fn a_pdf_that_needs_a_password_says_so() {
    check(
        encrypted("secret"),
        "unreadable_statement: the PDF is locked by a password. Save a copy without the password.",
    );
}
