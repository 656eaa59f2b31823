//! A server's entries on SQLite, which wait in a spool.

use std::fs;
use std::path::PathBuf;

use tollgate_policy::Rules;

use super::*;
use crate::journal::Query;

fn actions(state: &dyn State) -> Vec<String> {
    let query = Query {
        limit: 10_000,
        ..Query::default()
    };
    let records = state.journal(&query).unwrap().into_iter();
    records.map(|it| it.index.action).collect()
}

fn spool(state: &Database, name: &str) -> PathBuf {
    let folder = state.folder.path().join("spool");
    fs::create_dir_all(&folder).unwrap();
    folder.join(format!("entries-{name}"))
}

fn spools(state: &Database) -> usize {
    let folder = fs::read_dir(state.folder.path().join("spool"));
    folder.unwrap().count()
}

fn line(action: &str) -> String {
    format!("{}\n", serde_json::json!(entry(Kind::Settled, action)))
}

#[test]
fn another_process_finds_each_entry_at_once_and_writes_after_it() {
    let state = Database::new(None);
    let (other, serving) = (state.again().unwrap(), state.serve());
    let mut expected = Vec::new();
    for round in 0..50 {
        state
            .command(&format!("light\t{round}"), Vec::new())
            .unwrap();
        expected.push(format!("light\t{round}"));
        if round % 2 == 0 {
            other.put("key", Some(b"value")).unwrap();
            expected.push("notes.put".to_owned());
        }
        assert_eq!(actions(&*other), expected);
    }
    assert_eq!(spools(&state), 1);
    drop(serving);
    assert_eq!((spools(&state), state.entries()), (0, 75));
}

#[test]
fn a_server_chains_its_entries_though_nobody_reads() {
    let state = Database::new(None);
    let _serving = state.serve();
    let file = rusqlite::Connection::open(state.folder.path().join("tollgate.db")).unwrap();
    for expected in 1..=3 {
        state.command("light", Vec::new()).unwrap();
        let rows = || file.query_row("SELECT count(*) FROM journal", [], |row| row.get(0));
        let mut looks = std::iter::repeat_with(|| {
            std::thread::sleep(std::time::Duration::from_millis(5));
            rows()
        });
        assert!(looks.by_ref().take(20_000).any(|it| it == Ok(expected)));
    }
}

#[test]
fn servers_and_readers_side_by_side_chain_each_entry_once() {
    let state = Database::new(None);
    std::thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            let own = state.again().unwrap();
            scope.spawn(move || {
                for round in 0..6 {
                    let _serving = own.serve();
                    for number in 0..50 {
                        own.command(&format!("{name}{}", round * 50 + number), Vec::new())
                            .unwrap();
                    }
                    own.entries();
                }
            });
        }
    });
    let all = actions(&*state);
    for name in ["a", "b", "c"] {
        let own = all.iter().filter(|it| it.starts_with(name)).cloned();
        assert!(own.eq((0..300).map(|number| format!("{name}{number}"))));
    }
}

#[test]
fn what_dead_processes_left_is_chained_in_order_but_for_a_half_or_a_damaged_line() {
    let state = Database::new(None);
    let [first, second, third, half] = ["first", "second", "third", "half"].map(|action| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        line(action)
    });
    let left = [
        first.as_bytes(),
        b"\0\0\xff\n",
        third.as_bytes(),
        half.trim_end().as_bytes(),
    ];
    fs::write(spool(&state, "a"), left.concat()).unwrap();
    fs::write(spool(&state, "b"), second).unwrap();
    assert_eq!(actions(&*state), ["first", "second", "third"]);
    assert_eq!((spools(&state), state.entries()), (0, 3));
}

#[test]
fn a_process_that_died_between_chaining_and_deleting_leaves_nothing_twice() {
    let state = Database::new(None);
    let (chained, new) = (line("chained"), line("new"));
    let sql = format!("INSERT INTO spools VALUES ('entries-a', {})", chained.len());
    state.tamper(&sql);
    fs::write(spool(&state, "a"), chained + &new).unwrap();
    assert_eq!(actions(&*state), ["new"]);
}

#[test]
fn a_server_whose_entries_cannot_be_chained_stops_taking_them_and_loses_none() {
    let state = Database::new(None);
    let _serving = state.serve();
    state
        .tamper("CREATE TRIGGER jam BEFORE INSERT ON journal BEGIN SELECT raise(FAIL, 'jam'); END");
    state.command("taken", Vec::new()).unwrap();
    assert!(state.journal(&Query::default()).is_err());
    assert!(state.command("refused", Vec::new()).is_err());
    state.tamper("DROP TRIGGER jam");
    state.command("again", Vec::new()).unwrap();
    assert_eq!(actions(&*state), ["taken", "again"]);
}

#[test]
fn a_process_that_asks_often_sees_each_change_of_the_rules_at_once() {
    let (state, rules) = (Database::new(None), &Rules::default());
    let other = state.again().unwrap();
    for replacing in 0..40 {
        (0..3).for_each(|_| assert_eq!(state.rules_revision().unwrap(), replacing));
        other
            .command("grant", vec![Change::Rules { replacing, rules }])
            .unwrap();
        if replacing % 7 == 0 {
            state.tamper("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}
