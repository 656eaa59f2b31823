//! The one write transaction.

use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use tollgate_policy::{Digest, Error, Plan, Result, Rules, Status};

use super::chain::Chain;
use super::pool::Pooled;
use super::{failed, now, store, tallies};
use crate::commit::{check_artifact_quota, check_store_quota};
use crate::{Change, Commit, Durability, Landed, NewArtifact};

/// Why a transaction stops short. Dropping the connection then rolls it back.
enum Stop {
    Overtaken,
    Failed(Error),
}

impl From<rusqlite::Error> for Stop {
    fn from(cause: rusqlite::Error) -> Stop {
        Stop::Failed(failed(cause))
    }
}

pub(super) fn commit(connection: &mut Pooled, commit: Commit<'_>) -> Result<Landed> {
    match transact(connection, commit) {
        Ok(()) => Ok(Landed::Yes),
        Err(Stop::Overtaken) => Ok(Landed::Overtaken),
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn transact(
    connection: &mut Pooled,
    Commit {
        earlier,
        entry,
        changes,
        durability,
        presuming,
    }: Commit<'_>,
) -> Result<(), Stop> {
    connection.set_durability(if changes.is_empty() {
        durability
    } else {
        Durability::Disk
    })?;
    connection.run("BEGIN IMMEDIATE", [])?;
    if let Some(presumed) = presuming {
        let sql = "SELECT 1 FROM rules WHERE revision = ?";
        if !connection
            .prepare_cached(sql)?
            .exists([presumed.cast_signed()])?
        {
            return Err(Stop::Overtaken);
        }
    }
    for change in changes {
        make(connection, change)?;
    }
    let mut chain = Chain::at_end(connection)?;
    for entry in earlier.into_iter().chain([entry]) {
        let sequence = chain.append(&entry.index(), &json(entry)?)?;
        if let Some(evidence) = &entry.usage.evidence {
            let row = params![evidence.plugin.as_str(), sequence, evidence.caller.as_str()];
            connection.run("INSERT INTO evidence VALUES (?, ?, ?)", row)?;
        }
    }
    Ok(chain.commit()?)
}

fn make(connection: &Pooled, change: Change<'_>) -> Result<(), Stop> {
    match change {
        Change::Rules { replacing, rules } => replace_rules(connection, replacing, rules)?,
        Change::Blob(bytes) => {
            connection.run(
                "INSERT OR REPLACE INTO blobs VALUES (?, ?)",
                params![Digest::of(bytes).as_str(), bytes],
            )?;
        }
        Change::NewPlan { plan, contents } => add_plan(connection, plan, contents)?,
        Change::MovePlan { from, plan } => move_plan(connection, from, plan)?,
        Change::Store {
            owner,
            writes,
            quota_mib,
        } => check_store_quota(store::write(connection, owner, writes)?, quota_mib)
            .map_err(Stop::Failed)?,
        Change::DropStore(owner) => store::delete(connection, owner)?,
        Change::NewArtifact {
            artifact,
            quota_mib,
        } => check_artifact_quota(add_artifact(connection, artifact)?, quota_mib)
            .map_err(Stop::Failed)?,
        Change::DropArtifact(id) => {
            connection.run("DELETE FROM artifacts WHERE id = ?", [id.as_str()])?;
        }
        Change::Shelve {
            shelf,
            key,
            replacing,
            bytes,
        } => shelve(connection, shelf.as_str(), key, replacing, bytes)?,
        Change::DropJournal { through } => {
            tallies::catch_up(connection)?;
            for table in ["journal", "evidence"] {
                let sql = format!("DELETE FROM {table} WHERE sequence <= ?");
                connection.run(&sql, [through.cast_signed()])?;
            }
        }
    }
    Ok(())
}

fn shelve(
    connection: &Pooled,
    shelf: &str,
    key: &str,
    replacing: Option<u64>,
    bytes: Option<&[u8]>,
) -> Result<(), Stop> {
    let sql = "DELETE FROM shelves WHERE shelf = ? AND key = ? RETURNING revision";
    let old = connection
        .query_row(sql, [shelf, key], |row| row.get(0))
        .optional()?;
    let revision: i64 = old.unwrap_or_default();
    if replacing.is_some_and(|expected| expected != revision.unsigned_abs()) {
        return Err(Stop::Overtaken);
    }
    if let Some(bytes) = bytes {
        connection.run(
            "INSERT INTO shelves VALUES (?, ?, ?, ?)",
            params![shelf, key, revision + 1, bytes],
        )?;
    }
    Ok(())
}

fn replace_rules(connection: &Pooled, replacing: u64, rules: &Rules) -> Result<(), Stop> {
    let sql = "UPDATE rules SET revision = revision + 1, body = ? WHERE revision = ?";
    if connection.run(sql, params![json(rules)?, replacing as i64])? == 0 {
        return Err(Stop::Overtaken);
    }
    let sql = "DELETE FROM blobs WHERE digest NOT IN (SELECT value FROM json_each(?))";
    connection.run(sql, [json(&rules.blobs())?])?;
    Ok(())
}

fn add_plan(
    connection: &Pooled,
    plan: &Plan,
    contents: &[Option<Vec<u8>>],
) -> rusqlite::Result<()> {
    let (id, expires_at) = (plan.id.as_str(), plan.expires_at.as_millisecond());
    let row = params![
        id,
        plan.caller.as_str(),
        plan.status.to_string(),
        expires_at,
        json(plan)?
    ];
    connection.run("INSERT INTO plans VALUES (?, ?, ?, ?, ?)", row)?;
    connection.run("DELETE FROM step_contents WHERE expires_at <= ?", [now()])?;
    for (step, bytes) in contents
        .iter()
        .enumerate()
        .filter(|(_, bytes)| bytes.is_some())
    {
        connection.run(
            "INSERT INTO step_contents VALUES (?, ?, ?, ?)",
            params![id, step as i64, expires_at, bytes],
        )?;
    }
    Ok(())
}

fn move_plan(connection: &Pooled, from: Status, plan: &Plan) -> Result<(), Stop> {
    let row = params![
        plan.status.to_string(),
        json(plan)?,
        plan.id.as_str(),
        from.to_string()
    ];
    if connection.run(
        "UPDATE plans SET status = ?, body = ? WHERE id = ? AND status = ?",
        row,
    )? == 0
    {
        return Err(Stop::Overtaken);
    }
    if plan.status.is_final() {
        connection.run(
            "DELETE FROM step_contents WHERE plan = ?",
            [plan.id.as_str()],
        )?;
    }
    Ok(())
}

/// Returns the size of all the caller's artifacts.
fn add_artifact(connection: &Pooled, artifact: &NewArtifact) -> rusqlite::Result<i64> {
    let about = artifact.about();
    connection.run("DELETE FROM artifacts WHERE expires_at <= ?", [now()])?;
    let expires_at = about.expires_at.as_millisecond();
    let row = params![
        about.id.as_str(),
        about.caller.as_str(),
        expires_at,
        json(about)?,
        artifact.bytes()
    ];
    connection.run("INSERT INTO artifacts VALUES (?, ?, ?, ?, ?)", row)?;
    let sql = "SELECT sum(length(bytes) + length(body)) FROM artifacts WHERE caller = ?";
    connection.query_row(sql, [about.caller.as_str()], |row| row.get(0))
}

fn json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}
