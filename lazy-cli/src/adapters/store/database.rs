//! Opening the database, and its transactions.

use std::fs::{self, File};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, PortResult};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use super::format::{self, FORMAT_VERSION, Newer};

/// How long a write waits for the others. Each is one short transaction.
const PATIENCE: Duration = Duration::from_secs(60);

/// `lazy.db` in the state directory.
#[derive(Debug)]
pub struct Database {
    path: Utf8PathBuf,
    connection: Mutex<Connection>,
    /// Dropped after the connection has closed.
    _host: Option<File>,
}

impl Database {
    /// Opens the store, making it if there is none and migrating an older format. A newer format
    /// is refused untouched.
    pub fn open(state_dir: &Utf8Path) -> PortResult<Self> {
        let path = state_dir.join("lazy.db");
        let unwritable = |error| {
            let message = format!(
                "lazy's store cannot be created in {state_dir}: {error}. Make that folder writable."
            );
            PortError::new("store-read-only", message)
        };
        fs::create_dir_all(state_dir).map_err(unwritable)?;
        let _host = super::hosts::claim(state_dir)?;
        // SQLite does not wait for a lock when it switches to WAL, so first uses take turns here.
        let take_turn = || {
            let directory = File::open(state_dir)?;
            directory.lock().map(|()| directory)
        };
        let size = || path.metadata().map(|file| file.len()).ok();
        let turn = size().is_none_or(|size| size == 0).then(take_turn);
        let turn = turn.transpose().map_err(unwritable)?;
        // SQLite would treat a truncated file as a new store.
        if size() == Some(0) {
            let cause = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
            let error = rusqlite::Error::SqliteFailure(cause, Some("it is empty".into()));
            return Err(explain(&path, &error));
        }
        let connection = Connection::open(&path).map_err(|error| explain(&path, &error))?;
        let database = Self {
            path,
            connection: Mutex::new(connection),
            _host,
        };
        database.read(|db| db.busy_timeout(PATIENCE))?;
        // On macOS a plain fsync leaves the data in the drive's cache.
        database.read(|db| db.pragma_update(None, "fullfsync", true))?;
        if database.read(|db| format::read(db))? == 0 {
            let _turn = turn.map_or_else(take_turn, Ok).map_err(unwritable)?;
            database.read(|db| db.pragma_update(None, "journal_mode", "WAL"))?;
            database.migrate()?;
        }
        // The header also lags after a running lazy of format 1 has set it back.
        while database.read(|db| format::header(db))? != FORMAT_VERSION {
            database.migrate()?;
        }
        Ok(database)
    }

    fn migrate(&self) -> PortResult<()> {
        self.write(|db| format::migrate(db, &self.path))
    }

    pub(super) fn read<T>(
        &self,
        query: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> PortResult<T> {
        let mut connection = self
            .connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        query(&mut connection).map_err(|error| explain(&self.path, &error))
    }

    /// Runs `change` as one transaction, which is on disk before this returns. It fails if a newer
    /// lazy has migrated the store since it was opened.
    pub(super) fn write<T>(
        &self,
        change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> PortResult<T> {
        self.read(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            format::read(&transaction)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }
}

fn explain(path: &Utf8Path, error: &rusqlite::Error) -> PortError {
    if let Some(newer) = Newer::cause_of(error) {
        let message = format!(
            "The store {path} {newer}. Nothing was changed. Install a newer lazy, or restart this \
             process if you have already upgraded."
        );
        return PortError::new("store-newer", message);
    }
    let (code, cause, next) = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => (
            "disk-full",
            "cannot grow, since the disk is full",
            "Free some space, and try again.",
        ),
        Some(ErrorCode::SystemIoFailure) => (
            "store-failed",
            "cannot be read or written",
            "Check its disk for free space and errors, and try again.",
        ),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => (
            "store-read-only",
            "cannot be written",
            "Make its folder and the files inside writable, and try again.",
        ),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (
            "store-busy",
            "is locked by another program",
            "Close that program, and try again.",
        ),
        _ => (
            "store-damaged",
            "is damaged",
            "Restore it from a backup, or move it away to start with no tasks. The work itself is in git: on the branches, and under refs/lazy/.",
        ),
    };
    PortError::new(
        code,
        format!("The store {path} {cause} ({error}). Nothing was changed in it. {next}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_flushed_from_the_drives_cache() {
        let dir = tempfile::tempdir().unwrap();
        let database = Database::open(dir.path().try_into().unwrap()).unwrap();
        let pragma =
            |name| database.read(|db| db.pragma_query_value(None, name, |row| row.get::<_, u8>(0)));
        // A `synchronous` of 2 is FULL.
        assert_eq!(["fullfsync", "synchronous"].map(pragma), [Ok(1), Ok(2)]);
    }
}
