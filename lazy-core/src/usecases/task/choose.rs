//! Finding the tasks that a person means: by a prefix, or with `--all`.

use std::cmp::Reverse;

use super::Tasks;
use crate::base::{Coded, Result, TaskCode, text};
use crate::ports::Rows;
use crate::task::{Action, Actor, Status, TaskRow};
use crate::view::BulkAction;

/// The tasks that `--all` stands for. Nothing that ends a task has an `--all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllTasks {
    /// Those in the backlog. A parked task would be sent back to its agent with nothing to do.
    ToStart,
    /// Those that are working. The waiting ones come first, or they would start as the others stop.
    ToStop,
    /// Those that are parked, unless they are in the queue, which has pinned their head and checks
    /// them itself.
    ToSyncOrCheck,
}

#[derive(Debug, thiserror::Error)]
#[error("More than one task starts with `{0}`: {codes}. Type more of the code.", codes = text::list(.1, 10))]
struct Ambiguous(TaskCode, Vec<TaskCode>);

impl Coded for Ambiguous {
    fn code(&self) -> &'static str {
        "ambiguous-task"
    }
}

#[doc(hidden)]
impl Tasks {
    /// The row of every task, oldest first. Nothing is read from git.
    pub fn rows(&self) -> Result<Vec<TaskRow>> {
        Ok(self.store.rows(Rows::All)?)
    }

    /// The one open task whose code starts with `prefix`, or if none does, the one ended task.
    pub fn with_prefix(&self, prefix: &TaskCode) -> Result<Option<TaskCode>> {
        let mut rows = self.rows()?;
        rows.retain(|row| row.code.as_str().starts_with(prefix.as_str()));
        if rows.iter().any(|row| row.status.is_open()) {
            rows.retain(|row| row.status.is_open());
        }
        let mut codes = Vec::from_iter(rows.into_iter().map(|row| row.code));
        match codes.len() {
            0 | 1 => Ok(codes.pop()),
            _ => Err(Ambiguous(prefix.clone(), codes).into()),
        }
    }

    /// The tasks of `which` that `actor` may direct, in the order in which to take them.
    pub fn all(&self, actor: &Actor, which: AllTasks) -> Result<Vec<TaskCode>> {
        actor.may(Action::Direct, None)?;
        self.turns.notice_deaths()?;
        let mut rows = self.store.rows(Rows::Open)?;
        rows.retain(|row| match which {
            AllTasks::ToStart => row.status == Status::Backlog,
            AllTasks::ToStop => {
                row.status == Status::Working
                    || row.answering > 0
                    || matches!(row.last_review, Some((_, None)))
            }
            AllTasks::ToSyncOrCheck => row.status == Status::Parked && row.in_queue.is_none(),
        });
        let mut chosen = Vec::new();
        for row in rows {
            if actor
                .may(Action::Direct, Some(&self.log.load(&row.code)?))
                .is_ok()
            {
                let depth = self.log.target_chain(row.target)?.len();
                chosen.push(((Reverse(row.waiting_since), depth), row.code));
            }
        }
        // A parent comes before its subtasks, so that they are synced with what it has just got.
        chosen.sort_by_key(|(order, _)| *order);
        Ok(chosen.into_iter().map(|(_, code)| code).collect())
    }

    /// `codes` in the order in which `action` can be done to them all: a subtask ends before its
    /// parent, and is reopened or synced after it.
    pub fn in_order_for(&self, action: BulkAction, codes: &[TaskCode]) -> Result<Vec<TaskCode>> {
        let step = match action {
            BulkAction::Close | BulkAction::Reject => -1,
            BulkAction::Reopen | BulkAction::Sync => 1,
            _ => return Ok(codes.to_vec()),
        };
        let mut chosen = Vec::new();
        for code in codes {
            let (mut depth, mut parent) = (0, self.log.load(code)?.parent);
            // An ended task's parent may since have been moved under it.
            let mut seen = vec![code.clone()];
            while let Some(above) = parent.filter(|above| !seen.contains(above)) {
                (depth, parent) = (depth + step, self.log.load(&above)?.parent);
                seen.push(above);
            }
            chosen.push((depth, code.clone()));
        }
        chosen.sort_by_key(|(depth, _)| *depth);
        Ok(chosen.into_iter().map(|(_, code)| code).collect())
    }
}
