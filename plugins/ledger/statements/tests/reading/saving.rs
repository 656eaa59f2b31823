//! The same statement, saved by other programs, reads the same.

use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use crate::cases::{TEXTS, load};
use crate::outcome::{check, describe};

/// Asserts that no case comes out otherwise after `save`.
fn check_all(save: impl Fn(&str) -> Vec<u8>) {
    for case in TEXTS.into_iter().flat_map(load) {
        assert_eq!(
            describe(save(&case.text), &case.options),
            case.expected,
            "{}",
            case.title
        );
    }
}

#[test]
fn windows_line_ends_change_nothing() {
    check_all(|text| text.replace('\n', "\r\n").into());
}

#[test]
fn old_mac_line_ends_change_nothing() {
    check_all(|text| text.replace('\n', "\r").into());
}

#[test]
fn a_missing_last_line_end_changes_nothing() {
    check_all(|text| text.trim_end_matches('\n').into());
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    check_all(|text| format!("\u{feff}{text}").into());
}

#[test]
fn utf_16_changes_nothing_in_either_byte_order() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        check_all(|text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(bytes)
                .collect()
        });
    }
}

#[test]
fn a_national_code_page_is_recognised() {
    let files: [(&'static Encoding, &str, &str); 5] = [
        (
            WINDOWS_1252,
            "Buchungstag;Empfänger;Betrag",
            "Bäckerei Müller in Köln",
        ),
        (
            WINDOWS_1250,
            "Datum zaúčtování;Zpráva;Částka",
            "Příspěvek na účet",
        ),
        (WINDOWS_1251, "Дата;Описание;Сумма", "Оплата в магазине"),
        (SHIFT_JIS, "日付;内容;金額", "コンビニでのお支払い"),
        (GBK, "交易日期;摘要;交易金额", "超市消费支出"),
    ];
    for (encoding, header, words) in files {
        let text = format!("{header}\n2024-01-15;{words};-4,50\n");
        check(
            encoding.encode(&text).0,
            &format!("2024-01-15 -4.50 | {words}"),
        );
    }
}

#[test]
fn an_accent_is_the_same_whether_composed_or_not() {
    check(
        "Date,Description,Amount\n2024-01-15,Cafe\u{301},-4.50",
        "2024-01-15 -4.50 | Café",
    );
}

#[test]
fn typeset_spaces_and_wide_digits_are_read_as_plain_ones() {
    check(
        "Date;Description;Amount\n15\u{a0}Jan\u{a0}2024;Rent;-1\u{202f}204,50\u{a0}€\n２０２４/０１/１６;Tea;－４,５０ €",
        "2024-01-15 -1204.50 EUR | Rent
         2024-01-16 -4.50 EUR | Tea",
    );
}
