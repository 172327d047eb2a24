//! Putting tasks into the queue, and taking them out.

use super::{Queue, QueueError};
use crate::accept::Effect;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::services::{Evaluation, Watch};
use crate::task::{Action, Actor, CiState, Event, QueueEvent, QueueRequest, QueueResult, Who};
use crate::usecases::accept::Accept;
use crate::usecases::{AcceptOptions, Acceptance};
use crate::wording::Verdict;

impl Queue {
    /// Judges every gate but the check, and queues the task at its present head if the verdict
    /// [passes](Verdict::passes). It returns without waiting for the check.
    pub fn add(&self, actor: &Actor, task: &TaskCode, options: &AcceptOptions) -> Result<Verdict> {
        let added = self
            .add_all(actor, &[(task.clone(), options.clone())])?
            .remove(0)?;
        Ok(added.verdict().clone())
    }

    /// Like [`Self::add`] for each task, in order. The worker starts once all are queued, so that
    /// they share a batch.
    #[doc(hidden)]
    pub fn add_all(
        &self,
        actor: &Actor,
        tasks: &[(TaskCode, AcceptOptions)],
    ) -> Result<Vec<Result<Acceptance>>> {
        self.git.require_identity()?;
        let by = self.access.who(actor)?;
        let evaluate = |tasks: &[(TaskCode, AcceptOptions)]| {
            let evaluated = tasks
                .iter()
                .map(|(code, options)| self.evaluate(actor, &by, code, options));
            Vec::from_iter(evaluated)
        };
        let (first, second) = tasks.split_at(tasks.len().div_ceil(2));
        let (first, second) = self.host.both(|| evaluate(first), || evaluate(second));
        let evaluated = first.into_iter().chain(second).zip(tasks);
        let added = evaluated
            .map(|(evaluation, (_, options))| self.record(actor, &by, evaluation?, options));
        let added = Vec::from_iter(added);
        self.resume()?;
        Ok(added)
    }

    fn evaluate(
        &self,
        actor: &Actor,
        by: &Who,
        code: &TaskCode,
        options: &AcceptOptions,
    ) -> Result<Evaluation> {
        options.require_allowed(actor, &self.access.task(code)?)?;
        self.access.allow_code(actor, code)?;
        let accept = Accept::new(&self.accepts, actor, by.clone(), code, options)?;
        // The worker hashes every file before the task lands.
        let evaluate = || -> Result<Evaluation> {
            let mut it = accept.evaluate_onto(self.log.load(code)?, None, None, ScanMode::Quick)?;
            if let Some(pull) = &mut it.review.facts.pull_request {
                pull.is_for_queue = true;
            }
            Ok(it)
        };
        let mut evaluation = evaluate()?;
        if evaluation.review.facts.pull_request.is_some() && actor.person_id().is_some() {
            accept.refresh_pull(options.watch())?;
            evaluation = evaluate()?;
        }
        // The worker fetches too, so a fetch is needed here only before a refusal.
        let facts = &evaluation.review.facts;
        let pull = (facts.pull_request.as_ref()).filter(|it| it.pull.state.is_open());
        if facts.push_refused.is_some() || pull.is_some_and(|it| it.refusal.is_some()) {
            accept.fetch(options.watch())?;
            evaluation = evaluate()?;
        }
        if evaluation.review.facts.busy.is_none() {
            return Ok(evaluation);
        }
        // What looks like edits in the target's checkout may be a landing's files on their way in.
        let _landing = self.lander.lock(options.watch())?;
        evaluate()
    }

    fn record(
        &self,
        actor: &Actor,
        by: &Who,
        mut evaluation: Evaluation,
        options: &AcceptOptions,
    ) -> Result<Acceptance> {
        options.watch().proceed()?;
        let task = evaluation.review.outline.task.clone();
        let facts = &mut evaluation.review.facts;
        if facts.effect == Effect::Nothing {
            // All of a parent's work may be in subtasks that are ahead of it in the queue.
            let entries = self.entries()?;
            if (entries.iter()).any(|entry| entry.row.parent.as_ref() == Some(&task.code)) {
                facts.effect = Effect::Changes;
            }
        }
        if facts
            .pull_request
            .as_ref()
            .is_some_and(|it| it.pull.ci == CiState::Pending)
        {
            let note = "CI has not finished. A queued task waits for it.";
            evaluation.review.notes.push(note.into());
        }
        let head = evaluation.review.outline.branch_tip.clone();
        let judged = Acceptance::refused(evaluation);
        let Some(head) = head.filter(|_| judged.verdict().passes()) else {
            return Ok(judged);
        };
        self.branches.see_head(&task, &head)?;
        let mut replaced = None;
        self.log.record(&task.code, by, |now| {
            now.require_open()?;
            if now.target != task.target {
                return Err(QueueError::Retargeted(task.code.clone()).into());
            }
            let request = options.to_request(actor, &head, self.store.revision()?);
            // Asking again for the same keeps the task's place, and the check that is running.
            let is_same = now.queue.entry.as_ref().is_some_and(|entry| {
                QueueRequest {
                    number: request.number,
                    ..entry.request.clone()
                } == request
            });
            replaced = now.queue.entry.clone().filter(|_| !is_same);
            Ok(Vec::from_iter(
                (!is_same).then(|| Event::Queue(QueueEvent::Added(request.into()))),
            ))
        })?;
        Ok(judged.with_notes(replaced.map(|entry| replaced_note(&task.code, &entry.request))))
    }

    /// Takes a task out of the queue, even during its check. Once this has returned, the queue will
    /// not land it.
    pub fn cancel(&self, actor: &Actor, task: &TaskCode) -> Result<()> {
        self.cancel_all(actor, std::slice::from_ref(task))?
            .remove(0)
    }

    /// Like [`Self::cancel`] for each task. None of them lands while the others are taken out.
    #[doc(hidden)]
    pub fn cancel_all(&self, actor: &Actor, tasks: &[TaskCode]) -> Result<Vec<Result<()>>> {
        for task in tasks {
            self.access.task_for(actor, Action::End, task)?;
        }
        let by = self.access.who(actor)?;
        // The worker looks at its entries for the last time under this lock.
        let _landing = self.lander.lock(&Watch::default())?;
        Ok(tasks.iter().map(|task| self.take_out(task, &by)).collect())
    }

    fn take_out(&self, task: &TaskCode, by: &Who) -> Result<()> {
        self.log.record(task, by, |now| {
            now.require_open()?;
            let entry = now.queue.entry.as_ref();
            let head = &entry
                .ok_or_else(|| QueueError::NotQueued(task.clone()))?
                .request
                .head;
            let result =
                QueueResult::cancelled(task, head, &format!("was taken out of the queue by {by}"));
            Ok(vec![Event::Queue(QueueEvent::Left(result.into()))])
        })?;
        Ok(())
    }
}

fn replaced_note(task: &TaskCode, earlier: &QueueRequest) -> String {
    let mut flags = AcceptOptions::from_request(earlier).flags();
    flags.extend(
        earlier
            .overrides
            .iter()
            .map(|given| given.flag().to_owned()),
    );
    let options = match flags.is_empty() {
        true => "no options".into(),
        false => format!("`{}`", flags.join(" ")),
    };
    format!(
        "Task {task} was already in the queue, with {options}. This request replaces that one, and goes to the end of the queue."
    )
}
