//! Hunks that a person read, and that the task no longer has.

use super::Outline;
use crate::base::RepoPath;
use crate::diff::{Digest, ShortDiff};

/// A hunk that was read, and that the agent has since taken back. It counts as unread until it is
/// [marked seen](crate::Reviews::mark_withdrawn_seen).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WithdrawnHunk {
    pub(crate) path: RepoPath,
    pub(crate) line: Option<u32>,
    pub(crate) notes: Vec<String>,
    pub(crate) diff: ShortDiff,
    /// The read marks of each version of it. Seeing it removes them, so that it is unread if it
    /// returns.
    pub(crate) keys: Vec<Digest>,
}

impl WithdrawnHunk {
    /// The file that it was in.
    pub fn path(&self) -> &RepoPath {
        &self.path
    }

    /// Where it was, in the file before the change. A rename or a change of mode has no line.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// What its lines do not show, in words, such as that the file was new or renamed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Its lines as they were read, each after its sign. A long hunk ends with how many are left out.
    pub fn text(&self) -> String {
        self.diff.text()
    }
}

#[doc(hidden)]
impl WithdrawnHunk {
    /// Names it in a request.
    pub fn id(&self) -> Digest {
        self.keys[0]
    }

    pub fn diff(&self) -> &ShortDiff {
        &self.diff
    }

    /// Its lines, each with its sign in the hunk and the words to show for that. A sign would look
    /// like an edit that the task still makes.
    pub fn rows(&self) -> impl Iterator<Item = (char, &'static str, &str)> {
        self.diff.rows.iter().map(|(sign, text)| {
            let label = match sign {
                '+' => "had added",
                '-' => "had removed",
                _ => "",
            };
            (*sign, label, text.as_str())
        })
    }

    /// Whether it was in one of `files` of `outline`. `None` stands for the whole change.
    pub fn is_in(&self, outline: &Outline, files: Option<&[usize]>) -> bool {
        let file = outline.change.position(&self.path);
        files.is_none_or(|files| file.is_some_and(|file| files.contains(&file)))
    }

    /// `src/a.rs:3`.
    pub fn location(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.to_string(),
        }
    }
}
