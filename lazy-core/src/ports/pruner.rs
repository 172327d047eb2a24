//! Deleting what lazy no longer needs.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::PortResult;
use crate::base::TaskCode;
use crate::diff::ObjectId;

/// What was deleted of one kind of thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Freed {
    /// The number of files.
    pub files: usize,
    /// The disk space that they took, in bytes.
    pub bytes: u64,
}

impl std::ops::AddAssign for Freed {
    fn add_assign(&mut self, more: Self) {
        self.files += more.files;
        self.bytes += more.bytes;
    }
}

/// How to prune.
#[derive(Clone, Copy, Debug)]
pub struct Pruning {
    pub older_than: Duration,
    /// Only counts.
    pub dry_run: bool,
}

/// A task whose refs are to be pruned.
#[derive(Clone, Debug)]
pub struct TaskRefs {
    pub task: TaskCode,
    /// A commit whose ref stays in any case, because lazy tells people its name.
    pub named: Option<ObjectId>,
}

/// Deletes old files and refs. A file that another process deletes first is no error.
pub trait Pruner: Send + Sync {
    /// Cache entries that are old or expired, and the oldest of those over the cache's bound.
    fn cache(&self, how: Pruning) -> PortResult<Freed>;

    /// The log of the task's turns, whatever its age. The agent's conversations stay.
    fn task_log(&self, task: &TaskCode, how: Pruning) -> PortResult<Freed>;

    /// lazy's own debug log, if nothing has been added to it lately.
    fn debug_log(&self, how: Pruning) -> PortResult<Freed>;

    /// The trash that has expired, whatever `how` calls old, other than that of the `spared` tasks. A
    /// task that can be reopened keeps its nested repositories.
    fn trash(&self, spared: &[TaskCode], how: Pruning) -> PortResult<Freed>;

    /// Each ref under `refs/lazy/TASK/` whose object another ref of the same task reaches, so no object
    /// becomes unreachable. Returns how many there were.
    fn refs(&self, tasks: &[TaskRefs], how: Pruning) -> PortResult<usize>;
}
