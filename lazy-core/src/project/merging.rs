//! How a task's head stands to its target: the merge, what is in its way, and the history.

use std::collections::BTreeSet;

use super::Project;
use super::derived::Prospect;
use crate::diff::{ObjectId, RepoPath};
use crate::error::Result;
use crate::ports::Upstream;
use crate::review::Outline;
use crate::task::{Busy, Span};

/// A task's head against its target.
#[derive(Clone)]
pub(super) struct Merging {
    pub upstream: Upstream,
    pub span: Span,
    pub prospect: Prospect,
    /// The paths that the head's commits changed, and those that any head's did.
    pub in_history: Vec<RepoPath>,
    pub ever_touched: Vec<RepoPath>,
    /// What keeps the target from taking the merge now.
    pub busy: Option<Busy>,
}

impl Project {
    /// `None` unless the task is open, and both its branch and its target exist.
    pub(super) fn merging(&self, outline: &Outline) -> Result<Option<Merging>> {
        let (Some(_), Some(tip), Some(span)) =
            (&outline.branch_tip, &outline.target_tip, &outline.span)
        else {
            return Ok(None);
        };
        let upstream = outline.task.upstream(tip);
        let heads: BTreeSet<&ObjectId> = outline.task.heads.iter().chain([&span.head]).collect();
        let heads: Vec<ObjectId> = heads.into_iter().cloned().collect();
        let prospect = self.prospect(&upstream, span)?;
        let (busy, (in_history, ever_touched)) = self.both(
            || self.obstacle(outline, &upstream, span, &prospect),
            || {
                (
                    self.in_history(&upstream, span),
                    self.touched(&upstream, &heads),
                )
            },
        );
        Ok(Some(Merging {
            prospect,
            in_history: in_history?,
            ever_touched: ever_touched?,
            busy: busy?,
            span: span.clone(),
            upstream,
        }))
    }

    /// The paths that the head's own commits changed. A merge commit also brings back the commits
    /// that the target squashed or dropped, so the files that only those hold count too.
    fn in_history(&self, upstream: &Upstream, span: &Span) -> Result<Vec<RepoPath>> {
        let (git, tip) = (&self.ports.git, &upstream.tip);
        let head = std::slice::from_ref(&span.head);
        let mut paths = self.touched(upstream, head)?;
        if span.base != *tip || upstream.absorbed.len() > 1 {
            paths.extend(self.cached("inherited", (upstream, head), || {
                let plain = Upstream {
                    tip: tip.clone(),
                    absorbed: Vec::new(),
                };
                let mut inherited = git.touched(&plain, head)?;
                inherited.retain(|path| paths.binary_search(path).is_err());
                let in_target = git.lookup(tip, &inherited)?;
                let gone = inherited
                    .into_iter()
                    .zip(in_target)
                    .filter(|(_, blob)| blob.is_none());
                Ok(gone.map(|(path, _)| path).collect::<Vec<_>>())
            })?);
            paths.sort();
        }
        Ok(paths)
    }

    fn obstacle(
        &self,
        outline: &Outline,
        upstream: &Upstream,
        span: &Span,
        prospect: &Prospect,
    ) -> Result<Option<Busy>> {
        let effect = prospect.effect.as_ref().unwrap_or(&outline.change);
        if effect.is_empty() || !prospect.merge.conflicts.is_empty() {
            return Ok(None);
        }
        let obstacle = |tree| {
            self.ports
                .landing
                .obstacle(&outline.task.target, &upstream.tip, tree)
        };
        // The cached tree is gone after a `git gc`, and merging again brings it back.
        match obstacle(&prospect.merge.tree) {
            Ok(busy) => Ok(busy),
            Err(_) => Ok(obstacle(
                &self.merged_tree(upstream, &span.head, prospect)?.tree,
            )?),
        }
    }
}
