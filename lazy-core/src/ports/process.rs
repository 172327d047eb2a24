//! Running the user's commands.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use camino::Utf8Path;

use super::{Lock, PortResult};
use crate::check::{Exit, Stream};

/// Asks a slow use case to stop. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Requests a stop. A running check is killed; a landing that has begun is completed.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether a stop was requested.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

#[doc(hidden)]
impl From<Arc<AtomicBool>> for Cancel {
    /// A token that is cancelled once `flag` is set, as a signal handler can do.
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// The container that a command runs in.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    /// `docker` or `podman`.
    pub engine: &'a str,
    pub image: &'a str,
    pub run_args: &'a [String],
}

/// A command for `sh -c`.
#[derive(Clone, Copy, Debug)]
pub struct Script<'a> {
    /// What the script is, such as `setup`. Unlike `command`, it never holds a secret.
    pub name: &'a str,
    pub command: &'a str,
    /// The checkout that it runs in.
    pub dir: &'a Utf8Path,
    pub timeout: Duration,
    /// `None` for the host.
    pub container: Option<Container<'a>>,
}

/// Runs checks, gates and set-up commands.
pub trait Process: Send + Sync {
    /// Runs `script` with an empty stdin and without git's location variables, and streams its
    /// output to `output`. When the script ends for any reason, all of its processes are stopped,
    /// and a process that holds its pipes open does not delay the return. Returns the exit status
    /// and the elapsed time.
    fn run(
        &self,
        script: Script<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<(Exit, Duration)>;

    /// If this process dies while the guard is held, another is started to recover `repository`.
    /// `None` if there is no `lazy` binary to start.
    fn recover_if_killed(&self, repository: &Utf8Path) -> Option<Box<dyn Lock>>;

    /// Removes the containers left by a killed process. Returns a note for each that could not be
    /// removed.
    fn sweep(&self) -> Vec<String> {
        Vec::new()
    }
}
