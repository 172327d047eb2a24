//! Bringing a pull request's state, new commits, CI and comments to its task.

use std::collections::{BTreeMap, HashSet};

use super::PullRequests;
use crate::base::{Coded, Result};
use crate::diff::ObjectId;
use crate::ports::{Advanced, Forge, Rows};
use crate::services::{BranchMove, Progress, TaskEvents, Watch};
use crate::task::{Event, PullEvent, PullRequest, RemoteBranch, Status, Task, Who};
use crate::view::PullNews;

/// How many pull requests are read at once.
const LANES: usize = 4;

/// After one of these errors, the next request to the same forge would fail too.
const FORGE_IS_DOWN: [&str; 4] = [
    "forge-offline",
    "forge-timeout",
    "forge-auth",
    "forge-rate-limit",
];

/// The pull request has commits that the task's branch did not get.
#[derive(Debug, thiserror::Error)]
enum NotMoved {
    #[error("Its new commits were left on the forge, because the task is busy. Pull again later.")]
    InUse,
    #[error("Its new commits were left on the forge. {0} {1}")]
    Busy(String, &'static str),
    #[error("It has commits that the task lacks, and the task has commits that it lacks. In the task's worktree, run `git merge {}`.", .0.short())]
    Diverged(ObjectId),
    #[error("The remote has no ref for the head of pull request #{0}. Try again in a moment.")]
    NoHead(u64),
}

impl Coded for NotMoved {
    fn code(&self) -> &'static str {
        match self {
            Self::InUse => "task-working",
            Self::Busy(..) => "dirty-worktree",
            Self::Diverged(_) => "diverged",
            Self::NoHead(_) => "forge-not-found",
        }
    }
}

impl PullRequests {
    /// The news of each open task's pull request. Without one, nothing is sent and no process starts.
    /// Once a forge is found to be down, that is told once, and its other pull requests are left out.
    pub(crate) fn bring_all(&self, watch: &Watch) -> Result<Vec<PullNews>> {
        let mut by_remote = BTreeMap::<String, Vec<Task>>::new();
        for row in self.store.rows(Rows::Open)? {
            if row.pull_request.is_some() {
                let task = self.access.task(&row.code)?;
                let remote = task.require_pull()?.seen.remote.clone();
                by_remote.entry(remote).or_default().push(task);
            }
        }
        let mut all = Vec::new();
        for tasks in by_remote.values() {
            watch.tell(Progress::Step("Reading the pull requests"));
            match self.forge_of(&tasks[0]) {
                Ok(forge) => all.extend(self.bring_from(&*forge, tasks, watch)),
                Err(error) => all.push(PullNews::of(&tasks[0]).with_error(&error)),
            }
            watch.proceed()?;
        }
        Ok(all)
    }

    fn bring_from(&self, forge: &dyn Forge, tasks: &[Task], watch: &Watch) -> Vec<PullNews> {
        let outage = |news: &PullNews| news.error_code.filter(|code| FORGE_IS_DOWN.contains(code));
        let lanes = tasks.chunks(tasks.len().div_ceil(LANES));
        let mut results = vec![Vec::new(); lanes.len()];
        let mut jobs = Vec::from_iter(lanes.zip(&mut results).map(|(lane, brought)| {
            move || {
                for task in lane {
                    if watch.proceed().is_err() || brought.last().and_then(outage).is_some() {
                        break;
                    }
                    let news = self.bring(forge, task, watch);
                    brought
                        .push(news.unwrap_or_else(|error| PullNews::of(task).with_error(&error)));
                }
            }
        }));
        let mut runs = Vec::from_iter(jobs.iter_mut().map(|job| job as &mut (dyn FnMut() + Send)));
        self.host.together(&mut runs);
        drop(jobs);
        let (mut news, mut told) = (results.concat(), HashSet::new());
        news.retain(|news| outage(news).is_none_or(|code| told.insert(code)));
        news
    }

    /// The caller does not hold the task's lock.
    pub(crate) fn bring(&self, forge: &dyn Forge, task: &Task, watch: &Watch) -> Result<PullNews> {
        let before = task.require_pull()?;
        let mut described = forge.pull_request(before.seen.number)?;
        let (pull, mut moved) = (&mut described.pull, Ok(false));
        if pull.state.is_open() && task.shared_head.as_ref() != Some(&pull.head) {
            moved = self.fetch_head(forge, pull, watch).and_then(|head| {
                pull.head = head;
                self.follow(task, &pull.head, watch)
            });
        }
        let now = self.record(forge, &task.code, &described.pull)?;
        let new_comments = self.bring_comments(forge, &now, &described)?;
        let news = PullNews::of(&now);
        let new_head = matches!(moved, Ok(true)).then_some(described.pull.head);
        let news = PullNews {
            changed: new_comments > 0
                || new_head.is_some()
                || before.summary() != now.require_pull()?.summary(),
            new_head,
            new_comments,
            ..news
        };
        Ok(match moved {
            Ok(_) => news,
            Err(error) => news.with_error(&error),
        })
    }

    /// Fetches the commits of the pull request, and returns the last.
    pub(crate) fn fetch_head(
        &self,
        forge: &dyn Forge,
        pull: &PullRequest,
        watch: &Watch,
    ) -> Result<ObjectId> {
        let fetch = |branch: &str| {
            let (remote, branch) = (pull.remote.clone(), branch.parse()?);
            self.transfers
                .fetch(&RemoteBranch { remote, branch }, watch)
        };
        // The forge's own ref follows the branch with a delay, and would undo a recent push.
        let own_branch = match pull.from_fork {
            true => None,
            false => fetch(&pull.branch)?,
        };
        let head = match own_branch {
            Some(head) => Some(head),
            None => {
                (self.transfers).fetch_ref(&pull.remote, &forge.head_ref(pull.number), watch)?
            }
        };
        Ok(head.ok_or(NotMoved::NoHead(pull.number))?)
    }

    /// Moves the task's branch to `new`, unless that would drop a commit that the forge never had.
    /// Returns whether it moved.
    fn follow(&self, seen: &Task, new: &ObjectId, watch: &Watch) -> Result<bool> {
        let code = &seen.code;
        let _lock = self.access.try_lock_task(code)?.ok_or(NotMoved::InUse)?;
        let task = self.log.load(code)?;
        let (branch, shared) = (task.require_branch()?, task.shared_head.as_ref());
        // If the task was published meanwhile, `new` may be from before that.
        if !task.status().is_open() || shared == Some(new) || shared != seen.shared_head.as_ref() {
            return Ok(false);
        }
        let head = self.branches.require_tip(branch)?;
        self.git.keep(code, &[&head, new])?;
        let is_untouched = shared == Some(&head);
        if head == *new || !is_untouched && self.git.is_ancestor(new, &head)? {
            // Someone has pushed the task's own commits, or merged the forge's, with plain git.
            self.log
                .note(code, Event::PullRequest(PullEvent::Pushed(new.clone())))?;
            return Ok(false);
        }
        if !is_untouched && !self.git.is_ancestor(&head, new)? {
            return Err(NotMoved::Diverged(new.clone()).into());
        }
        if task.status() == Status::Working {
            return Err(NotMoved::InUse.into());
        }
        let events = TaskEvents {
            task: code.clone(),
            by: Who::Lazy,
            events: vec![
                Event::HeadSeen(head.clone()),
                Event::HeadSeen(new.clone()),
                Event::PullRequest(PullEvent::Pulled(new.clone())),
            ],
        };
        let to = BranchMove {
            branch,
            old: &head,
            new,
            verify: None,
            hooks: false,
        };
        match (self.lander).advance(&self.lander.lock(watch)?, to, vec![events])? {
            Advanced::Landed { .. } => Ok(true),
            Advanced::Busy(busy) => {
                let (cause, remedy) = busy.explain(branch);
                Err(NotMoved::Busy(cause, remedy).into())
            }
            Advanced::BranchMoved | Advanced::VerifyFailed => Err(NotMoved::InUse.into()),
        }
    }
}
