//! Fetching and pushing, and keeping a target level with its upstream branch.

mod landing;

use std::sync::Arc;

use super::{
    BranchMove, Branches, Configs, GitHooks, Lander, LandingLock, Objects, Progress, Watch,
};
use crate::base::{BranchName, Result};
use crate::config::MergeStyle;
use crate::diff::{Digest, ObjectId};
use crate::ports::{Advanced, Connection, Git, GitRemotes, Hooks, Landing, Lease, Push, Pushed};
use crate::task::{Behind, Commit, RemoteBranch, Task};

pub(crate) use landing::{RemoteLanded, RemoteLanding};

/// Fetches from git's remotes and pushes to them.
pub(crate) struct Transfers {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) git_remotes: Arc<dyn GitRemotes>,
    pub(crate) landing: Arc<dyn Landing>,
    pub(crate) hooks: Arc<dyn Hooks>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) git_hooks: Arc<GitHooks>,
    pub(crate) lander: Arc<Lander>,
}

/// The branch of a remote that an accept is to land on, beside the local target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RemoteTarget {
    pub branch: RemoteBranch,
    /// Its tip, as last fetched.
    pub tip: ObjectId,
    /// The tip of the local target.
    pub local: ObjectId,
    /// How many commits only the remote's branch has.
    pub behind: usize,
    /// The commits that only the local target has, newest first.
    pub unpushed: Vec<Commit>,
    /// Whether a forge makes the merge. Otherwise lazy pushes it.
    pub through_forge: bool,
}

impl Transfers {
    pub(crate) fn has_remote(&self) -> Result<bool> {
        Ok(self.git_remotes.has_remote()?)
    }

    pub(crate) fn upstream(&self, branch: &BranchName) -> Result<Option<RemoteBranch>> {
        Ok(self.git_remotes.upstream(branch)?)
    }

    pub(crate) fn last_fetched(&self, branch: &RemoteBranch) -> Result<Option<ObjectId>> {
        Ok(self.git_remotes.last_fetched(branch)?)
    }

    /// How many commits only `remote` has, and how many only `local`.
    pub(crate) fn compare(&self, local: &ObjectId, remote: &ObjectId) -> Result<(usize, usize)> {
        if local == remote {
            return Ok((0, 0));
        }
        let only = |one, other| {
            let commits =
                (self.git).commits(std::slice::from_ref(one), std::slice::from_ref(other));
            commits.map(|commits| commits.len())
        };
        self.objects.cached("behind", (local, remote), || {
            Ok((only(remote, local)?, only(local, remote)?))
        })
    }

    /// How far `target` at `tip` is behind its upstream branch, as last fetched. Reading a task does
    /// not depend on it, so a failure gives `None`.
    pub(crate) fn behind(&self, target: &BranchName, tip: &ObjectId) -> Option<Behind> {
        let upstream = self.upstream(target).ok()??;
        let remote = self.last_fetched(&upstream).ok()??;
        let (commits, ahead) = self.compare(tip, &remote).ok()?;
        (commits > 0).then(|| Behind {
            target: target.clone(),
            upstream: upstream.to_string(),
            commits,
            ahead,
        })
    }

    /// Fetches `branch`, and returns its tip. `None` if the remote has no such branch.
    pub(crate) fn fetch(&self, branch: &RemoteBranch, watch: &Watch) -> Result<Option<ObjectId>> {
        let connection = self.connect(&format!("Fetching {branch}"), watch)?;
        let (from, into) = (branch.branch.to_ref(), branch.tracking_ref());
        Ok((self.git_remotes).fetch(&branch.remote, &from, &into, connection)?)
    }

    /// Fetches a ref that is no branch, such as `refs/pull/3/head`.
    pub(crate) fn fetch_ref(
        &self,
        remote: &str,
        name: &str,
        watch: &Watch,
    ) -> Result<Option<ObjectId>> {
        let connection = self.connect(&format!("Fetching {name} from {remote}"), watch)?;
        let into = format!("refs/lazy/_fetched/{}", Digest::of_parts([remote, name]));
        Ok(self.git_remotes.fetch(remote, name, &into, connection)?)
    }

    /// Pushes a commit of `task`, after the `pre-push` hook of its target. Without `verify` that
    /// hook still runs, since Git LFS uploads its files there, but it cannot refuse.
    pub(crate) fn push(
        &self,
        task: &Task,
        push: Push<'_>,
        verify: bool,
        watch: &Watch,
    ) -> Result<Pushed> {
        match self.before_push(task, push, watch)?.filter(|_| verify) {
            Some(refusal) => Ok(Pushed::Refused(refusal)),
            None => self.send(push, watch),
        }
    }

    /// Runs `pre-push`, and returns its refusal.
    fn before_push(&self, task: &Task, push: Push<'_>, watch: &Watch) -> Result<Option<String>> {
        let Some(hooks) = self.git_hooks.if_any(task, watch)? else {
            return Ok(None);
        };
        let old = match push.lease {
            Lease::FastForward => self.last_fetched(push.to)?,
            Lease::Absent => None,
            Lease::At(commit) => Some(commit.clone()),
        };
        let url = self.git_remotes.url(&push.to.remote)?;
        let failure = hooks.before_push(push, old.as_ref(), &url)?;
        Ok(failure.map(|failure| failure.to_string()))
    }

    fn send(&self, push: Push<'_>, watch: &Watch) -> Result<Pushed> {
        let connection = self.connect(&format!("Pushing to {}", push.to), watch)?;
        Ok(self.git_remotes.push(push, connection)?)
    }

    /// Moves `target` and its checkout from `old` to its descendant `new`.
    pub(crate) fn fast_forward(
        &self,
        lock: &LandingLock,
        target: &BranchName,
        old: &ObjectId,
        new: &ObjectId,
    ) -> Result<Advanced> {
        let to = BranchMove {
            branch: target,
            old,
            new,
            verify: None,
            hooks: self.hooks.may_exist()?,
        };
        self.lander.advance(lock, to, Vec::new())
    }

    /// Runs `post-merge` once `target` was fast-forwarded from `old`. Returns a note if it fails.
    pub(crate) fn after_fast_forward(
        &self,
        target: &BranchName,
        old: &ObjectId,
        watch: &Watch,
    ) -> Vec<String> {
        let run = || match self.hooks.may_exist()? {
            true => (self.git_hooks.of_target(target, watch)?).after_merge(
                target,
                old,
                MergeStyle::Merge,
            ),
            false => Ok(Vec::new()),
        };
        run().unwrap_or_else(|error| vec![format!("Git's post-merge hook did not run. {error}")])
    }

    fn connect<'a>(&self, step: &str, watch: &'a Watch) -> Result<Connection<'a>> {
        watch.proceed()?;
        watch.tell(Progress::Step(step));
        // Git may ask for a password, which a spinner would draw over.
        watch.tell(Progress::Idle);
        Ok(Connection {
            timeout: self.configs.settings(None)?.config.remote_timeout(),
            cancel: &watch.cancel,
            may_prompt: !watch.is_unattended,
        })
    }
}
