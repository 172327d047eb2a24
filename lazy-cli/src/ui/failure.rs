//! Command failures, and the one place that prints them and picks the exit status.

use std::io;
use std::process::ExitCode;

use lazy_core::internal::frontend::json;

use crate::ui::Ui;

/// Why a command did not do what it was asked.
#[derive(Debug)]
pub enum Failure {
    /// The command was refused or failed. Holds the JSON error's code and a message.
    Error(&'static str, String),
    /// The command was called with wrong arguments.
    Usage(String),
    /// The command has already printed its error.
    Reported,
    /// The reader of the command's output has closed the pipe.
    ClosedPipe,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// A file of the user's could not be read or written. `doing` is a verb, such as "read".
    pub fn file(doing: &str, path: impl std::fmt::Display, error: &io::Error) -> Self {
        Self::Error(
            "file-failed",
            format!("Cannot {doing} {path}: {error}. Check the path and its permissions."),
        )
    }

    /// Prints it, as JSON too if `json`, and returns the exit status.
    pub fn report(self, ui: &Ui, json: bool) -> ExitCode {
        let (status, code, message) = match self {
            Self::Error(code, message) => (1, code, message),
            Self::Usage(message) => (2, "usage", message),
            Self::Reported => return ExitCode::FAILURE,
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        if json {
            let error = json::Message::new(code, &message);
            let _ = ui.json(&json::Failure { error });
        }
        ui.error(&message);
        ExitCode::from(status)
    }
}

impl<E: Into<lazy_core::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::Error(error.code(), error.to_string())
    }
}

/// The failure to write a command's output.
pub fn unwritten(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Error(
            "output-failed",
            format!("Cannot write the output: {error}. Check the pipe or file that it goes to."),
        ),
    }
}
