//! Ending a task unmerged.

use super::Tasks;
use crate::base::{Coded, Explanation, Remedy, Result, TaskCode, text};
use crate::ports::{Rows, ScanMode};
use crate::services::{TaskError, Watch};
use crate::task::{
    Action, Actor, CommitRange, End, Event, Outcome, Status, Task, Who, optional_text,
};

/// How to close or reject a task.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CloseOptions {
    reason: Option<String>,
    subtasks: bool,
}

impl CloseOptions {
    /// Records why. A blank reason is not recorded.
    pub fn with_reason(self, reason: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            ..self
        }
    }

    /// Whether to end its open subtasks too. Otherwise a task that has any is refused.
    pub fn with_subtasks(self, subtasks: bool) -> Self {
        Self { subtasks, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CloseError {
    #[error("Task {0} has open subtasks: {subtasks}. Close them first, or pass --with-subtasks to end them too.", subtasks = text::list(.1, 20))]
    OpenSubtasks(TaskCode, Vec<TaskCode>),
    #[error("Task {0} is open already.")]
    NotEnded(TaskCode),
}

impl Coded for CloseError {
    fn code(&self) -> &'static str {
        match self {
            Self::OpenSubtasks(..) => "open-subtasks",
            Self::NotEnded(_) => "task-open",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::OpenSubtasks(task, subtasks) => {
                let cause = format!(
                    "Task {task} has open subtasks: {}.",
                    text::list(subtasks, 20)
                );
                let open = Explanation::new(cause)
                    .advising("Close them first, or choose to end them too.")
                    .offering(Remedy::Close, task);
                (subtasks.iter().take(3))
                    .fold(open, |open, task| open.offering(Remedy::SeeTask, task))
            }
            _ => return None,
        })
    }
}

impl Tasks {
    /// Ends a task without merging it, and returns notes for the user. All of its work is kept for
    /// [`reopen`](Self::reopen). A task that is working is refused.
    pub fn close(
        &self,
        actor: &Actor,
        code: &TaskCode,
        options: &CloseOptions,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        let task = self.access.task_for(actor, Action::End, code)?;
        self.end_unmerged(actor, task, Outcome::Closed, options, watch)
    }

    /// Like [`close`](Self::close), and records that the work is unwanted. Only a person can.
    pub fn reject(
        &self,
        actor: &Actor,
        code: &TaskCode,
        options: &CloseOptions,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        let task = self.access.task_for(actor, Action::Decide, code)?;
        self.end_unmerged(actor, task, Outcome::Rejected, options, watch)
    }

    /// The open tasks that are directly below this one.
    #[doc(hidden)]
    pub fn open_subtasks(&self, code: &TaskCode) -> Result<Vec<TaskCode>> {
        let rows = self.store.rows(Rows::SubtasksOf(code))?.into_iter();
        Ok(rows
            .filter(|row| row.status.is_open())
            .map(|row| row.code)
            .collect())
    }

    fn end_unmerged(
        &self,
        actor: &Actor,
        task: Task,
        outcome: Outcome,
        options: &CloseOptions,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        let code = &task.code.clone();
        let reason = optional_text("reason", options.reason.as_deref())?;
        // The task and its open subtasks, parents first.
        let mut tasks = vec![task];
        for at in 0.. {
            let Some(task) = tasks.get(at) else { break };
            if task.status() == Status::Working {
                return Err(TaskError::Working(task.code.clone()).into());
            }
            for subtask in self.open_subtasks(&task.code)? {
                tasks.push(self.access.task(&subtask)?);
            }
            if tasks.len() > 1 && !options.subtasks {
                return Err(CloseError::OpenSubtasks(
                    code.clone(),
                    tasks.drain(1..).map(|task| task.code).collect(),
                )
                .into());
            }
        }
        let (by, mut notes) = (self.access.who(actor)?, Vec::new());
        let locks = tasks
            .iter()
            .map(|task| self.access.lock_task_first(&task.code, watch));
        let _locks = locks.collect::<Result<Vec<_>>>()?;
        for task in tasks.iter().rev() {
            self.end(&task.code, &by, &outcome, reason.as_ref())?;
            notes.extend(
                (task.code != *code).then(|| format!("Its subtask {} ended with it.", task.code)),
            );
            notes.extend(self.cleanup.clean_up(&task.code, ScanMode::Exact));
        }
        Ok(notes)
    }

    fn end(
        &self,
        code: &TaskCode,
        by: &Who,
        outcome: &Outcome,
        reason: Option<&String>,
    ) -> Result<Task> {
        self.log.record(code, by, |task| {
            task.require_open()?;
            task.require_idle(&Actor::Owner)?;
            let (head, target) = self.branches.tips_of(task)?;
            // A task that no longer shares history with its target can still be closed.
            let forked = || {
                task.fork
                    .clone()
                    .zip(head.clone())
                    .map(|(base, head)| CommitRange { base, head })
            };
            let range = self
                .merges
                .range_of(task, head.as_ref(), target.as_ref())
                .or_else(|error| forked().map(Some).ok_or(error))?;
            if let Some(range) = &range {
                self.git.keep(code, &[&range.head])?;
            }
            Ok(vec![Event::Ended(End {
                outcome: outcome.clone(),
                range,
                reason: reason.cloned(),
            })])
        })
    }
}
