//! The recovery, permission checks and locking that a use case needs before it touches a task.

mod foreign_code;
mod request;

use std::sync::Arc;

use crate::base::{Result, TaskCode};
use crate::ports::{Git, Host, Lock, People, Store};
use crate::services::{Branches, CheckRecovery, Lander, LockKey, Locks, TaskLog, Turns, Watch};
use crate::task::{Action, Actor, Event, Person, PersonId, Status, Task, Who};

pub(crate) use request::Request;

/// Loads a task for a use case: recovers from any crash, checks the actor's permission, and locks
/// the task.
pub(crate) struct Access {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) people: Arc<dyn People>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) lander: Arc<Lander>,
    pub(crate) consultations: Arc<super::Consultations>,
    pub(crate) check_recovery: Arc<CheckRecovery>,
    pub(crate) turns: Arc<Turns>,
}

impl Access {
    /// Takes the lock under which a task is checked, accepted, synced or ended.
    pub(crate) fn lock_task(&self, code: &TaskCode, watch: &Watch) -> Result<Box<dyn Lock>> {
        // These operations change git first, so fail early if the result could not be recorded.
        self.store.require_writable()?;
        let waiting = format!("Waiting for another command on task {code}");
        let lock = self.locks.wait(LockKey::Task(code), &waiting, watch)?;
        self.stop_evidence_with_parent(code, watch)?;
        // The lock's last holder may have been killed during a check.
        (self.check_recovery.recover()?.failures.remove(code)).map_or(Ok(lock), Err)
    }

    /// Like [`Self::lock_task`], but `None` if another command holds the lock.
    pub(crate) fn try_lock_task(&self, code: &TaskCode) -> Result<Option<Box<dyn Lock>>> {
        let Some(lock) = self.locks.try_lock(LockKey::Task(code))? else {
            return Ok(None);
        };
        self.stop_evidence_with_parent(code, &Watch::default())?;
        (self.check_recovery.recover()?.failures.remove(code)).map_or(Ok(Some(lock)), Err)
    }

    /// A task as it is now.
    pub(crate) fn task(&self, code: &TaskCode) -> Result<Task> {
        self.lander.recover()?;
        self.check_recovery.recover()?;
        let task = self.log.load(code)?;
        let task = match task.status() == Status::Working && self.turns.notice_death(code)? {
            true => self.log.load(code)?,
            false => task,
        };
        self.consultations.catch_up(task)
    }

    /// An open task on which `actor` may take `action`.
    pub(crate) fn task_for(&self, actor: &Actor, action: Action, code: &TaskCode) -> Result<Task> {
        let task = self.task(code)?;
        actor.may(action, Some(&task))?;
        task.require_open()?;
        // An agent that a person runs by hand is at work in the worktree again.
        if actor.is_agent_of(code) {
            self.stop_evidence(code, &Watch::default())?;
        }
        Ok(task)
    }

    /// Like [`Self::record`], for an `action` that `actor` takes on an open task. A write by the
    /// task's own agent also records its head, and opens a turn if none is open.
    pub(crate) fn act(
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
                .branches
                .tip(branch)?
                .filter(|head| task.heads.last() != Some(head)),
            None => None,
        };
        if let Some(head) = &head {
            self.git.keep(code, &[head])?;
        }
        self.log.record(code, &self.who(actor)?, |task| {
            task.require_open()?;
            let opening = task.opening().filter(|_| own);
            let first = opening.into_iter().chain(head.clone().map(Event::HeadSeen));
            Ok(first.chain(decide(task)?).collect())
        })
    }

    /// The repository's owner, with their display name.
    pub(crate) fn owner(&self) -> Result<Person> {
        let name = self.git.user_name()?.unwrap_or_else(|| "the owner".into());
        Ok(Person {
            id: PersonId::owner(),
            name,
        })
    }

    pub(crate) fn who(&self, actor: &Actor) -> Result<Who> {
        Ok(match actor {
            Actor::Owner => Who::Person(self.owner()?),
            Actor::Member(person, _) => Who::Person(person.clone()),
            Actor::Agent(task) | Actor::Step(task) => Who::Agent(task.clone()),
            Actor::Lead | Actor::TrustedLead => Who::Lead,
            Actor::Consulted(..) => return Err(crate::task::Denied::ReadOnly.into()),
        })
    }
}
