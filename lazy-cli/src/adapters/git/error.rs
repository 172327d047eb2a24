//! The git adapter's error messages.

use std::io;
use std::path::Path;

use lazy_core::internal::adapter::{Busy, Operation, PortError, PortResult, text};

pub const GIT_FAILED: &str = "git-failed";

/// Names the file in an I/O error.
pub trait FileContext<T> {
    fn context(self, verb: &str, path: impl AsRef<Path>) -> PortResult<T>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn context(self, verb: &str, path: impl AsRef<Path>) -> PortResult<T> {
        self.map_err(|error| {
            let path = path.as_ref().to_string_lossy();
            let path = text::visible_line(&path);
            PortError::new("io-failed", format!("Could not {verb} {path}: {error}."))
        })
    }
}

/// Turns "there is no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Why a change to a checkout or a branch did not happen.
#[derive(Debug)]
pub enum Halt {
    Busy(Busy),
    Failed(PortError),
}

impl From<PortError> for Halt {
    fn from(error: PortError) -> Self {
        Self::Failed(error)
    }
}

impl From<Busy> for Halt {
    fn from(busy: Busy) -> Self {
        Self::Busy(busy)
    }
}

impl From<Halt> for PortError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Busy(busy) => Self::new("checkout-busy", remedy(&busy)),
            Halt::Failed(error) => error,
        }
    }
}

fn remedy(busy: &Busy) -> String {
    match busy {
        Busy::Operation {
            checkout,
            operation: Operation::Check,
        } => format!("{checkout} is in the middle of a check. Wait for it to end."),
        Busy::Operation {
            checkout,
            operation,
        } => format!("{checkout} is in the middle of a {operation}. Finish or abort it."),
        Busy::Files { checkout, paths } => format!(
            "These files in {checkout} would be overwritten. Move them elsewhere:\n{}",
            text::bullets(paths, 20)
        ),
        Busy::CheckedOutTwice(checkouts) => format!(
            "The branch is checked out in several places: {}. Switch all but one to another branch.",
            text::list(checkouts, 5)
        ),
        Busy::Locked(lock) => format!(
            "A git lock file is in the way. If no git command is running, remove it: rm {}",
            text::shell_quote(lock.as_str())
        ),
        Busy::Refused(reason) => reason.clone(),
    }
}
