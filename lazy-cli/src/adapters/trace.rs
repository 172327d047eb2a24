//! What `LAZY_LOG=debug` prints: git calls, locks and steps, each with its time.
//!
//! A line holds only names that lazy chose. Arguments, input, output and variables may hold a
//! secret, so none is ever passed here.

use std::time::Instant;

/// Logs its name and the elapsed time when it is dropped.
pub struct Timer {
    what: &'static str,
    name: String,
    started: Instant,
}

impl Timer {
    pub fn start(what: &'static str, name: impl Into<String>) -> Self {
        let (name, started) = (name.into(), Instant::now());
        Self {
            what,
            name,
            started,
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let millis = self.started.elapsed().as_secs_f64() * 1e3;
        tracing::debug!(target: "lazy", "{} {} ({millis:.1} ms)", self.what, self.name);
    }
}
