//! Landing on a remote first, and on the local branch afterwards.
//!
//! A landing is in a journal from before the remote is asked until its result is recorded. So after
//! a kill or a lost answer, a later command looks for its commit on the remote's branch.

use serde::{Deserialize, Serialize};

use super::Transfers;
use crate::base::{BranchName, Error, Result, TaskCode, text, to_json};
use crate::diff::{Digest, ObjectId};
use crate::ports::{Advanced, Lease, PortError, Push, Pushed, Renames};
use crate::services::{BranchMove, LandingLock, TaskEvents, Watch};
use crate::task::{Busy, RemoteBranch, Task};

/// Tasks that are being landed on a remote's branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RemoteLanding {
    pub target: BranchName,
    pub to: RemoteBranch,
    /// `None` while a forge is to make the commit.
    pub commit: Option<ObjectId>,
    pub tasks: Vec<TaskEvents>,
}

impl RemoteLanding {
    fn codes(&self) -> Vec<&TaskCode> {
        self.tasks.iter().map(|it| &it.task).collect()
    }

    fn is(&self, other: &Self) -> bool {
        self.to == other.to && self.codes() == other.codes()
    }

    /// `error`, which leaves it open whether the remote has this landing.
    pub(crate) fn lost(&self, error: &Error) -> Error {
        PortError::new(error.code(), format!("{error}\n\n{}", self.unknown())).into()
    }

    /// What to say while it is not known whether the remote has it.
    fn unknown(&self) -> String {
        format!(
            "The merge of task {} into `{}` was interrupted, and may have arrived. The next pull or accept finds out, and merges nothing twice.",
            text::list(self.codes(), 5),
            self.to
        )
    }
}

/// The result of a landing by a push.
pub(crate) enum RemoteLanded {
    /// The remote has the commit, and the tasks are recorded. This is how the local branch followed.
    Done(Advanced),
    /// Nothing was pushed, because the local branch could not have followed.
    NotBegun(Advanced),
    RemoteMoved,
    /// The remote or a hook refused, in these words.
    Refused(String),
}

impl Transfers {
    /// Pushes `to.new`, and only then moves the local branch and records the tasks.
    pub(crate) fn land(
        &self,
        lock: &LandingLock,
        (task, verify): (&Task, bool),
        (remote, remote_tip): (&RemoteBranch, &ObjectId),
        to: BranchMove<'_>,
        tasks: Vec<TaskEvents>,
        watch: &Watch,
    ) -> Result<RemoteLanded> {
        let push = Push {
            to: remote,
            commit: to.new,
            lease: Lease::FastForward,
        };
        if let Some(refusal) = self.before_push(task, push, watch)?.filter(|_| verify) {
            return Ok(RemoteLanded::Refused(refusal));
        }
        if let Some(obstacle) = self.local_obstacle(&to)? {
            return Ok(RemoteLanded::NotBegun(obstacle));
        }
        let landing = RemoteLanding {
            target: to.branch.clone(),
            to: remote.clone(),
            commit: Some(to.new.clone()),
            tasks,
        };
        watch.proceed()?;
        self.begin(lock, &landing)?;
        let answer = self.send(push, watch);
        if matches!(answer, Ok(Pushed::Done)) {
            return Ok(RemoteLanded::Done(self.finish(lock, &landing)?));
        }
        // An answer may have been lost, and a server reports a race for its branch as a refusal.
        let has_moved = match self.fetch(remote, watch) {
            Ok(Some(tip)) if self.git.is_ancestor(to.new, &tip)? => {
                return Ok(RemoteLanded::Done(self.finish(lock, &landing)?));
            }
            Ok(tip) => tip.as_ref() != Some(remote_tip),
            Err(error) if matches!(answer, Ok(Pushed::Stale)) => {
                return self.forget(lock, &landing).and(Err(error));
            }
            Err(_) if answer.is_ok() => false,
            Err(error) => return Err(landing.lost(&answer.err().unwrap_or(error))),
        };
        let landed = match answer {
            // The server may still be at work on the push.
            Err(error) if error.code() == "remote-timeout" => return Err(landing.lost(&error)),
            _ if has_moved => RemoteLanded::RemoteMoved,
            // As when the remote has a `pushurl` that leads somewhere else.
            Ok(Pushed::Done | Pushed::Stale) => RemoteLanded::Refused(
                "The branch has commits that a fetch from it does not bring.".into(),
            ),
            Ok(Pushed::Refused(words)) => RemoteLanded::Refused(words),
            Err(error) => RemoteLanded::Refused(error.to_string()),
        };
        self.forget(lock, &landing)?;
        Ok(landed)
    }

    /// What would refuse `to` as a local landing.
    pub(crate) fn local_obstacle(&self, to: &BranchMove<'_>) -> Result<Option<Advanced>> {
        if self.branches.tip(to.branch)?.as_ref() != Some(to.old) {
            return Ok(Some(Advanced::BranchMoved));
        }
        for &(branch, head) in to.verify.unwrap_or_default() {
            if self.branches.tip(branch)?.as_ref() != Some(head) {
                return Ok(Some(Advanced::VerifyFailed));
            }
            if let Some(busy) = self.landing.untrusted(head)? {
                return Ok(Some(Advanced::Busy(busy)));
            }
        }
        Ok(self.busy(to.branch, to.old, to.new)?.map(Advanced::Busy))
    }

    /// Why the checkout of `target` could not go from its `tip` to the commit or tree `new`.
    pub(crate) fn busy(
        &self,
        target: &BranchName,
        tip: &ObjectId,
        new: &ObjectId,
    ) -> Result<Option<Busy>> {
        let change = self.git.change(tip, new, Renames::Ignore)?;
        let key = Digest::of_parts([tip, new].map(ObjectId::as_str));
        Ok(self.landing.obstacle(target, &change, &key)?)
    }

    pub(crate) fn begin(&self, _: &LandingLock, landing: &RemoteLanding) -> Result<()> {
        let mut all = self.unfinished()?;
        all.retain(|other| !other.is(landing));
        all.push(landing.clone());
        self.write(&all)
    }

    pub(crate) fn forget(&self, _: &LandingLock, landing: &RemoteLanding) -> Result<()> {
        let mut all = self.unfinished()?;
        all.retain(|other| !other.is(landing));
        self.write(&all)
    }

    /// Records a landing that the remote has. The local branch follows it if it can.
    pub(crate) fn finish(&self, lock: &LandingLock, landing: &RemoteLanding) -> Result<Advanced> {
        let (branch, mut advanced) = (&landing.target, Advanced::BranchMoved);
        if let Some((old, new)) = self
            .branches
            .tip(branch)?
            .as_ref()
            .zip(landing.commit.as_ref())
        {
            if self.git.is_ancestor(new, old)? {
                advanced = Advanced::Landed {
                    checkout: None,
                    stale_submodules: Vec::new(),
                };
            } else if self.git.is_ancestor(old, new)? {
                let to = BranchMove {
                    branch,
                    old,
                    new,
                    verify: None,
                    hooks: self.hooks.may_exist()?,
                };
                advanced = self.lander.advance(lock, to, landing.tasks.clone())?;
            }
        }
        for task in &landing.tasks {
            self.lander.record(None, task)?;
        }
        self.forget(lock, landing)?;
        Ok(advanced)
    }

    /// Finishes the interrupted landings that the remote is known to have, without the network.
    /// Returns a note on each interrupted landing.
    pub(crate) fn recover(&self) -> Result<Vec<String>> {
        if self.git_remotes.journal()?.is_none() {
            return Ok(Vec::new());
        }
        let Some(lock) = self.lander.try_lock()? else {
            return Ok(Vec::new());
        };
        let note = |landing: &RemoteLanding| -> Result<String> {
            let finished = self.finish_if_arrived(&lock, landing)?;
            Ok(finished.unwrap_or_else(|| landing.unknown()))
        };
        let notes = self
            .unfinished()
            .and_then(|all| all.iter().map(note).collect());
        Ok(notes.unwrap_or_else(|error| vec![error.to_string()]))
    }

    /// Like [`Self::fetch`], and finishes or discards the interrupted landings on that branch. Also
    /// returns a note on each that it finishes. The caller does not hold the landing lock.
    pub(crate) fn fetch_and_settle(
        &self,
        branch: &RemoteBranch,
        watch: &Watch,
    ) -> Result<(Option<ObjectId>, Vec<String>)> {
        let mut earlier = self.unfinished()?;
        earlier.retain(|landing| landing.to == *branch);
        if earlier.is_empty() {
            return Ok((self.fetch(branch, watch)?, Vec::new()));
        }
        // Under the lock no landing is in progress, so the fetch shows the result of each.
        let lock = self.lander.lock(watch)?;
        let (tip, mut notes) = (self.fetch(branch, watch)?, Vec::new());
        for landing in self.unfinished()?.iter().filter(|it| it.to == *branch) {
            notes.extend(self.finish_if_arrived(&lock, landing)?);
            self.forget(&lock, landing)?;
        }
        Ok((tip, notes))
    }

    /// The landings whose result is not recorded. One of them may be in progress.
    pub(crate) fn unfinished(&self) -> Result<Vec<RemoteLanding>> {
        let Some(journal) = self.git_remotes.journal()? else {
            return Ok(Vec::new());
        };
        serde_json::from_str(&journal).map_err(|error| {
            let message = format!("The journal of an interrupted push cannot be read ({error}). Delete lazy/remote-landings.json in git's directory, and then pull.");
            PortError::new("store-damaged", message).into()
        })
    }

    fn finish_if_arrived(
        &self,
        lock: &LandingLock,
        landing: &RemoteLanding,
    ) -> Result<Option<String>> {
        let tip = self.last_fetched(&landing.to)?;
        match landing.commit.as_ref().zip(tip) {
            Some((commit, tip)) if self.git.is_ancestor(commit, &tip)? => {}
            _ => return Ok(None),
        }
        self.finish(lock, landing)?;
        Ok(Some(format!(
            "A push for task {} was interrupted. `{}` has it, so the accept has now been completed.",
            text::list(landing.codes(), 5),
            landing.to
        )))
    }

    fn write(&self, all: &[RemoteLanding]) -> Result<()> {
        let journal = String::from_utf8_lossy(&to_json(&all)).into_owned();
        let journal = (!all.is_empty()).then_some(journal.as_str());
        Ok(self.git_remotes.set_journal(journal)?)
    }
}
