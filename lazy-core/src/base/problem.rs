//! A problem in a report, and how a refusal lists problems.

use std::fmt;

use serde::Serialize;

use super::text;

/// A list of problems must fit in a tool's result, with room for the words around it.
const MAX_LIST_BYTES: usize = 24_000;

/// One reason why a report is refused: where it is, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub(crate) place: String,
    pub(crate) message: String,
}

impl Problem {
    #[doc(hidden)]
    pub fn new(place: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            place: place.into(),
            message: message.into(),
        }
    }

    /// The path to the problem in the report's JSON, such as `presentation.groups[1].items[0]`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The cause and the fix. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// A line for each problem, as many as fit in a tool's result, then a count of the rest.
pub fn list_problems(problems: &[Problem]) -> String {
    let mut bytes = 0;
    let fitting = problems.iter().take_while(|problem| {
        bytes += "  - : \n".len() + problem.place.len() + problem.message.len();
        bytes <= MAX_LIST_BYTES
    });
    text::bullets(problems, fitting.count())
}

/// An agent's value, quoted for a message: in backticks, shortened, and safe on a terminal.
pub(crate) fn quoted(value: &str) -> String {
    format!("`{}`", text::visible_line(&text::shorten(value, 200)))
}
