//! The view model that every frontend draws, so that their counts cannot disagree.
//!
//! An [`Outline`] is what can be known without reading a file: the task, its changed paths and its
//! regions. A [`Review`] adds each file's counts, a person's read marks, and the gates. A
//! [`Canvas`] turns one file into rows. A file is named by its index in the outline's change.

mod alerts;
mod badge;
mod canvas;
mod comments;
mod details;
mod feedback;
mod file_change;
mod file_findings;
mod filter;
mod findings;
mod folded_rows;
mod guards;
mod inbox;
pub mod json;
mod links;
pub mod markdown_body;
mod next_step;
mod outcomes;
mod outline;
mod partial;
mod parts;
mod promised_findings;
pub(crate) mod pull_body;
mod pull_request;
mod pulled;
mod queue;
mod reading;
mod reading_plan;
mod regions;
mod related;
mod reports;
mod secrets;
mod shown;
mod snippet;
#[cfg(test)]
mod tests;
mod to_read;
mod waiting;
mod withdrawn;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::accept::{Facts, WorktreeStatus};
use crate::base::RepoPath;
use crate::check::CheckRecord;
use crate::config::MergeStyle;
use crate::evidence::DiffFindings;
use crate::task::{Behind, Status};
use crate::wording::{FindingView, Signer, Verdict};

pub use alerts::AlertError;
pub(crate) use alerts::Placer;
pub use badge::{Badge, Tone};
pub use canvas::{Block, Canvas, describe};
pub use comments::{PlacedComment, Spot};
pub use details::{TaskDetails, TaskSummary};
pub use feedback::{Comment, ItemDecision, RaisedItem, ThreadMessage};
pub use file_change::{FileChange, Hunk, Line};
pub use file_findings::{FileFindings, PlacedFinding};
pub use filter::{Has, ListFilter};
pub use folded_rows::{BlockFolds, FoldLabel, FoldedRows};
pub use guards::{Maintained, ProtectedFile};
pub use inbox::{Bucket, ChangeSummary, InboxRow};
pub use links::{JumpLinks, Place};
pub use next_step::{BulkAction, InboxSection, NextStep};
pub use outcomes::CommentOutcome;
pub use outline::{NotFound, Outline};
pub use partial::{Choice, Comparison, DiffOptions, Partial, Selection};
pub use parts::Part;
pub use promised_findings::{Finding, FindingDetail};
pub use pull_request::PullNews;
pub use pulled::{Pulled, PulledTarget, PulledTask};
pub use queue::{QueueEntry, QueueProgress};
pub use reading::{FileReading, MarkRef, Reading, SignOff, Tally};
pub use reading_plan::{ReadingPlan, ReadingScope, ReadingStep};
pub use regions::{Region, Regions, RegionsReview, Source};
pub use related::{RevertTask, TaskConflict};
pub use reports::{OLDER_THAN_LAST_COMMIT, ReportHistory, ReportView, SectionView};
pub use secrets::SecretFile;
pub use shown::{Look, Shown};
pub use to_read::{FileToRead, FoldedLines, ToRead};
pub use waiting::Waiting;
pub use withdrawn::WithdrawnHunk;

/// Everything that a person is shown about a task before they decide.
#[derive(Clone, Debug)]
pub struct Review {
    pub outline: Outline,
    pub reading: Reading,
    /// The task's checkout, with its uncommitted work.
    pub worktree_status: Option<WorktreeStatus>,
    /// Whether the walkthrough describes a different tree from the task's current one.
    pub outdated: bool,
    pub protected: Vec<ProtectedFile>,
    /// Files that are new under a protected pattern, and need no approval.
    pub newly_protected: Vec<usize>,
    /// The files to which the task's commits add credentials.
    pub secrets: Vec<SecretFile>,
    pub maintained: Vec<Maintained>,
    pub comments: Vec<PlacedComment>,
    /// The run of the check on the tree that would land, or else the last run.
    pub check: Option<CheckRecord>,
    /// Whether `check` ran on the tree that would land, with the current command and runner.
    pub check_is_current: bool,
    pub verdict: Verdict,
    /// The open tasks that it will conflict with. Only a full review looks for them.
    pub conflicts_with: Vec<TaskConflict>,
    /// How far its target is behind its upstream branch. Only a full review has it.
    pub behind: Option<Behind>,
    /// The tasks that were made to undo it. Only a full review has them.
    pub reverted_by: Vec<RevertTask>,
    /// Where `lazy.toml` came from if that is unusual, and its warnings.
    pub notes: Vec<String>,
    /// What reading the diff has found.
    pub(crate) diff_findings: DiffFindings,
    /// In a partial view, the findings of the whole change.
    pub(crate) whole_findings: Option<Vec<FindingView>>,
    pub(crate) file_findings: OnceLock<BTreeMap<usize, FileFindings>>,
    pub(crate) facts: Facts,
}

impl Review {
    /// Protected files that were changed during the task, and are absent from its merge.
    pub fn reverted(&self) -> &[RepoPath] {
        &self.facts.reverted
    }

    /// How the task lands, unless the accept says otherwise.
    pub fn merge_style(&self) -> MergeStyle {
        self.facts.style
    }

    /// The files in which the task conflicts with its target.
    pub fn conflicts(&self) -> &[RepoPath] {
        &self.facts.conflicts
    }

    /// The last run of the check, if it failed in a way that the agent can fix.
    pub(crate) fn failed_check(&self) -> Option<&CheckRecord> {
        self.check.as_ref().filter(|record| record.faults_code())
    }

    /// Whether the last check did not pass, and no commit since can have fixed that. A target that
    /// has moved is no reason to think that it passes now.
    pub fn check_fails(&self) -> bool {
        self.check.as_ref().is_some_and(|check| {
            !check.run.passed()
                && (self.check_is_current || self.outline.head() == Some(&check.head))
        })
    }

    /// Whether [the check fails](Self::check_fails) in a way that the agent can fix.
    pub fn agent_can_fix_check(&self) -> bool {
        self.check_fails() && self.failed_check().is_some()
    }

    /// Whether its worktree is in a merge that no agent is working on.
    pub fn can_abort_merge(&self) -> bool {
        let is_merging = self
            .worktree_status
            .as_ref()
            .is_some_and(WorktreeStatus::is_merging);
        is_merging && self.outline.task.status() == Status::Parked
    }

    /// Each person with a current sign-off, in the order of the regions.
    pub(crate) fn signers(&self) -> Vec<Signer> {
        let mut signers: Vec<Signer> = Vec::new();
        for region in self.outline.signable() {
            let sign_offs = self.reading.sign_offs(&self.outline, region);
            for given in sign_offs.into_iter().filter(|given| given.current) {
                let id = region.map(|region| region.id.clone());
                match signers.iter_mut().find(|signer| signer.who.is(&given.by)) {
                    Some(signer) => signer.regions.extend(id),
                    None => signers.push(Signer {
                        who: given.by,
                        regions: Vec::from_iter(id),
                    }),
                }
            }
        }
        signers
    }

    /// Notes about the regions as a whole.
    pub fn region_notes(&self) -> Vec<String> {
        self.outline.regions.all_notes(self.outdated)
    }
}
