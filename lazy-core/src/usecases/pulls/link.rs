//! Making a task of anyone's pull request.

use super::Pulls;
use super::publish::PublishError;
use crate::base::{BranchName, Coded, Result, TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::Rows;
use crate::services::{LockKey, Progress, Watch};
use crate::task::{Action, Actor, Event, PullEvent, PullRequest, PullState, RemoteBranch};
use crate::usecases::NewLink;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum LinkError {
    #[error("`{}` is neither a number nor the address of a pull request of the repository at `{}`. Give its number, as in 12.", text::visible_line(&text::shorten(.0, 200)), .1)]
    NotOurs(String, String),
    #[error("Pull request #{0} already belongs to task {1}.")]
    Linked(u64, TaskCode),
    #[error("Pull request #{0} is {state}. Only an open one can become a task.", state = .1.as_str())]
    Ended(u64, PullState),
    #[error("Pull request #{0} lands on `{1}`, which has no local branch. Create one, and try again: git branch --track {branch} {1}", branch = text::shell_quote(.1.branch.as_str()))]
    NoTarget(u64, RemoteBranch),
}

impl Coded for LinkError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotOurs(..) => "forge-not-found",
            Self::Linked(..) => "branch-taken",
            Self::Ended(..) => "forge-refused",
            Self::NoTarget(..) => "no-target",
        }
    }
}

impl Pulls {
    /// Creates a task from the pull request with this number or address, and returns its code. The
    /// pull request may come from a fork. `new` may give the code, the goal and the parent.
    ///
    /// None of its code runs until a person [trusts](Self::trust), checks, starts or accepts the task.
    pub fn link(
        &self,
        actor: &Actor,
        pull: &str,
        mut new: NewLink,
        watch: &Watch,
    ) -> Result<TaskCode> {
        actor.may(Action::Decide, None)?;
        let watch = &watch.clone().attended_by(actor);
        let (_, target) = self.branches.target_of(new.parent.as_deref())?;
        let top = self
            .log
            .target_chain(target)?
            .pop()
            .expect("a chain holds its start");
        let upstream = self.pull_requests.upstream(&top)?;
        let forge = &*self.pull_requests.forge(&upstream.remote, &top)?;
        let number = pull.trim().trim_start_matches(['#', '!']).parse().ok();
        let number = (number.or_else(|| forge.number_in(pull)))
            .ok_or_else(|| LinkError::NotOurs(pull.into(), upstream.remote.clone()))?;
        watch.tell(Progress::Step("Reading the pull request"));
        let mut described = forge.pull_request(number)?;
        let pull = &mut described.pull;
        if !pull.state.is_open() {
            return Err(LinkError::Ended(number, pull.state).into());
        }
        let base = RemoteBranch {
            remote: pull.remote.clone(),
            branch: pull.base.parse()?,
        };
        // The base's newest commits tell the pull request's own from those that it is built on.
        self.transfers.fetch(&base, watch)?;
        pull.head = self.pull_requests.fetch_head(forge, pull, watch)?;

        let lock = self.locks.lock(LockKey::Link)?;
        let others = self.open_pulls(&pull.remote)?;
        if let Some((task, _)) = others.iter().find(|(_, other)| other.number == number) {
            return Err(LinkError::Linked(number, task.clone()).into());
        }
        if new.parent.is_none() {
            let below = others
                .iter()
                .find(|(_, it)| it.branch == pull.base && !it.from_fork);
            new.parent = Some(match below {
                Some((task, _)) => task.to_string(),
                None if base == upstream => top.to_ref(),
                None => self.local_branch(number, base)?.to_ref(),
            });
        }
        let (head, linked) = (pull.head.clone(), PullEvent::Linked(pull.clone().into()));
        let wanted = format!("pr-{number}").parse()?;
        let title = Some(text::single_spaced(&described.title)).filter(|it| !it.is_empty());
        new.goal = new.goal.or(title);
        let by = self.access.who(actor)?;
        let task = (self.tasks).link_commit(&by, &head, wanted, new, Event::PullRequest(linked))?;
        drop(lock);

        let rest = (self
            .pull_requests
            .record(forge, &task.code, &described.pull))
        .and_then(|task| self.pull_requests.bring_comments(forge, &task, &described));
        if let Err(error) = rest {
            watch.tell(Progress::Warning(&format!(
                "Its CI and comments could not be read. {error}"
            )));
        }
        Ok(task.code)
    }

    /// Lets the commits that the task has got from its pull request so far run here: in `setup`,
    /// git hooks, checks and agents. A person who checks, starts or accepts the task does that too.
    pub fn trust(&self, actor: &Actor, code: &TaskCode) -> Result<()> {
        self.trust_at(actor, code, None)
    }

    /// Like [`Self::trust`], unless commits have come since the head that was `shown`.
    #[doc(hidden)]
    pub fn trust_at(&self, actor: &Actor, code: &TaskCode, shown: Option<&ObjectId>) -> Result<()> {
        let task = self.access.task_for(actor, Action::Decide, code)?;
        if shown.is_some() && shown != self.branches.tips_of(&task)?.0.as_ref() {
            return Err(PublishError::HeadMoved(code.clone()).into());
        }
        self.access.allow_code(actor, code)
    }

    /// The open tasks that have a pull request at `remote`.
    fn open_pulls(&self, remote: &str) -> Result<Vec<(TaskCode, PullRequest)>> {
        let mut pulls = Vec::new();
        for row in self.store.rows(Rows::Open)? {
            if row.pull_request.is_some() {
                let pull = self.log.load(&row.code)?.pull_request.map(|it| it.seen);
                pulls.extend(
                    pull.filter(|it| it.remote == remote)
                        .map(|it| (row.code, it)),
                );
            }
        }
        Ok(pulls)
    }

    fn local_branch(&self, number: u64, base: RemoteBranch) -> Result<BranchName> {
        match self.branches.tip(&base.branch)? {
            Some(_) => Ok(base.branch),
            None => Err(LinkError::NoTarget(number, base).into()),
        }
    }
}
