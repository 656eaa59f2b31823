use std::fs;

use super::{EXPORT, on_example, picture_size};
use crate::harness::{Home, Outcome, peers};

#[test]
fn libreoffice_opens_the_word_document_with_its_diagram() {
    if !peers::is_there("soffice", &["--version"]) {
        return;
    }
    let home = Home::new();
    on_example(&home, EXPORT, "month-end.json", &["--out", "month.docx"]).value();
    let profile = home.file("profile").replace('\\', "/");
    let mut office = home.program("soffice");
    office
        .arg(format!(
            "-env:UserInstallation=file:///{}",
            profile.trim_start_matches('/')
        ))
        .args([
            "--headless",
            "--convert-to",
            "html:HTML (StarWriter)",
            "month.docx",
        ]);
    Outcome::of(&mut office).text();

    let page = fs::read_to_string(home.file("month.html")).unwrap();
    let page = page.split_whitespace().collect::<Vec<_>>().join(" ");
    for words in [
        "Close the month",
        "<table",
        "Approval: Review the books",
        "signed checklist",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
    let image = page.split("<img src=\"").nth(1).unwrap();
    let file = image.split('"').next().unwrap();
    let (width, height) = picture_size(&fs::read(home.file(file)).unwrap());
    assert!(width > 500 && height > width);
}

#[test]
fn an_export_is_a_document_and_a_page_that_needs_nothing_else_and_is_the_same_each_time() {
    let home = Home::new();
    let exported = |folder: &str| {
        fs::create_dir(home.file(folder)).unwrap();
        on_example(&home, EXPORT, "invoice.txt", &["--out", folder]).value();
        let file = |kind| home.file(&format!("{folder}/pay-a-suppliers-invoice.{kind}"));
        (
            fs::read(file("docx")).unwrap(),
            fs::read_to_string(file("html")).unwrap(),
        )
    };
    let (document, page) = exported("first");
    assert!(document.starts_with(b"PK"));
    assert!(page.contains("<img src=\"data:image/png;base64,iVBOR"));
    for absent in ["<script", "<style", "<link", "<svg", "http:", "https:"] {
        assert!(!page.contains(absent), "{absent}");
    }
    assert!(exported("second") == (document, page));
}

#[test]
fn the_request_for_onenote_has_the_page_and_the_picture_that_it_names() {
    if !peers::is_there("python3", &["--version"]) {
        return;
    }
    let home = Home::new();
    let result = on_example(
        &home,
        EXPORT,
        "invoice.txt",
        &["format=onenote", "--out", "body"],
    )
    .value();
    let script = r#"
import email, sys, xml.etree.ElementTree as xml
head = f"Content-Type: {sys.argv[1]}\r\n\r\n".encode()
message = email.message_from_bytes(head + open("body", "rb").read())
parts = {it.get_param("name", header="content-disposition"): it.get_payload(decode=True) for it in message.get_payload()}
source = xml.fromstring(parts["Presentation"]).find(".//img").get("src")
open("picture", "wb").write(parts[source.removeprefix("name:")])
"#;
    let content_type = result["content_type"].as_str().unwrap();
    Outcome::of(home.program("python3").args(["-c", script, content_type])).text();
    picture_size(&fs::read(home.file("picture")).unwrap());
}
