//! Running the check at the end of a turn, and preparing the agent to fix a failure.

use super::Agents;
use crate::agent::check_exceeds_agent;
use crate::base::Result;
use crate::config::{AgentName, Config};
use crate::services::{Synced, Syncing, Watch};
use crate::task::{Actor, Who};
use crate::view::Review;

impl Agents {
    /// Runs and records the check on the merge of a task whose agent has declared it done. If the
    /// check cannot run, the log says why and the turn goes on.
    pub(super) fn check_turn(
        &self,
        review: &Review,
        config: &Config,
        agent: AgentName,
        watch: &Watch,
    ) -> Result<()> {
        let task = &review.outline.task;
        let log = |line: String| self.agent_runner.log(&task.code, &line);
        let has_passed = (review.check.as_ref()).is_some_and(|record| record.run.passed());
        let Some(command) = config.accept_check() else {
            return Ok(());
        };
        if has_passed && review.check_is_current {
            return Ok(());
        }
        if let Some(reason) = check_exceeds_agent(config, agent).or_else(|| obstacle(review)) {
            log(format!("Not running the check, because {reason}"));
            return Ok(());
        }
        log(format!("Running the check: {command}"));
        let actor = Actor::Agent(task.code.clone());
        match self.accepts.check(&actor, &task.code, None, watch) {
            Ok(checked) => {
                let run = &checked.record.run;
                log(format!("The check {}\n{}", run.outcome(), run.transcript()));
            }
            Err(error) => log(format!("The check did not finish. {error}")),
        }
        Ok(watch.proceed()?)
    }

    /// Merges the target into a task whose check failed on their merge, so that the agent has the
    /// code that failed. Returns whether it did. The caller holds the task's lock.
    pub(super) fn merge_what_failed(&self, review: &Review, by: &Who, watch: &Watch) -> bool {
        let (task, head) = (&review.outline.task, review.outline.head());
        let failed = review.failed_check();
        if !failed.is_some_and(|record| record.merged && Some(&record.head) == head)
            || obstacle(review).is_some()
        {
            return false;
        }
        let how = Syncing {
            resolve: false,
            verify: true,
        };
        match self.syncer.merge_target(task, by, how, watch) {
            Ok(synced) => matches!(synced, Synced::Merged(_)),
            Err(error) => {
                let line = format!("Could not merge `{}` into the task. {error}", task.target);
                self.agent_runner.log(&task.code, &line);
                false
            }
        }
    }
}

/// Why the task's worktree cannot be merged with its target now.
fn obstacle(review: &Review) -> Option<&'static str> {
    if !review.conflicts().is_empty() {
        return Some("the task conflicts with its target");
    }
    let is_dirty = (review.worktree_status.as_ref()).is_some_and(|status| !status.is_clean());
    is_dirty.then_some("the worktree has uncommitted work")
}
