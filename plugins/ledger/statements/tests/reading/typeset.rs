//! Makes PDF files for the tests to read.

use lopdf::{Dictionary, Document, Object, Stream, dictionary};

/// A document whose pages draw these instructions, with Courier as `/F` and Helvetica as `/H`.
pub fn document(pages: &[Vec<u8>]) -> Document {
    let mut document = Document::with_version("1.5");
    let font = |name: &str| {
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => name, "Encoding" => "WinAnsiEncoding"}
    };
    let tree = document.new_object_id();
    let mut kids: Vec<Object> = Vec::new();
    for page in pages {
        let content = document.add_object(Stream::new(Dictionary::new(), page.clone()));
        let page = dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => content};
        kids.push(document.add_object(page).into());
    }
    let resources =
        dictionary! {"Font" => dictionary! {"F" => font("Courier"), "H" => font("Helvetica")}};
    let pages = dictionary! {"Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "Resources" => resources};
    document.objects.insert(tree, pages.into());
    let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    document.trailer.set("Root", catalog);
    document
}

pub fn bytes(mut document: Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).expect("a PDF");
    bytes
}

/// The instructions that print text as a typewriter would.
pub fn page(text: &str) -> Vec<u8> {
    let mut content = b"BT /F 9 Tf 12 TL 40 800 Td\n".to_vec();
    for line in text.lines() {
        let (encoded, ..) = encoding_rs::WINDOWS_1252.encode(line);
        let digits: String = encoded.iter().map(|byte| format!("{byte:02x}")).collect();
        content.extend(format!("<{digits}> Tj T*\n").bytes());
    }
    content.extend(b"ET");
    content
}

/// A PDF of typewritten text. A line of `~~~` starts a new page.
pub fn pdf(text: &str) -> Vec<u8> {
    bytes(document(&Vec::from_iter(text.split("~~~\n").map(page))))
}
