//! The exports, as other people's programs read them.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::process::{Command, Output};

use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::office::{Office, says};
use crate::runbook::Runbook;

/// If it is not, the test returns: skipped, or failed where `TOLLGATE_REQUIRE_PEERS` is set.
fn is_there(program: &str) -> bool {
    if Command::new(program).arg("--version").output().is_ok() {
        return true;
    }
    assert!(
        std::env::var_os("TOLLGATE_REQUIRE_PEERS").is_none(),
        "{program} is missing"
    );
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Unlike eprintln, this is not captured.
    let line = format!("skipped: {test}: {program} is missing\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    false
}

/// The example year, and beside it what names, descriptions and missing rates can do to an export.
fn awkward_books() -> Office {
    let office = Runbook::follow().office;
    let rows = [
        (
            "a b",
            "=HYPERLINK(\"http://example.com\",\"x\")",
            "-1.10",
            "USD",
            "*",
        ),
        ("a-b", "Quote \" and \\ and\nbreak", "-2.20", "USD", ">5"),
        (
            "transfers",
            "@SUM(1)",
            "3.333",
            "USD",
            "Assets:Transfers:Held",
        ),
        ("銀行", "日本語", "-400", "JPY", "किराया"),
        ("½ share", "", "-5.50", "USD", "café:2 go²"),
        ("a b", "+1", "-6.60", "USD", "Assets:A B"),
        ("a b", "-1", "-7.70", "USD", "Unclassified"),
    ];
    for (account, description, amount, currency, category) in rows {
        let row = json!({"account_id": account, "date": "2025-06-15", "amount": amount, "description": description, "currency": currency});
        let id = office.call("documents.ingest_rows", json!({"rows": [row]}))["tx_ids"][0].clone();
        office.call(
            "review.classify_transaction",
            json!({"tx_id": id, "category": category, "note": description}),
        );
    }
    office
}

fn bean_check(office: &Office, text: &str) -> Output {
    let mut command = Command::new("bean-check");
    command
        .arg("--no-cache")
        .arg(office.file("books.beancount", text));
    command.env("PYTHONUTF8", "1").output().unwrap()
}

#[test]
fn bean_check_accepts_the_export_of_any_period() {
    if !is_there("bean-check") {
        return;
    }
    let office = awkward_books();
    let export = |scope| {
        String::from_utf8(office.artifact(&office.call("tax.export_beancount", scope))).unwrap()
    };
    for scope in [
        json!({}),
        json!({"start_date": "2025-06-01", "end_date": "2025-08-15"}),
        json!({"year": 2031}),
    ] {
        let checked = bean_check(&office, &export(scope));
        assert!(
            checked.status.success(),
            "{}{}",
            String::from_utf8_lossy(&checked.stdout),
            String::from_utf8_lossy(&checked.stderr)
        );
    }
    let whole = export(json!({"year": 2025}));
    says(&whole, "2026-01-01 balance Assets:BUSINESS 18435.09 USD");
    let without_rent = Vec::from_iter(
        whole
            .split("\n\n")
            .filter(|entry| !entry.contains("March desk")),
    )
    .join("\n\n");
    assert!(!bean_check(&office, &without_rent).status.success());
}

fn part(workbook: &[u8], name: &str) -> String {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(workbook))
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

/// The workbook with no value in any formula, so that a reader must calculate each.
fn without_values(workbook: &[u8]) -> Vec<u8> {
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
    for index in 0..archive.len() {
        let name = archive.by_index(index).unwrap().enclosed_name().unwrap();
        let name = name.to_str().unwrap().replace('\\', "/");
        let text = part(workbook, &name);
        let mut pieces = text.split("</f><v>");
        let first = pieces.next().unwrap().to_owned();
        let text = pieces.fold(first, |text, piece| {
            text + "</f>" + piece.split_once("</v>").unwrap().1
        });
        copy.start_file(name, SimpleFileOptions::default()).unwrap();
        copy.write_all(text.as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

fn sheet(workbook: &[u8], name: &str) -> Vec<Vec<Data>> {
    let range = Xlsx::new(Cursor::new(workbook))
        .unwrap()
        .worksheet_range(name)
        .unwrap();
    range.rows().map(<[Data]>::to_vec).collect()
}

/// Each row's figures in these columns, to the tenth of a cent.
fn figures(workbook: &[u8], name: &str, columns: std::ops::Range<usize>) -> Vec<i64> {
    let cells = sheet(workbook, name)
        .into_iter()
        .flat_map(|row| row[columns.clone()].to_vec());
    let figure = |cell| match cell {
        Data::Float(number) => Some((number * 1000.0).round() as i64),
        Data::Error(error) => panic!("{name} holds {error}"),
        _ => None,
    };
    cells.filter_map(figure).collect()
}

fn thousandths(amount: &Value) -> i64 {
    (amount.as_str().unwrap().parse::<f64>().unwrap() * 1000.0).round() as i64
}

fn recalculated(office: &Office, workbook: &[u8]) -> Vec<u8> {
    let url = |path: &Path| {
        format!(
            "file:///{}",
            path.to_str()
                .unwrap()
                .trim_start_matches('/')
                .replace('\\', "/")
        )
    };
    let output = Command::new("soffice")
        .arg(format!(
            "-env:UserInstallation={}",
            url(&office.path("profile"))
        ))
        .args(["--headless", "--convert-to", "xlsx", "--outdir"])
        .args([office.path("out"), office.file("books.xlsx", workbook)])
        .output();
    fs::read(office.path("out/books.xlsx")).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn libreoffice_recalculates_the_workbook_to_the_same_totals() {
    if !is_there("soffice") {
        return;
    }
    let office = awkward_books();
    let ours = office.artifact(&office.call("tax.export_workbook", json!({"year": 2025})));
    let blank = without_values(&ours);
    assert_eq!(figures(&blank, "SUMMARY", 3..4), [0_i64; 0]);
    let theirs = recalculated(&office, &blank);
    for (name, columns) in [("SUMMARY", 3..4), ("MONTHLY", 1..4), ("SCHED.C", 3..4)] {
        assert_eq!(
            figures(&theirs, name, columns.clone()),
            figures(&ours, name, columns),
            "{name}"
        );
    }
    let (totals, summary) = (
        office.call("tax.category_totals", json!({"year": 2025})),
        figures(&theirs, "SUMMARY", 3..4),
    );
    let categories = totals["categories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| &each["total"]);
    for total in categories.chain([&totals["totals"]["USD"]["profit"]]) {
        assert!(summary.contains(&thousandths(total)), "{total}");
    }
}

#[test]
fn the_workbook_has_real_dates_and_numbers_and_text_that_stays_text() {
    let office = awkward_books();
    let workbook = office.artifact(&office.call("tax.export_workbook", json!({})));
    let rows = sheet(&workbook, "TRANSACTIONS");
    let row = rows
        .iter()
        .find(|row| row[2].to_string().starts_with("=HYPERLINK"))
        .unwrap();
    assert!(
        matches!(
            row[..6],
            [
                Data::DateTime(_),
                _,
                Data::String(_),
                _,
                _,
                Data::Float(-1.1)
            ]
        ),
        "{row:?}"
    );
    let transactions = part(&workbook, "xl/worksheets/sheet3.xml");
    assert!(!transactions.contains("<f>"));
    says(&transactions, "state=\"frozen\"");
    says(&transactions, "<autoFilter");
    says(&part(&workbook, "xl/charts/chart1.xml"), "MONTHLY!$B$2");
    says(
        &format!("{:?}", sheet(&workbook, "AUDIT.log")),
        "Written off at once",
    );
}
