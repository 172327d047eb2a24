//! Persistent storage, and the cache.

use std::collections::HashSet;

use super::PortResult;
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::{Digest, Entry};
use crate::task::{PersonId, Record, TaskRow};
use crate::view::Shown;

/// Which tasks to list.
#[derive(Clone, Copy, Debug)]
pub enum Rows<'a> {
    All,
    Open,
    Working,
    /// Up to this many of the tasks that ended last.
    LastEnded(usize),
    EndedWithFollowUps,
    SubtasksOf(&'a TaskCode),
    OnBranch(&'a BranchName),
    NeedingCleanup,
    InQueue,
}

/// Tasks' events and related data. Each call is one transaction.
pub trait Store: Send + Sync {
    /// A number that rises with every event and every read mark.
    fn revision(&self) -> PortResult<u64>;

    /// Fails if the store is not writable. Changes nothing.
    fn require_writable(&self) -> PortResult<()>;

    /// A task's events, oldest first. There are none for a code that was never used.
    fn events(&self, task: &TaskCode) -> PortResult<Vec<Record>>;

    /// Appends `records` and replaces the task's row, if the task has exactly `version` events so
    /// far. Returns whether the records were appended.
    fn append(&self, version: usize, records: &[Record], row: &TaskRow) -> PortResult<bool>;

    /// Rows, in the order that their tasks were created.
    fn rows(&self, which: Rows<'_>) -> PortResult<Vec<TaskRow>>;

    fn put_blob(&self, digest: &Digest, bytes: &[u8]) -> PortResult<()>;

    /// The stored bytes with this digest. A missing blob is an error.
    fn blob(&self, digest: &Digest) -> PortResult<Vec<u8>>;

    /// The keys that a person has marked read in any of `tasks`.
    fn marks(&self, tasks: &[TaskCode], person: &PersonId) -> PortResult<HashSet<Digest>>;

    /// The versions of `paths` in which the person marked something read, newest first.
    fn read_versions(
        &self,
        tasks: &[TaskCode],
        person: &PersonId,
        paths: &[&RepoPath],
    ) -> PortResult<Vec<Entry>>;

    /// The same for every path of one task.
    fn all_read_versions(&self, task: &TaskCode, person: &PersonId) -> PortResult<Vec<Entry>>;

    /// Marks keys read, each with the version of the file that it was read in.
    fn add_marks(
        &self,
        task: &TaskCode,
        person: &PersonId,
        marks: &[(&Entry, Digest)],
    ) -> PortResult<()>;

    /// Puts removed marks back. The versions that they were read in are still on record.
    fn restore_marks(&self, task: &TaskCode, person: &PersonId, keys: &[Digest]) -> PortResult<()>;

    fn remove_marks(
        &self,
        tasks: &[TaskCode],
        person: &PersonId,
        keys: &[Digest],
    ) -> PortResult<()>;

    /// What a person was last shown of a task.
    fn shown(&self, task: &TaskCode, person: &PersonId) -> PortResult<Option<Shown>>;

    fn set_shown(&self, task: &TaskCode, person: &PersonId, shown: &Shown) -> PortResult<()>;
}

/// Results that were derived from git objects. Any entry may disappear at any time, so neither call
/// can fail.
pub trait Cache: Send + Sync {
    fn get(&self, key: &Digest) -> Option<Vec<u8>>;

    fn put(&self, key: &Digest, bytes: &[u8]);
}
