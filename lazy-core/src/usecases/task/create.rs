//! Creating a task from a goal, with an unused code.

use super::Tasks;
use crate::base::{Result, TaskCode};
use crate::config::AgentName;
use crate::services::CreateError;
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
    /// Chosen by a person. When an agent creates the task, the agent's role decides.
    pub reviewer: Option<Reviewer>,
}

#[doc(hidden)]
impl Tasks {
    /// Creates a task in the backlog.
    pub fn create(&self, actor: &Actor, new: NewTask) -> Result<Task> {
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
            let branch = self.branches.new_branch_name(code)?;
            match self.branches.tip(&branch)? {
                Some(_) if self.log.find(code)?.is_none() => {
                    Err(CreateError::BranchTaken(branch).into())
                }
                _ => self.begin(&self.access.who(actor)?, code, &events),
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
        let records = self.log.stamp(by, events.to_vec());
        let task = Task::fold(code.clone(), &records).expect("the first event is the creation");
        match self.store.append(0, &records, &TaskRow::from(&task))? {
            true => Ok(task),
            false => Err(CreateError::CodeTaken(code.clone()).into()),
        }
    }
}
