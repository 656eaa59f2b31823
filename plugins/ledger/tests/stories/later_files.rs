//! What an account's earlier files may and may not do to a later one, and it to them.

use serde_json::{Value, json};

use crate::office::{Office, has, says};

fn arguments(office: &Office, name: &str, content: &str, mut more: Value) -> Value {
    more["path"] = json!(office.file(name, content));
    more["account_id"] = "bank".into();
    more
}

#[track_caller]
fn import(office: &Office, name: &str, content: &str, more: Value) -> Value {
    office.call(
        "documents.ingest_file",
        arguments(office, name, content, more),
    )
}

#[test]
fn a_file_in_another_currency_does_not_relabel_the_stored_rows() {
    let office = Office::new();
    office.call("workflow.configure", json!({"home_currency": "USD"}));
    office.import("bank", "january.csv", "2025-01-15,Shop,-20.00");
    let abroad = "Date,Description,Amount,Currency\n2025-02-15,Hotel,-200.00,EUR\n";
    let unsettled = arguments(&office, "february.csv", abroad, json!({}));
    says(
        &office.refusal("documents.ingest_file", unsettled, "ambiguous_currency"),
        "currency=EUR",
    );

    office.call(
        "reconciliation.commit",
        json!({"account_id": "bank", "allow_unclassified": true}),
    );
    let against_the_seal = arguments(&office, "february.csv", abroad, json!({"currency": "EUR"}));
    office.refusal("documents.ingest_file", against_the_seal, "bad_arguments");
    import(&office, "february.csv", abroad, json!({}));
    has(&office.find("Shop"), json!({"currency": "USD"}));
    has(&office.find("Hotel"), json!({"currency": "EUR"}));
}

#[test]
fn columns_that_were_given_by_number_are_remembered_by_header() {
    let office = Office::new();
    let mapping = json!({"mapping": {"date": 1, "description": 2, "amount": 3}});
    import(
        &office,
        "january.csv",
        "Date,Text,Amount,Balance\n2025-01-15,Shop,-20.00,-20.00\n",
        mapping,
    );
    let reordered = "Date,Text,Balance,Amount\n2025-02-15,Shop,-50.00,-30.00\n";
    has(
        &import(&office, "february.csv", reordered, json!({})),
        json!({"total": "-30.00"}),
    );
}

#[test]
fn a_remembered_sign_that_makes_purchases_income_is_pointed_out() {
    let office = Office::new();
    let reversed = json!({"charges_positive": true});
    import(
        &office,
        "january.csv",
        "Date,Payee,Amount\n2025-01-15,Shop,20.00\n",
        reversed,
    );
    let later = import(
        &office,
        "february.csv",
        "Date,Text,Value\n2025-02-15,Shop,-20.00\n",
        json!({}),
    );
    says(&later["notes"], "charges_positive=false");
}

#[test]
fn a_twin_purchase_stays_two_where_the_balances_part_two_downloads() {
    let office = Office::new();
    let file = |rows| format!("Date,Description,Amount,Balance\n{rows}");
    let morning = file("2025-01-14,Bread,-2.00,98.00\n2025-01-15,Coffee,-4.50,93.50\n");
    let evening = file("2025-01-15,Coffee,-4.50,89.00\n2025-01-16,Milk,-1.00,88.00\n");
    import(&office, "morning.csv", &morning, json!({}));
    has(
        &import(&office, "evening.csv", &evening, json!({})),
        json!({"added": 2}),
    );
    for (name, again) in [
        ("morning.csv", morning),
        ("evening.csv", evening.clone()),
        ("copy.csv", evening + "\n"),
    ] {
        has(
            &import(&office, name, &again, json!({})),
            json!({"added": 0}),
        );
    }
    has(&office.query(json!({})), json!({"total": "-12.00"}));
}

#[test]
fn a_table_of_two_bank_accounts_is_imported_one_at_a_time() {
    let office = Office::new();
    let both = "Account Number,Date,Description,Amount\n\
                111,2025-01-15,Shop,-8.20\n222,2025-01-16,Interest,1.00\n111,2025-01-17,Grocer,-5.00\n";
    let lacking = arguments(&office, "both.csv", both, json!({"bank_account": "333"}));
    says(
        &office.refusal("documents.ingest_file", lacking, "bad_arguments"),
        "[111, 222]",
    );

    let current = import(&office, "both.csv", both, json!({"bank_account": "111"}));
    has(&current, json!({"added": 2, "total": "-13.20"}));
    let mut savings = arguments(&office, "both.csv", both, json!({"bank_account": "222"}));
    savings["account_id"] = "savings".into();
    has(
        &office.call("documents.ingest_file", savings),
        json!({"added": 1, "total": "1.00"}),
    );
}
