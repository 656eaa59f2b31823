use serde_json::json;

use crate::office::{Office, has, says};

fn office() -> Office {
    let office = Office::new();
    office.call("workflow.configure", json!({"home_currency": "USD"}));
    office.call(
        "documents.set_account",
        json!({"account_id": "euro", "currency": "EUR", "opening_balance": "50"}),
    );
    office.import("bank", "a.csv", "2025-01-06,Sale here,100");
    office.import(
        "euro",
        "b.csv",
        "2025-01-20,Sale abroad,200\n2025-03-10,Sale later,10.01",
    );
    office.call(
        "review.set_rule",
        json!({"description_contains": "sale", "category": "Sales"}),
    );
    office
}

#[test]
fn a_total_never_mixes_currencies_and_names_the_rate_that_it_lacks() {
    let office = office();
    has(
        &office.query(json!({})),
        json!({"total": null, "totals": {"EUR": "210.01", "USD": "100.00"}}),
    );
    office.call(
        "tax.set_rates",
        json!({"from": "EUR", "date": "2025-01-01", "rate": "1.05"}),
    );
    says(
        &office.refusal(
            "review.query_transactions",
            json!({"convert_to": "USD"}),
            "missing_rate",
        ),
        "EUR to USD on 2025-03-10",
    );
    let totals = office.call("tax.category_totals", json!({"year": 2025}));
    assert_eq!(
        (
            &totals["totals"]["USD"]["profit"],
            &totals["totals"]["EUR"]["profit"]
        ),
        (&json!("310.00"), &json!("10.01"))
    );

    let inverse =
        json!({"rates": [{"from": "USD", "to": "EUR", "date": "2025-03-01", "rate": "0.8"}]});
    has(
        &office.call("tax.set_rates", inverse),
        json!({"missing_rates": []}),
    );
    has(
        &office.query(json!({"convert_to": "USD"})),
        json!({"total": "322.51", "currency": "USD"}),
    );
    let removed = office.call(
        "tax.remove_rates",
        json!({"currency": "EUR", "end_date": "2025-01-31"}),
    );
    has(
        &removed["missing_rates"][0],
        json!({"days": {"start": "2025-01-20", "end": "2025-01-20"}}),
    );
}

#[test]
fn rates_are_read_from_a_file_as_a_spreadsheet_saves_it() {
    let office = office();
    let set = |content: &str| {
        office.attempt(
            "tax.set_rates",
            json!({"path": office.file("rates.csv", content), "from": "EUR"}),
        )
    };
    set("\u{feff}Date;Rate;Until\r\n2025-01-01;1,10;31.12.2025\r\n;;\r\n").unwrap();
    has(
        &office.call("tax.list_rates", json!({}))["rates"][0],
        json!({"rate": "1.10", "until": "2025-12-31"}),
    );
    says(
        &set("date,rate\n2025-01-01,1.1\n2025-02-01,1,2").unwrap_err(),
        "rates.csv, line 3",
    );
    says(
        &set("date,price\n2025-01-01,1.1").unwrap_err(),
        "the columns date and rate",
    );
    let titled = "sep=;\nEuro rates, 2025\n\n\"Date\";\"Rate\"\n2025-01-01;1,20\n";
    has(&set(titled).unwrap(), json!({"count": 1}));
    says(&set(&format!("{titled}soon;1")).unwrap_err(), "line 6");
    says(&set("date,rate\n2025-01-01,0").unwrap_err(), "above zero");
    says(&set("date,rate\n01/02/2025,1.1").unwrap_err(), "YYYY-MM-DD");
    says(
        &set("date,rate\n2025-01-01,1.1\n2025-01-01,1.2").unwrap_err(),
        "twice",
    );
}

#[test]
fn changing_the_home_currency_leaves_the_accounts_in_theirs() {
    let office = office();
    office.call("workflow.configure", json!({"home_currency": "EUR"}));
    has(&office.find("here"), json!({"currency": "USD"}));
}

#[test]
fn the_fbar_takes_the_highest_balance_at_the_rate_of_the_years_end() {
    let office = office();
    office.import("euro", "c.csv", "2025-06-01,Rent,-100");
    let fbar = || {
        office.call(
            "tax.schedule_summary",
            json!({"year": 2025, "schedule": "Fbar"}),
        )
    };
    says(&fbar()["notes"], "EUR to USD on 2025-12-31");
    office.call(
        "tax.set_rates",
        json!({"from": "EUR", "date": "2025-12-31", "rate": "2"}),
    );
    has(&fbar(), json!({"total": "520.02"}));
    has(
        &fbar()["accounts"][0],
        json!({"highest_balance": "260.01", "reached_on": "2025-03-10"}),
    );
}
