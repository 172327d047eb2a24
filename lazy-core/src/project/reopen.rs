//! Bringing back a rejected or closed task, with all that its worktree held.

use super::landing::handed_up;
use super::{CloseError, CreateError, Project, TaskError, Watch};
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::ports::{Checkout, Reopened};
use crate::task::{Action, Actor, Branch, Event, Restoring, Status, Task, Who};

#[doc(hidden)]
impl Project {
    /// Brings a rejected or closed task back, with its branch and its uncommitted work. Returns
    /// what to tell a person.
    pub fn reopen(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Vec<String>> {
        actor.may(Action::Decide, Some(&self.task(code)?))?;
        let _lock = self.lock_task(code, watch)?;
        let task = self.load(code)?;
        let head = match (task.status(), &task.end) {
            (Status::Accepted, _) => return Err(TaskError::Accepted(task.code).into()),
            (_, Some(end)) => end.range.as_ref().map(|range| &range.head),
            (_, None) => return Err(CloseError::NotEnded(task.code).into()),
        };
        let mut events = self.reopening(&task)?;
        let mut unmoved = true;
        if let Some((branch, head)) = task.branch_name().zip(head) {
            if let Some(row) = self.open_row_on(branch)? {
                return Err(CreateError::Linked(branch.clone(), row.code).into());
            }
            match self.tip(branch)? {
                Some(tip) => unmoved = tip == *head,
                None => events.extend(self.recreate_branch(&task, head)?),
            }
        }
        let unfinished = task.kept.as_ref().is_some_and(|kept| kept.unfinished);
        let checkouts = self.ports.worktrees.list()?;
        let fits = unmoved && !unfinished && Checkout::of(&task, &checkouts).is_none();
        let onto = head.filter(|_| fits && task.kept.is_some()).cloned();
        let mut notes = Vec::new();
        if onto.is_none() {
            notes.extend(where_kept(&task).map(|note| match unfinished {
                true => format!("{note}\nIt is not put back, since it was half of a merge or a rebase, which has to be begun again."),
                false => note,
            }));
        }
        let restores =
            onto.is_some() || head.is_some() && !self.ports.worktrees.trash(code).is_empty();
        events.extend(restores.then_some(Event::Restoring(Restoring { onto })));
        let task = self.record(code, &self.who(actor)?, |_| Ok(events.clone()))?;
        // The parent's branch may have come back under another name.
        let parent = task.parent.as_ref().map(|parent| self.load(parent));
        if let Some(parent) = parent.transpose()?.filter(|parent| parent.branch.is_some()) {
            self.follow_branch(&parent)?;
        }
        notes.extend(self.finish_reopen(code));
        if restores && self.load(code)?.restoring.is_none() {
            let set_up = self.ensure_worktree(code, watch);
            notes.extend(set_up.err().map(|error| error.to_string()));
        }
        Ok(notes)
    }

    /// Returns an event if the branch needs another name, since git has no room for the old one now.
    fn recreate_branch(&self, task: &Task, head: &ObjectId) -> Result<Option<Event>> {
        let old = task.require_branch()?;
        let name = match *old == task.code.branch() {
            true => self.new_branch_name(&task.code)?,
            false => old.clone(),
        };
        // A reopen that was cut short may have made it.
        if self.tip(&name)?.as_ref() != Some(head) {
            self.ports.git.create_branch(&name, head)?;
        }
        let fork = task.fork.clone().filter(|_| name != *old);
        Ok(fork.map(|fork| Event::Branched {
            branch: Branch { name, made: true },
            fork,
            taken_in: task.taken_in.clone(),
        }))
    }

    /// Like [`Self::restore_worktree`], but a failure is a note, and the next command tries again.
    pub(super) fn finish_reopen(&self, code: &TaskCode) -> Vec<String> {
        self.restore_worktree(code).unwrap_or_else(|error| {
            vec![format!("Task {code} is reopened, but its files could not be put back. The next lazy command tries again.\n{error}")]
        })
    }

    /// Gives a reopened task its files back, unless it has them. Returns what to tell a person.
    /// The caller holds the task's lock.
    pub(super) fn restore_worktree(&self, code: &TaskCode) -> Result<Vec<String>> {
        let task = self.load(code)?;
        let Some(Restoring { onto }) = &task.restoring else {
            return Ok(Vec::new());
        };
        let (worktrees, tip) = (&self.ports.worktrees, self.tip(task.require_branch()?)?);
        let kept = task
            .kept
            .as_ref()
            .filter(|_| onto.is_some() && *onto == tip);
        let checkouts = worktrees.list()?;
        let config = self.settings_in(&checkouts, Some(&task.target))?.config;
        let (made, path) =
            self.make_worktree(&task, &checkouts, &config, Some(Reopened { kept }))?;
        let (mut notes, is_own) = (Vec::new(), made.worktree.as_ref() == Some(&path));
        let left = match is_own {
            true => worktrees.restore_trash(code, &path)?,
            false => worktrees.trash(code),
        };
        if is_own && kept.is_some() {
            notes.push(format!("Its uncommitted work is back in {path}"));
        } else {
            notes.extend(where_kept(&task).filter(|_| onto.is_some()));
            notes.extend(
                is_own.then(|| format!("Its ignored and untracked files are back in {path}")),
            );
        }
        notes.extend(left.iter().map(|folder| match is_own {
            true => format!("Files whose place was taken are still in {folder}"),
            false => format!("Its ignored and untracked files are still in {folder}"),
        }));
        self.note(code, Event::Restored)?;
        Ok(notes)
    }

    /// The events that reopen `task`, and move it past any parents that have been accepted since.
    fn reopening(&self, task: &Task) -> Result<Vec<Event>> {
        let (mut task, mut events) = (task.clone(), vec![Event::Reopened]);
        while let Some(parent) = task
            .parent
            .as_ref()
            .map(|parent| self.load(parent))
            .transpose()?
        {
            if parent.status() != Status::Accepted {
                parent.require_open()?;
                break;
            }
            events.push(handed_up(&task, &parent));
            self.stamp(&Who::Lazy, events[events.len() - 1..].to_vec())
                .iter()
                .for_each(|record| task.apply(record));
        }
        Ok(events)
    }
}

fn where_kept(task: &Task) -> Option<String> {
    let (code, commit) = (&task.code, &task.kept.as_ref()?.commit);
    Some(format!(
        "Its uncommitted work is kept as refs/lazy/{code}/{commit}"
    ))
}
