//! Recording the work of a task that reached its target without this repository's lazy.

use super::Accepts;
use crate::base::{Result, TaskCode};
use crate::diff::ObjectId;
use crate::ports::{ScanMode, Upstream};
use crate::services::{Arrived, TaskEvents};
use crate::task::{CommitRange, End, Event, Outcome, PullState, Status, Task, Who};
use crate::view::PulledTask;

impl Accepts {
    /// The work that the task's pull request had, if the forge has merged that into `tip`. Its
    /// changes may not be there as they were, as when someone pushed to it just before the merge.
    fn merged_pull(&self, task: &Task, tip: &ObjectId, head: &ObjectId) -> Result<Option<Arrived>> {
        let (git, absorbed) = (&self.git, task.absorbed());
        let pull = (task.pull_request.as_ref()).filter(|it| it.seen.state == PullState::Merged);
        let at = pull.and_then(|it| it.seen.merge_commit.as_ref());
        let (Some(at), Some(shared), Some(fork)) = (at, &task.shared_head, absorbed.last()) else {
            return Ok(None);
        };
        let is_there = git.resolve(at.as_str())?.is_some() && git.is_ancestor(at, tip)?;
        if !is_there || absorbed.contains(shared) || !git.is_ancestor(shared, head)? {
            return Ok(None);
        }
        // Work that is built on the merge was pushed for the next pull request.
        if at != shared && git.is_ancestor(at, shared)? {
            return Ok(None);
        }
        let range = CommitRange {
            base: self
                .merges
                .fork_point(&Upstream::at(fork.clone()), shared)?,
            head: shared.clone(),
        };
        let (at, landed) = (at.clone(), None);
        let is_news = shared == head || !git.is_ancestor(shared, tip)?;
        Ok(is_news.then_some(Arrived { range, at, landed }))
    }

    /// Accepts the task if all of its work has landed. If only its earlier commits have, they leave
    /// its change, and it stays open. The caller holds the task's lock, and cleans up.
    pub(crate) fn record_if_landed(&self, code: &TaskCode, by: &Who) -> Result<Option<PulledTask>> {
        let task = self.access.task(code)?;
        let (Some(head), Some(tip)) = self.branches.tips_of(&task)? else {
            return Ok(None);
        };
        let arrived = match self.merges.landed_elsewhere(&task, &tip, &head)? {
            Some(arrived) => Some(arrived),
            None => self.merged_pull(&task, &tip, &head)?,
        };
        let Some(Arrived { range, at, landed }) = arrived else {
            return Ok(None);
        };
        let target = &task.target;
        let found = |accepted, message| {
            let task = code.clone();
            Ok(Some(PulledTask {
                task,
                accepted,
                message,
            }))
        };
        self.git.keep(code, &[&range.head, &at])?;
        if range.head != head {
            let synced = [range.head.clone(), at].map(Event::Synced);
            self.log.record(code, by, |_| Ok(synced.to_vec()))?;
            let message = format!(
                "Task {code} has landed on {target} up to {}. It stays open with its later commits.",
                range.head.short()
            );
            return found(false, message);
        }
        let worktree =
            (self.checkouts).worktree_status_in(&task, &self.worktrees.list()?, ScanMode::Exact)?;
        let stays = match task.status() {
            Status::Working => Some("its agent is working"),
            _ if worktree.is_some_and(|it| !it.is_clean()) => Some("it has uncommitted work"),
            _ => None,
        };
        if let Some(why) = stays {
            let message = format!(
                "The commits of task {code} have landed on {target}. It stays open, because {why}."
            );
            return found(false, message);
        }
        let overrides = Vec::new();
        let end = End {
            outcome: Outcome::Accepted { landed, overrides },
            range: Some(range),
            reason: Some(format!("Its work reached `{target}` in {}.", at.short())),
        };
        let events = TaskEvents {
            task: code.clone(),
            by: by.clone(),
            events: vec![Event::Ended(end)],
        };
        self.lander.record(None, &events)?;
        found(
            true,
            format!("Accepted {code}: its work has landed on {target}."),
        )
    }
}
