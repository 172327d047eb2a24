//! Committing on behalf of an agent, whose sandbox may block git.

use super::Agents;
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::services::Watch;
use crate::task::{Action, Actor, required_text};

#[doc(hidden)]
impl Agents {
    /// Commits the uncommitted work at or below `files`, or all of it if there are none. Returns
    /// the commit, or `None` if there was nothing to commit.
    pub fn commit(
        &self,
        actor: &Actor,
        code: &TaskCode,
        message: &str,
        files: &[String],
        watch: &Watch,
    ) -> Result<Option<ObjectId>> {
        let task = self.access.task_for(actor, Action::Report, code)?;
        let commit = self.committer.commit_work(
            &task,
            &required_text("commit message", message)?,
            files,
            watch,
        )?;
        if commit.is_some() {
            self.access
                .act(actor, Action::Report, code, |_| Ok(Vec::new()))?;
        }
        Ok(commit)
    }
}
