//! A user-defined agent: a command that reads the prompt on stdin and prints its final message.

use lazy_core::internal::adapter::AgentStep;

use super::protocol::{AgentProtocol, Invocation, McpServer, only};

pub struct Custom;

impl AgentProtocol for Custom {
    fn invocation(&mut self, step: &AgentStep<'_>, _: &McpServer) -> Invocation {
        Invocation {
            argv: step.command.to_vec(),
            env: Vec::from_iter(step.model.map(|model| ("LAZY_MODEL", model.into()))),
            input: only(step.prompt),
            ..Invocation::default()
        }
    }

    fn has_events(&self) -> bool {
        false
    }
}
