//! Whether a task's head is the unfinished work of a failed or interrupted turn.

use std::collections::BTreeMap;

use crate::accept::UnfinishedTurn;
use crate::base::Result;
use crate::diff::ObjectId;
use crate::services::Merges;
use crate::task::Task;
use crate::view::Outline;

impl Merges {
    /// The task's last turn, if it did not finish and nothing has been committed since. Merging the
    /// target and rebasing do not count as commits.
    pub(crate) fn unfinished_turn(&self, outline: &Outline) -> Result<Option<UnfinishedTurn>> {
        let (head, target) = (outline.branch_tip.as_ref(), outline.target_tip.as_ref());
        self.unfinished_turn_at(&outline.task, head, target)
    }

    /// Whether someone has committed since the task's last turn failed or was interrupted.
    pub(crate) fn is_taken_over(
        &self,
        task: &Task,
        head: Option<&ObjectId>,
        target: Option<&ObjectId>,
    ) -> Result<bool> {
        Ok(task.was_cut_short()
            && task.head_after_turn.is_some()
            && head.is_some()
            && self.unfinished_turn_at(task, head, target)?.is_none())
    }

    /// Like [`Self::unfinished_turn`], given the tips of the task's branch and of its target.
    fn unfinished_turn_at(
        &self,
        task: &Task,
        head: Option<&ObjectId>,
        target: Option<&ObjectId>,
    ) -> Result<Option<UnfinishedTurn>> {
        let number = task.turns.len();
        let ending = task.last_turn_that_counts().and_then(|turn| turn.ending);
        let (Some(ending), Some(then), Some(now)) = (
            ending.filter(|ending| ending.is_abnormal()),
            &task.head_after_turn,
            head,
        ) else {
            return Ok(None);
        };
        let mut earlier = task.absorbed();
        earlier.extend(target.into_iter().chain([then]).cloned());
        let continued = now != then
            && self.objects.cached("continued", (now, &earlier), || {
                let git = &self.git;
                let mut commits = git.commits(std::slice::from_ref(now), &earlier)?;
                commits.retain(|commit| commit.parents.len() < 2);
                let left =
                    git.commits(std::slice::from_ref(then), &earlier[..earlier.len() - 1])?;
                let left: BTreeMap<_, _> = (left.iter())
                    .map(|old| ((old.authored, &old.subject), &old.parents))
                    .collect();
                // A rebase changes a commit's parents; an amend does not.
                Ok(commits.iter().any(|new| {
                    let old = left.get(&(new.authored, &new.subject));
                    old.is_none_or(|parents| **parents == new.parents)
                }))
            })?;
        Ok((!continued).then_some(UnfinishedTurn { number, ending }))
    }
}
