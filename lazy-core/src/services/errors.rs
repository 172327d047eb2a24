//! The errors that several services and use cases return.

use camino::Utf8PathBuf;

use crate::base::{BranchName, Coded, Explanation, RaisedId, Remedy, TaskCode, text};
use crate::check::Run;
use crate::task::{OffBranch, Operation, Status};

/// The task cannot be created, or cannot be found from the current directory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CreateError {
    #[error(
        "The code {0} is taken, and codes are never reused. Choose another, or omit it to have one generated."
    )]
    CodeTaken(TaskCode),
    #[error(
        "The branch `{0}` exists already. Choose another code, or create a task from the branch \
         with `lazy link {0}`."
    )]
    BranchTaken(BranchName),
    #[error("The branch `{0}` already belongs to task {1}. `lazy show {1}` shows it.")]
    Linked(BranchName, TaskCode),
    #[error("There is no task or local branch `{}`. `lazy list` shows the tasks, and `git branch` the branches.", text::shorten(.0, 80))]
    NoParent(String),
    /// No local branch, or several, could stand for this branch of a remote.
    #[error("{}", match .1.is_empty() {
        true => format!("No local branch tracks `{}`. Create one with `git branch --track NAME {}`.", .0, .0),
        false => format!("Several local branches track `{}`: {}. Name one of them.", .0, text::list(.1, 5)),
    })]
    NotTracked(String, Vec<BranchName>),
    #[error(
        "The repository has no commit yet, so there is no branch to land on. Make a first commit."
    )]
    NoCommits,
    #[error(
        "lazy cannot tell which branch is the default. Name the target with --parent BRANCH, or set `git config init.defaultBranch BRANCH`."
    )]
    NoDefaultBranch,
    #[error("No branch is checked out here. Create one with `git switch -c NAME`.")]
    NoBranchHere,
    #[error(
        "`{0}` is a branch that tasks land on, so it cannot be a task. Create a branch for the \
         work with `git switch -c NAME`."
    )]
    IsTarget(BranchName),
    #[error(
        "`{0}` cannot be the target, since the task's work would land on itself. Choose another branch."
    )]
    Cycle(BranchName),
}

impl Coded for CreateError {
    fn code(&self) -> &'static str {
        match self {
            Self::CodeTaken(_) => "code-taken",
            Self::BranchTaken(_) | Self::Linked(..) => "branch-taken",
            Self::NoParent(_)
            | Self::NotTracked(..)
            | Self::NoCommits
            | Self::NoDefaultBranch
            | Self::Cycle(_) => "no-target",
            Self::NoBranchHere | Self::IsTarget(_) => "needs-branch",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::BranchTaken(branch) => {
                Explanation::new(format!("The branch `{branch}` exists already."))
                    .advising("Choose another code, or create a task from the branch.")
                    .offering(Remedy::LinkBranch, None)
            }
            Self::Linked(branch, task) => Explanation::new(format!(
                "The branch `{branch}` already belongs to task {task}."
            ))
            .offering(Remedy::SeeTask, task),
            Self::NoParent(given) => {
                let given = text::shorten(given, 80);
                Explanation::new(format!("There is no task or local branch `{given}`."))
                    .advising("Choose one from the list.")
            }
            Self::NoDefaultBranch => {
                Explanation::new("lazy cannot tell which branch is the default.")
                    .advising("Choose the target, or set `git config init.defaultBranch BRANCH`.")
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RaiseError {
    #[error("Item {0} is already {1}. To say more to the agent, write a comment.")]
    Decided(RaisedId, &'static str),
    #[error("The work cannot be declared done while a blocking item is open: {}. End the turn, and the reviewer will decide.", text::list(.0, 10))]
    Blocked(Vec<RaisedId>),
}

impl Coded for RaiseError {
    fn code(&self) -> &'static str {
        match self {
            Self::Decided(..) => "already-decided",
            Self::Blocked(_) => "blocking-item",
        }
    }
}

/// The task's state does not allow this operation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TaskError {
    #[error("There is no task {code}. {}", match .nearest {
        Some(nearest) => format!("The nearest is {nearest}; `lazy list --all` shows them all."),
        None if *.any => "`lazy list --all` shows all tasks.".into(),
        None => "There are no tasks yet: `lazy create` creates one, and `lazy link` creates one from a branch.".into(),
    })]
    Missing {
        code: TaskCode,
        nearest: Option<String>,
        /// Whether there is any task at all.
        any: bool,
    },
    #[error("Task {0} is accepted, and can no longer change. Create a new task for further work.")]
    Accepted(TaskCode),
    #[error("Task {0} was {1}. A person can restore it with `lazy reopen {0}`.")]
    Ended(TaskCode, Status),
    #[error(
        "Task {0} is working. Wait for it with `lazy wait {0}`, or end its turn with `lazy stop {0}`."
    )]
    Working(TaskCode),
    #[error("Task {0} is in the backlog, and has no branch yet. `lazy path {0}` creates one.")]
    Backlog(TaskCode),
    #[error(
        "There is no local branch `{0}`. `git branch` lists the local branches, and `git branch \
         NAME REMOTE/NAME` creates one from a remote branch."
    )]
    NoBranch(BranchName),
    #[error("Interrupted. Nothing was merged.")]
    Interrupted,
}

impl Coded for TaskError {
    fn code(&self) -> &'static str {
        match self {
            Self::Missing { .. } => "no-such-task",
            Self::Accepted(_) | Self::Ended(..) => "task-ended",
            Self::Working(_) => "task-working",
            Self::Backlog(_) => "task-in-backlog",
            Self::NoBranch(_) => "no-such-branch",
            Self::Interrupted => "interrupted",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Missing { code, nearest, any } => {
                let missing = Explanation::new(format!("There is no task {code}."));
                match nearest
                    .as_ref()
                    .and_then(|code| code.parse::<TaskCode>().ok())
                {
                    Some(nearest) => missing
                        .advising(format!("The nearest is {nearest}."))
                        .offering(Remedy::SeeTask, &nearest),
                    None if *any => missing.advising("The inbox lists every task."),
                    None => missing.offering(Remedy::NewTask, None),
                }
            }
            Self::Accepted(_) => Explanation::new(self.to_string()).offering(Remedy::NewTask, None),
            Self::Ended(task, status) => Explanation::new(format!("Task {task} was {status}."))
                .offering(Remedy::Reopen, task),
            Self::Working(task) => Explanation::new(format!("Task {task} is working."))
                .advising("Wait for its turn to end, or stop it.")
                .offering(Remedy::SeeTurns, task)
                .offering(Remedy::Stop, task),
            Self::Backlog(task) => Explanation::new(format!(
                "Task {task} is in the backlog, and has no branch yet."
            ))
            .offering(Remedy::Start, task)
            .offering(Remedy::CreateWorktree, task),
            _ => return None,
        })
    }
}

/// The state of the task's checkout does not allow this operation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorktreeError {
    #[error(
        "The setup command {} in {path}.\n\n{}\n\nThe worktree is kept. Fix the cause, then run \
         `lazy path {task}` to retry the command.",
        .run.outcome(), .run.transcript()
    )]
    Setup {
        task: TaskCode,
        path: Utf8PathBuf,
        run: Box<Run>,
    },
    #[error(
        "The branch of task {0} is not checked out anywhere. `lazy path {0}` creates a worktree for it."
    )]
    None(TaskCode),
    #[error("The worktree of task {0} is {1}. {next}", next = match .1 {
        OffBranch::Operation(Operation::Check) => "Wait for it to end.",
        OffBranch::Operation(_) => "Resolve any conflicts there and commit, or abort it, first.",
        OffBranch::Detached | OffBranch::OnBranch(_) => "Bring it back onto the task's branch first.",
    })]
    OffBranch(TaskCode, OffBranch),
    #[error("Task {0} has no merge in progress. It may have been committed or aborted already.")]
    NoMerge(TaskCode),
}

impl Coded for WorktreeError {
    fn code(&self) -> &'static str {
        match self {
            Self::Setup { .. } => "setup-failed",
            Self::None(_) => "no-worktree",
            Self::OffBranch(..) => "dirty-worktree",
            Self::NoMerge(_) => "not-found",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::Setup { task, path, run } => {
                Explanation::new(format!("The setup command {} in {path}.", run.outcome()))
                    .advising("The worktree is kept. Fix the cause, then set it up again.")
                    .with_run(run)
                    .offering(Remedy::CreateWorktree, task)
            }
            Self::None(task) => Explanation::new(format!(
                "The branch of task {task} is not checked out anywhere."
            ))
            .offering(Remedy::CreateWorktree, task),
            Self::OffBranch(task, OffBranch::Operation(Operation::Merge)) => {
                Explanation::new(self.to_string()).offering(Remedy::AbortMerge, task)
            }
            _ => return None,
        })
    }
}
