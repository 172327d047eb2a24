//! An accept that lands on the target's upstream branch.
//!
//! An evaluation compares the target with that branch as it was last fetched, and merges into
//! whichever is ahead. Fetching is a step of its own, before each evaluation that could land.

use std::slice;

use super::acceptance::stale_submodules_note;
use super::{Accept, AcceptOptions, Accepts};
use crate::accept::{CONFIG_FILE, Effect, PushRefusal};
use crate::base::Result;
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Advanced, ScanMode};
use crate::services::{
    BranchMove, Evaluation, LandingLock, OWN_TOKEN, RemoteLanded, RemoteLanding, RemoteTarget,
    TaskEvents, Watch,
};
use crate::task::{Actor, Commit, Override, PullState, RemoteBranch, Task};

/// Where an accept is to land.
enum Destination {
    Local,
    Push(RemoteBranch),
    /// Through the task's pull request, which has this base.
    Forge(RemoteBranch),
    Refused(PushRefusal),
}

/// What came of an attempt to land.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moved {
    /// The tasks are recorded as accepted.
    Landed,
    /// The target has moved, here or on its remote.
    NewTip,
    /// A task's branch has moved.
    NewHead,
    /// The evaluation now has the blocker.
    Refused,
}

impl Evaluation {
    /// For a refusal of a merge into a remote's tip. A sync would not bring that tip to the task.
    pub(crate) fn pull_first_note(&self) -> Option<String> {
        let (facts, remote) = (&self.review.facts, self.remote.as_ref()?);
        let is_about_merge = !facts.conflicts.is_empty() || facts.checked_merge;
        (is_about_merge && remote.behind > 0 && remote.unpushed.is_empty()).then(|| format!(
            "The merge was into `{}`, which has commits that `{}` lacks. Pull before you sync the task.",
            remote.branch, facts.target
        ))
    }
}

impl Accepts {
    fn destination(
        &self,
        actor: &Actor,
        task: &Task,
        options: &AcceptOptions,
    ) -> Result<Destination> {
        if options.push == Some(false) || !task.status().is_open() {
            return Ok(Destination::Local);
        }
        if let Some(pull) = &task.pull_request {
            return Ok(Destination::Forge(RemoteBranch {
                remote: pull.seen.remote.clone(),
                branch: pull.seen.base.parse()?,
            }));
        }
        // A subtask lands on its parent's branch, and is pushed with that.
        if task.parent.is_some() {
            return Ok(Destination::Local);
        }
        let Some(upstream) = self.transfers.upstream(&task.target)? else {
            return Ok(match options.push {
                Some(true) => Destination::Refused(PushRefusal::NoUpstream),
                _ => Destination::Local,
            });
        };
        if options.push.is_none() {
            let (checkouts, target) = (self.worktrees.list()?, Some(&task.target));
            let settings = (self.configs).settings_with(&checkouts, target, ScanMode::Quick)?;
            if !settings.config.pushes() {
                return Ok(Destination::Local);
            }
        }
        if actor.person_id().is_none() {
            return Ok(Destination::Refused(PushRefusal::NotAPerson));
        }
        // `git switch -c topic origin/main` makes a branch that tracks `origin/main`.
        let stands_for_it = upstream.branch == task.target
            || self.branches.tracking(&upstream)? == [task.target.clone()];
        Ok(match stands_for_it {
            true => Destination::Push(upstream),
            false => Destination::Refused(PushRefusal::OtherBranch(upstream)),
        })
    }

    /// The commits of the local target that a push of `task` would publish, as last fetched.
    pub(crate) fn unpushed(
        &self,
        actor: &Actor,
        task: &Task,
        options: &AcceptOptions,
    ) -> Result<Option<(RemoteBranch, Vec<Commit>)>> {
        let Destination::Push(upstream) = self.destination(actor, task, options)? else {
            return Ok(None);
        };
        Ok(match self.remote_target(task, &upstream)? {
            Some(it) if it.behind == 0 && !it.unpushed.is_empty() => Some((upstream, it.unpushed)),
            _ => None,
        })
    }

    /// `None` if the target or its upstream branch does not exist.
    pub(super) fn remote_target(
        &self,
        task: &Task,
        branch: &RemoteBranch,
    ) -> Result<Option<RemoteTarget>> {
        let (local, tip) = (
            self.branches.tip(&task.target)?,
            self.transfers.last_fetched(branch)?,
        );
        let Some((local, tip)) = local.zip(tip) else {
            return Ok(None);
        };
        let (behind, ahead) = self.transfers.compare(&local, &tip)?;
        let unpushed = match ahead {
            0 => Vec::new(),
            _ => (self.git).commits(slice::from_ref(&local), slice::from_ref(&tip))?,
        };
        Ok(Some(RemoteTarget {
            branch: branch.clone(),
            tip,
            local,
            behind,
            unpushed,
            through_forge: task.pull_request.is_some(),
        }))
    }
}

impl Accept<'_> {
    /// Fetches the branch that the task is to land on, and returns notes. It uses no network for a
    /// local landing, unless an earlier push of the task was interrupted. The caller does not hold
    /// the landing lock.
    pub(crate) fn fetch(&self, watch: &Watch) -> Result<Vec<String>> {
        let (accepts, watch) = (self.accepts, &watch.clone().attended_by(self.actor));
        let task = accepts.log.load(self.code)?;
        match accepts.destination(self.actor, &task, self.options)? {
            Destination::Push(upstream) => self.fetch_target(&task, &upstream, watch),
            Destination::Forge(_) if self.actor.person_id().is_some() => self.fetch_pull(watch),
            Destination::Forge(_) | Destination::Local | Destination::Refused(_) => {
                let mut unfinished = accepts.transfers.unfinished()?.into_iter();
                match unfinished.find(|it| it.tasks.iter().any(|it| it.task == task.code)) {
                    Some(landing) => self.fetch_target(&task, &landing.to, watch),
                    None => Ok(Vec::new()),
                }
            }
        }
    }

    pub(super) fn fetch_target(
        &self,
        task: &Task,
        upstream: &RemoteBranch,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        let (accepts, target) = (self.accepts, &task.target);
        let (_, mut notes) = accepts.transfers.fetch_and_settle(upstream, watch)?;
        let remote = accepts.remote_target(task, upstream)?;
        let Some(RemoteTarget { local, tip, .. }) =
            remote.filter(|it| it.behind > 0 && it.unpushed.is_empty() && task.parent.is_none())
        else {
            return Ok(notes);
        };
        // The gates are read from the local target, so it must first get any change to them.
        let config = |commit| accepts.git.lookup(commit, &[CONFIG_FILE.into()]);
        let is_merged =
            (task.pull_request.as_ref()).is_some_and(|it| it.seen.state == PullState::Merged);
        if is_merged || config(&local)? != config(&tip)? {
            let lock = accepts.lander.lock(watch)?;
            let advanced = (accepts.transfers).fast_forward(&lock, target, &local, &tip)?;
            drop(lock);
            if matches!(advanced, Advanced::Landed { .. }) {
                notes.push(format!(
                    "`{target}` was fast-forwarded to `{upstream}` first."
                ));
                notes.extend(stale_submodules_note(&advanced));
                notes.extend(accepts.transfers.after_fast_forward(target, &local, watch));
            }
        }
        Ok(notes)
    }

    /// The task as it would merge into `onto`, or else into the tip that it is to land on. `head`
    /// replaces the commit that the options name.
    pub(crate) fn evaluate_onto(
        &self,
        task: Task,
        onto: Option<&ObjectId>,
        head: Option<&ObjectId>,
        scan: ScanMode,
    ) -> Result<Evaluation> {
        let accepts = self.accepts;
        let (remote, refusal) = match accepts.destination(self.actor, &task, self.options)? {
            Destination::Local => (None, None),
            Destination::Refused(refusal) => (None, Some(refusal)),
            Destination::Forge(_) if !self.has_right_base(&task)? => (None, None),
            Destination::Forge(base) => (accepts.remote_target(&task, &base)?, None),
            Destination::Push(upstream) => {
                let remote = accepts.remote_target(&task, &upstream)?;
                let refusal =
                    (remote.as_ref()).map_or(Some(PushRefusal::NoUpstream), |it| self.refusal(it));
                (remote, refusal)
            }
        };
        // A push takes the local commits along, and a forge does not.
        let differing = (remote.as_ref())
            .filter(|it| it.tip != it.local && (it.through_forge || it.unpushed.is_empty()));
        let tip = onto.or(differing.map(|it| &it.tip));
        let range = match tip.filter(|_| task.branch.is_some()) {
            Some(tip) => {
                let now = accepts.branches.tips_of(&task)?.0;
                (accepts.merges).range_of(&task, head.or(now.as_ref()), Some(tip))?
            }
            None => None,
        };
        let mut outline = accepts.changes.outline_of(task, range)?;
        outline.target_tip = tip.cloned().or(outline.target_tip);
        let mut evaluation = self.evaluate_outline(outline, head, scan)?;
        let facts = &mut evaluation.review.facts;
        // The checkout has yet to get the remote's commits too.
        if let Some((remote, merging)) = differing.zip(evaluation.merging.as_ref())
            && onto.is_none()
            && facts.effect == Effect::Changes
            && facts.conflicts.is_empty()
        {
            let (upstream, head) = (&merging.upstream, &merging.range.head);
            let merge = (accepts.merges).merged_tree(upstream, head, &merging.preview)?;
            facts.busy = match remote.unpushed.is_empty() {
                true => (accepts.transfers).busy(&facts.target, &remote.local, &merge.tree)?,
                false => None,
            };
        }
        evaluation.review.facts.push_refused = match (refusal, &remote) {
            (None, Some(remote)) => self.secret_in_messages(&evaluation, remote)?,
            (refusal, _) => refusal,
        };
        evaluation.remote = remote;
        self.add_forge_refusal(&mut evaluation)?;
        Ok(evaluation)
    }

    /// The `secret` gate searches files. A remote gets the commits' messages too.
    fn secret_in_messages(
        &self,
        evaluation: &Evaluation,
        remote: &RemoteTarget,
    ) -> Result<Option<PushRefusal>> {
        let (facts, task) = (&evaluation.review.facts, &evaluation.review.outline.task);
        let merging = evaluation.merging.as_ref();
        let Some(merging) = merging.filter(|_| facts.effect == Effect::Changes) else {
            return Ok(None);
        };
        if facts.style == MergeStyle::Merge && !remote.through_forge {
            let except = [remote.tip.clone(), remote.local.clone()];
            for (commit, message) in self.accepts.git.messages(&merging.range.head, &except)? {
                if let Some(kind) = task.unapproved_secret_in(&message) {
                    return Ok(Some(PushRefusal::SecretInMessage(kind, Some(commit))));
                }
            }
        }
        let kind = task.unapproved_secret_in(&self.message(evaluation));
        Ok(kind.map(|kind| PushRefusal::SecretInMessage(kind, None)))
    }

    /// Searches the very commits that `to` would push: the hooks have edited their messages, and
    /// they include the rest of a batch and the target's unpushed commits.
    fn token_in_push(
        &self,
        remote: &RemoteTarget,
        to: &BranchMove<'_>,
    ) -> Result<Option<PushRefusal>> {
        let accepts = self.accepts;
        let forge = match accepts
            .pull_requests
            .forge(&remote.branch.remote, to.branch)
        {
            Err(error) if error.code() == "no-forge" => return Ok(None),
            forge => forge?,
        };
        let found = (accepts.secrets).own_token(&*forge, to.new, slice::from_ref(&remote.tip))?;
        Ok(found.map(|(commit, path)| {
            // The accept's own commit is on no branch, so its id would tell nobody anything.
            let commit = Some(commit).filter(|it| it != to.new || it == to.old);
            match path {
                Some(path) => PushRefusal::TokenInFile(path, commit),
                None => PushRefusal::SecretInMessage(OWN_TOKEN, commit),
            }
        }))
    }

    fn refusal(&self, remote: &RemoteTarget) -> Option<PushRefusal> {
        let (upstream, commits) = (remote.branch.clone(), &remote.unpushed);
        if remote.behind > 0 && !commits.is_empty() {
            return Some(PushRefusal::Diverged(upstream));
        }
        let agreed = &self.options.unpushed;
        (commits.iter().any(|commit| !agreed.contains(&commit.id)))
            .then(|| PushRefusal::Unpushed(upstream, commits.clone()))
    }

    /// Lands `to.new`: on the remote first, if `evaluation` is for a push. It adds any notes and
    /// blockers to `evaluation`, which is that of the first of `tasks`.
    pub(crate) fn move_target(
        &self,
        lock: &LandingLock,
        evaluation: &mut Evaluation,
        to: BranchMove<'_>,
        tasks: Vec<TaskEvents>,
        watch: &Watch,
    ) -> Result<Moved> {
        let (accepts, review) = (self.accepts, &mut evaluation.review);
        let advanced = match &evaluation.remote {
            None => accepts.lander.advance(lock, to, tasks)?,
            Some(remote) => {
                if let Some(refusal) = self.token_in_push(remote, &to)? {
                    review.facts.push_refused = Some(refusal);
                    return Ok(Moved::Refused);
                }
                let verify = !review.facts.lifts(Override::NoVerify);
                let to = BranchMove {
                    old: &remote.local,
                    ..to
                };
                let (task, onto) = (
                    (&review.outline.task, verify),
                    (&remote.branch, &remote.tip),
                );
                let watch = &watch.clone().attended_by(self.actor);
                match accepts.transfers.land(lock, task, onto, to, tasks, watch)? {
                    RemoteLanded::NotBegun(advanced) => advanced,
                    RemoteLanded::RemoteMoved => Advanced::BranchMoved,
                    RemoteLanded::Refused(words) => {
                        let refusal = PushRefusal::Rejected(remote.branch.clone(), words);
                        review.facts.push_refused = Some(refusal);
                        return Ok(Moved::Refused);
                    }
                    RemoteLanded::Done(advanced) => {
                        review
                            .notes
                            .push(format!("The merge was pushed to `{}`.", remote.branch));
                        review
                            .notes
                            .extend(followed(&review.outline.task, &advanced));
                        return Ok(Moved::Landed);
                    }
                }
            }
        };
        review.notes.extend(stale_submodules_note(&advanced));
        Ok(match advanced {
            Advanced::Landed { .. } => Moved::Landed,
            Advanced::BranchMoved => Moved::NewTip,
            Advanced::VerifyFailed => Moved::NewHead,
            Advanced::Busy(busy) => {
                review.facts.busy = Some(busy);
                Moved::Refused
            }
        })
    }

    /// Records a task whose work is on its target already. Under a push, both the target and its
    /// upstream branch get that work.
    pub(crate) fn land_nothing(
        &self,
        lock: &LandingLock,
        evaluation: &mut Evaluation,
        watch: &Watch,
    ) -> Result<Moved> {
        let (accepts, merging) = (self.accepts, evaluation.mergeable());
        let (tip, target) = (
            merging.upstream.tip.clone(),
            evaluation.review.facts.target.clone(),
        );
        accepts.git.keep(self.code, &[&merging.range.head])?;
        let events = self.events(evaluation, None);
        match &evaluation.remote {
            Some(remote) if remote.through_forge => {
                let landing = RemoteLanding {
                    target,
                    to: remote.branch.clone(),
                    commit: Some(tip).filter(|_| evaluation.review.outline.task.parent.is_none()),
                    tasks: vec![events],
                };
                accepts
                    .transfers
                    .finish(lock, &landing)
                    .map(|_| Moved::Landed)
            }
            Some(remote) if remote.local != remote.tip => {
                let to = BranchMove {
                    branch: &target,
                    old: &tip,
                    new: &tip,
                    verify: None,
                    hooks: accepts.hooks.may_exist()?,
                };
                self.move_target(lock, evaluation, to, vec![events], watch)
            }
            _ => accepts.lander.record(None, &events).map(|()| Moved::Landed),
        }
    }
}

/// What to say of how the local target followed a landing on its remote.
pub(super) fn followed(task: &Task, advanced: &Advanced) -> Option<String> {
    let target = &task.target;
    let cause = match advanced {
        Advanced::Landed { .. } => return stale_submodules_note(advanced),
        Advanced::Busy(busy) => busy.explain(target).0,
        Advanced::BranchMoved | Advanced::VerifyFailed => {
            format!("`{target}` has commits that the remote lacks.")
        }
    };
    Some(format!(
        "The local `{target}` does not have the merge yet. {cause}"
    ))
}
