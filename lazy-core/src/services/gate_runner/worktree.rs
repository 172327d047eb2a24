//! Running the gates in the task's own worktree, where dependencies and caches are warm.
//!
//! During the run, the merge is checked out in the worktree, and untracked files that would not
//! land are moved out.

use super::{Candidate, Runs};
use crate::accept::{CONFIG_FILE, WorktreeStatus};
use crate::base::{RepoPath, Result};
use crate::check::{changes_dependencies, deletes_a_file};
use crate::ports::{Duplicates, Prepare, PreparedCheckout};
use crate::services::{
    Evaluation, GateRun, GateRunner, Gates, Memo, Origins, Paths, Progress, Watch,
};

/// How many files a refusal lists for each folder that was set aside.
const MOST_NAMED: usize = 200;

/// The worktree's untracked files, classified for one run.
#[derive(Default)]
struct Files {
    /// Paths that stay in place, and are never scanned.
    except: Vec<RepoPath>,
    /// The files that `copy` and `setup` created, if all of them are unchanged.
    by_setup: Option<Paths>,
    /// Whether `copy` and `setup` run again, since their files are edited, stale or unknown.
    must_set_up: bool,
    /// Files that appeared during an earlier check, and are unchanged.
    earlier: Paths,
    /// Whether `earlier` may include output built from a source file that has been removed.
    earlier_is_stale: bool,
    /// The known output files of the gates.
    outputs: Paths,
    set_aside: Paths,
    /// The files that `copy` and `setup` created in this run.
    set_up_again: Paths,
    /// Files that appeared while the gates ran.
    appeared: Paths,
    /// The files in `appeared` that a second run did not create, so another process must have
    /// written them.
    foreign: Paths,
}

struct WorktreeRun<'a> {
    runner: &'a GateRunner,
    evaluation: &'a Evaluation,
    gates: &'a Gates,
    place: &'a WorktreeStatus,
    candidate: &'a Candidate,
    watch: &'a Watch,
}

impl GateRunner {
    /// `None` if the checkout cannot hold what would land, so that a fresh one is needed.
    pub(super) fn run_in_worktree(
        &self,
        evaluation: &Evaluation,
        candidate: &Candidate,
        gates: &Gates,
        place: &WorktreeStatus,
        watch: &Watch,
    ) -> Result<Option<GateRun>> {
        let run = WorktreeRun {
            runner: self,
            evaluation,
            gates,
            place,
            candidate,
            watch,
        };
        run.plan()?.map_or(Ok(None), |files| run.run(files))
    }
}

impl WorktreeRun<'_> {
    fn plan(&self) -> Result<Option<Files>> {
        let (runner, path) = (self.runner, &self.place.path);
        let (task, config) = (
            &self.evaluation.review.outline.task,
            &self.evaluation.settings.config,
        );
        let made_by_lazy = task.worktree.as_ref() == Some(path);
        let mut except = self.place.uncommitted.untracked.clone();
        except.push(CONFIG_FILE.into());
        for other in runner.worktrees.list()? {
            let inside = other
                .path
                .strip_prefix(path)
                .ok()
                .filter(|_| other.path != *path);
            except.extend(inside.map(|inside| inside.as_str().into()));
        }
        if !made_by_lazy {
            except.extend(runner.work_files.to_copy(config)?);
        }

        let origins = runner.work_files.origins(task, path, config);
        let mut by_setup = None;
        if let Some(states) = &origins.by_setup {
            by_setup = Some(runner.work_files.unchanged_files(path, states)?);
            by_setup.take_if(|unchanged| unchanged.len() < states.len());
        }
        let has_setup = config.setup().is_some();
        let setup_is_stale = self.setup_is_stale(&origins, made_by_lazy);
        let is_unknown = by_setup.is_none() && (has_setup || !config.copy().is_empty());
        let must_set_up = made_by_lazy && (is_unknown || setup_is_stale);
        let earlier = runner
            .work_files
            .unchanged_files(path, &origins.during_check)?;
        let earlier_is_stale = !earlier.is_empty()
            && (runner
                .work_files
                .change_since(origins.checked_tree.as_ref(), &self.candidate.tree))
            .is_none_or(|change| deletes_a_file(&change));
        let outputs = runner.work_files.check_outputs(config);
        let may_help = |file: &RepoPath| {
            let is_set_up = by_setup.as_ref().is_some_and(|made| made.contains(file));
            let is_output = earlier.contains(file) && outputs.contains(file);
            (is_set_up && (!setup_is_stale || origins.before_setup.contains(file)))
                || (is_output && !must_set_up && !earlier_is_stale)
        };
        let mut set_aside = runner.work_files.loose_files(path, &except)?;
        set_aside.retain(|file| !may_help(file));
        // lazy never runs `setup` in the user's own checkout, so use a fresh one if `setup` would
        // be needed.
        if !made_by_lazy && has_setup && (setup_is_stale || !set_aside.is_empty()) {
            return Ok(None);
        }
        Ok(Some(Files {
            except,
            by_setup,
            must_set_up,
            earlier,
            earlier_is_stale,
            outputs,
            set_aside,
            ..Files::default()
        }))
    }

    /// Whether running `setup` on the tree to check might produce different files than the worktree
    /// has.
    fn setup_is_stale(&self, origins: &Origins, made_by_lazy: bool) -> bool {
        let Some(setup) = self.evaluation.settings.config.setup() else {
            return false;
        };
        // The user's own checkout is assumed to be set up for its branch.
        let made_from = match made_by_lazy {
            true => origins.setup_tree.as_ref(),
            false if self.candidate.commit.is_none() => return false,
            false => Some(&self.evaluation.mergeable().preview.head_tree),
        };
        // Files outside the dependency folders may be generated from any source file.
        let mut made = origins.by_setup.iter().flat_map(|states| states.keys());
        let generates = made.any(|file| !origins.before_setup.contains(file));
        (self
            .runner
            .work_files
            .change_since(made_from, &self.candidate.tree))
        .is_none_or(|change| {
            changes_dependencies(setup, &change) || (generates && !change.is_empty())
        })
    }

    fn run(&self, mut files: Files) -> Result<Option<GateRun>> {
        let Self {
            runner,
            evaluation,
            place,
            ..
        } = *self;
        let (task, merging) = (&evaluation.review.outline.task, evaluation.mergeable());
        let memo = Memo::new(runner.host.now(), place, &evaluation.settings.config).to_json();
        let prepare = Prepare {
            task: &task.code,
            checkout: &place.path,
            branch: task.require_branch()?,
            head: &merging.range.head,
            merge: self.candidate.commit.as_ref(),
            changed: &self.candidate.changed,
            set_aside: &Vec::from_iter(files.set_aside.iter().cloned()),
            memo: &memo,
        };

        let _watchdog = runner.check_recovery.restore_if_killed()?;
        let (ran, mut edits) =
            runner
                .work_files
                .track_generated(Some(task), &place.path, || {
                    let Some(mut prepared) = runner.worktrees.prepare(prepare)? else {
                        return Ok(None);
                    };
                    let runs = self.run_commands(&mut files, &mut *prepared);
                    let restored = prepared.restore(&files.duplicates())?;
                    let notes = runner.check_recovery.log_restored(&task.code, &restored);
                    Ok(Some((runs?, restored.overwritten, notes)))
                })?;
        let Some((runs, overwritten, notes)) = ran else {
            return Ok(None);
        };
        edits.extend(overwritten);
        edits.sort();
        edits.dedup();
        self.remember(&files)?;
        Ok(Some(GateRun {
            gates: self.gates.clone(),
            head: merging.range.head.clone(),
            tree: self.candidate.tree.clone(),
            merged: self.candidate.commit.is_some(),
            fresh: false,
            set_aside: match runs.passed() {
                true => Vec::new(),
                false => self.missed(&files)?,
            },
            runs,
            edits,
            notes,
        }))
    }

    /// Gates that pass while unknown files appear are run again without those files.
    fn run_commands(&self, files: &mut Files, prepared: &mut dyn PreparedCheckout) -> Result<Runs> {
        let (runner, path, watch) = (self.runner, &self.place.path, self.watch);
        let config = &self.evaluation.settings.config;
        let loose = || runner.work_files.loose_files(path, &files.except);
        let (mut before, mut failed_setup) = (loose()?, None);
        if files.must_set_up {
            // Record this first, since `setup` changes the dependencies permanently even if lazy is
            // killed.
            let task = &self.evaluation.review.outline.task;
            let mut origins = runner.work_files.origins(task, path, config);
            origins.setup_tree = None;
            runner.work_files.set_origins(task, path, config, &origins);
            runner.work_files.copy_into(path, config)?;
            failed_setup = runner.commands.set_up(path, config, watch)?;
            let after = loose()?;
            files.set_up_again = &after - &before;
            before = after;
        }
        let failed_setup = failed_setup.as_ref();
        let checked = (path.as_path(), &self.candidate.tree);
        let run = || runner.run_commands(self.evaluation, self.gates, checked, failed_setup, watch);
        let first = run()?;
        files.appeared = &loose()? - &before;
        files.outputs.extend(&files.appeared & &files.earlier);
        let unknown = &files.appeared - &files.outputs;
        if unknown.is_empty() || !first.passed() {
            return Ok(first);
        }

        watch.tell(Progress::Step(
            "New files appeared during the check; running it again without them",
        ));
        prepared.set_aside(&Vec::from_iter(unknown.iter().cloned()))?;
        let second = run()?;
        let again = &loose()? - &before;
        files.outputs.extend(&unknown & &again);
        // A check whose file names are random or timestamped creates none of the same files twice.
        if !second.passed() || again.is_subset(&files.appeared) {
            files.foreign = &unknown - &again;
        }
        files.appeared.extend(again);
        Ok(second)
    }

    fn remember(&self, files: &Files) -> Result<()> {
        let (runner, path) = (self.runner, &self.place.path);
        let (task, config) = (
            &self.evaluation.review.outline.task,
            &self.evaluation.settings.config,
        );
        // An old copy that was restored is not the check's output.
        let mut during_check = &(&files.appeared - &files.set_aside) - &files.foreign;
        during_check.extend(match files.earlier_is_stale {
            true => &files.earlier & &files.appeared,
            false => files.earlier.clone(),
        });
        let by_setup = files.by_setup.as_ref();
        let origins = Origins {
            by_setup: (by_setup.map(|made| runner.work_files.states(path, made))).transpose()?,
            during_check: runner.work_files.states(path, &during_check)?,
            checked_tree: Some(self.candidate.tree.clone()),
            ..runner.work_files.origins(task, path, config)
        };
        runner.work_files.set_origins(task, path, config, &origins);
        runner.work_files.set_check_outputs(config, &files.outputs);
        runner.work_files.count_as_work(&task.code, &files.foreign)
    }

    /// The files that were moved out for the gates, and that the gates did not recreate.
    fn missed(&self, files: &Files) -> Result<Vec<RepoPath>> {
        let worktrees = &self.runner.worktrees;
        let mut named = Vec::new();
        for path in files.foreign.union(&files.set_aside) {
            let is_made_again = files.set_up_again.contains(path)
                && (files.by_setup.as_ref()).is_some_and(|made| made.contains(path));
            if !files.outputs.contains(path) && !is_made_again {
                let below = worktrees.files_below(&self.place.path, path, MOST_NAMED)?;
                named.extend(below.into_iter().map(|(file, _)| file));
            }
        }
        Ok(named)
    }
}

impl Files {
    fn duplicates(&self) -> Duplicates {
        let delete_old = &self.earlier & &self.outputs;
        let delete_new = &(&self.outputs | &self.set_up_again) - &delete_old;
        Duplicates {
            delete_old: delete_old.into_iter().collect(),
            delete_new: delete_new.into_iter().collect(),
        }
    }
}
