//! What the gate, the sandbox and the journal add to an echo over MCP stdio.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::client::Client;
use super::{Bench, Target, act, chart, homes, median, timed};
use crate::checkout::Checkout;

/// The servers take turns, so that all meet the same noise.
const ROUNDS: usize = 21;
const CALLS_IN_A_ROUND: usize = 250;
const LARGE_CALLS_IN_A_ROUND: usize = 5;
/// What a server does after its answers must not slow the next one.
const REST: Duration = Duration::from_millis(30);
const WORDS: &str = "Paper, ink and stamps for March. ";
/// What the crowded home holds.
const PLUGINS: usize = 200;
const ENTRIES: u64 = 1_000_000;

struct Contender {
    server: Command,
    /// Its tool that gives the argument `text` back.
    tool: &'static str,
}

/// The medians of one contender.
struct Figures {
    call: Duration,
    large_call: Duration,
    start: Duration,
    resident_mib: Option<f64>,
}

pub fn measure(checkout: &Checkout, bench: &mut Bench) -> Result<()> {
    fill_homes(checkout, bench)?;
    let bare = Command::new(checkout.target.join("release/examples/bare_echo"));
    let contenders = [
        (bare, "echo"),
        (act::server(checkout, bench)?, "echo"),
        (bench.tollgate("sdk", &["mcp"]), "echo_repeat"),
        (bench.tollgate("plain", &["mcp"]), "probe_repeat"),
        (bench.tollgate("crowded", &["mcp"]), "echo_repeat"),
    ];
    let [bare, act, sdk, plain, crowded] =
        race(contenders.map(|(server, tool)| Contender { server, tool }))?;
    for home in ["sdk", "plain"] {
        let (_, journal) = timed(&mut bench.tollgate(home, &["journal", "verify"]))?;
        let least = (2 * ROUNDS * CALLS_IN_A_ROUND) as u64;
        ensure!(
            journal["entries"].as_u64() >= Some(least),
            "the calls were not journaled"
        );
    }

    let peer = format!("ACT {}", act::VERSION);
    let rows = [
        (&*peer, &act),
        ("SDK plugin", &sdk),
        ("plain component", &plain),
    ];
    for (name, own) in rows {
        let target = |most| {
            if name == peer {
                Target::None
            } else {
                Target::AtMost(most)
            }
        };
        let what = |what| format!("{name}: {what}");
        bench.compare(&what("call / bare"), own.call, bare.call, target(2.0));
        bench.compare(
            &what("1 MiB each way / bare"),
            own.large_call,
            bare.large_call,
            target(2.0),
        );
        bench.compare(
            &what("start to first answer / bare"),
            own.start,
            bare.start,
            target(5.0),
        );
        if let Some((own, bare)) = own.resident_mib.zip(bare.resident_mib) {
            bench.report(
                &what("resident MiB"),
                own,
                target(22.0),
                &format!("bare: {bare:.1}"),
            );
        }
    }
    let crowd = "200 plugins and 1,000,000 entries";
    bench.compare(
        &format!("call with {crowd} / without"),
        crowded.call,
        sdk.call,
        Target::AtMost(1.1),
    );
    bench.compare(
        &format!("start with {crowd} / without"),
        crowded.start,
        sdk.start,
        Target::AtMost(2.0),
    );

    let bar = |name: &str, is_own, it: &Figures| chart::Row {
        name: name.to_owned(),
        is_own,
        values: [
            it.call.as_secs_f64() * 1e6,
            it.start.as_secs_f64() * 1e3,
            it.resident_mib.unwrap_or_default(),
        ],
    };
    let bars = [
        bar("Bare server, no sandbox", false, &bare),
        bar("Tollgate, SDK plugin", true, &sdk),
        bar("Tollgate, plain component", true, &plain),
        bar(&peer, false, &act),
    ];
    let titles = ["A call, µs", "Start to first answer, ms", "Resident, MiB"];
    let file = checkout.target.join("speed.svg");
    std::fs::write(&file, chart::svg(titles, &bars))?;
    println!("The chart: {}", file.display());
    Ok(())
}

fn fill_homes(checkout: &Checkout, bench: &Bench) -> Result<()> {
    homes::install_guest(checkout, bench, "sdk", "echo")?;
    homes::install_probes(checkout, bench, "plain", &["probe".to_owned()])?;
    homes::install_guest(checkout, bench, "crowded", "echo")?;
    timed(&mut bench.tollgate("crowded", &["call", "echo.repeat", "text=a"]))?;
    homes::lengthen_journal(checkout, bench, "crowded", ENTRIES)?;
    let names = Vec::from_iter((1..PLUGINS).map(|number| format!("probe{number}")));
    homes::install_probes(checkout, bench, "crowded", &names)
}

fn race<const COUNT: usize>(mut contenders: [Contender; COUNT]) -> Result<[Figures; COUNT]> {
    // The first start of each fills its cache, and is one of many.
    let starts = in_turns(&mut contenders, 1, |contender| {
        let began = Instant::now();
        let mut client = Client::start(&mut contender.server)?;
        echo(&mut client, contender.tool, WORDS)?;
        let elapsed = began.elapsed();
        client.hang_up().map(|()| elapsed)
    })?;
    let running = contenders
        .iter_mut()
        .map(|it| Ok((Client::start(&mut it.server)?, it.tool)));
    let mut running = running.collect::<Result<Vec<_>>>()?;
    let calls = in_turns(&mut running, CALLS_IN_A_ROUND, |(client, tool)| {
        echo(client, tool, WORDS)
    })?;
    let resident = Vec::from_iter(running.iter().map(|(client, _)| client.resident()));
    let large = WORDS.repeat((1_usize << 20).div_ceil(WORDS.len()));
    let large_calls = in_turns(&mut running, LARGE_CALLS_IN_A_ROUND, |(client, tool)| {
        echo(client, tool, &large)
    })?;
    Ok(std::array::from_fn(|position| Figures {
        call: calls[position],
        large_call: large_calls[position],
        start: starts[position],
        resident_mib: resident[position],
    }))
}

/// The median time of each, over all the rounds.
fn in_turns<Each>(
    all: &mut [Each],
    in_a_round: usize,
    time: impl Fn(&mut Each) -> Result<Duration>,
) -> Result<Vec<Duration>> {
    let mut times = vec![Vec::new(); all.len()];
    for _ in 0..ROUNDS {
        for (each, times) in all.iter_mut().zip(&mut times) {
            for _ in 0..in_a_round {
                times.push(time(each)?);
            }
            if in_a_round > 1 {
                std::thread::sleep(REST);
            }
        }
    }
    Ok(times.into_iter().map(median).collect())
}

fn echo(client: &mut Client, tool: &str, text: &str) -> Result<Duration> {
    let (time, result) = client.answer(tool, &json!({ "text": text }))?;
    let said = result["content"][0]["text"].as_str().unwrap_or_default();
    ensure!(
        said.len() >= text.len() && said.contains(WORDS),
        "{tool} gave {said:.200}"
    );
    Ok(time)
}
