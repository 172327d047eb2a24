//! How long a step waits for a rate limit.

use std::time::Duration;

use crate::base::Time;

const SECOND: Duration = Duration::from_secs(1);
/// The first wait for a limit whose end is unknown. Each later one is twice as long.
const FIRST_GUESS: Duration = Duration::from_secs(30);
const LONGEST_GUESS: Duration = Duration::from_secs(15 * 60);

/// The waits of one step.
#[derive(Debug)]
pub struct Backoff {
    left: Duration,
    waits: u32,
}

impl Backoff {
    /// The waits add up to at most `bound`.
    pub fn new(bound: Duration) -> Self {
        Self {
            left: bound,
            waits: 0,
        }
    }

    /// When to try again. `None` if the bound is used up, or the limit outlasts it.
    pub fn retry_at(&mut self, now: Time, resets_at: Option<Time>) -> Option<Time> {
        let doubled = |first: Duration| (first * (1 << self.waits.min(10))).min(LONGEST_GUESS);
        let wait = match resets_at.map(|at| Duration::from_millis(at.0.saturating_sub(now.0))) {
            Some(needed) if needed > self.left => return None,
            // A limit that keeps naming a moment just ahead must not be asked in a tight loop.
            Some(needed) => (needed + SECOND).max(doubled(SECOND)),
            None => doubled(FIRST_GUESS),
        };
        let wait = wait.min(self.left);
        self.left -= wait;
        self.waits += 1;
        (!wait.is_zero()).then(|| Time(now.0 + wait.as_millis() as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every wait in seconds, for a limit that always resets `ahead` seconds from now.
    fn waits(bound: u64, ahead: Option<u64>) -> Vec<u64> {
        let mut backoff = Backoff::new(Duration::from_secs(bound));
        let resets_at = ahead.map(|seconds| Time(seconds * 1000));
        let times = std::iter::from_fn(|| backoff.retry_at(Time(0), resets_at));
        times.map(|at| at.0 / 1000).collect()
    }

    #[test]
    fn waits_grow_and_never_pass_the_bound() {
        assert_eq!(waits(3000, None), [30, 60, 120, 240, 480, 900, 900, 270]);
        assert_eq!(waits(20, Some(0)), [1, 2, 4, 8, 5]);
        assert_eq!(waits(250, Some(100)), [101, 101]);
        assert!(waits(99, Some(100)).is_empty() && waits(0, None).is_empty());
    }
}
