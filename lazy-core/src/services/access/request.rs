//! Cancelling an accept or a check when it is no longer wanted: the task is being rejected, closed,
//! sent back or retargeted, or the member who requested it has been removed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::base::{Coded, Explanation, Result, TaskCode};
use crate::ports::{Cancel, Lock};
use crate::services::{Access, LockKey, Watch};
use crate::task::{Actor, Person};

const POLL: Duration = Duration::from_millis(10);

/// The lock and the store are checked once in this many polls.
const POLLS_PER_LOOK: usize = 10;

#[derive(Debug, thiserror::Error)]
enum Withdrawn {
    #[error(
        "Another command rejected, closed, sent back or retargeted task {0} during this accept. \
         Nothing was merged. `lazy show {0}` shows its state."
    )]
    Overruled(TaskCode),
    #[error("{0} is no longer a member. Nothing was merged.")]
    Removed(String),
}

impl Coded for Withdrawn {
    fn code(&self) -> &'static str {
        match self {
            Self::Overruled(_) => "interrupted",
            Self::Removed(_) => "not-allowed",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Overruled(task) => Explanation::new(format!(
                "Task {task} was rejected, closed, sent back or retargeted meanwhile. Nothing was merged."
            )),
            _ => return None,
        })
    }
}

/// Someone's request to accept or check a task.
pub(crate) struct Request<'a> {
    access: &'a Access,
    code: &'a TaskCode,
    /// Whoever holds this lock wants the request stopped.
    stop: LockKey<'a>,
    member: Option<&'a Person>,
}

impl Access {
    pub(crate) fn request<'a>(&'a self, actor: &'a Actor, code: &'a TaskCode) -> Request<'a> {
        Request {
            access: self,
            code,
            stop: LockKey::Stop(code),
            member: match actor {
                // An embedder keeps its own list of who may sign in.
                Actor::Member(person, _) if !person.id.is_visitor() => Some(person),
                _ => None,
            },
        }
    }

    /// A request that gives way to every other command on the task.
    pub(crate) fn evidence_request<'a>(
        &'a self,
        actor: &'a Actor,
        code: &'a TaskCode,
    ) -> Request<'a> {
        Request {
            stop: LockKey::StopEvidence(code),
            ..self.request(actor, code)
        }
    }

    /// Stops the task's evidence runs, and waits until they have restored its worktree.
    pub(crate) fn stop_evidence(&self, code: &TaskCode, watch: &Watch) -> Result<()> {
        if self.locks.try_lock(LockKey::Evidence(code))?.is_none() {
            let waiting = format!("Stopping the runs that test the tests of task {code}");
            let _stop = self
                .locks
                .wait(LockKey::StopEvidence(code), &waiting, watch)?;
            self.locks.wait(LockKey::Evidence(code), &waiting, watch)?;
        }
        Ok(())
    }

    /// Also stops the runs of the task's parent, in whose worktree a subtask lands.
    pub(super) fn stop_evidence_with_parent(&self, code: &TaskCode, watch: &Watch) -> Result<()> {
        self.stop_evidence(code, watch)?;
        let parent = self.log.load(code).ok().and_then(|task| task.parent);
        parent.map_or(Ok(()), |parent| self.stop_evidence(&parent, watch))
    }

    /// Like [`Self::lock_task`], but stops an accept or a check that holds the lock.
    pub(crate) fn lock_task_first(&self, code: &TaskCode, watch: &Watch) -> Result<Box<dyn Lock>> {
        self.store.require_writable()?;
        let waiting = format!("Waiting for another command on task {code}");
        let _stop = self.locks.wait(LockKey::Stop(code), &waiting, watch)?;
        self.lock_task(code, watch)
    }
}

impl Request<'_> {
    /// Fails if the request is no longer valid. The caller holds the task's lock.
    pub(crate) fn confirm(&self) -> Result<()> {
        if self.access.locks.try_lock(self.stop)?.is_none() {
            return Err(Withdrawn::Overruled(self.code.clone()).into());
        }
        self.confirm_member()
    }

    /// Fails if a member made the request, and has been removed. It needs no lock.
    pub(crate) fn confirm_member(&self) -> Result<()> {
        if let Some(person) = self.member
            && (self.access.people.members()?.iter()).all(|member| member.person.id != person.id)
        {
            return Err(Withdrawn::Removed(person.name.clone()).into());
        }
        Ok(())
    }

    /// Runs a slow `job`, and cancels it if `watch` is cancelled or the request is no longer valid.
    pub(crate) fn during<T: Send>(
        &self,
        watch: &Watch,
        job: impl FnOnce(&Watch) -> Result<T> + Send,
    ) -> Result<T> {
        self.access.during(watch, || self.confirm(), job)
    }
}

impl Access {
    /// Runs a slow `job`, and cancels it if `watch` is cancelled or `confirm` fails.
    pub(crate) fn during<T: Send>(
        &self,
        watch: &Watch,
        confirm: impl Fn() -> Result<()> + Sync,
        job: impl FnOnce(&Watch) -> Result<T> + Send,
    ) -> Result<T> {
        /// Ends the polling, even if the job panics.
        struct Done<'a>(&'a AtomicBool);
        impl Drop for Done<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::SeqCst);
            }
        }

        watch.proceed()?;
        let (cancel, done) = (Cancel::new(), AtomicBool::new(false));
        let inner = watch.clone().with_cancel(cancel.clone());
        let poll = || {
            for polls in (0..).take_while(|_| !done.load(Ordering::SeqCst)) {
                watch.proceed()?;
                if polls % POLLS_PER_LOOK == 0 {
                    confirm()?;
                }
                self.host.sleep(POLL);
            }
            Ok(())
        };
        let (result, stands): (_, Result<()>) = self.host.both(
            || {
                let _done = Done(&done);
                job(&inner)
            },
            || poll().inspect_err(|_| cancel.cancel()),
        );
        match result {
            // Any other failure, such as a worktree that could not be restored, must be reported.
            Err(error) if error.code() != "interrupted" => Err(error),
            result => stands.and(result),
        }
    }
}
