//! Reading a task's change and regions.

mod comments;
mod marks;
mod outcomes;
mod partial;
mod partial_marks;
mod shown;
mod textconv;
mod withdrawn;

use std::sync::Arc;

use crate::base::{BranchName, Result, TaskCode};
use crate::diff::{Change, ObjectId};
use crate::ports::{Converters, Git, Rows, Store};
use crate::services::{Branches, Merges, Objects, TaskLog};
use crate::task::{CommitRange, Status, Task, TaskRow, WorkVersion};
use crate::view::{Outline, Regions, Source};

pub use comments::LineRange;
pub use marks::ReadMarks;
pub(crate) use shown::{NotShown, require_same_files};

/// Builds a task's change, with its regions, comments and read marks.
pub(crate) struct Changes {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) converters: Arc<dyn Converters>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) merges: Arc<Merges>,
}

/// A task and the commits of its change, before the change's files are listed.
#[derive(Clone)]
pub(crate) struct TaskRange {
    pub task: Task,
    range: Option<CommitRange>,
    branch_tip: Option<ObjectId>,
    target_tip: Option<ObjectId>,
    subtasks: Vec<TaskRow>,
    family: Vec<TaskCode>,
}

impl Changes {
    pub(crate) fn outline_of(&self, task: Task, pinned: Option<CommitRange>) -> Result<Outline> {
        self.outline_from(self.task_range(task, pinned)?)
    }

    pub(crate) fn task_range(&self, task: Task, pinned: Option<CommitRange>) -> Result<TaskRange> {
        let (branch_tip, target_tip) = self.branches.tips_of(&task)?;
        let range = match pinned {
            Some(range) => Some(range),
            None => self
                .merges
                .range_of(&task, branch_tip.as_ref(), target_tip.as_ref())?,
        };
        let subtasks = self.store.rows(Rows::SubtasksOf(&task.code))?;
        Ok(TaskRange {
            family: self.log.family(&task.code, subtasks.clone())?,
            task,
            range,
            branch_tip,
            target_tip,
            subtasks,
        })
    }

    pub(crate) fn outline_from(&self, start: TaskRange) -> Result<Outline> {
        let TaskRange {
            mut task,
            range,
            branch_tip,
            target_tip,
            subtasks,
            family,
        } = start;
        let ahead = range
            .as_ref()
            .filter(|range| range.base != range.head)
            .map(|range| &range.head);
        if let Some(subject) = self.better_goal(&task.brief.goal, task.branch_name(), ahead)? {
            task.brief.goal = subject;
        }
        let change = range
            .as_ref()
            .map(|range| self.objects.change(range))
            .transpose()?
            .unwrap_or_default();
        let regions = match (Source::of(&task, &subtasks), &task.walkthrough) {
            (Source::Walkthrough, Some(filed)) => {
                Regions::of_walkthrough(&task, &self.log.walkthrough(&filed.digest)?, &change)
            }
            (Source::Subtasks, _) => self.regions_of_subtasks(&task, &subtasks, &change)?,
            _ => Regions::none(&task),
        };
        let head = branch_tip
            .as_ref()
            .or(range.as_ref().map(|range| &range.head));
        let last_commit = match head.filter(|_| task.latest_report().is_some()) {
            Some(head) => Some(WorkVersion {
                head: head.clone(),
                tree: self.objects.tree_of(head)?,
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
            folds: None,
            regions,
            family,
            partial: None,
        })
    }

    /// A branch that was linked before its first commit has only its name as a goal. Once it has
    /// commits, the last commit's subject is used instead, as it would be if the branch were linked
    /// now.
    pub(crate) fn better_goal(
        &self,
        goal: &str,
        branch: Option<&BranchName>,
        head: Option<&ObjectId>,
    ) -> Result<Option<String>> {
        let is_unnamed = branch.is_some_and(|branch| branch.as_str() == goal);
        let Some(head) = head.filter(|_| is_unnamed) else {
            return Ok(None);
        };
        let subject: String = self
            .objects
            .cached("subject", head, || Ok(self.git.subject(head)?))?;
        Ok(Some(subject).filter(|subject| !subject.is_empty()))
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
        let paths: Vec<_> = self
            .objects
            .cached("landed", &pairs, || Ok(self.git.changed_paths(&pairs)?))?;
        let landed: Vec<_> = rows.into_iter().zip(paths).collect();
        Ok(Regions::of_subtasks(task, subtasks, &landed, change))
    }
}
