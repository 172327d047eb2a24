//! Approving changes to protected files.

use super::Project;
use crate::diff::RepoPath;
use crate::error::Result;
use crate::review::{NotFound, ProtectedFile, Review};
use crate::task::{Action, Actor, Event};

#[doc(hidden)]
impl Project {
    /// Approves the changes to `paths` as `review` has them, or takes the approvals back. Either
    /// all of them are protected files of the change, or nothing is recorded.
    pub fn approve(
        &self,
        actor: &Actor,
        review: &Review,
        paths: &[String],
        approved: bool,
    ) -> Result<Vec<RepoPath>> {
        let outline = &review.outline;
        actor.may(Action::Decide, Some(&outline.task))?;
        let known = || review.protected.iter().map(ProtectedFile::path);
        let find = |written: &String| {
            ProtectedFile::find(&review.protected, &outline.spellings(written)).ok_or_else(|| {
                NotFound::new(&outline.task, "changed protected file", written, known())
            })
        };
        let files = paths
            .iter()
            .map(find)
            .collect::<std::result::Result<Vec<_>, _>>()?;
        let event = |file: &&ProtectedFile| match approved {
            true => file.approval(),
            false => Event::Unapproved(file.path().clone()),
        };
        self.act(actor, Action::Decide, &outline.task.code, |_| {
            Ok(files.iter().map(event).collect())
        })?;
        Ok(files.into_iter().map(|file| file.path().clone()).collect())
    }
}

impl ProtectedFile {
    pub(super) fn approval(&self) -> Event {
        Event::Approved {
            path: self.path().clone(),
            digest: self.digest,
        }
    }
}
