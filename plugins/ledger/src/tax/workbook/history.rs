//! The audit sheets.

use std::collections::HashMap;

use rust_xlsxwriter::Worksheet;
use tollgate_sdk::Result;

use super::sheet::Column::{Figures, Words};
use super::sheet::{Cell, Sheet};
use crate::books::events;
use crate::model::{Effect, Span};

/// More would crowd the transactions out of memory.
const MOST_ROWS: u32 = 20_000;

/// What was decided about each of the period's transactions, and then every event.
pub fn sheets(period: Span) -> Result<[Worksheet; 2]> {
    let columns = [
        Figures("Event", 10),
        Words("Time (UTC)", 20),
        Words("Caller", 12),
        Words("For", 14),
        Words("Kind", 22),
        Words("What", 90),
    ];
    let mut log = Sheet::table("AUDIT.log", &columns)?;
    let mut times = HashMap::new();
    for event in events::all(false) {
        let event = event?;
        times.insert(event.number, event.time);
        let cells = [
            Cell::count(event.number),
            Cell::Time(event.time),
            Cell::Text(event.caller),
            Cell::maybe(event.actor),
            Cell::Text(event.kind),
            Cell::Text(event.summary),
        ];
        add(&mut log, cells)?;
    }

    let columns = [
        Words("Transaction", 22),
        Figures("Event", 10),
        Words("Time (UTC)", 20),
        Words("Change", 90),
    ];
    let mut changes = Sheet::table("MUTATION_HISTORY", &columns)?;
    for change in events::changes(period) {
        let (event, change) = change?;
        if let Effect::Classified(_) | Effect::Flagged(_) | Effect::Voided(_) = change.effect {
            let time = times.get(&event).copied().map_or(Cell::Empty, Cell::Time);
            let cells = [
                Cell::text(change.id),
                Cell::count(event),
                time,
                Cell::text(change.effect),
            ];
            add(&mut changes, cells)?;
        }
    }
    Ok([changes.filtered()?, log.filtered()?])
}

fn add(sheet: &mut Sheet, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
    match sheet.rows {
        ..MOST_ROWS => sheet.row(cells),
        MOST_ROWS => sheet.row([Cell::text(
            "The list is cut short here. ledgerr_audit has the rest.",
        )]),
        _ => Ok(()),
    }
}
