//! An accept of a task that has a pull request: lazy's gates, and then the forge's merge.

use std::slice;

use super::push::followed;
use super::{Accept, AcceptHooks, Moved};
use crate::accept::{ForgeRefusal, PushRefusal};
use crate::base::Result;
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Advanced, MergeReply, PortError, PullMerge};
use crate::services::{
    BranchMove, Evaluation, LandingLock, OWN_TOKEN, Progress, RemoteLanding, RemoteTarget, Watch,
};
use crate::task::{
    CiState, Event, Landed, PullEvent, PullRequest, PullState, RemoteBranch, Task, Who,
};

/// After one of these errors, the forge has not acted on the request.
const NOT_CARRIED_OUT: [&str; 3] = ["forge-auth", "forge-rate-limit", "forge-not-found"];

impl Evaluation {
    pub(crate) fn is_through_forge(&self) -> bool {
        self.remote.as_ref().is_some_and(|it| it.through_forge)
    }
}

impl Accept<'_> {
    /// Asks the forge for the state and the CI of the task's pull request.
    pub(crate) fn refresh_pull(&self, watch: &Watch) -> Result<Task> {
        let (accepts, task) = (self.accepts, self.accepts.log.load(self.code)?);
        watch.tell(Progress::Step("Reading the pull request"));
        let forge = accepts.pull_requests.forge_of(&task)?;
        accepts.pull_requests.refresh(&*forge, &task)
    }

    /// Like [`Self::refresh_pull`], and fetches the base. If the pull request is merged already,
    /// this records the task as accepted.
    pub(super) fn fetch_pull(&self, watch: &Watch) -> Result<Vec<String>> {
        let task = self.refresh_pull(watch)?;
        let seen = &task.require_pull()?.seen;
        let base = RemoteBranch {
            remote: seen.remote.clone(),
            branch: seen.base.parse()?,
        };
        let mut notes = match self.has_right_base(&task)? {
            true => self.fetch_target(&task, &base, watch)?,
            false => Vec::new(),
        };
        if seen.state == PullState::Merged
            && let Some(found) = self.accepts.record_if_landed(self.code, &self.by)?
        {
            notes.push(match found.accepted {
                true => format!("Pull request #{} was merged already.", seen.number),
                false => found.message,
            });
        }
        Ok(notes)
    }

    pub(super) fn has_right_base(&self, task: &Task) -> Result<bool> {
        let base = self.accepts.pull_requests.base_for(task);
        Ok(base.ok().as_ref() == Some(&task.require_pull()?.seen.base))
    }

    /// Refuses a pull request whose merge would land something other than the task's change.
    pub(super) fn add_forge_refusal(&self, evaluation: &mut Evaluation) -> Result<()> {
        let (outline, facts) = (&evaluation.review.outline, &mut evaluation.review.facts);
        let (Some(pull), Some(head)) = (&mut facts.pull_request, &outline.branch_tip) else {
            return Ok(());
        };
        let task = &outline.task;
        pull.refusal = match &evaluation.remote {
            Some(remote) => self.stray_commits(task, head, remote)?,
            None => Some(ForgeRefusal::OtherBase(
                task.require_pull()?.seen.base.clone(),
            )),
        };
        Ok(())
    }

    fn stray_commits(
        &self,
        task: &Task,
        head: &ObjectId,
        remote: &RemoteTarget,
    ) -> Result<Option<ForgeRefusal>> {
        if task.parent.is_some() {
            return Ok((remote.local != remote.tip).then_some(ForgeRefusal::ParentDiffers));
        }
        if remote.unpushed.is_empty() {
            return Ok(None);
        }
        let in_pull =
            (self.accepts.git).commits(slice::from_ref(head), slice::from_ref(&remote.tip))?;
        let mut stray = remote.unpushed.clone();
        stray.retain(|commit| in_pull.contains(commit));
        Ok((!stray.is_empty()).then(|| ForgeRefusal::Unpushed(remote.branch.clone(), stray)))
    }

    /// Has the forge merge exactly the evaluated head, and then brings that merge here. `earlier` is
    /// recorded before the accept's own events.
    pub(crate) fn merge_on_forge(
        &self,
        lock: &LandingLock,
        evaluation: &mut Evaluation,
        hooks: &AcceptHooks<'_>,
        earlier: Option<Event>,
        watch: &Watch,
    ) -> Result<Moved> {
        let (accepts, watch) = (self.accepts, &watch.clone().attended_by(self.actor));
        let task = &evaluation.review.outline.task.clone();
        let remote = evaluation
            .remote
            .clone()
            .expect("a pull request has a base");
        let head = &evaluation.mergeable().range.head.clone();
        let unmoved = BranchMove {
            branch: &task.target,
            old: &remote.local,
            new: &remote.local,
            verify: Some(&[(task.require_branch()?, head)]),
            hooks: false,
        };
        match accepts.transfers.local_obstacle(&unmoved)? {
            Some(Advanced::Busy(busy)) => {
                evaluation.review.facts.busy = Some(busy);
                return Ok(Moved::Refused);
            }
            Some(Advanced::VerifyFailed) => return Ok(Moved::NewHead),
            Some(_) => return Ok(Moved::NewTip),
            None => {}
        }

        let (forge, known) = (accepts.pull_requests.forge_of(task)?, task.require_pull()?);
        let message = hooks.edited(self.message(evaluation));
        if forge.has_token(message.as_bytes()) {
            evaluation.review.facts.push_refused =
                Some(PushRefusal::SecretInMessage(OWN_TOKEN, None));
            return Ok(Moved::Refused);
        }
        let (number, ci) = (known.seen.number, known.ci_at(head));
        let mut landing = RemoteLanding {
            target: task.target.clone(),
            to: remote.branch.clone(),
            commit: None,
            tasks: vec![self.events(evaluation, None)],
        };
        let merge = PullMerge {
            head,
            style: evaluation.review.facts.style,
            message: &message,
        };
        accepts.git.keep(self.code, &[head])?;
        watch.proceed()?;
        watch.tell(Progress::Step(&format!("Merging pull request #{number}")));
        accepts.transfers.begin(lock, &landing)?;
        let reply = forge.merge(number, merge);
        // An answer may have been lost, so only the pull request's state says what has happened.
        let now = (accepts.pull_requests.refresh(&*forge, task))
            .and_then(|task| Ok(task.require_pull()?.seen.clone()));
        let is_merged = |now: &PullRequest| now.state == PullState::Merged;
        let merged = match (reply, now) {
            (Ok(MergeReply::Merged), Ok(now)) if is_merged(&now) => now,
            (_, Ok(now)) if is_merged(&now) && now.head == *head => now,
            (Ok(MergeReply::Merged), now) => {
                let late = PortError::new("forge-failed", "The forge has not finished the merge.");
                return Err(landing.lost(&now.err().unwrap_or(late.into())));
            }
            (Ok(refusal), _) => {
                accepts.transfers.forget(lock, &landing)?;
                let pull = evaluation.review.facts.pull_request.as_mut();
                let pull = pull.expect("the task has a pull request");
                match refusal {
                    MergeReply::Refused(words) => {
                        pull.refusal = Some(ForgeRefusal::Rejected(words))
                    }
                    _ => pull.has_moved = true,
                }
                return Ok(Moved::Refused);
            }
            (Err(error), _) if NOT_CARRIED_OUT.contains(&error.code) => {
                return accepts
                    .transfers
                    .forget(lock, &landing)
                    .and(Err(error.into()));
            }
            (Err(error), _) => return Err(landing.lost(&error.into())),
        };

        // The merge is done, so Ctrl-C no longer stops the accept.
        let watch = &watch.clone().with_cancel(Default::default());
        let fetched = accepts.transfers.fetch(&remote.branch, watch);
        let tip = fetched.map_err(|error| landing.lost(&error))?;
        let (landed, is_as_checked) = self.inspect_merge(evaluation, &merged, tip.as_ref())?;
        if !is_as_checked {
            evaluation.review.facts.unchecked_merge = merged.merge_commit.clone().or(tip.clone());
        }
        // Other commits on a parent's branch are left to a pull, which knows them as the forge's.
        landing.commit = match &task.parent {
            Some(_) => merged.merge_commit.filter(|_| is_as_checked),
            None => tip,
        };
        landing.tasks = vec![self.events(evaluation, landed)];
        landing.tasks[0].events.splice(..0, earlier);
        let advanced = accepts.transfers.finish(lock, &landing)?;
        if let (Some(parent), Some(commit), Advanced::Landed { .. }) =
            (&task.parent, landing.commit, &advanced)
        {
            accepts.log.record(parent, &Who::Lazy, |parent| {
                let seen = PullRequest {
                    head: commit.clone(),
                    ..parent.require_pull()?.seen.clone()
                };
                let events = [
                    PullEvent::Pushed(commit.clone()),
                    PullEvent::Seen(seen.into()),
                ];
                Ok(events.map(Event::PullRequest).to_vec())
            })?;
        }
        let ci = if ci == CiState::None {
            " No CI job had reported on it."
        } else {
            ""
        };
        let notes = &mut evaluation.review.notes;
        notes.push(format!(
            "Pull request #{number} was merged into `{}`.{ci}",
            remote.branch
        ));
        notes.extend(followed(task, &advanced));
        Ok(Moved::Landed)
    }

    /// The commit that the forge made, if it holds the task's whole change. Also returns whether it
    /// has the tree that was checked.
    fn inspect_merge(
        &self,
        evaluation: &Evaluation,
        merged: &PullRequest,
        tip: Option<&ObjectId>,
    ) -> Result<(Option<Landed>, bool)> {
        let (git, merging) = (&self.accepts.git, evaluation.mergeable());
        let Some(tip) = tip else {
            return Ok((None, false));
        };
        let new = git.commits(slice::from_ref(tip), slice::from_ref(&merging.upstream.tip))?;
        let commit = new
            .iter()
            .find(|it| Some(&it.id) == merged.merge_commit.as_ref());
        let is_as_checked =
            git.tree_of(commit.map_or(tip, |it| &it.id))? == merging.preview.merge.tree;
        let Some(commit) = commit else {
            return Ok((None, is_as_checked));
        };
        git.keep(self.code, &[&commit.id])?;
        let (onto, style) = match &commit.parents[..] {
            [onto, head] if *head == merging.range.head => (onto, MergeStyle::Merge),
            [onto, _] => (onto, MergeStyle::Squash),
            [onto] if evaluation.review.facts.style == MergeStyle::Squash => {
                (onto, MergeStyle::Squash)
            }
            // The project has the forge fast-forward or rebase.
            _ => return Ok((None, is_as_checked)),
        };
        let landed = Landed {
            commit: commit.id.clone(),
            onto: onto.clone(),
            style,
        };
        Ok((Some(landed), is_as_checked))
    }
}
