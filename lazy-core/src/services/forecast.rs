//! Which open tasks will conflict with each other, found by merging them ahead of time.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::{Configs, Merges, Objects, TaskHead, TaskMerge};
use crate::base::{BranchName, RepoPath, Result, TaskCode, to_json};
use crate::diff::{
    Change, Content, Digest, Entry, FileEdit, ObjectId, only_adds_lines, overlapping_pairs,
};
use crate::ports::{Git, MergedHead, Rows, Store, Upstream};
use crate::task::{Task, TaskRow};
use crate::view::TaskConflict;

/// The most pairs that are merged for one target: every pair of 100 tasks.
const MOST_PAIRS: usize = 5000;

/// The conflicts of each task that has any.
pub(crate) type Conflicts = BTreeMap<TaskCode, Vec<TaskConflict>>;

/// An open task that has a branch.
#[derive(Clone, Copy, Serialize)]
struct OpenTask<'a> {
    code: &'a TaskCode,
    head: TaskHead<'a>,
}

/// A task that merges into the target without a conflict.
struct Candidate<'a> {
    task: OpenTask<'a>,
    merge: Arc<TaskMerge>,
    /// What the merge does to the target, without renames.
    effect: Change,
}

/// Finds the conflicts between open tasks. A forecast never blocks anything, so a merge that fails
/// only leaves its tasks out.
pub(crate) struct Forecast {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
}

impl Forecast {
    /// The conflicts among the open ones of `rows`. `tips` has their branches and targets.
    pub(crate) fn among(
        &self,
        rows: &[TaskRow],
        tips: &BTreeMap<BranchName, ObjectId>,
    ) -> Conflicts {
        let open = rows.iter().filter(|row| row.status.is_open());
        let targets: BTreeSet<&BranchName> = open.map(|row| &row.target).collect();
        let forecast = |target| self.on_target(target, rows, tips, None).unwrap_or_default();
        targets.into_iter().flat_map(forecast).collect()
    }

    /// The conflicts of one task. Only tasks that share a file with it are merged.
    pub(crate) fn of(&self, task: &Task) -> Result<Vec<TaskConflict>> {
        if !task.status().is_open() {
            return Ok(Vec::new());
        }
        let mut rows = self.store.rows(Rows::Open)?;
        rows.retain(|row| row.target == task.target);
        if rows.len() < 2 {
            return Ok(Vec::new());
        }
        let branches = rows.iter().filter_map(|row| row.branch.as_ref());
        let tips = self
            .git
            .tips(&Vec::from_iter(branches.chain([&task.target])))?;
        let found = self.on_target(&task.target, &rows, &tips, Some(&task.code));
        Ok((found.unwrap_or_default().remove(&task.code)).unwrap_or_default())
    }

    fn on_target(
        &self,
        target: &BranchName,
        rows: &[TaskRow],
        tips: &BTreeMap<BranchName, ObjectId>,
        only: Option<&TaskCode>,
    ) -> Result<Conflicts> {
        let open = rows
            .iter()
            .filter(|row| row.status.is_open() && row.target == *target);
        let tasks = Vec::from_iter(open.filter_map(|row| {
            let (code, head) = (&row.code, TaskHead::of(row, tips)?);
            Some(OpenTask { code, head })
        }));
        let Some(tip) = tips.get(target).filter(|_| tasks.len() > 1) else {
            return Ok(Conflicts::new());
        };
        let setup = self.git.target_setup(target)?;
        let changelogs = self.configs.changelogs(target, tip)?;
        let key = (tip, &tasks, only, setup.rules, setup.remote_tip, changelogs);
        self.objects.cached("forecast", key, || {
            let tasks = match only {
                Some(code) => self.sharing_a_file(code, &tasks, tip)?,
                None => tasks.clone(),
            };
            let heads = Vec::from_iter(tasks.iter().map(|task| task.head));
            let merges = self.merges.merge_each((target, tip), &heads)?;
            let candidate = |(task, merge): (_, Result<_>)| self.candidate(task, merge.ok()?);
            let candidates = Vec::from_iter(tasks.into_iter().zip(merges).filter_map(candidate));
            self.conflicts(target, &candidates, only).or_else(|_| {
                // `git gc` may have pruned the files of a cached merge. Merging again writes them.
                for Candidate { merge: it, .. } in &candidates {
                    (self.merges).merged_tree(&it.upstream, &it.range.head, &it.preview)?;
                }
                self.conflicts(target, &candidates, only)
            })
        })
    }

    /// The task `code`, and those that changed one of its files since they forked. Empty if there
    /// is no other. One git process answers for all of them.
    fn sharing_a_file<'a>(
        &self,
        code: &TaskCode,
        tasks: &[OpenTask<'a>],
        tip: &ObjectId,
    ) -> Result<Vec<OpenTask<'a>>> {
        let range = |task: &OpenTask<'_>| {
            let fork = task.head.absorbed.first().unwrap_or(tip);
            (fork.clone(), task.head.head.clone())
        };
        let changed = self
            .git
            .changed_paths(&Vec::from_iter(tasks.iter().map(range)))?;
        let with_paths = || tasks.iter().zip(&changed);
        let own = with_paths().filter(|(task, _)| task.code == code);
        let own: HashSet<&RepoPath> = own.flat_map(|(_, paths)| paths).collect();
        let sharing = with_paths().filter(|(_, paths)| paths.iter().any(|it| own.contains(it)));
        let sharing = Vec::from_iter(sharing.map(|(task, _)| *task));
        Ok(if sharing.len() > 1 {
            sharing
        } else {
            Vec::new()
        })
    }

    fn candidate<'a>(&self, task: OpenTask<'a>, merge: Arc<TaskMerge>) -> Option<Candidate<'a>> {
        let effect = match merge.preview.own_effect() {
            Some(effect) => effect.clone(),
            None => self.objects.change(&merge.range).ok()?.without_renames(),
        };
        (merge.preview.merge.conflicts.is_empty()).then_some(Candidate {
            task,
            merge,
            effect,
        })
    }

    fn conflicts(
        &self,
        target: &BranchName,
        candidates: &[Candidate<'_>],
        only: Option<&TaskCode>,
    ) -> Result<Conflicts> {
        let Some(upstream) = candidates.first().map(|first| &first.merge.upstream) else {
            return Ok(Conflicts::new());
        };
        let edits = self.edits(upstream, candidates)?;
        let code = |at: usize| candidates[at].task.code;
        let mut pairs = Vec::from_iter(overlapping_pairs(&edits, MOST_PAIRS));
        pairs.retain(|pair| only.is_none_or(|only| pair.map(code).contains(&only)));
        if pairs.is_empty() {
            return Ok(Conflicts::new());
        }

        // A result holds while the target moves, until it changes a file of one of the two tasks.
        let keys = self.keys(upstream, candidates, &edits)?;
        let key = |pair: &[usize; 2]| Digest::of_parts(pair.map(|at| keys[at]));
        let mut known: HashMap<Digest, Vec<RepoPath>> =
            (self.objects).cached("pairs", target, || Ok(HashMap::new()))?;
        if only.is_none() || known.len() > 2 * MOST_PAIRS {
            let current: HashSet<Digest> = pairs.iter().map(key).collect();
            known.retain(|key, _| current.contains(key));
        }
        let mut new = pairs.clone();
        new.retain(|pair| !known.contains_key(&key(pair)));
        if !new.is_empty() {
            known.extend(new.iter().map(key).zip(self.merge(candidates, &new)?));
            self.objects.replace_cached("pairs", target, &known);
        }

        let mut conflicts = Conflicts::new();
        for pair in &pairs {
            let files = &known[&key(pair)];
            for [one, other] in [*pair, [pair[1], pair[0]]] {
                if !files.is_empty() {
                    let (task, files) = (code(other).clone(), files.clone());
                    let of_one = conflicts.entry(code(one).clone()).or_default();
                    of_one.push(TaskConflict { task, files });
                }
            }
        }
        Ok(conflicts)
    }

    /// What each candidate does to the files that another changes too. Most tasks add to the same
    /// changelog, and telling so here saves a merge for every pair of them.
    fn edits<'c>(
        &self,
        upstream: &Upstream,
        candidates: &'c [Candidate<'_>],
    ) -> Result<Vec<Vec<FileEdit<'c>>>> {
        let entries = || candidates.iter().flat_map(|it| it.effect.entries());
        let mut editors: HashMap<&RepoPath, usize> = HashMap::new();
        entries().for_each(|entry| *editors.entry(&entry.path).or_default() += 1);
        let is_shared = |entry: &&Entry| editors[&entry.path] > 1;

        let is_changelog = upstream.changelogs.clone().unwrap_or_default().matcher();
        let mut changelogs = Vec::from_iter(entries().filter(is_shared).filter(|entry| {
            let mut versions = entry.old.iter().chain(&entry.new);
            versions.all(|blob| is_changelog(&entry.path, blob.mode))
        }));
        let paths = Vec::from_iter(changelogs.iter().map(|entry| &entry.path));
        let customised = self.git.with_merge_attribute(&upstream.tip, &paths)?;
        changelogs.retain(|entry| !customised.contains(&entry.path));
        let only_adds = self
            .objects
            .map_files(&changelogs, |_, old, new| match (old, new) {
                (Content::Bytes(old), Content::Bytes(new)) => only_adds_lines(old, new),
                (Content::Absent, Content::Bytes(new)) => only_adds_lines(b"", new),
                _ => false,
            })?;
        let adding = changelogs.iter().zip(only_adds).filter(|(_, adds)| *adds);
        let adding: HashSet<_> = adding.map(|(entry, _)| (&entry.path, &entry.new)).collect();

        let edit = |entry: &'c Entry| FileEdit {
            entry,
            adds_to_changelog: adding.contains(&(&entry.path, &entry.new)),
        };
        let edits = |it: &'c Candidate<'_>| it.effect.entries().iter().filter(is_shared).map(edit);
        Ok(candidates.iter().map(|it| edits(it).collect()).collect())
    }

    /// For each candidate, a digest of all that its merge with another depends on.
    fn keys(
        &self,
        upstream: &Upstream,
        candidates: &[Candidate<'_>],
        edits: &[Vec<FileEdit<'_>>],
    ) -> Result<Vec<Digest>> {
        let attributes = self.git.attributes_digest(&upstream.tip)?;
        let rules = (attributes, upstream.rules, &upstream.changelogs);
        let key = |(candidate, edits): (&Candidate<'_>, &Vec<FileEdit<'_>>)| {
            let others = edits.iter().filter(|edit| !edit.adds_to_changelog);
            let entries = Vec::from_iter(others.map(|edit| edit.entry));
            Digest::of(&to_json(&(rules, &candidate.merge.range.head, entries)))
        };
        Ok(candidates.iter().zip(edits).map(key).collect())
    }

    /// The files in which each pair conflicts.
    fn merge(
        &self,
        candidates: &[Candidate<'_>],
        pairs: &[[usize; 2]],
    ) -> Result<Vec<Vec<RepoPath>>> {
        let merged = |at: usize| MergedHead {
            head: &candidates[at].merge.range.head,
            tree: &candidates[at].merge.preview.merge.tree,
        };
        let pairs = Vec::from_iter(pairs.iter().map(|pair| pair.map(merged)));
        Ok(self
            .git
            .merge_pairs(&candidates[0].merge.upstream, &pairs)?)
    }
}
