//! The record of a command that lazy ran for a task.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CheckKey, CheckResult, CheckRole};
use crate::base::{Explanation, Printed, text};
use crate::config::CheckIn;
use crate::diff::{Digest, ObjectId};

const HEAD_BYTES: usize = 16 << 10;
const TAIL_BYTES: usize = 48 << 10;

/// Which of a command's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The command exceeded its timeout, regardless of its exit status.
    TimedOut,
    Cancelled,
    /// The command could not be started, for the reason given.
    NotStarted(String),
}

impl Exit {
    /// Whether the command never ran, in which case the result says nothing about the code.
    pub fn could_not_run(&self) -> bool {
        matches!(self, Self::Code(126 | 127) | Self::NotStarted(_))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Cancelled => f.write_str("interrupted"),
            Self::NotStarted(why) => f.write_str(why),
        }
    }
}

/// Keeps the first 16 KiB and the last 48 KiB of a stream, however long it is.
#[derive(Debug, Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    total: u64,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        // Trimming in batches keeps the cost per byte constant.
        if self.tail.len() > 4 * TAIL_BYTES {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    /// The captured text, with a count of the omitted bytes where they were cut.
    pub fn finish(mut self) -> Output {
        self.trim();
        let left_out = self.total - (self.head.len() + self.tail.len()) as u64;
        if left_out > 0 {
            self.head
                .extend(format!("\n[... {left_out} bytes left out ...]\n").bytes());
        }
        self.head.extend(self.tail);
        Output::from(&self.head[..])
    }
}

/// Captures both of a command's streams.
#[derive(Default)]
pub struct RunCapture {
    pub stdout: Capture,
    pub stderr: Capture,
}

impl RunCapture {
    pub fn push(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Stdout => self.stdout.push(bytes),
            Stream::Stderr => self.stderr.push(bytes),
        }
    }

    /// The run of `command` that printed what was captured.
    pub(crate) fn into_run(self, command: &str, exit: Exit, elapsed: Duration) -> Run {
        Run {
            command: command.into(),
            exit,
            millis: elapsed.as_millis() as u64,
            stdout: self.stdout.finish(),
            stderr: self.stderr.finish(),
        }
    }
}

/// What a command printed, as plain text that is safe on a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Output(pub String);

impl Output {
    /// The last few lines that are not blank, none of them long.
    pub fn last_lines(&self) -> Vec<String> {
        let lines = self.0.lines().rev().filter(|line| !line.trim().is_empty());
        let mut last: Vec<String> = lines
            .take(6)
            .map(|line| text::shorten(line, 400).into())
            .collect();
        last.reverse();
        last
    }
}

impl From<&[u8]> for Output {
    /// Drops colour and cursor sequences, and escapes any other control character.
    fn from(bytes: &[u8]) -> Self {
        let raw = String::from_utf8_lossy(bytes)
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let mut parts = raw.split("\x1b[");
        let mut plain = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let rest = part.trim_start_matches(|c| matches!(c, ' '..='?'));
            plain.push_str(
                rest.strip_prefix(|c| matches!(c, '@'..='~'))
                    .unwrap_or(part),
            );
        }
        Self(text::visible(&plain).into())
    }
}

/// One run of a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub command: String,
    pub exit: Exit,
    pub millis: u64,
    pub stdout: Output,
    pub stderr: Output,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// `passed`, `failed (exit 2)`, and so on.
    pub fn outcome(&self) -> String {
        match &self.exit {
            Exit::Code(0) => "passed".into(),
            Exit::TimedOut => "timed out".into(),
            exit if exit.could_not_run() => format!("COULD NOT RUN ({exit})"),
            exit => format!("failed ({exit})"),
        }
    }

    /// `6.2s`.
    pub fn elapsed(&self) -> String {
        text::seconds(Duration::from_millis(self.millis))
    }

    /// The last few lines of each stream, where a check usually prints its summary.
    pub fn last_lines(&self) -> Vec<String> {
        [&self.stdout, &self.stderr]
            .map(Output::last_lines)
            .concat()
    }

    /// The command, its time and its output, laid out as in a refusal.
    pub fn transcript(&self) -> String {
        let mut out = format!("  command: {}\n  elapsed: {}", self.command, self.elapsed());
        for (name, Output(printed)) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !printed.trim().is_empty() {
                out += &format!("\n\n--- {name} ---\n{}", printed.trim_end());
            }
        }
        out
    }
}

impl Explanation {
    /// Shows `run` apart from the cause. Any text that followed its transcript there goes before the advice.
    pub(crate) fn with_run(mut self, run: &Run) -> Self {
        if let Some((before, after)) = self.cause.split_once(&run.transcript()) {
            self.advice = format!("{after}\n\n{}", self.advice).trim().into();
            self.cause = before.trim_end().into();
        }
        self.output = Some(Printed {
            command: run.command.clone(),
            elapsed: run.elapsed(),
            stdout: run.stdout.0.trim_end().into(),
            stderr: run.stderr.0.trim_end().into(),
        });
        self
    }
}

/// A run of the accept check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRecord {
    pub run: Run,
    #[serde(default)]
    pub role: CheckRole,
    pub check_in: CheckIn,
    /// Whether the check ran in a fresh checkout, rather than the task's own.
    pub fresh: bool,
    /// Whether the check ran on a merge that differs from the head.
    #[serde(default)]
    pub merged: bool,
    /// Whether tracked files were edited during the check, so that the result applies to no single
    /// tree.
    #[serde(default)]
    pub edited: bool,
    /// As in [`CheckKey`].
    #[serde(default)]
    pub runner: Option<Digest>,
    pub head: ObjectId,
    /// The tree that the check ran on: the head's, the merge's, or one with uncommitted work.
    pub tree: ObjectId,
    /// The last commit of the batch that the task landed in, if that is not the task's own. `tree` is
    /// then that commit's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_commit: Option<ObjectId>,
}

impl CheckRecord {
    pub fn key(&self) -> CheckKey {
        CheckKey {
            tree: self.tree.clone(),
            command: self.run.command.clone(),
            runner: self.runner,
        }
    }

    pub fn result(&self) -> Option<CheckResult> {
        let (key, passed) = (self.key(), self.run.passed());
        (!self.edited).then_some(CheckResult { key, passed })
    }

    /// Whether the check ran and failed. A command that could not run says nothing about the code.
    pub(crate) fn faults_code(&self) -> bool {
        !self.run.passed() && !self.run.exit.could_not_run()
    }

    /// Where the check ran, as a phrase that follows "in".
    pub fn place(&self) -> &'static str {
        match (self.fresh, self.merged) {
            (false, _) if self.batch_commit.is_some() => "the worktree of the batch's last task",
            (true, _) if self.batch_commit.is_some() => "a fresh checkout of the batch",
            (true, false) if self.check_in == CheckIn::Worktree => {
                "a fresh checkout of the task's head"
            }
            (true, _) => "a fresh checkout of the merge result",
            (false, true) => "the task's own worktree, merged with its target",
            (false, false) => "the task's own worktree",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(chunks: impl IntoIterator<Item = Vec<u8>>) -> String {
        let mut capture = Capture::default();
        chunks.into_iter().for_each(|chunk| capture.push(&chunk));
        capture.finish().0
    }

    #[test]
    fn output_at_the_limit_is_whole() {
        assert_eq!(captured([vec![b'x'; 64 << 10]]), "x".repeat(64 << 10));
    }

    #[test]
    fn long_output_keeps_both_ends_and_counts_the_rest() {
        let middle = std::iter::repeat_n(vec![b'm'; 1000], 1000);
        let chunks = [vec![b'a'; HEAD_BYTES]]
            .into_iter()
            .chain(middle)
            .chain([vec![b'z'; TAIL_BYTES]]);
        let (head, tail) = ("a".repeat(HEAD_BYTES), "z".repeat(TAIL_BYTES));
        assert_eq!(
            captured(chunks),
            format!("{head}\n[... 1000000 bytes left out ...]\n{tail}")
        );
    }

    #[test]
    fn no_escape_sequence_is_kept() {
        let printed = b"\x1b[1;31merror\x1b[0m\r\n\x1b]0;title\x07".to_vec();
        assert_eq!(captured([printed]), "error\n<U+001B>]0;title<U+0007>");
    }
}
