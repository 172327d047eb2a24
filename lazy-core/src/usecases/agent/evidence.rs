//! Testing a task's tests in the background, after a turn whose check passed.

use std::sync::Arc;

use super::Agents;
use crate::agent::check_exceeds_agent;
use crate::base::Result;
use crate::services::{Progress, Watch};
use crate::task::Task;

impl Agents {
    /// If there are runs to make, it calls `end_turn` first. A failure is only logged.
    pub(super) fn test_after_turn(
        &self,
        task: &Task,
        end_turn: impl FnOnce() -> Result<()>,
        watch: &Watch,
    ) {
        let (runner, code) = (Arc::clone(&self.agent_runner), task.code.clone());
        let logged = watch.clone().with_observer(move |progress| {
            if let Progress::Step(step) = progress {
                runner.log(&code, step);
            }
        });
        let test = || {
            let config = self.configs.settings(Some(&task.target))?.config;
            let is_wanted = config.runs_evidence() && config.accept_check().is_some();
            if !is_wanted || check_exceeds_agent(&config, self.agent_for(task, &config)?).is_some()
            {
                return Ok(());
            }
            (self.evidence_runner).after_turn(&task.code, end_turn, &logged)
        };
        if let Err(error) = test()
            && !watch.cancel.is_cancelled()
        {
            let line = format!("The runs that test the task's tests did not finish. {error}");
            self.agent_runner.log(&task.code, &line);
        }
    }
}
