//! Whether the target still has the work of a task whose commits were merged without lazy.

use std::collections::BTreeSet;

use crate::base::{RepoPath, Result};
use crate::diff::ObjectId;
use crate::ports::{NewCommit, Renames, Upstream};
use crate::services::Merges;
use crate::task::{Commit, Graph, Reflogs, Task};

impl Merges {
    /// The files whose changes are missing from the target although it has the task's commits, as
    /// after a revert. Merging again would not restore those changes.
    pub(super) fn undone_on_target(
        &self,
        task: &Task,
        upstream: &Upstream,
        head: &ObjectId,
    ) -> Result<Vec<RepoPath>> {
        let (git, tip) = (&self.git, &upstream.tip);
        let fork = self.fork_point(upstream, head)?;
        if upstream.absorbed.contains(&fork) || upstream.incoming.as_ref() == Some(&fork) {
            return Ok(Vec::new());
        }
        self.objects.cached("undone", (upstream, head), || {
            let reflogs = Reflogs {
                branch: git.reflog(task.require_branch()?)?,
                target: git.reflog(&task.target)?,
            };
            let own: BTreeSet<&ObjectId> = reflogs.own_heads().collect();
            if fork != *head && !own.contains(&fork) {
                return Ok(Vec::new());
            }
            let graph = Graph(git.commits(std::slice::from_ref(tip), &upstream.absorbed)?);
            let in_head = graph.ancestors([&fork]);
            let own = Vec::from_iter(own.into_iter().filter(|id| in_head.contains(id)));
            // The branch may have been fast-forwarded to the target since.
            let mut ids = graph.0.iter().map(|commit| &commit.id);
            let merged = ids.find(|id| own.contains(id)).unwrap_or(&fork);

            let (has_some, has_all) = (
                graph.descendants(own.iter().copied().chain([merged])),
                graph.descendants([merged]),
            );
            let mut since = graph.first_parents(tip);
            since.retain(|commit| has_some.contains(&commit.id));
            let Some(before) = since.last().and_then(|first| first.parents.first()) else {
                return Ok(Vec::new());
            };
            since.retain(|commit| has_all.contains(&commit.id));
            let (mut undone, conflicts) = self.merge_again(upstream, before, merged)?;
            // That merge would add a new file again even if the target only renamed it.
            if let Some(merge) = since.last().filter(|_| !undone.is_empty()) {
                let later = git.change(&merge.id, tip, Renames::Detect)?;
                let entries = later.entries().iter();
                let renamed = BTreeSet::from_iter(entries.filter_map(|it| it.old_path.as_ref()));
                undone.retain(|path| !renamed.contains(path));
            }
            undone.extend(self.put_back(before, &since, &conflicts)?);
            undone.sort();
            Ok(undone)
        })
    }

    /// Merges `merged` as if the target had gone from `before` to its tip without that commit.
    /// Returns the files that this changes cleanly, and those that conflict.
    fn merge_again(
        &self,
        upstream: &Upstream,
        before: &ObjectId,
        merged: &ObjectId,
    ) -> Result<(Vec<RepoPath>, Vec<RepoPath>)> {
        let git = &self.git;
        let tip = git.commit(NewCommit {
            tree: &self.objects.tree_of(&upstream.tip)?,
            parents: std::slice::from_ref(before),
            message: "The target, without the task's commits",
            published: false,
        })?;
        let unmerged = Upstream {
            absorbed: upstream.absorbed.clone(),
            ..Upstream::at(tip)
        };
        let merge = git.merge(&unmerged, merged)?;
        let effect = git.change(&upstream.tip, &merge.tree, Renames::Ignore)?;
        let paths = effect.entries().iter().map(|entry| entry.path.clone());
        let clean = paths.filter(|path| merge.conflicts.binary_search(path).is_err());
        Ok((clean.collect(), merge.conflicts))
    }

    /// Those of the sorted `paths` that were reverted to their state `before` the merge, and not
    /// restored afterwards. `since` is the target's history, from its tip to that merge. A conflict
    /// alone proves nothing: the file may have been edited further, on top of the task's work.
    fn put_back(
        &self,
        before: &ObjectId,
        since: &[&Commit],
        paths: &[RepoPath],
    ) -> Result<BTreeSet<RepoPath>> {
        let git = &self.git;
        let Some(merge) = since.last().filter(|_| !paths.is_empty()) else {
            return Ok(BTreeSet::new());
        };
        let step = |pair: &[&Commit]| (pair[1].id.clone(), pair[0].id.clone());
        let steps: Vec<_> = since.windows(2).rev().map(step).collect();
        let edits = (steps.iter().zip(git.changed_paths(&steps)?))
            .filter(|(_, changed)| changed.iter().any(|path| paths.binary_search(path).is_ok()))
            .map(|((_, commit), _)| commit);
        let pairs: Vec<_> = (std::iter::once(&merge.id).chain(edits))
            .flat_map(|commit| [before, &merge.id].map(|old| (old.clone(), commit.clone())))
            .collect();
        let mut undone = BTreeSet::new();
        for differences in git.changed_paths(&pairs)?.chunks_exact(2) {
            let [from_before, from_merge] = [0, 1].map(|at| BTreeSet::from_iter(&differences[at]));
            for path in paths {
                if !from_before.contains(path) {
                    undone.insert(path.clone());
                } else if !from_merge.contains(path) {
                    undone.remove(path);
                }
            }
        }
        Ok(undone)
    }
}
