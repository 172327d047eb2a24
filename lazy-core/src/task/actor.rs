//! The actors that make requests, and what each may do.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Step, Task};
use crate::base::{Coded, TaskCode};
use crate::config::AgentName;

const VISITOR: &str = "visitor:";

/// A person's permanent id, which stays the same if their name changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PersonId(pub String);

impl PersonId {
    /// The terminal's user, who is also the dashboard's owner.
    pub fn owner() -> Self {
        Self("owner".into())
    }

    /// Someone whom an embedder has signed in. The prefix keeps these ids distinct from members'
    /// ids.
    pub fn visitor(id: &str) -> Self {
        Self(format!("{VISITOR}{id}"))
    }

    pub(crate) fn is_visitor(&self) -> bool {
        self.0.starts_with(VISITOR)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: PersonId,
    pub name: String,
}

/// What a signed-in person may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads and acts.
    Reviewer,
    /// Only reads.
    Viewer,
}

/// Who is making a request. This decides what is allowed, whose read marks count, and how a refusal
/// is worded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Actor {
    /// The repository's owner, at a terminal: the only one who may override a gate.
    Owner,
    /// The agent of this task. It reports on that task, and directs the subtasks it created.
    Agent(TaskCode),
    /// An agent that directs tasks and has none of its own. It accepts only those whose reviewer
    /// is an agent.
    Lead,
    /// A lead that is trusted to accept any task.
    TrustedLead,
    /// A person signed in to the review pages.
    #[doc(hidden)]
    Member(Person, Role),
    /// A command line run from inside a step of this task's turn.
    #[doc(hidden)]
    Step(TaskCode),
    /// An agent that reviews this task, or answers a question about it. It may only read.
    #[doc(hidden)]
    Consulted(TaskCode, Step),
}

/// Who did something, as it is recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Who {
    Person(Person),
    /// The account with this name on the forge.
    Forge(String),
    Agent(TaskCode),
    /// An agent that gave a second opinion.
    ReviewAgent(AgentName),
    Lead,
    Lazy,
}

impl Who {
    /// Whether both are the same actor, even if a person has changed their name in between.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Person(one), Self::Person(other)) => one.id == other.id,
            _ => self == other,
        }
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(person) => f.write_str(&person.name),
            Self::Forge(name) => write!(f, "@{name} on the forge"),
            Self::Agent(task) => write!(f, "the agent of {task}"),
            Self::ReviewAgent(agent) => write!(f, "{agent}"),
            Self::Lead => f.write_str("a lead agent"),
            Self::Lazy => f.write_str("lazy"),
        }
    }
}

/// The kinds of write, by who may make them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Acts as the task's agent: reports, raises, justifies, replies, commits.
    Report,
    /// Works on the task's files: attaches an artifact, syncs, runs the check.
    Work,
    /// Gives the task work: creates, links, comments, starts, stops.
    Direct,
    /// Accepts or closes.
    End,
    /// Makes a person's review decision: approves, signs off, marks read, decides an item,
    /// retargets, rejects, reopens.
    Decide,
}

/// The actor may not do that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("Viewers have read-only access. Ask the owner for the reviewer role.")]
    Viewer,
    #[error(
        "This command makes a review decision, so it is refused inside an agent's step \
         (LAZY_STEP is set). End the turn, and leave the decision to the reviewer."
    )]
    InStep,
    #[error(
        "An agent that reviews a task or answers a question can only read (LAZY_STEP is `review` \
         or `ask`). A reviewer comments with the tool `lazy_comment`."
    )]
    ReadOnly,
    #[error("Only a person can make that decision. Leave it to the reviewer.")]
    NotAPerson,
    #[error("Only a task's own agent can do that, through `lazy mcp` in the task's worktree.")]
    NotItsAgent,
    #[error(
        "The agent of {agent} can do that only to a subtask that it created, and {task} is not one."
    )]
    NotItsSubtask { agent: TaskCode, task: TaskCode },
    #[error("Only a person at a terminal can override a gate. Accept without the override.")]
    Override,
}

impl Coded for Denied {
    fn code(&self) -> &'static str {
        "not-allowed"
    }
}

impl Actor {
    /// Whether this actor may take `action`: on `task`, or on no task in particular.
    #[doc(hidden)]
    pub fn may(&self, action: Action, task: Option<&Task>) -> Result<(), Denied> {
        let own = |agent: &TaskCode| task.is_some_and(|task| task.code == *agent);
        match (self, action) {
            (Self::Member(_, Role::Viewer), _) => Err(Denied::Viewer),
            (Self::Consulted(..), _) => Err(Denied::ReadOnly),
            (Self::Agent(agent), Action::Report | Action::Work) if own(agent) => Ok(()),
            (_, Action::Report) => Err(Denied::NotItsAgent),
            (Self::Owner | Self::Member(..), _) => Ok(()),
            (Self::Step(_), Action::End | Action::Decide) => Err(Denied::InStep),
            (_, Action::Decide) => Err(Denied::NotAPerson),
            (Self::Step(_), Action::Work) | (Self::Lead | Self::TrustedLead, _) => Ok(()),
            (Self::Agent(agent) | Self::Step(agent), _) => match task {
                Some(task) if !self.created(task) => Err(Denied::NotItsSubtask {
                    agent: agent.clone(),
                    task: task.code.clone(),
                }),
                _ => Ok(()),
            },
        }
    }

    /// Whether this is the agent of `task`, through MCP or on a command line.
    pub(crate) fn is_agent_of(&self, task: &TaskCode) -> bool {
        matches!(self, Self::Agent(own) | Self::Step(own) if own == task)
    }

    /// Whether `task` is a subtask that this agent created, and that is still under it.
    pub(crate) fn created(&self, task: &Task) -> bool {
        matches!((self, &task.created_by), (Self::Agent(agent) | Self::Step(agent), Who::Agent(creator))
            if agent == creator && task.parent.as_ref() == Some(agent))
    }

    /// The person whose read marks count for this actor.
    #[doc(hidden)]
    pub fn person_id(&self) -> Option<PersonId> {
        match self {
            Self::Owner => Some(PersonId::owner()),
            Self::Member(person, _) => Some(person.id.clone()),
            Self::Agent(_) | Self::Lead | Self::TrustedLead | Self::Step(_) => None,
            Self::Consulted(..) => None,
        }
    }
}
