//! Reading the coverage file that a check writes, before its checkout changes or goes.

use std::sync::Arc;

use camino::Utf8Path;

use super::Objects;
use crate::base::{RepoPath, Result};
use crate::check::{CheckKey, CoverageError, Uncovered};
use crate::config::Config;
use crate::diff::{Change, Content, Entry, FileDiff, ObjectId, follow_each};
use crate::evidence::{
    CoveragePlace, MAX_COVERAGE_BYTES, MissedLines, TestFiles, missed_lines, uncovered_changes,
};
use crate::ports::{FileRead, Git, Worktrees};

type Measured = std::result::Result<MissedLines, CoverageError>;

/// Keeps each check's coverage in the cache, and compares it with a task's change.
pub(crate) struct Coverage {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) objects: Arc<Objects>,
}

impl Coverage {
    /// Calls `check`, which runs on `tree` in `dir`, and keeps the coverage that it writes.
    pub(crate) fn record<T>(
        &self,
        config: &Config,
        dir: &Utf8Path,
        tree: &ObjectId,
        check: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(file) = config.coverage_file() else {
            return check();
        };
        let stamp = || self.worktrees.stamps(dir, std::slice::from_ref(&file));
        let before = stamp()?;
        let ran = check()?;
        let read = match stamp()? == before {
            true => None,
            false => (self.worktrees)
                .read(dir, Utf8Path::new(&*file.to_text()), MAX_COVERAGE_BYTES)
                .ok(),
        };
        let measured: Measured = match read {
            Some(FileRead::Bytes(bytes)) => {
                let place = CoveragePlace {
                    checkout: dir.as_str(),
                    file: &file,
                    paths: &self.git.paths(tree)?,
                };
                missed_lines(&bytes, &place)
            }
            Some(FileRead::TooLarge(_)) => Err(CoverageError::TooLarge),
            _ => Err(CoverageError::NotWritten),
        };
        let key = (CheckKey::new(config, tree), &file);
        self.objects.replace_cached("coverage", key, &measured);
        Ok(ran)
    }

    /// What the last check with `key` wrote to `file`.
    pub(crate) fn of(&self, key: &CheckKey, file: &RepoPath) -> Result<Measured> {
        let unknown = || Ok(Err(CoverageError::NotWritten));
        self.objects.cached("coverage", (Some(key), file), unknown)
    }

    /// The lines that `change` adds to code and that are `missed` in the `checked` tree.
    pub(crate) fn uncovered(
        &self,
        change: &Change,
        checked: &ObjectId,
        missed: &MissedLines,
        tests: TestFiles<'_>,
    ) -> Result<Vec<Uncovered>> {
        let has_missed = |entry: &&Entry| {
            let lines = missed.get(&entry.path);
            lines.is_some_and(|lines| !lines.is_empty()) && tests.role(&entry.path).is_none()
        };
        let entries: Vec<&Entry> = change.entries().iter().filter(has_missed).collect();
        let paths: Vec<RepoPath> = entries.iter().map(|entry| entry.path.clone()).collect();
        // Where the target has changed a file too, the check counted the lines of the merge.
        let merged = entries.iter().zip(self.git.lookup(checked, &paths)?);
        let merged = merged.map(|(&entry, old)| Entry {
            old,
            ..entry.clone()
        });
        let merged: Vec<Entry> = merged.collect();
        let missed = (self.objects).map_files(&Vec::from_iter(&merged), |at, from, to| {
            match (from, to) {
                (Content::Bytes(from), Content::Bytes(to)) => {
                    follow_each(from, to, &missed[&paths[at]])
                }
                _ => Vec::new(),
            }
        })?;
        let files = self.objects.map_files(&entries, |at, old, new| {
            let lines = uncovered_changes(&FileDiff::new(entries[at], old, new), &missed[at]);
            Some(Uncovered {
                path: paths[at].clone(),
                blob: entries[at].new.as_ref()?.id.clone(),
                lines: Some(lines).filter(|lines| !lines.is_empty())?,
            })
        })?;
        Ok(files.into_iter().flatten().collect())
    }
}
