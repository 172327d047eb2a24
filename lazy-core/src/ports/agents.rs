//! Running agents: a turn's supervisor, its steps, and their log.

use std::time::Duration;

use camino::Utf8Path;

use super::{Cancel, Container, Lock, PortResult};
use crate::base::{TaskCode, Time};
use crate::config::AgentName;
use crate::task::{Metered, Step};

/// One run of an agent.
#[derive(Clone, Copy, Debug)]
pub struct AgentStep<'a> {
    pub task: &'a TaskCode,
    pub step: Step,
    pub agent: AgentName,
    /// The program and arguments of the `custom` agent.
    pub command: &'a [String],
    pub model: Option<&'a str>,
    pub prompt: &'a str,
    /// The id of the conversation to resume.
    pub conversation: Option<&'a str>,
    /// The task's checkout.
    pub dir: &'a Utf8Path,
    pub timeout: Duration,
    /// `None` for the host.
    pub container: Option<Container<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepEnd {
    /// The agent exited well, having said that it had finished.
    Finished,
    /// With the cause, in whole sentences.
    Failed(String),
    /// The agent no longer has the conversation that it was to resume, and did nothing.
    ConversationLost,
    TimedOut,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepOutcome {
    pub end: StepEnd,
    /// The agent's final message.
    pub message: Option<String>,
    pub usage: Option<Metered>,
}

/// Agents, and the processes that supervise them. A task has at most one supervisor at a time.
pub trait AgentRunner: Send + Sync {
    /// The agent to run: `wanted`, else the first that is installed. Fails if no turn can be run.
    fn choose(
        &self,
        wanted: Option<AgentName>,
        container: Option<Container<'_>>,
    ) -> PortResult<AgentName>;

    /// Starts a detached process that supervises this turn, and returns once it has enlisted.
    fn launch(&self, task: &TaskCode, turn: usize) -> PortResult<()>;

    /// Makes this process the task's supervisor, for as long as it holds the lock.
    fn enlist(&self, task: &TaskCode) -> PortResult<Box<dyn Lock>>;

    fn is_supervised(&self, task: &TaskCode) -> PortResult<bool>;

    /// Ends the task's supervisor with all its processes, or what a killed one has left, and waits
    /// for that. Returns whether there was anything to end.
    fn dismiss(&self, task: &TaskCode) -> PortResult<bool>;

    /// About when the task last had a live supervisor, if that is known.
    fn last_supervised(&self, task: &TaskCode) -> Option<Time>;

    /// Deletes the home that the task's agent had in containers, with its conversations.
    fn forget(&self, task: &TaskCode) -> PortResult<()>;

    /// Runs a step, and logs what the agent does. `conversing` gets the conversation's id as soon
    /// as it is known. What the agent started goes on running only if the step finished.
    fn run(
        &self,
        step: AgentStep<'_>,
        conversing: &mut dyn FnMut(&str),
        cancel: &Cancel,
    ) -> PortResult<StepOutcome>;

    /// Waits until all that finished steps left running is gone, and ends it upon `cancel`.
    fn outlast(&self, task: &TaskCode, cancel: &Cancel);

    /// Adds a line of lazy's own to the task's log. A turn goes on whether or not that works.
    fn log(&self, task: &TaskCode, line: &str);

    /// Some of the log's lines from the byte at `offset` on, and the offset of the rest.
    fn read_log(&self, task: &TaskCode, offset: u64) -> PortResult<(String, u64)>;
}
