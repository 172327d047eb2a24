//! What a running turn has done so far: the end of its log, and its edits.

use std::ops::Range;

use super::Agents;
use crate::base::{RepoPath, Result, TaskCode};
use crate::diff::{Digest, FileDiff, FileStatus, ShortDiff, Side, secret};

/// How many files have their first lines.
const FILES_SHOWN: usize = 100;

/// A task's change with its uncommitted work. It is a preview: nothing in it counts as read.
pub struct ChangeSoFar {
    /// It differs whenever the files do.
    pub version: Digest,
    pub files: Vec<FileSoFar>,
    /// How many further files are changed.
    pub more: usize,
    /// The lines that are added and removed, in all the files.
    pub added: u64,
    pub removed: u64,
}

pub struct FileSoFar {
    pub path: RepoPath,
    pub status: FileStatus,
    /// It has no rows if the file has a credential, which lazy would not commit.
    pub diff: ShortDiff,
    pub has_secret: bool,
}

#[doc(hidden)]
impl Agents {
    /// The last lines of the task's log that are `within` these bytes, and which bytes they are.
    pub fn log_end(&self, code: &TaskCode, within: Range<u64>) -> Result<(String, Range<u64>)> {
        self.access.task(code)?;
        Ok(self.agent_runner.read_log_end(code, within)?)
    }

    /// The task's files as they are now, against its merge base. `None` if that is the version `known`.
    pub fn change_so_far(
        &self,
        code: &TaskCode,
        known: Option<Digest>,
    ) -> Result<Option<ChangeSoFar>> {
        let task = self.access.task(code)?;
        task.require_open()?;
        let present = self.checkouts.present(&task)?;
        let version = Digest::of_parts([present.range.base.as_str(), present.range.head.as_str()]);
        if known == Some(version) {
            return Ok(None);
        }
        let entries = Vec::from_iter(present.change.entries());
        let mut files = self.objects.map_files(&entries, |at, old, new| {
            let whole = FileDiff::new(entries[at], old, new);
            let (mut diff, is_shown) = (whole.short_whole(), at < FILES_SHOWN);
            let has_secret = is_shown && !secret::find(whole.text(Side::New)).is_empty();
            if has_secret || !is_shown {
                (diff.rows, diff.more) = (Vec::new(), 0);
            }
            FileSoFar {
                path: entries[at].path.clone(),
                status: entries[at].status(),
                diff,
                has_secret,
            }
        })?;
        let added = files.iter().map(|file| u64::from(file.diff.added)).sum();
        let removed = files.iter().map(|file| u64::from(file.diff.removed)).sum();
        files.truncate(FILES_SHOWN);
        Ok(Some(ChangeSoFar {
            version,
            more: entries.len() - files.len(),
            files,
            added,
            removed,
        }))
    }
}
