//! Task codes, branch names, and the time of an event.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Coded, text};

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(pub u64);

/// A task's code or a branch's name is not one that lazy can use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidName {
    /// The text cannot be a task's code.
    #[error(
        "`{}` is not a task code. A code is up to 64 lower-case letters, digits, `-`, `_` and `.`, \
         with a letter or a digit at each end, such as `{}`.",
        text::shorten(.0, 80),
        TaskCode::suggest(.0)
    )]
    #[non_exhaustive]
    Code(String),
    /// The text cannot be a branch's name.
    #[error("`{}` is not a branch name. `git branch` lists the branches.", text::shorten(.0, 80))]
    #[non_exhaustive]
    Branch(String),
}

impl Coded for InvalidName {
    fn code(&self) -> &'static str {
        "invalid-name"
    }
}

/// The name of a task, such as `fix-parser`. It is safe in a ref, a file name, a URL and a shell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskCode(String);

impl TaskCode {
    /// The code as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A short code made of the first words of `text`, without the addresses of its Markdown links.
    pub(crate) fn suggest(text: &str) -> Self {
        let mut parts = text.split("](");
        let mut words = Vec::from_iter(parts.next());
        words.extend(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest)));
        let words = words.join(" ").replace('ß', "ss");
        let unaccented = String::from_iter(words.nfkd().filter(|&c| !is_combining_mark(c)));
        let mut code = String::new();
        for word in text::slug(&unaccented).split('-') {
            if code.is_empty() {
                code.extend(word.chars().take(40));
            } else if code.len() + word.len() < 40 {
                code.extend(["-", word]);
            } else {
                break;
            }
        }
        Self(if code.is_empty() { "task".into() } else { code })
    }

    /// This code, then the same with `-2`, `-3` and so on.
    pub(crate) fn variants(&self) -> impl Iterator<Item = Self> {
        let numbered = (2u32..).map(move |n| Self(format!("{self}-{n}")));
        std::iter::once(self.clone()).chain(numbered)
    }

    /// The branch that lazy creates for the task.
    pub(crate) fn branch(&self) -> BranchName {
        BranchName(format!("lazy/{self}"))
    }
}

impl FromStr for TaskCode {
    type Err = InvalidName;

    fn from_str(given: &str) -> Result<Self, InvalidName> {
        // Lower case only, since refs and worktrees are files and some file systems fold case.
        let code = given.trim().to_ascii_lowercase();
        let word = |c: char| c.is_ascii_alphanumeric();
        let valid = code.len() <= 64
            && code.starts_with(word)
            && code.ends_with(word)
            && code.chars().all(|c| word(c) || "-_.".contains(c))
            && !code.contains("..")
            && !code.ends_with(".lock");
        valid
            .then_some(Self(code))
            .ok_or_else(|| InvalidName::Code(given.into()))
    }
}

/// A local branch, without `refs/heads/`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BranchName(String);

impl BranchName {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The full name of its ref, which a tag of the same name cannot shadow.
    #[doc(hidden)]
    pub fn to_ref(&self) -> String {
        format!("refs/heads/{self}")
    }
}

impl FromStr for BranchName {
    type Err = InvalidName;

    /// Applies the rules of `git check-ref-format --branch`. A leading `refs/heads/` is dropped.
    fn from_str(given: &str) -> Result<Self, InvalidName> {
        let name = given.trim_ascii();
        let name = name.strip_prefix("refs/heads/").unwrap_or(name);
        let component = |c: &str| !c.is_empty() && !c.starts_with('.') && !c.ends_with(".lock");
        let valid = name.split('/').all(component)
            && !name.contains(|c: char| c.is_ascii_control() || " ~^:?*[\\".contains(c))
            && !name.contains("..")
            && !name.contains("@{")
            && !name.starts_with('-')
            && !name.ends_with('.');
        valid
            .then(|| Self(name.into()))
            .ok_or_else(|| InvalidName::Branch(given.into()))
    }
}

impl fmt::Display for TaskCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for BranchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_safe_in_refs_and_shells() {
        assert_eq!(" Fix-1 ".parse::<TaskCode>().unwrap().as_str(), "fix-1");
        for bad in ["", "-x", "a/b", "a b", "a..b", "a.lock", &"x".repeat(65)] {
            assert!(bad.parse::<TaskCode>().is_err(), "{bad}");
        }
    }

    #[test]
    fn suggested_codes_end_at_a_word() {
        let goal = "Retry failed uploads three times before giving up";
        assert_eq!(
            TaskCode::suggest(goal).as_str(),
            "retry-failed-uploads-three-times-before"
        );
        assert_eq!(TaskCode::suggest("修正").as_str(), "task");
        assert_eq!(TaskCode::suggest("Größe ändern").as_str(), "grosse-andern");
    }

    #[test]
    fn branch_names_cannot_be_options_or_revisions() {
        assert_eq!(
            "refs/heads/a/b".parse::<BranchName>().unwrap().as_str(),
            "a/b"
        );
        for bad in ["", "--all", "main~1", "a..b", "a/", "@{u}"] {
            assert!(bad.parse::<BranchName>().is_err(), "{bad}");
        }
    }
}
