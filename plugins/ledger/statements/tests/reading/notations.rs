//! Random transactions, written in random notations, come back as they were.

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{Date, date};
use ledger_statements::{DateOrder, Options};
use rust_decimal::Decimal;

use crate::{outcome, typeset};

#[derive(Clone, Debug, PartialEq)]
struct Transaction {
    date: Date,
    amount: Decimal,
    description: String,
}

const PAYEES: [&str; 7] = [
    "Corner Café",
    "Smith, Jones & Co",
    "Total Fitness",
    "The \"Ship\"; table 4",
    "Balance transfer fee",
    "Invoice 2024-17 <urgent>",
    "A | B",
];

/// At least one is money out, and one is dated after the twelfth.
fn transactions(random: &mut Rng) -> Vec<Transaction> {
    let mut day = date(2023, 12, 13);
    let make = |index| {
        let digits = random.u32(2..9);
        let cents = random.i64(1..10_i64.pow(digits));
        let transaction = Transaction {
            date: day,
            amount: Decimal::new(
                if index == 0 || random.bool() {
                    -cents
                } else {
                    cents
                },
                2,
            ),
            description: pick(random, &PAYEES).to_owned(),
        };
        day += random.i64(0..9).days();
        transaction
    };
    (0..12).map(make).collect()
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

#[track_caller]
fn check(file: impl AsRef<[u8]>, options: &Options, expected: &[Transaction]) {
    let text = String::from_utf8_lossy(file.as_ref());
    let (rows, _) = outcome::read(&file, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let found = rows.into_iter().map(|row| Transaction {
        date: row.date,
        amount: row.amount,
        description: row.description,
    });
    assert_eq!(Vec::from_iter(found), expected, "{text}");
}

/// The size of an amount, with these marks between thousands and before the decimals.
fn size(amount: Decimal, (grouping, mark): (&str, &str)) -> String {
    let text = amount.abs().to_string();
    let (whole, cents) = text.split_once('.').expect("two decimals");
    let groups = whole
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    format!("{}{mark}{cents}", Vec::from_iter(groups).join(grouping))
}

fn table(random: &mut Rng, transactions: &[Transaction]) -> String {
    let dates = pick(
        random,
        &[
            "%Y-%m-%d",
            "%d/%m/%Y",
            "%-m/%-d/%Y",
            "%d.%m.%Y",
            "%-d %b %Y",
            "%B %-d, %Y",
            "%Y%m%d",
            "%Y/%m/%d 09:30",
        ],
    );
    let marks = pick(
        random,
        &[
            ("", "."),
            (",", "."),
            ("'", "."),
            ("", ","),
            (".", ","),
            (" ", ","),
        ],
    );
    let minus = pick(random, &["-#", "(#)", "#-", "−#", "-$#", "-# €", "# DR"]);
    let (scheme, has_balance) = (random.u8(..3), random.bool());
    let money = [
        ["Amount", "Branch"],
        ["Debit", "Credit"],
        ["Amount", "Dr/Cr"],
    ][usize::from(scheme)];
    let signed = |amount: Decimal| match amount.is_sign_negative() {
        true => minus.replace('#', &size(amount, marks)),
        false => size(amount, marks),
    };
    let mut rows = vec![["Date", "Description", money[0], money[1], "Balance"].map(str::to_owned)];
    let mut balance = Decimal::new(100_000, 2);
    for Transaction {
        date,
        amount,
        description,
    } in transactions
    {
        balance += amount;
        let (first, second) = match (scheme, amount.is_sign_negative()) {
            (0, _) => (signed(*amount), "Leeds".to_owned()),
            (1, true) => (size(*amount, marks), String::new()),
            (1, false) => (String::new(), size(*amount, marks)),
            (_, is_out) => (
                size(*amount, marks),
                if is_out { "DR" } else { "CR" }.to_owned(),
            ),
        };
        rows.push([
            date.strftime(dates).to_string(),
            description.clone(),
            first,
            second,
            signed(balance),
        ]);
    }
    let mut order = Vec::from_iter(0..4 + usize::from(has_balance));
    random.shuffle(&mut order);
    let (delimiter, quotes_all) = (pick(random, &[",", ";", "\t", "|"]), random.bool());
    let cell = |text: &str| match quotes_all || text.contains(delimiter) || text.contains('"') {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.to_owned(),
    };
    let line = |row: &[String; 5]| {
        Vec::from_iter(order.iter().map(|column| cell(&row[*column]))).join(delimiter)
    };
    let preamble = pick(random, &["", "Your transactions\n\n", "Name:,A Customer\n"]);
    format!(
        "{preamble}{}\n",
        Vec::from_iter(rows.iter().map(line)).join("\n")
    )
}

#[test]
fn a_table_is_read_whatever_its_notation_and_order_of_columns() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let transactions = transactions(&mut random);
        check(
            table(&mut random, &transactions),
            &Options::default(),
            &transactions,
        );
    }
}

#[test]
fn the_reported_reading_reads_the_same_rows_again() {
    for seed in 400..500 {
        let mut random = Rng::with_seed(seed);
        let transactions = transactions(&mut random);
        let file = table(&mut random, &transactions);
        let (_, summary) = outcome::read(&file, &Options::default()).expect("a statement");
        let options = Options {
            mapping: summary.reading.mapping,
            date_order: summary.reading.date_order,
            decimal_mark: summary.reading.decimal_mark,
            ..Options::default()
        };
        check(file, &options, &transactions);
    }
}

#[test]
fn a_row_that_lost_any_one_delimiter_is_refused_by_its_line() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let line = |each: &Transaction| {
            format!("{},Shop,{},{},7", each.date, each.amount, each.amount.abs())
        };
        let mut lines = Vec::from_iter(transactions(&mut random).iter().map(line));
        let row = random.usize(..lines.len());
        let commas = Vec::from_iter(lines[row].match_indices(',').map(|(index, _)| index));
        lines[row].remove(pick(&mut random, &commas));
        let file = format!(
            "Date,Description,Amount,Balance,Branch\n{}",
            lines.join("\n")
        );
        let found = outcome::describe(&file, &Options::default());
        assert!(
            found.starts_with(&format!("bad_row: line {}:", row + 2)),
            "{file}\n{found}"
        );
    }
}

/// `start`, then `entry` with each transaction's values filled in, then `end`.
fn fill([start, entry, end]: [&str; 3], transactions: &[Transaction]) -> String {
    let values = |template: &str, each: &Transaction| {
        let is_out = each.amount.is_sign_negative();
        let escaped = each.description.replace('&', "&amp;").replace('<', "&lt;");
        (each.date.strftime(template).to_string())
            .replace("{amount}", &each.amount.to_string())
            .replace("{column}", &format!("{:>12}", each.amount))
            .replace("{size}", &size(each.amount, ("", ".")))
            .replace("{comma}", &size(each.amount, ("", ",")))
            .replace("{letter}", if is_out { "D" } else { "C" })
            .replace("{word}", if is_out { "DBIT" } else { "CRDT" })
            .replace("{padded}", &format!("{:30}", each.description))
            .replace("{text}", &each.description)
            .replace("{escaped}", &escaped)
    };
    let total = Transaction {
        amount: transactions.iter().map(|each| each.amount).sum(),
        ..transactions[transactions.len() - 1].clone()
    };
    let entries: String = transactions
        .iter()
        .map(|each| values(entry, each))
        .collect();
    format!("{start}{entries}{}", values(end, &total))
}

#[test]
fn every_format_gives_the_same_rows() {
    let texts = [
        [
            "<OFX><STMTRS><BANKTRANLIST>\n",
            "<STMTTRN><DTPOSTED>%Y%m%d<TRNAMT>{amount}<NAME>{escaped}</STMTTRN>\n",
            "</BANKTRANLIST></STMTRS></OFX>",
        ],
        ["!Type:Bank\n", "D%m/%d'%y\nT{amount}\nP{text}\n^\n", ""],
        [
            ":20:1\n:25:1\n:60F:C231201EUR0,\n",
            ":61:%y%m%d{letter}{comma}NMSC\n:86:{text}\n",
            ":62F:{letter}%y%m%dEUR{comma}\n",
        ],
        [
            "<Document><BkToCstmrStmt><Stmt>",
            "<Ntry><Amt>{size}</Amt><CdtDbtInd>{word}</CdtDbtInd><BookgDt><Dt>%F</Dt></BookgDt>\
             <AddtlNtryInf>{escaped}</AddtlNtryInf></Ntry>",
            "</Stmt></BkToCstmrStmt></Document>",
        ],
    ];
    let printed = [
        "Opening balance    0.00\nDate          Description                         Amount\n",
        "%d %b %Y   {padded}{column}\n",
        "\nClosing balance    {amount}\n",
    ];
    let options = Options {
        date_order: Some(DateOrder::Mdy),
        ..Options::default()
    };
    for seed in 0..40 {
        let transactions = transactions(&mut Rng::with_seed(seed));
        for format in texts {
            check(fill(format, &transactions), &options, &transactions);
        }
        check(
            typeset::pdf(&fill(printed, &transactions)),
            &options,
            &transactions,
        );
    }
}
