//! What a caller can ask of a task's next turn.

use super::start::StartError;
use crate::base::Result;
use crate::config::AgentName;
use crate::task::Brief;

const MOST_MODEL_BYTES: usize = 256;

/// The options of [`Agents::start_with`](crate::Agents::start_with).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TurnOptions {
    pub(super) message: Option<String>,
    pub(super) fresh: bool,
    agent: Option<String>,
    model: Option<String>,
}

impl TurnOptions {
    /// Adds one more comment on the task. If the turn cannot start, it is not stored.
    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..self
        }
    }

    /// Whether the agent starts a new conversation, from the goal, the last report and the open
    /// feedback.
    pub fn with_fresh(self, fresh: bool) -> Self {
        Self { fresh, ..self }
    }

    /// Hands the task to this agent, named as in `lazy.toml`, for this turn and later ones. A
    /// different agent starts a new conversation, and does not inherit the task's model.
    pub fn with_agent(self, agent: impl Into<String>) -> Self {
        Self {
            agent: Some(agent.into()),
            ..self
        }
    }

    /// Sets the model for this turn and later ones. An empty name stands for the agent's default.
    pub fn with_model(self, model: impl Into<String>) -> Self {
        Self {
            model: Some(model.into()),
            ..self
        }
    }

    /// `brief` with the agent and the model that are asked for. `present` is the agent that the task
    /// has had so far.
    pub(super) fn applied_to(&self, brief: &Brief, present: Option<AgentName>) -> Result<Brief> {
        let agent = self.agent.as_deref().map(str::parse::<AgentName>);
        let agent = agent.transpose().map_err(StartError::UnknownAgent)?;
        let model = match self.model.as_deref().map(str::trim) {
            Some("") => None,
            Some(name) if name.len() > MOST_MODEL_BYTES || name.contains(char::is_control) => {
                return Err(StartError::BadModel.into());
            }
            Some(name) => Some(name.to_owned()),
            None if agent.is_some() && present.is_some() && agent != present => None,
            None => brief.model.clone(),
        };
        Ok(Brief {
            agent: agent.or(brief.agent),
            model,
            ..brief.clone()
        })
    }
}
