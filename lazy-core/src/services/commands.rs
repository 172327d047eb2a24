//! Running a command from `lazy.toml`, and capturing its output.

use std::sync::Arc;
use std::time::Duration;

use camino::Utf8Path;

use super::{Progress, TaskError, Watch};
use crate::base::{Result, text};
use crate::check::{Exit, Run, RunCapture};
use crate::config::{Config, Runner};
use crate::ports::{Container, Process, Script};

/// Runs the commands that `lazy.toml` names.
pub(crate) struct Commands {
    pub(crate) process: Arc<dyn Process>,
}

impl Commands {
    /// Runs one of the user's commands, on the host or under `runner`. `what` describes it in
    /// progress messages.
    pub(crate) fn run(
        &self,
        what: &str,
        command: &str,
        dir: &Utf8Path,
        timeout: Duration,
        runner: Option<&Runner>,
        watch: &Watch,
    ) -> Result<Run> {
        watch.proceed()?;
        watch.tell(Progress::Step(&format!(
            "Running {what}: {}",
            text::visible_line(command)
        )));
        let container = runner.map(Container::from);
        let mut output = RunCapture::default();
        let mut keep = |stream, bytes: &[u8]| {
            watch.tell(Progress::Output(bytes));
            output.push(stream, bytes);
        };
        let (exit, elapsed) = self.process.run(
            Script {
                name: what,
                command,
                dir,
                timeout,
                container,
            },
            &mut keep,
            &watch.cancel,
        )?;
        if exit == Exit::Cancelled {
            return Err(TaskError::Interrupted.into());
        }
        Ok(output.into_run(command, exit, elapsed))
    }

    /// Runs `[worktrees] setup` in a new checkout. Returns its run if it failed.
    pub(crate) fn set_up(
        &self,
        checkout: &Utf8Path,
        config: &Config,
        watch: &Watch,
    ) -> Result<Option<Run>> {
        let Some(command) = config.setup() else {
            return Ok(None);
        };
        let run = self.run(
            "setup",
            command,
            checkout,
            config.setup_timeout(),
            config.runner(),
            watch,
        )?;
        Ok(Some(run).filter(|run| !run.passed()))
    }
}

impl<'a> From<&'a Runner> for Container<'a> {
    fn from(runner: &'a Runner) -> Self {
        Self {
            engine: runner.engine,
            image: &runner.image,
            run_args: &runner.run_args,
        }
    }
}
