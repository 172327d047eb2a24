//! Approving changes to protected files, and credentials that are test data.

use super::Reviews;
use crate::base::{RepoPath, Result};
use crate::task::{Action, Actor, Event};
use crate::view::{NotFound, ProtectedFile, Review, SecretFile, TaskDetails};

/// What there is to approve in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approvable {
    /// Its change, since the file is protected.
    Change,
    /// The credentials that the task adds to it, as test data.
    Secrets,
}

impl Reviews {
    /// Approves the change to a [protected file](TaskDetails::unapproved_files), as it is at the
    /// commit that `details` describe. Another edit of the file needs another approval. Only a person
    /// can approve.
    pub fn approve_file(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        path: &RepoPath,
    ) -> Result<()> {
        let (paths, kinds) = ([path.to_text().into()], [Approvable::Change]);
        self.approve(actor, &details.review, &paths, &kinds, true)
            .map(drop)
    }

    /// Approves the [credentials in a file](TaskDetails::unapproved_secrets) as test data. Only those
    /// that `details` found are approved. Only a person can approve.
    pub fn approve_secrets(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        path: &RepoPath,
    ) -> Result<()> {
        let (paths, kinds) = ([path.to_text().into()], [Approvable::Secrets]);
        self.approve(actor, &details.review, &paths, &kinds, true)
            .map(drop)
    }
}

#[doc(hidden)]
impl Reviews {
    /// Approves the `kinds` that each of `paths` has in `review`, or withdraws the approvals.
    /// Either every path has something to approve, or nothing is recorded. Returns the recorded
    /// approvals.
    pub fn approve(
        &self,
        actor: &Actor,
        review: &Review,
        paths: &[String],
        kinds: &[Approvable],
        approved: bool,
    ) -> Result<Vec<(RepoPath, Approvable)>> {
        let outline = &review.outline;
        actor.may(Action::Decide, Some(&outline.task))?;
        outline.require_whole()?;
        let (mut done, mut events) = (Vec::new(), Vec::new());
        for written in paths {
            let (spellings, before) = (outline.spellings(written), done.len());
            let protected = ProtectedFile::find(&review.protected, &spellings);
            if let Some(file) = protected.filter(|_| kinds.contains(&Approvable::Change)) {
                done.push((file.path().clone(), Approvable::Change));
                events.push(match approved {
                    true => file.approval(),
                    false => Event::Unapproved(file.path().clone()),
                });
            }
            let with_secrets = (spellings.iter())
                .find_map(|path| review.secrets.iter().find(|file| file.path == *path));
            if let Some(file) = with_secrets.filter(|_| kinds.contains(&Approvable::Secrets)) {
                done.push((file.path.clone(), Approvable::Secrets));
                events.push(file.approval(approved));
            }
            if done.len() == before {
                let known = review.protected.iter().map(ProtectedFile::path);
                let known = known.chain(review.secrets.iter().map(|file| &file.path));
                let what = match review.secrets.is_empty() {
                    true => "changed protected file",
                    false => "approvable file",
                };
                return Err(NotFound::new(&outline.task, what, written, known).into());
            }
        }
        self.access
            .act(actor, Action::Decide, &outline.task.code, |_| {
                Ok(events.clone())
            })?;
        Ok(done)
    }
}

impl SecretFile {
    fn approval(&self, given: bool) -> Event {
        let path = self.path.clone();
        let digests = self.secrets.iter().map(|secret| secret.digest).collect();
        match given {
            true => Event::SecretsApproved { path, digests },
            false => Event::SecretsUnapproved { path, digests },
        }
    }
}

impl ProtectedFile {
    pub(crate) fn approval(&self) -> Event {
        Event::Approved {
            path: self.path().clone(),
            digest: self.digest,
        }
    }
}
