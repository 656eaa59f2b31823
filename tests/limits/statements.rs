//! Small files that stand for much, read inside the sandbox. The readers' other limits are tested
//! natively, beside them.

use serde_json::json;

use super::capped::Capped;
use crate::harness::{Outcome, peers};

fn assert_too_large(agent: &mut Capped, name: &str, words: &str) {
    let file = json!({ "path": agent.home.file(name), "account_id": "till" });
    agent.refuses(
        "ledgerr_documents.ingest_file",
        file,
        "statement_too_large",
        words,
    );
}

fn pdf(objects: &[String]) -> String {
    let (mut file, mut places) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
}

#[test]
fn a_pdf_has_at_most_a_million_words() {
    let Some(mut agent) = Capped::reading("ledger") else {
        return;
    };
    let text = |lines, words| {
        let line = format!("({}) ' ", "x ".repeat(words));
        let drawing = format!("BT /F 4 Tf 6 TL 10 3000 Td {}ET", line.repeat(lines));
        format!(
            "<< /Length {} >>\nstream\n{drawing}\nendstream",
            drawing.len()
        )
    };
    let page = |text| format!("<< /Type /Page /Parent 2 0 R /Contents {text} 0 R >>");
    let pages = String::from_iter((5..=25).map(|number| format!("{number} 0 R ")));
    let font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{pages}] /Count 21 /MediaBox [0 0 3100 3100] /Resources {font} >>"
        ),
        text(250, 200),
        text(1, 1),
    ];
    objects.extend([3; 20].into_iter().chain([4]).map(page));
    agent.home.write("wordy.pdf", pdf(&objects));
    assert_too_large(&mut agent, "wordy.pdf", "1000000 words");
}

/// A workbook whose one sheet has these parts, a list of bytes in Python, is refused.
fn assert_sheet_too_large(parts: &str, words: &str) {
    let pack = format!(
        "import zipfile
with zipfile.ZipFile('vast.xlsx', 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as book:
    with book.open('xl/worksheets/sheet1.xml', 'w') as sheet:
        for part in {parts}:
            sheet.write(part)"
    );
    if !peers::is_there("python3", &["--version"]) {
        return;
    }
    let Some(mut agent) = Capped::reading("ledger") else {
        return;
    };
    Outcome::of(agent.home.program("python3").args(["-c", &pack])).text();
    assert_too_large(&mut agent, "vast.xlsx", words);
}

#[test]
fn a_workbooks_sheets_unpack_to_at_most_1_gib() {
    assert_sheet_too_large("[b'<row>'.ljust(1 << 20)] * 1024 + [b' ']", "1024 MiB");
}

#[test]
fn a_workbooks_row_unpacks_to_at_most_48_mib() {
    // It is counted from the end of the 64 KiB in which it begins.
    let parts = "[b'<row>'.ljust(1 << 16)] + [b' ' * (1 << 20)] * 48 + [b' ']";
    assert_sheet_too_large(parts, "a row is larger than 48 MiB");
}
