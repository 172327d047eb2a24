//! Which queued tasks are checked together, and what the queue does with each result.
//!
//! The tasks of a batch are merged one on top of the other. A *prefix* is the first so many of them.
//! Only prefixes are checked, so the tasks land in the order in which they were queued.

use crate::base::BranchName;

/// A queued task, as far as planning goes.
#[derive(Clone, Copy, Debug)]
pub struct Waiting<'a> {
    pub target: &'a BranchName,
    pub branch: Option<&'a BranchName>,
    /// Whether no other task may land with it: its check does not count, or a forge merges it.
    pub lands_alone: bool,
}

/// What to do next with a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchStep {
    /// Run the gates on the prefix of this length.
    Check(usize),
    /// Land the prefix of this length, which has passed.
    Land(usize),
    /// Refuse the first task, which has failed on top of the target alone.
    RefuseFirst,
}

/// The next step for a batch that is not empty. `passed[i]` is the result of the prefix that ends
/// with task `i`, if that tree has been checked.
pub fn batch_step(passed: &[Option<bool>]) -> BatchStep {
    if let Some(last) = passed.iter().rposition(|&it| it == Some(true)) {
        return BatchStep::Land(last + 1);
    }
    match passed.iter().position(|&it| it == Some(false)) {
        None => BatchStep::Check(passed.len()),
        Some(0) => BatchStep::RefuseFirst,
        Some(last) => BatchStep::Check(last.div_ceil(2)),
    }
}

/// Chooses batches. It makes them smaller while many tasks fail, as when the target itself is
/// broken, since bisecting for each would take more runs than checking one by one.
#[derive(Debug, Default)]
pub struct Planner {
    limit: Option<usize>,
    /// How many tasks have landed since the last refusal, if there was one.
    landed_since_refusal: Option<usize>,
}

impl Planner {
    /// The indexes of the next batch: at most `most(target)` tasks with one target. `take` is asked
    /// for each, and answers `false` for a task that another command is using.
    pub fn next_batch<E>(
        &self,
        queue: &[Waiting<'_>],
        most: impl Fn(&BranchName) -> usize,
        mut take: impl FnMut(usize) -> Result<bool, E>,
    ) -> Result<Vec<usize>, E> {
        let (mut batch, mut room) = (Vec::<usize>::new(), usize::MAX);
        for (at, task) in queue.iter().enumerate() {
            let is_for_other_target = batch
                .first()
                .is_some_and(|&first| queue[first].target != task.target);
            let waits_for_subtask = queue[..at]
                .iter()
                .any(|earlier| Some(earlier.target) == task.branch);
            if is_for_other_target || waits_for_subtask {
                continue;
            }
            if task.lands_alone && !batch.is_empty() {
                break;
            }
            if !take(at)? {
                continue;
            }
            if batch.is_empty() {
                room = most(task.target).min(self.limit.unwrap_or(usize::MAX));
            }
            batch.push(at);
            if task.lands_alone || batch.len() >= room {
                break;
            }
        }
        Ok(batch)
    }

    pub fn landed(&mut self, tasks: usize) {
        self.landed_since_refusal = self.landed_since_refusal.map(|earlier| earlier + tasks);
        self.limit = self.limit.map(|limit| limit.saturating_mul(2));
    }

    /// The gates refused a task. From the second on, a batch is about as long as the last gap.
    pub fn refused(&mut self) {
        if let Some(gap) = self.landed_since_refusal.replace(0) {
            self.limit = Some(gap.max(1));
        }
    }

    /// A batch had a problem that bisecting cannot trace to a task.
    pub fn go_one_by_one(&mut self) {
        self.limit = Some(1);
    }
}

#[cfg(test)]
mod tests;
