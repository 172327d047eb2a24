//! A review's regions: the walkthrough's groups, or else the accepted subtasks.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Outline, Part, Reading, parts};
use crate::base::{RepoPath, text};
use crate::diff::Change;
use crate::task::{Task, TaskRow};
use crate::walkthrough::{OTHER_CHANGES_ID, OTHER_CHANGES_TITLE, Tier, Walkthrough};

/// Where a task's regions come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Walkthrough,
    Subtasks,
    None,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub id: String,
    pub title: String,
    pub tier: Tier,
    /// The agent's words, in Markdown.
    pub summary: Option<String>,
    /// lazy's note on Other changes, saying why its files are there.
    pub note: Option<String>,
    pub files: Vec<usize>,
    pub parts: Vec<Part>,
}

/// If there are any regions, each changed file is in exactly one.
#[derive(Clone, Debug)]
pub struct Regions {
    pub source: Source,
    pub list: Vec<Region>,
    pub notes: Vec<String>,
}

/// The part of a [`Review`](super::Review) that lists its regions. It is quicker to gather, since
/// it has no verdict.
#[derive(Clone, Debug)]
pub struct RegionsReview {
    pub outline: Outline,
    pub reading: Reading,
    /// Whether the walkthrough describes a different tree from the task's current one.
    pub outdated: bool,
}

impl RegionsReview {
    /// Notes about the regions as a whole.
    pub fn notes(&self) -> Vec<String> {
        self.outline.regions.all_notes(self.outdated)
    }
}

impl Source {
    /// `subtasks` are the task's, whatever their status.
    pub(crate) fn of(task: &Task, subtasks: &[TaskRow]) -> Self {
        let is_parent = subtasks.iter().any(|subtask| subtask.status.counts());
        match &task.walkthrough {
            Some(filed) if filed.as_parent || !is_parent => Self::Walkthrough,
            _ if is_parent => Self::Subtasks,
            _ => Self::None,
        }
    }
}

impl Regions {
    pub(super) fn all_notes(&self, is_outdated: bool) -> Vec<String> {
        let outdated = "The walkthrough is outdated: the task has changed since it was filed.";
        let notes = self.notes.iter().cloned();
        notes.chain(is_outdated.then(|| outdated.into())).collect()
    }

    pub(crate) fn none(task: &Task) -> Self {
        let why = match task.refused {
            Some(_) => {
                "This task has no regions, because its walkthrough exceeded the size limits."
            }
            None => {
                "This task has no regions: its agent has filed no walkthrough, and it has no subtasks."
            }
        };
        let notes = [why.into()].into_iter().chain(refusal(task)).collect();
        Self {
            source: Source::None,
            list: Vec::new(),
            notes,
        }
    }

    pub(crate) fn of_walkthrough(task: &Task, walkthrough: &Walkthrough, change: &Change) -> Self {
        let (projection, positions) = (walkthrough.project(change), walkthrough.positions(change));
        let list = walkthrough
            .groups
            .iter()
            .zip(projection.groups)
            .map(|(group, files)| Region {
                id: group.id.clone(),
                title: group.title.clone(),
                tier: group.tier,
                summary: group.summary.clone(),
                note: None,
                parts: parts::of_group(group, &files, &positions, change),
                files,
            });
        let mut regions = Self {
            source: Source::Walkthrough,
            list: list.collect(),
            notes: Vec::new(),
        };
        let members = walkthrough.groups.iter().flat_map(|group| &group.files);
        let absent: Vec<_> = members
            .filter(|path| !positions.contains_key(path))
            .collect();
        if !absent.is_empty() {
            let files = text::count(absent.len(), "file");
            regions.notes.push(format!(
                "The walkthrough names {files} that the committed change does not include."
            ));
        }
        let verb = if projection.other.len() == 1 {
            "was"
        } else {
            "were"
        };
        regions.add_other(
            task,
            projection.other,
            change,
            &format!("{verb} not named by the walkthrough"),
        );
        regions
    }

    /// `landed` are the accepted subtasks, in the order they landed, each with the paths that its
    /// landing changed.
    pub(crate) fn of_subtasks(
        task: &Task,
        subtasks: &[TaskRow],
        landed: &[(&TaskRow, Vec<RepoPath>)],
        change: &Change,
    ) -> Self {
        let mut list: Vec<Region> = (landed.iter())
            .map(|(subtask, _)| {
                Region::plain(
                    subtask.code.as_str(),
                    text::first_line(&subtask.goal),
                    Tier::Core,
                )
            })
            .collect();
        let by_path = landed
            .iter()
            .enumerate()
            .flat_map(|(at, (_, paths))| paths.iter().map(move |path| (path, at)));
        let last: HashMap<&RepoPath, usize> = by_path.collect();
        let mut other = Vec::new();
        for (file, entry) in change.entries().iter().enumerate() {
            match entry.names().filter_map(|name| last.get(name)).max() {
                Some(&region) => list[region].add(file),
                None => other.push(file),
            }
        }
        let open: Vec<_> = subtasks
            .iter()
            .filter(|subtask| subtask.status.is_open())
            .collect();
        let codes = text::list(open.iter().map(|subtask| &subtask.code), usize::MAX);
        let note = format!(
            "{} can still land: {codes}.",
            text::count(open.len(), "subtask")
        );
        let notes = (!open.is_empty()).then_some(note).into_iter().collect();
        let mut regions = Self {
            source: Source::Subtasks,
            list,
            notes,
        };
        regions.add_other(task, other, change, "came from no accepted subtask");
        regions
    }

    /// Appends Other changes, if it has files. A refusal for a cap is mentioned there, or else in
    /// the notes.
    fn add_other(&mut self, task: &Task, files: Vec<usize>, change: &Change, why: &str) {
        if files.is_empty() {
            return self.notes.extend(refusal(task));
        }
        let unnamed = format!(
            "{} of {} {why}.",
            files.len(),
            text::count(change.len(), "file")
        );
        let mut other = Region::plain(OTHER_CHANGES_ID, OTHER_CHANGES_TITLE, Tier::Other);
        other.note = Some(
            [unnamed]
                .into_iter()
                .chain(refusal(task))
                .collect::<Vec<_>>()
                .join(" "),
        );
        other.parts = files.iter().copied().map(Part::whole).collect();
        other.files = files;
        self.list.push(other);
    }
}

impl Region {
    fn plain(id: &str, title: &str, tier: Tier) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            tier,
            summary: None,
            note: None,
            files: Vec::new(),
            parts: Vec::new(),
        }
    }

    fn add(&mut self, file: usize) {
        self.files.push(file);
        self.parts.push(Part::whole(file));
    }
}

fn refusal(task: &Task) -> Option<String> {
    let (cap, turn) = task.refused.as_ref()?;
    Some(format!(
        "A walkthrough in turn {turn} was refused for having {cap}."
    ))
}
