//! Comparing a task's head with its target: the merge, what blocks it, and the history.

mod absent;
mod landed_elsewhere;
mod merged_by_hand;
mod open_tasks;
mod preview;
mod squash;
mod unfinished;
mod upstream;

use std::sync::Arc;

use crate::accept::Effect;
use crate::base::{RepoPath, Result};
use crate::config::MergeStyle;
use crate::diff::{Change, Digest, ObjectId};
use crate::ports::{Git, Landing, Upstream};
use crate::services::{Branches, Configs, Objects};
use crate::task::{Busy, Commit, CommitRange};
use crate::view::Outline;

pub(crate) use absent::Absent;
pub(crate) use landed_elsewhere::Arrived;
pub(crate) use open_tasks::TaskMerge;
pub(crate) use preview::MergePreview;
pub(crate) use upstream::TaskHead;

/// A task's head against its target.
#[derive(Clone)]
pub(crate) struct Merging {
    pub upstream: Upstream,
    pub range: CommitRange,
    pub preview: MergePreview,
    pub absent: Absent,
    /// Why the target cannot be updated right now.
    pub busy: Option<Busy>,
    pub effect: Effect,
    /// The files whose changes were merged into the target by hand, and later reverted.
    pub undone: Vec<RepoPath>,
    /// The upstream commits that would land with the task, newest first.
    pub incoming: Vec<Commit>,
}

impl Merging {
    /// The style in which the task lands when `asked` is requested. If the target dropped some of
    /// the task's commits, a merge commit would make them its ancestors again, so the task is
    /// squashed.
    pub fn style(&self, asked: MergeStyle) -> MergeStyle {
        match self.upstream.dropped.is_empty() {
            true => asked,
            false => MergeStyle::Squash,
        }
    }
}

/// Works out what merging a task into its target would do.
pub(crate) struct Merges {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) landing: Arc<dyn Landing>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
}

impl Merges {
    /// `None` unless the task is open, and both its branch and its target exist.
    pub(crate) fn merging(&self, outline: &Outline) -> Result<Option<Merging>> {
        let (Some(_), Some(tip), Some(range)) =
            (&outline.branch_tip, &outline.target_tip, &outline.range)
        else {
            return Ok(None);
        };
        let upstream = self.upstream(&outline.task, tip, &range.head)?;
        let preview = self.preview(&upstream, range)?;
        let absent = self.absent(outline, &upstream, range, &preview)?;
        let effect = preview.effect.as_ref().unwrap_or(&outline.change);
        let sides = [&upstream.tip, &preview.merge.tree, &range.base];
        let key = Digest::of_parts(sides.map(ObjectId::as_str));
        let busy = match effect.is_empty() || !preview.merge.conflicts.is_empty() {
            true => None,
            false => self.landing.obstacle(&outline.task.target, effect, &key)?,
        };
        Ok(Some(Merging {
            effect: self.effect(&upstream, range, &outline.change, &preview)?,
            undone: self.undone_on_target(&outline.task, &upstream, &range.head)?,
            incoming: self.incoming(&upstream)?,
            preview,
            absent,
            busy,
            range: range.clone(),
            upstream,
        }))
    }

    fn effect(
        &self,
        upstream: &Upstream,
        range: &CommitRange,
        change: &Change,
        preview: &MergePreview,
    ) -> Result<Effect> {
        let changes_target = |preview: &MergePreview| {
            let effect = preview.own_effect().unwrap_or(change);
            !effect.is_empty() || !preview.merge.conflicts.is_empty()
        };
        if changes_target(preview) {
            return Ok(Effect::Changes);
        }
        let made_commits = !change.is_empty()
            || (range.base == range.head && !upstream.absorbed.contains(&range.head));
        if !made_commits || upstream.incoming.is_some() {
            return Ok(Effect::Nothing);
        }
        // A driver such as `merge=ours` may have thrown the work away.
        let as_text = Upstream {
            drivers_from: None,
            ..upstream.clone()
        };
        Ok(match changes_target(&self.preview(&as_text, range)?) {
            true => Effect::Nothing,
            false => Effect::AlreadyLanded,
        })
    }

    fn incoming(&self, upstream: &Upstream) -> Result<Vec<Commit>> {
        let Some(incoming) = upstream.incoming.clone() else {
            return Ok(Vec::new());
        };
        let (from, except) = ([incoming], [upstream.tip.clone()]);
        self.objects.cached("incoming", (&from, &except), || {
            Ok(self.git.commits(&from, &except)?)
        })
    }

    /// The parents of the commit that lands `merging` in `style`.
    pub(crate) fn landing_parents(
        &self,
        merging: &Merging,
        style: MergeStyle,
    ) -> Result<Vec<ObjectId>> {
        let tip = merging.upstream.tip.clone();
        Ok(
            match (merging.style(style), merging.upstream.incoming.clone()) {
                (MergeStyle::Merge, _) => vec![tip, merging.range.head.clone()],
                (MergeStyle::Squash, None) => vec![tip],
                // Upstream commits are not part of the task, so they are not squashed.
                (MergeStyle::Squash, Some(incoming)) => {
                    match self.git.is_ancestor(&tip, &incoming)? {
                        true => vec![incoming],
                        false => vec![tip, incoming],
                    }
                }
            },
        )
    }
}
