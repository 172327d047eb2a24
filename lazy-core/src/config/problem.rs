//! What is wrong with a `lazy.toml`, and where.

use std::fmt;

use crate::base::text;

const MOST_SHOWN: usize = 30;

/// One problem and its fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    line: Option<usize>,
    message: String,
}

impl Problem {
    pub fn at(line: usize, message: impl Into<String>) -> Self {
        let (line, message) = (Some(line), message.into());
        Self { line, message }
    }

    pub fn of_file(message: impl Into<String>) -> Self {
        let (line, message) = (None, message.into());
        Self { line, message }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&text::visible_line(&self.message))
    }
}

/// A `lazy.toml` cannot be used. Its message lists every problem, each with its line and its fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "lazy.toml has {}:\n{}",
    text::count(.problems.len(), "problem"),
    text::bullets(.problems, MOST_SHOWN)
)]
pub struct ConfigError {
    problems: Vec<Problem>,
}

impl ConfigError {
    pub(super) fn new(mut problems: Vec<Problem>) -> Self {
        problems.sort_by_key(|problem| problem.line);
        Self { problems }
    }
}

impl From<Problem> for ConfigError {
    fn from(problem: Problem) -> Self {
        Self::new(vec![problem])
    }
}

/// A line for each warning, in the file's order.
pub fn warnings(mut problems: Vec<Problem>) -> Vec<String> {
    problems.sort_by_key(|problem| problem.line);
    let shown = problems.iter().take(MOST_SHOWN);
    let mut lines: Vec<String> = shown
        .map(|problem| format!("lazy.toml, {problem}"))
        .collect();
    if problems.len() > MOST_SHOWN {
        let more = text::count(problems.len() - MOST_SHOWN, "more warning");
        lines.push(format!("lazy.toml has {more}."));
    }
    lines
}

/// Text from the file, short enough for a message.
pub fn quoted(given: &str) -> String {
    format!("`{}`", text::shorten(given, 80))
}
