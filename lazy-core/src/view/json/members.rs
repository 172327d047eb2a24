//! The members of a team.

use schemars::JsonSchema;
use serde::Serialize;

use crate::task::Role;
use crate::team;

/// The people who may sign in to the dashboard, apart from its owner.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MemberList {
    /// The members.
    pub members: Vec<Member>,
}

/// A person who may sign in to the dashboard.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Member {
    /// The name that their decisions are recorded under.
    pub name: String,
    /// What they may do.
    pub role: Role,
}

pub fn members(members: &[team::Member]) -> MemberList {
    let members = members.iter().map(|member| Member {
        name: member.person.name.clone(),
        role: member.role,
    });
    MemberList {
        members: members.collect(),
    }
}
