//! lazy's end of a command that runs under a keeper.
//!
//! The keeper is `lazy __keep DIR PROGRAM [ARG]...`. The command inherits its environment and its
//! outputs. Its stdin is a socket, on which it sends each [`Report`] as a line of JSON. When the
//! other end closes, because lazy asks it to stop or has died, it ends everything and exits.
//!
//! With `--agent NOTES` before `DIR`, lazy feeds the command's stdin by sending each [`Input`] the
//! same way, and processes that the command leaves keep running until the socket closes. The keeper
//! leaves a note in the directory `NOTES`, for [`super::orphans`].

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use camino::Utf8Path;
use lazy_core::internal::adapter::Exit;
use rustix::process::Pid;
use serde::{Deserialize, Serialize};

use super::Job;
use super::ending::{end, wait_until};
use super::group::Group;
use super::orphans::Orphans;
use super::pipes::Pipes;

/// The first argument that makes the `lazy` program a keeper.
pub const KEEPER_VERB: &str = "__keep";

pub const AGENT_FLAG: &str = "--agent";

/// Well over the longest that a keeper takes to end its processes.
const KEEPER_PATIENCE: Duration = Duration::from_secs(15);

/// What a keeper tells lazy.
#[derive(Serialize, Deserialize)]
pub enum Report {
    Started {
        group: i32,
    },
    /// Sent before the command's remaining processes are stopped, so that the grace period does not
    /// count towards its time.
    Ended(Exit),
}

/// What lazy has an agent's keeper do with the agent's stdin.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Text(String),
    End,
}

pub struct Kept {
    keeper: Child,
    control: BufReader<UnixStream>,
    /// The part of a report that has arrived.
    line: Vec<u8>,
    /// What the socket has had no room for yet.
    unsent: VecDeque<u8>,
    group: Group,
}

impl Kept {
    /// An error is the reason why the keeper could not be started.
    pub fn start(
        lazy_program: &Utf8Path,
        flags: &[&str],
        command: &Command,
    ) -> Result<(Self, Pipes), String> {
        let start = || -> io::Result<_> {
            let (control, theirs) = UnixStream::pair()?;
            control.set_nonblocking(true)?;
            let mut keeper = under_keeper(lazy_program, flags, command)
                .stdin(OwnedFd::from(theirs))
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            let pipes = Pipes::take(&mut keeper);
            let control = BufReader::new(control);
            Ok((
                Self {
                    keeper,
                    control,
                    line: Vec::new(),
                    unsent: VecDeque::new(),
                    group: Group(None),
                },
                pipes,
            ))
        };
        start().map_err(|error| format!("{lazy_program}: {error}"))
    }

    /// Queues `input`, which is sent when the command is polled for its exit.
    pub fn send(&mut self, input: &Input) {
        let line = format!("{}\n", serde_json::json!(input));
        self.unsent.extend(line.as_bytes());
    }

    /// Stops the command and its process group. Processes that it detached keep running.
    pub fn end_group(&mut self, pause: &mut dyn FnMut()) {
        end(&mut self.group, pause);
    }

    /// Whether the keeper has exited, as it does once none of its processes is left.
    pub fn is_over(&mut self) -> bool {
        !matches!(self.keeper.try_wait(), Ok(None))
    }
}

fn under_keeper(lazy_program: &Utf8Path, flags: &[&str], command: &Command) -> Command {
    let mut keeper = Command::new(lazy_program);
    let dir = command.get_current_dir().unwrap_or(".".as_ref());
    keeper
        .arg(KEEPER_VERB)
        .args(flags)
        .arg(dir)
        .arg(command.get_program())
        .args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => keeper.env(name, value),
            None => keeper.env_remove(name),
        };
    }
    keeper
}

impl Job for Kept {
    fn exit(&mut self) -> io::Result<Option<Exit>> {
        while !self.unsent.is_empty()
            && let Ok(sent @ 1..) = self.control.get_ref().write(self.unsent.as_slices().0)
        {
            self.unsent.drain(..sent);
        }
        loop {
            match self.control.read_until(b'\n', &mut self.line) {
                Ok(0) => {
                    return Err(io::Error::other(
                        "lazy's helper process exited without a result",
                    ));
                }
                Ok(_) => match serde_json::from_slice(&std::mem::take(&mut self.line))? {
                    Report::Started { group } => self.group = Group(Pid::from_raw(group)),
                    Report::Ended(exit) => return Ok(Some(exit)),
                },
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }

    fn end(&mut self, pause: &mut dyn FnMut()) {
        let _ = self.control.get_ref().shutdown(Shutdown::Write);
        if !wait_until(KEEPER_PATIENCE, pause, || self.is_over()) {
            let _ = self.keeper.kill();
        }
        // A keeper that was killed has not stopped its processes.
        if !self.keeper.wait().is_ok_and(|status| status.success()) {
            end(&mut Orphans::of(Pid::from_child(&self.keeper)), pause);
        }
    }
}

#[cfg(test)]
mod tests {
    use lazy_core::internal::adapter::Script;

    use super::*;

    #[test]
    fn the_keeper_does_not_pass_on_gits_location() {
        let (dir, timeout) = ("/".into(), Duration::MAX);
        let shell = super::super::shell(&Script {
            name: "test",
            command: "true",
            dir,
            timeout,
            container: None,
        });
        let keeper = under_keeper("lazy".into(), &[], &shell);
        for command in [shell, keeper] {
            assert!(
                command
                    .get_envs()
                    .any(|(name, value)| name == "GIT_DIR" && value.is_none())
            );
        }
    }
}
