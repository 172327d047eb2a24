//! A git process that keeps running, and answers requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::time::Duration;

use lazy_core::internal::adapter::PortResult;

use super::{Call, Log, Output, wait_until};
use crate::adapters::git::terminal::Prompts;

impl<'a> Call<'a> {
    /// Starts a call that answers requests on its standard input.
    pub fn start(mut self) -> PortResult<Session<'a>> {
        // A file, since nothing would drain a pipe while lazy waits for an answer.
        let log = match self.guard {
            Some(guard) => Log::share(guard),
            None => tempfile::tempfile().map(|file| Log { file, start: 0 }),
        };
        let log = log.map_err(|error| self.broken(&error))?;
        let mut child = self.spawn(Some(&log))?;
        let stdout = child.stdout.take().expect("stdout is piped");
        Ok(Session {
            stdout: BufReader::with_capacity(64 << 10, stdout),
            // This long-running call must not take the terminal from the calls that are made while
            // it runs.
            prompts: self.watch_prompts(&child, false),
            child: Reaped(child),
            call: self,
            log,
        })
    }

    /// Runs a call that prints little, and gives `None` if it has not ended within `limit`.
    pub fn output_within(mut self, limit: Duration) -> PortResult<Option<Output<'a>>> {
        let input = std::mem::take(&mut self.input);
        let mut session = self.start()?;
        session.send(&input)?;
        session.child.0.stdin = None;
        if !wait_until(limit, || !matches!(session.child.0.try_wait(), Ok(None))) {
            let _ = session.child.0.kill();
            return Ok(None);
        }
        session.finish().map(Some)
    }
}

/// A running call. Dropping it closes both pipes, and waits for git to end.
pub struct Session<'a> {
    stdout: BufReader<ChildStdout>,
    child: Reaped,
    prompts: Option<Prompts>,
    call: Call<'a>,
    log: Log,
}

impl<'a> Session<'a> {
    pub fn send(&mut self, request: &[u8]) -> PortResult<()> {
        let sent = (self.child.0.stdin.as_mut()).map(|stdin| stdin.write_all(request));
        self.check(matches!(sent, Some(Ok(()))))
    }

    /// Pauses if no more of the answer has arrived. Git writes each blob by itself, and waking this
    /// thread for each takes a tenth of the time that reading many small files does.
    #[cfg(target_os = "linux")]
    pub fn let_answers_gather(&self) {
        use nix::fcntl::{FcntlArg, fcntl};

        const PIPE_BYTES: i32 = 512 << 10;
        let pipe = self.stdout.get_ref();
        if self.stdout.buffer().is_empty()
            && rustix::io::ioctl_fionread(pipe) == Ok(0)
            && fcntl(pipe, FcntlArg::F_SETPIPE_SZ(PIPE_BYTES)).is_ok()
        {
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    /// Elsewhere the size of a pipe is fixed, and git would fill it during a pause.
    #[cfg(not(target_os = "linux"))]
    pub fn let_answers_gather(&self) {}

    /// The next line of the answer, without its newline.
    pub fn line(&mut self) -> PortResult<Vec<u8>> {
        let mut line = Vec::new();
        let read = self.stdout.read_until(b'\n', &mut line);
        self.check(read.is_ok() && line.pop() == Some(b'\n'))?;
        Ok(line)
    }

    /// Replaces the content of `buffer` with the next `length` bytes.
    pub fn read(&mut self, length: u64, buffer: &mut Vec<u8>) -> PortResult<()> {
        buffer.clear();
        let read = self.stdout.by_ref().take(length).read_to_end(buffer);
        self.check(read.is_ok_and(|read| read as u64 == length))
    }

    /// Ends git without waiting for the rest of its answer.
    pub fn kill(&mut self) {
        let _ = self.child.0.kill();
    }

    fn check(&mut self, went_well: bool) -> PortResult<()> {
        if went_well {
            Ok(())
        } else {
            Err(self.finish()?.error())
        }
    }

    fn finish(&mut self) -> PortResult<Output<'a>> {
        self.child.0.stdin = None;
        let mut stdout = Vec::new();
        let status = (self.stdout.read_to_end(&mut stdout)).and_then(|_| self.child.0.wait());
        let status = status.map_err(|error| self.call.broken(&error))?;
        Ok(self
            .call
            .ended(status, stdout, &self.log.read(), self.prompts.take()))
    }
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}
