//! Making a task: from a goal, from a branch, or from the checkout that an agent is in.

use super::{Project, TaskError};
use crate::config::{AgentName, MergeStyle};
use crate::diff::ObjectId;
use crate::error::{Coded, Result};
use crate::ports::{Checkout, Rows, Upstream};
use crate::task::{
    Action, Actor, Branch, BranchName, Brief, Denied, Event, Reviewer, Task, TaskCode, TaskRow,
    Who, default_branch, required_text,
};
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub goal: String,
    pub code: Option<TaskCode>,
    pub prompt: Option<String>,
    /// A task's code, or a branch.
    pub parent: Option<String>,
    pub agent: Option<AgentName>,
    pub model: Option<String>,
    /// A person's choice. For an agent, its role decides.
    pub reviewer: Option<Reviewer>,
}

#[derive(Clone, Debug, Default)]
pub struct NewLink {
    /// `None` for the branch that is checked out here.
    pub branch: Option<BranchName>,
    pub code: Option<TaskCode>,
    pub goal: Option<String>,
    /// A task's code, or a branch.
    pub parent: Option<String>,
}

/// The task cannot be made, or found from where the caller is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CreateError {
    #[error(
        "The code {0} is taken, and a code is never used twice. Choose another, or leave it out."
    )]
    CodeTaken(TaskCode),
    #[error(
        "The branch `{0}` exists already. Choose another code, or make a task of it with `lazy link {0}`."
    )]
    BranchTaken(BranchName),
    #[error("The branch `{0}` is already that of task {1}. `lazy show {1}` shows it.")]
    Linked(BranchName, TaskCode),
    #[error("There is no task or local branch `{}`. `lazy list` and `git branch` show those that there are.", text::shorten(.0, 80))]
    NoParent(String),
    #[error(
        "The repository has no commit yet, so there is no branch to land on. Make a first commit."
    )]
    NoCommits,
    #[error(
        "lazy cannot tell which branch is the default. Name the target with --parent BRANCH, or set `git config init.defaultBranch BRANCH`."
    )]
    NoDefaultBranch,
    #[error("No branch is checked out here. Make one for the work, with `git switch -c NAME`.")]
    NoBranchHere,
    #[error(
        "`{0}` is a branch that tasks land on, so it cannot be a task. Make a branch for the work, with `git switch -c NAME`."
    )]
    IsTarget(BranchName),
    #[error(
        "`{0}` cannot be the target, since the task's work would land on itself. Choose another branch."
    )]
    Cycle(BranchName),
}

impl Coded for CreateError {
    fn code(&self) -> &'static str {
        match self {
            Self::CodeTaken(_) => "code-taken",
            Self::BranchTaken(_) | Self::Linked(..) => "branch-taken",
            Self::NoParent(_) | Self::NoCommits | Self::NoDefaultBranch | Self::Cycle(_) => {
                "no-target"
            }
            Self::NoBranchHere | Self::IsTarget(_) => "needs-branch",
        }
    }
}

#[doc(hidden)]
impl Project {
    /// Makes a task in the backlog.
    pub fn create(&self, actor: &Actor, new: NewTask) -> Result<Task> {
        actor.may(Action::Direct, None)?;
        let prompt = new.prompt.filter(|prompt| !prompt.trim().is_empty());
        let brief = Brief {
            goal: required_text("goal", &new.goal)?,
            prompt: prompt
                .map(|prompt| required_text("prompt", &prompt))
                .transpose()?,
            agent: new.agent,
            model: new.model,
        };
        let (parent, target) = match (actor, new.parent) {
            (Actor::Agent(own), None) => self.target_of(Some(own.as_str()))?,
            (Actor::Agent(_), Some(_)) => return Err(Denied::NotAPerson.into()),
            (_, parent) => self.target_of(parent.as_deref())?,
        };
        let reviewer = match actor {
            Actor::Agent(_) | Actor::TrustedLead => Reviewer::Agent,
            Actor::Lead => Reviewer::Human,
            Actor::Owner | Actor::Member(..) | Actor::Step(_) => {
                new.reviewer.unwrap_or(Reviewer::Human)
            }
        };
        let wanted = new
            .code
            .clone()
            .unwrap_or_else(|| TaskCode::suggest(&brief.goal));
        let events = [Event::Created {
            brief,
            parent,
            target,
            reviewer,
        }];
        self.under_free_code(&wanted, new.code.is_some(), |code| {
            match self.tip(&code.branch())? {
                Some(_) if self.find(code)?.is_none() => {
                    Err(CreateError::BranchTaken(code.branch()).into())
                }
                _ => self.begin(&self.who(actor)?, code, &events),
            }
        })
    }

    /// Makes a task of an existing branch.
    pub fn link(&self, actor: &Actor, new: NewLink) -> Result<Task> {
        actor.may(Action::Direct, None)?;
        let _lock = self.ports.host.lock("link")?;
        let branch = match new.branch.clone() {
            Some(branch) => branch,
            None => self.branch_here()?,
        };
        match self.open_row_on(&branch)? {
            Some(row) => Err(CreateError::Linked(branch, row.code).into()),
            None => self.link_branch(&self.who(actor)?, branch, new),
        }
    }

    /// The open task of the checkout that the project was opened in.
    pub fn task_here(&self) -> Result<Option<TaskCode>> {
        let Some(here) = self.checkout_here()? else {
            return Ok(None);
        };
        let rows = self.ports.store.rows(Rows::Open)?;
        let holds = |row: &&TaskRow| {
            here.branch
                .iter()
                .chain(&here.held)
                .any(|b| row.branch.as_ref() == Some(b))
        };
        let made = rows
            .iter()
            .find(|row| row.worktree.as_ref() == Some(&here.path));
        Ok(made
            .or_else(|| rows.iter().find(holds))
            .map(|row| row.code.clone()))
    }

    /// Like [`Self::task_here`], for an agent that is about to write: a branch that is no open
    /// task's becomes one, unless tasks land on it.
    pub fn task_here_or_link(&self) -> Result<TaskCode> {
        let _lock = self.ports.host.lock("link")?;
        if let Some(code) = self.task_here()? {
            return Ok(code);
        }
        let branch = self.branch_here()?;
        if self
            .ports
            .store
            .rows(Rows::Open)?
            .iter()
            .any(|row| row.target == branch)
        {
            return Err(CreateError::IsTarget(branch).into());
        }
        Ok(self
            .link_branch(&Who::Lazy, branch, NewLink::default())?
            .code)
    }

    fn checkout_here(&self) -> Result<Option<Checkout>> {
        let here = self.ports.worktrees.here();
        let mut checkouts = self.ports.worktrees.list()?.into_iter();
        Ok(checkouts.find(|checkout| Some(checkout.path.as_path()) == here && !checkout.bare))
    }

    fn branch_here(&self) -> Result<BranchName> {
        Ok(self
            .checkout_here()?
            .and_then(|here| here.branch)
            .ok_or(CreateError::NoBranchHere)?)
    }

    fn link_branch(&self, by: &Who, branch: BranchName, new: NewLink) -> Result<Task> {
        let git = &self.ports.git;
        let (parent, target) = self.target_of(new.parent.as_deref())?;
        if self.target_chain(target.clone())?.contains(&branch) {
            return Err(match new.parent {
                Some(_) => CreateError::Cycle(target).into(),
                None => CreateError::IsTarget(branch).into(),
            });
        }
        let head = self.require_tip(&branch)?;
        if let Some(parent) = &parent {
            self.ensure_branch(parent)?;
        }
        let tip = self.require_tip(&target)?;
        let taken_in = self.squashed_from(&branch, &target, &tip)?;
        let fork = self
            .span(
                &Upstream {
                    tip,
                    absorbed: taken_in.clone(),
                },
                &head,
            )?
            .base;
        let subject = if fork == head {
            String::new()
        } else {
            git.subject(&head)?
        };
        let fallback = if subject.trim().is_empty() {
            branch.to_string()
        } else {
            subject
        };
        let brief = Brief {
            goal: required_text("goal", &new.goal.unwrap_or(fallback))?,
            ..Brief::default()
        };
        let wanted = new
            .code
            .clone()
            .unwrap_or_else(|| TaskCode::suggest(branch.as_str().trim_start_matches("lazy/")));
        let events = [
            Event::Created {
                brief,
                parent,
                target,
                reviewer: Reviewer::Human,
            },
            Event::Branched {
                branch: Branch {
                    name: branch,
                    made: false,
                },
                fork,
                taken_in,
            },
            Event::HeadSeen(head.clone()),
        ];
        self.under_free_code(&wanted, new.code.is_some(), |code| {
            if self.find(code)?.is_none() {
                git.keep(code, &[&head])?;
            }
            self.begin(by, code, &events)
        })
    }

    /// The head that an earlier task on `branch` squashed into `target`, and the squash, if that is
    /// still there.
    fn squashed_from(
        &self,
        branch: &BranchName,
        target: &BranchName,
        tip: &ObjectId,
    ) -> Result<Vec<ObjectId>> {
        let rows = self.ports.store.rows(Rows::OnBranch(branch))?.into_iter();
        let mut landings = rows
            .filter(|row| row.target == *target)
            .filter_map(|row| row.landed.zip(row.span));
        Ok(match landings.next_back() {
            Some((landed, span))
                if landed.style == MergeStyle::Squash
                    && self.ports.git.is_ancestor(&landed.commit, tip)? =>
            {
                vec![span.head, landed.commit]
            }
            _ => Vec::new(),
        })
    }

    /// Tries `begin` with `wanted`, and then with its variants unless it was `given`.
    fn under_free_code(
        &self,
        wanted: &TaskCode,
        given: bool,
        begin: impl Fn(&TaskCode) -> Result<Task>,
    ) -> Result<Task> {
        let taken = |result: &Result<Task>| {
            !given
                && result
                    .as_ref()
                    .is_err_and(|error| error.cause::<CreateError>().is_some())
        };
        let mut attempts = wanted.variants().map(|code| begin(&code));
        attempts
            .find(|result| !taken(result))
            .expect("the variants never run out")
    }

    fn begin(&self, by: &Who, code: &TaskCode, events: &[Event]) -> Result<Task> {
        let records = self.stamp(by, events.to_vec());
        let task = Task::fold(code.clone(), &records).expect("the first event is the creation");
        match self
            .ports
            .store
            .append(0, &records, &TaskRow::from(&task))?
        {
            true => Ok(task),
            false => Err(CreateError::CodeTaken(code.clone()).into()),
        }
    }

    /// The parent task and the target that `given` names: a task, a branch, or nothing.
    pub(super) fn target_of(&self, given: Option<&str>) -> Result<(Option<TaskCode>, BranchName)> {
        let Some(given) = given else {
            return Ok((None, self.default_branch(&self.ports.worktrees.list()?)?));
        };
        let task = given
            .parse()
            .ok()
            .map(|code| self.find(&code))
            .transpose()?
            .flatten();
        if let Some(parent) = task.as_ref().filter(|task| task.status().is_open()) {
            let branch = parent
                .branch_name()
                .cloned()
                .unwrap_or_else(|| parent.code.branch());
            return Ok((Some(parent.code.clone()), branch));
        }
        if let Ok(branch) = given.parse::<BranchName>()
            && self.tip(&branch)?.is_some()
        {
            return Ok((self.open_row_on(&branch)?.map(|row| row.code), branch));
        }
        let ended: Option<TaskError> = task.and_then(|task| task.require_open().err());
        Err(ended.map_or_else(|| CreateError::NoParent(given.into()).into(), Into::into))
    }

    pub(super) fn default_branch(&self, checkouts: &[Checkout]) -> Result<BranchName> {
        let open = self.ports.store.rows(Rows::Open)?;
        let mut branches = self.ports.git.branches()?;
        if branches.is_empty() {
            return Err(CreateError::NoCommits.into());
        }
        branches.retain(|branch| open.iter().all(|row| row.branch.as_ref() != Some(branch)));
        let current = checkouts.first().and_then(|main| main.branch.as_ref());
        let found = default_branch(&branches, &self.ports.git.default_branch_hints()?, current);
        Ok(found.cloned().ok_or(CreateError::NoDefaultBranch)?)
    }
}
