//! Running the check on a tree that will never land, and leaving the task's worktree as it was.
//!
//! Unlike a gate, such a run never repeats `setup` in the worktree, and nothing that it makes stays.

use camino::Utf8Path;

use super::Runs;
use crate::accept::{CONFIG_FILE, WorktreeStatus};
use crate::base::{RepoPath, Result};
use crate::check::{Exit, Run, changes_dependencies};
use crate::diff::ObjectId;
use crate::ports::{Duplicates, NewCommit, Prepare};
use crate::services::{Memo, Watch};

impl Runs<'_> {
    pub(super) fn check(&mut self, what: &str, tree: &ObjectId, watch: &Watch) -> Result<Run> {
        let (runner, evaluation) = (self.runner, self.evaluation);
        watch.proceed()?;
        // The task's head is no parent, so a commit that someone makes on top stays off its branch.
        let commit = runner.git.commit(NewCommit {
            tree,
            parents: std::slice::from_ref(&evaluation.mergeable().upstream.tip),
            message: &format!(
                "Test the tests of task {}",
                evaluation.review.outline.task.code
            ),
            published: false,
        })?;
        let place = evaluation.review.worktree_status.as_ref();
        if let Some(place) = place.filter(|_| self.in_worktree)
            && let Some(staying) = self.files_that_stay(place, tree)?
            && let Some(run) = self.check_in_worktree(what, place, &commit, &staying, watch)?
        {
            return Ok(run);
        }
        self.ran_afresh = true;
        let (scratch, failed_setup) = (runner.gate_runner).fresh_checkout(
            evaluation,
            &commit,
            &evaluation.changed_paths(),
            watch,
        )?;
        match failed_setup {
            Some(setup) => Ok(Run {
                exit: Exit::NotStarted(format!("the setup command {}", setup.outcome())),
                ..setup
            }),
            None => {
                // The check passed with the worktree's dependencies.
                if let Some(place) = place.filter(|_| !self.passes_afresh) {
                    let installed = runner.work_files.installed(&place.path)?;
                    let stop = || watch.cancel.is_cancelled();
                    scratch.copy_dependencies(&place.path, &installed, &stop)?;
                }
                self.run_command(what, scratch.path(), watch)
            }
        }
    }

    fn run_command(&self, what: &str, dir: &Utf8Path, watch: &Watch) -> Result<Run> {
        let (config, command) = (&self.evaluation.settings.config, &self.evidence.key.command);
        let (timeout, runner) = (config.accept_check_timeout(), config.accept_check_runner());
        (self.runner.commands).run(what, command, dir, timeout, runner, watch)
    }

    /// The untracked files that the run may use, besides dependencies and caches. `None` if `setup`
    /// would make something else of `tree` than the worktree has.
    fn files_that_stay(
        &self,
        place: &WorktreeStatus,
        tree: &ObjectId,
    ) -> Result<Option<Vec<RepoPath>>> {
        let (work_files, config) = (&self.runner.work_files, &self.evaluation.settings.config);
        let origins = work_files.origins(&self.evaluation.review.outline.task, &place.path, config);
        if let Some(setup) = config.setup() {
            let made = origins.by_setup.as_ref();
            let only_installs = made
                .is_some_and(|made| made.keys().all(|file| origins.before_setup.contains(file)));
            let change = work_files.change_since(Some(&self.evidence.key.tree), tree);
            if !only_installs || change.is_none_or(|change| changes_dependencies(setup, &change)) {
                return Ok(None);
            }
        }
        let mut staying = work_files.to_copy(config)?;
        staying.extend(
            origins
                .by_setup
                .into_iter()
                .flat_map(|made| made.into_keys()),
        );
        staying.push(CONFIG_FILE.into());
        for other in self.runner.worktrees.list()? {
            let inside = other.path.strip_prefix(&place.path).ok();
            let inside = inside.filter(|_| other.path != place.path);
            staying.extend(inside.map(|inside| inside.as_str().into()));
        }
        Ok(Some(staying))
    }

    /// `None` if the worktree cannot hold `commit`, or if someone has begun to work in it.
    fn check_in_worktree(
        &mut self,
        what: &str,
        place: &WorktreeStatus,
        commit: &ObjectId,
        staying: &[RepoPath],
        watch: &Watch,
    ) -> Result<Option<Run>> {
        let (runner, evaluation) = (self.runner, self.evaluation);
        let (task, config) = (&evaluation.review.outline.task, &evaluation.settings.config);
        let (branch, head) = (task.require_branch()?, &evaluation.mergeable().range.head);
        let mut uncommitted = runner.worktrees.uncommitted(&place.path)?;
        uncommitted.disregard(&runner.work_files.not_work(task, &place.path, true)?);
        if !uncommitted.is_clean() || runner.git.tips(&[branch])?.get(branch) != Some(head) {
            return Ok(None);
        }
        let loose = || runner.work_files.loose_files(&place.path, staying);
        let set_aside = loose()?;
        let prepare = Prepare {
            task: &task.code,
            checkout: &place.path,
            branch,
            head,
            merge: Some(commit),
            changed: &evaluation.changed_paths(),
            set_aside: &Vec::from_iter(set_aside.iter().cloned()),
            memo: &Memo::new(runner.host.now(), place, config).to_json(),
        };
        let _watchdog = runner.check_recovery.restore_if_killed()?;
        let Some(mut prepared) = runner.worktrees.prepare(prepare)? else {
            return Ok(None);
        };
        let before = loose();
        let run = self.run_command(what, &place.path, watch);
        let outputs = runner.work_files.check_outputs(config);
        let discarded = before.and_then(|before| {
            let appeared = &loose()? - &before;
            let (known, unknown): (Vec<_>, Vec<_>) =
                (appeared.into_iter()).partition(|path| outputs.contains(path));
            Ok(prepared.discard(&known, &unknown)?)
        });
        let restored = prepared.restore(&Duplicates::default())?;
        (self.notes).extend(runner.check_recovery.log_restored(&task.code, &restored));
        discarded.and(run).map(Some)
    }
}
