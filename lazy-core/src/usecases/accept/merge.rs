//! Accepting a task: the gates, the check, the merge.

use super::acceptance::left_behind;
use super::{AcceptHooks, AcceptOptions, Acceptance, Accepts};
use crate::accept::{self, AcceptState, AcceptStep, Effect};
use crate::base::{BranchName, Result, TaskCode, text};
use crate::config::CheckIn;
use crate::ports::{Advanced, Lock, NewCommit, Rows, ScanMode};
use crate::services::{
    BranchMove, Evaluation, GateRun, Gates, LandingLock, LockKey, Request, TaskEvents, Watch,
};
use crate::task::{Action, Actor, Denied, End, Event, Landed, Outcome, Who, optional_text};
use crate::view::ProtectedFile;
use crate::wording::{self, commit_message};

/// The state of one accept, from start to finish.
struct Accept<'a> {
    accepts: &'a Accepts,
    actor: &'a Actor,
    code: &'a TaskCode,
    options: &'a AcceptOptions,
    request: Request<'a>,
    by: Who,
    subject: Option<String>,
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
        actor.may(Action::End, Some(&known))?;
        if !options.approve.is_empty() {
            actor.may(Action::Decide, Some(&known))?;
        }
        if *actor != Actor::Owner
            && (!options.overrides.is_empty() || options.check_in == Some(CheckIn::Worktree))
        {
            return Err(Denied::Override.into());
        }
        let subject = optional_text("subject", options.subject.as_deref())?;
        let reason = optional_text("reason", options.reason.as_deref())?;
        let _lock = self.access.lock_task(task, &options.watch)?;
        let subtasks = self.store.rows(Rows::SubtasksOf(task))?;
        let mut hooks = AcceptHooks::new(self)?;
        let mut acceptance = Accept {
            accepts: self,
            actor,
            code: task,
            options,
            request: self.access.request(actor, task),
            by: self.access.who(actor)?,
            subject,
            reason,
        }
        .run(&mut hooks)?;
        if acceptance.accepted {
            acceptance
                .notes
                .extend(hooks.after_landing(task, &options.watch));
            acceptance.notes.extend(left_behind(&known, &subtasks));
            // The accept has just hashed every file, so only later edits are left to find.
            acceptance
                .notes
                .extend(self.cleanup.clean_up(task, ScanMode::Quick));
        }
        Ok(acceptance)
    }
}

impl Accept<'_> {
    fn run(&self, hooks: &mut AcceptHooks<'_>) -> Result<Acceptance> {
        let (accepts, watch) = (self.accepts, &self.options.watch);
        let (mut gate_run, mut gate_runs, mut landings) = (None, 0, 0);
        let (mut queue, mut landing) = (None, None);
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
                    return Ok(Acceptance::refused(evaluation));
                }
                AcceptStep::RunGates => {
                    drop(landing.take());
                    // A missing git identity is better reported before a slow check than after it.
                    accepts.git.require_identity()?;
                    let ran = self.request.during(watch, |watch| {
                        let gates = Gates::of(&evaluation);
                        let ran = accepts.gate_runner.run(&evaluation, gates, watch)?;
                        if queue.is_none() && ran.passes(facts) {
                            queue = Some(self.join_queue(&facts.target, watch)?);
                        }
                        Ok(ran)
                    })?;
                    (gate_run, gate_runs) = (Some(ran), gate_runs + 1);
                }
                AcceptStep::RunHooks => {
                    drop(landing.take());
                    let merge = unseen_by_hooks.expect("the hooks run only on a pending merge");
                    self.request.during(watch, |watch| {
                        if hooks.run(&evaluation, merge, watch)? && queue.is_none() {
                            queue = Some(self.join_queue(&facts.target, watch)?);
                        }
                        Ok(())
                    })?;
                }
                AcceptStep::Lock => {}
                AcceptStep::Land => {
                    watch.proceed()?;
                    self.request.confirm()?;
                    let lock = landing.as_ref().expect("a task lands only under the lock");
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

    /// Merges that must be checked again take turns. Otherwise each would keep invalidating the
    /// other's check.
    fn join_queue(&self, target: &BranchName, watch: &Watch) -> Result<Box<dyn Lock>> {
        let waiting = "Waiting for another merge to be checked";
        self.accepts
            .locks
            .wait(LockKey::Queue(target), waiting, watch)
    }

    /// The facts as they are now, with the options and the last run of the gates.
    fn evaluate(&self, gate_run: Option<&GateRun>) -> Result<Evaluation> {
        let (accepts, options) = (self.accepts, self.options);
        let outline = accepts
            .changes
            .outline_of(accepts.log.load(self.code)?, None)?;
        let options = options.for_gates();
        let mut evaluation =
            (accepts.evaluator).evaluate_with(self.actor, outline, ScanMode::Exact, &options)?;
        if let Some(ran) = gate_run {
            ran.add_to(&mut evaluation.review.facts);
            evaluation.review.notes.extend(ran.notes.iter().cloned());
        }
        Ok(evaluation)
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
        let (accepts, review) = (self.accepts, &evaluation.review);
        let (task, facts) = (&review.outline.task, &review.facts);
        let merging = evaluation
            .merging
            .as_ref()
            .expect("a task that passes can be merged");
        let (tip, head) = (&merging.upstream.tip, &merging.range.head);
        let events = |landed| {
            let outcome = Outcome::Accepted {
                landed,
                overrides: facts.overrides_used(),
            };
            let end = End {
                outcome,
                range: Some(merging.range.clone()),
                reason: self.reason.clone(),
            };
            let events = self
                .approved_now(&evaluation)
                .map(ProtectedFile::approval)
                .chain([Event::Ended(end)]);
            TaskEvents {
                task: task.code.clone(),
                by: self.by.clone(),
                events: events.collect(),
            }
        };
        let mut notes = review.notes.clone();
        let commit = if facts.effect == Effect::AlreadyLanded {
            accepts.git.keep(&task.code, &[head])?;
            accepts.lander.record(None, &events(None))?;
            None
        } else {
            let merge = accepts
                .merges
                .merged_tree(&merging.upstream, head, &merging.preview)?;
            if merge != merging.preview.merge {
                accepts
                    .merges
                    .replace_preview(&merging.upstream, &merging.range)?;
                return Ok(None);
            }
            let parents = accepts.merges.landing_parents(merging, facts.style)?;
            let message = hooks.edited(self.message(&evaluation));
            let commit = NewCommit {
                tree: &merge.tree,
                parents: &parents,
                message: &message,
                published: true,
            };
            // An agent that accepts its subtask commits to its own branch.
            let must_sign = matches!(self.by, Who::Person(_)) || task.parent.is_none();
            let commit = accepts.lander.commit_merge(commit, must_sign)?;
            accepts.git.keep(&task.code, &[head, &commit])?;
            let events = events(Some(Landed {
                commit: commit.clone(),
                onto: tip.clone(),
                style: facts.style,
            }));
            let to = BranchMove {
                branch: &task.target,
                old: tip,
                new: &commit,
                verify: Some((task.require_branch()?, head)),
                hooks: hooks.may_exist,
            };
            match accepts.lander.advance(lock, to, vec![events])? {
                Advanced::Landed {
                    checkout: Some(checkout),
                    stale_submodules,
                } if !stale_submodules.is_empty() => {
                    notes.push(format!(
                        "The merge changed submodule commits ({}), but their checkouts were not \
                         updated. Before your next commit, run `git -C {} submodule update`.",
                        text::list(&stale_submodules, 5),
                        text::shell_quote(checkout.as_str()),
                    ));
                }
                Advanced::Landed { .. } => {}
                Advanced::BranchMoved | Advanced::VerifyFailed => return Ok(None),
                Advanced::Busy(busy) => {
                    evaluation.review.facts.busy = Some(busy);
                    return Ok(Some(Acceptance::refused(evaluation)));
                }
            }
            Some(commit)
        };
        Ok(Some(Acceptance {
            task: task.code.clone(),
            accepted: true,
            commit,
            verdict: wording::decide(facts),
            notes,
        }))
    }

    fn message(&self, evaluation: &Evaluation) -> String {
        let review = &evaluation.review;
        let overridden = review.facts.failed_check().map(|(run, _)| run);
        commit_message(
            &review.outline.task,
            self.subject.as_deref(),
            self.reason.as_deref(),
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
