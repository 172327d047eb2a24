//! Who may use the review pages, and which process serves them.

mod dashboard;
mod members;

use std::sync::Arc;

use crate::base::Result;
use crate::ports::{Host, People};
use crate::services::{Access, Locks};
use crate::task::Person;

pub use dashboard::Dashboard;

/// Members, and signing in to the review pages.
pub struct Team {
    pub(crate) people: Arc<dyn People>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) access: Arc<Access>,
}

#[doc(hidden)]
impl Team {
    /// The repository's owner, with their display name.
    pub fn owner(&self) -> Result<Person> {
        self.access.owner()
    }
}
