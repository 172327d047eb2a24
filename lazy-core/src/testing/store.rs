use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use crate::base::{RepoPath, TaskCode};
use crate::diff::{Digest, Entry};
use crate::ports::{PortError, PortResult, Rows, Store};
use crate::task::{PersonId, Record, Status, TaskRow};
use crate::view::Shown;

/// Holds events and rows. Any other call fails.
#[derive(Default)]
pub struct FakeStore(Mutex<BTreeMap<TaskCode, (Vec<Record>, TaskRow)>>);

fn not_held<T>() -> PortResult<T> {
    Err(PortError::new(
        "store-failed",
        "The fake store holds only events and rows.",
    ))
}

impl Store for FakeStore {
    fn revision(&self) -> PortResult<u64> {
        let tasks = self.0.lock().unwrap();
        Ok(tasks.values().map(|(events, _)| events.len() as u64).sum())
    }

    fn require_writable(&self) -> PortResult<()> {
        Ok(())
    }

    fn events(&self, task: &TaskCode) -> PortResult<Vec<Record>> {
        let found = self.0.lock().unwrap().get(task).cloned();
        Ok(found.map(|(events, _)| events).unwrap_or_default())
    }

    fn append(&self, version: usize, records: &[Record], row: &TaskRow) -> PortResult<bool> {
        let earlier = self.events(&row.code)?;
        if earlier.len() == version {
            let task = ([&earlier, records].concat(), row.clone());
            self.0.lock().unwrap().insert(row.code.clone(), task);
        }
        Ok(earlier.len() == version)
    }

    fn rows(&self, which: Rows<'_>) -> PortResult<Vec<TaskRow>> {
        let tasks = self.0.lock().unwrap();
        let mut rows = Vec::from_iter(tasks.values().map(|(_, row)| row.clone()));
        match which {
            Rows::All => {}
            Rows::Open => rows.retain(|row| row.status.is_open()),
            Rows::Working => rows.retain(|row| row.status == Status::Working),
            Rows::SubtasksOf(code) => rows.retain(|row| row.parent.as_ref() == Some(code)),
            _ => return not_held(),
        }
        Ok(rows)
    }

    fn put_blob(&self, _: &Digest, _: &[u8]) -> PortResult<()> {
        not_held()
    }

    fn blob(&self, _: &Digest) -> PortResult<Vec<u8>> {
        not_held()
    }

    fn marks(&self, _: &[TaskCode], _: &PersonId) -> PortResult<HashSet<Digest>> {
        not_held()
    }

    fn read_versions(
        &self,
        _: &[TaskCode],
        _: &PersonId,
        _: &[&RepoPath],
    ) -> PortResult<Vec<Entry>> {
        not_held()
    }

    fn all_read_versions(&self, _: &TaskCode, _: &PersonId) -> PortResult<Vec<Entry>> {
        not_held()
    }

    fn add_marks(&self, _: &TaskCode, _: &PersonId, _: &[(&Entry, Digest)]) -> PortResult<()> {
        not_held()
    }

    fn restore_marks(&self, _: &TaskCode, _: &PersonId, _: &[Digest]) -> PortResult<()> {
        not_held()
    }

    fn remove_marks(&self, _: &[TaskCode], _: &PersonId, _: &[Digest]) -> PortResult<()> {
        not_held()
    }

    fn shown(&self, _: &TaskCode, _: &PersonId) -> PortResult<Option<Shown>> {
        not_held()
    }

    fn set_shown(&self, _: &TaskCode, _: &PersonId, _: &Shown) -> PortResult<()> {
        not_held()
    }
}
