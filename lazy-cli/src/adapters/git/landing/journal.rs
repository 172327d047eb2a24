//! The state that survives a killed landing: its journal, and the lock that its child processes
//! share.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use camino::Utf8PathBuf;
use lazy_core::BranchName;
use lazy_core::internal::adapter::{ObjectId, PortError, PortResult, text};
use serde::{Deserialize, Serialize};

use crate::adapters::git::command::wait_until;
use crate::adapters::git::error::{FileContext, if_present};
use crate::adapters::git::{Repository, disk};

/// How long to wait for the git of a killed landing, which may have a large checkout to finish.
const SURVIVOR_PATIENCE: Duration = Duration::from_secs(60);

/// A landing that may have left locks, changed files or moved its branch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Journal {
    pub branch: BranchName,
    pub old: ObjectId,
    pub new: ObjectId,
    pub checkout: Option<Utf8PathBuf>,
    /// The branches that were locked with it, so that recovery can name their locks too.
    #[serde(default)]
    pub others: Vec<BranchName>,
    /// Until this is set, the landing can have left nothing but lock files.
    pub begun: bool,
    pub reflog: String,
    pub receipt: String,
}

/// Held by a landing and by each git that it starts, so it is free only once all have ended.
pub struct Guard(pub File);

impl Drop for Guard {
    fn drop(&mut self) {
        // Closing the file is not enough if a hook or a filter has left a daemon that holds it
        // open.
        let _ = self.0.unlock();
    }
}

impl Repository {
    pub(crate) fn journal_path(&self) -> Utf8PathBuf {
        self.state_dir().join("landing.json")
    }

    /// Writes the journal atomically. Once the landing has begun, also syncs it to disk.
    pub(crate) fn write_journal(&self, journal: &Journal) -> PortResult<()> {
        let path = self.journal_path();
        let draft = path.with_extension("draft");
        let sync = |file: File| {
            if journal.begun {
                file.sync_all()
            } else {
                Ok(())
            }
        };
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(journal)?)?;
            sync(file)?;
            fs::rename(&draft, &path)?;
            sync(File::open(self.state_dir())?)
        };
        write().context("write", &path)
    }

    pub(crate) fn read_journal(&self) -> PortResult<Option<Journal>> {
        let path = self.journal_path();
        let bytes = if_present(fs::read(&path)).context("read", &path)?;
        let journal = bytes.map(|bytes| serde_json::from_slice(&bytes));
        journal.transpose().map_err(|error| {
            let message = format!(
                "The journal of an interrupted merge is damaged ({error}). Check the target's \
                 checkout with `git status`, then run: rm {}",
                text::shell_quote(path.as_str())
            );
            PortError::new("landing-interrupted", message)
        })
    }

    pub(crate) fn delete_journal(&self) -> PortResult<()> {
        let path = self.journal_path();
        (if_present(fs::remove_file(&path)).map(drop)).context("delete", path)
    }

    /// Waits until every git process of an earlier landing has exited.
    pub(crate) fn guard(&self) -> PortResult<Guard> {
        let path = self.state_dir().join("landing.log");
        let file = disk::open_lock(&path)?;
        let is_free = || !matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        if !wait_until(SURVIVOR_PATIENCE, is_free) {
            let message = format!(
                "A process started by an interrupted merge is still running. Let it finish. \
                 If no git command is running, run: rm {}",
                text::shell_quote(path.as_str())
            );
            return Err(PortError::new("landing-interrupted", message));
        }
        file.set_len(0).context("write", path)?;
        Ok(Guard(file))
    }
}
