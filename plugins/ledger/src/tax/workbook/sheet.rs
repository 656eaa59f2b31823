//! A sheet that is one table: typed cells under a frozen header.

use jiff::Timestamp;
use jiff::tz::Offset;
use rust_xlsxwriter::{
    Color, ExcelDateTime, Format, FormatAlign, FormatBorder, Formula, Worksheet, XlsxError,
};
use tollgate_sdk::{Error, Result};

use crate::model::{Amount, Day};

/// A cell holds no more.
const MOST_CHARACTERS: usize = 32_767;

/// The colour of headers.
pub const INK: Color = Color::RGB(0x1F_3A_5F);

/// The writer's errors as the plugin's.
pub fn failed(error: XlsxError) -> Error {
    Error::new(
        "export_failed",
        format!("The workbook could not be written: {error}"),
    )
}

/// What a cell holds. Text is always written as text, so none of it can become a formula.
pub enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Money(Amount),
    Date(Day),
    Month(Day),
    Time(Timestamp),
    /// A formula, with its value for readers that don't calculate.
    Sum(String, Amount),
}

impl Cell {
    /// Anything that displays, as text.
    pub fn text(text: impl ToString) -> Cell {
        Cell::Text(text.to_string())
    }

    /// Text, if there is any.
    pub fn maybe(text: Option<impl ToString>) -> Cell {
        text.map_or(Cell::Empty, Cell::text)
    }

    /// A count.
    pub fn count(count: u64) -> Cell {
        Cell::Number(count as f64)
    }

    /// An amount, if there is one.
    pub fn money(amount: Option<Amount>) -> Cell {
        amount.map_or(Cell::Empty, Cell::Money)
    }

    /// A day, if there is one.
    pub fn date(day: Option<Day>) -> Cell {
        day.map_or(Cell::Empty, Cell::Date)
    }
}

/// A column's title and width.
#[derive(Clone, Copy)]
pub enum Column {
    Words(&'static str, u8),
    /// Its title stands at the right, over the figures.
    Figures(&'static str, u8),
}

/// Indented, to stay clear of the filter's button and of the next column's text.
fn figures(format: Format) -> Format {
    format.set_align(FormatAlign::Right).set_indent(2)
}

struct Formats {
    plain: Format,
    number: Format,
    money: Format,
    date: Format,
    month: Format,
    time: Format,
}

impl Formats {
    fn from(plain: Format) -> Formats {
        let dated = |pattern| {
            plain
                .clone()
                .set_num_format(pattern)
                .set_align(FormatAlign::Left)
        };
        let number = figures(plain.clone());
        Formats {
            // LibreOffice drops a cell's indent if its neighbour differs only in number format.
            number: number.clone().set_align(FormatAlign::VerticalCenter),
            money: number.set_num_format("#,##0.00;[Red]-#,##0.00"),
            date: dated("yyyy-mm-dd"),
            month: dated("mmm yyyy"),
            time: dated("yyyy-mm-dd hh:mm:ss"),
            plain,
        }
    }
}

/// A sheet that is written from the top down.
pub struct Sheet {
    pub worksheet: Worksheet,
    /// How many rows are written, which is also the number that formulas know the last one by.
    pub rows: u32,
    header: Option<(u32, u16)>,
    ordinary: Formats,
    emphasised: Formats,
}

impl Sheet {
    /// An empty sheet that prints one page wide.
    pub fn new(name: &str) -> Result<Sheet> {
        let mut worksheet = Worksheet::new();
        worksheet.set_name(name).map_err(failed)?;
        worksheet.set_landscape().set_print_fit_to_pages(1, 0);
        Ok(Sheet {
            worksheet,
            rows: 0,
            header: None,
            ordinary: Formats::from(Format::new()),
            emphasised: Formats::from(Format::new().set_bold().set_border_top(FormatBorder::Thin)),
        })
    }

    /// A sheet that starts with its header.
    pub fn table(name: &str, columns: &[Column]) -> Result<Sheet> {
        let mut sheet = Sheet::new(name)?;
        sheet.header(columns)?;
        Ok(sheet)
    }

    /// Writes a line of text that may run across the columns.
    pub fn line(&mut self, text: &str, format: &Format) -> Result<()> {
        let written = self
            .worksheet
            .write_string_with_format(self.rows, 0, text, format);
        self.rows += 1;
        written.map(drop).map_err(failed)
    }

    /// Writes the header, and freezes everything down to it.
    pub fn header(&mut self, columns: &[Column]) -> Result<()> {
        let format = Format::new()
            .set_bold()
            .set_font_color(Color::White)
            .set_background_color(INK);
        for (index, column) in (0..).zip(columns) {
            let (title, width, format) = match *column {
                Column::Words(title, width) => (title, width, format.clone()),
                Column::Figures(title, width) => (title, width, figures(format.clone())),
            };
            self.worksheet
                .set_column_width(index, width)
                .map_err(failed)?;
            self.worksheet
                .write_string_with_format(self.rows, index, title, &format)
                .map_err(failed)?;
            self.header = Some((self.rows, index));
        }
        self.worksheet
            .set_repeat_rows(self.rows, self.rows)
            .map_err(failed)?;
        self.rows += 1;
        self.worksheet
            .set_freeze_panes(self.rows, 0)
            .map(drop)
            .map_err(failed)
    }

    /// Writes the next row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.rows += 1;
        write(&mut self.worksheet, self.rows - 1, cells, &self.ordinary).map_err(failed)
    }

    /// Writes the next row in bold, under a line.
    pub fn total(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.rows += 1;
        write(&mut self.worksheet, self.rows - 1, cells, &self.emphasised).map_err(failed)
    }

    /// The sheet, with a filter on each column.
    pub fn filtered(mut self) -> Result<Worksheet> {
        if let Some((row, last_column)) = self.header {
            self.worksheet
                .autofilter(row, 0, self.rows - 1, last_column)
                .map_err(failed)?;
        }
        Ok(self.worksheet)
    }
}

fn write(
    sheet: &mut Worksheet,
    row: u32,
    cells: impl IntoIterator<Item = Cell>,
    formats: &Formats,
) -> Result<(), XlsxError> {
    for (column, cell) in (0..).zip(cells) {
        match cell {
            Cell::Empty => continue,
            Cell::Text(mut text) => {
                text.truncate(text.floor_char_boundary(MOST_CHARACTERS));
                sheet.write_string_with_format(row, column, text, &formats.plain)?
            }
            Cell::Number(number) => {
                sheet.write_number_with_format(row, column, number, &formats.number)?
            }
            Cell::Money(amount) => {
                sheet.write_number_with_format(row, column, amount.to_f64(), &formats.money)?
            }
            Cell::Sum(formula, value) => {
                let formula = Formula::new(formula).set_result(value.to_string());
                sheet.write_formula_with_format(row, column, formula, &formats.money)?
            }
            Cell::Date(day) | Cell::Month(day) => {
                let format = if matches!(cell, Cell::Date(_)) {
                    &formats.date
                } else {
                    &formats.month
                };
                match excel_date(day.date()) {
                    Ok(date) => sheet.write_datetime_with_format(row, column, date, format)?,
                    // Spreadsheets have no dates before 1900.
                    Err(_) => sheet.write_string(row, column, day.to_string())?,
                }
            }
            Cell::Time(time) => {
                let time = Offset::UTC.to_datetime(time);
                let (hour, minute) = (time.hour() as u16, time.minute() as u8);
                let time = excel_date(time.date())?.and_hms(hour, minute, time.second())?;
                sheet.write_datetime_with_format(row, column, time, &formats.time)?
            }
        };
    }
    Ok(())
}

fn excel_date(date: jiff::civil::Date) -> Result<ExcelDateTime, XlsxError> {
    ExcelDateTime::from_ymd(date.year() as u16, date.month() as u8, date.day() as u8)
}
