//! Keeping two threads from computing one cached value at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::diff::Digest;

/// The keys whose values are being computed. A page that opens asks for the same counts from
/// several requests.
#[derive(Default)]
pub(super) struct Underway {
    keys: Mutex<HashSet<Digest>>,
    ended: Condvar,
}

/// The right to compute one value, until it is dropped.
pub(super) struct Claim<'a>(&'a Underway, Digest);

impl Underway {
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
