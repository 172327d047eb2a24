//! Who may sign in to the review pages, and where those are served.

use super::PortResult;
use crate::base::Time;
use crate::diff::Digest;
use crate::task::PersonId;
use crate::team::{Credential, Member};

/// Members and the hashes of their secrets. Each call is one transaction.
pub trait People: Send + Sync {
    /// A random id that stays the same for the life of the store.
    fn project_id(&self) -> PortResult<String>;

    /// A second random, permanent value. Unlike the project's id, which is in cookie names, it is
    /// secret.
    fn private_path(&self) -> PortResult<String>;

    /// The URL of the dashboard that ran most recently.
    fn dashboard_url(&self) -> PortResult<Option<String>>;

    fn set_dashboard_url(&self, url: &str) -> PortResult<()>;

    /// In the order that they were added.
    fn members(&self) -> PortResult<Vec<Member>>;

    /// Adds a member, or replaces the one with that id.
    fn put_member(&self, member: &Member) -> PortResult<()>;

    /// Removes a member and all of their credentials.
    fn remove_member(&self, id: &PersonId) -> PortResult<()>;

    /// Adds `credentials`, and deletes those that have expired.
    fn add_credentials(&self, credentials: &[Credential], now: Time) -> PortResult<()>;

    /// The member whose credential has this hash, unless it has expired.
    fn holder(&self, hash: &Digest, now: Time) -> PortResult<Option<Member>>;

    /// Removes a credential. Of several concurrent calls, only one returns `true`.
    fn take_credential(&self, hash: &Digest) -> PortResult<bool>;
}
