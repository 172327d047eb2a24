//! Tasks' events, rows, blobs and read marks.

use std::collections::HashSet;

use lazy_core::internal::adapter::{
    Digest, Entry, PersonId, PortResult, Record, Rows, Shown, Store, Task, TaskRow,
};
use lazy_core::{BranchName, RepoPath, TaskCode};
use rusqlite::types::Type;
use rusqlite::{Connection, Error, OptionalExtension, Params, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Database;
use super::format::{FORMAT_VERSION, Newer};

fn encode(value: impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(&value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::FromSqlConversionFailure(0, Type::Text, error.into())
}

/// The JSON in a row's first column.
fn decode<T: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(0)?.as_str()?).map_err(|error| {
        // serde has no other way to distinguish an unknown event name from damaged JSON.
        let message = error.to_string();
        match message.split_once(", expected") {
            Some((cause, _)) if cause.starts_with("unknown variant") => {
                Newer::Event(cause.into()).into()
            }
            _ => unreadable(error),
        }
    })
}

fn select<T: DeserializeOwned>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> rusqlite::Result<Vec<T>> {
    db.prepare(sql)?.query_map(params, decode)?.collect()
}

fn raise_revision(db: &Connection) -> rusqlite::Result<()> {
    db.execute("UPDATE revision SET value = value + 1", [])
        .map(drop)
}

fn events(db: &Connection, code: &str) -> rusqlite::Result<Vec<Record>> {
    select(
        db,
        "SELECT record FROM events WHERE task = ? ORDER BY number",
        [code],
    )
}

/// A task's row rebuilt from its events, and how many events it has.
fn build_row(db: &Connection, code: &str) -> rusqlite::Result<(TaskRow, usize)> {
    let task = Task::fold(code.parse().map_err(unreadable)?, &events(db, code)?);
    let task = task.ok_or(Error::QueryReturnedNoRows)?;
    Ok((TaskRow::from(&task), task.version))
}

fn put_row(db: &Connection, row: &TaskRow, version: usize) -> rusqlite::Result<()> {
    db.execute(
        "INSERT INTO tasks (code, version, row_version, open, needs_cleanup, parent, branch, row)
         VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT (code) DO UPDATE
         SET version = ?2, row_version = ?2, open = ?3, needs_cleanup = ?4, parent = ?5, branch = ?6, row = ?7",
        params![
            row.code.as_str(),
            version as i64,
            row.status.is_open(),
            row.needs_cleanup,
            row.parent.as_ref().map(TaskCode::as_str),
            row.branch.as_ref().map(BranchName::as_str),
            encode(row)?,
        ],
    )
    .map(drop)
}

/// Replaces every task's row with one rebuilt from its events, so that rows may change shape.
pub(super) fn rebuild_rows(db: &Connection) -> rusqlite::Result<()> {
    let codes: Vec<String> = select(db, "SELECT json_quote(code) FROM tasks", [])?;
    for code in codes {
        let (row, version) = build_row(db, &code)?;
        put_row(db, &row, version)?;
    }
    Ok(())
}

impl Store for Database {
    fn revision(&self) -> PortResult<u64> {
        self.read(|db| {
            db.query_row("SELECT value FROM revision", [], |row| {
                row.get(0).map(i64::unsigned_abs)
            })
        })
    }

    fn require_writable(&self) -> PortResult<()> {
        self.write(|db| db.pragma_update(None, "user_version", FORMAT_VERSION))
    }

    fn events(&self, task: &TaskCode) -> PortResult<Vec<Record>> {
        self.read(|db| events(db, task.as_str()))
    }

    fn append(&self, version: usize, records: &[Record], row: &TaskRow) -> PortResult<bool> {
        let (code, total) = (row.code.as_str(), version + records.len());
        let version = version as i64;
        self.write(|db| {
            let stored = db.query_row("SELECT version FROM tasks WHERE code = ?", [code], |row| {
                row.get(0)
            });
            if stored.optional()?.unwrap_or(0_i64) != version {
                return Ok(false);
            }
            for (number, record) in (version + 1..).zip(records) {
                db.execute(
                    "INSERT INTO events VALUES (?, ?, ?)",
                    params![code, number, encode(record)?],
                )?;
            }
            put_row(db, row, total)?;
            raise_revision(db).map(|()| true)
        })
    }

    fn rows(&self, which: Rows<'_>) -> PortResult<Vec<TaskRow>> {
        let last_ended;
        let (condition, value) = match which {
            Rows::All => ("true", None),
            Rows::Open => ("open", None),
            Rows::Working => ("open AND row ->> 'status' = 'working'", None),
            Rows::LastEnded(most) => {
                last_ended = format!(
                    "id IN (SELECT id FROM tasks WHERE NOT open ORDER BY row ->> 'ended_at' DESC, id DESC LIMIT {most})"
                );
                (last_ended.as_str(), None)
            }
            Rows::EndedWithFollowUps => {
                ("NOT open AND row ->> '$.follow_ups[0]' IS NOT NULL", None)
            }
            Rows::InQueue => ("row ->> 'in_queue' IS NOT NULL", None),
            Rows::NeedingCleanup => ("needs_cleanup", None),
            Rows::SubtasksOf(parent) => ("parent = ?", Some(parent.as_str())),
            Rows::OnBranch(branch) => ("branch = ?", Some(branch.as_str())),
        };
        let sql = format!(
            "SELECT row, row_version = version, code FROM tasks WHERE {condition} ORDER BY id"
        );
        self.read(|db| {
            let read = |found: &Row<'_>| match found.get(1)? {
                true => decode(found),
                // A lazy of format 1 that was running during the migration has written this row.
                false => Ok(build_row(db, found.get_ref(2)?.as_str()?)?.0),
            };
            db.prepare(&sql)?
                .query_map(rusqlite::params_from_iter(value), read)?
                .collect()
        })
    }

    fn put_blob(&self, digest: &Digest, bytes: &[u8]) -> PortResult<()> {
        let sql = "INSERT OR IGNORE INTO blobs VALUES (?, ?)";
        self.write(|db| {
            db.execute(sql, params![digest.to_string(), bytes])
                .map(drop)
        })
    }

    fn blob(&self, digest: &Digest) -> PortResult<Vec<u8>> {
        self.read(|db| {
            db.query_row(
                "SELECT bytes FROM blobs WHERE digest = ?",
                [digest.to_string()],
                |row| row.get(0),
            )
        })
    }

    fn marks(&self, tasks: &[TaskCode], person: &PersonId) -> PortResult<HashSet<Digest>> {
        let sql = "SELECT key FROM read_marks WHERE task = ? AND person = ?";
        let key = |row: &Row<'_>| row.get_ref(0)?.as_str()?.parse().map_err(unreadable);
        self.read(|db| {
            let (mut query, mut keys) = (db.prepare(sql)?, HashSet::new());
            for task in tasks {
                for key in query.query_map([task.as_str(), &person.0], key)? {
                    keys.insert(key?);
                }
            }
            Ok(keys)
        })
    }

    fn read_versions(
        &self,
        tasks: &[TaskCode],
        person: &PersonId,
        paths: &[&RepoPath],
    ) -> PortResult<Vec<Entry>> {
        let sql = "SELECT entry FROM read_versions
                   WHERE task IN (SELECT value FROM json_each(?)) AND person = ?
                   AND path IN (SELECT value FROM json_each(?))
                   ORDER BY id DESC";
        self.read(|db| select(db, sql, [&encode(tasks)?, &person.0, &encode(paths)?]))
    }

    fn all_read_versions(&self, task: &TaskCode, person: &PersonId) -> PortResult<Vec<Entry>> {
        let sql = "SELECT entry FROM read_versions WHERE task = ? AND person = ? ORDER BY id DESC";
        self.read(|db| select(db, sql, [task.as_str(), &person.0]))
    }

    fn add_marks(
        &self,
        task: &TaskCode,
        person: &PersonId,
        marks: &[(&Entry, Digest)],
    ) -> PortResult<()> {
        self.write(|db| {
            let mut mark = db.prepare("INSERT OR IGNORE INTO read_marks VALUES (?, ?, ?)")?;
            let mut version = db.prepare(
                "REPLACE INTO read_versions (task, person, path, entry) VALUES (?, ?, ?, ?)",
            )?;
            for of_file in marks.chunk_by(|(one, _), (next, _)| one == next) {
                let entry = of_file[0].0;
                version.execute([
                    task.as_str(),
                    &person.0,
                    &entry.path.to_text(),
                    &encode(entry)?,
                ])?;
                for (_, key) in of_file {
                    mark.execute([task.as_str(), &person.0, &key.to_string()])?;
                }
            }
            raise_revision(db)
        })
    }

    fn restore_marks(&self, task: &TaskCode, person: &PersonId, keys: &[Digest]) -> PortResult<()> {
        let sql = "INSERT OR IGNORE INTO read_marks SELECT ?, ?, value FROM json_each(?)";
        self.write(|db| {
            db.execute(sql, [task.as_str(), &person.0, &encode(keys)?])?;
            raise_revision(db)
        })
    }

    fn remove_marks(
        &self,
        tasks: &[TaskCode],
        person: &PersonId,
        keys: &[Digest],
    ) -> PortResult<()> {
        let sql = "DELETE FROM read_marks
                   WHERE task IN (SELECT value FROM json_each(?)) AND person = ?
                   AND key IN (SELECT value FROM json_each(?))";
        self.write(|db| {
            db.execute(sql, [&encode(tasks)?, &person.0, &encode(keys)?])?;
            raise_revision(db)
        })
    }

    fn shown(&self, task: &TaskCode, person: &PersonId) -> PortResult<Option<Shown>> {
        let sql = "SELECT span FROM shown WHERE task = ? AND person = ?";
        self.read(|db| {
            db.query_row(sql, [task.as_str(), &person.0], decode)
                .optional()
        })
    }

    fn set_shown(&self, task: &TaskCode, person: &PersonId, shown: &Shown) -> PortResult<()> {
        self.write(|db| {
            db.execute(
                "REPLACE INTO shown VALUES (?, ?, ?)",
                [task.as_str(), &person.0, &encode(shown)?],
            )
            .map(drop)
        })
    }
}
