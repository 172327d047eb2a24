//! A task's change and regions, before any file is read.

use std::sync::Arc;

use super::{Part, Partial, Region, Regions};
use crate::base::{Coded, RepoPath, TaskCode, text};
use crate::diff::{Change, Entry, Folds, ObjectId};
use crate::task::{CommitRange, Task, WorkVersion};
use crate::walkthrough;

#[derive(Clone, Debug)]
pub struct Outline {
    pub task: Task,
    /// `None` while the task has no branch.
    pub range: Option<CommitRange>,
    /// The tips of the task's branch and of its target, if the task is open and they exist.
    pub branch_tip: Option<ObjectId>,
    pub target_tip: Option<ObjectId>,
    /// The task's last commit, which may be later than `range`. Only a task with a report has it.
    pub last_commit: Option<WorkVersion>,
    pub change: Change,
    /// `None` until they are asked for. Until then, every line is shown.
    pub folds: Option<Arc<Folds>>,
    pub regions: Regions,
    /// The task and its accepted subtasks. A hunk that was read in any of them is read.
    pub family: Vec<TaskCode>,
    /// Set if `range` and `change` show less than the task's change.
    pub partial: Option<Partial>,
}

/// The task has nothing with the given name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Task {task} has no {what} `{given}`. {hint}")]
pub struct NotFound {
    task: TaskCode,
    what: &'static str,
    given: String,
    hint: String,
}

impl NotFound {
    /// `what` is the kind of thing, and `known` are those that the task has.
    pub(crate) fn new(
        task: &Task,
        what: &'static str,
        given: &str,
        known: impl IntoIterator<Item: ToString>,
    ) -> Self {
        const MOST_LISTED: usize = 8;
        let known: Vec<String> = known.into_iter().map(|name| name.to_string()).collect();
        let hint = match text::nearest(given, &known) {
            _ if known.is_empty() => "It has none.".into(),
            Some(nearest) if known.len() > MOST_LISTED => format!("The nearest is `{nearest}`."),
            _ => format!("It has: {}.", text::list(&known, MOST_LISTED)),
        };
        let given = text::visible_line(&text::shorten(given, 200)).into();
        Self {
            task: task.code.clone(),
            what,
            given,
            hint,
        }
    }
}

impl Coded for NotFound {
    fn code(&self) -> &'static str {
        "not-found"
    }
}

impl Outline {
    pub fn entry(&self, file: usize) -> &Entry {
        &self.change.entries()[file]
    }

    pub fn head(&self) -> Option<&ObjectId> {
        self.range.as_ref().map(|range| &range.head)
    }

    /// Whether a report or a screenshot of this `version` is older than the task's last commit.
    pub fn outdates(&self, version: Option<&WorkVersion>) -> bool {
        (version.zip(self.last_commit.as_ref())).is_some_and(|(then, now)| then.is_older_than(now))
    }

    /// Every file, in walkthrough order.
    pub fn order(&self) -> Vec<usize> {
        match self.regions.list.as_slice() {
            [] => (0..self.change.len()).collect(),
            regions => regions
                .iter()
                .flat_map(|region| &region.files)
                .copied()
                .collect(),
        }
    }

    /// The files of `region`, or of the whole change, in walkthrough order.
    pub fn files_of(&self, region: Option<&Region>) -> Vec<usize> {
        region.map_or_else(|| self.order(), |region| region.files.clone())
    }

    /// Every file whole, in the order of the paths: the view with no walkthrough.
    pub fn raw_parts(&self) -> Vec<Part> {
        (0..self.change.len()).map(Part::whole).collect()
    }

    /// The region with this id, which may be written as its link is: `#group-ID`.
    pub fn region(&self, id: &str) -> Result<&Region, NotFound> {
        let regions = &self.regions.list;
        let named = |id: &str| {
            regions
                .iter()
                .find(|region| region.id.eq_ignore_ascii_case(id))
        };
        let exact = regions.iter().find(|region| region.id == id);
        let linked = || named(id.trim().trim_start_matches('#').strip_prefix("group-")?);
        (exact.or_else(|| named(id.trim())).or_else(linked))
            .ok_or_else(|| NotFound::new(&self.task, "region", id, regions.iter().map(|r| &r.id)))
    }

    /// The changed file that `written` names, by either name if it was renamed.
    pub fn file(&self, written: &str) -> Result<usize, NotFound> {
        let found = self
            .spellings(written)
            .iter()
            .find_map(|path| self.change.position_by_either_name(path));
        let paths = self.change.entries().iter().map(|entry| &entry.path);
        found.ok_or_else(|| NotFound::new(&self.task, "changed file", written, paths))
    }

    /// The changed file that `written` names, or all that are below it, by either name.
    pub fn files_within(&self, written: &str) -> Result<Vec<usize>, NotFound> {
        for spelling in self.spellings(written) {
            let bytes = spelling.as_bytes();
            let path = RepoPath::from_bytes(bytes.strip_suffix(b"/").unwrap_or(bytes));
            let is_root = path.as_bytes() == b".";
            let is_within = |&file: &usize| {
                is_root || self.entry(file).names().any(|name| name.is_within(&path))
            };
            let files: Vec<usize> = (0..self.change.len()).filter(is_within).collect();
            if !files.is_empty() {
                return Ok(files);
            }
        }
        self.file(written).map(|file| vec![file])
    }

    /// The paths that `written` may mean, the most literal first.
    pub(crate) fn spellings(&self, written: &str) -> Vec<RepoPath> {
        walkthrough::spellings(
            written,
            self.task.worktree.as_ref().map(|root| root.as_str()),
        )
    }

    /// What can be signed off: each region that has files, or the whole change if there are none.
    pub fn signable(&self) -> Vec<Option<&Region>> {
        match self.regions.list.as_slice() {
            [] => vec![None],
            regions => regions
                .iter()
                .filter(|region| !region.files.is_empty())
                .map(Some)
                .collect(),
        }
    }
}
