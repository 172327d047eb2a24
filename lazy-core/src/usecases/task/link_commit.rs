//! Creating a task, and a branch for it, from a commit that was fetched.

use super::{NewLink, Tasks};
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::ports::Upstream;
use crate::services::CreateError;
use crate::task::{Branch, Brief, Event, Reviewer, Task, Who, required_text};

impl Tasks {
    /// The task has the event `origin` from its start, so no command ever sees it without. Its code
    /// is `wanted` or a variant of that, unless `new` has one.
    pub(crate) fn link_commit(
        &self,
        by: &Who,
        head: &ObjectId,
        wanted: TaskCode,
        new: NewLink,
        origin: Event,
    ) -> Result<Task> {
        let (parent, target) = self.branches.target_of(new.parent.as_deref())?;
        if let Some(parent) = &parent {
            self.branches.ensure_branch(parent)?;
        }
        let upstream = Upstream::at(self.branches.require_tip(&target)?);
        let fork = self.merges.fork_point(&upstream, head)?;
        let brief = Brief {
            goal: required_text("goal", new.goal.as_deref().unwrap_or(wanted.as_str()))?,
            ..Brief::default()
        };
        self.under_free_code(
            new.code.as_ref().unwrap_or(&wanted),
            new.code.is_some(),
            |code| {
                if self.log.find(code)?.is_some() {
                    return Err(CreateError::CodeTaken(code.clone()).into());
                }
                let name = self.branches.new_branch_name(code)?;
                match self.branches.tip(&name)? {
                    None => self.git.create_branch(&name, head)?,
                    // A command that was interrupted here has left it.
                    Some(tip) if tip == *head && self.log.open_row_on(&name)?.is_none() => {}
                    Some(_) => return Err(CreateError::BranchTaken(name).into()),
                }
                self.git.keep(code, &[head, &fork])?;
                let events = [
                    Event::Created {
                        brief: brief.clone(),
                        parent: parent.clone(),
                        target: target.clone(),
                        reviewer: Reviewer::Human,
                    },
                    Event::Branched {
                        branch: Branch { name, made: true },
                        fork: fork.clone(),
                        taken_in: Vec::new(),
                    },
                    Event::HeadSeen(head.clone()),
                    origin.clone(),
                ];
                self.begin(by, code, &events)
            },
        )
    }
}
