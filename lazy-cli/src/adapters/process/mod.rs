//! Runs the user's commands, so that however one ends, none of its processes is left.
//!
//! A command runs as a `Job`: under a keeper process (`kept` is lazy's end of that, `keeper`
//! the other), or in a plain process `group`. `ending` stops processes, and `pipes` reads them.
//! An agent is an `Attended` job. What a killed keeper leaves are `orphans`.

mod attended;
mod detached;
mod ending;
mod group;
#[cfg(feature = "cli")]
mod keeper;
mod kept;
mod login_shell;
mod orphans;
mod pipes;
mod strays;
mod watchdog;

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::Cancel;
use lazy_core::internal::adapter::{Exit, Lock, PortError, PortResult, Process, Script, Stream};

pub use attended::{Attended, Leftovers};
pub use detached::{READY, detach};
pub use ending::wait_until;
#[cfg(feature = "cli")]
pub use keeper::keeper_main;
pub use kept::{Input, KEEPER_VERB};
pub use login_shell::shell_variables;
pub use orphans::end_orphans;
use pipes::Pipes;
pub use watchdog::RECOVER_VERB;

/// The first argument that makes the `lazy` program the supervisor of a turn.
pub const SUPERVISOR_VERB: &str = "__supervise";

/// The [`Process`] port on real processes.
#[derive(Clone, Debug)]
pub struct Processes {
    lazy_program: Option<Utf8PathBuf>,
}

/// A command that has been started.
trait Job {
    /// How the command ended, if it has. What it started may still be running.
    fn exit(&mut self) -> io::Result<Option<Exit>>;

    /// Stops the command's remaining processes, calling `pause` while it waits.
    fn end(&mut self, pause: &mut dyn FnMut());
}

impl Processes {
    /// With `lazy_program`, a command runs under a keeper, which ends its daemons too, even when
    /// this process is killed. Without, it gets a process group, and only that group is ended.
    pub fn new(lazy_program: Option<Utf8PathBuf>) -> Self {
        Self { lazy_program }
    }

    /// Starts `command` with an empty stdin. An error is the reason why it could not be started.
    fn start(&self, mut command: Command) -> Result<(Box<dyn Job>, Pipes), String> {
        if let Some(program) = &self.lazy_program {
            let (job, pipes) = kept::Kept::start(program, &[], &command)?;
            return Ok((Box::new(job), pipes));
        }
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut leader = group::spawn(&mut command, Stdio::null())?;
        let pipes = Pipes::take(&mut leader);
        Ok((Box::new(group::GroupJob::new(leader)), pipes))
    }

    /// Runs `command` as [`Process::run`] runs a script.
    pub fn run_command(
        &self,
        command: Command,
        timeout: Duration,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<(Exit, Duration)> {
        if cancel.is_cancelled() {
            return Ok((Exit::Cancelled, Duration::ZERO));
        }
        let started = Instant::now();
        let (mut job, mut pipes) = match self.start(command) {
            Ok(running) => running,
            Err(reason) => return Ok((Exit::NotStarted(reason), started.elapsed())),
        };
        // Wait for the process, never for the end of its output, which a daemon can hold open.
        let exit = loop {
            pipes.forward(output);
            if cancel.is_cancelled() {
                break Ok(Exit::Cancelled);
            } else if started.elapsed() >= timeout {
                break Ok(Exit::TimedOut);
            } else if let Some(exit) = job.exit().transpose() {
                break exit;
            }
        };
        let elapsed = started.elapsed();
        job.end(&mut || pipes.forward(output));
        pipes.drain(output);
        let exit = exit.map_err(|error| {
            let message =
                format!("lazy could not wait for the command's process: {error}. Try again.");
            PortError::new("process-failed", message)
        })?;
        Ok((exit, elapsed))
    }
}

impl Process for Processes {
    fn run(
        &self,
        script: Script<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<(Exit, Duration)> {
        if script.container.is_some() {
            let message = "A command for a container is never run on the host.";
            return Err(PortError::new("container-unavailable", message));
        }
        self.run_command(shell(&script), script.timeout, output, cancel)
    }

    fn recover_if_killed(&self, repository: &Utf8Path) -> Option<Box<dyn Lock>> {
        let watchdog = watchdog::Watchdog::start(self.lazy_program.as_ref()?, repository)?;
        Some(Box::new(watchdog))
    }
}

fn shell(script: &Script) -> Command {
    let mut command = Command::new("/bin/sh");
    // The last argument is `$0`, with which the shell starts its messages.
    command
        .args(["-c", "--", script.command, "sh"])
        .current_dir(script.dir);
    super::git::scrub(&mut command);
    command
}
