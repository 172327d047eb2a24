use std::time::Duration;

use camino::Utf8Path;

use crate::check::{Exit, Stream};
use crate::ports::{Cancel, Lock, PortResult, Process, Script};

/// Every script prints its own command on stderr, and ends with this status.
pub struct FakeProcess(pub Exit);

impl Process for FakeProcess {
    fn run(
        &self,
        script: Script<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        _: &Cancel,
    ) -> PortResult<(Exit, Duration)> {
        output(Stream::Stderr, script.command.as_bytes());
        Ok((self.0.clone(), Duration::from_secs(1)))
    }

    fn recover_if_killed(&self, _: &Utf8Path) -> Option<Box<dyn Lock>> {
        None
    }
}
