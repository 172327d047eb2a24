//! Reopening a rejected or closed task, with the contents of its worktree.

use super::Tasks;
use super::close::CloseError;
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::ports::Checkout;
use crate::services::{CreateError, TaskError, Watch, handed_up, where_kept};
use crate::task::{Action, Actor, Branch, Event, Restoring, Status, Task, Who};

impl Tasks {
    /// Reopens a rejected or closed task, with its branch and its uncommitted work, and returns
    /// notes for the user. Only a person can.
    pub fn reopen(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Vec<String>> {
        actor.may(Action::Decide, Some(&self.access.task(code)?))?;
        let _lock = self.access.lock_task(code, watch)?;
        let task = self.log.load(code)?;
        let head = match (task.status(), &task.end) {
            (Status::Accepted, _) => return Err(TaskError::Accepted(task.code).into()),
            (_, Some(end)) => end.range.as_ref().map(|range| &range.head),
            (_, None) => return Err(CloseError::NotEnded(task.code).into()),
        };
        let mut events = self.reopening(&task)?;
        let mut unmoved = true;
        if let Some((branch, head)) = task.branch_name().zip(head) {
            if let Some(row) = self.log.open_row_on(branch)? {
                return Err(CreateError::Linked(branch.clone(), row.code).into());
            }
            match self.branches.tip(branch)? {
                Some(tip) => unmoved = tip == *head,
                None => events.extend(self.recreate_branch(&task, head)?),
            }
        }
        let unfinished = task.kept.as_ref().is_some_and(|kept| kept.unfinished);
        let checkouts = self.worktrees.list()?;
        let fits = unmoved && !unfinished && Checkout::of(&task, &checkouts).is_none();
        let onto = head.filter(|_| fits && task.kept.is_some()).cloned();
        let mut notes = Vec::new();
        if onto.is_none() {
            notes.extend(where_kept(&task).map(|note| match unfinished {
                true => format!("{note}\nThat work was not restored, because it was part of an unfinished merge or rebase. Start the merge or rebase again."),
                false => note,
            }));
        }
        let restores = onto.is_some() || head.is_some() && !self.worktrees.trash(code).is_empty();
        events.extend(restores.then_some(Event::Restoring(Restoring { onto })));
        let task = self
            .log
            .record(code, &self.access.who(actor)?, |_| Ok(events.clone()))?;
        // The parent's branch may have been recreated under another name.
        let parent = task.parent.as_ref().map(|parent| self.log.load(parent));
        if let Some(parent) = parent.transpose()?.filter(|parent| parent.branch.is_some()) {
            self.branches.follow_branch(&parent)?;
        }
        notes.extend(self.checkouts.finish_reopen(code));
        if restores && self.log.load(code)?.restoring.is_none() {
            let set_up = self.checkouts.ensure_worktree(code, watch);
            notes.extend(set_up.err().map(|error| error.to_string()));
        }
        Ok(notes)
    }

    /// Returns an event if the branch needs another name, because the old name now clashes with
    /// another branch.
    fn recreate_branch(&self, task: &Task, head: &ObjectId) -> Result<Option<Event>> {
        let old = task.require_branch()?;
        let name = match *old == task.code.branch() {
            true => self.branches.new_branch_name(&task.code)?,
            false => old.clone(),
        };
        // An interrupted reopen may already have created the branch.
        if self.branches.tip(&name)?.as_ref() != Some(head) {
            self.git.create_branch(&name, head)?;
        }
        let fork = task.fork.clone().filter(|_| name != *old);
        Ok(fork.map(|fork| Event::Branched {
            branch: Branch { name, made: true },
            fork,
            taken_in: task.taken_in.clone(),
        }))
    }

    /// The events that reopen `task`, and move it past any parents that have been accepted since.
    fn reopening(&self, task: &Task) -> Result<Vec<Event>> {
        let (mut task, mut events) = (task.clone(), vec![Event::Reopened]);
        while let Some(parent) = task
            .parent
            .as_ref()
            .map(|parent| self.log.load(parent))
            .transpose()?
        {
            if parent.status() != Status::Accepted {
                parent.require_open()?;
                break;
            }
            events.push(handed_up(&task, &parent));
            self.log
                .stamp(&Who::Lazy, events[events.len() - 1..].to_vec())
                .iter()
                .for_each(|record| task.apply(record));
        }
        Ok(events)
    }
}
