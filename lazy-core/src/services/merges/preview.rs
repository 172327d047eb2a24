//! What merging a head into its target would do, and the change that shows it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::diff::{Change, Entry, ObjectId};
use crate::ports::{Merge, PreviewCommit, Renames, Upstream};
use crate::services::Merges;
use crate::task::{CommitRange, Task};

/// The predicted result of merging a head into its target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MergePreview {
    pub merge: Merge,
    pub head_tree: ObjectId,
    /// The diff from the target's tip to the merge, without renames. `None` if the target has not
    /// moved, since the diff is then the task's own change.
    pub effect: Option<Change>,
    /// If upstream commits would land too: the target with only those commits, and the diff from
    /// there to the merge.
    pub(super) beyond_incoming: Option<(ObjectId, Change)>,
}

impl MergePreview {
    /// The target's tree with the upstream commits that come along, if there are any.
    pub fn target_with_incoming(&self) -> Option<&ObjectId> {
        self.beyond_incoming.as_ref().map(|(onto, _)| onto)
    }

    /// Like `effect`, without the changes of the upstream commits.
    pub fn own_effect(&self) -> Option<&Change> {
        let beyond = self.beyond_incoming.as_ref().map(|(_, effect)| effect);
        beyond.or(self.effect.as_ref())
    }
}

impl Merges {
    /// The commit range of the task's change. If a branch is gone, its last recorded tip is used.
    pub(crate) fn range_of(
        &self,
        task: &Task,
        head: Option<&ObjectId>,
        target: Option<&ObjectId>,
    ) -> Result<Option<CommitRange>> {
        if let Some(end) = &task.end {
            return Ok(end.range.clone());
        }
        let (head, tip) = (task.head_or_last_seen(head), target.or(task.fork.as_ref()));
        let Some((head, tip)) = head.zip(tip) else {
            return Ok(None);
        };
        let (target, branch) = (&task.target, task.require_branch()?);
        let setup = self.git.target_setup(target)?;
        let history = self.history_of((target, tip), &setup, (branch, head), task.absorbed())?;
        // Reading the rules starts several git processes, and only a merge needs them.
        let upstream = || self.with_rules(target, history.clone(), &setup);
        Ok(Some(
            match self.merge_bases(&history, head)? == [tip.clone()] {
                true => self.range(&history, head)?,
                false => self.range(&upstream()?, head)?,
            },
        ))
    }

    /// The commit range of the change of `head`. It starts at its merge base, unless the merge does
    /// something that this diff would not show, as with two merge bases or a file that the target
    /// renamed. The base is then a [`PreviewCommit`], and the change is what the merge does to the
    /// target.
    pub(crate) fn range(&self, upstream: &Upstream, head: &ObjectId) -> Result<CommitRange> {
        let bases = self.merge_bases(upstream, head)?;
        let forked = CommitRange {
            base: bases[0].clone(),
            head: head.clone(),
        };
        if bases == [upstream.tip.clone()] {
            return Ok(forked);
        }
        let range = self.objects.cached("span", (upstream, head), || {
            let preview = self.preview(upstream, &forked)?;
            self.shown_range(upstream, &forked, bases.len(), &preview)
        });
        // A merge that fails blocks the accept, and the change can still be read.
        Ok(range.unwrap_or(forked))
    }

    /// `forked` starts at the first of `bases` merge bases.
    pub(super) fn shown_range(
        &self,
        upstream: &Upstream,
        forked: &CommitRange,
        bases: usize,
        preview: &MergePreview,
    ) -> Result<CommitRange> {
        let effect = preview.own_effect().filter(|effect| !effect.is_empty());
        match effect.filter(|_| preview.merge.conflicts.is_empty()) {
            Some(effect) if !shows(&self.objects.change_from_base(forked)?, effect, bases) => {
                self.keep_preview(upstream, forked, preview)
            }
            _ => Ok(forked.clone()),
        }
    }

    fn keep_preview(
        &self,
        upstream: &Upstream,
        forked: &CommitRange,
        preview: &MergePreview,
    ) -> Result<CommitRange> {
        let onto = preview.beyond_incoming.as_ref().map(|(onto, _)| onto);
        let base = self.git.keep_preview(PreviewCommit {
            fork: &forked.base,
            tip: &upstream.tip,
            head: &forked.head,
            before: onto.unwrap_or(&upstream.tip),
            after: &self.merged_tree(upstream, &forked.head, preview)?.tree,
        })?;
        let head = forked.head.clone();
        Ok(CommitRange { base, head })
    }

    /// The commit at which `head` forked from `upstream`.
    pub(crate) fn fork_point(&self, upstream: &Upstream, head: &ObjectId) -> Result<ObjectId> {
        Ok(self.merge_bases(upstream, head)?.swap_remove(0))
    }

    pub(crate) fn merge_bases(
        &self,
        upstream: &Upstream,
        head: &ObjectId,
    ) -> Result<Vec<ObjectId>> {
        let key = (&upstream.tip, &upstream.absorbed, &upstream.incoming, head);
        self.objects.cached("bases", key, || {
            let bases = self.git.merge_bases(upstream, head)?;
            let range = CommitRange {
                base: bases[0].clone(),
                head: head.clone(),
            };
            // A merge base is never a preview commit, so there is no need to ask git.
            self.objects
                .replace_cached("sides", range, &None::<(ObjectId, ObjectId)>);
            Ok(bases)
        })
    }

    pub(crate) fn preview(&self, upstream: &Upstream, range: &CommitRange) -> Result<MergePreview> {
        self.objects
            .cached("merge-preview", (upstream, &range.head), || {
                self.merge_anew(upstream, &range.head)
            })
    }

    /// Replaces a cached preview that git no longer reproduces, for example after an upgrade of
    /// git.
    pub(crate) fn replace_preview(&self, upstream: &Upstream, range: &CommitRange) -> Result<()> {
        let preview = self.merge_anew(upstream, &range.head)?;
        self.objects
            .replace_cached("merge-preview", (upstream, &range.head), &preview);
        self.forget_range(upstream, &range.head);
        Ok(())
    }

    /// A cached value that cannot be decoded is computed again.
    fn forget_range(&self, upstream: &Upstream, head: &ObjectId) {
        self.objects.replace_cached("span", (upstream, head), &());
    }

    fn merge_anew(&self, upstream: &Upstream, head: &ObjectId) -> Result<MergePreview> {
        let (git, tip) = (&self.git, &upstream.tip);
        let head_tree = self.objects.tree_of(head)?;
        // With a second base, a head that contains the tip may still have commits that the target
        // dropped.
        if self.merge_bases(upstream, head)? == [tip.clone()] {
            return Ok(MergePreview {
                merge: Merge {
                    tree: head_tree.clone(),
                    conflicts: Vec::new(),
                    kept_both: Vec::new(),
                },
                head_tree,
                effect: None,
                beyond_incoming: None,
            });
        }
        let merge = git.merge(upstream, head)?;
        let beyond = |incoming| -> Result<_> {
            let onto = git.merge(upstream, incoming)?.tree;
            let effect = git.change(&onto, &merge.tree, Renames::Ignore)?;
            Ok((onto, effect))
        };
        Ok(MergePreview {
            beyond_incoming: upstream.incoming.as_ref().map(beyond).transpose()?,
            effect: Some(git.change(tip, &merge.tree, Renames::Ignore)?),
            merge,
            head_tree,
        })
    }

    /// The merged tree of `preview`, recreated if necessary: `git gc` may have removed a cached
    /// one.
    pub(crate) fn merged_tree(
        &self,
        upstream: &Upstream,
        head: &ObjectId,
        preview: &MergePreview,
    ) -> Result<Merge> {
        let (git, cached) = (&self.git, &preview.merge);
        // A merge driver may write something else each time, such as the date.
        let stands = preview.effect.is_none()
            || (upstream.drivers_from.is_some()
                && git.has_tree(&cached.tree, &[&upstream.tip, head])?);
        Ok(match stands {
            true => cached.clone(),
            false => git.merge(upstream, head)?,
        })
    }
}

/// Whether `change`, which starts at the first of `bases` merge bases, shows everything in
/// `effect`.
fn shows(change: &Change, effect: &Change, bases: usize) -> bool {
    if bases > 1 {
        return change.without_renames() == *effect;
    }
    let shown: HashSet<_> = change.entries().iter().flat_map(Entry::names).collect();
    (effect.entries().iter()).all(|entry| shown.contains(&entry.path))
}
