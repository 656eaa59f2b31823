//! The page of limits.

use tollgate_gate::policy::Limits;

use super::NOTICE;
use crate::harness::generated;

/// Each row needs one in `tests/limits/stated.md`, which names the test that holds it to the code.
const FIXED: &str = "
## Fixed

These have no setting. A plugin's or a front's own limits are on its page.

| What | Limit | Past it |
|---|---|---|
| The value of `concurrent_calls` | 1,024 | `bad_config` |
| A caller's calls that wait for a turn, in one process | 128 | `busy` |
| Plugins in a chain, each calling the next | 8 | `not_allowed` |
| Files, artifacts and sockets that a call has open at once | 512 | `limit_exceeded` |
| A path | 4,096 bytes | `not_granted` |
| A folder's listing | 1,000,000 entries | `io` |
| A URL | 16 KiB | `bad_arguments` |
| A request's headers, names and values together | 32 KiB | `bad_arguments` |
| Redirects that an SDK's `send` follows | 5 | `too_many_redirects` |
| A device operation's parameters, as JSON | 16 KiB | `bad_arguments` |
| A path on a device | 1,000 bytes | `bad_arguments` |
| A folder's listing on a device | 100,000 entries | `limit_exceeded` |
| A step's parameters, as JSON | 64 KiB | `bad_result` |
| Standard input of `run` and `--args -` | 64 MiB | `limit_exceeded` |
";

#[test]
fn the_limit_reference_is_the_hosts_own_table_and_the_fixed_limits() {
    let mut page = format!(
        "# Limits\n\n{NOTICE}\n\n## Settings\n\nEach can be set under `[limits]` in `tollgate.toml`.\n\n\
         | Key | Default | Meaning |\n|---|---|---|\n"
    );
    for (name, default, meaning) in Limits::ALL {
        page += &format!("| `{name}` | {default} | {meaning} |\n");
    }
    generated::check("docs/reference/limits.md", &(page + FIXED));
}
