//! `ledgerr_tax`: totals for a year, the evidence behind them, and what the accountant receives.

mod foreign;
pub mod report;
pub mod workbook;
