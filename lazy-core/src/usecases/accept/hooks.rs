//! Git's hooks within one accept. They run without the landing lock, so they run again if the merge
//! has changed by the time it can land.

use super::Accepts;
use crate::accept::Effect;
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::services::{Evaluation, HookedMerge, PendingMerge, Watch};
use crate::task::Override;

/// The hooks of one accept, and their results so far.
pub(crate) struct AcceptHooks<'a> {
    accepts: &'a Accepts,
    pub may_exist: bool,
    last: Option<HookedMerge>,
    pub runs: usize,
    /// The tip of the local target, if the task lands on a remote whose tip may be another.
    pub local_tip: Option<ObjectId>,
}

impl PendingMerge {
    /// `None` if the accept of `evaluation` would make no commit.
    fn of(evaluation: &Evaluation, message: String) -> Option<Self> {
        let (facts, merging) = (&evaluation.review.facts, evaluation.merging.as_ref()?);
        (facts.effect == Effect::Changes).then(|| Self {
            branch: facts.target.clone(),
            tip: merging.upstream.tip.clone(),
            merged: merging.range.head.clone(),
            tree: merging.preview.merge.tree.clone(),
            style: facts.style,
            message,
        })
    }
}

impl<'a> AcceptHooks<'a> {
    pub(crate) fn new(accepts: &'a Accepts) -> Result<Self> {
        Ok(Self {
            accepts,
            may_exist: accepts.hooks.may_exist()?,
            last: None,
            runs: 0,
            local_tip: None,
        })
    }

    /// Adds the hooks' results to the facts. Returns the merge if the hooks have not run on it yet.
    pub(crate) fn add_to(
        &self,
        evaluation: &mut Evaluation,
        message: impl FnOnce(&Evaluation) -> String,
    ) -> Result<Option<PendingMerge>> {
        if !self.may_exist || !evaluation.review.facts.errors.is_empty() {
            return Ok(None);
        }
        let Some(merge) = PendingMerge::of(evaluation, message(evaluation)) else {
            return Ok(None);
        };
        let review = &mut evaluation.review;
        if let Some(last) = self.last.as_ref().filter(|last| last.merge == merge) {
            review.facts.has_hooks = true;
            review.facts.failed_hook = last.verified.clone().err();
            review.notes.extend_from_slice(&last.warnings);
            return Ok(None);
        }
        let watch = Watch::default();
        let hooks = self.accepts.git_hooks.of(&review.outline.task, &watch)?;
        Ok(hooks.can_refuse(&merge)?.then_some(merge))
    }

    /// Runs the hooks that come before the commit, and returns whether they passed.
    pub(crate) fn run(
        &mut self,
        evaluation: &Evaluation,
        merge: PendingMerge,
        watch: &Watch,
    ) -> Result<bool> {
        let review = &evaluation.review;
        let hooks = self.accepts.git_hooks.of(&review.outline.task, watch)?;
        let ran = hooks.before_merge(merge, !review.facts.lifts(Override::NoVerify))?;
        self.runs += 1;
        Ok(self.last.insert(ran).verified.is_ok())
    }

    /// `message` as the hooks have edited it.
    pub(crate) fn edited(&self, message: String) -> String {
        let last = self
            .last
            .as_ref()
            .filter(|last| last.merge.message == message);
        last.and_then(|last| last.verified.clone().ok())
            .unwrap_or(message)
    }

    /// Runs the hooks that follow the landing of a task. Returns a note on each that fails.
    pub(crate) fn after_landing(&self, code: &TaskCode, watch: &Watch) -> Vec<String> {
        let run = || {
            let task = self.accepts.log.load(code)?;
            let Some(landed) = task.landed() else {
                return Ok(Vec::new());
            };
            let old = self.local_tip.as_ref().unwrap_or(&landed.onto);
            if self.accepts.branches.tip(&task.target)?.as_ref() == Some(old) {
                return Ok(Vec::new());
            }
            let hooks = self.accepts.git_hooks.of(&task, watch)?;
            hooks.after_merge(&task.target, old, landed.style)
        };
        match self.may_exist {
            true => run().unwrap_or_else(|error| {
                vec![format!("Git's post-merge hook did not run. {error}")]
            }),
            false => Vec::new(),
        }
    }
}
