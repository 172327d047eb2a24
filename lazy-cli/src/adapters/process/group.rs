//! A command in a process group of its own.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use lazy_core::internal::adapter::Exit;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::Job;
use super::ending::{Family, end};

/// Starts `command` as the leader of a new group, or says why it could not.
pub fn spawn(command: &mut Command, stdin: Stdio) -> Result<Child, String> {
    let spawned = command.stdin(stdin).process_group(0).spawn();
    spawned.map_err(|error| match command.get_current_dir() {
        // The error is the same whether the program or the directory is missing.
        Some(dir) if !dir.is_dir() => format!("there is no directory {}", dir.display()),
        _ => format!("{}: {error}", command.get_program().display()),
    })
}

pub fn exit_of(status: ExitStatus) -> Exit {
    match status.code() {
        Some(code) => Exit::Code(code),
        None => Exit::Signal(status.signal().unwrap_or_default()),
    }
}

/// A process group. Once it is seen empty its id is forgotten, because the id may be reused.
pub struct Group(pub Option<Pid>);

impl Family for Group {
    fn signal(&mut self, signals: &[Signal]) {
        for &signal in signals {
            self.0
                .take_if(|id| kill_process_group(*id, signal).is_err());
        }
    }

    fn is_gone(&mut self) -> bool {
        self.0.take_if(|id| test_kill_process_group(*id).is_err());
        self.0.is_none()
    }
}

/// A group whose leader is a child of this process.
pub struct GroupJob {
    leader: Child,
    group: Group,
}

impl GroupJob {
    pub fn new(leader: Child) -> Self {
        let group = Group(Some(Pid::from_child(&leader)));
        Self { leader, group }
    }
}

impl Family for GroupJob {
    fn signal(&mut self, signals: &[Signal]) {
        self.group.signal(signals);
    }

    fn is_gone(&mut self) -> bool {
        !matches!(self.leader.try_wait(), Ok(None)) && self.group.is_gone()
    }
}

impl Job for GroupJob {
    fn exit(&mut self) -> io::Result<Option<Exit>> {
        Ok(self.leader.try_wait()?.map(exit_of))
    }

    fn end(&mut self, pause: &mut dyn FnMut()) {
        end(self, pause);
    }
}
