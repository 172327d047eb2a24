//! Ending a task unmerged.

use super::Tasks;
use crate::base::{Coded, Result, TaskCode, text};
use crate::ports::{Rows, ScanMode};
use crate::services::{TaskError, Watch};
use crate::task::{
    Action, Actor, CommitRange, End, Event, Outcome, Status, Task, Who, optional_text,
};

/// How to end a task.
#[derive(Clone, Debug, Default)]
pub struct Closing {
    /// Whether it is rejected, rather than closed.
    pub reject: bool,
    pub reason: Option<String>,
    pub with_subtasks: bool,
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
}

#[doc(hidden)]
impl Tasks {
    /// Ends a task unmerged, keeping all of its work. Returns notes for the user.
    pub fn close(
        &self,
        actor: &Actor,
        code: &TaskCode,
        closing: &Closing,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        let task = self.access.task_for(
            actor,
            if closing.reject {
                Action::Decide
            } else {
                Action::End
            },
            code,
        )?;
        let reason = optional_text("reason", closing.reason.as_deref())?;
        // The task and its open subtasks, parents first.
        let mut tasks = vec![task];
        for at in 0.. {
            let Some(task) = tasks.get(at) else { break };
            if task.status() == Status::Working {
                return Err(TaskError::Working(task.code.clone()).into());
            }
            let subtasks = self.store.rows(Rows::SubtasksOf(&task.code))?;
            for row in subtasks.iter().filter(|row| row.status.is_open()) {
                tasks.push(self.access.task(&row.code)?);
            }
            if tasks.len() > 1 && !closing.with_subtasks {
                return Err(CloseError::OpenSubtasks(
                    code.clone(),
                    tasks.drain(1..).map(|task| task.code).collect(),
                )
                .into());
            }
        }
        let (by, mut notes) = (self.access.who(actor)?, Vec::new());
        let outcome = if closing.reject {
            Outcome::Rejected
        } else {
            Outcome::Closed
        };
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
