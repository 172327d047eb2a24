//! The requests in progress that change something. A server that stops waits for these, and not for
//! a page that is being read, such as one whose folds are being found.

use std::sync::Arc;

use tokio::sync::{OwnedRwLockReadGuard, RwLock};

/// It is shared with the `lazy` binary, and is not public API.
#[derive(Clone, Debug, Default)]
pub struct Writes(Arc<RwLock<()>>);

/// A write is in progress until the last clone of this is dropped.
pub(crate) type Writing = Arc<OwnedRwLockReadGuard<()>>;

impl Writes {
    pub(crate) async fn begin(&self) -> Writing {
        Arc::new(self.0.clone().read_owned().await)
    }

    /// Blocks until every write has ended. Call it once the server's runtime has shut down.
    pub fn wait(&self) {
        drop(self.0.blocking_write());
    }
}
