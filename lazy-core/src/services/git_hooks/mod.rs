//! Running the user's git hooks: which copy, where, and around the commit of an agent's work.
//!
//! A hook can run any file of the checkout that it is in. So under a container runner it runs on
//! the host only in a checkout of the top-level target, which holds no task's files.

mod merge;

use std::sync::Arc;

use camino::Utf8Path;

use crate::accept::HookFailure;
use crate::base::{BranchName, Coded, RepoPath, Result};
use crate::check::{Exit, RunCapture};
use crate::config::Config;
use crate::diff::ObjectId;
use crate::ports::{
    AgentRunner, Committed, Container, Git, Hook, HookCall, HookView, Hooks, Worktrees,
};
use crate::services::{
    Branches, Commands, Configs, Progress, TaskError, TaskLog, Watch, WorkFiles,
};
use crate::task::Task;

pub(crate) use merge::{HookedMerge, PendingMerge};

/// A hook refused a commit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0}\n\nNothing was committed, and the work is still in the worktree. Fix what the hook \
     reports, then commit again.{hint}",
    hint = self.missing_tools()
)]
pub struct CommitRefused(pub Box<HookFailure>);

impl CommitRefused {
    fn missing_tools(&self) -> &'static str {
        match self.0.run.exit.could_not_run() {
            true => {
                " A new worktree has none of the main checkout's untracked tools, such as those in \
                 node_modules. `setup` under [worktrees] in lazy.toml can install them."
            }
            false => "",
        }
    }
}

impl Coded for CommitRefused {
    fn code(&self) -> &'static str {
        "hook-refused"
    }
}

/// The message to commit with, or the hook that refused.
pub(crate) type Verified = std::result::Result<String, Box<HookFailure>>;

/// The hooks that apply to one task.
pub(crate) struct TaskHooks<'a> {
    pub service: &'a GitHooks,
    /// The branch that the task, or its topmost parent, lands on.
    pub top: BranchName,
    /// The tip of `top` before anything lands. A subtask's own target is not trusted, because it is
    /// a task's branch.
    pub source: ObjectId,
    pub config: Config,
    pub watch: &'a Watch,
}

/// Where a hook runs.
#[derive(Clone, Copy)]
pub(crate) struct HookPlace<'a> {
    pub checkout: &'a Utf8Path,
    pub view: HookView<'a>,
    pub has_task_files: bool,
}

impl<'a> HookPlace<'a> {
    fn worktree(checkout: &'a Utf8Path, view: HookView<'a>) -> Self {
        Self {
            checkout,
            view,
            has_task_files: true,
        }
    }
}

/// Runs the user's git hooks.
pub(crate) struct GitHooks {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) hooks: Arc<dyn Hooks>,
    pub(crate) agent_runner: Arc<dyn AgentRunner>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) branches: Arc<Branches>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) work_files: Arc<WorkFiles>,
}

impl GitHooks {
    /// `None` if no hook is installed.
    pub(crate) fn if_any<'a>(
        &'a self,
        task: &Task,
        watch: &'a Watch,
    ) -> Result<Option<TaskHooks<'a>>> {
        let may_exist = self.hooks.may_exist()?;
        may_exist.then(|| self.of(task, watch)).transpose()
    }

    pub(crate) fn of<'a>(&'a self, task: &Task, watch: &'a Watch) -> Result<TaskHooks<'a>> {
        self.log.require_trusted(task)?;
        self.of_target(&task.target, watch)
    }

    /// The hooks that apply to any task on `target`.
    pub(crate) fn of_target<'a>(
        &'a self,
        target: &BranchName,
        watch: &'a Watch,
    ) -> Result<TaskHooks<'a>> {
        let top = self.log.target_chain(target.clone())?.pop();
        let top = top.expect("a chain holds its start");
        Ok(TaskHooks {
            service: self,
            source: self.branches.require_tip(&top)?,
            top,
            // An invalid lazy.toml may have been meant to set a container runner, so do not fall
            // back to the host.
            config: self.configs.settings(Some(target))?.require()?.clone(),
            watch,
        })
    }

    /// Runs `post-checkout` in a task's new worktree. Files that the hook creates do not count as
    /// the task's work.
    pub(crate) fn after_new_worktree(
        &self,
        task: Task,
        worktree: &Utf8Path,
        watch: &Watch,
    ) -> Result<Task> {
        let hooks = self.if_any(&task, watch)?;
        let Some(hooks) = hooks else { return Ok(task) };
        if !hooks.has(Hook::PostCheckout)? {
            return Ok(task);
        }
        let head = self.branches.require_tip(task.require_branch()?)?;
        hooks.after_checkout(worktree, &head, Some(&task))?;
        self.log.load(&task.code)
    }

    /// `Worktrees::commit`, with the hooks of `git commit` around it.
    pub(crate) fn commit(
        &self,
        task: &Task,
        checkout: &Utf8Path,
        message: &str,
        (only, except): (&[RepoPath], &[RepoPath]),
        watch: &Watch,
    ) -> Result<Committed> {
        let commit = |message: &str| self.worktrees.commit(checkout, message, only, except);
        let Some(hooks) = self.if_any(task, watch)? else {
            return Ok(commit(message)?);
        };
        let verified = hooks.before_commit(checkout, message, only, except)?;
        let committed = commit(&verified.map_err(CommitRefused)?)?;
        if matches!(committed, Committed::Commit(_)) {
            let place = HookPlace::worktree(checkout, HookView::Plain);
            let warning = hooks.notify(Hook::PostCommit, &[], place, Some(task));
            warning
                .iter()
                .for_each(|text| self.agent_runner.log(&task.code, text));
        }
        Ok(committed)
    }
}

impl TaskHooks<'_> {
    pub(crate) fn has(&self, hook: Hook) -> Result<bool> {
        Ok(self.service.hooks.has(hook, &self.source)?)
    }

    /// Runs `post-checkout` in a new checkout of `head`, as `git worktree add` does.
    pub(crate) fn after_checkout(
        &self,
        checkout: &Utf8Path,
        head: &ObjectId,
        owner: Option<&Task>,
    ) -> Result<()> {
        let args = [&"0".repeat(head.as_str().len()), head.as_str(), "1"];
        let place = HookPlace::worktree(checkout, HookView::Plain);
        if let Some(warning) = self.notify(Hook::PostCheckout, &args, place, owner) {
            self.watch.tell(Progress::Warning(&warning));
        }
        self.watch.proceed()?;
        Ok(())
    }

    /// The commit is created from the files after the hooks, so it includes a formatter's edits.
    fn before_commit(
        &self,
        checkout: &Utf8Path,
        message: &str,
        only: &[RepoPath],
        except: &[RepoPath],
    ) -> Result<Verified> {
        let find_next = || self.service.hooks.next_commit(checkout, only, except);
        let mut next = find_next()?;
        // A formatter often fails because it edited a file, and passes on a second run.
        let mut tries = if self.has(Hook::PreCommit)? { 2 } else { 0 };
        while let Some(staged) = next.take_if(|_| tries > 0) {
            let place = HookPlace::worktree(checkout, HookView::Staged(&staged.tree));
            let verified = self.run(Hook::PreCommit, None, &[], place)?;
            next = find_next()?;
            tries = match verified {
                Ok(_) => 0,
                Err(_) if tries > 1 && next.as_ref() != Some(&staged) => tries - 1,
                Err(failure) => return Ok(Err(failure)),
            };
        }
        let mut message = message.to_owned();
        let Some(next) = next else {
            return Ok(Ok(message));
        };
        let place = HookPlace::worktree(checkout, HookView::Staged(&next.tree));
        let origin = if next.concludes_merge {
            "merge"
        } else {
            "message"
        };
        for (hook, args) in [
            (Hook::PrepareCommitMsg, &[origin][..]),
            (Hook::CommitMsg, &[]),
        ] {
            if self.has(hook)? {
                match self.run(hook, Some(&message), args, place)? {
                    Ok(edited) => message = edited,
                    refused => return Ok(refused),
                }
            }
        }
        Ok(Ok(message))
    }

    /// Runs a hook that cannot refuse, if there is one, and returns a warning if it fails. The
    /// files that it creates in the worktree of `owner` are not that task's work.
    pub(crate) fn notify(
        &self,
        hook: Hook,
        args: &[&str],
        place: HookPlace<'_>,
        owner: Option<&Task>,
    ) -> Option<String> {
        let run = || self.run(hook, None, args, place);
        let ended = self.has(hook).and_then(|has| match owner {
            _ if !has => Ok(Ok(String::new())),
            Some(task) => Ok(self
                .service
                .work_files
                .track_generated(Some(task), place.checkout, run)?
                .0),
            None => run(),
        });
        match ended {
            Ok(verified) => verified.err().map(|failure| failure.to_string()),
            Err(error) => Some(format!(
                "Git's {} hook did not finish. {error}",
                hook.name()
            )),
        }
    }

    /// Runs a hook that exists. If it passes, returns `message` with the hook's edits.
    pub(crate) fn run(
        &self,
        hook: Hook,
        message: Option<&str>,
        args: &[&str],
        place: HookPlace<'_>,
    ) -> Result<Verified> {
        let (name, watch) = (hook.name(), self.watch);
        watch.proceed()?;
        watch.tell(Progress::Step(&format!("Running the {name} hook")));
        let runner = self.config.runner().filter(|_| place.has_task_files);
        let call = HookCall {
            hook,
            message,
            args,
            source: &self.source,
            checkout: place.checkout,
            view: place.view,
            timeout: self.config.accept_check_timeout(),
            container: runner.map(Container::from),
        };
        let mut output = RunCapture::default();
        let mut keep = |stream, bytes: &[u8]| {
            watch.tell(Progress::Output(bytes));
            output.push(stream, bytes);
        };
        let end = self.service.hooks.run(call, &mut keep, &watch.cancel)?;
        watch.tell(Progress::Idle);
        let edited = end.message.unwrap_or_default();
        let exit = match end.exit {
            Exit::Cancelled => return Err(TaskError::Interrupted.into()),
            Exit::Code(0) if message.is_some() && edited.trim().is_empty() => {
                output
                    .stderr
                    .push(b"\nThe hook left an empty commit message.");
                Exit::Code(1)
            }
            Exit::Code(0) => return Ok(Ok(edited)),
            exit => exit,
        };
        Ok(Err(Box::new(HookFailure {
            hook: name,
            run: output.into_run(name, exit, end.elapsed),
            in_container: runner.is_some(),
        })))
    }
}
