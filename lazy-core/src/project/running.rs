//! A running turn, seen from outside: waiting for it, reading its log, stopping it, and noticing
//! that its supervisor has died.

use std::time::Duration;

use super::{Project, Watch};
use crate::base::{Result, TaskCode};
use crate::ports::{Lock, Rows};
use crate::task::{Action, Actor, Ending, Event, Status, Task, TurnEvent, Who};

const POLL: Duration = Duration::from_millis(50);
pub(super) const STOPPED: &str = "It was stopped.";

/// What a stop ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Turn,
    /// What the agent left running after its last turn.
    Leftovers,
    Nothing,
}

/// A stretch of a task's log.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Log {
    /// Whole lines, safe on a terminal. It is empty once all that there is has been read.
    pub text: String,
    /// The offset to read on from.
    pub next: u64,
    /// Whether more may come.
    pub working: bool,
}

#[doc(hidden)]
impl Project {
    /// Waits until any of `codes` is not working, and returns all that are not. It returns none
    /// once `timeout` has passed, or `watch` is cancelled.
    pub fn wait(
        &self,
        actor: &Actor,
        codes: &[TaskCode],
        timeout: Option<Duration>,
        watch: &Watch,
    ) -> Result<Vec<Task>> {
        let (host, store) = (&self.ports.host, &self.ports.store);
        if matches!(actor, Actor::Agent(_)) {
            for code in codes {
                actor.may(Action::Direct, Some(&self.task(code)?))?;
            }
        }
        let (began, mut seen) = (host.now(), None);
        loop {
            let revision = Some(store.revision()?);
            if seen != revision {
                seen = revision;
                let tasks = codes.iter().map(|code| self.task(code));
                let mut tasks = tasks.collect::<Result<Vec<_>>>()?;
                tasks.retain(|task| task.status() != Status::Working);
                if !tasks.is_empty() {
                    return Ok(tasks);
                }
            }
            let waited = Duration::from_millis(host.now().0.saturating_sub(began.0));
            if timeout.is_some_and(|timeout| waited >= timeout) || watch.cancel.is_cancelled() {
                return Ok(Vec::new());
            }
            host.sleep(POLL);
            for code in codes {
                self.notice_death(code)?;
            }
        }
    }

    /// Ends the task's turn, and whatever its agent has left running. Its subtasks go on.
    pub fn stop(&self, actor: &Actor, code: &TaskCode) -> Result<Stopped> {
        actor.may(Action::Direct, Some(&self.task(code)?))?;
        let _launching = self.lock_launch(code)?;
        let task = self.load(code)?;
        let supervised = self.ports.agents.dismiss(code)?;
        if task.status() == Status::Working {
            // The supervisor has said so itself, unless it had to be killed.
            self.end_turn(code, task.turns.len(), Ending::Interrupted, Some(STOPPED))?;
            return Ok(Stopped::Turn);
        }
        Ok(match supervised {
            true => Stopped::Leftovers,
            false => Stopped::Nothing,
        })
    }

    /// What the task's agent has done in all turns, from `offset` on: 0, or an earlier `next`.
    pub fn log(&self, code: &TaskCode, offset: u64) -> Result<Log> {
        // Asked first, so that a log that is said to be over lacks nothing.
        let working = self.task(code)?.status() == Status::Working;
        let (text, next) = self.ports.agents.read_log(code, offset)?;
        Ok(Log {
            text,
            next,
            working,
        })
    }

    /// Notes that an agent has reached the MCP server, if lazy is running a step of this task.
    pub fn note_connection(&self, code: &TaskCode) -> Result<()> {
        if self.find(code)?.is_none() {
            return Ok(());
        }
        self.record(code, &Who::Lazy, |task| {
            let step = task.running_turn().and_then(|turn| turn.steps.last());
            let first = step.is_some_and(|step| !step.connected);
            Ok(Vec::from_iter(
                first.then_some(Event::Turn(TurnEvent::Connected)),
            ))
        })?;
        Ok(())
    }

    /// Ends the turn of each working task whose supervisor has died.
    pub(super) fn notice_deaths(&self) -> Result<()> {
        for row in self.ports.store.rows(Rows::Working)? {
            self.notice_death(&row.code)?;
        }
        Ok(())
    }

    /// Ends the task's turn if its supervisor has died. Returns whether the task may have changed.
    pub(super) fn notice_death(&self, code: &TaskCode) -> Result<bool> {
        let agents = &self.ports.agents;
        if agents.is_supervised(code)? {
            return Ok(false);
        }
        let _launching = self.lock_launch(code)?;
        if !agents.is_supervised(code)? {
            let cause = "The process that supervised it was killed, or the machine went down. \
                         What the agent had not committed is still in the worktree.";
            agents.dismiss(code)?;
            let turn = self.load(code)?.turns.len();
            self.end_turn(code, turn, Ending::Interrupted, Some(cause))?;
        }
        Ok(true)
    }

    /// Takes the lock that is held from a turn's opening until its supervisor has enlisted.
    pub(super) fn lock_launch(&self, code: &TaskCode) -> Result<Box<dyn Lock>> {
        Ok(self.ports.host.lock(&format!("launch-{code}"))?)
    }

    /// Gives this turn its ending, unless it has one.
    pub(super) fn end_turn(
        &self,
        code: &TaskCode,
        number: usize,
        ending: Ending,
        cause: Option<&str>,
    ) -> Result<()> {
        let runs = |task: &Task| {
            task.running_turn()
                .is_some_and(|turn| turn.number == number)
        };
        let task = self.load(code)?;
        if !runs(&task) {
            return Ok(());
        }
        // Logged first: whoever follows the log stops reading when the turn ends.
        let line = format!("Turn {number} ended: {}", ending.as_str());
        let line = cause.map_or_else(|| line.clone(), |cause| format!("{line}. {cause}"));
        let agents = &self.ports.agents;
        agents.log(code, &line);
        let cause = cause.map(String::from);
        let is_orphaned = ending == Ending::Interrupted && !agents.is_supervised(code)?;
        let last_alive = agents.last_supervised(code).filter(|_| is_orphaned);
        let ended = Event::Turn(TurnEvent::Ended {
            ending,
            cause,
            last_alive,
        });
        // The agent may have made commits that lazy has not seen. A turn ends even if git fails.
        let head = ending.is_abnormal().then(|| self.new_head(&task).ok());
        let events: Vec<Event> = head
            .flatten()
            .flatten()
            .into_iter()
            .chain([ended])
            .collect();
        self.record(code, &Who::Lazy, |task| {
            Ok(if runs(task) {
                events.clone()
            } else {
                Vec::new()
            })
        })?;
        Ok(())
    }
}
