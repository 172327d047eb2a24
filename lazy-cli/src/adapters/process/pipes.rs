//! Forwards a command's output as it comes, through one fixed buffer.

use std::io::{ErrorKind, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::Duration;

use lazy_core::internal::adapter::Stream;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Waits start short, so that a quick command is seen to end at once, and grow while it is quiet.
const SHORTEST_WAIT: Duration = Duration::from_micros(250);
const LONGEST_WAIT: Duration = Duration::from_millis(20);

/// The reading ends of a child's stdout and stderr.
pub struct Pipes {
    open: Vec<(Stream, PipeReader)>,
    buffer: Vec<u8>,
    wait: Duration,
}

impl Pipes {
    pub fn take(child: &mut Child) -> Self {
        let stdout = child
            .stdout
            .take()
            .map(|pipe| (Stream::Stdout, OwnedFd::from(pipe).into()));
        let stderr = child
            .stderr
            .take()
            .map(|pipe| (Stream::Stderr, OwnedFd::from(pipe).into()));
        Self {
            open: stdout.into_iter().chain(stderr).collect(),
            buffer: vec![0; 64 << 10],
            wait: SHORTEST_WAIT,
        }
    }

    /// Waits a moment for output, and forwards at most one buffer of each stream.
    pub fn forward(&mut self, output: &mut dyn FnMut(Stream, &[u8])) {
        let polled = self
            .open
            .iter()
            .map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN));
        let mut polled: Vec<PollFd> = polled.collect();
        let wait = Timespec::try_from(self.wait).unwrap_or_default();
        if !poll(&mut polled, Some(&wait)).is_ok_and(|ready| ready > 0) {
            self.wait = LONGEST_WAIT.min(self.wait * 2);
            return;
        }
        self.wait = SHORTEST_WAIT;
        let ready: Vec<bool> = polled.iter().map(|fd| !fd.revents().is_empty()).collect();
        let mut ready = ready.into_iter();
        self.open.retain_mut(|(stream, pipe)| {
            if ready.next() != Some(true) {
                return true;
            }
            match pipe.read(&mut self.buffer) {
                Ok(0) => false,
                Ok(read) => {
                    output(*stream, &self.buffer[..read]);
                    true
                }
                Err(error) => error.kind() == ErrorKind::Interrupted,
            }
        });
    }

    /// Forwards only what is in the pipes now, so that an escaped process that keeps writing cannot
    /// delay the return.
    pub fn drain(&mut self, output: &mut dyn FnMut(Stream, &[u8])) {
        for (stream, pipe) in &self.open {
            let waiting = rustix::io::ioctl_fionread(pipe).unwrap_or(0);
            let mut rest = pipe.take(waiting);
            while let Ok(read @ 1..) = rest.read(&mut self.buffer) {
                output(*stream, &self.buffer[..read]);
            }
        }
    }
}
