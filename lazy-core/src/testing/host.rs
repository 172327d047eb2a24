use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::base::Time;
use crate::ports::{Host, Lock, PortResult};

type Names = Arc<Mutex<BTreeSet<String>>>;

/// A machine with one thread, whose clock moves only when it sleeps.
#[derive(Default)]
pub struct FakeHost {
    millis: AtomicU64,
    secrets: AtomicU64,
    /// The locks that are held.
    pub held: Names,
}

struct Held(Names, String);

impl Lock for Held {}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.lock().unwrap().remove(&self.1);
    }
}

impl Host for FakeHost {
    fn now(&self) -> Time {
        Time(self.millis.load(SeqCst))
    }

    fn sleep(&self, duration: Duration) {
        self.millis.fetch_add(duration.as_millis() as u64, SeqCst);
    }

    fn secret(&self) -> PortResult<String> {
        Ok(format!("{:016x}", self.secrets.fetch_add(1, SeqCst)).repeat(4))
    }

    fn together(&self, jobs: &mut [&mut (dyn FnMut() + Send)]) {
        jobs.iter_mut().for_each(|job| job());
    }

    fn try_lock(&self, name: &str) -> PortResult<Option<Box<dyn Lock>>> {
        let was_free = self.held.lock().unwrap().insert(name.into());
        Ok(was_free.then(|| Box::new(Held(self.held.clone(), name.into())) as _))
    }

    fn lock(&self, name: &str) -> PortResult<Box<dyn Lock>> {
        Ok(self
            .try_lock(name)?
            .expect("one thread would wait for ever"))
    }
}
