//! The sheets of formulas over the transactions.
//!
//! They use `SUMPRODUCT`, since `SUMIFS` would read a `*` or `>` in a category as a pattern.

use rust_xlsxwriter::{
    Chart, ChartLegendPosition, ChartLine, ChartSolidFill, ChartType, Color, Format, Worksheet,
};
use tollgate_sdk::Result;

use super::sheet::Column::{self, Figures, Words};
use super::sheet::{Cell, INK, Sheet, failed};
use super::transactions::Ranges;
use crate::model::{Amount, CategoryKind, Currency, Schedule};
use crate::tax::report::{CategoryTotal, Report};

const ALARM: Color = Color::RGB(0xB0_3A_2E);

const TOTAL_COLUMNS: [Column; 6] = [
    Words("Category", 36),
    Words("Kind", 14),
    Figures("Transactions", 16),
    Figures("Total", 18),
    Words("Currency", 11),
    Words("Tax line", 28),
];

/// Writes one category's total, and returns the number of its row.
fn category(sheet: &mut Sheet, total: &CategoryTotal, ranges: &Ranges) -> Result<u32> {
    let Ranges {
        category,
        currency,
        amount,
        ..
    } = ranges;
    let row = sheet.rows + 1;
    let formula = format!("=SUMPRODUCT(({category}=A{row})*({currency}=E{row})*{amount})");
    sheet.row([
        Cell::text(&total.category),
        Cell::text(total.kind.label()),
        Cell::count(total.count),
        Cell::Sum(formula, total.total),
        Cell::maybe(total.currency.stated()),
        Cell::maybe(total.tax_line.as_ref()),
    ])?;
    Ok(row)
}

fn total(sheet: &mut Sheet, label: &str, sum: Cell, currency: Currency) -> Result<()> {
    let blank = || Cell::text("");
    let currency = currency.stated().map_or_else(blank, Cell::text);
    sheet.total([Cell::text(label), blank(), blank(), sum, currency, blank()])
}

/// Writes totals of one currency with their sum. Returns the sum's row and value, if there were any.
fn group<'a>(
    sheet: &mut Sheet,
    label: &str,
    totals: impl Iterator<Item = &'a CategoryTotal>,
    ranges: &Ranges,
) -> Result<Option<(u32, Amount)>> {
    let first = sheet.rows + 1;
    let (mut written, mut sum) = (None, Amount::ZERO);
    for each in totals {
        written = Some((category(sheet, each, ranges)?, each.currency));
        sum += each.total;
    }
    let Some((last, currency)) = written else {
        return Ok(None);
    };
    total(
        sheet,
        label,
        Cell::Sum(format!("=SUM(D{first}:D{last})"), sum),
        currency,
    )?;
    sheet.rows += 1;
    Ok(Some((last + 1, sum)))
}

/// Income, expenses, profit and everything else, for each currency.
pub fn categories(report: &Report, ranges: &Ranges) -> Result<Worksheet> {
    let mut sheet = Sheet::new("SUMMARY")?;
    let title = match report.period() {
        Some(period) => format!("Income and expenses, {period}"),
        None => "Income and expenses".to_owned(),
    };
    sheet.line(
        &title,
        &Format::new()
            .set_bold()
            .set_font_size(14)
            .set_font_color(INK),
    )?;
    let missing = report.converter.missing();
    let missing = missing
        .iter()
        .map(|rate| format!("No rate for {rate}: totalled apart."));
    for caveat in missing.take(6).chain(report.open_work()) {
        sheet.line(&caveat, &Format::new().set_font_color(ALARM))?;
    }
    sheet.rows += 1;
    sheet.header(&TOTAL_COLUMNS)?;
    for currency in report.currencies() {
        let own = || {
            report
                .totals
                .iter()
                .filter(move |total| total.currency == currency)
        };
        let of_kind = |kind| own().filter(move |total| total.kind == kind);
        let income = group(
            &mut sheet,
            "Total income",
            of_kind(CategoryKind::Income),
            ranges,
        )?;
        let expenses = group(
            &mut sheet,
            "Total expenses",
            of_kind(CategoryKind::Expense),
            ranges,
        )?;
        let sums = Vec::from_iter(income.into_iter().chain(expenses));
        if !sums.is_empty() {
            let cells = Vec::from_iter(sums.iter().map(|(row, _)| format!("D{row}")));
            let profit = sums.iter().map(|(_, sum)| *sum).sum();
            total(
                &mut sheet,
                "Profit",
                Cell::Sum(format!("={}", cells.join("+")), profit),
                currency,
            )?;
            sheet.rows += 1;
        }
        let others = own().filter(|total| !total.kind.is_profit());
        group(&mut sheet, "Total outside the profit", others, ranges)?;
    }
    sheet.worksheet.set_screen_gridlines(false);
    Ok(sheet.worksheet)
}

/// The categories of one schedule.
pub fn schedule(
    name: &str,
    schedule: Schedule,
    report: &Report,
    ranges: &Ranges,
) -> Result<Worksheet> {
    let mut sheet = Sheet::table(name, &TOTAL_COLUMNS)?;
    let totals = report.on_schedule(schedule);
    for currency in report.currencies() {
        let own = totals.iter().filter(|total| total.currency == currency);
        group(&mut sheet, "Net", own, ranges)?;
    }
    Ok(sheet.worksheet)
}

/// Income and spending by month, with a chart for each currency.
pub fn months(report: &Report, ranges: &Ranges) -> Result<Worksheet> {
    let columns = [
        Words("Month", 12),
        Figures("Income", 17),
        Figures("Spent", 17),
        Figures("Profit", 17),
        Words("Currency", 11),
    ];
    let mut sheet = Sheet::table("MONTHLY", &columns)?;
    let Ranges {
        date,
        kind,
        currency,
        amount,
        ..
    } = ranges;
    for (position, own) in (0..).zip(report.currencies()) {
        let first = sheet.rows;
        let months = report.used.iter().flat_map(|used| used.months());
        for month in months.filter(|month| month.start.date().year() >= 1900) {
            let outcome = report
                .months
                .get(&(own, month.start))
                .copied()
                .unwrap_or_default();
            let row = sheet.rows + 1;
            let sum = |wanted: CategoryKind| {
                let dated = format!("({date}>=A{row})*({date}<EDATE(A{row},1))");
                format!(
                    "SUMPRODUCT({dated}*({kind}=\"{}\")*({currency}=E{row})*{amount})",
                    wanted.label()
                )
            };
            sheet.row([
                Cell::Month(month.start),
                Cell::Sum(format!("={}", sum(CategoryKind::Income)), outcome.income),
                Cell::Sum(
                    format!("=-{}", sum(CategoryKind::Expense)),
                    -outcome.expenses,
                ),
                Cell::Sum(format!("=B{row}-C{row}"), outcome.profit),
                Cell::maybe(own.stated()),
            ])?;
        }
        if sheet.rows > first {
            let chart = chart(own, first, sheet.rows - 1);
            sheet
                .worksheet
                .insert_chart(1 + 20 * position, 6, &chart)
                .map_err(failed)?;
        }
    }
    sheet.filtered()
}

fn chart(currency: Currency, first: u32, last: u32) -> Chart {
    let mut chart = Chart::new(ChartType::Column);
    for (column, colour) in [(1, INK), (2, Color::RGB(0xE0_8E_45))] {
        chart
            .add_series()
            .set_name(("MONTHLY", 0, column))
            .set_categories(("MONTHLY", first, 0, last, 0))
            .set_values(("MONTHLY", first, column, last, column))
            .set_format(ChartSolidFill::new().set_color(colour))
            .set_gap(80);
    }
    let unit = currency.stated().map(|code| format!(" ({code})"));
    chart.title().set_name(&format!(
        "Income and spending by month{}",
        unit.unwrap_or_default()
    ));
    chart.x_axis().set_num_format("mmm yy").set_text_axis(true);
    let mut grid = ChartLine::new();
    let grid = grid.set_color(Color::RGB(0xD9_D9_D9));
    chart
        .y_axis()
        .set_num_format("#,##0")
        .set_major_gridlines_line(grid);
    chart.legend().set_position(ChartLegendPosition::Bottom);
    chart.set_width(760).set_height(380);
    chart
}
