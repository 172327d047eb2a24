//! Finding a checkout's uncommitted work, including any that git is configured to hide.

use std::collections::BTreeSet;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Mode, PortResult, Uncommitted};

use super::index;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk::{Disk, Found};
use crate::adapters::git::parse::{self, IndexEntry};
use crate::adapters::git::threads::both;

/// Git would look inside a submodule under that submodule's config, so lazy scans submodules
/// itself.
const STATUS: &str =
    "status --porcelain -z --untracked-files=all --no-renames --ignore-submodules=dirty";

/// A checkout's index, and how the checkout differs from `HEAD`.
pub struct Survey {
    pub index: Vec<IndexEntry>,
    pub modified: BTreeSet<RepoPath>,
    pub untracked: BTreeSet<RepoPath>,
    /// The files whose staged version differs from `HEAD`.
    pub staged: Vec<RepoPath>,
    /// The files that a sparse checkout leaves out.
    pub left_out: BTreeSet<RepoPath>,
    /// The submodules that are at the commit that lazy checked out, whatever the index has since.
    pub unmoved: BTreeSet<RepoPath>,
}

impl Survey {
    pub fn uncommitted(&self) -> Uncommitted {
        Uncommitted {
            modified: self.modified.iter().cloned().collect(),
            untracked: (self.untracked.difference(&self.modified).cloned()).collect(),
        }
    }
}

impl CheckoutPaths<'_> {
    pub fn survey(&self) -> PortResult<Survey> {
        let status = self.git(STATUS).settings(&["core.untrackedCache=false"]);
        let (index, status) = both(|| self.index(), || parse::status(&status.run()?))?;
        let mut survey = Survey {
            index,
            modified: BTreeSet::new(),
            untracked: BTreeSet::new(),
            staged: Vec::new(),
            left_out: BTreeSet::new(),
            unmoved: BTreeSet::new(),
        };
        let mut unstaged = BTreeSet::new();
        for entry in status {
            if entry.staged == b' ' {
                unstaged.insert(entry.path.clone());
            }
            if b"AMT".contains(&entry.staged) {
                survey.staged.push(entry.path.clone());
            }
            match entry.staged {
                b'?' => survey.untracked.insert(entry.path),
                _ => survey.modified.insert(entry.path),
            };
        }
        let entries =
            (unstaged.iter()).filter_map(|path| index::find(&survey.index, path.as_bytes()));
        let versions: Vec<_> = entries.map(|entry| (&entry.path, &entry.blob)).collect();
        survey.modified = &survey.modified - &self.untouched(&versions)?;
        self.add_hidden(&mut survey, &unstaged)?;
        Ok(survey)
    }

    /// Adds the edits that `status` misses: behind a flag of the index, or inside a submodule.
    fn add_hidden(&self, survey: &mut Survey, unstaged: &BTreeSet<RepoPath>) -> PortResult<()> {
        let (list, mut disk) = (self.submodule_list(), Disk::new(&self.root));
        let mut flagged = Vec::new();
        for entry in &survey.index {
            let is_flagged = entry.assume_unchanged || entry.skip_worktree;
            let is_submodule = entry.blob.mode == Mode::Submodule;
            if !is_flagged && !is_submodule {
                continue;
            }
            let found = disk.probe(&entry.path)?;
            let has_folder = is_submodule && found == Found::Directory;
            if has_folder && let Some(local) = self.local_submodule(&list, &entry.path)? {
                // Git does not update a submodule when a merge changes its commit. That does not
                // count as uncommitted work.
                if local.unmoved.is_some() {
                    survey.unmoved.insert(entry.path.clone());
                    if unstaged.contains(&entry.path) {
                        survey.modified.remove(&entry.path);
                    }
                } else if is_flagged {
                    flagged.push((&entry.path, &entry.blob));
                }
                if !local.checkout.survey()?.uncommitted().is_clean() {
                    survey.modified.insert(entry.path.clone());
                }
            } else if has_folder && self.has_work_inside(&entry.path)? {
                survey.modified.insert(entry.path.clone());
            } else if entry.skip_worktree && found == Found::Nothing {
                survey.left_out.insert(entry.path.clone());
            } else if is_flagged {
                flagged.push((&entry.path, &entry.blob));
            }
        }
        (survey.modified).extend(self.differing(&flagged)?);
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
