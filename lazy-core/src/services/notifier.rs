//! Starting `[notify] command`.

use std::sync::Arc;

use super::Configs;
use crate::base::Result;
use crate::ports::{AgentRunner, Worktrees};
use crate::task::Task;
use crate::wording::Notification;

/// Tells the user of work that has ended in the background.
pub(crate) struct Notifier {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) configs: Arc<Configs>,
}

impl Notifier {
    /// Starts the command, if there is one. A failure changes nothing, and goes to the task's log.
    pub(crate) fn notify(&self, task: &Task, notification: &Notification) {
        if let Err(error) = self.start(task, notification) {
            let line = format!("The notify command did not start. {error}");
            self.agent_runner.log(&task.code, &line);
        }
    }

    fn start(&self, task: &Task, notification: &Notification) -> Result<()> {
        let checkouts = self.worktrees.list()?;
        let settings = self.configs.settings_in(&checkouts, Some(&task.target))?;
        // In the task's worktree, a relative path would name a file that the agent can write.
        if let Some((command, main)) = settings.config.notify_command().zip(checkouts.first()) {
            let variables = notification.variables(task);
            (self.agent_runner).notify(&task.code, command, &main.path, &variables)?;
        }
        Ok(())
    }
}
