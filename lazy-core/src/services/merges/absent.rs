//! Files that a task's commits changed, but whose changes are not in the merge.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::base::{RepoPath, Result};
use crate::diff::{Change, Entry, ObjectId};
use crate::ports::Upstream;
use crate::services::{MergePreview, Merges};
use crate::task::{CommitRange, Graph};
use crate::view::Outline;

/// How many of a task's merges and earlier heads are searched for edits that the target made too.
const MOST_MERGES: usize = 32;

/// The paths that earlier commits changed, and that are in neither the change nor the merge.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Absent {
    /// Paths changed by the head's own commits.
    pub in_history: Vec<RepoPath>,
    /// Paths changed by the commits of any head that lazy has seen.
    pub ever_touched: Vec<RepoPath>,
}

impl Merges {
    pub(super) fn absent(
        &self,
        outline: &Outline,
        upstream: &Upstream,
        range: &CommitRange,
        preview: &MergePreview,
    ) -> Result<Absent> {
        let heads: BTreeSet<&ObjectId> = outline.task.heads.iter().chain([&range.head]).collect();
        let heads: Vec<ObjectId> = heads.into_iter().cloned().collect();
        let key = (upstream, range, &heads, &preview.merge.tree);
        self.objects.cached("absent", key, || {
            let commits = self.objects.commit_diffs(upstream, &range.head)?;
            let entries = commits.into_iter().flat_map(|commit| commit.entries);
            let mut in_history = Vec::from_iter(entries.map(|entry| entry.path));
            in_history.sort();
            in_history.dedup();
            let mut ever_touched = match heads.len() {
                1 => in_history.clone(),
                _ => self.git.touched(upstream, &heads)?,
            };
            let changes = preview.own_effect().into_iter().chain([&outline.change]);
            let landing: HashSet<&RepoPath> = changes
                .flat_map(Change::entries)
                .flat_map(Entry::names)
                .collect();
            ever_touched.retain(|path| !landing.contains(path));
            let shared = self.edited_alike(upstream, &heads, &ever_touched)?;
            ever_touched.retain(|path| !shared.contains(path));
            in_history.retain(|path| ever_touched.binary_search(path).is_ok());
            Ok(Absent {
                in_history,
                ever_touched,
            })
        })
    }

    /// Those of the sorted `paths` whose last edit in the task dropped out of the change only
    /// because the target made the same edit, or renamed the file.
    fn edited_alike(
        &self,
        upstream: &Upstream,
        heads: &[ObjectId],
        paths: &[RepoPath],
    ) -> Result<HashSet<RepoPath>> {
        let (git, tip) = (&self.git, &upstream.tip);
        let fork = upstream.absorbed.first();
        let Some(fork) = fork.filter(|fork| *fork != tip && !paths.is_empty()) else {
            return Ok(HashSet::new());
        };
        let mut on_both = git.changed_paths(&[(fork.clone(), tip.clone())])?.concat();
        on_both.retain(|path| paths.binary_search(path).is_ok());
        if on_both.is_empty() {
            return Ok(HashSet::new());
        }

        // Compare the task with its target at each merge of the target, and at each head that has
        // no descendant.
        let graph = Graph(git.commits(heads, &Vec::from_iter(upstream.commits().cloned()))?);
        let (own, last) = (graph.ancestors(heads), graph.newest(|_| true));
        let merges = graph
            .0
            .iter()
            .filter_map(|commit| match &commit.parents[..] {
                [ours, theirs] if own.contains(ours) && !own.contains(theirs) => {
                    Some((ours, theirs))
                }
                _ => None,
            });
        let mut met_at: BTreeMap<&RepoPath, Vec<ObjectId>> = BTreeMap::new();
        for (head, tip) in (merges.chain(last.iter().map(|head| (head, tip)))).take(MOST_MERGES) {
            let earlier = upstream.absorbed.iter().take_while(|id| *id != tip);
            let then = Upstream {
                absorbed: earlier.cloned().collect(),
                rules: upstream.rules,
                ..Upstream::at(tip.clone())
            };
            let alike = self.already_on(&then, head)?;
            for path in on_both.iter().filter(|path| alike.contains(*path)) {
                met_at.entry(path).or_default().push(head.clone());
            }
        }

        // A file that the task edited again after that, and then restored, was reverted after all.
        let mut alike = HashSet::new();
        for met in met_at.values().collect::<BTreeSet<_>>() {
            let mut until_then = upstream.clone();
            until_then.absorbed.extend(met.iter().cloned());
            let later = git.touched(&until_then, heads)?;
            let paths = met_at.iter().filter(|(_, its)| *its == met);
            let paths = paths.map(|(path, _)| RepoPath::clone(path));
            alike.extend(paths.filter(|path| later.binary_search(path).is_err()));
        }
        Ok(alike)
    }

    /// The paths that `head` changes, and that merging it into `upstream` would not change.
    fn already_on(&self, upstream: &Upstream, head: &ObjectId) -> Result<HashSet<RepoPath>> {
        let range = CommitRange {
            base: self.fork_point(upstream, head)?,
            head: head.clone(),
        };
        let (change, preview) = (
            self.objects.change(&range)?,
            self.preview(upstream, &range)?,
        );
        let names = change.entries().iter().flat_map(Entry::names);
        let mut paths: HashSet<RepoPath> = names.cloned().collect();
        // A conflict under another name could involve any of the files.
        if !(preview.merge.conflicts.iter()).all(|path| paths.remove(path)) {
            paths.clear();
        }
        let effect = preview.effect.as_ref().unwrap_or(&change);
        for path in effect.entries().iter().flat_map(Entry::names) {
            paths.remove(path);
        }
        Ok(paths)
    }
}
