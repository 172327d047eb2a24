//! An agent's process: lazy writes to its stdin, and the servers that it starts may outlive it.

use std::io;
use std::process::Command;
use std::thread::{self, JoinHandle};

use camino::Utf8Path;
use lazy_core::Cancel;
use lazy_core::internal::adapter::{Exit, Stream};

use super::Job;
use super::kept::{AGENT_FLAG, Input, Kept};
use super::pipes::Pipes;

/// A command under a keeper. All of its processes are stopped when this process exits.
pub struct Attended {
    job: Kept,
    pipes: Pipes,
}

impl Attended {
    /// `notes` is the directory for [`super::end_orphans`]. An error is the reason why it could not
    /// be started.
    pub fn start(
        lazy_program: &Utf8Path,
        notes: &Utf8Path,
        command: &Command,
    ) -> Result<Self, String> {
        let (job, pipes) = Kept::start(lazy_program, &[AGENT_FLAG, notes.as_str()], command)?;
        Ok(Self { job, pipes })
    }

    pub fn send(&mut self, input: &Input) {
        self.job.send(input);
    }

    /// Waits a moment for output. Once the command has ended and all of its output is read, returns
    /// its exit.
    pub fn poll(&mut self, output: &mut dyn FnMut(Stream, &[u8])) -> io::Result<Option<Exit>> {
        self.pipes.forward(output);
        let exit = self.job.exit()?;
        if exit.is_some() {
            self.pipes.drain(output);
        }
        Ok(exit)
    }

    /// Ends the command, and all that it started.
    pub fn end(mut self) {
        self.job.end(&mut || self.pipes.forward(&mut |_, _| {}));
    }

    /// Ends a command that does not exit by itself, but not what it has detached.
    pub fn close(&mut self) {
        (self.job).end_group(&mut || self.pipes.forward(&mut |_, _| {}));
    }

    /// Leaves the processes that the command started running.
    pub fn leave(mut self) -> Leftovers {
        let cancel = Cancel::new();
        let cancelled = cancel.clone();
        let reader = thread::spawn(move || {
            // A server that still prints to these pipes would stall if they filled, and die if they closed.
            while !self.job.is_over() && !cancelled.is_cancelled() {
                self.pipes.forward(&mut |_, _| {});
            }
            self.end();
        });
        Leftovers { cancel, reader }
    }
}

/// The processes that a command left running.
pub struct Leftovers {
    cancel: Cancel,
    reader: JoinHandle<()>,
}

impl Leftovers {
    /// Starts stopping the processes.
    pub fn dismiss(&self) {
        self.cancel.cancel();
    }

    pub fn are_gone(&self) -> bool {
        self.reader.is_finished()
    }
}
