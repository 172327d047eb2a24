//! Landing a prefix that has passed: a commit for each task, and one move of the target.

use super::batch::{Batch, Member};
use super::merging::Merged;
use crate::base::Result;
use crate::check::{CheckRecord, CheckRole};
use crate::diff::ObjectId;
use crate::ports::{Rows, ScanMode};
use crate::services::{BranchMove, LandingLock};
use crate::task::{Event, Landed, QueueEvent, QueueResult, Who};
use crate::usecases::accept::{Moved, left_behind};

impl Batch<'_> {
    /// Returns whether the batch is over. If not, its tasks must be evaluated again.
    pub fn land(&mut self, mut prefix: Vec<Merged>, landing: LandingLock) -> Result<bool> {
        let last = prefix.len() - 1;
        self.members.truncate(prefix.len());
        let ran = self.run_of(last, &prefix[last]);
        let record = ran.and_then(|ran| ran.record(CheckRole::Check));
        if let Some(ran) = ran {
            prefix[last]
                .evaluation
                .review
                .notes
                .extend_from_slice(&ran.notes);
            for merged in &mut prefix {
                let facts = &mut merged.evaluation.review.facts;
                ran.add_to(facts);
                facts.checked_head.clone_from(&facts.head);
            }
        }

        let mut pending = Vec::new();
        for (at, merged) in prefix.iter_mut().enumerate() {
            let Member {
                request,
                accept,
                hooks,
                ..
            } = &self.members[at];
            let unseen = hooks.add_to(&mut merged.evaluation, |it| accept.message(it))?;
            pending.extend(unseen.map(|merge| (at, merge)));
            if merged.evaluation.review.facts.failed_hook.is_some() {
                return self.refuse(request, &merged.evaluation).map(|()| true);
            }
        }
        if pending.is_empty() && prefix[0].evaluation.is_through_forge() {
            return self.merge_on_forge(prefix.remove(0), record, landing);
        }
        if pending.is_empty() {
            return self.move_target(prefix, record, landing);
        }
        drop(landing);
        for (at, merge) in pending {
            if !self.run_hooks(at, &prefix[at], merge)? {
                break;
            }
        }
        Ok(false)
    }

    fn move_target(
        &mut self,
        mut prefix: Vec<Merged>,
        check: Option<CheckRecord>,
        landing: LandingLock,
    ) -> Result<bool> {
        let queue = self.queue;
        queue.queue_worker.begin_step("Landing");
        let old = prefix[0].evaluation.mergeable().upstream.tip.clone();
        let target = prefix[0].evaluation.review.facts.target.clone();
        let (mut tip, mut events, mut verify) = (old.clone(), Vec::new(), Vec::new());
        let mut unfinished = Vec::new();
        let first = &prefix[0].evaluation;
        self.members[0].hooks.local_tip = first.remote.as_ref().map(|it| it.local.clone());
        for (member, merged) in self.members.iter().zip(&prefix) {
            let (evaluation, head) = (&merged.evaluation, &member.request.stored.head);
            let merged_into = &evaluation.mergeable().upstream.tip;
            let real =
                |parent: &ObjectId| if parent == merged_into { &tip } else { parent }.clone();
            let parents = Vec::from_iter(merged.parents.iter().map(real));
            let commit = member.accept.commit(evaluation, &member.hooks, &parents)?;
            let onto = std::mem::replace(&mut tip, commit.clone());
            let landed = Landed {
                commit,
                onto,
                style: evaluation.review.facts.style,
            };
            events.push(member.accept.events(evaluation, Some(landed)));
            let subtasks = queue.store.rows(Rows::SubtasksOf(&member.request.code))?;
            unfinished.push(left_behind(&evaluation.review.outline.task, &subtasks));
            verify.push((
                evaluation.review.outline.task.require_branch()?.clone(),
                head,
            ));
        }
        for (at, (member, recorded)) in self.members.iter().zip(&mut events).enumerate() {
            if let Some(check) = check.clone() {
                let check = CheckRecord {
                    head: member.request.stored.head.clone(),
                    batch_commit: (at + 1 < prefix.len()).then(|| tip.clone()),
                    ..check
                };
                recorded.events.insert(0, Event::Checked(check));
            }
        }
        // Merging many tasks takes a while, and so may signing.
        self.watch.proceed()?;
        if self.members.iter().any(|it| it.accept.confirm().is_err()) {
            return Ok(false);
        }
        let hooks = self.members[0].hooks.may_exist;
        let verify = Vec::from_iter(verify.iter().map(|(branch, head)| (branch, *head)));
        let to = BranchMove {
            branch: &target,
            old: &old,
            new: &tip,
            verify: Some(&verify),
            hooks,
        };
        let watch = queue.logged(self.watch, self.members.iter().map(|it| &it.request.code));
        let (accept, first) = (&self.members[0].accept, &mut prefix[0].evaluation);
        let moved = accept.move_target(&landing, first, to, events, &watch)?;
        drop(landing);
        match moved {
            Moved::Landed => self.memory.planner.landed(prefix.len()),
            // The next evaluation finds the target's new tip, or the task that has moved.
            Moved::NewTip | Moved::NewHead => {
                self.outruns += usize::from(moved == Moved::NewHead);
                return Ok(false);
            }
            Moved::Refused if prefix.len() == 1 => {
                return self
                    .refuse(self.members[0].request, &prefix[0].evaluation)
                    .map(|()| true);
            }
            Moved::Refused => {
                self.memory.planner.go_one_by_one();
                return Ok(true);
            }
        }

        // From here on an error is no task's result, since all have landed.
        let members = std::mem::take(&mut self.members);
        self.follow_subtasks(&members, &prefix[0], &old, &tip)?;
        let mut notes = (members[0].hooks).after_landing(&members[0].request.code, &watch);
        for ((member, merged), unfinished) in members.into_iter().zip(prefix).zip(unfinished) {
            let mut result =
                QueueResult::of(&merged.evaluation.review, &member.request.stored.head);
            result.notes.extend(notes.drain(..).chain(unfinished));
            // The evaluation has just hashed every file, so only later edits are left to find.
            self.finish(&member, result, ScanMode::Quick)?;
        }
        Ok(true)
    }

    /// Someone who queues subtasks and then their parent means the parent to land with them. That
    /// does not hold if they named the parent's commit, or approved files in the same command.
    pub fn follow_subtasks(
        &self,
        members: &[Member<'_>],
        first: &Merged,
        old: &ObjectId,
        new: &ObjectId,
    ) -> Result<()> {
        let Some(parent) = &first.evaluation.review.outline.task.parent else {
            return Ok(());
        };
        self.queue.log.record(parent, &Who::Lazy, |parent| {
            let follows = parent.queue.entry.as_ref().is_some_and(|entry| {
                let request = &entry.request;
                let is_ahead = |member: &Member<'_>| {
                    let subtask = &member.request.stored;
                    subtask.number < request.number && subtask.requester == request.requester
                };
                request.head == *old
                    && request.given_head.is_none()
                    && request.approve.is_empty()
                    && members.iter().all(is_ahead)
            });
            Ok(Vec::from_iter(follows.then(|| {
                Event::Queue(QueueEvent::SubtaskLanded(new.clone()))
            })))
        })?;
        Ok(())
    }

    /// Cleans up after a task that is accepted, and records its result.
    pub fn finish(
        &self,
        member: &Member<'_>,
        mut result: QueueResult,
        scan: ScanMode,
    ) -> Result<()> {
        let (queue, request) = (self.queue, member.request);
        let task = queue.log.load(&request.code)?;
        result.commit = task.landed().map(|landed| landed.commit.clone());
        result
            .notes
            .extend(queue.cleanup.clean_up(&request.code, scan));
        queue.leave(&request.code, request.stored.number, result)
    }
}
