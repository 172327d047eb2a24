//! Stops a set of processes: TERM, a short grace, then KILL until none is left.

use std::time::{Duration, Instant};

use rustix::process::Signal;

/// How long processes have to clean up after TERM.
const GRACE: Duration = Duration::from_millis(500);
/// How long KILL is tried. Another user's process, or one stuck in the kernel, never exits.
const PATIENCE: Duration = Duration::from_secs(3);

/// Processes that are stopped together.
pub trait Family {
    /// Sends each signal, in order, to each process.
    fn signal(&mut self, signals: &[Signal]);

    /// Reaps what it can, and returns whether none is left.
    fn is_gone(&mut self) -> bool;
}

pub fn end(family: &mut impl Family, pause: &mut dyn FnMut()) {
    if family.is_gone() {
        return;
    }
    // A stopped process acts on TERM only once it runs again.
    family.signal(&[Signal::TERM, Signal::CONT]);
    if wait_until(GRACE, pause, || family.is_gone()) {
        return;
    }
    // Signal again on each round, to catch processes that were forked in between.
    wait_until(PATIENCE, pause, || {
        family.signal(&[Signal::KILL]);
        family.is_gone()
    });
}

/// Whether `is_done` became true within `limit`.
pub fn wait_until(
    limit: Duration,
    pause: &mut dyn FnMut(),
    mut is_done: impl FnMut() -> bool,
) -> bool {
    let started = Instant::now();
    while !is_done() {
        if started.elapsed() >= limit {
            return false;
        }
        pause();
    }
    true
}
