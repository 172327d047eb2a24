//! An agent's reasons for keeping a protected file's change, or skipping a maintained group.

use super::Agents;
use crate::accept::Protection;
use crate::base::{RepoPath, Result, TaskCode};
use crate::diff::Entry;
use crate::task::{Action, Actor, Event, required_text};
use crate::view::{NotFound, ProtectedFile};
use crate::walkthrough::spellings;

#[doc(hidden)]
impl Agents {
    /// Records why the change to `file` is kept, as it is now in the worktree. Returns its path.
    pub fn justify_protected(
        &self,
        actor: &Actor,
        code: &TaskCode,
        file: &str,
        reason: &str,
    ) -> Result<RepoPath> {
        let task = self.access.task_for(actor, Action::Report, code)?;
        let reason = required_text("reason", reason)?;
        let (present, settings) = (
            self.checkouts.present(&task)?,
            self.configs.settings(Some(&task.target))?,
        );
        let is_protected =
            |entry: &&Entry| Protection::of(entry, &settings.config) == Protection::Needed;
        let entries: Vec<&Entry> = present
            .change
            .entries()
            .iter()
            .filter(is_protected)
            .collect();
        let summaries = self.objects.summarise(&entries)?.into_iter().zip(entries);
        let mut files: Vec<_> = summaries
            .map(|(summary, entry)| ProtectedFile::new(&task, entry, None, summary.digest(entry)))
            .collect();
        let spellings = spellings(file, present.root.as_ref().map(|root| root.as_str()));
        if ProtectedFile::find(&files, &spellings).is_none() {
            // The file may be one that only the merge changes.
            let merged = self
                .reviews
                .review(actor, code)?
                .protected
                .into_iter()
                .filter(|file| file.file.is_none());
            files.extend(merged);
        }
        let found = ProtectedFile::find(&files, &spellings).ok_or_else(|| {
            NotFound::new(
                &task,
                "changed protected file",
                file,
                files.iter().map(ProtectedFile::path),
            )
        })?;
        let event = Event::ProtectedJustified {
            path: found.path().clone(),
            digest: found.digest,
            reason,
        };
        self.access
            .act(actor, Action::Report, code, |_| Ok(vec![event.clone()]))?;
        Ok(found.path().clone())
    }

    /// Records why the maintained group `title` is left alone. Returns its title as configured.
    pub fn justify_maintain(
        &self,
        actor: &Actor,
        code: &TaskCode,
        title: &str,
        reason: &str,
    ) -> Result<String> {
        let task = self.access.task_for(actor, Action::Report, code)?;
        let reason = required_text("reason", reason)?;
        let settings = self.configs.settings(Some(&task.target))?;
        let titles = || {
            settings
                .config
                .maintained()
                .iter()
                .map(|group| &group.title)
        };
        let group = (titles().find(|known| known.to_lowercase() == title.trim().to_lowercase()))
            .ok_or_else(|| NotFound::new(&task, "maintained group", title, titles()))?;
        let event = Event::MaintainJustified {
            group: group.clone(),
            reason,
        };
        self.access
            .act(actor, Action::Report, code, |_| Ok(vec![event.clone()]))?;
        Ok(group.clone())
    }
}
