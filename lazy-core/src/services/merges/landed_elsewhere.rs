//! Finding a task's work on its target, after someone merged, rebased or squashed it elsewhere.

use std::collections::HashSet;
use std::slice;

use serde::{Deserialize, Serialize};

use crate::base::{RepoPath, Result};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Renames, Upstream};
use crate::services::Merges;
use crate::task::{Commit, CommitRange, Graph, Landed, Task};

/// How many of the task's commits, and of the target's, are searched, from the newest.
const MOST_HEADS: usize = 30;
const MOST_COMMITS: usize = 500;

/// How many merges the search for one head may make.
const MOST_MERGES: usize = 16;

/// Work of a task that its target has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Arrived {
    /// The task's change up to the newest of its commits that has landed.
    pub range: CommitRange,
    /// The first commit of the target that has all of it.
    pub at: ObjectId,
    /// That commit, if it brought this work and nothing else, so that it can be reverted.
    pub landed: Option<Landed>,
}

impl Merges {
    /// The work of `task` at `head` that `tip` has, and has not undone.
    pub(crate) fn landed_elsewhere(
        &self,
        task: &Task,
        tip: &ObjectId,
        head: &ObjectId,
    ) -> Result<Option<Arrived>> {
        // A driver such as `merge=ours` would make any work look merged.
        let upstream = Upstream {
            drivers_from: None,
            ..self.upstream(task, tip, head)?
        };
        let base = self.fork_point(&upstream, head)?;
        if base == *tip && base != *head || upstream.absorbed.contains(head) {
            return Ok(None);
        }
        self.objects
            .cached("arrived", (&upstream, head), || match base == *head {
                true => self.merged_commits(task, &upstream, head),
                false => self.copied_commits(&upstream, &base, head),
            })
    }

    /// The target has the task's own commits.
    fn merged_commits(
        &self,
        task: &Task,
        upstream: &Upstream,
        head: &ObjectId,
    ) -> Result<Option<Arrived>> {
        let (git, tip) = (&self.git, &upstream.tip);
        let graph = Graph(git.commits(slice::from_ref(tip), &upstream.absorbed)?);
        let (has_head, line) = (graph.descendants([head]), graph.first_parents(tip));
        let first = line.into_iter().rfind(|it| has_head.contains(&it.id));
        let Some(first) = first.filter(|_| upstream.incoming.is_none()) else {
            return Ok(None);
        };
        let is_merge = first.id != *head;
        // A branch that only followed its target has no work of its own.
        let was_linked = task.branch.as_ref().is_some_and(|branch| !branch.made)
            && task.heads.first() == Some(head);
        let reflog = git.reflog(task.require_branch()?)?;
        // A rebase keeps the subject, with which the entry of a commit ends.
        let mut made = reflog.iter().filter(|it| it.is_made_here());
        let is_own = made.any(|it| it.id == *head || it.message.ends_with(&first.subject));
        if !(is_merge || was_linked || is_own)
            || !self.undone_on_target(task, upstream, head)?.is_empty()
        {
            return Ok(None);
        }
        let before = match is_merge {
            true => first.parents.first(),
            false => upstream.absorbed.last(),
        };
        let Some(before) = before else {
            return Ok(None);
        };
        let range = CommitRange {
            base: self.fork_point(&Upstream::at(before.clone()), head)?,
            head: head.clone(),
        };
        let landed = (is_merge && first.parents[1..] == [head.clone()]).then(|| Landed {
            commit: first.id.clone(),
            onto: before.clone(),
            style: MergeStyle::Merge,
        });
        let at = first.id.clone();
        Ok(Some(Arrived { range, at, landed }))
    }

    /// The target may have the changes of the task's commits in commits of its own. Later commits
    /// may have edited the same lines, so the search is for a commit into which a merge of the task
    /// would have changed nothing.
    fn copied_commits(
        &self,
        upstream: &Upstream,
        base: &ObjectId,
        head: &ObjectId,
    ) -> Result<Option<Arrived>> {
        let (git, tip) = (&self.git, &upstream.tip);
        let theirs = Graph(git.commits(slice::from_ref(tip), slice::from_ref(base))?);
        let mut line = theirs.first_parents(tip);
        line.retain(|commit| !commit.parents.is_empty());
        line.truncate(MOST_COMMITS);
        line.reverse();
        let ours = Graph(git.commits(slice::from_ref(head), slice::from_ref(base))?);
        let mut heads = ours.first_parents(head);
        // The commits before a merge have another base.
        let merge = heads.iter().position(|commit| commit.parents.len() > 1);
        heads.truncate(merge.map_or(MOST_HEADS, |at| MOST_HEADS.min(at + 1)));

        let steps = line.iter().map(|it| (it.parents[0].clone(), it.id.clone()));
        let changes = heads.iter().map(|it| (base.clone(), it.id.clone()));
        let mut steps = git.changed_paths(&Vec::from_iter(steps.chain(changes)))?;
        let changes = steps.split_off(line.len());
        for (head, paths) in heads.into_iter().zip(changes) {
            for commit in candidates(&line, &steps, &paths) {
                let then = Upstream {
                    tip: commit.id.clone(),
                    ..upstream.clone()
                };
                let merge = git.merge(&then, &head.id)?;
                if merge.conflicts.is_empty() && merge.tree == self.objects.tree_of(&commit.id)? {
                    let range = CommitRange {
                        base: base.clone(),
                        head: head.id.clone(),
                    };
                    return self.unless_undone(upstream, range, commit);
                }
            }
        }
        Ok(None)
    }

    /// A conflict with the tip means that the work was edited further. A clean change means that
    /// it was reverted.
    fn unless_undone(
        &self,
        upstream: &Upstream,
        range: CommitRange,
        at: &Commit,
    ) -> Result<Option<Arrived>> {
        let (git, onto) = (&self.git, &at.parents[0]);
        let again = git.merge(upstream, &range.head)?;
        let effect = git.change(&upstream.tip, &again.tree, Renames::Ignore)?;
        if (effect.entries().iter()).any(|entry| !again.conflicts.contains(&entry.path)) {
            return Ok(None);
        }
        let whole = git.change(&range.base, &range.head, Renames::Ignore)?;
        let is_squash = git.change(onto, &at.id, Renames::Ignore)? == whole;
        let landed = is_squash.then(|| Landed {
            commit: at.id.clone(),
            onto: onto.clone(),
            style: MergeStyle::Squash,
        });
        let at = at.id.clone();
        Ok(Some(Arrived { range, at, landed }))
    }
}

/// The commits of `line`, oldest first, that change one of `paths` once each has been changed.
/// `steps` has the paths that each commit changes.
fn candidates<'a>(
    line: &[&'a Commit],
    steps: &[Vec<RepoPath>],
    paths: &[RepoPath],
) -> Vec<&'a Commit> {
    let wanted = HashSet::<&RepoPath>::from_iter(paths);
    let (mut missing, mut found) = (wanted.clone(), Vec::new());
    for (commit, step) in line.iter().zip(steps) {
        step.iter().for_each(|path| _ = missing.remove(path));
        if missing.is_empty() && step.iter().any(|path| wanted.contains(path)) {
            found.push(*commit);
        }
    }
    // Work that has just landed is in the newest commits, however busy its files are.
    found.drain(..found.len().saturating_sub(MOST_MERGES));
    found
}
