//! "Look here first": the findings of a review, in the order in which they are shown.

use std::collections::BTreeMap;

use super::Review;
use crate::accept::Check;
use crate::base::RepoPath;
use crate::evidence::{
    self, Detail, DetailText, Executed, Finding, FindingKind, LastCheck, Level, Settled,
};
use crate::task::Status;
use crate::wording::FindingView;

impl Review {
    /// What to look at first, in the order that every frontend shows it.
    pub fn findings(&self) -> Vec<FindingView> {
        if let Some(findings) = &self.whole_findings {
            return findings.clone();
        }
        let (task, entries) = (&self.outline.task, self.outline.change.entries());
        let alert_on = |kind, paths: &[RepoPath]| {
            Finding::listing(kind, Level::Alert, paths.iter().map(Detail::path))
        };
        let target = task.target.clone();
        let read = Settled::new(
            self.diff_findings.clone(),
            entries,
            self.executed().as_ref(),
        );
        let findings = [
            self.blocking_items(),
            self.added_secrets(),
            task.last_turn_that_counts().and_then(evidence::failed_turn),
            self.protected_files(),
            alert_on(FindingKind::RevertedProtected, self.reverted()),
            self.new_protected_files(),
            read.deleted_tests,
        ];
        let later = [
            self.check_inputs(),
            evidence::git_settings(entries),
            self.skipped_groups(),
            self.uncommitted(),
            alert_on(FindingKind::Conflicts { target }, self.conflicts()),
            self.conflicting_tasks(),
            task.last_turn_that_counts().and_then(evidence::post_turn),
            self.last_check(),
        ];
        let (alerts, others): (Vec<_>, Vec<_>) =
            (self.executed_findings().into_iter()).partition(|found| found.level == Level::Alert);
        let (read_alerts, read_notes): (Vec<_>, Vec<_>) =
            (read.findings.into_iter()).partition(|found| found.level == Level::Alert);
        let findings = (findings.into_iter().flatten())
            .chain(read_alerts)
            .chain(later.into_iter().flatten())
            .chain(read_notes);
        let all = alerts.into_iter().chain(findings).chain(others);
        let mut all: Vec<_> = all.map(|found| self.placer().place(found)).collect();
        all.sort_by_key(|found| (found.dismissed_by.is_some(), found.kind.proves_little()));
        all
    }

    pub(crate) fn executed(&self) -> Option<Executed<'_>> {
        self.placer().executed(self.outline.target_tip.as_ref())
    }

    pub(crate) fn executed_findings(&self) -> Vec<Finding> {
        self.executed().map(|it| it.findings()).unwrap_or_default()
    }

    /// The finding that the task's worktree has work which the diff does not show.
    pub fn uncommitted_work(&self) -> Option<FindingView> {
        self.uncommitted().map(FindingView::from)
    }

    /// Only a note once the check has passed with all of these files put back.
    fn check_inputs(&self) -> Option<Finding> {
        let paths = Some(&self.facts.check_inputs).filter(|paths| !paths.is_empty())?;
        let details = paths.iter().map(Detail::path);
        let executed = self.executed();
        if executed.is_some_and(|it| paths.iter().all(|path| it.passes_without(path))) {
            let text = DetailText::PassesWithout(self.outline.task.target.clone());
            let details = details.map(|detail| detail.with_text(text.clone()));
            return Finding::listing(FindingKind::CheckInputs, Level::Note, details);
        }
        Finding::listing(FindingKind::CheckInputs, Level::Alert, details)
    }

    fn blocking_items(&self) -> Option<Finding> {
        let details = (self.outline.task.blocking_items())
            .map(|raised| Detail::verbatim(raised.id).with_agent(Some(&raised.item.title)));
        Finding::listing(FindingKind::BlockingItems, Level::Alert, details)
    }

    fn added_secrets(&self) -> Option<Finding> {
        let details = self.facts.secrets.iter().map(|secret| {
            let (line, kind) = (secret.line, secret.kind.clone());
            Detail::path(&secret.path).with_text(DetailText::Secret { line, kind })
        });
        Finding::listing(FindingKind::Secrets, Level::Alert, details)
    }

    fn protected_files(&self) -> Option<Finding> {
        let details = self.protected.iter().map(|protected| {
            let state = match (&protected.approved_by, protected.file) {
                (Some(who), _) => DetailText::ApprovedBy(who.clone()),
                (None, Some(_)) => DetailText::NeedsApproval,
                (None, None) => DetailText::NeedsApprovalAfterRename,
            };
            Detail::path(protected.path())
                .with_text(state)
                .with_agent(protected.reason.as_ref())
        });
        let pending = self.protected.iter().any(|file| file.approved_by.is_none());
        let level = if pending { Level::Alert } else { Level::Note };
        Finding::listing(FindingKind::Protected, level, details)
    }

    fn new_protected_files(&self) -> Option<Finding> {
        let files = self.newly_protected.iter();
        let details = files.map(|&file| Detail::path(&self.outline.entry(file).path));
        Finding::listing(FindingKind::NewProtected, Level::Note, details)
    }

    fn skipped_groups(&self) -> Option<Finding> {
        let has_changes = !self.outline.change.is_empty();
        let details = (self.maintained.iter())
            .filter(|group| has_changes && !group.touched)
            .map(|group| Detail::verbatim(&group.title).with_agent(group.reason.as_ref()));
        Finding::listing(FindingKind::MaintainedSkipped, Level::Note, details)
    }

    fn uncommitted(&self) -> Option<Finding> {
        let worktree = (self.worktree_status.as_ref()).filter(|worktree| !worktree.is_clean())?;
        let off_branch = worktree.off_branch.clone();
        Some(Finding {
            kind: FindingKind::Uncommitted { off_branch },
            level: Level::Alert,
            details: worktree.uncommitted.paths().map(Detail::path).collect(),
        })
    }

    fn conflicting_tasks(&self) -> Option<Finding> {
        let mut files: BTreeMap<&RepoPath, Vec<_>> = BTreeMap::new();
        for other in &self.conflicts_with {
            for file in &other.files {
                files.entry(file).or_default().push(other.task.clone());
            }
        }
        let details = (files.into_iter())
            .map(|(file, tasks)| Detail::path(file).with_text(DetailText::WithTasks(tasks)));
        let tasks = self.conflicts_with.len();
        Finding::listing(FindingKind::ConflictsWith { tasks }, Level::Note, details)
    }

    fn last_check(&self) -> Option<Finding> {
        let task = &self.outline.task;
        let Some(check) = &self.check else {
            let waiting = self.facts.check == Check::Waiting && task.status() == Status::Parked;
            let last =
                self.outline
                    .in_queue()
                    .map_or(LastCheck::NotRun, |entry| LastCheck::Queued {
                        is_checking: entry.is_checking(),
                    });
            return waiting.then_some(Finding {
                kind: FindingKind::Check(last),
                level: Level::Note,
                details: Vec::new(),
            });
        };
        let run = &check.run;
        let (last, level) = match (&check.batch_commit, self.check_is_current) {
            (Some(commit), _) => (LastCheck::InBatch(run.clone(), commit.clone()), Level::Good),
            (_, true) if run.passed() => (LastCheck::Current(run.clone()), Level::Good),
            (_, true) => (LastCheck::Current(run.clone()), Level::Alert),
            _ if self.check_fails() => (LastCheck::FailedEarlier(run.clone()), Level::Alert),
            _ if check.edited && self.outline.head() == Some(&check.head) => {
                (LastCheck::EditedFiles(run.clone()), Level::Alert)
            }
            _ => (LastCheck::Outdated(run.clone()), Level::Note),
        };
        let (command, place) = (run.command.clone(), check.place().into());
        Some(Finding {
            kind: FindingKind::Check(last),
            level,
            details: vec![Detail::text(DetailText::CheckCommand { command, place })],
        })
    }
}
