//! Ending turns, and noticing that a supervisor has died.

use std::sync::Arc;

use super::{Branches, LockKey, Locks, Notifier, TaskLog};
use crate::agent::WaitingTurns;
use crate::base::{Result, TaskCode};
use crate::ports::{AgentRunner, Lock, Rows, Store};
use crate::task::{Ending, Event, Task, TurnEvent, Who};
use crate::wording::Notification;

/// Ends turns, and notices those whose supervisor has died.
pub(crate) struct Turns {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) consultations: Arc<super::Consultations>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) notifier: Arc<Notifier>,
}

impl Turns {
    /// Ends each turn, review and question whose supervisor has died.
    pub(crate) fn notice_deaths(&self) -> Result<()> {
        for row in self.store.rows(Rows::Working)? {
            self.notice_death(&row.code)?;
        }
        self.consultations.notice_deaths()
    }

    /// Ends the task's turn if its supervisor has died. Returns whether the task may have changed.
    pub(crate) fn notice_death(&self, code: &TaskCode) -> Result<bool> {
        let agents = &self.agent_runner;
        if agents.is_supervised(code)? {
            return Ok(false);
        }
        let _launching = self.lock_launch(code)?;
        if !agents.is_supervised(code)? {
            let cause = "The turn's supervisor process was killed, or the machine went down. \
                         What the agent had not committed is still in the worktree.";
            agents.dismiss(code)?;
            let turn = self.log.load(code)?.turns.len();
            self.end_turn(code, turn, Ending::Interrupted, Some(cause))?;
        }
        Ok(true)
    }

    /// Takes the lock that is held from the start of a turn until its supervisor has registered.
    pub(crate) fn lock_launch(&self, code: &TaskCode) -> Result<Box<dyn Lock>> {
        self.locks.lock(LockKey::Launch(code))
    }

    /// Lets the task's turn run, if it waits and `limit` leaves room for it. Returns the task.
    pub(crate) fn admit(&self, code: &TaskCode, limit: Option<usize>) -> Result<Task> {
        let _lock = self.locks.lock(LockKey::FreeAgent)?;
        let working = self.store.rows(Rows::Working)?;
        let has_room = WaitingTurns::among(&working).has_room_for(code, limit);
        self.log.record(code, &Who::Lazy, |task| {
            let turn = task
                .running_turn()
                .filter(|turn| has_room && turn.is_waiting());
            let admitted = turn.map(|turn| Event::InTurn(turn.number, TurnEvent::Admitted));
            Ok(Vec::from_iter(admitted))
        })
    }

    /// The event that records any commits made since the last turn, which are not the next one's.
    pub(crate) fn head_before_turn(&self, code: &TaskCode) -> Result<Option<Event>> {
        self.branches.new_head(&self.log.load(code)?)
    }

    /// Records this turn's ending, unless it already has one.
    pub(crate) fn end_turn(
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
        let task = self.log.load(code)?;
        if !runs(&task) {
            return Ok(());
        }
        // Logged first: whoever follows the log stops reading when the turn ends.
        let line = format!("Turn {number} ended: {}", ending.as_str());
        let line = cause.map_or_else(|| line.clone(), |cause| format!("{line}. {cause}"));
        let agents = &self.agent_runner;
        agents.log(code, &line);
        let cause = cause.map(String::from);
        let is_orphaned = ending == Ending::Interrupted && !agents.is_supervised(code)?;
        let last_alive = agents.last_supervised(code).filter(|_| is_orphaned);
        let ended = Event::InTurn(
            number,
            TurnEvent::Ended {
                ending,
                cause,
                last_alive,
            },
        );
        // The agent may have made commits that lazy has not seen. A turn ends even if git fails.
        let head = self.branches.new_head(&task).ok().flatten();
        let events: Vec<Event> = head.into_iter().chain([ended]).collect();
        let mut is_news = false;
        let task = self.log.record(code, &Who::Lazy, |task| {
            is_news = runs(task);
            Ok(if is_news { events.clone() } else { Vec::new() })
        })?;
        // Whoever stopped a turn knows that already.
        let was_stopped = ending == Ending::Interrupted && !is_orphaned;
        if let Some(parked) = Notification::parked(&task).filter(|_| is_news && !was_stopped) {
            self.notifier.notify(&task, &parked);
        }
        Ok(())
    }
}
