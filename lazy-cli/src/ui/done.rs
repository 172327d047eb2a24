//! The confirmation messages that the commands and the terminal UI share.

use std::fmt::Display;

use lazy_core::TaskCode;

pub fn accept(code: &TaskCode, target: impl Display, commit: Option<&str>) -> String {
    match commit {
        Some(commit) => format!("Accepted {code}: {target} is now at {commit:.12}."),
        None => format!("Accepted {code}: its work was already on {target}."),
    }
}

/// An approval was `given`, or withdrawn.
pub fn approval(path: impl Display, given: bool) -> String {
    match given {
        true => format!("Approved {path}."),
        false => format!("{path} is pending again."),
    }
}

/// An approval of the credentials in `files` was `given`, or withdrawn.
pub fn secrets_approval(files: impl Display, given: bool) -> String {
    match given {
        true => format!("Approved the credentials in {files} as test data."),
        false => format!("The credentials in {files} are pending again."),
    }
}

/// A sign-off of `what` was `given`, or withdrawn.
pub fn sign_off(what: &str, given: bool) -> String {
    match given {
        true => format!("Signed off {what}."),
        false => format!("Withdrew your sign-off of {what}."),
    }
}

pub fn suggestion(id: impl Display, commit: &str) -> String {
    format!("Committed the suggestion in {id} as {commit:.12}, and resolved the comment.")
}
