//! Creating a task from an existing branch, and finding the task of the current checkout.

use super::Tasks;
use crate::base::{BranchName, Result, TaskCode};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Checkout, Rows, Upstream};
use crate::services::{CreateError, LockKey};
use crate::task::{
    Action, Actor, Branch, Brief, Event, Reviewer, Task, TaskRow, Who, required_text,
};

/// What [`Tasks::link`] makes a task from. The default is the branch that is checked out where the
/// project was opened.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NewLink {
    /// `None` for the branch that is checked out here.
    pub(crate) branch: Option<BranchName>,
    pub(crate) code: Option<TaskCode>,
    pub(crate) goal: Option<String>,
    /// A task's code, or a branch.
    pub(crate) parent: Option<String>,
}

impl NewLink {
    /// Links this branch, which need not be checked out.
    pub fn with_branch(self, branch: BranchName) -> Self {
        Self {
            branch: Some(branch),
            ..self
        }
    }

    /// Gives the task this code, which must be free. Otherwise one is made from the branch's name.
    pub fn with_code(self, code: TaskCode) -> Self {
        Self {
            code: Some(code),
            ..self
        }
    }

    /// Gives the task this goal. Otherwise it is the subject of the branch's last commit.
    pub fn with_goal(self, goal: impl Into<String>) -> Self {
        Self {
            goal: Some(goal.into()),
            ..self
        }
    }

    /// Lands it on this task's branch, as a subtask, or on this branch. Otherwise it lands on the
    /// default branch.
    pub fn with_parent(self, parent: impl Into<String>) -> Self {
        Self {
            parent: Some(parent.into()),
            ..self
        }
    }
}

impl Tasks {
    /// Creates a task from an existing branch, and returns its code. lazy never deletes that branch.
    pub fn link(&self, actor: &Actor, new: NewLink) -> Result<TaskCode> {
        actor.may(Action::Direct, None)?;
        let _lock = self.locks.lock(LockKey::Link)?;
        let branch = match new.branch.clone() {
            Some(branch) => branch,
            None => self.branch_here()?,
        };
        match self.log.open_row_on(&branch)? {
            Some(row) => Err(CreateError::Linked(branch, row.code).into()),
            None => Ok(self
                .link_branch(&self.access.who(actor)?, branch, new)?
                .code),
        }
    }
}

#[doc(hidden)]
impl Tasks {
    /// The open task of the checkout that the project was opened in.
    pub fn task_here(&self) -> Result<Option<TaskCode>> {
        let Some(here) = self.checkout_here()? else {
            return Ok(None);
        };
        let rows = self.store.rows(Rows::Open)?;
        let holds = |row: &&TaskRow| row.branch.as_ref().is_some_and(|branch| here.holds(branch));
        let made = rows
            .iter()
            .find(|row| row.worktree.as_ref() == Some(&here.path));
        Ok(made
            .or_else(|| rows.iter().find(holds))
            .map(|row| row.code.clone()))
    }

    /// Like [`Self::task_here`], for an agent that is about to write: if the branch has no open
    /// task, one is created, unless the branch is a target.
    pub fn task_here_or_link(&self) -> Result<TaskCode> {
        let _lock = self.locks.lock(LockKey::Link)?;
        if let Some(code) = self.task_here()? {
            return Ok(code);
        }
        let branch = self.branch_here()?;
        if self
            .store
            .rows(Rows::Open)?
            .iter()
            .any(|row| row.target == branch)
        {
            return Err(CreateError::IsTarget(branch).into());
        }
        Ok(self
            .link_branch(&Who::Lazy, branch, NewLink::default())?
            .code)
    }

    fn checkout_here(&self) -> Result<Option<Checkout>> {
        let here = self.worktrees.here();
        let mut checkouts = self.worktrees.list()?.into_iter();
        Ok(checkouts.find(|checkout| Some(checkout.path.as_path()) == here && !checkout.bare))
    }

    fn branch_here(&self) -> Result<BranchName> {
        Ok(self
            .checkout_here()?
            .and_then(|here| here.branch)
            .ok_or(CreateError::NoBranchHere)?)
    }

    fn link_branch(&self, by: &Who, branch: BranchName, new: NewLink) -> Result<Task> {
        let git = &self.git;
        let (parent, target) = self.branches.target_of(new.parent.as_deref())?;
        if self.log.target_chain(target.clone())?.contains(&branch) {
            return Err(match new.parent {
                Some(_) => CreateError::Cycle(target).into(),
                None => CreateError::IsTarget(branch).into(),
            });
        }
        let head = self.branches.require_tip(&branch)?;
        if let Some(parent) = &parent {
            self.branches.ensure_branch(parent)?;
        }
        let tip = self.branches.require_tip(&target)?;
        let taken_in = self.squashed_from(&branch, &target, &tip)?;
        let upstream = Upstream {
            absorbed: taken_in.clone(),
            ..Upstream::at(tip)
        };
        let fork = self.merges.fork_point(&upstream, &head)?;
        let incoming = self
            .merges
            .upstream_of((&target, &upstream.tip), (&branch, &head), taken_in.clone())?
            .incoming;
        let subject = if fork == head || incoming.as_ref() == Some(&head) {
            String::new()
        } else {
            git.subject(&head)?
        };
        let fallback = if subject.trim().is_empty() {
            branch.to_string()
        } else {
            subject
        };
        let brief = Brief {
            goal: required_text("goal", &new.goal.unwrap_or(fallback))?,
            ..Brief::default()
        };
        let wanted = new
            .code
            .clone()
            .unwrap_or_else(|| TaskCode::suggest(branch.as_str().trim_start_matches("lazy/")));
        let events = [
            Event::Created {
                brief,
                parent,
                target,
                reviewer: Reviewer::Human,
            },
            Event::Branched {
                branch: Branch {
                    name: branch,
                    made: false,
                },
                fork,
                taken_in,
            },
            Event::HeadSeen(head.clone()),
        ];
        self.under_free_code(&wanted, new.code.is_some(), |code| {
            if self.log.find(code)?.is_none() {
                git.keep(code, &[&head])?;
            }
            self.begin(by, code, &events)
        })
    }

    /// The head that an earlier task on `branch` squashed into `target`, and the squash commit, if
    /// the target still has it.
    fn squashed_from(
        &self,
        branch: &BranchName,
        target: &BranchName,
        tip: &ObjectId,
    ) -> Result<Vec<ObjectId>> {
        let rows = self.store.rows(Rows::OnBranch(branch))?.into_iter();
        let mut landings = rows
            .filter(|row| row.target == *target)
            .filter_map(|row| row.landed.zip(row.range));
        Ok(match landings.next_back() {
            Some((landed, range))
                if landed.style == MergeStyle::Squash
                    && self.git.is_ancestor(&landed.commit, tip)? =>
            {
                vec![range.head, landed.commit]
            }
            _ => Vec::new(),
        })
    }
}
