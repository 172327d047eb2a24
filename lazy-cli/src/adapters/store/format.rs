//! The store's format, and the numbered migrations that upgrade an older one.

use std::fs::{self, File};
use std::io;

use camino::Utf8Path;
use rusqlite::{Connection, Error, ffi};

use super::tasks::rebuild_rows;

/// Migration N turns format N - 1 into format N. A released one never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
];

/// The format that this lazy writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

/// A newer lazy has written to the store.
#[derive(Debug, thiserror::Error)]
pub(super) enum Newer {
    #[error("has format {0}, and this lazy knows formats up to {FORMAT_VERSION}")]
    Format(u32),
    #[error("holds an event that this lazy does not know ({0})")]
    Event(String),
}

impl Newer {
    pub fn cause_of(error: &Error) -> Option<&Self> {
        std::error::Error::source(error)?.downcast_ref()
    }
}

impl From<Newer> for Error {
    fn from(newer: Newer) -> Self {
        Self::ToSqlConversionFailure(newer.into())
    }
}

/// The store's format, which is 0 before its tables are made. A newer format is an error.
pub(super) fn read(db: &Connection) -> rusqlite::Result<u32> {
    let header = header(db)?;
    let table = match db.table_exists(None, "format")? {
        true => db.query_row("SELECT version FROM format", [], |row| row.get(0))?,
        false => 0,
    };
    match header.max(table) {
        known @ 0..=FORMAT_VERSION => Ok(known),
        newer => Err(Newer::Format(newer).into()),
    }
}

/// The copy of the format in the file's header, which is all that a lazy of format 1 reads.
pub(super) fn header(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Within a write transaction, applies the next migration to the store at `path`, after a backup.
/// A new store gets them all. Afterwards the header has the store's format.
pub(super) fn migrate(db: &Connection, path: &Utf8Path) -> rusqlite::Result<()> {
    let from = read(db)?;
    let to = match from {
        0 | FORMAT_VERSION => FORMAT_VERSION,
        older => {
            back_up(path, older)?;
            older + 1
        }
    };
    for migration in &MIGRATIONS[from as usize..to as usize] {
        db.execute_batch(migration)?;
    }
    if from < to && to == FORMAT_VERSION {
        rebuild_rows(db)?;
    }
    db.execute("UPDATE format SET version = ?", [to])?;
    db.pragma_update(None, "user_version", to)
}

/// Copies the store to `lazy.db.format-N`. The caller's transaction keeps other writers out.
fn back_up(path: &Utf8Path, format: u32) -> rusqlite::Result<()> {
    let backup = format!("{path}.format-{format}");
    let partial = format!("{backup}.partial");
    // This also empties a copy that a killed process left.
    let file = File::create(&partial).map_err(file_error)?;
    // A connection cannot vacuum inside its own transaction.
    let copied = Connection::open(path).and_then(|db| db.execute("VACUUM INTO ?", [&partial]));
    if copied.is_err() {
        let _ = fs::remove_file(&partial);
    }
    copied?;
    let publish = || {
        file.set_permissions(path.metadata()?.permissions())?;
        file.sync_all()?;
        fs::rename(&partial, &backup)?;
        File::open(path.with_file_name(""))?.sync_all()
    };
    publish().map_err(file_error)
}

fn file_error(error: io::Error) -> Error {
    let code = match error.kind() {
        io::ErrorKind::StorageFull => ffi::SQLITE_FULL,
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => ffi::SQLITE_READONLY,
        _ => ffi::SQLITE_IOERR,
    };
    let cause = format!("its backup failed: {error}");
    Error::SqliteFailure(ffi::Error::new(code), Some(cause))
}
