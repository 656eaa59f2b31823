//! The stand-ins of `testing` answer as the host does.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tollgate_sdk::store::{self, Entry, Space};
use tollgate_sdk::{Code, Result, action, leases, testing};

#[derive(Serialize, JsonSchema)]
struct Said {
    word: &'static str,
}

/// Say hello.
#[action(default)]
fn greet() -> Result<Said> {
    Ok(Said { word: "hello" })
}

/// Say goodbye.
#[action(alias = "door.leave")]
fn part() -> Result<Said> {
    Ok(Said { word: "goodbye" })
}

tollgate_sdk::plugin! {
    /// Speaks.
    plugin "speaker";

    /// Say a word.
    tool speaker { part, greet }
    /// Say the last word.
    tool last { part }
}

#[test]
fn an_action_is_called_by_its_alias_or_as_its_tools_default() -> Result<()> {
    for (address, word) in [
        ("speaker.part", "goodbye"),
        ("door.leave", "goodbye"),
        ("speaker", "hello"),
        ("last", "goodbye"),
    ] {
        assert_eq!(testing::call(&PLUGIN, address, json!({}))?["word"], word);
    }
    Ok(())
}

#[test]
fn an_append_that_is_refused_seals_none_of_its_entries() -> Result<()> {
    store::append(&[Entry::new("old", "")])?;
    for second in ["old", "new"] {
        let refused = store::append(&[Entry::new("new", ""), Entry::new(second, "")]);
        assert_eq!(refused.map_err(|it| it.code), Err(Code::AlreadyExists));
        assert_eq!(Space::Sealed.get("new")?, None);
    }
    Ok(())
}

#[test]
fn a_leases_epoch_grows_with_each_new_holder() -> Result<()> {
    let epoch = |label| leases::acquire("desk", label, Duration::from_secs(60)).map(|it| it.epoch);
    assert_eq!([epoch("first")?, epoch("first")?], [1, 1]);
    leases::release("desk", "first")?;
    assert_eq!(epoch("second")?, 2);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_listed_as_a_link() -> Result<()> {
    use tollgate_sdk::files::{self, Kind};

    let folder = format!("{}/links", env!("CARGO_TARGET_TMPDIR"));
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder)?;
    std::os::unix::fs::symlink("absent", format!("{folder}/link"))?;
    assert_eq!(files::list(&folder)?[0].kind, Kind::Link);
    Ok(())
}
