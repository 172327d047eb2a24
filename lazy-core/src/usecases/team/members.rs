//! Members, and signing in.

use super::Team;
use crate::base::Result;
use crate::services::LockKey;
use crate::task::{Actor, Person, PersonId, Role};
use crate::team::{Credential, Member, Purpose, named, new_name};

/// The secrets that a link was exchanged for. Only their hashes are stored.
pub struct SignedIn {
    pub cookie: String,
    pub token: String,
}

#[doc(hidden)]
impl Team {
    /// Everyone who may sign in, besides the owner.
    pub fn members(&self, actor: &Actor) -> Result<Vec<Member>> {
        actor.may_admit()?;
        let mut members = self.people.members()?;
        members.retain(|member| !member.is_owner());
        Ok(members)
    }

    pub fn add_member(&self, actor: &Actor, name: &str, role: Role) -> Result<Member> {
        let _lock = self.locks.lock(LockKey::Members)?;
        let name = new_name(name, &self.access.owner()?, &self.members(actor)?)?;
        // The id is random, so that a later member with the same name inherits no read marks or
        // sign-offs.
        let id = PersonId(self.host.secret()?[..16].into());
        let member = Member {
            person: Person { id, name },
            role,
        };
        self.people.put_member(&member)?;
        Ok(member)
    }

    /// Signs a member out everywhere. Their decisions stay on record.
    pub fn remove_member(&self, actor: &Actor, name: &str) -> Result<Member> {
        let member = named(name, &self.members(actor)?)?.clone();
        self.people.remove_member(&member.person.id)?;
        Ok(member)
    }

    /// The secret of a new one-time link: for the member `name`, else for the owner.
    pub fn issue_link(&self, actor: &Actor, name: Option<&str>) -> Result<String> {
        let members = self.members(actor)?;
        let member = match name {
            Some(name) => named(name, &members)?.clone(),
            None => {
                let owner = Member {
                    person: self.access.owner()?,
                    role: Role::Reviewer,
                };
                self.people.put_member(&owner)?;
                owner
            }
        };
        let (secret, now) = (self.host.secret()?, self.host.now());
        let credential = Credential::new(Purpose::Link, &secret, &member, now);
        self.people.add_credentials(&[credential], now)?;
        Ok(secret)
    }

    /// Exchanges a link for a token and a cookie of this kind. `None` if it is unknown, used or
    /// expired.
    pub fn sign_in(&self, link: &str, kind: Purpose) -> Result<Option<SignedIn>> {
        let (people, host) = (&self.people, &self.host);
        let Some(member) = self.holder(Purpose::Link, link)? else {
            return Ok(None);
        };
        let (cookie, token, now) = (host.secret()?, host.secret()?, host.now());
        if !people.take_credential(&Purpose::Link.hash(link))? {
            return Ok(None);
        }
        let credentials = [(kind, &cookie), (Purpose::Token, &token)]
            .map(|(purpose, secret)| Credential::new(purpose, secret, &member, now));
        people.add_credentials(&credentials, now)?;
        Ok(Some(SignedIn { cookie, token }))
    }

    /// Ends the use of a cookie or a token. The person's other browsers stay signed in.
    pub fn sign_out(&self, purpose: Purpose, secret: &str) -> Result<()> {
        self.people.take_credential(&purpose.hash(secret))?;
        Ok(())
    }

    /// The member who owns this secret, if it is still valid.
    pub fn holder(&self, purpose: Purpose, secret: &str) -> Result<Option<Member>> {
        let now = self.host.now();
        Ok(self.people.holder(&purpose.hash(secret), now)?)
    }
}
