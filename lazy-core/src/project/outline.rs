//! Reading a task's change and regions.

use super::Project;
use crate::base::{BranchName, Result, TaskCode, to_json};
use crate::diff::{Change, Digest, ObjectId};
use crate::ports::{PortError, Rows};
use crate::task::{CommitRange, Filed, Status, Task, TaskRow, WorkVersion};
use crate::view::{Outline, Regions, Source};
use crate::walkthrough::Walkthrough;

/// What a live view polls. While it stays the same, there is nothing to draw again.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct PollState {
    pub revision: u64,
    pub head: Option<ObjectId>,
    pub target: Option<ObjectId>,
}

#[doc(hidden)]
impl Project {
    /// The task's change as it is now, or as it was when the task ended.
    pub fn outline(&self, code: &TaskCode) -> Result<Outline> {
        self.outline_of(self.task(code)?, None)
    }

    /// The task's change between two given commits, so that a view stays still while it is read.
    pub fn outline_at(&self, code: &TaskCode, range: CommitRange) -> Result<Outline> {
        self.outline_of(self.task(code)?, Some(range))
    }

    /// Like [`Self::outline_at`], and still laid out by `walkthrough` once a later one is filed.
    pub fn outline_under(
        &self,
        code: &TaskCode,
        range: CommitRange,
        walkthrough: Option<Digest>,
    ) -> Result<Outline> {
        let mut task = self.task(code)?;
        let filed = task.walkthrough.take().zip(walkthrough);
        task.walkthrough = filed.map(|(filed, digest)| Filed { digest, ..filed });
        self.outline_of(task, Some(range))
    }

    /// The store's revision, and the two heads of `task`.
    pub fn poll_state(&self, task: Option<&TaskCode>) -> Result<PollState> {
        self.notice_deaths()?;
        let (head, target) = match task {
            Some(code) => self.tips_of(&self.task(code)?)?,
            None => (None, None),
        };
        Ok(PollState {
            revision: self.ports.store.revision()?,
            head,
            target,
        })
    }

    /// The tips of an open task's branch and of its target.
    pub(super) fn tips_of(&self, task: &Task) -> Result<(Option<ObjectId>, Option<ObjectId>)> {
        let Some(branch) = task.branch_name().filter(|_| task.status().is_open()) else {
            return Ok((None, None));
        };
        let mut tips = self.ports.git.tips(&[branch, &task.target])?;
        Ok((tips.remove(branch), tips.remove(&task.target)))
    }

    /// Where the task's change runs. For a branch that is gone, what lazy last saw stands in.
    pub(super) fn range_of(
        &self,
        task: &Task,
        head: Option<&ObjectId>,
        target: Option<&ObjectId>,
    ) -> Result<Option<CommitRange>> {
        if let Some(end) = &task.end {
            return Ok(end.range.clone());
        }
        let (head, tip) = (task.head_or_last_seen(head), target.or(task.fork.as_ref()));
        head.zip(tip)
            .map(|(head, tip)| self.range(&self.upstream(task, tip, head)?, head))
            .transpose()
    }

    pub(super) fn outline_of(
        &self,
        mut task: Task,
        pinned: Option<CommitRange>,
    ) -> Result<Outline> {
        let (branch_tip, target_tip) = self.tips_of(&task)?;
        let range = match pinned {
            Some(range) => Some(range),
            None => self.range_of(&task, branch_tip.as_ref(), target_tip.as_ref())?,
        };
        let ahead = range
            .as_ref()
            .filter(|range| range.base != range.head)
            .map(|range| &range.head);
        if let Some(subject) = self.better_goal(&task.brief.goal, task.branch_name(), ahead)? {
            task.brief.goal = subject;
        }
        let change = range
            .as_ref()
            .map(|range| self.change(range))
            .transpose()?
            .unwrap_or_default();
        let subtasks = self.ports.store.rows(Rows::SubtasksOf(&task.code))?;
        let regions = match (Source::of(&task, &subtasks), &task.walkthrough) {
            (Source::Walkthrough, Some(filed)) => {
                Regions::of_walkthrough(&task, &self.walkthrough(&filed.digest)?, &change)
            }
            (Source::Subtasks, _) => self.regions_of_subtasks(&task, &subtasks, &change)?,
            _ => Regions::none(&task),
        };
        let family = self.family(&task.code, subtasks)?;
        let head = branch_tip
            .as_ref()
            .or(range.as_ref().map(|range| &range.head));
        let last_commit = match head.filter(|_| task.latest_report().is_some()) {
            Some(head) => Some(WorkVersion {
                head: head.clone(),
                tree: self.tree_of(head)?,
            }),
            None => None,
        };
        Ok(Outline {
            task,
            range,
            branch_tip,
            target_tip,
            last_commit,
            change,
            regions,
            family,
        })
    }

    /// A branch that was linked before its first commit has only its name as a goal. Once it has
    /// commits, the last one's subject stands in, as it would have for a later link.
    pub(super) fn better_goal(
        &self,
        goal: &str,
        branch: Option<&BranchName>,
        head: Option<&ObjectId>,
    ) -> Result<Option<String>> {
        let is_unnamed = branch.is_some_and(|branch| branch.as_str() == goal);
        let Some(head) = head.filter(|_| is_unnamed) else {
            return Ok(None);
        };
        let subject: String =
            self.cached("subject", head, || Ok(self.ports.git.subject(head)?))?;
        Ok(Some(subject).filter(|subject| !subject.is_empty()))
    }

    /// `task`, and all that were accepted into it at any depth. `subtasks` are its own.
    pub(super) fn family(
        &self,
        task: &TaskCode,
        mut subtasks: Vec<TaskRow>,
    ) -> Result<Vec<TaskCode>> {
        let mut family = vec![task.clone()];
        while let Some(row) = subtasks.pop() {
            if row.status == Status::Accepted && !family.contains(&row.code) {
                subtasks.extend(self.ports.store.rows(Rows::SubtasksOf(&row.code))?);
                family.push(row.code);
            }
        }
        Ok(family)
    }

    fn regions_of_subtasks(
        &self,
        task: &Task,
        subtasks: &[TaskRow],
        change: &Change,
    ) -> Result<Regions> {
        let mut accepted: Vec<&TaskRow> = subtasks
            .iter()
            .filter(|row| row.status == Status::Accepted)
            .collect();
        accepted.sort_by_key(|row| row.ended_at);
        let landing = |row: &&TaskRow| match (&row.landed, &row.range) {
            (Some(landed), _) => Some((landed.onto.clone(), landed.commit.clone())),
            (None, range) => range.clone().map(|range| (range.base, range.head)),
        };
        let (rows, pairs): (Vec<&TaskRow>, Vec<_>) = accepted
            .iter()
            .filter_map(|row| Some((*row, landing(row)?)))
            .unzip();
        let paths: Vec<_> = self.cached("landed", &pairs, || {
            Ok(self.ports.git.changed_paths(&pairs)?)
        })?;
        let landed: Vec<_> = rows.into_iter().zip(paths).collect();
        Ok(Regions::of_subtasks(task, subtasks, &landed, change))
    }

    pub(super) fn walkthrough(&self, digest: &Digest) -> Result<Walkthrough> {
        serde_json::from_slice(&self.ports.store.blob(digest)?).map_err(|error| {
            let message = format!(
                "The stored walkthrough cannot be read ({error}). Have the agent file it again."
            );
            PortError::new("store-damaged", message).into()
        })
    }

    pub(super) fn store_walkthrough(&self, walkthrough: &Walkthrough) -> Result<Digest> {
        let bytes = to_json(walkthrough);
        let digest = Digest::of(&bytes);
        self.ports.store.put_blob(&digest, &bytes)?;
        Ok(digest)
    }
}
