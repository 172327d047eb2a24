//! Making a task from a goal, under a code that is free.

use super::Project;
use crate::base::{BranchName, Coded, Result, TaskCode, text};
use crate::config::AgentName;
use crate::task::{
    Action, Actor, Brief, Denied, Event, Reviewer, Task, TaskRow, Who, optional_text, required_text,
};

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

        let brief = Brief {
            goal: required_text("goal", &new.goal)?,
            prompt: optional_text("prompt", new.prompt.as_deref())?,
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
            let branch = self.new_branch_name(code)?;
            match self.tip(&branch)? {
                Some(_) if self.find(code)?.is_none() => {
                    Err(CreateError::BranchTaken(branch).into())
                }
                _ => self.begin(&self.who(actor)?, code, &events),
            }
        })
    }

    /// Tries `begin` with `wanted`, and then with its variants unless it was `given`.
    pub(super) fn under_free_code(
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

    pub(super) fn begin(&self, by: &Who, code: &TaskCode, events: &[Event]) -> Result<Task> {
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
}
