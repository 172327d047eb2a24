//! Comparing a change with what a person was shown.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Coded, Explanation, Remedy, RepoPath, Result, TaskCode, text};
use crate::diff::{Digest, FileSummary};
use crate::services::Changes;
use crate::task::{Actor, CommitRange};
use crate::view::{Look, Outline, ProtectedFile, Reading, Region, Shown};

/// A decision would cover something that the person was not shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NotShown {
    #[error(
        "{subject} has changed since you last saw it, so nothing was recorded.{cause}\nRead it again: {next}."
    )]
    Changed {
        subject: String,
        cause: String,
        next: String,
        task: TaskCode,
    },
    #[error(
        "Your last view did not show all of these files, so nothing was recorded:\n{files}\nRead the rest: {next}."
    )]
    LeftOut {
        files: String,
        next: String,
        task: TaskCode,
    },
}

impl Coded for NotShown {
    fn code(&self) -> &'static str {
        "not-shown"
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Changed {
                subject,
                cause,
                task,
                ..
            } => Explanation::new(format!(
                "{subject} has changed since you last saw it, so nothing was recorded.{cause}"
            ))
            .advising("Read it again.")
            .offering(Remedy::ReadChanges, task),
            Self::LeftOut { files, task, .. } => Explanation::new(format!(
                "Your last view did not show all of these files, so nothing was recorded:\n{files}"
            ))
            .advising("Read the rest.")
            .offering(Remedy::ReadChanges, task),
        })
    }
}

impl NotShown {
    fn new(outline: &Outline, region: Option<&Region>, cause: String, next: String) -> Self {
        let subject = region.map_or("The change".into(), |r| format!("Region {}", r.id));
        Self::Changed {
            subject,
            cause,
            next,
            task: outline.task.code.clone(),
        }
    }

    pub fn on_screen(outline: &Outline, region: Option<&Region>) -> Self {
        Self::new(
            outline,
            region,
            String::new(),
            "load the latest version".into(),
        )
    }

    fn in_command<'a>(
        outline: &Outline,
        region: Option<&Region>,
        cause: &str,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Self {
        Self::new(
            outline,
            region,
            format!(" {cause}:\n{}", text::bullets(paths, 20)),
            diff_command(outline, region),
        )
    }

    /// For `paths`, whose current diff is not among what was `shown`.
    fn in_files(
        shown: &Shown,
        outline: &Outline,
        region: Option<&Region>,
        paths: &[RepoPath],
    ) -> Self {
        match shown.is_part_of(outline) {
            true => Self::LeftOut {
                files: text::bullets(paths, 20),
                next: diff_command(outline, region),
                task: outline.task.code.clone(),
            },
            false => Self::in_command(outline, region, "It differs in", paths),
        }
    }
}

fn diff_command(outline: &Outline, region: Option<&Region>) -> String {
    let only = region.map_or(String::new(), |region| format!(" --region {}", region.id));
    format!("`lazy diff {} --full{only}`", outline.task.code)
}

/// Each file that a person saw, with its digest and its summary at that time.
type SeenFiles = BTreeMap<RepoPath, (Digest, FileSummary)>;

impl Changes {
    /// Records that the person viewed the change. A failure to store that does not stop them
    /// reading.
    pub(crate) fn add_look(&self, actor: &Actor, outline: &Outline, look: Look<'_>) {
        if outline.partial.is_some() {
            let all = Vec::from_iter(0..outline.change.len());
            let _ = match look {
                Look::Code(files) => self.add_partial_look(actor, outline, files.unwrap_or(&all)),
                // Counts of a part say nothing of the whole.
                _ => Ok(()),
            };
            return;
        }
        let (task, store) = (&outline.task, &self.store);
        let Some((person, range)) = actor.person_id().zip(outline.range.as_ref()) else {
            return;
        };
        let add = || -> Result<()> {
            self.branches.see_head(task, &range.head)?;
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

    pub(crate) fn shown(&self, actor: &Actor, outline: &Outline) -> Result<Option<Shown>> {
        let Some(person) = actor.person_id() else {
            return Ok(None);
        };
        Ok(self.store.shown(&outline.task.code, &person)?)
    }

    /// The files whose diff has changed since the person was last shown it.
    pub(crate) fn unseen_files(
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

    /// Fails if `region`, or the whole change, has changed since a command last showed it to the
    /// person.
    pub(crate) fn require_shown(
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
            return Err(NotShown::in_files(&shown, outline, region, &paths).into());
        }
        // With no region given, all are signed off. Regrouping files that were already read hides
        // nothing.
        let all = outline.signable().into_iter().flatten();
        all.filter(|each| region.is_none() && reading.tally(&each.files).unread > 0)
            .try_for_each(|each| require_same_files(&shown, outline, Some(each)))
    }

    /// Fails if one of `paths` has changed since a command last showed it to the person.
    pub(crate) fn require_files_shown(
        &self,
        actor: &Actor,
        outline: &Outline,
        reading: &Reading,
        paths: &BTreeSet<&RepoPath>,
    ) -> Result<()> {
        let Some(shown) = self.shown(actor, outline)?.map(Shown::for_decision) else {
            return Ok(());
        };
        let mut unseen = self.differences(&shown, outline, reading)?;
        unseen.retain(|path| paths.contains(path));
        match unseen.is_empty() {
            true => Ok(()),
            false => Err(NotShown::in_files(&shown, outline, None, &unseen).into()),
        }
    }

    /// The protected files among `paths` that have changed since a command last showed them to the
    /// person.
    pub(crate) fn unseen_protected(
        &self,
        actor: &Actor,
        (outline, reading): (&Outline, &Reading),
        protected: &[ProtectedFile],
        paths: &[String],
    ) -> Result<Vec<RepoPath>> {
        let find = |path: &String| ProtectedFile::find(protected, &outline.spellings(path));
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
        let mut unseen = self.differences(&shown, outline, reading)?;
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

    /// `None` if the person saw exactly the change of `outline`.
    pub(crate) fn seen_files(&self, shown: &Shown, outline: &Outline) -> Result<Option<SeenFiles>> {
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

    pub(super) fn files_of(&self, outline: &Outline, range: &CommitRange) -> Result<SeenFiles> {
        let change = self.objects.change(range)?;
        let files = change
            .entries()
            .iter()
            .zip(self.shown_summaries(&outline.task.target, range)?);
        Ok(files
            .map(|(entry, summary)| (entry.path.clone(), (summary.digest(entry), summary)))
            .collect())
    }
}

pub(crate) fn require_same_files(
    shown: &Shown,
    outline: &Outline,
    region: Option<&Region>,
) -> Result<()> {
    let Some(refiled) = region.filter(|region| shown.has_other_files(outline, region)) else {
        return Ok(());
    };
    let paths = refiled.files.iter().map(|&file| &outline.entry(file).path);
    Err(NotShown::in_command(outline, region, "Its files are now", paths).into())
}
