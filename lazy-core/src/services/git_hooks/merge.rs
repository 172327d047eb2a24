//! The hooks of `git merge`, around a landing or a sync, and that of `git push`.
//!
//! The commit is created from a tree id, so a hook's edits cannot get into it.

use camino::{Utf8Path, Utf8PathBuf};

use super::{HookPlace, TaskHooks, Verified};
use crate::accept::HookFailure;
use crate::base::{BranchName, Result, text};
use crate::check::Run;
use crate::config::MergeStyle;
use crate::diff::ObjectId;
use crate::ports::{Hook, HookView, NewCommit, Push, Scratch};
use crate::services::Progress;
use crate::task::Task;

/// A merge that is yet to be committed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PendingMerge {
    pub branch: BranchName,
    pub tip: ObjectId,
    pub merged: ObjectId,
    pub tree: ObjectId,
    pub style: MergeStyle,
    pub message: String,
}

impl PendingMerge {
    pub(crate) fn parents(&self) -> Vec<ObjectId> {
        match self.style {
            MergeStyle::Merge => vec![self.tip.clone(), self.merged.clone()],
            MergeStyle::Squash => vec![self.tip.clone()],
        }
    }

    /// The hook that checks the merge's files. Git concludes a squash with a plain commit.
    fn file_hook(&self) -> Hook {
        match self.style {
            MergeStyle::Merge => Hook::PreMergeCommit,
            MergeStyle::Squash => Hook::PreCommit,
        }
    }
}

/// The result of running the hooks on a merge.
pub(crate) struct HookedMerge {
    pub merge: PendingMerge,
    pub verified: Verified,
    pub warnings: Vec<String>,
}

impl TaskHooks<'_> {
    /// Whether a hook runs before `merge` is committed, unless `--no-verify` is given.
    pub(crate) fn can_refuse(&self, merge: &PendingMerge) -> Result<bool> {
        Ok(self.has(merge.file_hook())?
            || self.has(Hook::CommitMsg)?
            || self.has(Hook::PrepareCommitMsg)?)
    }

    /// Without `verify` only `prepare-commit-msg` runs, as in git, and it cannot refuse.
    ///
    /// The hook that checks files gets a scratch checkout of the result. The others run in the
    /// branch's own checkout if it has one.
    pub(crate) fn before_merge(&self, merge: PendingMerge, verify: bool) -> Result<HookedMerge> {
        let mut warnings = Vec::new();
        Ok(HookedMerge {
            verified: self.verify(&merge, verify, &mut warnings)?,
            merge,
            warnings,
        })
    }

    fn verify(
        &self,
        merge: &PendingMerge,
        verify: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Verified> {
        let is_merge = merge.style == MergeStyle::Merge;
        let view = HookView::Landing {
            branch: &merge.branch,
            merged: is_merge.then_some(&merge.merged),
        };
        let origin = if is_merge { "merge" } else { "message" };
        let holder = self.holder(&merge.branch)?;
        let mut scratch: Option<Box<dyn Scratch>> = None;
        let mut message = merge.message.clone();
        for (hook, args) in [
            (merge.file_hook(), &[][..]),
            (Hook::PrepareCommitMsg, &[origin]),
            (Hook::CommitMsg, &[]),
        ] {
            if !(verify || hook == Hook::PrepareCommitMsg) || !self.has(hook)? {
                continue;
            }
            let checks_files = hook == merge.file_hook();
            let own = holder.as_deref().filter(|_| !checks_files);
            let checkout = match (own, &mut scratch) {
                (Some(own), _) => own,
                (None, Some(made)) => made.path(),
                (None, empty) => match self.check_out(merge, holder.as_deref())? {
                    Ok(made) => empty.insert(made).path(),
                    Err(_) if !verify => continue,
                    Err(run) => {
                        return Ok(Err(Box::new(HookFailure {
                            hook: hook.name(),
                            run: *run,
                            in_container: true,
                        })));
                    }
                },
            };
            let place = HookPlace {
                checkout,
                view,
                has_task_files: own.is_none() || merge.branch != self.top,
            };
            match self.run(hook, (!checks_files).then_some(&message), args, place)? {
                Ok(_) if checks_files => warnings.extend(self.edits_by(hook, checkout)?),
                Ok(edited) => message = edited,
                Err(_) if !verify => {}
                refused => return Ok(refused),
            }
        }
        Ok(Ok(message))
    }

    /// Runs the hooks that follow a merge in the checkout of `branch`, which has moved from `old`.
    /// Returns a warning for each that fails.
    pub(crate) fn after_merge(
        mut self,
        branch: &BranchName,
        old: &ObjectId,
        style: MergeStyle,
    ) -> Result<Vec<String>> {
        let Some(checkout) = &self.holder(branch)? else {
            return Ok(Vec::new());
        };
        if *branch == self.top {
            self.source = old.clone();
        }
        let place = HookPlace {
            checkout,
            view: HookView::MovedFrom(old),
            has_task_files: *branch != self.top,
        };
        let hooks: &[(Hook, &[&str])] = match style {
            MergeStyle::Merge => &[(Hook::PostMerge, &["0"])],
            MergeStyle::Squash => &[(Hook::PostMerge, &["1"]), (Hook::PostCommit, &[])],
        };
        let notify = |&(hook, args): &(Hook, &[&str])| {
            self.notify(hook, args, place, self.task_on(branch).as_ref())
        };
        Ok(hooks.iter().filter_map(notify).collect())
    }

    /// Runs `pre-push` on the files of the top-level target, and returns its failure. `old` is the
    /// tip of the remote's branch, if there is one.
    pub(crate) fn before_push(
        &self,
        push: Push<'_>,
        old: Option<&ObjectId>,
        url: &str,
    ) -> Result<Option<Box<HookFailure>>> {
        if !self.has(Hook::PrePush)? {
            return Ok(None);
        }
        let (service, commit) = (self.service, push.commit);
        let old = old.map_or_else(|| "0".repeat(commit.as_str().len()), ToString::to_string);
        let line = format!("{commit} {commit} {} {old}", push.to.branch.to_ref());
        let (holder, scratch) = (self.holder(&self.top)?, &mut None);
        let checkout = match &holder {
            Some(holder) => holder.as_path(),
            None => {
                let made =
                    (service.worktrees).scratch(&self.source, self.config.worktrees_dir())?;
                service.hooks.link_untracked(None, made.path())?;
                scratch.insert(made).path()
            }
        };
        let place = HookPlace {
            checkout,
            view: HookView::Push(&line),
            has_task_files: false,
        };
        let args = [push.to.remote.as_str(), url];
        Ok(self.run(Hook::PrePush, None, &args, place)?.err())
    }

    /// Runs `post-commit` in the checkout of the task's branch. Returns a warning if it fails.
    pub(crate) fn after_commit(&self, task: &Task) -> Result<Option<String>> {
        let Some(checkout) = &self.holder(task.require_branch()?)? else {
            return Ok(None);
        };
        let place = HookPlace::worktree(checkout, HookView::Plain);
        Ok(self.notify(Hook::PostCommit, &[], place, Some(task)))
    }

    fn task_on(&self, branch: &BranchName) -> Option<Task> {
        let row = self.service.log.open_row_on(branch).ok()??;
        self.service.log.load(&row.code).ok()
    }

    fn holder(&self, branch: &BranchName) -> Result<Option<Utf8PathBuf>> {
        let mut checkouts = self.service.worktrees.list()?.into_iter();
        let holder =
            checkouts.find(|it| !it.bare && !it.missing && it.branch.as_ref() == Some(branch));
        Ok(holder.map(|checkout| checkout.path))
    }

    /// A checkout of the merge result, with the tools that hooks call. The inner error is a failed
    /// `setup`.
    fn check_out(
        &self,
        merge: &PendingMerge,
        holder: Option<&Utf8Path>,
    ) -> Result<std::result::Result<Box<dyn Scratch>, Box<Run>>> {
        let (service, config) = (self.service, &self.config);
        self.watch
            .tell(Progress::Step("Checking out the merge for git's hooks"));
        let commit = service.git.commit(NewCommit {
            tree: &merge.tree,
            parents: &merge.parents(),
            message: &merge.message,
            published: false,
        })?;
        let scratch = service.worktrees.scratch(&commit, config.worktrees_dir())?;
        if config.runner().is_none() {
            service.hooks.link_untracked(holder, scratch.path())?;
            return Ok(Ok(scratch));
        }
        service.work_files.copy_into(scratch.path(), config)?;
        let failed = service
            .commands
            .set_up(scratch.path(), config, self.watch)?;
        Ok(failed.map_or(Ok(scratch), |run| Err(run.into())))
    }

    fn edits_by(&self, hook: Hook, scratch: &Utf8Path) -> Result<Option<String>> {
        let edited = self.service.worktrees.uncommitted(scratch)?.modified;
        Ok((!edited.is_empty()).then(|| {
            format!(
                "Git's {} hook edited {}. Nobody reviewed those edits, so they are not in the merge.",
                hook.name(),
                text::list(&edited, 5)
            )
        }))
    }
}
