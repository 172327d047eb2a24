//! Pushing a task's branch, and opening or updating its pull request.

use super::{PublishOptions, Published, Pulls};
use crate::accept::Secret;
use crate::base::{BranchName, Coded, Explanation, Remedy, Result, TaskCode, text};
use crate::diff::{Digest, ObjectId};
use crate::ports::{DescribedPull, Forge, Lease, NewPull, PullEdit, Push, Pushed};
use crate::services::{OWN_TOKEN, Progress};
use crate::task::{
    Action, Actor, Denied, Event, PublishedText, PullEvent, PullRequest, PullState, RemoteBranch,
    Task,
};
use crate::view::{Review, pull_body};

/// The longest title that every forge takes, with room to mark a draft.
const MAX_TITLE_CHARS: usize = 240;

/// Nothing was published.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PublishError {
    #[error("Task {0} has no committed change, so there is nothing to publish.")]
    Empty(TaskCode),
    #[error("Task {0} has new commits since it was shown. Read them, and try again.")]
    HeadMoved(TaskCode),
    #[error(
        "Task {task} would publish {}:\n{}\n\nNothing was pushed. Remove it from every commit, and revoke it if it has been shared. If it is test data, approve its file.",
        text::count(.secrets.len(), "credential"), text::bullets(.secrets, 20)
    )]
    Secret {
        task: TaskCode,
        secrets: Vec<Secret>,
    },
    #[error(
        "The goal or the report of task {0} has {1}, which would be in the pull request. Nothing was pushed. Have the agent file its report again without it."
    )]
    SecretInText(TaskCode, String),
    #[error(
        "Task {0} would publish {1}. Nothing was pushed. Rewrite that commit without it, and revoke it if it has been shared."
    )]
    SecretInCommit(TaskCode, String),
    #[error(
        "Task {task} is built on {} of `{target}` that `{base}` lacks, and would publish those too. Nothing was pushed. Push `{target}` first.",
        text::count(*.commits, "commit")
    )]
    Unpushed {
        task: TaskCode,
        target: BranchName,
        base: RemoteBranch,
        commits: usize,
    },
    #[error(
        "The remote has no branch `{0}` for the pull request to land on. Push that branch first."
    )]
    NoBase(RemoteBranch),
    #[error(
        "`{0}` has commits that task {1} lacks, so nothing was pushed. Pull to bring them to the task. If the branch belongs to other work, delete or rename it on the forge."
    )]
    Stale(RemoteBranch, TaskCode),
    #[error("The push to `{0}` was refused. {1}")]
    Refused(RemoteBranch, String),
    #[error(
        "Pull request #{0} comes from a fork, which lazy does not push to. Ask its author for the change."
    )]
    Fork(u64),
    #[error("Pull request #{0} is closed, so it cannot be updated. Reopen it on the forge.")]
    Closed(u64),
    #[error(
        "Pull request #{0} is merged, and task {1} lacks that merge. Pull first. If the task has later work, sync it, and publish again to open a new pull request."
    )]
    Merged(u64, TaskCode),
}

impl Coded for PublishError {
    fn code(&self) -> &'static str {
        match self {
            Self::Empty(_) => "nothing-to-publish",
            Self::HeadMoved(_) => "head-moved",
            Self::Secret { .. } | Self::SecretInText(..) | Self::SecretInCommit(..) => "secret",
            Self::Unpushed { .. } => "unpushed-commits",
            Self::NoBase(_) => "no-target",
            Self::Stale(..) | Self::Refused(..) | Self::Fork(_) => "push-refused",
            Self::Closed(_) | Self::Merged(..) => "forge-refused",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        let (remedy, task) = match self {
            Self::HeadMoved(task) => (Remedy::ReadChanges, task),
            Self::Secret { task, .. } => (Remedy::ApproveSecrets, task),
            Self::SecretInText(task, _) | Self::SecretInCommit(task, _) => {
                (Remedy::TellAgent, task)
            }
            Self::Merged(_, task) => (Remedy::Sync, task),
            _ => return None,
        };
        Some(Explanation::new(self.to_string()).offering(remedy, task))
    }
}

/// One task on its way to the forge.
struct Publish<'a> {
    pulls: &'a Pulls,
    actor: &'a Actor,
    options: &'a PublishOptions,
    forge: &'a dyn Forge,
    task: &'a Task,
    head: &'a ObjectId,
    base: &'a RemoteBranch,
}

impl Pulls {
    /// Pushes the task's branch, and opens its pull request or updates it. The goal is the title. The
    /// report, the walkthrough and the evidence are the body, beside what people have written there.
    ///
    /// A subtask's pull request is stacked on its parent's, which must be published first.
    pub fn publish(
        &self,
        actor: &Actor,
        code: &TaskCode,
        options: &PublishOptions,
    ) -> Result<Published> {
        self.access
            .task_for(actor, Action::Decide, code)?
            .require_branch()?;
        if options.no_verify && *actor != Actor::Owner {
            return Err(Denied::Override.into());
        }
        let options = &options
            .clone()
            .with_watch(options.watch.clone().attended_by(actor));
        let _lock = self.access.lock_task(code, &options.watch)?;
        let review = self.reviews.review(actor, code)?;
        let task = &review.outline.task;
        task.require_open()?;
        task.require_idle(actor)?;
        let head = &self.branches.require_tip(task.require_branch()?)?;
        let shown = [
            review.outline.head().map(ObjectId::as_str),
            options.head.as_deref(),
        ];
        if shown.into_iter().flatten().any(|it| it != head.as_str()) {
            return Err(PublishError::HeadMoved(code.clone()).into());
        }
        if review.outline.change.is_empty() && task.pull_request.is_none() {
            return Err(PublishError::Empty(code.clone()).into());
        }
        let base = &self.pull_requests.base_branch(task)?;
        let forge = &*self.pull_requests.forge(&base.remote, &task.target)?;
        let publish = Publish {
            pulls: self,
            actor,
            options,
            forge,
            task,
            head,
            base,
        };
        publish.run(&review)
    }

    /// Whether the task's target has a branch on a remote. It sends nothing, and starts no process.
    #[doc(hidden)]
    pub fn has_base(&self, task: &Task) -> bool {
        self.pull_requests.base_branch(task).is_ok()
    }

    /// `codes` with every parent before its subtasks, and each task once.
    #[doc(hidden)]
    pub fn parents_first(&self, codes: &[TaskCode]) -> Result<Vec<TaskCode>> {
        let mut by_depth = Vec::new();
        for code in codes {
            let depth = self.log.target_chain(self.log.load(code)?.target)?.len();
            if !by_depth.contains(&(depth, code)) {
                by_depth.push((depth, code));
            }
        }
        by_depth.sort_by_key(|(depth, _)| *depth);
        Ok(by_depth.into_iter().map(|(_, code)| code.clone()).collect())
    }
}

impl Publish<'_> {
    fn run(&self, review: &Review) -> Result<Published> {
        let (pulls, task, watch) = (self.pulls, self.task, &self.options.watch);
        let goal = text::single_spaced(text::first_line(&task.brief.goal));
        let title = text::shorten(&goal, MAX_TITLE_CHARS);
        let section = pull_body::section(review, &pulls.reviews.jump_links(&review.outline)?);

        watch.tell(Progress::Step("Looking for the pull request"));
        let existing = self.existing()?;
        if existing.is_none() && review.outline.change.is_empty() {
            return Err(PublishError::Empty(task.code.clone()).into());
        }
        let both = task.pull_request.as_ref().zip(existing.as_ref());
        let is_linked =
            both.is_some_and(|(known, it)| known.is_linked && known.seen.number == it.pull.number);
        if !is_linked && let Some(kind) = self.secret_in(&format!("{title}\n{section}")) {
            return Err(PublishError::SecretInText(task.code.clone(), kind.into()).into());
        }
        let branch = match &existing {
            Some(existing) => existing.pull.branch.parse()?,
            None => task.require_branch()?.clone(),
        };
        let remote = self.base.remote.clone();
        let to = RemoteBranch { remote, branch };
        self.push(&to)?;

        watch.tell(Progress::Step("Writing the pull request"));
        let digest = Digest::of(section.as_bytes());
        pulls.store.put_blob(&digest, section.as_bytes())?;
        let pull = match &existing {
            Some(existing) if is_linked => self.update(existing, None, None)?,
            Some(existing) => self.update_text(existing, &title, &section)?,
            None => self.forge.create(NewPull {
                branch: to.branch.as_str(),
                base: self.base.branch.as_str(),
                title: &title,
                body: &pull_body::merge("", None, &section),
                draft: self.options.draft,
            })?,
        };
        // The forge may not have noticed the push yet.
        let pull = PullRequest {
            head: self.head.clone(),
            ..pull
        };
        let published = Event::PullRequest(PullEvent::Published {
            pull: pull.clone().into(),
            text: (!is_linked).then(|| PublishedText {
                title: title.into(),
                section: digest,
            }),
        });
        let by = pulls.access.who(self.actor)?;
        let mut now = pulls
            .log
            .record(&task.code, &by, |_| Ok(vec![published.clone()]))?;
        let mut notes = self.notes(review, &pull);
        match pulls.pull_requests.record(self.forge, &task.code, &pull) {
            Ok(with_ci) => now = with_ci,
            Err(error) => notes.push(format!("Its CI could not be read. {error}")),
        }
        Ok(Published {
            task: task.code.clone(),
            pull: now.require_pull()?.summary(),
            is_new: existing.is_none(),
            notes,
        })
    }

    /// The open pull request to update. One that was opened by hand, or by a publish whose reply was
    /// lost, is found by its branch. A merged one is replaced, and so is a closed one of lazy's own.
    fn existing(&self) -> Result<Option<DescribedPull>> {
        if let Some(known) = &self.task.pull_request {
            let found = self.forge.pull_request(known.seen.number)?;
            let PullRequest { number, state, .. } = found.pull;
            match state {
                PullState::Merged if self.is_past(&found.pull)? => {}
                PullState::Merged => {
                    return Err(PublishError::Merged(number, self.task.code.clone()).into());
                }
                _ if found.pull.from_fork => return Err(PublishError::Fork(number).into()),
                PullState::Open | PullState::Draft => return Ok(Some(found)),
                PullState::Closed if !known.is_linked => {}
                PullState::Closed => return Err(PublishError::Closed(number).into()),
            }
        }
        Ok(self.forge.find(self.task.require_branch()?.as_str())?)
    }

    /// Whether a new pull request would bring nothing to the base that `merged` has brought there.
    fn is_past(&self, merged: &PullRequest) -> Result<bool> {
        let (git, is_same_base) = (&self.pulls.git, merged.base == self.base.branch.as_str());
        Ok(
            match merged.merge_commit.as_ref().filter(|_| is_same_base) {
                Some(merge) => {
                    git.resolve(merge.as_str())?.is_some() && git.is_ancestor(merge, self.head)?
                }
                None => true,
            },
        )
    }

    /// The kind of a credential in `text` that must not be published.
    fn secret_in(&self, text: &str) -> Option<&'static str> {
        (self.task.unapproved_secret_in(text))
            .or_else(|| self.forge.has_token(text.as_bytes()).then_some(OWN_TOKEN))
    }

    /// Replaces the remote's branch only if the task has had every commit of it.
    fn push(&self, to: &RemoteBranch) -> Result<()> {
        let Self {
            pulls, task, head, ..
        } = *self;
        let (watch, code) = (&self.options.watch, &task.code);
        let base_tip = pulls.transfers.fetch(self.base, watch)?;
        let base_tip = base_tip.ok_or_else(|| PublishError::NoBase(self.base.clone()))?;
        let tip = pulls.transfers.fetch(to, watch)?;
        pulls.branches.see_head(task, head)?;
        if tip.as_ref() != Some(head) {
            let stale = || PublishError::Stale(to.clone(), code.clone());
            let lease = match &tip {
                None => Lease::Absent,
                Some(tip) if task.shared_head.as_ref() == Some(tip) => Lease::At(tip),
                Some(tip) if pulls.git.is_ancestor(tip, head)? => Lease::At(tip),
                Some(_) => return Err(stale().into()),
            };
            self.require_fit_to_push(Vec::from_iter(tip.iter().cloned().chain([base_tip])))?;
            let push = Push {
                to,
                commit: head,
                lease,
            };
            match (pulls.transfers).push(task, push, !self.options.no_verify, watch)? {
                Pushed::Done => {}
                Pushed::Stale => return Err(stale().into()),
                Pushed::Refused(words) => {
                    return Err(PublishError::Refused(to.clone(), words).into());
                }
            }
        }
        if task.shared_head.as_ref() != Some(head) {
            pulls
                .log
                .note(code, Event::PullRequest(PullEvent::Pushed(head.clone())))?;
        }
        Ok(())
    }

    /// Looks at every commit that the remote would get. It has the commits `public` already.
    fn require_fit_to_push(&self, mut public: Vec<ObjectId>) -> Result<()> {
        let Self {
            pulls, task, head, ..
        } = *self;
        let mut secrets = pulls.secrets.in_history(head, &public)?;
        secrets.retain(|secret| !task.approved_secrets.contains_key(&secret.digest));
        if !secrets.is_empty() {
            let task = task.code.clone();
            return Err(PublishError::Secret { task, secrets }.into());
        }
        let refuse = |what| Err(PublishError::SecretInCommit(task.code.clone(), what).into());
        for (commit, message) in pulls.git.messages(head, &public)? {
            if let Some(kind) = task.unapproved_secret_in(&message) {
                return refuse(format!(
                    "{kind}, in the message of commit {}",
                    commit.short()
                ));
            }
        }
        if let Some((commit, path)) = pulls.secrets.own_token(self.forge, head, &public)? {
            let path = path.map_or("the message".into(), |path| path.to_string());
            return refuse(format!(
                "{OWN_TOKEN}, in {path} of commit {}",
                commit.short()
            ));
        }
        if self.options.with_unpushed {
            return Ok(());
        }
        let heads = std::slice::from_ref(head);
        let all = pulls.git.commits(heads, &public)?.len();
        public.push(pulls.branches.require_tip(&task.target)?);
        match all - pulls.git.commits(heads, &public)?.len() {
            0 => Ok(()),
            commits => Err(PublishError::Unpushed {
                task: task.code.clone(),
                target: task.target.clone(),
                base: self.base.clone(),
                commits,
            }
            .into()),
        }
    }

    /// A title that someone has changed on the forge stays, until the goal changes too.
    fn update_text(
        &self,
        existing: &DescribedPull,
        title: &str,
        section: &str,
    ) -> Result<PullRequest> {
        let known =
            (self.task.pull_request.as_ref()).filter(|it| it.seen.number == existing.pull.number);
        let earlier = known.and_then(|it| it.published.as_ref());
        let old = earlier
            .map(|it| self.pulls.store.blob(&it.section))
            .transpose()?;
        let old = old.as_deref().map(String::from_utf8_lossy);
        let body = pull_body::merge(&existing.body, old.as_deref(), section);
        let is_renamed = earlier.is_some_and(|it| it.title != title);
        self.update(existing, is_renamed.then_some(title), Some(&body))
    }

    fn update(
        &self,
        existing: &DescribedPull,
        title: Option<&str>,
        body: Option<&str>,
    ) -> Result<PullRequest> {
        let edit = PullEdit {
            base: Some(self.base.branch.as_str()).filter(|base| *base != existing.pull.base),
            title,
            body: body.filter(|body| *body != existing.body),
        };
        Ok(match edit == PullEdit::default() {
            true => existing.pull.clone(),
            false => self.forge.update(&existing.pull, edit)?,
        })
    }

    fn notes(&self, review: &Review, pull: &PullRequest) -> Vec<String> {
        let is_dirty = (review.worktree_status.as_ref()).is_some_and(|it| !it.is_clean());
        let notes = [
            is_dirty.then_some("The worktree has uncommitted work, which was not published."),
            (self.options.draft && pull.state != PullState::Draft).then_some(
                "The pull request was already open, and is not a draft. Make it one on the forge.",
            ),
        ];
        notes.into_iter().flatten().map(String::from).collect()
    }
}
