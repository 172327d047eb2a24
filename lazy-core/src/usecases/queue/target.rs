//! Finding out whether the target fails by itself, before a task is blamed for a failed check.

use super::batch::Batch;
use super::merging::Merged;
use super::standing::Standing;
use crate::base::Result;
use crate::check::{CheckKey, CheckRole, Exit, freshness};
use crate::ports::Rows;
use crate::services::{Candidate, Gates};
use crate::task::TaskRow;

pub(super) enum Target {
    Fails,
    /// It passes, or finding out is not worth a run.
    Presumed,
    /// The check is to run with this key.
    MustCheck(CheckKey),
}

impl Batch<'_> {
    /// What is known of the target, when the batch's first task has failed on top of it. One run is
    /// worth it if lazy has never checked the target's tree and another task is queued or refused.
    pub fn target(&self, first: &Merged) -> Result<Target> {
        let (evaluation, queue) = (&first.evaluation, self.queue);
        let (task, merging) = (&evaluation.review.outline.task, evaluation.mergeable());
        let record = self
            .run_of(0, first)
            .and_then(|ran| ran.record(CheckRole::Check));
        let record =
            record.filter(|it| it.faults_code() && it.run.exit != Exit::TimedOut && !it.edited);
        let Some(record) = record.filter(|_| merging.preview.target_with_incoming().is_none())
        else {
            return Ok(Target::Presumed);
        };
        let key = CheckKey {
            tree: queue.git.tree_of(&merging.upstream.tip)?,
            ..record.key()
        };
        let rows = queue.store.rows(Rows::All)?;
        let by_worker = self.memory.target.as_ref().filter(|(its, _)| *its == key);
        let by_evidence = || task.evidence.as_ref()?.run_on(&key.tree, &key);
        let passed = || {
            rows.iter()
                .find_map(|row| freshness(&row.checks, Some(&key)))
        };
        let fails = (by_worker.map(|(_, fails)| *fails))
            .or_else(|| by_evidence().map(|run| run.failed()))
            .or_else(|| passed().map(|passed| !passed));
        let is_affected = |row: &TaskRow| {
            let is_other =
                row.code != task.code && row.target == task.target && row.status.is_open();
            is_other && (row.in_queue.is_some() || row.refused_head.is_some())
        };
        Ok(match fails {
            Some(true) => Target::Fails,
            None if rows.iter().any(is_affected) => Target::MustCheck(key),
            _ => Target::Presumed,
        })
    }

    /// Runs the check on the target where it has just failed for the first task.
    pub fn check_target(&mut self, first: &Merged, key: CheckKey) -> Result<()> {
        let (queue, evaluation) = (self.queue, &first.evaluation);
        let candidate = Candidate {
            tree: key.tree.clone(),
            commit: Some(evaluation.mergeable().upstream.tip.clone()),
            changed: evaluation.changed_paths(),
        };
        let gates = Gates {
            pre_accept: Vec::new(),
            ..Gates::of(evaluation)
        };
        let watch = queue.logged(
            self.watch,
            [format!("{} by itself", evaluation.review.facts.target)],
        );
        let stands = Standing::of(queue, &self.members[..1]);
        let ran = queue.access.during(
            &watch,
            || stands.confirm(),
            |watch| {
                queue
                    .gate_runner
                    .run_on(evaluation, &candidate, gates, watch)
            },
        );
        match ran {
            Ok(ran) => {
                let fails = ran
                    .record(CheckRole::Check)
                    .is_some_and(|it| it.faults_code());
                self.memory.target = Some((key, fails));
                Ok(())
            }
            Err(error) => self.handle_error(0, &error),
        }
    }
}
