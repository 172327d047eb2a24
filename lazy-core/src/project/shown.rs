//! Recording what a person was shown, and comparing a change with it.

use std::collections::{BTreeMap, BTreeSet};

use super::Project;
use crate::base::{Coded, RepoPath, Result, text};
use crate::diff::{Digest, FileSummary};
use crate::task::{Actor, CommitRange};
use crate::view::{Look, Outline, ProtectedFile, Reading, Region, Review, Shown};

/// A decision is about something other than what the person was shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{subject} is not what you were shown, so nothing was recorded.{cause}\nRead it again: {next}."
)]
pub(super) struct NotShown {
    subject: String,
    cause: String,
    next: String,
}

impl Coded for NotShown {
    fn code(&self) -> &'static str {
        "not-shown"
    }
}

impl NotShown {
    fn new(region: Option<&Region>, cause: String, next: String) -> Self {
        let subject = region.map_or("The change".into(), |r| format!("Region {}", r.id));
        Self {
            subject,
            cause,
            next,
        }
    }

    pub fn on_screen(region: Option<&Region>) -> Self {
        Self::new(region, String::new(), "load the latest version".into())
    }

    fn in_command<'a>(
        outline: &Outline,
        region: Option<&Region>,
        cause: &str,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Self {
        let only = region.map_or(String::new(), |region| format!(" --region {}", region.id));
        Self::new(
            region,
            format!(" {cause}:\n{}", text::bullets(paths, 20)),
            format!("`lazy diff {} --full{only}`", outline.task.code),
        )
    }
}

/// Each file that a person saw, with its digest and its summary at that time.
type SeenFiles = BTreeMap<RepoPath, (Digest, FileSummary)>;

#[doc(hidden)]
impl Project {
    /// Notes that a person has seen the code of `files`, or of the whole change.
    pub fn mark_code_shown(&self, actor: &Actor, outline: &Outline, files: Option<&[usize]>) {
        let files = files.filter(|files| files.len() < outline.change.len());
        self.add_look(actor, outline, Look::Code(files));
    }

    /// Notes that a person has seen the report or the counts of this change, so that a later one is
    /// pointed out. For someone who has seen code, it replaces nothing.
    pub fn mark_shown(&self, actor: &Actor, outline: &Outline) {
        self.add_look(actor, outline, Look::Counts);
    }

    /// Like [`Self::mark_shown`], for output that a script reads. It gives a later change something
    /// to differ from, but never stands in for a person's own look at it.
    pub fn mark_fetched(&self, actor: &Actor, outline: &Outline) {
        self.add_look(actor, outline, Look::Fetched);
    }

    /// Fails if a protected file among `paths` has changed since the person last saw it. A command
    /// asks this before it approves, where a screen passes the review that it drew.
    pub fn require_protected_shown(
        &self,
        actor: &Actor,
        review: &Review,
        paths: &[String],
    ) -> Result<()> {
        let unseen = self.unseen_protected(actor, review, paths)?;
        match unseen.is_empty() {
            true => Ok(()),
            false => {
                Err(NotShown::in_command(&review.outline, None, "It differs in", &unseen).into())
            }
        }
    }

    /// Marks `files` read, which are those of `region` if there is one. For a person who has seen
    /// code, a hunk that came after their last look stays unread. Returns the marks that it set.
    pub fn mark_files_read(
        &self,
        actor: &Actor,
        outline: &Outline,
        region: Option<&Region>,
        files: &[usize],
    ) -> Result<Vec<(usize, Digest)>> {
        let mut marks = self.reading(actor, outline)?.keys(files);
        if let Some(shown) = self.shown(actor, outline)? {
            require_same_files(&shown, outline, region)?;
            let seen = match shown.counts_only {
                true => None,
                false => self.seen_files(&shown, outline)?,
            };
            if let Some(seen) = seen {
                let summaries = seen.values().map(|(_, summary)| summary);
                let keys = summaries.flat_map(|summary| &summary.marks);
                let keys: BTreeSet<Digest> = keys.map(|mark| mark.key).collect();
                marks.retain(|(_, key)| keys.contains(key));
            }
        }
        self.mark_read(actor, outline, &marks, true)?;
        self.add_look(actor, outline, Look::Marked(files));
        Ok(marks)
    }
}

impl Project {
    /// Reading goes on whether or not the look can be stored.
    fn add_look(&self, actor: &Actor, outline: &Outline, look: Look<'_>) {
        let (task, store) = (&outline.task, &self.ports.store);
        let Some((person, range)) = actor.person_id().zip(outline.range.as_ref()) else {
            return;
        };
        let add = || -> Result<()> {
            self.see_head(task, &range.head)?;
            let before = store.shown(&task.code, &person)?;
            let mut shown = before.clone().unwrap_or_else(|| Shown::new(range.clone()));
            shown.add(look, outline, range);
            if Some(&shown) != before.as_ref() {
                store.set_shown(&task.code, &person, &shown)?;
            }
            Ok(())
        };
        let _ = add();
    }

    fn shown(&self, actor: &Actor, outline: &Outline) -> Result<Option<Shown>> {
        let Some(person) = actor.person_id() else {
            return Ok(None);
        };
        Ok(self.ports.store.shown(&outline.task.code, &person)?)
    }

    /// The files whose change is not the one that the person was last shown.
    pub(super) fn unseen_files(
        &self,
        actor: &Actor,
        outline: &Outline,
        reading: &Reading,
    ) -> Result<Vec<RepoPath>> {
        match self.shown(actor, outline)? {
            Some(shown) => self.differences(&shown, outline, reading),
            None => Ok(Vec::new()),
        }
    }

    /// Fails if `region`, or the whole change, is not as a command last showed it to the person.
    pub(super) fn require_shown(
        &self,
        actor: &Actor,
        outline: &Outline,
        reading: &Reading,
        region: Option<&Region>,
    ) -> Result<()> {
        let Some(shown) = self.shown(actor, outline)?.map(Shown::for_decision) else {
            return Ok(());
        };
        require_same_files(&shown, outline, region)?;
        let mut paths = self.differences(&shown, outline, reading)?;
        if let Some(region) = region {
            let files: BTreeSet<_> = region.files.iter().collect();
            let position = |path: &RepoPath| outline.change.position(path);
            paths.retain(|path| position(path).is_some_and(|file| files.contains(&file)));
        }
        if !paths.is_empty() {
            return Err(NotShown::in_command(outline, region, "It differs in", &paths).into());
        }
        // With no region named, each is signed off. Regrouping what has been read hides nothing.
        let all = outline.signable().into_iter().flatten();
        all.filter(|each| region.is_none() && reading.tally(&each.files).unread > 0)
            .try_for_each(|each| require_same_files(&shown, outline, Some(each)))
    }

    /// The protected files among `paths` that are not as a command last showed them to the person.
    pub(super) fn unseen_protected(
        &self,
        actor: &Actor,
        review: &Review,
        paths: &[String],
    ) -> Result<Vec<RepoPath>> {
        let outline = &review.outline;
        let find = |path: &String| ProtectedFile::find(&review.protected, &outline.spellings(path));
        let named: BTreeSet<_> = paths
            .iter()
            .filter_map(find)
            .map(ProtectedFile::path)
            .collect();
        if named.is_empty() {
            return Ok(Vec::new());
        }
        let Some(shown) = self.shown(actor, outline)?.map(Shown::for_decision) else {
            return Ok(Vec::new());
        };
        let mut unseen = self.differences(&shown, outline, &review.reading)?;
        unseen.retain(|path| named.contains(path));
        Ok(unseen)
    }

    fn differences(
        &self,
        shown: &Shown,
        outline: &Outline,
        reading: &Reading,
    ) -> Result<Vec<RepoPath>> {
        let Some(mut seen) = self.seen_files(shown, outline)? else {
            return Ok(Vec::new());
        };
        let mut paths = Vec::new();
        for (file, entry) in outline.change.entries().iter().enumerate() {
            let then = seen.remove(&entry.path).map(|(digest, _)| digest);
            if then != Some(reading.file_digest(&outline.change, file)) {
                paths.push(entry.path.clone());
            }
        }
        paths.extend(seen.into_keys());
        paths.sort();
        Ok(paths)
    }

    /// `None` if the person saw just the change of `outline`.
    fn seen_files(&self, shown: &Shown, outline: &Outline) -> Result<Option<SeenFiles>> {
        if shown.later.is_empty() && Some(&shown.range) == outline.range.as_ref() {
            return Ok(None);
        }
        let mut seen = self.files_of(outline, &shown.range)?;
        for (range, paths) in &shown.later {
            let files = self.files_of(outline, range)?.into_iter();
            seen.extend(files.filter(|(path, _)| paths.contains(path)));
        }
        Ok(Some(seen))
    }

    fn files_of(&self, outline: &Outline, range: &CommitRange) -> Result<SeenFiles> {
        let change = self.change(range)?;
        let files = change
            .entries()
            .iter()
            .zip(self.shown_summaries(&outline.task.target, range)?);
        Ok(files
            .map(|(entry, summary)| (entry.path.clone(), (summary.digest(entry), summary)))
            .collect())
    }
}

fn require_same_files(shown: &Shown, outline: &Outline, region: Option<&Region>) -> Result<()> {
    let Some(refiled) = region.filter(|region| shown.has_other_files(outline, region)) else {
        return Ok(());
    };
    let paths = refiled.files.iter().map(|&file| &outline.entry(file).path);
    Err(NotShown::in_command(outline, region, "Its files are now", paths).into())
}
