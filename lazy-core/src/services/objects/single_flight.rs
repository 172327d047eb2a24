//! Keeping two threads from computing one cached value at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::diff::Digest;

/// The keys whose values are being computed. A page that is loading sends several requests that
/// need the same counts.
#[derive(Default)]
pub(crate) struct SingleFlight {
    keys: Mutex<HashSet<Digest>>,
    ended: Condvar,
}

/// Reserves the computation of one value, until it is dropped.
pub(crate) struct Claim<'a>(&'a SingleFlight, Digest);

impl SingleFlight {
    /// Waits for any other thread that has claimed `key`.
    pub fn claim(&self, key: Digest) -> Claim<'_> {
        drop(self.ended.wait_while(self.keys(), |keys| !keys.insert(key)));
        Claim(self, key)
    }

    fn keys(&self) -> MutexGuard<'_, HashSet<Digest>> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.keys().remove(&self.1);
        self.0.ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "it takes threads to contend")]
    fn a_key_has_one_claim_at_a_time_and_holds_up_no_other() {
        let (single_flight, inside) = (SingleFlight::default(), AtomicUsize::new(0));
        let _other = single_flight.claim(Digest::of(b"other"));
        let contend = || {
            for _ in 0..200 {
                let _claim = single_flight.claim(Digest::of(b"key"));
                assert_eq!(inside.fetch_add(1, SeqCst), 0);
                std::thread::yield_now();
                inside.fetch_sub(1, SeqCst);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(contend))));
    }
}
