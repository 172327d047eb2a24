//! Running one of the commands that `lazy.toml` names, and keeping what it prints.

use std::time::Duration;

use camino::Utf8Path;

use super::{Progress, Project, TaskError, Watch};
use crate::base::{Result, text};
use crate::check::{Capture, Exit, Run, Stream};
use crate::config::Runner;
use crate::ports::{Container, Script};

impl Project {
    /// Runs one of the user's commands, on the host or under `runner`. `what` names it to a person.
    pub(super) fn run(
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
        let (mut stdout, mut stderr) = (Capture::default(), Capture::default());
        let mut keep = |stream, bytes: &[u8]| {
            watch.tell(Progress::Output(bytes));
            match stream {
                Stream::Stdout => stdout.push(bytes),
                Stream::Stderr => stderr.push(bytes),
            }
        };
        let (exit, elapsed) = self.ports.process.run(
            Script {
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
        Ok(Run {
            command: command.into(),
            exit,
            millis: elapsed.as_millis() as u64,
            stdout: stdout.finish(),
            stderr: stderr.finish(),
        })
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
