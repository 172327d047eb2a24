//! What a tool works with: the project, the actor, and the selected task.

use std::cell::OnceCell;

use lazy_core::internal::frontend::Step;
use lazy_core::{Actor, Project, TaskCode, Watch};

use crate::answer::{Answer, Refusal};
use crate::background::Waiting;
use crate::role::Role;

/// One call of a tool.
pub struct Call {
    pub project: Project,
    /// Cancelled with the request. Its steps reach the client as progress.
    pub watch: Watch,
    pub waiting: Waiting,
    role: Role,
    /// The task that this call has created from the checkout's branch.
    linked: OnceCell<TaskCode>,
}

impl Call {
    pub fn new(project: Project, role: Role, watch: Watch, waiting: Waiting) -> Self {
        Self {
            project,
            watch,
            waiting,
            role,
            linked: OnceCell::new(),
        }
    }

    /// Who is asking. An agent must have a task.
    pub fn actor(&self) -> Answer<Actor> {
        Ok(match self.role {
            Role::Agent(_) => Actor::Agent(self.task(None)?),
            Role::Lead => Actor::Lead,
            Role::TrustedLead => Actor::TrustedLead,
            Role::Reviewer(_) => Actor::Consulted(self.task(None)?, Step::Review),
            Role::Reader(_) => Actor::Consulted(self.task(None)?, Step::Ask),
        })
    }

    /// Who is asking, for a read. An agent with no task yet reads as a lead does.
    pub fn reader(&self) -> Answer<Actor> {
        match self.role {
            Role::Agent(_) => Ok(self.own_task()?.map_or(Actor::Lead, Actor::Agent)),
            _ => self.actor(),
        }
    }

    /// The task that was named, else the agent's own.
    pub fn task(&self, task_id: Option<&str>) -> Answer<TaskCode> {
        if let Some(code) = task_id {
            return Ok(code.parse()?);
        }
        let missing = match self.role {
            Role::Agent(_) => {
                "This checkout does not belong to an open task. Your first write, such as \
                 lazy_commit or lazy_report, creates a task from its branch. To read another task, \
                 give its task_id; lazy_list shows the codes."
            }
            _ => "A lead has no task of its own, so give task_id. lazy_list shows the codes.",
        };
        self.own_task()?.ok_or_else(|| Refusal(missing.into()))
    }

    /// An agent and its task, for a write: creates a task if the branch has none.
    pub fn writer(&self) -> Answer<(Actor, TaskCode)> {
        if !self.role.is_lead() && self.own_task()?.is_none() {
            let code = self.project.tasks().task_here_or_link()?;
            self.linked.get_or_init(|| code);
        }
        Ok((self.actor()?, self.task(None)?))
    }

    /// `refusal`, with a note on any task that the call created before it was refused.
    pub fn explain(&self, refusal: Refusal) -> Refusal {
        match self.linked.get() {
            Some(code) => Refusal(format!(
                "{}\n\nThis branch is now the task {code}.",
                refusal.0
            )),
            None => refusal,
        }
    }

    fn own_task(&self) -> Answer<Option<TaskCode>> {
        match &self.role {
            Role::Agent(Some(code)) | Role::Reviewer(code) | Role::Reader(code) => {
                Ok(Some(code.clone()))
            }
            Role::Agent(None) => Ok(self.project.tasks().task_here()?),
            Role::Lead | Role::TrustedLead => Ok(None),
        }
    }
}
