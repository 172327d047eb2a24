//! Who may sign in to the review pages, and their sign-in secrets.

use crate::base::text::{self, single_spaced};
use crate::base::{Coded, Time};
use crate::diff::Digest;
use crate::task::{Actor, Person, PersonId, Role};

const MAX_NAME_CHARS: usize = 64;
const MINUTE: u64 = 60_000;
const DAY: u64 = 24 * 60 * MINUTE;

/// A person who may sign in. The owner is one too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub person: Person,
    pub role: Role,
}

impl Member {
    pub fn is_owner(&self) -> bool {
        self.person.id == PersonId::owner()
    }

    /// Even the owner cannot override a gate when signed in through a browser.
    pub fn actor(self) -> Actor {
        Actor::Member(self.person, self.role)
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reviewer => "reviewer",
            Self::Viewer => "viewer",
        }
    }
}

/// What a secret may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Exchanged once for a cookie and a token.
    Link,
    /// Lets a browser read, at a host name that only the dashboard uses.
    Cookie,
    /// Lets a browser read, at a host name that other servers share. Separate from `Cookie`, so
    /// that a cookie set for the whole of such a host is never valid there.
    SharedHostCookie,
    /// Together with the cookie, lets a browser write.
    Token,
}

impl Purpose {
    /// The form in which `secret` is stored. A secret for one purpose is not valid for another.
    pub(crate) fn hash(self, secret: &str) -> Digest {
        let label = match self {
            Self::Link => "link",
            Self::Cookie => "cookie",
            Self::SharedHostCookie => "shared-host-cookie",
            Self::Token => "token",
        };
        Digest::of_parts([label, secret])
    }
}

/// A stored secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    pub hash: Digest,
    pub person: PersonId,
    pub expires: Time,
}

impl Credential {
    /// How long a browser stays signed in.
    pub const SESSION_MILLIS: u64 = 30 * DAY;

    pub(crate) fn new(purpose: Purpose, secret: &str, member: &Member, now: Time) -> Self {
        let lifetime = match purpose {
            // The owner opens their link at once, but a member's link has to be sent to them first.
            Purpose::Link if member.is_owner() => 15 * MINUTE,
            Purpose::Link => DAY,
            Purpose::Cookie | Purpose::SharedHostCookie | Purpose::Token => Self::SESSION_MILLIS,
        };
        Self {
            hash: purpose.hash(secret),
            person: member.person.id.clone(),
            expires: Time(now.0 + lifetime),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemberError {
    #[error(
        "That is not a valid member name. Give 1 to {MAX_NAME_CHARS} visible characters, on one line."
    )]
    InvalidName,
    #[error(
        "{0} is a member already. For a new link, run `lazy member link {quoted}`.",
        quoted = text::shell_quote(.0)
    )]
    Taken(String),
    #[error("{0} is the owner's name, and names must be unique. Choose another.")]
    OwnersName(String),
    #[error("There is no member named {}. `lazy member list` shows the members.", text::shorten(.0, 80))]
    Unknown(String),
    #[error(
        "Sign-in links give review access, so this command is refused inside an agent's step \
         (LAZY_STEP is set). Leave it to the repository's owner."
    )]
    NotTheOwner,
}

impl Coded for MemberError {
    fn code(&self) -> &'static str {
        match self {
            Self::InvalidName => "invalid-name",
            Self::Taken(_) | Self::OwnersName(_) => "name-taken",
            Self::Unknown(_) => "no-such-member",
            Self::NotTheOwner => "not-allowed",
        }
    }
}

impl Actor {
    /// Only the owner, at a terminal, decides who may sign in.
    pub(crate) fn may_admit(&self) -> Result<(), MemberError> {
        (*self == Self::Owner)
            .then_some(())
            .ok_or(MemberError::NotTheOwner)
    }
}

fn same_name(one: &str, other: &str) -> bool {
    single_spaced(one).to_lowercase() == single_spaced(other).to_lowercase()
}

/// Validates `given` as the name of a new member. The name will appear in commit trailers and on
/// decisions.
pub(crate) fn new_name(
    given: &str,
    owner: &Person,
    members: &[Member],
) -> Result<String, MemberError> {
    let name = single_spaced(given);
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(text::is_invisible) {
        return Err(MemberError::InvalidName);
    }
    match named(&name, members) {
        Ok(member) => Err(MemberError::Taken(member.person.name.clone())),
        Err(_) if same_name(&name, &owner.name) => Err(MemberError::OwnersName(name)),
        Err(_) => Ok(name),
    }
}

/// The member of this name, in any letter case.
pub(crate) fn named<'a>(name: &str, members: &'a [Member]) -> Result<&'a Member, MemberError> {
    let found = members
        .iter()
        .find(|member| same_name(&member.person.name, name));
    found.ok_or_else(|| MemberError::Unknown(name.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(id: &str, name: &str) -> Member {
        let (id, name) = (PersonId(id.into()), name.into());
        Member {
            person: Person { id, name },
            role: Role::Reviewer,
        }
    }

    #[test]
    fn a_name_is_one_visible_line_that_nobody_else_has() {
        let (owner, members) = (member("owner", "Test User"), [member("1", "reviewer-one")]);
        let new = |name| new_name(name, &owner.person, &members);
        assert_eq!(new(" second \n reviewer ").unwrap(), "second reviewer");
        assert_eq!(
            new("Reviewer-One"),
            Err(MemberError::Taken("reviewer-one".into()))
        );
        assert_eq!(
            new("test  user"),
            Err(MemberError::OwnersName("test user".into()))
        );
        let long = "x".repeat(65);
        for invalid in [" ", "reviewer-one\u{200b}", "\x1b[2J", &long] {
            assert_eq!(new(invalid), Err(MemberError::InvalidName));
        }
    }

    #[test]
    fn a_secret_serves_one_purpose_for_a_limited_time() {
        let credential =
            |purpose, id| Credential::new(purpose, "secret", &member(id, "name"), Time(0));
        assert_ne!(
            credential(Purpose::Cookie, "1").hash,
            credential(Purpose::Token, "1").hash
        );
        assert_eq!(
            credential(Purpose::Link, "owner").expires,
            Time(15 * MINUTE)
        );
        assert_eq!(credential(Purpose::Link, "1").expires, Time(DAY));
    }
}
