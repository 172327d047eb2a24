//! Files that the target's attributes mark as generated.

use super::{FileFolds, Fold, FoldKind};
use crate::base::RepoPath;
use crate::diff::{Entry, FileDiff, Mode, Side};

impl Entry {
    pub(crate) fn is_attributes_file(&self) -> bool {
        self.names()
            .any(|name| name.file_name() == b".gitattributes")
    }

    /// Whether the entry counts as generated, given which paths have `linguist-generated`.
    ///
    /// A renamed file needs it under both names, or a task could hide a source file by moving it.
    /// An attributes file decides what later tasks hide, so it is always shown.
    pub(crate) fn is_generated(&self, has_attribute: impl Fn(&RepoPath) -> bool) -> bool {
        let mut blobs = self.old.iter().chain(&self.new);
        blobs.all(|blob| matches!(blob.mode, Mode::File | Mode::Executable))
            && self.names().all(has_attribute)
            && !self.is_attributes_file()
    }
}

impl FileDiff<'_> {
    /// One fold of all the file's lines.
    pub(crate) fn generated_folds(&self) -> FileFolds {
        let all = |side| Vec::from_iter(self.edited(side).filter(|lines| !lines.is_empty()));
        FileFolds {
            folds: Fold::unless_empty(FoldKind::Generated, [Side::Old, Side::New].map(all)),
            ..FileFolds::default()
        }
    }
}
