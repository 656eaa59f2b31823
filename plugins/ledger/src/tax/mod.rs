//! `ledgerr_tax`: totals for a year, the evidence behind them, and what the accountant receives.

pub mod ambiguity;
pub mod assist;
pub mod beancount;
pub mod evidence;
mod foreign;
mod rate_file;
pub mod rates;
pub mod report;
pub mod selection;
pub mod totals;
pub mod workbook;
