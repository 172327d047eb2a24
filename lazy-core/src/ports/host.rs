//! The clock, randomness, threads and locks.

use super::PortResult;
use crate::base::Time;

/// A held lock. It is released when this is dropped, or when its process dies.
pub trait Lock: Send {}

/// The machine that lazy runs on.
pub trait Host: Send + Sync {
    fn now(&self) -> Time;

    fn sleep(&self, duration: std::time::Duration);

    /// 256 random bits, in hexadecimal.
    fn secret(&self) -> PortResult<String>;

    /// Runs every job, in parallel, and returns when all are done.
    fn together(&self, jobs: &mut [&mut (dyn FnMut() + Send)]);

    /// Takes the repository's lock of this name, unless a process or a thread holds it.
    fn try_lock(&self, name: &str) -> PortResult<Option<Box<dyn Lock>>>;

    /// Takes the repository's lock of this name, waiting for it.
    fn lock(&self, name: &str) -> PortResult<Box<dyn Lock>>;
}

impl dyn Host {
    /// Runs two jobs in parallel. `a` starts at once, on this thread, so it should be the longer.
    pub(crate) fn both<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (mut a, mut b, mut first, mut second) = (Some(a), Some(b), None, None);
        let mut run_a = || first = a.take().map(|job| job());
        let mut run_b = || second = b.take().map(|job| job());
        self.together(&mut [&mut run_a, &mut run_b]);
        first.zip(second).expect("the host runs every job")
    }
}
