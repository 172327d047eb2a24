//! Ensuring that only one dashboard serves a repository.

use super::Team;
use crate::base::Result;
use crate::ports::Lock;
use crate::services::LockKey;

/// Whether this process should serve the review pages.
pub enum Dashboard {
    /// Another process is serving them, at this URL.
    Running(String),
    Free(DashboardLock),
}

/// Holds the start-up lock until the URL is recorded.
pub struct DashboardLock {
    serving: Box<dyn Lock>,
    _starting: Box<dyn Lock>,
}

#[doc(hidden)]
impl Team {
    /// Distinguishes this repository's cookie and drafts from another's on the same host.
    pub fn id(&self) -> Result<String> {
        Ok(self.people.project_id()?)
    }

    /// The random path segment that a browser's cookie is confined to. Only a signed-in user learns
    /// it.
    pub fn private_path(&self) -> Result<String> {
        Ok(self.people.private_path()?)
    }

    /// The URL of the running dashboard, or of the one that ran most recently.
    pub fn dashboard_url(&self) -> Result<Option<String>> {
        Ok(self.people.dashboard_url()?)
    }

    pub fn claim_dashboard(&self) -> Result<Dashboard> {
        let _starting = self.locks.lock(LockKey::DashboardStart)?;
        Ok(match self.locks.try_lock(LockKey::Dashboard)? {
            Some(serving) => Dashboard::Free(DashboardLock { serving, _starting }),
            None => Dashboard::Running(self.dashboard_url()?.unwrap_or_default()),
        })
    }

    /// Records that this process serves at `url`, for as long as it keeps the lock.
    pub fn fill_dashboard(&self, lock: DashboardLock, url: &str) -> Result<Box<dyn Lock>> {
        self.people.set_dashboard_url(url)?;
        Ok(lock.serving)
    }
}
