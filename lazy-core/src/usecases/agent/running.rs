//! Waiting for a running turn, reading its log and stopping it.

use std::time::Duration;

use schemars::JsonSchema;

use super::Agents;
use crate::base::{Result, TaskCode};
use crate::services::Watch;
use crate::task::{Action, Actor, Ending, Event, STOPPED, Status, Task, TurnEvent, Who};

const POLL: Duration = Duration::from_millis(50);

/// What [`Agents::stop`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stopped {
    /// A running turn.
    Turn,
    /// Processes that the agent left running after its last turn.
    Leftovers,
    /// A review by an agent, or the answer to a question.
    Consultation,
    /// Nothing was running.
    Nothing,
}

/// A task that is not working. [`Agents::wait`] returns it.
#[derive(Clone, Debug)]
pub struct IdleTask(Task);

impl IdleTask {
    /// The task's code.
    pub fn code(&self) -> &TaskCode {
        &self.0.code
    }

    /// The task's status.
    pub fn status(&self) -> Status {
        self.0.status()
    }

    /// How its last turn ended. There is none if it has had no turn, or an agent that lazy does not
    /// run is still in one.
    pub fn ending(&self) -> Option<Ending> {
        self.0.turns.last()?.ending
    }

    /// Why that turn failed or was interrupted.
    pub fn cause(&self) -> Option<&str> {
        self.0.turns.last()?.cause.as_deref()
    }

    /// Whether the accept check passed at the end of that turn, if it ran then.
    pub fn check_passed(&self) -> Option<bool> {
        self.0.turns.last()?.check_passed
    }

    /// The agent's last message in that turn.
    pub fn final_message(&self) -> Option<&str> {
        self.0.turns.last()?.final_message()
    }

    #[doc(hidden)]
    pub fn task(&self) -> &Task {
        &self.0
    }
}

/// What a task's agent has said and done.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, JsonSchema)]
pub struct Log {
    /// Whole lines, safe to print on a terminal.
    pub text: String,
    /// The offset in the log at which `text` ends.
    pub next: u64,
    /// Whether the task is working, so that more may come.
    pub working: bool,
}

impl Agents {
    /// Waits until any of `codes` is not working, and returns all that are not. The result is empty
    /// if `timeout` passes or `watch` is cancelled first. The turns then go on.
    pub fn wait(
        &self,
        actor: &Actor,
        codes: &[TaskCode],
        timeout: Option<Duration>,
        watch: &Watch,
    ) -> Result<Vec<IdleTask>> {
        let (host, store) = (&self.host, &self.store);
        if matches!(actor, Actor::Agent(_)) {
            for code in codes {
                actor.may(Action::Direct, Some(&self.access.task(code)?))?;
            }
        }
        let (began, mut seen) = (host.now(), None);
        loop {
            let revision = Some(store.revision()?);
            if seen != revision {
                seen = revision;
                let tasks = codes.iter().map(|code| self.access.task(code));
                let mut tasks = tasks.collect::<Result<Vec<_>>>()?;
                tasks.retain(|task| task.status() != Status::Working);
                if !tasks.is_empty() || codes.is_empty() {
                    return Ok(tasks.into_iter().map(IdleTask).collect());
                }
            }
            let waited = Duration::from_millis(host.now().0.saturating_sub(began.0));
            if timeout.is_some_and(|timeout| waited >= timeout) || watch.cancel.is_cancelled() {
                return Ok(Vec::new());
            }
            host.sleep(POLL);
            for code in codes {
                self.turns.notice_death(code)?;
            }
        }
    }

    /// Ends the task's turn, any review or answer, and any process that its agent left running.
    /// The work is kept, and the
    /// turns of its subtasks go on.
    pub fn stop(&self, actor: &Actor, code: &TaskCode) -> Result<Stopped> {
        let task = self.access.task(code)?;
        actor.may(Action::Direct, Some(&task))?;
        let consulted = self.consultations.stop_all(&task)?;
        let _launching = self.turns.lock_launch(code)?;
        let task = self.log.load(code)?;
        let supervised = self.agent_runner.dismiss(code)?;
        if task.status() == Status::Working {
            // The supervisor has already recorded the ending, unless it had to be killed.
            self.turns
                .end_turn(code, task.turns.len(), Ending::Interrupted, Some(STOPPED))?;
            return Ok(Stopped::Turn);
        }
        Ok(match supervised {
            _ if consulted => Stopped::Consultation,
            true => Stopped::Leftovers,
            false => Stopped::Nothing,
        })
    }
}

#[doc(hidden)]
impl Agents {
    /// What the task's agent has done in all turns, from `offset` on: 0, or an earlier `next`.
    /// The text is empty once everything has been read.
    pub fn log(&self, code: &TaskCode, offset: u64) -> Result<Log> {
        // Read the status before the log, so that a log reported as finished is complete.
        let working = self.access.task(code)?.status() == Status::Working;
        let (text, next) = self.agent_runner.read_log(code, offset)?;
        Ok(Log {
            text,
            next,
            working,
        })
    }

    /// Records that an agent has connected to the MCP server, if lazy is running a step of this
    /// task.
    pub fn note_connection(&self, code: &TaskCode) -> Result<()> {
        if self.log.find(code)?.is_none() {
            return Ok(());
        }
        self.log.record(code, &Who::Lazy, |task| {
            let step = task.running_turn().and_then(|turn| turn.steps.last());
            let first = step.is_some_and(|step| !step.connected);
            Ok(Vec::from_iter(
                first.then_some(Event::Turn(TurnEvent::Connected)),
            ))
        })?;
        Ok(())
    }
}
