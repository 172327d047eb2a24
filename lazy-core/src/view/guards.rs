//! Protected files and maintained groups, as a reviewer sees them.

use super::{Outline, Reading};
use crate::accept::Protection;
use crate::base::RepoPath;
use crate::config::Config;
use crate::diff::{Change, Digest, Entry};
use crate::task::{Task, Who};

/// A change that needs a person's approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProtectedFile {
    pub entry: Entry,
    /// `None` when only the merge changes it: the target has moved the task's file here.
    pub file: Option<usize>,
    pub digest: Digest,
    /// Who approved the change as it is now.
    pub approved_by: Option<Who>,
    /// Why the agent keeps the change as it is now. The reason is not an approval.
    pub reason: Option<String>,
}

impl ProtectedFile {
    pub(crate) fn new(task: &Task, entry: &Entry, file: Option<usize>, digest: Digest) -> Self {
        let approval = task
            .approvals
            .get(&entry.path)
            .filter(|given| given.digest == digest);
        let reason = task
            .protected_reasons
            .get(&entry.path)
            .filter(|given| given.digest == digest);
        Self {
            entry: entry.clone(),
            file,
            digest,
            approved_by: approval.map(|approval| approval.by.clone()),
            reason: reason.map(|reason| reason.text.clone()),
        }
    }

    /// The changed files that need approval, and those that are new under a protected pattern.
    pub(crate) fn all(
        outline: &Outline,
        reading: &Reading,
        config: &Config,
    ) -> (Vec<Self>, Vec<usize>) {
        let (mut protected, mut new) = (Vec::new(), Vec::new());
        for (file, entry) in outline.change.entries().iter().enumerate() {
            match Protection::of(entry, config) {
                Protection::None => {}
                Protection::New => new.push(file),
                Protection::Needed => {
                    let digest = reading.file_digest(&outline.change, file);
                    protected.push(Self::new(&outline.task, entry, Some(file), digest));
                }
            }
        }
        (protected, new)
    }

    pub fn path(&self) -> &RepoPath {
        &self.entry.path
    }

    /// The file named by the first of `spellings` that names any of `files`.
    pub(crate) fn find<'a>(files: &'a [Self], spellings: &[RepoPath]) -> Option<&'a Self> {
        spellings.iter().find_map(|path| {
            files
                .iter()
                .find(|file| file.entry.names().any(|name| name == path))
        })
    }
}

/// Files that a task is expected to keep up to date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maintained {
    pub title: String,
    pub touched: bool,
    /// Why the agent left it alone.
    pub reason: Option<String>,
}

impl Maintained {
    pub(crate) fn all(task: &Task, change: &Change, config: &Config) -> Vec<Self> {
        let paths = || change.entries().iter().flat_map(Entry::names);
        (config.maintained().iter())
            .map(|group| Self {
                title: group.title.clone(),
                touched: paths().any(|path| group.pattern.matches(path)),
                reason: task.maintain_reasons.get(&group.title).cloned(),
            })
            .collect()
    }
}
