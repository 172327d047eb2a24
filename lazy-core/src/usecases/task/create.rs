//! Creating a task from a goal, with an unused code.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::config::AgentName;
use crate::services::CreateError;
use crate::task::{
    Action, Actor, Brief, Checklist, ChecklistItem, Denied, Event, Reviewer, Task, TaskRow, Who,
    optional_text, required_text,
};

/// What [`Tasks::create`] makes a task from.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewTask {
    pub(crate) goal: String,
    pub(crate) code: Option<TaskCode>,
    pub(crate) prompt: Option<String>,
    /// A task's code, or a branch.
    pub(crate) parent: Option<String>,
    pub(crate) agent: Option<AgentName>,
    pub(crate) model: Option<String>,
    /// Each with its name.
    pub(crate) artifacts: Vec<(String, Vec<u8>)>,
    /// Chosen by a person. When an agent creates the task, the agent's role decides.
    pub(crate) reviewer: Option<Reviewer>,
}

impl NewTask {
    /// A task with this goal, in one line. The goal becomes the subject of the merge commit.
    pub fn new(goal: impl Into<String>) -> Self {
        Self {
            goal: goal.into(),
            code: None,
            prompt: None,
            parent: None,
            agent: None,
            model: None,
            artifacts: Vec::new(),
            reviewer: None,
        }
    }

    /// Gives it this code, which must be free. Otherwise a free code is made from the goal.
    pub fn with_code(self, code: TaskCode) -> Self {
        Self {
            code: Some(code),
            ..self
        }
    }

    /// Gives its agent these instructions, in addition to the goal.
    pub fn with_prompt(self, prompt: impl Into<String>) -> Self {
        Self {
            prompt: Some(prompt.into()),
            ..self
        }
    }

    /// Attaches a file, such as a screenshot, which its agent is told to look at.
    pub fn with_artifact(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.artifacts.push((name.into(), bytes.into()));
        self
    }

    /// Lands it on this task's branch, as a subtask, or on this branch. Otherwise it lands on the
    /// default branch.
    pub fn with_parent(self, parent: impl Into<String>) -> Self {
        Self {
            parent: Some(parent.into()),
            ..self
        }
    }
}

#[doc(hidden)]
impl NewTask {
    pub fn with_agent(self, agent: AgentName) -> Self {
        Self {
            agent: Some(agent),
            ..self
        }
    }

    pub fn with_model(self, model: impl Into<String>) -> Self {
        Self {
            model: Some(model.into()),
            ..self
        }
    }

    pub fn with_reviewer(self, reviewer: Reviewer) -> Self {
        Self {
            reviewer: Some(reviewer),
            ..self
        }
    }
}

impl Tasks {
    /// Creates a task in the backlog, and returns its code. The task gets its branch and worktree
    /// from [`path`](Self::path) or [`Agents::start`](crate::Agents::start).
    ///
    /// A task that [an agent](Actor::Agent) creates is a subtask of that agent's task.
    pub fn create(&self, actor: &Actor, new: NewTask) -> Result<TaskCode> {
        actor.may(Action::Direct, None)?;

        let brief = Brief {
            goal: required_text("goal", &new.goal)?,
            prompt: optional_text("prompt", new.prompt.as_deref())?,
            agent: new.agent,
            model: new.model,
        };
        let (parent, target) = match (actor, new.parent) {
            (Actor::Agent(own), None) => self.branches.target_of(Some(own.as_str()))?,
            (Actor::Agent(_), Some(_)) => return Err(Denied::NotAPerson.into()),
            (_, parent) => self.branches.target_of(parent.as_deref())?,
        };
        let reviewer = match actor {
            Actor::Agent(_) | Actor::TrustedLead => Reviewer::Agent,
            Actor::Lead | Actor::Consulted(..) => Reviewer::Human,
            Actor::Owner | Actor::Member(..) | Actor::Step(_) => {
                new.reviewer.unwrap_or(Reviewer::Human)
            }
        };
        let wanted = new
            .code
            .clone()
            .unwrap_or_else(|| TaskCode::suggest(&brief.goal));
        let mut events = vec![Event::Created {
            brief,
            parent,
            target,
            reviewer,
        }];
        events.extend(self.store_artifacts(&new.artifacts)?);
        let task = self.under_free_code(&wanted, new.code.is_some(), |code| {
            let branch = self.branches.new_branch_name(code)?;
            match self.branches.tip(&branch)? {
                Some(_) if self.log.find(code)?.is_none() => {
                    Err(CreateError::BranchTaken(branch).into())
                }
                _ => self.begin(&self.access.who(actor)?, code, &events),
            }
        })?;
        Ok(task.code)
    }

    /// Creates a task for each item of `list`, and returns their codes in order.
    ///
    /// Each takes everything but its goal and its code from `common`, whose prompt follows the item's
    /// own. If any item is refused, no task is created.
    pub fn create_from(
        &self,
        actor: &Actor,
        list: &Checklist,
        common: &NewTask,
    ) -> Result<Vec<TaskCode>> {
        actor.may(Action::Direct, None)?;
        let new = |item: &ChecklistItem| -> Result<NewTask> {
            let prompts = item.prompt().into_iter().chain(common.prompt.as_deref());
            Ok(NewTask {
                goal: required_text("goal", item.goal())?,
                code: None,
                prompt: optional_text("prompt", Some(&Vec::from_iter(prompts).join("\n\n")))?,
                ..common.clone()
            })
        };
        let all: Vec<NewTask> = list.items().iter().map(new).collect::<Result<_>>()?;
        all.into_iter().map(|new| self.create(actor, new)).collect()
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
        let records = self.log.stamp(by, events.to_vec());
        let task = Task::fold(code.clone(), &records).expect("the first event is the creation");
        match self.store.append(0, &records, &TaskRow::from(&task))? {
            true => Ok(task),
            false => Err(CreateError::CodeTaken(code.clone()).into()),
        }
    }
}
