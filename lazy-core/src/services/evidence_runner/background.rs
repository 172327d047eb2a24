//! The runs that follow a turn. Nobody has asked for them, so they use fresh checkouts and never the
//! worktree, and they give way to every other command.

use std::time::Duration;

use super::{EvidenceRunner, Runs};
use crate::base::{Result, TaskCode};
use crate::ports::{Lock, Rows};
use crate::services::{LockKey, TaskError, Watch};
use crate::task::{Actor, Status};

/// How long the runs wait before they look again whether they may go on.
const PAUSE: Duration = Duration::from_millis(250);

impl EvidenceRunner {
    /// Records what needs no run. If runs are needed, it calls `end_turn` and then makes them.
    pub(crate) fn after_turn(
        &self,
        code: &TaskCode,
        end_turn: impl FnOnce() -> Result<()>,
        watch: &Watch,
    ) -> Result<()> {
        let actor = Actor::Agent(code.clone());
        let evaluation = self.evaluate(&actor, code)?;
        let Some(mut runs) = self.plan(&evaluation)? else {
            return Ok(());
        };
        let trees = runs.mixed_trees()?;
        if trees.old_tests.is_none() && trees.new_tests.is_none() {
            return runs.run_all(watch);
        }
        runs.record_progress()?;
        end_turn()?;

        let request = self.access.evidence_request(&actor, code);
        let may_go_on = || match self.queue_is_empty()? {
            true => request.confirm(),
            false => Err(TaskError::Interrupted.into()),
        };
        loop {
            let held = self.wait_until_idle(code, watch)?;
            if !runs.is_still_wanted(&actor)? {
                return Ok(());
            }
            match (self.access).during(watch, may_go_on, |watch| runs.run_all(watch)) {
                Err(error) if error.code() == "interrupted" => drop(held),
                result => return result,
            }
            self.host.sleep(PAUSE);
        }
    }

    fn queue_is_empty(&self) -> Result<bool> {
        Ok(self.store.rows(Rows::InQueue)?.is_empty())
    }

    /// Takes the locks of a run, once no command has the task, the queue is empty, and no other
    /// task's background run is under way.
    fn wait_until_idle(&self, code: &TaskCode, watch: &Watch) -> Result<Vec<Box<dyn Lock>>> {
        let keys = [
            LockKey::BackgroundRun,
            LockKey::Task(code),
            LockKey::StopEvidence(code),
            LockKey::Evidence(code),
        ];
        loop {
            watch.proceed()?;
            if self.queue_is_empty()? {
                let taken = keys
                    .iter()
                    .map_while(|&key| self.locks.try_lock(key).transpose());
                let taken = taken.collect::<Result<Vec<_>>>()?;
                if let Ok([only_run, _task, _stop, running]) = <[_; 4]>::try_from(taken) {
                    return Ok(vec![running, only_run]);
                }
            }
            self.host.sleep(PAUSE);
        }
    }
}

impl Runs<'_> {
    /// Whether the task still waits for review with the same change, and no `lazy check` has made
    /// the runs in the meantime. Its target may have moved.
    fn is_still_wanted(&self, actor: &Actor) -> Result<bool> {
        let (runner, before) = (self.runner, &self.evaluation.review.outline.task);
        let task = runner.log.load(&before.code)?;
        let is_done = task.evidence != before.evidence
            && task.evidence.as_ref().is_some_and(|it| it.finished);
        if is_done || task.status() != Status::Parked || task.target != before.target {
            return Ok(false);
        }
        let outline = runner.changes.outline_of(task, None)?;
        let reading = runner.changes.reading(actor, &outline)?;
        Ok(reading.digest(&outline.change, None) == self.evidence.change)
    }
}
