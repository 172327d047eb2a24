//! Waiting for other commands.

use std::time::Duration;

use super::{Progress, Project, Watch};
use crate::base::{Result, TaskCode};
use crate::ports::Lock;

impl Project {
    /// Takes the lock under which a task is checked, accepted, synced or ended.
    pub(super) fn lock_task(&self, code: &TaskCode, watch: &Watch) -> Result<Box<dyn Lock>> {
        // Each of those changes git first, and could then not record it.
        self.ports.store.require_writable()?;
        let waiting = format!("Waiting for another command on task {code}");
        let lock = self.wait_for_lock(&task_lock(code), &waiting, watch)?;
        // Its last holder may have been killed during a check.
        (self.recover_checks()?.failures.remove(code)).map_or(Ok(lock), Err)
    }

    pub(super) fn wait_for_lock(
        &self,
        name: &str,
        waiting: &str,
        watch: &Watch,
    ) -> Result<Box<dyn Lock>> {
        let mut told = false;
        loop {
            if let Some(lock) = self.ports.host.try_lock(name)? {
                return Ok(lock);
            }
            if !std::mem::replace(&mut told, true) {
                watch.tell(Progress::Step(waiting));
            }
            watch.proceed()?;
            self.ports.host.sleep(Duration::from_millis(25));
        }
    }
}

pub(super) fn task_lock(code: &TaskCode) -> String {
    format!("task-{code}")
}
