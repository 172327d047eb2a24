//! Loading a task, and appending to it.

use super::Project;
use crate::base::{BranchName, Coded, Result, TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::Rows;
use crate::task::{Action, Actor, Event, Person, PersonId, Record, Status, Task, TaskRow, Who};

/// The task is not one that this can be done to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TaskError {
    #[error("There is no task {code}. {}", match .nearest {
        Some(nearest) => format!("The nearest is {nearest}; `lazy list --all` shows them all."),
        None if *.any => "`lazy list --all` shows those that there are.".into(),
        None => "There are none yet: `lazy create` makes one, and `lazy link` makes one of a branch.".into(),
    })]
    Missing {
        code: TaskCode,
        nearest: Option<String>,
        /// Whether there is any task at all.
        any: bool,
    },
    #[error("Task {0} is accepted, and can no longer change. Create a new task for further work.")]
    Accepted(TaskCode),
    #[error("Task {0} was {1}. A person can bring it back with `lazy reopen {0}`.")]
    Ended(TaskCode, Status),
    #[error(
        "Task {0} is working. Wait for it with `lazy wait {0}`, or end its turn with `lazy stop {0}`."
    )]
    Working(TaskCode),
    #[error("Task {0} is in the backlog, and has no branch yet. `lazy path {0}` makes one.")]
    Backlog(TaskCode),
    #[error(
        "There is no local branch `{0}`. `git branch` lists those that there are, and `git branch NAME REMOTE/NAME` makes one of a fetched branch."
    )]
    NoBranch(BranchName),
    #[error("Interrupted. Nothing was merged.")]
    Interrupted,
}

impl Coded for TaskError {
    fn code(&self) -> &'static str {
        match self {
            Self::Missing { .. } => "no-such-task",
            Self::Accepted(_) | Self::Ended(..) => "task-ended",
            Self::Working(_) => "task-working",
            Self::Backlog(_) => "task-in-backlog",
            Self::NoBranch(_) => "no-such-branch",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Task {
    pub(super) fn require_open(&self) -> std::result::Result<(), TaskError> {
        match self.status() {
            Status::Accepted => Err(TaskError::Accepted(self.code.clone())),
            ended @ (Status::Rejected | Status::Closed) => {
                Err(TaskError::Ended(self.code.clone(), ended))
            }
            Status::Backlog | Status::Working | Status::Parked => Ok(()),
        }
    }

    /// Refuses while lazy runs a turn, unless it is that turn's agent who asks.
    pub(super) fn require_idle(&self, actor: &Actor) -> std::result::Result<(), TaskError> {
        let own = actor.is_agent_of(&self.code);
        match self.status() {
            Status::Working if !own => Err(TaskError::Working(self.code.clone())),
            _ => Ok(()),
        }
    }

    pub(super) fn require_branch(&self) -> std::result::Result<&BranchName, TaskError> {
        self.branch_name()
            .ok_or_else(|| TaskError::Backlog(self.code.clone()))
    }
}

#[doc(hidden)]
impl Project {
    /// A task as it is now.
    pub fn task(&self, code: &TaskCode) -> Result<Task> {
        self.recover_landing()?;
        self.recover_checks()?;
        let task = self.load(code)?;
        match task.status() == Status::Working && self.notice_death(code)? {
            true => self.load(code),
            false => Ok(task),
        }
    }

    /// A task's events, oldest first.
    pub fn history(&self, code: &TaskCode) -> Result<Vec<Record>> {
        Ok(self.ports.store.events(code)?)
    }

    /// The name that the owner goes by.
    pub fn owner(&self) -> Result<Person> {
        let name = self
            .ports
            .git
            .user_name()?
            .unwrap_or_else(|| "the owner".into());
        Ok(Person {
            id: PersonId::owner(),
            name,
        })
    }

    pub(super) fn find(&self, code: &TaskCode) -> Result<Option<Task>> {
        Ok(Task::fold(code.clone(), &self.ports.store.events(code)?))
    }

    /// A task as it is on record.
    pub(super) fn load(&self, code: &TaskCode) -> Result<Task> {
        if let Some(task) = self.find(code)? {
            return Ok(task);
        }
        let rows = self.ports.store.rows(Rows::All)?;
        let nearest = text::nearest(code.as_str(), rows.iter().map(|row| row.code.as_str()));
        Err(TaskError::Missing {
            code: code.clone(),
            nearest: nearest.map(Into::into),
            any: !rows.is_empty(),
        }
        .into())
    }

    /// An open task on which `actor` may take `action`.
    pub(super) fn task_for(&self, actor: &Actor, action: Action, code: &TaskCode) -> Result<Task> {
        let task = self.task(code)?;
        actor.may(action, Some(&task))?;
        task.require_open()?;
        Ok(task)
    }

    /// The open task on `branch`.
    pub(super) fn open_row_on(&self, branch: &BranchName) -> Result<Option<TaskRow>> {
        let rows = self.ports.store.rows(Rows::OnBranch(branch))?;
        Ok(rows.into_iter().find(|row| row.status.is_open()))
    }

    pub(super) fn tip(&self, branch: &BranchName) -> Result<Option<ObjectId>> {
        Ok(self.ports.git.tips(&[branch])?.remove(branch))
    }

    pub(super) fn require_tip(&self, branch: &BranchName) -> Result<ObjectId> {
        Ok(self
            .tip(branch)?
            .ok_or_else(|| TaskError::NoBranch(branch.clone()))?)
    }

    pub(super) fn who(&self, actor: &Actor) -> Result<Who> {
        Ok(match actor {
            Actor::Owner => Who::Person(self.owner()?),
            Actor::Member(person, _) => Who::Person(person.clone()),
            Actor::Agent(task) | Actor::Step(task) => Who::Agent(task.clone()),
            Actor::Lead | Actor::TrustedLead => Who::Lead,
        })
    }

    pub(super) fn stamp(&self, by: &Who, events: Vec<Event>) -> Vec<Record> {
        let at = self.ports.host.now();
        events
            .into_iter()
            .map(|event| Record {
                at,
                by: by.clone(),
                event,
            })
            .collect()
    }

    /// Appends what `decide` makes of the task, and returns the task as it then is. The loser of a
    /// race decides again.
    pub(super) fn record(
        &self,
        code: &TaskCode,
        by: &Who,
        mut decide: impl FnMut(&Task) -> Result<Vec<Event>>,
    ) -> Result<Task> {
        loop {
            let mut task = self.load(code)?;
            let (version, records) = (task.version, self.stamp(by, decide(&task)?));
            records.iter().for_each(|record| task.apply(record));
            if records.is_empty()
                || self
                    .ports
                    .store
                    .append(version, &records, &TaskRow::from(&task))?
            {
                return Ok(task);
            }
        }
    }

    /// Records something that lazy did or saw.
    pub(super) fn note(&self, code: &TaskCode, event: Event) -> Result<Task> {
        self.record(code, &Who::Lazy, |_| Ok(vec![event.clone()]))
    }

    /// Like [`Self::record`], for an `action` that `actor` takes on an open task. A write by the
    /// task's own agent also records its head, and opens a turn if none is open.
    pub(super) fn act(
        &self,
        actor: &Actor,
        action: Action,
        code: &TaskCode,
        mut decide: impl FnMut(&Task) -> Result<Vec<Event>>,
    ) -> Result<Task> {
        let task = self.task_for(actor, action, code)?;
        let own = *actor == Actor::Agent(code.clone());
        let head = match task.branch_name().filter(|_| own) {
            Some(branch) => self
                .tip(branch)?
                .filter(|head| task.heads.last() != Some(head)),
            None => None,
        };
        if let Some(head) = &head {
            self.ports.git.keep(code, &[head])?;
        }
        self.record(code, &self.who(actor)?, |task| {
            task.require_open()?;
            let opening = task.opening().filter(|_| own);
            let first = opening.into_iter().chain(head.clone().map(Event::HeadSeen));
            Ok(first.chain(decide(task)?).collect())
        })
    }

    /// Records a head that is new to lazy, so that neither an amend nor `git gc` can take it.
    pub(super) fn see_head(&self, task: &Task, head: &ObjectId) -> Result<()> {
        if !task.heads.contains(head) && task.status().is_open() {
            self.ports.git.keep(&task.code, &[head])?;
            self.note(&task.code, Event::HeadSeen(head.clone()))?;
        }
        Ok(())
    }
}
