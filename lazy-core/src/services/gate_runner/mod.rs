//! Running the accept check and the `pre_accept` commands on the tree that would land.

mod worktree;

use std::sync::Arc;

use camino::Utf8Path;

use crate::accept::{Check, Facts, WorktreeStatus};
use crate::base::{RepoPath, Result, TaskCode};
use crate::check::{CheckKey, CheckRecord, CheckRole, Exit, Run};
use crate::config::{CheckIn, Config, Runner};
use crate::diff::ObjectId;
use crate::ports::{Git, Host, NewCommit, ScanMode, Scratch, Worktrees};
use crate::services::{
    Branches, CheckRecovery, Commands, Coverage, Evaluation, GitHooks, MergePreview, Merges,
    Merging, Progress, TaskLog, Watch, WorkFiles,
};
use crate::task::{Event, Override, Status};
use crate::wording;

/// The commands that a tree has to pass, and where they run.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Gates {
    pub check: Option<String>,
    pub check_runner: Option<Runner>,
    pub pre_accept: Vec<String>,
    pub runner: Option<Runner>,
    pub check_in: CheckIn,
}

impl Gates {
    pub(crate) fn of(evaluation: &Evaluation) -> Self {
        let (facts, config) = (&evaluation.review.facts, &evaluation.settings.config);
        let skipped = facts.lifts(Override::SkipPreAccept);
        Self {
            check: config.accept_check().map(Into::into),
            check_runner: config.accept_check_runner().cloned(),
            pre_accept: if skipped {
                Vec::new()
            } else {
                config.pre_accept().into()
            },
            runner: config.runner().cloned(),
            check_in: facts.check_in,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.check.is_none() && self.pre_accept.is_empty()
    }

    fn use_container(&self) -> bool {
        (self.check.is_some() && self.check_runner.is_some())
            || (!self.pre_accept.is_empty() && self.runner.is_some())
    }
}

/// A tree to run the gates on.
pub(crate) struct Candidate {
    pub tree: ObjectId,
    /// A commit of `tree`. `None` if the task's checkout has the tree as it is.
    pub commit: Option<ObjectId>,
    /// The paths that must be there even in a sparse checkout.
    pub changed: Vec<RepoPath>,
}

/// How the commands ended.
#[derive(Default)]
pub(crate) struct Runs {
    pub check: Option<Run>,
    pub failed_pre_accept: Option<Run>,
}

impl Runs {
    pub(crate) fn passed(&self) -> bool {
        self.check.as_ref().is_none_or(Run::passed) && self.failed_pre_accept.is_none()
    }
}

/// The gates, run on one tree.
pub(crate) struct GateRun {
    pub gates: Gates,
    pub head: ObjectId,
    pub tree: ObjectId,
    /// Whether `tree` is a merge that differs from the head's.
    pub merged: bool,
    /// Whether they ran in a fresh checkout, rather than the task's own.
    pub fresh: bool,
    pub runs: Runs,
    /// Tracked files that were edited while they ran.
    pub edits: Vec<RepoPath>,
    /// If they failed, the files in the worktree that they ran without.
    pub set_aside: Vec<RepoPath>,
    /// What to tell a person about the checkout.
    pub notes: Vec<String>,
}

impl GateRun {
    /// Whether the accept of `facts` can go on after it.
    pub(crate) fn passes(&self, facts: &Facts) -> bool {
        let mut facts = facts.clone();
        self.add_to(&mut facts);
        wording::decide(&facts).passes()
    }

    pub(crate) fn add_to(&self, facts: &mut Facts) {
        facts.checked_head = Some(self.head.clone());
        facts.checked_merge = self.merged;
        facts.check_edits.clone_from(&self.edits);
        facts.set_aside.clone_from(&self.set_aside);
        (facts.failed_pre_accept).clone_from(&self.runs.failed_pre_accept);
        if let Some(run) = self.runs.check.clone() {
            let fresh = self.fresh;
            facts.check = Check::Ran { run, fresh };
        }
    }

    pub(crate) fn record(&self, role: CheckRole) -> Option<CheckRecord> {
        Some(CheckRecord {
            run: self.runs.check.clone()?,
            role,
            check_in: self.gates.check_in,
            fresh: self.fresh,
            merged: self.merged,
            edited: !self.edits.is_empty(),
            batch_commit: None,
            head: self.head.clone(),
            tree: self.tree.clone(),
            runner: self.gates.check_runner.as_ref().map(Runner::digest),
        })
    }
}

impl Evaluation {
    pub(crate) fn mergeable(&self) -> &Merging {
        let merging = self.merging.as_ref();
        merging.expect("gates run only on a task whose branch and target exist")
    }

    /// The paths that the task changes, on its branch or in the merge.
    pub(crate) fn changed_paths(&self) -> Vec<RepoPath> {
        let effect = self.mergeable().preview.effect.iter();
        let changes = effect.chain([&self.review.outline.change]);
        let entries = changes.flat_map(|change| change.entries());
        entries.map(|entry| entry.path.clone()).collect()
    }

    /// The task's own checkout, if the gates are to run there.
    fn own_checkout(&self, gates: &Gates) -> Option<&WorktreeStatus> {
        let facts = &self.review.facts;
        let in_use = facts.status == Status::Working && !facts.actor.is_agent_of(&facts.task);
        facts.worktree_status.as_ref().filter(|place| {
            let left_behind = !place.is_clean() && facts.lifts(Override::LeaveUncommitted);
            // A container is never given the main checkout.
            let barred = place.main && gates.use_container();
            let unfit = in_use || left_behind || barred || place.off_branch.is_some();
            gates.check_in == CheckIn::Worktree && !unfit
        })
    }
}

/// Runs the accept check and `pre_accept` on a tree.
pub(crate) struct GateRunner {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) coverage: Arc<Coverage>,
    pub(crate) git_hooks: Arc<GitHooks>,
    pub(crate) check_recovery: Arc<CheckRecovery>,
}

impl GateRunner {
    /// Runs the gates on the tree that would land, and records the check. Uncommitted work is
    /// checked as it is, without the merge. The caller holds the task's lock.
    pub(crate) fn run(
        &self,
        evaluation: &Evaluation,
        gates: Gates,
        watch: &Watch,
    ) -> Result<GateRun> {
        let task = &evaluation.review.outline.task;
        self.log.require_trusted(task)?;
        (self.branches).see_head(task, &evaluation.mergeable().range.head)?;
        let mut ran = None;
        if let Some(place) = evaluation.own_checkout(&gates).filter(|it| !it.is_clean()) {
            let files = (self.work_files).snapshot(task, &place.path, true, ScanMode::Quick)?;
            let candidate = Candidate {
                tree: files.tree,
                commit: None,
                changed: evaluation.changed_paths(),
            };
            ran = self.run_in_worktree(evaluation, &candidate, &gates, place, watch)?;
        }
        let ran = match ran {
            Some(ran) => ran,
            None => self.run_on(evaluation, &self.merge_to_check(evaluation)?, gates, watch)?,
        };
        self.record(&task.code, CheckRole::Check, &ran)?;
        Ok(ran)
    }

    /// Runs the gates on any tree, in the checkout of the evaluated task if that is fit for it, and
    /// else in a fresh one. The caller holds that task's lock.
    pub(crate) fn run_on(
        &self,
        evaluation: &Evaluation,
        candidate: &Candidate,
        gates: Gates,
        watch: &Watch,
    ) -> Result<GateRun> {
        let own = evaluation.own_checkout(&gates).filter(|it| it.is_clean());
        let own =
            own.map(|place| self.run_in_worktree(evaluation, candidate, &gates, place, watch));
        match own.transpose()?.flatten() {
            Some(ran) => Ok(ran),
            None => self.run_in_fresh_checkout(evaluation, candidate, gates, watch),
        }
    }

    /// Records the run of the check on a task, and keeps its tree from `git gc`.
    pub(crate) fn record(&self, code: &TaskCode, role: CheckRole, ran: &GateRun) -> Result<()> {
        self.git.keep(code, &[&ran.tree])?;
        if let Some(record) = ran.record(role) {
            self.log.note(code, Event::Checked(record))?;
        }
        Ok(())
    }

    /// The tree that would land, or the head's own if the merge conflicts.
    pub(crate) fn merge_to_check(&self, evaluation: &Evaluation) -> Result<Candidate> {
        let (task, merging) = (&evaluation.review.outline.task, evaluation.mergeable());
        let (head, preview) = (&merging.range.head, &merging.preview);
        let changed = evaluation.changed_paths();
        if !preview.merge.conflicts.is_empty() || preview.merge.tree == preview.head_tree {
            return Ok(Candidate {
                tree: preview.head_tree.clone(),
                commit: None,
                changed,
            });
        }
        let tree = (self.merges.merged_tree(&merging.upstream, head, preview)?).tree;
        let commit = self.git.commit(NewCommit {
            tree: &tree,
            parents: &[head.clone(), merging.upstream.tip.clone()],
            message: &format!("Merge {} into {}", task.target, task.require_branch()?),
            published: false,
        })?;
        Ok(Candidate {
            tree,
            commit: Some(commit),
            changed,
        })
    }

    /// A checkout of `commit` after `copy` and `setup`, and the run of `setup` if that failed.
    pub(crate) fn fresh_checkout(
        &self,
        evaluation: &Evaluation,
        commit: &ObjectId,
        changed: &[RepoPath],
        watch: &Watch,
    ) -> Result<(Box<dyn Scratch>, Option<Run>)> {
        let (task, config) = (&evaluation.review.outline.task, &evaluation.settings.config);
        watch.tell(Progress::Step("Making a fresh checkout"));
        let scratch = self.worktrees.scratch(commit, config.worktrees_dir())?;
        scratch.include(changed)?;
        self.work_files.copy_into(scratch.path(), config)?;
        if let Some(hooks) = self.git_hooks.if_any(task, watch)? {
            hooks.after_checkout(scratch.path(), commit, None)?;
        }
        let failed_setup = self.commands.set_up(scratch.path(), config, watch)?;
        Ok((scratch, failed_setup))
    }

    fn run_in_fresh_checkout(
        &self,
        evaluation: &Evaluation,
        candidate: &Candidate,
        gates: Gates,
        watch: &Watch,
    ) -> Result<GateRun> {
        let (tree, head) = (&candidate.tree, &evaluation.mergeable().range.head);
        let commit = candidate.commit.as_ref().unwrap_or(head);
        let (scratch, failed_setup) =
            self.fresh_checkout(evaluation, commit, &candidate.changed, watch)?;
        let path = scratch.path();
        let run = || {
            self.run_commands(
                evaluation,
                &gates,
                (path, tree),
                failed_setup.as_ref(),
                watch,
            )
        };
        let (runs, edits) = self.work_files.track_generated(None, path, run)?;
        Ok(GateRun {
            gates,
            head: head.clone(),
            tree: candidate.tree.clone(),
            merged: candidate.commit.is_some(),
            fresh: true,
            runs,
            edits,
            set_aside: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// Runs the check on `tree` in `dir`, then `pre_accept` unless the check refuses.
    fn run_commands(
        &self,
        evaluation: &Evaluation,
        gates: &Gates,
        (dir, tree): (&Utf8Path, &ObjectId),
        failed_setup: Option<&Run>,
        watch: &Watch,
    ) -> Result<Runs> {
        let (facts, config) = (&evaluation.review.facts, &evaluation.settings.config);
        let run = |what, command: &str, timeout, runner: &Option<Runner>| match failed_setup {
            Some(setup) => Ok(Run {
                exit: Exit::NotStarted(format!("the setup command {}", setup.outcome())),
                ..setup.clone()
            }),
            None => self
                .commands
                .run(what, command, dir, timeout, runner.as_ref(), watch),
        };
        let mut runs = Runs::default();
        if let Some(command) = &gates.check {
            let timeout = config.accept_check_timeout();
            let check = || run("the accept check", command, timeout, &gates.check_runner);
            runs.check = Some(self.coverage.record(config, dir, tree, check)?);
            if !runs.passed() && !facts.lifts(Override::AllowBroken) {
                return Ok(runs);
            }
        }
        for command in &gates.pre_accept {
            let timeout = config.pre_accept_timeout();
            let run = run("pre_accept", command, timeout, &gates.runner)?;
            if !run.passed() {
                runs.failed_pre_accept = Some(run);
                break;
            }
        }
        Ok(runs)
    }
}

impl MergePreview {
    /// What an accept would check now. A merge that conflicts cannot be checked.
    pub(crate) fn check_key(&self, config: &Config) -> Option<CheckKey> {
        CheckKey::new(config, &self.merge.tree).filter(|_| self.merge.conflicts.is_empty())
    }
}
