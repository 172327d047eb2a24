//! Loading a task, and appending to it.

use std::collections::HashSet;
use std::sync::Arc;

use super::TaskError;
use crate::base::{BranchName, Result, TaskCode, text, to_json};
use crate::config::MergeStyle;
use crate::diff::Digest;
use crate::ports::{Host, PortError, Rows, Store};
use crate::task::{Actor, Event, Record, Reviewer, Status, Task, TaskRow, Who};
use crate::walkthrough::Walkthrough;

impl Task {
    pub(crate) fn require_open(&self) -> std::result::Result<(), TaskError> {
        match self.status() {
            Status::Accepted => Err(TaskError::Accepted(self.code.clone())),
            ended @ (Status::Rejected | Status::Closed) => {
                Err(TaskError::Ended(self.code.clone(), ended))
            }
            Status::Backlog | Status::Working | Status::Parked => Ok(()),
        }
    }

    /// Fails while lazy is running a turn, unless `actor` is that turn's agent.
    pub(crate) fn require_idle(&self, actor: &Actor) -> std::result::Result<(), TaskError> {
        let own = actor.is_agent_of(&self.code);
        match self.status() {
            Status::Working if !own => Err(TaskError::Working(self.code.clone())),
            _ => Ok(()),
        }
    }

    pub(crate) fn require_branch(&self) -> std::result::Result<&BranchName, TaskError> {
        self.branch_name()
            .ok_or_else(|| TaskError::Backlog(self.code.clone()))
    }
}

/// Loads tasks from their events, and appends to them.
pub(crate) struct TaskLog {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) host: Arc<dyn Host>,
}

impl TaskLog {
    /// Moves the open subtasks of `task` to its target, if it is accepted.
    pub(crate) fn hand_up_subtasks(&self, task: &Task) -> Result<()> {
        if task.status() != Status::Accepted {
            return Ok(());
        }
        let subtasks = self.store.rows(Rows::SubtasksOf(&task.code))?;
        for subtask in subtasks.iter().filter(|subtask| subtask.status.is_open()) {
            self.record(&subtask.code, &Who::Lazy, |subtask| {
                let still_under = subtask.parent.as_ref() == Some(&task.code);
                Ok(Vec::from_iter(
                    still_under.then(|| handed_up(subtask, task)),
                ))
            })?;
        }
        Ok(())
    }

    /// `task`, and all tasks that were accepted into it at any depth. `subtasks` are its direct
    /// subtasks.
    pub(crate) fn family(
        &self,
        task: &TaskCode,
        mut subtasks: Vec<TaskRow>,
    ) -> Result<Vec<TaskCode>> {
        let mut family = vec![task.clone()];
        while let Some(row) = subtasks.pop() {
            if row.status == Status::Accepted && !family.contains(&row.code) {
                subtasks.extend(self.store.rows(Rows::SubtasksOf(&row.code))?);
                family.push(row.code);
            }
        }
        Ok(family)
    }

    pub(crate) fn walkthrough(&self, digest: &Digest) -> Result<Walkthrough> {
        serde_json::from_slice(&self.store.blob(digest)?).map_err(|error| {
            let message = format!(
                "The stored walkthrough cannot be read ({error}). Have the agent file it again."
            );
            PortError::new("store-damaged", message).into()
        })
    }

    pub(crate) fn store_walkthrough(&self, walkthrough: &Walkthrough) -> Result<Digest> {
        let bytes = to_json(walkthrough);
        let digest = Digest::of(&bytes);
        self.store.put_blob(&digest, &bytes)?;
        Ok(digest)
    }

    pub(crate) fn find(&self, code: &TaskCode) -> Result<Option<Task>> {
        Ok(Task::fold(code.clone(), &self.store.events(code)?))
    }

    /// Loads a task from its stored events.
    pub(crate) fn load(&self, code: &TaskCode) -> Result<Task> {
        if let Some(task) = self.find(code)? {
            return Ok(task);
        }
        let rows = self.store.rows(Rows::All)?;
        let nearest = text::nearest(code.as_str(), rows.iter().map(|row| row.code.as_str()));
        Err(TaskError::Missing {
            code: code.clone(),
            nearest: nearest.map(Into::into),
            any: !rows.is_empty(),
        }
        .into())
    }

    /// The open task on `branch`.
    pub(crate) fn open_row_on(&self, branch: &BranchName) -> Result<Option<TaskRow>> {
        let rows = self.store.rows(Rows::OnBranch(branch))?;
        Ok(rows.into_iter().find(|row| row.status.is_open()))
    }

    pub(crate) fn stamp(&self, by: &Who, events: Vec<Event>) -> Vec<Record> {
        let at = self.host.now();
        events
            .into_iter()
            .map(|event| Record {
                at,
                by: by.clone(),
                event,
            })
            .collect()
    }

    /// Appends the events that `decide` returns, and returns the updated task. If another writer
    /// got there first, `decide` is called again.
    pub(crate) fn record(
        &self,
        code: &TaskCode,
        by: &Who,
        mut decide: impl FnMut(&Task) -> Result<Vec<Event>>,
    ) -> Result<Task> {
        loop {
            let mut task = self.load(code)?;
            let (version, records) = (task.version, self.stamp(by, decide(&task)?));
            records.iter().for_each(|record| task.apply(record));
            if records.is_empty()
                || self
                    .store
                    .append(version, &records, &TaskRow::from(&task))?
            {
                return Ok(task);
            }
        }
    }

    /// Records something that lazy did or saw.
    pub(crate) fn note(&self, code: &TaskCode, event: Event) -> Result<Task> {
        self.record(code, &Who::Lazy, |_| Ok(vec![event.clone()]))
    }

    /// `branch`, then the target of the open task on it, and so on up to a branch that is not a
    /// task's.
    pub(crate) fn target_chain(&self, branch: BranchName) -> Result<Vec<BranchName>> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::new());
        let mut next = Some(branch);
        while let Some(branch) = next.filter(|branch| seen.insert(branch.clone())) {
            next = self.open_row_on(&branch)?.map(|row| row.target);
            chain.push(branch);
        }
        Ok(chain)
    }
}

/// Moves a subtask to its accepted parent's target, so that its diff still shows only its own work.
pub(crate) fn handed_up(subtask: &Task, parent: &Task) -> Event {
    let mut taken_in = subtask.taken_in.clone();
    let (range, landed) = (
        parent.end.as_ref().and_then(|end| end.range.as_ref()),
        parent.landed(),
    );
    if subtask.branch.is_some() && landed.is_none_or(|landed| landed.style == MergeStyle::Squash) {
        taken_in.extend(range.map(|range| range.head.clone()));
        taken_in.extend(landed.map(|landed| landed.commit.clone()));
    }
    Event::Retargeted {
        parent: parent.parent.clone(),
        target: parent.target.clone(),
        reviewer: Reviewer::Human,
        fork: subtask.fork.clone(),
        taken_in,
    }
}
