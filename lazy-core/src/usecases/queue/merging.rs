//! Merging the tasks of a batch one on top of the other, with every gate but the check judged for
//! each as it would be once those before it have landed.

use super::QueueError;
use super::batch::{Batch, Member};
use crate::accept::{ATTEMPTS, CONFIG_FILE, Effect};
use crate::base::Result;
use crate::diff::ObjectId;
use crate::ports::{NewCommit, ScanMode};
use crate::services::{Evaluation, Gates, LandingLock};
use crate::task::{QueueOutcome, QueueResult, Status, Task};
use crate::usecases::accept::Moved;
use crate::wording;

/// A task is taken out once this many workers have died with it, since it may be what kills them.
const MOST_DEAD_WORKERS: usize = 3;

/// A task on top of those before it in the batch.
pub(super) struct Merged {
    pub evaluation: Evaluation,
    pub parents: Vec<ObjectId>,
    /// Stands in for the commit that will land, which is signed and gets its message from the hooks.
    pub temporary: ObjectId,
}

impl Merged {
    pub fn tree(&self) -> &ObjectId {
        &self.evaluation.mergeable().preview.merge.tree
    }

    /// Whether the tasks after it must be judged by another `lazy.toml`.
    fn changes_config(&self) -> bool {
        let paths = self.evaluation.changed_paths();
        (paths.iter()).any(|path| path.as_bytes().eq_ignore_ascii_case(CONFIG_FILE.as_bytes()))
    }
}

enum Place {
    InBatch(Box<Merged>),
    /// The task has left the queue, or waits for a later batch.
    Out,
    /// The batch ends before the task.
    NextBatch,
}

impl Batch<'_> {
    /// Returns one merge for each member that stays.
    pub fn merge(&mut self, landing: &LandingLock) -> Result<Vec<Merged>> {
        self.queue
            .queue_worker
            .begin_step("Merging the queued tasks");
        self.forget_pruned_commits();
        let mut merged: Vec<Merged> = Vec::new();
        while let Some(member) = self.members.get(merged.len()) {
            self.watch.proceed()?;
            let (request, at) = (member.request, merged.len());
            match self.place(at, merged.last(), 1, landing) {
                Ok(Place::InBatch(next)) => merged.push(*next),
                Ok(Place::Out) => drop(self.members.remove(at)),
                Ok(Place::NextBatch) => self.members.truncate(at),
                Err(error) => {
                    self.fail(request, &error)?;
                    self.members.remove(at);
                }
            }
        }
        Ok(merged)
    }

    /// No ref keeps the temporary commits, so a `git gc` during the check may have removed them and
    /// their trees. It removes the oldest first.
    fn forget_pruned_commits(&mut self) {
        let oldest = self.memory.commits.first();
        if oldest.is_some_and(|(_, commit)| self.queue.git.tree_of(commit).is_err()) {
            self.memory.commits.clear();
        }
    }

    fn place(
        &mut self,
        at: usize,
        below: Option<&Merged>,
        attempt: usize,
        landing: &LandingLock,
    ) -> Result<Place> {
        if below.is_some_and(Merged::changes_config) {
            return Ok(Place::NextBatch);
        }
        let (queue, member) = (self.queue, &self.members[at]);
        let (code, number) = (&member.request.code, member.request.stored.number);
        let task = queue.access.task(code)?;
        let Some(entry) = task.queue.numbered(number) else {
            return Ok(Place::Out);
        };
        if task.status() == Status::Accepted {
            // A plain accept landed it, or a worker did and was then killed.
            let result = QueueResult::new(QueueOutcome::Accepted, &entry.request.head);
            return self
                .finish(member, result, ScanMode::Exact)
                .map(|()| Place::Out);
        }
        if entry.workers > MOST_DEAD_WORKERS {
            return Err(QueueError::WorkerKeptStopping(code.clone(), MOST_DEAD_WORKERS).into());
        }
        member.accept.confirm()?;

        // A pull request that was opened just now lands by itself too.
        if below.is_some_and(|it| it.evaluation.is_through_forge()) {
            return Ok(Place::NextBatch);
        }
        let onto = below.map(|below| &below.temporary);
        let mut evaluation = self.evaluate(member, &task, onto)?;
        let can_land = |it: &Evaluation| {
            it.review.facts.effect == Effect::Changes && wording::decide(&it.review.facts).passes()
        };
        if !can_land(&evaluation) {
            if self.waits_for_ci(number, &evaluation) {
                return Ok(Place::Out);
            }
            let member = &self.members[at];
            let alone = onto
                .map(|_| self.evaluate(member, &task, None))
                .transpose()?;
            if !can_land(alone.as_ref().unwrap_or(&evaluation)) {
                return self
                    .settle(member, alone.unwrap_or(evaluation), landing)
                    .map(|()| Place::Out);
            }
            // The target's checkout lacks the earlier tasks' files, which does not make it busy.
            evaluation.review.facts.busy = None;
            if !can_land(&evaluation) {
                // It is judged again once the tasks before it have landed or been refused.
                return Ok(Place::Out);
            }
        }
        if below.is_some_and(|below| {
            Gates::of(&below.evaluation) != Gates::of(&evaluation)
                || below.evaluation.remote != evaluation.remote
        }) {
            return Ok(Place::NextBatch);
        }

        let merging = evaluation.mergeable();
        let (upstream, merge) = (&merging.upstream, &merging.preview.merge);
        let parents = queue
            .merges
            .landing_parents(merging, evaluation.review.facts.style)?;
        let key = (merge.tree.clone(), parents.clone());
        let known = self.memory.commits.iter().find(|(its, _)| *its == key);
        let temporary = match known {
            Some((_, commit)) => commit.clone(),
            None => {
                // The cached merge may not be what git makes now, as after an upgrade of git. A merge
                // into a temporary commit is this worker's own.
                let head = &merging.range.head;
                if below.is_none()
                    && queue.merges.merged_tree(upstream, head, &merging.preview)? != *merge
                {
                    queue.merges.replace_preview(upstream, &merging.range)?;
                    if attempt < ATTEMPTS {
                        return self.place(at, below, attempt + 1, landing);
                    }
                    evaluation.review.facts.outrun = true;
                    return self
                        .refuse(self.members[at].request, &evaluation)
                        .map(|()| Place::Out);
                }
                // The random part makes it a new commit, for which nothing is cached.
                let message = format!("Merge task {code}\n\n{}", &queue.host.secret()?[..16]);
                let commit = queue.git.commit(NewCommit {
                    tree: &merge.tree,
                    parents: &parents,
                    message: &message,
                    published: false,
                })?;
                self.memory.commits.push((key, commit.clone()));
                commit
            }
        };
        Ok(Place::InBatch(
            Merged {
                evaluation,
                parents,
                temporary,
            }
            .into(),
        ))
    }

    /// The task as it would merge into `onto`, or else into its target.
    fn evaluate(
        &self,
        member: &Member<'_>,
        task: &Task,
        onto: Option<&ObjectId>,
    ) -> Result<Evaluation> {
        let head = Some(&member.request.stored.head);
        (member.accept).evaluate_onto(task.clone(), onto, head, self.scan)
    }

    /// Refuses a task that is blocked, or accepts one whose work is on the target already.
    fn settle(
        &self,
        member: &Member<'_>,
        mut evaluation: Evaluation,
        landing: &LandingLock,
    ) -> Result<()> {
        let request = member.request;
        if wording::decide(&evaluation.review.facts).passes() {
            match member
                .accept
                .land_nothing(landing, &mut evaluation, self.watch)?
            {
                Moved::Landed => {
                    let result = QueueResult::of(&evaluation.review, &request.stored.head);
                    return self.finish(member, result, ScanMode::Exact);
                }
                // It is judged again in the next batch.
                Moved::NewTip | Moved::NewHead => return Ok(()),
                Moved::Refused => {}
            }
        }
        // If a check in its worktree has left edits there, say where they came from.
        if let Some(ran) = self.memory.runs.get(&request.stored.number) {
            evaluation.review.facts.check_edits.clone_from(&ran.edits);
            evaluation.review.notes.extend_from_slice(&ran.notes);
        }
        self.refuse(request, &evaluation)
    }
}
