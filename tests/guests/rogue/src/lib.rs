//! A plugin that misbehaves in each way that the host must contain, beside a few honest actions to
//! compare with.

mod greedy;
mod honest;
mod overreaching;
mod prying;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tollgate_sdk::Result;

/// What every action gives.
#[derive(Serialize, JsonSchema)]
struct Got {
    got: Value,
}

fn got(value: impl Serialize) -> Result<Got> {
    Ok(Got {
        got: serde_json::to_value(value)?,
    })
}

tollgate_sdk::plugin! {
    /// Misbehaves.
    plugin "rogue" uses [store, files, artifacts];

    /// Keeps to the rules.
    tool honest {
        honest::nothing, honest::echo, honest::keep, honest::recall, honest::read, honest::write,
        honest::seal, honest::count, honest::draw, honest::fail,
    }
    /// Takes more than its share.
    tool greedy {
        greedy::spin, greedy::sleep, greedy::hoard, greedy::recurse, greedy::flood, greedy::print,
        greedy::bloat, greedy::panic,
    }
    /// Does more than it declared or planned.
    tool overreach {
        overreaching::observe_and_write, overreaching::observe_and_keep, overreaching::record_and_seal,
        overreaching::write_while_planning, overreaching::write_two_files, overreaching::write_other_words,
        overreaching::write_twice, overreaching::write_and_hang, overreaching::write_unplanned,
        overreaching::keep_and_fail, overreaching::hide_a_refusal,
    }
    /// Looks at what is not its own, and lies.
    tool pry {
        prying::read, prying::read_by_wasi, prying::write_by_wasi, prying::surroundings,
        prying::connect, prying::forge_error, prying::break_schema, prying::remember,
    }
}
