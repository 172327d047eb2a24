//! What a command printed, in a form that is the same on every run.

use std::fmt;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

/// Its `Display` shows stdout, stderr and the exit status together, for a snapshot.
#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stdout_bytes: Vec<u8>,
    pub stderr: String,
    pub code: Option<i32>,
    root: String,
}

impl Output {
    pub fn new(output: std::process::Output, root: &Path) -> Self {
        Self {
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stdout_bytes: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
            code: output.status.code(),
            root: root.display().to_string(),
        }
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "\n{self}");
        self
    }

    /// Asserts that it was refused, and that the message holds `words`.
    #[track_caller]
    pub fn refused(self, words: &str) -> Self {
        assert!(
            self.code == Some(1) && self.stderr.contains(words),
            "expected a refusal with {words:?}:\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{self}"))
    }
}

/// `text` with placeholders for the test's directory, object ids and elapsed times.
pub fn normalize(text: &str, root: &str) -> String {
    let placeholders = [
        (r"\$ROOT/home/\.local/share/lazy/[^/]+", "$$DATA"),
        (
            r"(?-u:\b)([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{12})(?-u:\b)",
            "[id]",
        ),
        (r"(?-u:\b)[0-9]+\.[0-9]s(?-u:\b)", "[time]"),
    ];
    placeholders.iter().fold(
        text.replace(root, "$ROOT"),
        |text, (pattern, placeholder)| {
            Regex::new(pattern)
                .unwrap()
                .replace_all(&text, *placeholder)
                .into()
        },
    )
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&normalize(&self.stdout, &self.root))?;
        if !self.stderr.is_empty() {
            write!(
                f,
                "------- stderr -------\n{}",
                normalize(&self.stderr, &self.root)
            )?;
        }
        match self.code {
            Some(0) => Ok(()),
            Some(code) => writeln!(f, "[exit status: {code}]"),
            None => writeln!(f, "[killed]"),
        }
    }
}
