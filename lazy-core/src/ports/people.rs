//! Who may sign in to the review pages, and where those are served.

use super::PortResult;
use crate::base::Time;
use crate::diff::Digest;
use crate::task::PersonId;
use crate::team::{Credential, Member};

/// Members and the hashes of their secrets. Each call is one transaction.
pub trait People: Send + Sync {
    /// Random, and the same for as long as the store lasts.
    fn project_id(&self) -> PortResult<String>;

    /// Random and lasting too, but a secret: the project's id is in the names of cookies.
    fn private_path(&self) -> PortResult<String>;

    /// The URL of the dashboard that served last.
    fn dashboard_url(&self) -> PortResult<Option<String>>;

    fn set_dashboard_url(&self, url: &str) -> PortResult<()>;

    /// In the order that they were added.
    fn members(&self) -> PortResult<Vec<Member>>;

    /// Adds a member, or replaces the one with that id.
    fn put_member(&self, member: &Member) -> PortResult<()>;

    /// Removes a member, and with them every pass of theirs.
    fn remove_member(&self, id: &PersonId) -> PortResult<()>;

    /// Adds `credentials`, and forgets those that have expired.
    fn add_credentials(&self, credentials: &[Credential], now: Time) -> PortResult<()>;

    /// The member whose pass has this hash, unless it has expired.
    fn holder(&self, hash: &Digest, now: Time) -> PortResult<Option<Member>>;

    /// Removes a pass. Of several calls at once, only one is told that it was there.
    fn take_credential(&self, hash: &Digest) -> PortResult<bool>;
}
