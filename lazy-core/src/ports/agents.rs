//! Running agents: a turn's supervisor, its steps, and their log.

use std::ops::Range;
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
    /// The program and arguments of the `acp` or `custom` agent.
    pub command: &'a [String],
    pub model: Option<&'a str>,
    pub prompt: &'a str,
    /// The id of the conversation to resume, or in a read-only step to fork.
    pub conversation: Option<&'a str>,
    /// The task's checkout.
    pub dir: &'a Utf8Path,
    pub timeout: Duration,
    /// `None` for the host.
    pub container: Option<Container<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepEnd {
    /// The agent reported that it had finished, and exited successfully.
    Finished,
    /// The step failed. Holds the cause, in whole sentences.
    Failed(String),
    /// The agent could not resume the conversation, and used no tool.
    ConversationLost,
    /// The conversation no longer fits in the model's context.
    ConversationFull,
    /// The model refuses requests for now, because of a rate limit or its load.
    RateLimited {
        /// In whole sentences.
        cause: String,
        resets_at: Option<Time>,
    },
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

    /// Fails if the agent on the host is missing, or older than the oldest version that works with lazy.
    fn require_version(&self, agent: AgentName) -> PortResult<()>;

    /// Starts a detached process that supervises this turn, and returns once that process has
    /// registered.
    fn launch(&self, task: &TaskCode, turn: usize) -> PortResult<()>;

    /// Registers this process as the task's supervisor, for as long as it holds the returned lock.
    fn enlist(&self, task: &TaskCode) -> PortResult<Box<dyn Lock>>;

    fn is_supervised(&self, task: &TaskCode) -> PortResult<bool>;

    /// Stops the task's supervisor and its processes, or those left by a killed supervisor, and
    /// waits for them to exit. Returns whether there was anything to stop.
    fn dismiss(&self, task: &TaskCode) -> PortResult<bool>;

    /// Roughly when the task last had a live supervisor, if known.
    fn last_supervised(&self, task: &TaskCode) -> Option<Time>;

    /// Deletes the home directory that the task's agent used in containers, including its
    /// conversations.
    fn forget(&self, task: &TaskCode) -> PortResult<()>;

    /// Runs a step, and logs what the agent does. `conversing` gets the conversation's id as soon
    /// as it is known. Processes that the agent started keep running only if the step finished.
    fn run(
        &self,
        step: AgentStep<'_>,
        conversing: &mut dyn FnMut(&str),
        cancel: &Cancel,
    ) -> PortResult<StepOutcome>;

    /// Waits for the processes left by finished steps to exit. `cancel` stops them.
    fn outlast(&self, task: &TaskCode, cancel: &Cancel);

    /// Starts a shell command on the host, and returns at once. It outlives this process. Its output,
    /// and its exit status if it fails, go to the task's log.
    fn notify(
        &self,
        task: &TaskCode,
        command: &str,
        dir: &Utf8Path,
        variables: &[(&str, String)],
    ) -> PortResult<()>;

    /// The same runner for the consultation with this number, which has its own supervisor and
    /// files. There, [`Self::forget`] deletes all of those files.
    fn consultation(&self, number: usize) -> Box<dyn AgentRunner>;

    /// The consultations that have files, by task and number. It starts no process.
    fn consultations(&self) -> Vec<(TaskCode, usize)>;

    /// What the agent has said so far in a read-only step. It only ever grows at its end.
    fn spoken(&self, task: &TaskCode) -> Option<String>;

    /// The agents that are installed on the host.
    fn installed(&self) -> Vec<AgentName>;

    /// Appends a message from lazy to the task's log. A failure to write is ignored.
    fn log(&self, task: &TaskCode, line: &str);

    /// Reads some lines of the log from byte `offset`. Also returns the offset to continue from.
    fn read_log(&self, task: &TaskCode, offset: u64) -> PortResult<(String, u64)>;

    /// Reads the last lines of the log that are `within` these bytes, and says which bytes they are.
    fn read_log_end(&self, task: &TaskCode, within: Range<u64>)
    -> PortResult<(String, Range<u64>)>;
}
