//! Finding a checkout's uncommitted work, whatever git is set to hide.

use std::collections::BTreeSet;

use lazy_core::internal::diff::{Mode, RepoPath};
use lazy_core::internal::ports::PortResult;
use lazy_core::internal::task::Dirt;

use super::disk::{Disk, Found};
use super::index::Modes;
use super::parse::{self, IndexEntry};
use super::site::Site;
use super::threads::both;

/// Git would look inside a submodule under that submodule's config, so lazy looks for itself.
const STATUS: &str =
    "status --porcelain -z --untracked-files=all --no-renames --ignore-submodules=dirty";

/// A checkout's index, and how the checkout differs from `HEAD`.
pub struct Survey {
    pub index: Vec<IndexEntry>,
    pub modified: BTreeSet<RepoPath>,
    pub untracked: BTreeSet<RepoPath>,
    /// The files of which the index holds another version than `HEAD`.
    pub staged: Vec<RepoPath>,
    /// The files that a sparse checkout leaves out.
    pub left_out: BTreeSet<RepoPath>,
}

impl Survey {
    pub fn dirt(&self) -> Dirt {
        Dirt {
            modified: self.modified.iter().cloned().collect(),
            untracked: (self.untracked.difference(&self.modified).cloned()).collect(),
        }
    }
}

impl Site<'_> {
    pub fn survey(&self) -> PortResult<Survey> {
        let status = self.git(STATUS).settings(Modes::Always.settings());
        let status = status.settings(&["core.untrackedCache=false"]);
        let (index, status) = both(|| self.index(), || parse::status(&status.run()?))?;
        let mut survey = Survey {
            index,
            modified: BTreeSet::new(),
            untracked: BTreeSet::new(),
            staged: Vec::new(),
            left_out: BTreeSet::new(),
        };
        for entry in status {
            if b"AMT".contains(&entry.staged) {
                survey.staged.push(entry.path.clone());
            }
            match entry.staged {
                b'?' => survey.untracked.insert(entry.path),
                _ => survey.modified.insert(entry.path),
            };
        }
        self.add_hidden(&mut survey)?;
        Ok(survey)
    }

    /// Adds the edits that `status` misses: behind a flag of the index, or inside a submodule.
    fn add_hidden(&self, survey: &mut Survey) -> PortResult<()> {
        let mut disk = Disk::new(&self.root);
        let mut flagged = Vec::new();
        for entry in &survey.index {
            let is_flagged = entry.assume_unchanged || entry.skip_worktree;
            let is_submodule = entry.blob.mode == Mode::Submodule;
            if !is_flagged && !is_submodule {
                continue;
            }
            let found = disk.probe(&entry.path)?;
            if is_submodule && found == Found::Directory && self.has_work_inside(&entry.path)? {
                survey.modified.insert(entry.path.clone());
            } else if entry.skip_worktree && found == Found::Nothing {
                survey.left_out.insert(entry.path.clone());
            } else if is_flagged {
                flagged.push((&entry.path, &entry.blob));
            }
        }
        (survey.modified).extend(self.differing(&flagged, Modes::Always)?);
        if !survey.left_out.is_empty() && !self.is_sparse()? {
            survey.modified.append(&mut survey.left_out);
        }
        Ok(())
    }

    fn is_sparse(&self) -> PortResult<bool> {
        let call = self.git("config --type=bool core.sparseCheckout");
        Ok(call.optional()?.is_some_and(|value| value == b"true\n"))
    }
}
