//! One batch: it is merged and checked until some of it lands, or its first task is refused.

use super::Queue;
use super::merging::Merged;
use super::standing::Standing;
use super::target::Target;
use super::worker::Memory;
use crate::accept::{ATTEMPTS, BatchStep, batch_step};
use crate::base::{Error, Result, TaskCode};
use crate::check::CheckRole;
use crate::ports::{Lock, NewCommit, ScanMode};
use crate::services::{Candidate, Evaluation, GateRun, Gates, PendingMerge, Watch};
use crate::task::{Actor, QueueRequest, QueueResult, Who};
use crate::usecases::AcceptOptions;
use crate::usecases::accept::{Accept, AcceptHooks};
use crate::view::QueueEntry;

/// A queued accept, in the form that [`Accept`] borrows.
pub(super) struct Request {
    pub code: TaskCode,
    pub stored: QueueRequest,
    pub actor: Actor,
    by: Who,
    options: AcceptOptions,
}

impl Request {
    pub fn accept<'a>(&'a self, queue: &'a Queue) -> Result<Accept<'a>> {
        let by = self.by.clone();
        Accept::new(&queue.accepts, &self.actor, by, &self.code, &self.options)
    }

    pub fn of(QueueEntry { row, in_queue }: &QueueEntry) -> Self {
        Self {
            code: row.code.clone(),
            stored: in_queue.request.clone(),
            actor: in_queue.request.requester.actor(),
            by: in_queue.by.clone(),
            options: AcceptOptions::from_request(&in_queue.request),
        }
    }
}

/// A task of a batch. Dropping it frees the task for other commands.
pub(super) struct Member<'a> {
    pub request: &'a Request,
    pub accept: Accept<'a>,
    pub hooks: AcceptHooks<'a>,
    _lock: Box<dyn Lock>,
}

pub(super) struct Batch<'a> {
    pub queue: &'a Queue,
    pub memory: &'a mut Memory,
    pub watch: &'a Watch,
    pub members: Vec<Member<'a>>,
    /// How often the target or a task's branch has moved under the batch.
    pub outruns: usize,
    /// How the tasks' worktrees are compared with their heads. Only a landing needs every file hashed.
    pub scan: ScanMode,
    /// Held once the batch has passed, so that plain accepts on its target take turns with it.
    turn: Option<Box<dyn Lock>>,
}

impl<'a> Batch<'a> {
    /// An error means that the worker must stop. Any other becomes the result of the tasks it hit.
    pub fn run(
        queue: &'a Queue,
        requests: &'a [Request],
        locks: Vec<Box<dyn Lock>>,
        memory: &'a mut Memory,
        watch: &'a Watch,
    ) -> Result<()> {
        let mut batch = Self {
            queue,
            memory,
            watch,
            members: Vec::new(),
            outruns: 0,
            scan: ScanMode::Quick,
            turn: None,
        };
        for (request, _lock) in requests.iter().zip(locks) {
            let accept = request.accept(queue);
            match accept.and_then(|accept| Ok((accept, AcceptHooks::new(&queue.accepts)?))) {
                Ok((accept, hooks)) => batch.members.push(Member {
                    request,
                    accept,
                    hooks,
                    _lock,
                }),
                Err(error) => batch.fail(request, &error)?,
            }
        }
        batch.follow_steps().or_else(|error| {
            (batch.members.iter()).try_for_each(|member| batch.fail(member.request, &error))
        })
    }

    /// Each step starts from a new evaluation of every task, made under the landing lock.
    fn follow_steps(&mut self) -> Result<()> {
        let (mut last_tip, mut must_fetch) = (None, true);
        // One push covers the whole batch, so all must have asked for the same.
        let push = self.members.first().map(|it| it.request.stored.push);
        let same = (self.members.iter()).take_while(|it| Some(it.request.stored.push) == push);
        self.members.truncate(same.count());
        loop {
            self.watch.proceed()?;
            if std::mem::take(&mut must_fetch) {
                self.fetch()?;
            }
            let landing = self.queue.lander.lock(self.watch)?;
            let mut merged = self.merge(&landing)?;
            let Some(first) = merged.first_mut() else {
                return Ok(());
            };
            let tip = &first.evaluation.mergeable().upstream.tip;
            self.outruns += usize::from(
                last_tip
                    .replace(tip.clone())
                    .is_some_and(|last| last != *tip),
            );
            if self.outruns >= ATTEMPTS {
                first.evaluation.review.facts.outrun = true;
                return self.refuse(self.members[0].request, &first.evaluation);
            }
            let passed = Vec::from_iter((0..merged.len()).map(|at| self.passed(at, &merged[at])));
            match batch_step(&passed) {
                BatchStep::Check(len) => {
                    drop(landing);
                    self.check(&merged[..len])?;
                    must_fetch = true;
                }
                BatchStep::RefuseFirst => match self.target(&merged[0])? {
                    Target::MustCheck(key) => {
                        drop(landing);
                        self.check_target(&merged[0], key)?;
                    }
                    known => return self.refuse_first(merged.remove(0), &known),
                },
                BatchStep::Land(_) if self.scan == ScanMode::Quick => self.scan = ScanMode::Exact,
                BatchStep::Land(len) => {
                    merged.truncate(len);
                    if self.land(merged, landing)? {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Fetches the branch that the batch is to land on, if that is a remote's.
    fn fetch(&mut self) -> Result<()> {
        let Some(first) = self.members.first() else {
            return Ok(());
        };
        let watch = self.queue.logged(self.watch, [&first.request.code]);
        match first.accept.fetch(&watch) {
            Err(error) if !self.waits_through(&error)? => return Err(error),
            Err(_) => self.members.clear(),
            Ok(_) => {}
        }
        Ok(())
    }

    /// The run of today's gates on exactly the tree of the prefix that ends with the member `at`.
    pub fn run_of(&self, at: usize, merged: &Merged) -> Option<&GateRun> {
        let ran = self
            .memory
            .runs
            .get(&self.members[at].request.stored.number)?;
        (ran.tree == *merged.tree() && ran.gates == Gates::of(&merged.evaluation)).then_some(ran)
    }

    fn passed(&self, at: usize, merged: &Merged) -> Option<bool> {
        match Gates::of(&merged.evaluation).is_empty() {
            true => Some(true),
            false => Some(
                self.run_of(at, merged)?
                    .passes(&merged.evaluation.review.facts),
            ),
        }
    }

    /// Runs the gates where a plain accept of the prefix's last task would run them, once the others
    /// have landed. That task's worktree has the ignored files that the check may need.
    fn check(&mut self, prefix: &[Merged]) -> Result<()> {
        let (queue, at) = (self.queue, prefix.len() - 1);
        let (request, evaluation) = (self.members[at].request, &prefix[at].evaluation);
        let (members, turn) = (&self.members, &mut self.turn);
        let watch = queue.logged(self.watch, members[..=at].iter().map(|it| &it.request.code));
        let stands = Standing::of(queue, members);
        let ran = queue.access.during(
            &watch,
            || stands.confirm(),
            |watch| {
                let candidate = queue.candidate(prefix)?;
                let ran = (queue.gate_runner).run_on(
                    evaluation,
                    &candidate,
                    Gates::of(evaluation),
                    watch,
                )?;
                let facts = &evaluation.review.facts;
                if turn.is_none() && ran.passes(facts) {
                    *turn = Some(queue.accepts.take_turn(&facts.target, watch)?);
                }
                Ok(ran)
            },
        );
        match ran {
            Ok(ran) => {
                // Any of the tasks may make the check edit files, and each run would dirty a worktree.
                if at > 0 && !ran.edits.is_empty() {
                    self.memory.planner.go_one_by_one();
                    self.members.truncate(1);
                }
                if ran.runs.passed() {
                    self.scan = ScanMode::Exact;
                }
                self.memory.runs.insert(request.stored.number, ran);
                Ok(())
            }
            Err(error) => self.handle_error(at, &error),
        }
    }

    /// Runs the hooks that the member `at` has yet to pass, and returns whether it passed them.
    pub fn run_hooks(&mut self, at: usize, merged: &Merged, merge: PendingMerge) -> Result<bool> {
        let (queue, turn) = (self.queue, &mut self.turn);
        let member = &mut self.members[at];
        let (watch, hooks) = (
            queue.logged(self.watch, [&member.request.code]),
            &mut member.hooks,
        );
        let stands = Standing {
            queue,
            members: vec![(member.request, &member.accept)],
        };
        let passed = queue.access.during(
            &watch,
            || stands.confirm(),
            |watch| {
                let passed = hooks.run(&merged.evaluation, merge, watch)?;
                if passed && turn.is_none() {
                    *turn = Some(
                        queue
                            .accepts
                            .take_turn(&merged.evaluation.review.facts.target, watch)?,
                    );
                }
                Ok(passed)
            },
        );
        passed.or_else(|error| self.handle_error(at, &error).map(|()| false))
    }

    /// After an interruption, the next evaluation finds the task that caused it.
    pub fn handle_error(&mut self, at: usize, error: &Error) -> Result<()> {
        if error.code() != "interrupted" {
            let member = self.members.remove(at);
            self.fail(member.request, error)?;
        }
        Ok(())
    }

    fn refuse_first(&mut self, mut first: Merged, target: &Target) -> Result<()> {
        let request = self.members[0].request;
        let ran = self
            .run_of(0, &first)
            .expect("a task is refused only for a run that failed");
        self.queue
            .gate_runner
            .record(&request.code, CheckRole::Check, ran)?;
        ran.add_to(&mut first.evaluation.review.facts);
        first.evaluation.review.notes.extend_from_slice(&ran.notes);
        first.evaluation.review.facts.target_fails = matches!(target, Target::Fails);
        self.queue.accepts.name_tasks_below(&mut first.evaluation)?;
        self.memory.planner.refused();
        self.refuse(request, &first.evaluation)
    }

    pub fn refuse(&self, request: &Request, evaluation: &Evaluation) -> Result<()> {
        let mut result = QueueResult::of(&evaluation.review, &request.stored.head);
        result.notes.extend(evaluation.pull_first_note());
        self.queue
            .leave(&request.code, request.stored.number, result)
    }

    /// A worker that is being stopped leaves its tasks in the queue.
    pub fn fail(&self, request: &Request, error: &Error) -> Result<()> {
        self.watch.proceed()?;
        let result = QueueResult::of_error(error, &request.code, &request.stored.head);
        self.queue
            .leave(&request.code, request.stored.number, result)
    }
}

impl Queue {
    /// The tree of a prefix, to check out in the worktree of its last task.
    fn candidate(&self, prefix: &[Merged]) -> Result<Candidate> {
        let last = &prefix[prefix.len() - 1];
        if prefix.len() == 1 {
            return self.gate_runner.merge_to_check(&last.evaluation);
        }
        // The task's head is no parent of it, so a commit that someone makes there during the check
        // cannot bring the other tasks onto its branch.
        let commit = self.git.commit(NewCommit {
            tree: last.tree(),
            parents: std::slice::from_ref(&prefix[0].evaluation.mergeable().upstream.tip),
            message: "Merge the tasks in the queue",
            published: false,
        })?;
        Ok(Candidate {
            tree: last.tree().clone(),
            commit: Some(commit),
            changed: prefix
                .iter()
                .flat_map(|it| it.evaluation.changed_paths())
                .collect(),
        })
    }
}
