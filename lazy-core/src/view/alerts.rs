//! Which alerts a person has dismissed, and what can be done with one.

use super::{NotFound, Reading, Review};
use crate::base::{Coded, Result};
use crate::check::{Run, TestRun};
use crate::diff::{Change, Digest, ObjectId};
use crate::evidence::{DetailText, DiffFindings, Executed, Finding, FindingKind, Level, Settled};
use crate::task::Task;
use crate::wording::{DetailView, FindingView};

/// That cannot be done with this alert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AlertError {
    #[error(
        "The alert `{0}` says what state the task is in, so it cannot be dismissed. It goes when its cause does."
    )]
    NotDismissible(&'static str),
    #[error(
        "`{0}` is dismissed, or is not for the agent to fix, so it was not sent. Comment on the task instead."
    )]
    NotForAgent(&'static str),
    #[error("`{0}` is not an alert, so there is nothing to dismiss.")]
    OnlyAlerts(&'static str),
    #[error("`{0}` is not dismissed, so there is nothing to restore.")]
    NotDismissed(&'static str),
}

impl Coded for AlertError {
    fn code(&self) -> &'static str {
        "not-allowed"
    }
}

/// Ties findings to the lines of a change.
pub(crate) struct Placer<'a> {
    pub task: &'a Task,
    pub change: &'a Change,
    pub reading: &'a Reading,
}

impl<'a> Placer<'a> {
    /// `found` in words, with the file of each detail and its dismissal.
    pub(crate) fn place(&self, found: Finding) -> FindingView {
        let has_keys = found.level == Level::Alert && found.kind.can_be_dismissed();
        let has_more =
            (found.details.last()).is_some_and(|it| matches!(it.text, Some(DetailText::More(_))));
        // A dismissal covers only the failures that the person saw.
        let old_tests = self
            .task
            .evidence
            .as_ref()
            .and_then(|it| it.old_tests.as_ref());
        let failure = (old_tests
            .filter(|_| matches!(found.kind, FindingKind::OldTestsFail { .. })))
        .map(TestRun::failure_key);
        let mut found = FindingView::from(found);
        let last = found.details.len().saturating_sub(1);
        for (at, detail) in found.details.iter_mut().enumerate() {
            let path = detail.path.as_ref();
            detail.file = path.and_then(|path| self.change.position_by_either_name(path));
            if has_keys && (path.is_some() || (has_more && at == last)) {
                let key = self.key(found.code, detail);
                let key = failure.map_or(key, |failure| Digest::of_parts([key, failure]));
                detail.dismissed_by = self.task.dismissed.get(&key).map(ToString::to_string);
                detail.key = Some(key);
            }
        }
        found.settle()
    }

    /// It changes with the hunk that has the detail's line, and not when that hunk moves. Without
    /// such a hunk it changes with the file. The places that are not listed go by the whole change.
    fn key(&self, code: &str, detail: &DetailView) -> Digest {
        let lines = match (detail.file, &detail.path) {
            (Some(file), _) => {
                let marks = &self.reading.files[file].summary.marks;
                let hunk = detail.line.and_then(|line| {
                    marks.iter().find_map(|mark| {
                        let lines = mark.lines(detail.side);
                        let offset = line
                            .checked_sub(lines.start)
                            .filter(|&it| it < lines.count)?;
                        Some(Digest::of_parts([mark.key.as_ref(), &offset.to_le_bytes()]))
                    })
                });
                hunk.unwrap_or_else(|| self.reading.file_digest(self.change, file))
            }
            (None, Some(_)) => Digest::of(&[]),
            (None, None) => self.reading.digest(self.change, None),
        };
        let path = detail.path.as_ref().map_or(&[][..], |path| path.as_bytes());
        let text = detail.text.as_deref().unwrap_or_default();
        Digest::of_parts([code.as_bytes(), path, text.as_bytes(), lines.as_ref()])
    }

    /// The evidence on record, if it is about the change that the task has now.
    pub(crate) fn executed(&self, target_tip: Option<&'a ObjectId>) -> Option<Executed<'a>> {
        let evidence = self.task.evidence.as_deref()?;
        (evidence.change == self.reading.digest(self.change, None)).then_some(Executed {
            evidence,
            task: &self.task.code,
            target: &self.task.target,
            change: self.change,
            target_tip,
        })
    }

    /// The codes of the alerts that running the check and reading the diff have raised, and that
    /// nobody has dismissed.
    pub(crate) fn open_alerts(&self, read: DiffFindings) -> Vec<String> {
        let executed = self.executed(None);
        let read = Settled::new(read, self.change.entries(), executed.as_ref());
        let executed = executed.map(|it| it.findings());
        (executed
            .into_iter()
            .flatten()
            .chain(read.deleted_tests)
            .chain(read.findings))
        .filter(|found| found.level == Level::Alert)
        .map(|found| self.place(found))
        .filter(|found| found.level == Level::Alert)
        .map(|found| found.code.into())
        .collect()
    }
}

impl FindingView {
    /// Whether it is an alert that a person may dismiss, or has dismissed.
    pub fn can_be_dismissed(&self) -> bool {
        self.details.iter().any(|detail| detail.key.is_some())
    }

    /// The level to draw it with. Good news that proves little looks like a note.
    pub fn shown_level(&self) -> Level {
        if self.kind.proves_little() {
            Level::Note
        } else {
            self.level
        }
    }

    /// Whether it is an alert or a note that the agent can do something about.
    pub fn can_be_sent(&self) -> bool {
        let is_decision = matches!(
            self.kind,
            FindingKind::BlockingItems | FindingKind::Protected
        );
        (self.level == Level::Alert && !is_decision) || self.kind.is_note_for_agent()
    }

    /// The alert at the `wanted` places only. `None` if it has none of them.
    pub fn only(mut self, wanted: impl Fn(&DetailView) -> bool) -> Option<Self> {
        self.details
            .retain(|it| wanted(it) || (it.path.is_none() && it.key.is_none()));
        self.details.iter().any(wanted).then(|| self.settle())
    }

    /// An alert is dismissed once all of its places are.
    fn settle(mut self) -> Self {
        let places = || self.details.iter().filter(|detail| detail.key.is_some());
        let by = places().next_back().and_then(|it| it.dismissed_by.clone());
        let by = by.filter(|_| places().all(|detail| detail.dismissed_by.is_some()));
        if by.is_some() {
            (self.level, self.dismissed_by) = (Level::Note, by);
        }
        self.recount();
        self
    }
}

impl Review {
    pub(crate) fn placer(&self) -> Placer<'_> {
        Placer {
            task: &self.outline.task,
            change: &self.outline.change,
            reading: &self.reading,
        }
    }

    /// The alerts, dismissed or not, and the notes that can be sent to the agent.
    pub fn alerts(&self) -> Vec<FindingView> {
        let mut findings = self.findings();
        findings.retain(|found| {
            found.level == Level::Alert || found.dismissed_by.is_some() || found.can_be_sent()
        });
        findings
    }

    /// The run that `found` quotes, with all of its output.
    pub fn whole_run(&self, found: &FindingView) -> Option<&Run> {
        self.executed()?.whole_run(&found.kind)
    }

    /// The finding with this code, dismissed or not.
    pub fn alert(&self, code: &str) -> Result<FindingView> {
        let known = || self.alerts().into_iter().map(|alert| alert.code);
        let unknown = || NotFound::new(&self.outline.task, "alert", code, known());
        let found = self.findings().into_iter().find(|found| found.code == code);
        Ok(found.ok_or_else(unknown)?)
    }

    /// Like [`Self::alert`]. With a `place`, which is a detail's key, only that place of it.
    pub fn alert_at(&self, code: &str, place: Option<Digest>) -> Result<FindingView> {
        let alert = self.alert(code)?;
        let Some(place) = place else {
            return Ok(alert);
        };
        let known = Vec::from_iter(alert.details.iter().filter_map(DetailView::location));
        let unknown = || NotFound::new(&self.outline.task, "such place of the alert", code, known);
        Ok(alert.only(|it| it.key == Some(place)).ok_or_else(unknown)?)
    }
}
