//! Pruning the cache, old logs, the trash and the refs of tasks that ended long ago.

use std::collections::HashMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::ports::{Freed, Pruning, Rows, TaskRefs};
use crate::services::LockKey;
use crate::task::{Action, Actor, TaskRow};

const THIRTY_DAYS: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What [`Tasks::gc`] counts as old, and whether it deletes. The default deletes at 30 days.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct GcOptions(Pruning);

impl Default for GcOptions {
    fn default() -> Self {
        Self(Pruning {
            older_than: THIRTY_DAYS,
            dry_run: false,
        })
    }
}

impl GcOptions {
    /// Prunes what ended, or was last written, this long ago. The trash is kept for 14 days in any case.
    pub fn with_older_than(self, older_than: Duration) -> Self {
        Self(Pruning {
            older_than,
            ..self.0
        })
    }

    /// Whether to count only, and delete nothing.
    pub fn with_dry_run(self, dry_run: bool) -> Self {
        Self(Pruning { dry_run, ..self.0 })
    }
}

/// What was pruned, or in a dry run what would be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pruned {
    /// Whether nothing was deleted, because this was a dry run.
    pub dry_run: bool,
    /// Cache entries.
    pub cache: Freed,
    /// The logs of long-ended tasks, and an old debug log.
    pub logs: Freed,
    /// Files in the trash that had expired.
    pub trash: Freed,
    /// The number of refs of long-ended tasks.
    pub refs: usize,
}

impl Tasks {
    /// Deletes old cache entries, expired trash, and the logs and spare refs of long-ended tasks.
    ///
    /// Every commit stays reachable, so each task can still be shown, reopened or reverted. Nothing of
    /// an open task or of its subtasks is touched, apart from the cache. Only a person can.
    pub fn gc(&self, actor: &Actor, options: GcOptions) -> Result<Pruned> {
        actor.may(Action::Decide, None)?;
        let (GcOptions(how), rows) = (options, self.store.rows(Rows::All)?);
        let by_code: HashMap<&TaskCode, &TaskRow> = rows.iter().map(|it| (&it.code, it)).collect();
        let is_in_use = |row: &TaskRow| {
            let parent = |row: &&TaskRow| by_code.get(row.parent.as_ref()?).copied();
            let mut family = std::iter::successors(Some(row), parent).take(rows.len());
            family.any(|row| row.status.is_open() || row.needs_cleanup)
        };
        let (in_use, ended): (Vec<&TaskRow>, Vec<&TaskRow>) =
            rows.iter().partition(|it| is_in_use(it));

        let (now, mut refs) = (self.host.now(), Vec::new());
        let mut logs = self.pruner.debug_log(how)?;
        for row in ended {
            let age = row.ended_at.map(|at| now.0.saturating_sub(at.0));
            if age.is_none_or(|age| Duration::from_millis(age) < how.older_than) {
                continue;
            }
            // Another command may be reopening the task.
            let Some(_lock) = self.locks.try_lock(LockKey::Task(&row.code))? else {
                continue;
            };
            let task = self.log.load(&row.code)?;
            if task.ended_at == row.ended_at {
                logs += self.pruner.task_log(&task.code, how)?;
                refs.push(TaskRefs {
                    task: task.code,
                    named: task.kept.map(|kept| kept.commit),
                });
            }
        }
        let spared = Vec::from_iter(in_use.iter().map(|row| row.code.clone()));
        Ok(Pruned {
            dry_run: how.dry_run,
            cache: self.pruner.cache(how)?,
            logs,
            trash: self.pruner.trash(&spared, how)?,
            refs: self.pruner.refs(&refs, how)?,
        })
    }
}
