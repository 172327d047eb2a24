//! Launching and ending reviews and questions, and clearing up after one that was killed.

use std::sync::Arc;

use super::{LockKey, Locks, TaskLog};
use crate::base::{Result, TaskCode};
use crate::ports::{AgentRunner, Lock, Process, Worktrees};
use crate::task::{Consultation, ConsultationEnd, ConsultationEvent, Event, Task, Who};

const KILLED: &str = "Its supervisor process was killed, or the machine went down.";

/// Starts and ends the supervisors of a task's consultations.
pub(crate) struct Consultations {
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) process: Arc<dyn Process>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
}

impl Consultations {
    /// Records the events of `decide`, the last of which starts a consultation, and launches that.
    pub(crate) fn launch(
        &self,
        code: &TaskCode,
        by: &Who,
        decide: impl FnMut(&Task) -> Result<Vec<Event>>,
    ) -> Result<Consultation> {
        let _lock = self.lock(code)?;
        let number = self.log.load(code)?.consultations.len() + 1;
        let runner = self.agent_runner.consultation(number);
        // Its files are how the next command finds it, should this one be killed.
        runner.log(code, "Starting");
        let task = self.log.record(code, by, decide);
        let task = task.inspect_err(|_| drop(runner.forget(code)))?;
        if let Err(error) = runner.launch(code, number) {
            self.finish(code, number, ConsultationEnd::failed(&error))?;
            return Err(error.into());
        }
        Ok(task.consultations[number - 1].clone())
    }

    /// Records how the consultation ended, and deletes its files. Its supervisor calls this.
    pub(crate) fn end(&self, code: &TaskCode, number: usize, end: ConsultationEnd) -> Result<()> {
        let _lock = self.lock(code)?;
        self.finish(code, number, end)
    }

    /// Returns once nothing is left of the consultation.
    pub(crate) fn stop(&self, code: &TaskCode, number: usize) -> Result<()> {
        // A supervisor has registered once this lock is free, and needs the lock to end.
        drop(self.lock(code)?);
        self.agent_runner.consultation(number).dismiss(code)?;
        let _lock = self.lock(code)?;
        self.clear(code, number, ConsultationEnd::stopped())
    }

    /// Stops those of `task`, and returns whether any was running.
    pub(crate) fn stop_all(&self, task: &Task) -> Result<bool> {
        let running = Vec::from_iter(task.consultations.iter().filter(|it| it.is_running()));
        for consultation in &running {
            self.stop(&task.code, consultation.number)?;
        }
        Ok(!running.is_empty())
    }

    /// Ends each consultation whose supervisor has died.
    pub(crate) fn notice_deaths(&self) -> Result<()> {
        for (code, number) in self.agent_runner.consultations() {
            self.notice_death(&code, number)?;
        }
        Ok(())
    }

    /// `task`, with what the agents of its running consultations have said so far. One whose
    /// supervisor has died is ended.
    pub(crate) fn catch_up(&self, mut task: Task) -> Result<Task> {
        let mut has_changed = false;
        for running in task.consultations.iter().filter(|it| it.is_running()) {
            has_changed |= self.notice_death(&task.code, running.number)?;
        }
        if has_changed {
            task = self.log.load(&task.code)?;
        }
        for running in task.consultations.iter_mut().filter(|it| it.is_running()) {
            let runner = self.agent_runner.consultation(running.number);
            running.message = runner.spoken(&task.code);
        }
        Ok(task)
    }

    /// Held while a consultation of the task is launched or ended.
    pub(crate) fn lock(&self, code: &TaskCode) -> Result<Box<dyn Lock>> {
        self.locks.lock(LockKey::Consultation(code))
    }

    /// Returns whether the task may have changed.
    fn notice_death(&self, code: &TaskCode, number: usize) -> Result<bool> {
        let runner = self.agent_runner.consultation(number);
        if runner.is_supervised(code)? {
            return Ok(false);
        }
        let _lock = self.lock(code)?;
        if !runner.is_supervised(code)? {
            self.clear(code, number, ConsultationEnd::failed(KILLED))?;
        }
        Ok(true)
    }

    /// Removes the processes, the container and the checkout that a supervisor has left.
    fn clear(&self, code: &TaskCode, number: usize, end: ConsultationEnd) -> Result<()> {
        let runner = self.agent_runner.consultation(number);
        let last_alive = runner.last_supervised(code);
        runner.dismiss(code)?;
        self.process.sweep();
        self.worktrees.remove_abandoned_scratch();
        self.finish(code, number, ConsultationEnd { last_alive, ..end })
    }

    /// Records `end`, unless the consultation has one.
    fn finish(&self, code: &TaskCode, number: usize, mut end: ConsultationEnd) -> Result<()> {
        let runner = self.agent_runner.consultation(number);
        if end.ending.is_abnormal() {
            end.message = runner.spoken(code).map(|words| words.trim().into());
        }
        if self.log.find(code)?.is_some() {
            let ended = Event::Consultation(ConsultationEvent::Ended(number, end));
            self.log.record(code, &Who::Lazy, |task| {
                let running = task.consultation(number).filter(|it| it.is_running());
                Ok(Vec::from_iter(running.map(|_| ended.clone())))
            })?;
        }
        Ok(runner.forget(code)?)
    }
}
