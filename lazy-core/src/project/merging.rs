//! How a task's head stands to its target: the merge, what is in its way, and the history.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::Project;
use super::derived::Prospect;
use crate::diff::{Change, Entry, ObjectId, RepoPath};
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
    pub absent: Absent,
    /// What keeps the target from taking the merge now.
    pub busy: Option<Busy>,
}

/// The paths that were changed along the way, and that neither the change nor the merge has.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Absent {
    /// By the head's own commits.
    pub in_history: Vec<RepoPath>,
    /// By those of any head that lazy has seen.
    pub ever_touched: Vec<RepoPath>,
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
        let prospect = self.prospect(&upstream, span)?;
        let absent = self.absent(outline, &upstream, span, &prospect)?;
        let effect = prospect.effect.as_ref().unwrap_or(&outline.change);
        let busy = match effect.is_empty() || !prospect.merge.conflicts.is_empty() {
            true => None,
            false => self.ports.landing.obstacle(&outline.task.target, effect)?,
        };
        Ok(Some(Merging {
            prospect,
            absent,
            busy,
            span: span.clone(),
            upstream,
        }))
    }

    fn absent(
        &self,
        outline: &Outline,
        upstream: &Upstream,
        span: &Span,
        prospect: &Prospect,
    ) -> Result<Absent> {
        let heads: BTreeSet<&ObjectId> = outline.task.heads.iter().chain([&span.head]).collect();
        let heads: Vec<ObjectId> = heads.into_iter().cloned().collect();
        self.cached(
            "absent",
            (upstream, span, &heads, &prospect.merge.tree),
            || {
                let git = &self.ports.git;
                let own = git.touched(upstream, std::slice::from_ref(&span.head))?;
                let mut ever_touched = match heads.len() {
                    1 => own.clone(),
                    _ => git.touched(upstream, &heads)?,
                };
                let mut in_history = self.with_inherited(upstream, span, own)?;
                let changes = prospect.effect.iter().chain([&outline.change]);
                let landing: HashSet<&RepoPath> = changes
                    .flat_map(Change::entries)
                    .flat_map(Entry::names)
                    .collect();
                in_history.retain(|path| !landing.contains(path));
                ever_touched.retain(|path| !landing.contains(path));
                Ok(Absent {
                    in_history,
                    ever_touched,
                })
            },
        )
    }

    /// A merge commit also brings back the commits that the target squashed or dropped, so the
    /// files that only those hold join the sorted `paths` that the head's own commits changed.
    fn with_inherited(
        &self,
        upstream: &Upstream,
        span: &Span,
        mut paths: Vec<RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        let (git, tip) = (&self.ports.git, &upstream.tip);
        if span.base != *tip || upstream.absorbed.len() > 1 {
            let plain = Upstream {
                tip: tip.clone(),
                absorbed: Vec::new(),
            };
            let mut inherited = git.touched(&plain, std::slice::from_ref(&span.head))?;
            inherited.retain(|path| paths.binary_search(path).is_err());
            let in_target = git.lookup(tip, &inherited)?;
            let gone = inherited
                .into_iter()
                .zip(in_target)
                .filter(|(_, blob)| blob.is_none());
            paths.extend(gone.map(|(path, _)| path));
            paths.sort();
        }
        Ok(paths)
    }
}
