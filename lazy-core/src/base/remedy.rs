//! What a person can do about a blocker, a notice or an error, and how a page explains one.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::TaskCode;

/// An action for which a frontend can offer a button, a link or a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// No frontend has an action for this blocker. Its message says what to do.
    Manual,
    /// Start a turn, or wait for the running one to end.
    SeeTurns,
    /// The fix would change the task's branch or files while its agent is working on them.
    WaitForAgent,
    /// Have the agent fix its branch or worktree.
    TellAgent,
    /// Have the agent continue the turn that did not finish.
    ContinueTurn,
    /// Send the comments to the agent, or resolve them.
    DeliverFeedback,
    /// Read the commits that came after the review.
    ReadChanges,
    DecideItems,
    ApproveFiles,
    ApproveSecrets,
    SignOff,
    /// Start the first turn.
    Start,
    /// Start the turn with another agent.
    ChooseAgent,
    /// Start a turn with no comment, since its prompt has all that the agent needs.
    SendBack,
    Stop,
    Sync,
    /// Sync, and leave the conflicts in the worktree.
    ResolveInWorktree,
    /// Abort the merge that is in progress in the worktree.
    AbortMerge,
    Retarget,
    /// Fetch the targets and the pull requests.
    Pull,
    Publish,
    /// Give the failed CI jobs to the agent.
    SendFailedJobs,
    RunCheck,
    /// Let the code that came from a pull request run.
    Trust,
    /// Choose the style or the message of the commit that lands.
    ChooseCommit,
    Close,
    Reopen,
    /// Create the worktree, or run its `setup` again.
    CreateWorktree,
    SeeTask,
    NewTask,
    LinkBranch,
}

/// A remedy, and the task that it acts on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub remedy: Remedy,
    /// `None` for a remedy that creates a task.
    pub task: Option<TaskCode>,
}

/// A message for a page. Where a terminal is given a command, it has an [`Offer`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub cause: String,
    pub output: Option<Printed>,
    pub advice: String,
    pub offers: Vec<Offer>,
}

/// A command that was run, and what it printed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Printed {
    pub command: String,
    /// Such as `6.2s`.
    pub elapsed: String,
    pub stdout: String,
    pub stderr: String,
}

impl Explanation {
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            ..Self::default()
        }
    }

    pub fn advising(self, advice: impl Into<String>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    pub fn offering<'a>(mut self, remedy: Remedy, task: impl Into<Option<&'a TaskCode>>) -> Self {
        let task = task.into().cloned();
        self.offers.push(Offer { remedy, task });
        self
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        let printed = (self.output.iter()).flat_map(|it| [&it.command, &it.stdout, &it.stderr]);
        let rest = printed.chain([&self.advice]);
        (rest.filter(|text| !text.is_empty())).try_for_each(|text| write!(f, "\n\n{text}"))
    }
}
