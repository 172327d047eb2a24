//! The part of the view model that is promised to embedders.

use super::{InboxRow, JumpLinks, ReportHistory, Review, TaskConflict, json};
use crate::base::{BranchName, RepoPath, TaskCode};
use crate::diff::ObjectId;
use crate::report::Section;
use crate::task::{Behind, Status};
use crate::walkthrough::Region;
use crate::wording::Verdict;

/// A row of [`Project::list`](crate::Project::list).
#[derive(Clone, Debug)]
pub struct TaskSummary(pub(crate) InboxRow);

impl TaskSummary {
    /// The task's code.
    pub fn code(&self) -> &TaskCode {
        &self.0.task.code
    }

    /// What the task is to do.
    pub fn goal(&self) -> &str {
        &self.0.task.goal
    }

    /// Where the task stands.
    pub fn status(&self) -> Status {
        self.0.task.status
    }

    /// What the task needs next.
    pub fn next_step(&self) -> super::NextStep {
        self.0.next_step()
    }

    /// The open tasks that it will conflict with.
    pub fn conflicts_with(&self) -> &[TaskConflict] {
        &self.0.conflicts_with
    }

    /// How far its target is behind its upstream branch, as last fetched.
    pub fn behind(&self) -> Option<&Behind> {
        self.0.behind.as_ref()
    }

    /// Its pull request, as of the last publish or pull.
    pub fn pull_request(&self) -> Option<&crate::task::PullSummary> {
        self.0.task.pull_request.as_ref()
    }

    /// Whether the check passed on the tree that would land, if it has run on that tree.
    pub fn check_passed(&self) -> Option<bool> {
        self.0.check_passed()
    }

    /// The time, tokens and cost of its turns, reviews and questions.
    pub fn spending(&self) -> crate::task::Spending {
        self.0.task.spending
    }
}

/// What [`Project::show`](crate::Project::show) tells of a task.
#[derive(Clone, Debug)]
pub struct TaskDetails {
    pub(crate) review: Review,
    pub(crate) links: JumpLinks,
}

impl TaskDetails {
    /// Its pull request, as of the last publish or pull.
    pub fn pull_request(&self) -> Option<crate::task::PullSummary> {
        Some(self.review.outline.task.pull_request.as_ref()?.summary())
    }

    /// The task's code.
    pub fn code(&self) -> &TaskCode {
        &self.review.outline.task.code
    }

    /// What the task is to do.
    pub fn goal(&self) -> &str {
        &self.review.outline.task.brief.goal
    }

    /// Where the task stands.
    pub fn status(&self) -> Status {
        self.review.outline.task.status()
    }

    /// The branch that it lands on.
    pub fn target(&self) -> &BranchName {
        &self.review.outline.task.target
    }

    /// The commit that these details describe. Pass it to
    /// [`AcceptOptions::with_head`](crate::AcceptOptions::with_head), so that no other lands.
    pub fn head(&self) -> Option<&str> {
        self.review.outline.head().map(ObjectId::as_str)
    }

    /// The sections of the latest report, in reading order. There are none without a report.
    pub fn sections(&self) -> Vec<Section> {
        let sections = ReportHistory::of(&self.review.outline.task)
            .report
            .into_iter()
            .flat_map(|report| report.sections);
        sections
            .map(|section| Section::new(section.kind, section.body))
            .collect()
    }

    /// The changed files, in walkthrough order.
    pub fn files(&self) -> Vec<&RepoPath> {
        let outline = &self.review.outline;
        outline
            .order()
            .into_iter()
            .map(|file| &outline.entry(file).path)
            .collect()
    }

    /// The changed files, shared out by the walkthrough or else by the accepted subtasks. There are
    /// no regions without either.
    pub fn regions(&self) -> Vec<Region> {
        let outline = &self.review.outline;
        let path = |&file: &usize| outline.entry(file).path.clone();
        let regions = outline.regions.list.iter().map(|region| Region {
            id: region.id.clone(),
            title: region.title.clone(),
            tier: region.tier,
            files: region.files.iter().map(path).collect(),
        });
        regions.collect()
    }

    /// The hunks that the person read, and that the agent has since taken back.
    pub fn withdrawn(&self) -> &[super::WithdrawnHunk] {
        &self.review.reading.withdrawn
    }

    /// The protected files whose change needs [approval](crate::Reviews::approve_file).
    pub fn unapproved_files(&self) -> Vec<&RepoPath> {
        let files = self.review.protected.iter();
        let pending = files.filter(|file| file.approved_by.is_none());
        pending.map(|file| file.path()).collect()
    }

    /// The files to which the task adds credentials that are not
    /// [approved](crate::Reviews::approve_secrets).
    pub fn unapproved_secrets(&self) -> Vec<&RepoPath> {
        let files = self.review.secrets.iter();
        let pending = files.filter(|file| file.approved_by.is_none());
        pending.map(|file| &file.path).collect()
    }

    /// The open tasks that it will conflict with.
    pub fn conflicts_with(&self) -> &[TaskConflict] {
        &self.review.conflicts_with
    }

    /// How far its target is behind its upstream branch, as last fetched.
    pub fn behind(&self) -> Option<&Behind> {
        self.review.behind.as_ref()
    }

    /// The task that it undoes, if it is a [revert](crate::Tasks::revert).
    pub fn reverts(&self) -> Option<&TaskCode> {
        self.review.outline.task.reverts.as_ref()
    }

    /// Its reviews by an agent and the answers to its questions, oldest first.
    pub fn consultations(&self) -> &[crate::task::Consultation] {
        &self.review.outline.task.consultations
    }

    /// The time, tokens and cost of its turns, reviews and questions.
    pub fn spending(&self) -> crate::task::Spending {
        self.review.outline.task.spending()
    }

    /// The tasks that were made to undo it, oldest first, whether or not they landed.
    pub fn reverted_by(&self) -> &[TaskCode] {
        &self.review.outline.task.reverted_by
    }

    /// What an accept would be refused for before its check runs, and what it would point out.
    pub fn verdict(&self) -> &Verdict {
        &self.review.verdict
    }
}

/// The same JSON as `lazy show --json`.
impl serde::Serialize for TaskDetails {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json::show(&self.review, &self.links).serialize(serializer)
    }
}
