//! Running the accept check by itself, without merging.

use super::Accepts;
use crate::accept::BlockerKind;
use crate::base::{Coded, Explanation, Result, TaskCode};
use crate::check::{CheckRecord, CheckRole, freshness};
use crate::config::CheckIn;
use crate::ports::ScanMode;
use crate::services::{GateOptions, Gates, Watch};
use crate::task::{Action, Actor};
use crate::wording::{self, Blocker};

/// The check cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckError {
    #[error(
        "No accept check is set. Set accept_check under [automation] in lazy.toml; `lazy init` writes one to start from."
    )]
    Unset,
    #[error("{}", .0.message())]
    Blocked(Blocker),
}

impl Coded for CheckError {
    fn code(&self) -> &'static str {
        match self {
            Self::Unset => "no-check",
            Self::Blocked(blocker) => blocker.code(),
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Blocked(blocker) => blocker.explain(),
            _ => return None,
        })
    }
}

/// What [`Accepts::check`] found.
#[derive(Clone, Debug)]
pub struct Checked {
    pub(crate) record: CheckRecord,
    /// Whether it ran on the tree that would land.
    pub(crate) current: bool,
    /// The refusal that an accept would give for it, unless it passed.
    pub(crate) refusal: Option<Blocker>,
    pub(crate) notes: Vec<String>,
}

impl Checked {
    /// What an accept would be refused with for this run. There is none if the check passed.
    pub fn blocker(&self) -> Option<&Blocker> {
        self.refusal.as_ref()
    }

    /// Whether it ran on the tree that would land.
    pub fn is_current(&self) -> bool {
        self.current
    }

    /// Its standard output as plain text. Of more than 64 KiB, the middle is left out.
    pub fn stdout(&self) -> &str {
        &self.record.run.stdout.0
    }

    /// Its standard error, in the same form.
    pub fn stderr(&self) -> &str {
        &self.record.run.stderr.0
    }

    /// Notes for the user, such as that the check ran without the merge.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    #[doc(hidden)]
    pub fn record(&self) -> &CheckRecord {
        &self.record
    }
}

impl Accepts {
    /// Runs the accept check and records its result, without merging. It runs in `check_in`, or else
    /// where `lazy.toml` says.
    ///
    /// A check that fails is a [`Checked`] too. An error means that there was no run to report.
    pub fn check(
        &self,
        actor: &Actor,
        code: &TaskCode,
        check_in: Option<CheckIn>,
        watch: &Watch,
    ) -> Result<Checked> {
        self.access
            .task_for(actor, Action::Work, code)?
            .require_branch()?;
        self.access.allow_code(actor, code)?;
        let _lock = self.access.lock_task(code, watch)?;
        let outline = self.changes.outline_of(self.log.load(code)?, None)?;
        let options = GateOptions {
            check_in,
            flags: Vec::from_iter(check_in.map(|place| format!("--check-in {place}"))),
            ..GateOptions::default()
        };
        let evaluation =
            (self.evaluator).evaluate_with(actor, outline, ScanMode::Quick, &options)?;
        evaluation.review.outline.task.require_open()?;
        evaluation
            .settings
            .require()?
            .accept_check()
            .ok_or(CheckError::Unset)?;
        let merges = evaluation.review.facts.check_in == CheckIn::Merge;
        let in_the_way = |blocker: &&Blocker| match blocker.kind() {
            BlockerKind::Conflict { .. } => merges,
            BlockerKind::BranchMissing { .. }
            | BlockerKind::TargetMissing
            | BlockerKind::CannotJudge(_) => true,
            _ => false,
        };
        if let Some(blocker) = evaluation.review.verdict.blockers().iter().find(in_the_way) {
            return Err(CheckError::Blocked(blocker.clone()).into());
        }
        let gates = Gates {
            pre_accept: Vec::new(),
            ..Gates::of(&evaluation)
        };
        let request = self.access.request(actor, code);
        let ran = request.during(watch, |watch| {
            self.gate_runner.run(&evaluation, gates, watch)
        })?;
        let record = ran.record(CheckRole::Check).expect("a check is set");
        let key = evaluation
            .mergeable()
            .preview
            .check_key(&evaluation.settings.config);
        let current = freshness(record.result().as_slice(), key.as_ref()).is_some();
        let mut facts = evaluation.review.facts;
        // Work that was uncommitted beforehand is no fault of the check's.
        let worktree_status = facts.worktree_status.take();
        ran.add_to(&mut facts);
        let refusal = wording::decide(&facts)
            .blockers
            .into_iter()
            .rfind(|blocker| {
                blocker.kind().is_check() || matches!(blocker.kind(), BlockerKind::DirtyWorktree(_))
            });
        let mut notes = evaluation.review.notes;
        notes.extend(ran.notes);
        let is_dirty = worktree_status.is_some_and(|place| !place.is_clean());
        let target = &facts.target;
        if !facts.conflicts.is_empty() {
            notes.push(format!(
                "The task conflicts with `{target}`, so the check ran without the merge."
            ));
        } else if is_dirty && record.fresh {
            notes.push("The check ran without the worktree's uncommitted work.".into());
        } else if is_dirty {
            notes.push(format!("The check ran with the worktree's uncommitted work, which an accept would refuse, and without merging `{target}`."));
        }
        Ok(Checked {
            record,
            current,
            refusal,
            notes,
        })
    }
}
