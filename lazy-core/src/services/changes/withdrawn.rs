//! Finding the hunks that a person read, and that the task has since taken back.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::partial_marks::Held;
use crate::base::{RepoPath, Result, TaskCode};
use crate::diff::{Digest, Entry, FileDiff, FileSummary, ObjectId, Undone};
use crate::services::{Changes, ReadMarks};
use crate::task::{Actor, CommitRange, PersonId};
use crate::view::{Outline, WithdrawnHunk, describe};

/// The versions of one file in which a person marked something read.
#[derive(Serialize)]
struct History {
    /// Newest first.
    versions: Vec<Entry>,
    /// `None` if the file is no longer in the change.
    now: Option<Entry>,
}

/// What one file no longer has, whether or not it was read.
#[derive(Serialize, Deserialize)]
struct Lost {
    path: RepoPath,
    /// Whether the head has no such file.
    is_absent: bool,
    /// Each with the notes of its version.
    undone: Vec<(Undone, Vec<String>)>,
}

impl Changes {
    /// The withdrawn hunks of a task whose change is that of `range`, and has `summaries`.
    pub(crate) fn withdrawn(
        &self,
        task: &TaskCode,
        (range, summaries): (&CommitRange, &[FileSummary]),
        read: &ReadMarks,
    ) -> Result<Vec<WithdrawnHunk>> {
        let Some(person) = read.person.as_ref().filter(|_| !read.keys.is_empty()) else {
            return Ok(Vec::new());
        };
        let marks = || summaries.iter().flat_map(|summary| summary.marks.iter());
        let current: HashSet<Digest> = marks().map(|mark| mark.key).collect();
        if read.keys.is_subset(&current) {
            return Ok(Vec::new());
        }
        let histories = self.histories(task, person, range)?;
        if histories.is_empty() {
            return Ok(Vec::new());
        }
        let lost: Vec<Lost> = self.objects.cached("lost", (&histories, &range.head), || {
            // The versions of one batch are held in memory together.
            let batches = histories.chunks(100).map(|it| self.lost(it, &range.head));
            Ok(batches
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect())
        })?;
        let edits: HashSet<Digest> = marks().filter_map(|mark| mark.edit()).collect();
        let of_file = |mut lost: Lost| {
            // If the file is gone and another has the same edit, the file was renamed.
            let has_moved =
                |it: &Undone| lost.is_absent && it.edit.is_some_and(|it| edits.contains(&it));
            (lost.undone).retain(|(it, _)| read.keys.contains(&it.key) && !has_moved(it));
            hunks_of(lost)
        };
        Ok(lost.into_iter().flat_map(of_file).collect())
    }

    /// Takes the read marks of `seen` back.
    pub(crate) fn forget(
        &self,
        person: &PersonId,
        outline: &Outline,
        seen: &[WithdrawnHunk],
    ) -> Result<()> {
        let keys = Vec::from_iter(seen.iter().flat_map(|hunk| hunk.keys.iter().copied()));
        if !keys.is_empty() {
            self.store.remove_marks(&outline.family, person, &keys)?;
            self.edit_shown_withdrawn(person, outline, |ids| ids.retain(|it| !keys.contains(it)))?;
        }
        Ok(())
    }

    /// Records that a view showed `hunks`. A failure to store that does not stop the reading.
    pub(crate) fn add_withdrawn_look(
        &self,
        actor: &Actor,
        outline: &Outline,
        hunks: &[&WithdrawnHunk],
    ) {
        if let Some(person) = actor.person_id().filter(|_| !hunks.is_empty()) {
            let shown = hunks.iter().map(|hunk| hunk.id());
            let _ = self.edit_shown_withdrawn(&person, outline, |ids| ids.extend(shown));
        }
    }

    fn edit_shown_withdrawn(
        &self,
        person: &PersonId,
        outline: &Outline,
        edit: impl FnOnce(&mut BTreeSet<Digest>),
    ) -> Result<()> {
        if let Some(mut shown) = self.store.shown(&outline.task.code, person)? {
            edit(&mut shown.withdrawn);
            self.store.set_shown(&outline.task.code, person, &shown)?;
        }
        Ok(())
    }

    /// The files that were read in another version than their current one.
    fn histories(
        &self,
        task: &TaskCode,
        person: &PersonId,
        range: &CommitRange,
    ) -> Result<Vec<History>> {
        let mut files: BTreeMap<RepoPath, Vec<Entry>> = BTreeMap::new();
        for version in self.store.all_read_versions(task, person)? {
            if !version.is_unchanged() {
                files
                    .entry(version.first_name().clone())
                    .or_default()
                    .push(version);
            }
        }
        let change = self.objects.change(range)?;
        let entries = change.entries().iter();
        let current: HashMap<_, _> = entries.map(|it| (it.first_name(), it)).collect();
        let history = |(name, mut versions): (RepoPath, Vec<Entry>)| {
            let by_path = || Some(&change.entries()[change.position(&versions[0].path)?]);
            let now = current.get(&name).copied().or_else(by_path).cloned();
            if versions.first() == now.as_ref() {
                versions.remove(0);
            }
            (!versions.is_empty()).then_some(History { versions, now })
        };
        Ok(files.into_iter().filter_map(history).collect())
    }

    fn lost(&self, histories: &[History], head: &ObjectId) -> Result<Vec<Lost>> {
        let names = |it: &History| {
            [
                it.versions[0].path.clone(),
                it.versions[0].first_name().clone(),
            ]
        };
        let paths = Vec::from_iter(histories.iter().flat_map(names));
        let blobs = self.git.lookup(head, &paths)?;
        let current = |(at, history): (usize, &History)| {
            let at = 2 * at + usize::from(blobs[2 * at].is_none());
            history.now.clone().unwrap_or_else(|| Entry {
                path: paths[at].clone(),
                old_path: None,
                old: blobs[at].clone(),
                new: blobs[at].clone(),
            })
        };
        let now = Vec::from_iter(histories.iter().enumerate().map(current));
        let versions = Vec::from_iter(histories.iter().flat_map(|it| &it.versions));
        let held = (self.objects).map_files(&versions, |_, old, new| [old, new].map(Held::of))?;
        let mut rest = held.as_slice();
        let held = histories
            .iter()
            .map(|it| rest.split_off(..it.versions.len()));
        let held = Vec::from_iter(held.flatten());
        self.objects
            .map_files(&Vec::from_iter(&now), |at, old, new| {
                let versions = histories[at].versions.iter().zip(held[at]);
                let versions = versions
                    .map(|(it, [old, new])| FileDiff::new(it, old.content(), new.content()));
                let versions = Vec::from_iter(versions);
                let undone = FileDiff::new(&now[at], old, new).undone(&versions);
                let notes = Vec::from_iter(
                    versions
                        .iter()
                        .map(|it| describe(it.entry(), &it.summary())),
                );
                let with_notes = |undone: Undone| {
                    let notes = notes[undone.version].clone();
                    (undone, notes)
                };
                Lost {
                    path: now[at].path.clone(),
                    is_absent: now[at].new.is_none(),
                    undone: undone.into_iter().map(with_notes).collect(),
                }
            })
    }
}

/// One hunk for each place, in the order of the file. It shows the newest version that was read.
fn hunks_of(mut lost: Lost) -> Vec<WithdrawnHunk> {
    (lost.undone).sort_by_key(|(it, _)| it.lines.as_ref().map(|lines| lines.start));
    let mut places: Vec<(Option<usize>, Vec<_>)> = Vec::new();
    for (undone, notes) in lost.undone {
        let (start, end) = undone.lines.as_ref().map(|it| (it.start, it.end)).unzip();
        match places.last_mut().filter(|(reach, _)| start <= *reach) {
            Some((reach, same)) => {
                *reach = end.max(*reach);
                same.push((undone, notes));
            }
            None => places.push((end, vec![(undone, notes)])),
        }
    }
    let hunk = |(_, mut same): (_, Vec<(Undone, Vec<String>)>)| {
        same.sort_by_key(|(it, _)| it.version);
        let keys = same.iter().map(|(it, _)| it.key).collect();
        let (newest, notes) = same.swap_remove(0);
        WithdrawnHunk {
            path: lost.path.clone(),
            line: (newest.lines.filter(|_| !lost.is_absent)).map(|lines| lines.start as u32 + 1),
            notes,
            diff: newest.diff,
            keys,
        }
    };
    places.into_iter().map(hunk).collect()
}
