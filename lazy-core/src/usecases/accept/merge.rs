//! Accepting a task: the gates, the check, the merge.

use std::collections::HashMap;

use super::acceptance::left_behind;
use super::{AcceptHooks, AcceptOptions, Acceptance, Accepts, Moved};
use crate::accept::{self, AcceptState, AcceptStep, Effect};
use crate::base::{BranchName, Result, TaskCode};
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Lock, NewCommit, Rows, ScanMode};
use crate::services::{
    BranchMove, Evaluation, GateRun, Gates, LandingLock, LockKey, Request, TaskEvents, Watch,
};
use crate::task::{Actor, End, Event, Landed, Outcome, Status, Who, optional_text, required_text};
use crate::view::{Outline, ProtectedFile};
use crate::wording::{self, CommitText, commit_message};

/// The state of one accept, from start to finish.
pub(crate) struct Accept<'a> {
    pub(super) accepts: &'a Accepts,
    pub(super) actor: &'a Actor,
    pub(super) code: &'a TaskCode,
    pub(super) options: &'a AcceptOptions,
    request: Request<'a>,
    pub(super) by: Who,
    subject: Option<String>,
    message: Option<String>,
    reason: Option<String>,
}

#[doc(hidden)]
impl Accepts {
    /// See [`Project::accept`](crate::Project::accept).
    pub(crate) fn accept(
        &self,
        actor: &Actor,
        task: &TaskCode,
        options: &AcceptOptions,
    ) -> Result<Acceptance> {
        let known = self.access.task(task)?;
        options.require_allowed(actor, &known)?;
        self.access.allow_code(actor, task)?;
        let accept = Accept::new(self, actor, self.access.who(actor)?, task, options)?;
        let _lock = self.access.lock_task(task, &options.watch)?;
        let subtasks = self.store.rows(Rows::SubtasksOf(task))?;
        let mut hooks = AcceptHooks::new(self)?;
        let mut notes = Vec::new();
        let mut acceptance = accept.run(&mut hooks, &mut notes)?.with_notes(notes);
        if acceptance.accepted {
            acceptance
                .notes
                .extend(hooks.after_landing(task, &options.watch));
            acceptance.notes.extend(left_behind(&known, &subtasks));
            // The accept has just hashed every file, so only later edits are left to find.
            acceptance
                .notes
                .extend(self.cleanup.clean_up(task, ScanMode::Quick));
        } else if (known.queue.entry.as_ref())
            .is_some_and(|it| known.status().is_open() || it.is_checking())
        {
            acceptance = acceptance.after_queue(&self.log.load(task)?, options.for_gates().head);
        }
        Ok(acceptance)
    }

    /// If the check has failed on a merge, adds the tasks that the merge has and the branch lacks.
    pub(crate) fn name_tasks_below(&self, evaluation: &mut Evaluation) -> Result<()> {
        let facts = &evaluation.review.facts;
        let merging = (evaluation.merging.as_ref())
            .filter(|_| facts.checked_merge && facts.failed_check().is_some());
        let Some(merging) = merging else {
            return Ok(());
        };
        let mut landings = HashMap::new();
        for row in self.store.rows(Rows::All)? {
            landings.extend(row.landed.map(|it| (it.commit, (row.code, it.onto))));
        }
        let (mut commit, mut tasks) = (merging.upstream.tip.clone(), Vec::new());
        while commit != merging.range.base
            && let Some((task, onto)) = landings.remove(&commit)
        {
            tasks.push(task);
            commit = onto;
        }
        evaluation.review.facts.tasks_below = tasks;
        Ok(())
    }

    /// Merges that must be checked again take turns, or they would outrun each other.
    pub(crate) fn take_turn(&self, target: &BranchName, watch: &Watch) -> Result<Box<dyn Lock>> {
        let waiting = "Waiting for another merge to be checked";
        self.locks.wait(LockKey::Target(target), waiting, watch)
    }
}

impl<'a> Accept<'a> {
    pub(crate) fn new(
        accepts: &'a Accepts,
        actor: &'a Actor,
        by: Who,
        code: &'a TaskCode,
        options: &'a AcceptOptions,
    ) -> Result<Self> {
        Ok(Self {
            accepts,
            actor,
            code,
            options,
            request: accepts.access.request(actor, code),
            by,
            subject: optional_text("subject", options.subject.as_deref())?,
            message: (options
                .message
                .as_deref()
                .map(|it| required_text("message", it)))
            .transpose()?,
            reason: optional_text("reason", options.reason.as_deref())?,
        })
    }

    /// Fails if the accept is no longer wanted. The caller holds the task's lock.
    pub(crate) fn confirm(&self) -> Result<()> {
        self.request.confirm()
    }

    fn run(&self, hooks: &mut AcceptHooks<'_>, notes: &mut Vec<String>) -> Result<Acceptance> {
        let (accepts, watch) = (self.accepts, &self.options.watch);
        if let Some(acceptance) = self.fetch_or_finish(notes)? {
            return Ok(acceptance);
        }
        let (mut gate_run, mut gate_runs, mut landings) = (None, 0, 0);
        let (mut turn, mut landing) = (None, None);
        let (target, checkouts) = (
            accepts.log.load(self.code)?.target,
            accepts.worktrees.list()?,
        );
        let config = (accepts
            .configs
            .settings_with(&checkouts, Some(&target), ScanMode::Quick)?)
        .config;
        // With nothing to run, the task is evaluated under the landing lock, so that no other
        // accept can move the target in between.
        if config.accept_check().is_none() && config.pre_accept().is_empty() {
            landing = Some(accepts.lander.lock(watch)?);
        }
        loop {
            let mut evaluation = self.evaluate(gate_run.as_ref())?;
            let unseen_by_hooks =
                hooks.add_to(&mut evaluation, |evaluation| self.message(evaluation))?;
            let facts = &evaluation.review.facts;
            let step = accept::next_step(AcceptState {
                passes: wording::decide(facts).passes(),
                target_busy: facts.busy.is_some(),
                holds_landing_lock: landing.is_some(),
                needs_gates: must_run_gates(&evaluation, gate_run.as_ref()),
                needs_hooks: unseen_by_hooks.is_some(),
                gate_runs,
                hook_runs: hooks.runs,
                landings,
            });
            match step {
                AcceptStep::Refuse | AcceptStep::GiveUp => {
                    evaluation.review.facts.outrun = step == AcceptStep::GiveUp;
                    accepts.name_tasks_below(&mut evaluation)?;
                    return Ok(Acceptance::refused(evaluation));
                }
                AcceptStep::RunGates => {
                    drop(landing.take());
                    // A missing git identity is better reported before a slow check than after it.
                    accepts.git.require_identity()?;
                    let ran = self.request.during(watch, |watch| {
                        let gates = Gates::of(&evaluation);
                        let ran = accepts.gate_runner.run(&evaluation, gates, watch)?;
                        if turn.is_none() && ran.passes(facts) {
                            turn = Some(accepts.take_turn(&facts.target, watch)?);
                        }
                        Ok(ran)
                    })?;
                    // The remote may have moved during the check.
                    if ran.passes(facts)
                        && let Some(acceptance) = self.fetch_or_finish(notes)?
                    {
                        return Ok(acceptance);
                    }
                    (gate_run, gate_runs) = (Some(ran), gate_runs + 1);
                }
                AcceptStep::RunHooks => {
                    drop(landing.take());
                    let merge = unseen_by_hooks.expect("the hooks run only on a pending merge");
                    self.request.during(watch, |watch| {
                        if hooks.run(&evaluation, merge, watch)? && turn.is_none() {
                            turn = Some(accepts.take_turn(&facts.target, watch)?);
                        }
                        Ok(())
                    })?;
                }
                AcceptStep::Lock => {}
                AcceptStep::Land => {
                    watch.proceed()?;
                    self.request.confirm()?;
                    let lock = landing.as_ref().expect("a task lands only under the lock");
                    hooks.local_tip = evaluation.remote.as_ref().map(|it| it.local.clone());
                    match self.land(evaluation, hooks, lock)? {
                        Some(acceptance) => return Ok(acceptance),
                        None => landings += 1,
                    }
                }
            }
            if landing.is_none() {
                landing = Some(accepts.lander.lock(watch)?);
            }
        }
    }

    /// Fetches. Returns the result if that shows that an interrupted accept of the task has landed.
    fn fetch_or_finish(&self, notes: &mut Vec<String>) -> Result<Option<Acceptance>> {
        let found = self.fetch(&self.options.watch)?;
        if found.is_empty() {
            return Ok(None);
        }
        notes.extend(found);
        let task = self.accepts.log.load(self.code)?;
        Ok((task.status() == Status::Accepted).then(|| Acceptance {
            commit: task.landed().map(|landed| landed.commit.clone()),
            task: self.code.clone(),
            accepted: true,
            verdict: wording::Verdict::default(),
            notes: Vec::new(),
        }))
    }

    /// The facts as they are now, with the options and the last run of the gates.
    fn evaluate(&self, gate_run: Option<&GateRun>) -> Result<Evaluation> {
        let task = self.accepts.log.load(self.code)?;
        let mut evaluation = self.evaluate_onto(task, None, None, ScanMode::Exact)?;
        if let Some(ran) = gate_run {
            ran.add_to(&mut evaluation.review.facts);
            evaluation.review.notes.extend(ran.notes.iter().cloned());
        }
        Ok(evaluation)
    }

    /// The facts of `outline`, with the options. `head` replaces the commit that they name.
    pub(crate) fn evaluate_outline(
        &self,
        outline: Outline,
        head: Option<&ObjectId>,
        scan: ScanMode,
    ) -> Result<Evaluation> {
        let mut options = self.options.for_gates();
        options.head = head.map(ObjectId::as_str).or(options.head);
        let mut evaluation =
            (self.accepts.evaluator).evaluate_with(self.actor, outline, scan, &options)?;
        if let Some(merging) = &evaluation.merging
            && evaluation.review.facts.style == MergeStyle::Squash
        {
            evaluation.squashed = self.accepts.merges.squash_trailers(merging)?;
        }
        Ok(evaluation)
    }

    /// What to record once the task has landed.
    pub(crate) fn events(&self, evaluation: &Evaluation, landed: Option<Landed>) -> TaskEvents {
        let overrides = evaluation.review.facts.overrides_used();
        let end = End {
            outcome: Outcome::Accepted { landed, overrides },
            range: Some(evaluation.mergeable().range.clone()),
            reason: self.reason.clone(),
        };
        let approvals = self.approved_now(evaluation).map(ProtectedFile::approval);
        TaskEvents {
            task: self.code.clone(),
            by: self.by.clone(),
            events: approvals.chain([Event::Ended(end)]).collect(),
        }
    }

    /// Writes the commit that lands the task, and keeps it from `git gc`.
    pub(crate) fn commit(
        &self,
        evaluation: &Evaluation,
        hooks: &AcceptHooks<'_>,
        parents: &[ObjectId],
    ) -> Result<ObjectId> {
        let (task, merging) = (&evaluation.review.outline.task, evaluation.mergeable());
        let commit = NewCommit {
            tree: &merging.preview.merge.tree,
            parents,
            message: &hooks.edited(self.message(evaluation)),
            published: true,
        };
        // An agent that accepts its subtask commits to its own branch.
        let must_sign = matches!(self.by, Who::Person(_)) || task.parent.is_none();
        let commit = self.accepts.lander.commit_merge(commit, must_sign)?;
        self.accepts
            .git
            .keep(&task.code, &[&merging.range.head, &commit])?;
        Ok(commit)
    }

    fn approved_now<'j>(
        &self,
        evaluation: &'j Evaluation,
    ) -> impl Iterator<Item = &'j ProtectedFile> {
        let review = &evaluation.review;
        let named = self.options.approve.iter();
        named.filter_map(|written| {
            ProtectedFile::find(&review.protected, &review.outline.spellings(written))
        })
    }

    /// `None` if a branch moved at the last moment, so the task must be evaluated again.
    fn land(
        &self,
        mut evaluation: Evaluation,
        hooks: &AcceptHooks<'_>,
        lock: &LandingLock,
    ) -> Result<Option<Acceptance>> {
        let (accepts, watch) = (self.accepts, &self.options.watch);
        let (task, facts) = (&evaluation.review.outline.task, &evaluation.review.facts);
        let merging = evaluation.mergeable();
        let (tip, head) = (merging.upstream.tip.clone(), merging.range.head.clone());
        let moved = if facts.effect == Effect::AlreadyLanded {
            self.land_nothing(lock, &mut evaluation, watch)?
        } else if evaluation.is_through_forge() {
            self.merge_on_forge(lock, &mut evaluation, hooks, None, watch)?
        } else {
            let merge = (accepts.merges).merged_tree(&merging.upstream, &head, &merging.preview)?;
            if merge != merging.preview.merge {
                (accepts.merges).replace_preview(&merging.upstream, &merging.range)?;
                return Ok(None);
            }
            let parents = accepts.merges.landing_parents(merging, facts.style)?;
            let commit = self.commit(&evaluation, hooks, &parents)?;
            let landed = Landed {
                commit: commit.clone(),
                onto: tip.clone(),
                style: facts.style,
            };
            let events = self.events(&evaluation, Some(landed));
            let (target, branch) = (task.target.clone(), task.require_branch()?.clone());
            let to = BranchMove {
                branch: &target,
                old: &tip,
                new: &commit,
                verify: Some(&[(&branch, &head)]),
                hooks: hooks.may_exist,
            };
            self.move_target(lock, &mut evaluation, to, vec![events], watch)?
        };
        Ok(match moved {
            Moved::NewTip | Moved::NewHead => None,
            Moved::Refused => Some(Acceptance::refused(evaluation)),
            Moved::Landed => Some(Acceptance {
                task: self.code.clone(),
                accepted: true,
                commit: (accepts.log.load(self.code)?.landed()).map(|it| it.commit.clone()),
                verdict: wording::decide(&evaluation.review.facts),
                notes: evaluation.review.notes,
            }),
        })
    }

    pub(crate) fn message(&self, evaluation: &Evaluation) -> String {
        let review = &evaluation.review;
        let overridden = review.facts.failed_check().map(|(run, _)| run);
        commit_message(
            &review.outline.task,
            CommitText {
                subject: self.subject.as_deref(),
                message: self.message.as_deref(),
                reason: self.reason.as_deref(),
                squashed: &evaluation.squashed,
            },
            overridden,
            &self.by,
            &review.signers(),
        )
    }
}

/// Whether any gate has not yet run on the tree to check. `lazy.toml` may have changed since the
/// last run, for example if another task landed a change to it.
fn must_run_gates(evaluation: &Evaluation, gate_run: Option<&GateRun>) -> bool {
    let gates = Gates::of(evaluation);
    let merged = evaluation
        .merging
        .as_ref()
        .map(|merging| &merging.preview.merge.tree);
    let outdated = |ran: &GateRun| ran.gates != gates || Some(&ran.tree) != merged;
    !gates.is_empty()
        && evaluation.review.facts.effect == Effect::Changes
        && gate_run.is_none_or(outdated)
}
