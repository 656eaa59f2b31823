//! A CSV file of exchange rates. Whatever stands above its header is passed over.

use std::collections::BTreeMap;
use std::str::FromStr;

use tollgate_sdk::files::Path;
use tollgate_sdk::{Error, Result};

use super::rates::check;
use crate::model::{Currency, Rate};
use crate::text;

/// `from` and `to` stand for the columns that the file lacks.
pub fn read(path: &Path, from: Option<Currency>, to: Option<Currency>) -> Result<Vec<Rate>> {
    let (text, name) = (text::read(path)?, path.file_name());
    let bad = |line: u64, problem: String| {
        Error::new("bad_rates", format!("{name}, line {line}: {problem}."))
            .with_detail("line", line)
    };
    let header = text
        .lines()
        .enumerate()
        .find_map(|(above, line)| Some((above, delimiter_of_header(line)?)));
    let no_header = || {
        bad(
            1,
            "no line is a header with the columns date and rate".to_owned(),
        )
    };
    let (above, delimiter) = header.ok_or_else(no_header)?;
    let table: String = text.split_inclusive('\n').skip(above).collect();
    let bad = |line, problem| bad(line + above as u64, problem);
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(table.as_bytes());
    let titles = reader
        .headers()
        .map_err(|error| bad(1, error.to_string()))?;
    let titles = Vec::from_iter(titles.iter().map(str::to_lowercase));
    let mut rates = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| {
            bad(
                error.position().map_or(1, csv::Position::line),
                error.to_string(),
            )
        })?;
        let line = record.position().map_or(1, csv::Position::line);
        if record
            .iter()
            .skip(titles.len())
            .any(|cell| !cell.is_empty())
        {
            return Err(bad(
                line,
                "it has more fields than the header; is a decimal comma unquoted?".to_owned(),
            ));
        }
        if record.iter().any(|cell| !cell.is_empty()) {
            let cells = BTreeMap::from_iter(titles.iter().map(String::as_str).zip(&record));
            rates.push(rate_of(&cells, from, to).map_err(|problem| bad(line, problem))?);
        }
    }
    Ok(rates)
}

fn delimiter_of_header(line: &str) -> Option<u8> {
    b"\t;,".iter().copied().find(|delimiter| {
        let titles = || {
            line.split(char::from(*delimiter))
                .map(|title| title.trim().trim_matches('"').trim())
        };
        ["date", "rate"]
            .iter()
            .all(|needed| titles().any(|title| title.eq_ignore_ascii_case(needed)))
    })
}

fn rate_of(
    cells: &BTreeMap<&str, &str>,
    from: Option<Currency>,
    to: Option<Currency>,
) -> Result<Rate, String> {
    fn cell<T: FromStr<Err = String>>(
        cells: &BTreeMap<&str, &str>,
        title: &str,
    ) -> Result<Option<T>, String> {
        cells
            .get(title)
            .filter(|text| !text.is_empty())
            .map(|text| text.parse())
            .transpose()
    }
    let lacks = |title: &str| format!("it has no {title}");
    let rate = Rate {
        date: cell(cells, "date")?.ok_or_else(|| lacks("date"))?,
        rate: cell(cells, "rate")?.ok_or_else(|| lacks("rate"))?,
        from: cell(cells, "from")?
            .or(from)
            .ok_or_else(|| lacks("from") + ", and the call gives no from=")?,
        to: cell(cells, "to")?
            .or(to)
            .ok_or_else(|| lacks("to") + ", and the call gives no to=")?,
        until: cell(cells, "until")?,
    };
    check(&rate).map(|()| rate)
}
