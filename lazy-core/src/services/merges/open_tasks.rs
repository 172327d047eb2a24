//! Merging many tasks into one target, with a number of git processes that does not grow with them.
//! Each landing moves the target of all the others.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::upstream::{TaskHead, inheriting};
use crate::base::{BranchName, Result, to_json};
use crate::diff::{Digest, ObjectId};
use crate::ports::{HeadMerge, TargetSetup, Upstream};
use crate::services::{MergePreview, Merges};
use crate::task::{CommitRange, Inherited};

const CACHED_AS: &str = "task merges";

/// A task's change, and what merging it would do.
#[derive(Serialize, Deserialize)]
pub(crate) struct TaskMerge {
    pub upstream: Upstream,
    pub range: CommitRange,
    pub preview: MergePreview,
}

/// One cache entry has all the merges into a target, since a file for each costs more than git.
#[derive(Serialize, Deserialize)]
struct Known {
    /// Of the target's tip and rules.
    digest: Digest,
    /// The last merge of each branch, with the digest of its [`TaskHead`].
    merges: HashMap<BranchName, (Digest, Arc<TaskMerge>)>,
}

impl Merges {
    /// The merge of each of `tasks` into `target` at `tip`.
    pub(crate) fn merge_each(
        &self,
        (target, tip): (&BranchName, &ObjectId),
        tasks: &[TaskHead<'_>],
    ) -> Result<Vec<Result<Arc<TaskMerge>>>> {
        let setup = self.git.target_setup(target)?;
        let plain = self.with_rules(target, Upstream::at(tip.clone()), &setup)?;
        let digest = Digest::of(&to_json(&(&plain, &setup.remote_tip)));
        let known = self.objects.known::<Known>(CACHED_AS, target);
        let known = known.filter(|known| known.digest == digest);
        let mut merges = known.map(|known| known.merges).unwrap_or_default();
        let key = |task: &TaskHead<'_>| Digest::of(&to_json(task));

        let mut new = tasks.to_vec();
        new.retain(|task| merges.get(task.branch).is_none_or(|it| it.0 != key(task)));
        let mut errors = HashMap::new();
        if !new.is_empty() {
            // If one task's commits cannot be read, only its own merge must fail.
            let together = self.merge_together((target, &plain), &setup, &new);
            let mut together = together.unwrap_or_default();
            for task in &new {
                let merge = together.remove(task.branch);
                match merge.map_or_else(|| self.merge_alone((target, tip), *task), Ok) {
                    Ok(merge) => {
                        drop(merges.insert(task.branch.clone(), (key(task), merge.into())))
                    }
                    Err(error) => drop(errors.insert(task.branch, error)),
                }
            }
            let known = Known { digest, merges };
            self.objects.replace_cached(CACHED_AS, target, &known);
            merges = known.merges;
        }
        let merge = |task: &TaskHead<'_>| match errors.remove(task.branch) {
            Some(error) => Err(error),
            None => Ok(merges[task.branch].1.clone()),
        };
        Ok(tasks.iter().map(merge).collect())
    }

    fn merge_alone(
        &self,
        target: (&BranchName, &ObjectId),
        task: TaskHead<'_>,
    ) -> Result<TaskMerge> {
        let upstream =
            self.upstream_of(target, (task.branch, task.head), task.absorbed.to_vec())?;
        let range = self.range(&upstream, task.head)?;
        Ok(TaskMerge {
            preview: self.preview(&upstream, &range)?,
            upstream,
            range,
        })
    }

    /// The merges of the tasks that have one merge base, and no commit from the target or from its
    /// remote that the tip lacks.
    fn merge_together<'t>(
        &self,
        (target, plain): (&BranchName, &Upstream),
        setup: &TargetSetup,
        tasks: &[TaskHead<'t>],
    ) -> Result<HashMap<&'t BranchName, TaskMerge>> {
        let remote_tip = setup.remote_tip.as_ref().filter(|it| **it != plain.tip);
        let history = self.unmerged_history((target, &plain.tip), remote_tip, tasks)?;
        let mut usual = Vec::new();
        for &task in tasks {
            if !task.absorbed.iter().any(|commit| history.has(commit))
                && self.inherited(&history, task)? == Inherited::default()
            {
                usual.push(task);
            }
        }
        let heads = Vec::from_iter(usual.iter().map(|task| task.head));
        let mut merges = HashMap::new();
        for (task, merged) in usual.iter().zip(self.git.merge_heads(plain, &heads)?) {
            let Some(HeadMerge {
                base,
                head_tree,
                merge,
                effect,
            }) = merged
            else {
                continue;
            };
            let preview = MergePreview {
                merge,
                head_tree,
                effect,
                beyond_incoming: None,
            };
            let head = task.head.clone();
            let upstream = inheriting(plain.clone(), task.absorbed.to_vec(), Inherited::default());
            let range = self.shown_range(&upstream, &CommitRange { base, head }, 1, &preview)?;
            let merge = TaskMerge {
                upstream,
                range,
                preview,
            };
            merges.insert(task.branch, merge);
        }
        Ok(merges)
    }
}
