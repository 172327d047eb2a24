//! Running the check on a task's code with its target's tests, and the reverse.
//!
//! The runs hold [`LockKey::Evidence`] and not the task's lock, so whoever takes that lock gets it at
//! once, and then stops them.

mod background;
mod checkout;
mod reading;

use std::sync::Arc;

use crate::base::{RepoPath, Result, TaskCode};
use crate::check::{CheckKey, Evidence, TestOutcome, TestRun};
use crate::diff::{Blob, ObjectId};
use crate::evidence::{
    FileParts, FileVersion, MixedTree, MixedTrees, TestFiles, is_source, must_read,
};
use crate::ports::{Git, Host, Renames, ScanMode, Store, Worktrees};
use crate::services::{
    Access, Changes, CheckRecovery, Commands, Coverage, Evaluation, Evaluator, GateRunner, LockKey,
    Locks, Merges, Objects, TaskLog, Watch, WorkFiles,
};
use crate::task::{Actor, Event, Who};

/// Gathers the findings that come from running the check.
pub(crate) struct EvidenceRunner {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) commands: Arc<Commands>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) coverage: Arc<Coverage>,
    pub(crate) evaluator: Arc<Evaluator>,
    pub(crate) check_recovery: Arc<CheckRecovery>,
    pub(crate) gate_runner: Arc<GateRunner>,
    pub(crate) access: Arc<Access>,
}

/// The runs that follow one passing check.
struct Runs<'a> {
    runner: &'a EvidenceRunner,
    evaluation: &'a Evaluation,
    /// Whether they may use the task's own checkout.
    in_worktree: bool,
    /// Whether the check that passed ran in a fresh checkout.
    passes_afresh: bool,
    /// Whether any of the runs did.
    ran_afresh: bool,
    /// The target's files, as a tree.
    target: ObjectId,
    evidence: Evidence,
    /// What to tell a person about the checkout.
    notes: Vec<String>,
}

impl EvidenceRunner {
    /// Records the evidence, if the task's last check passed on the tree that would land. Returns
    /// notes for a person.
    pub(crate) fn run(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Vec<String>> {
        let task_lock = self.access.lock_task(code, watch)?;
        let evaluation = self.evaluate(actor, code)?;
        let Some(mut runs) = self.plan(&evaluation)? else {
            return Ok(Vec::new());
        };
        self.log.require_trusted(&evaluation.review.outline.task)?;
        let _running = self.locks.lock(LockKey::Evidence(code))?;
        drop(task_lock);

        let place = evaluation.review.worktree_status.as_ref();
        runs.in_worktree = !runs.passes_afresh && place.is_some_and(|place| place.is_clean());
        let request = self.access.evidence_request(actor, code);
        match request.during(watch, |watch| runs.run_all(watch)) {
            Err(error) if error.code() == "interrupted" && !watch.cancel.is_cancelled() => {
                runs.notes.push(format!(
                    "Another command on task {code} stopped the runs that test its tests. They run again with the next check."
                ));
            }
            result => result?,
        }
        Ok(runs.notes)
    }

    fn evaluate(&self, actor: &Actor, code: &TaskCode) -> Result<Evaluation> {
        let outline = self.changes.outline_of(self.log.load(code)?, None)?;
        self.evaluator.evaluate(actor, outline, ScanMode::Quick)
    }

    /// `None` unless the runs are turned on, and the check has passed on the tree that would land.
    fn plan<'a>(&'a self, evaluation: &'a Evaluation) -> Result<Option<Runs<'a>>> {
        let (review, config) = (&evaluation.review, &evaluation.settings.config);
        let check = (review.check.as_ref()).filter(|it| review.check_is_current && it.run.passed());
        let (Some(check), Some(merging)) = (check, &evaluation.merging) else {
            return Ok(None);
        };
        let key = merging.preview.check_key(config);
        let Some(key) = key.filter(|_| config.runs_evidence()) else {
            return Ok(None);
        };
        let target = match merging.preview.target_with_incoming() {
            Some(tree) => tree.clone(),
            None => self.objects.tree_of(&merging.upstream.tip)?,
        };
        let change = review.reading.digest(&review.outline.change, None);
        let mut runs = Runs {
            runner: self,
            evaluation,
            in_worktree: false,
            passes_afresh: check.fresh,
            ran_afresh: false,
            target,
            evidence: Evidence::new(key, change, merging.upstream.tip.clone()),
            notes: Vec::new(),
        };
        runs.read_coverage()?;
        runs.evidence.special_cases = runs.special_cases()?;
        Ok(Some(runs))
    }
}

impl Runs<'_> {
    /// After an interruption, another call goes on with the run that was stopped.
    fn run_all(&mut self, watch: &Watch) -> Result<()> {
        let trees = self.mixed_trees()?;
        let target = &self.evaluation.review.outline.task.target;
        if let Some(mixed) = trees.old_tests {
            self.run_old_tests(mixed, watch)?;
        }
        let mut without_new_tests = trees.without_new_tests.filter(|it| !it.files.is_empty());
        if let Some(mixed) = trees.new_tests {
            let what = format!("the check on the code of `{target}` with the task's tests");
            let base = self.target.clone();
            let run = self.run_mixed(&what, &base, mixed, watch)?;
            let proves_nothing = run.outcome == TestOutcome::Passed;
            self.evidence.new_tests = Some(run);
            if let Some(mixed) = without_new_tests.take_if(|_| proves_nothing) {
                self.run_old_tests(mixed, watch)?;
            }
        }
        self.run_target(watch)?;
        let target_passes = (self.evidence.target.as_ref()).is_some_and(|run| !run.failed());
        if let Some(mixed) = without_new_tests.filter(|_| !target_passes) {
            self.run_without_new_tests(mixed, watch)?;
            self.run_target(watch)?;
        }
        if self.may_lack_files() && self.evidence.has_failure_apart_from_tests() {
            let (what, tree) = (
                "the check in a fresh checkout",
                self.evidence.key.tree.clone(),
            );
            let unmixed = self.run_on(what, tree, watch)?;
            if unmixed.outcome != TestOutcome::Passed {
                self.evidence.drop_failed_runs();
                self.evidence.fresh_checkout = Some(unmixed);
            }
        }
        self.evidence.finished = true;
        self.record()
    }

    /// Runs the check on the target by itself, if another run has failed.
    fn run_target(&mut self, watch: &Watch) -> Result<()> {
        let runs = [&self.evidence.old_tests, &self.evidence.new_tests];
        if runs.into_iter().flatten().any(TestRun::failed) {
            let target = &self.evaluation.review.outline.task.target;
            let what = format!("the check on `{target}` by itself");
            self.evidence.target = Some(self.run_on(&what, self.target.clone(), watch)?);
        }
        Ok(())
    }

    /// New tests may hide a failure of the target. Only a test that fails by name counts, since a
    /// check also fails if it finds no tests, or lacks a file that it is told to run.
    fn run_without_new_tests(&mut self, mixed: MixedTree, watch: &Watch) -> Result<()> {
        let target = &self.evaluation.review.outline.task.target;
        let what = format!("the check with the tests of `{target}`");
        let own = self.evidence.key.tree.clone();
        let run = self.run_mixed(&what, &own, mixed, watch)?;
        match run.outcome == TestOutcome::Failed && run.failure.is_some() {
            true => self.evidence.old_tests = Some(run),
            false => self.evidence.set_aside = Some(run),
        }
        Ok(())
    }

    /// If they fail, they run again as the task's renames, moves and removals leave them.
    fn run_old_tests(&mut self, mixed: MixedTree, watch: &Watch) -> Result<()> {
        let target = &self.evaluation.review.outline.task.target;
        let what = format!("the check with the tests of `{target}`");
        let own = self.evidence.key.tree.clone();
        let first = self.run_mixed(&what, &own, mixed, watch)?;
        let (edits, names) = match first.failed() && first.is_final() {
            true => self.followed(&first)?,
            false => Default::default(),
        };
        if edits.is_empty() {
            self.evidence.old_tests = Some(first);
            return Ok(());
        }
        self.evidence.set_aside = Some(first.clone());
        let second = match self.tree_with(&first.tree, edits)? {
            tree if tree == own => TestRun::passed(tree),
            tree => self.run_on(&format!("{what}, under the task's names"), tree, watch)?,
        };
        let second = TestRun {
            files: first.files.clone(),
            swapped: first.swapped.clone(),
            ..second
        };
        let evidence = &mut self.evidence;
        (evidence.old_tests, evidence.set_aside, evidence.followed) = match second.outcome {
            TestOutcome::Passed | TestOutcome::Failed => (Some(second), Some(first), names),
            _ => (Some(first), Some(second), Vec::new()),
        };
        Ok(())
    }

    /// Whether a run may have failed only for want of untracked files that the worktree has.
    fn may_lack_files(&self) -> bool {
        self.ran_afresh && !self.passes_afresh
    }

    fn test_files(&self) -> TestFiles<'_> {
        TestFiles::new(self.evaluation.settings.config.evidence_tests())
    }

    fn read_coverage(&mut self) -> Result<()> {
        let Some(file) = self.evaluation.settings.config.coverage_file() else {
            return Ok(());
        };
        let (coverage, key) = (&self.runner.coverage, &self.evidence.key);
        match coverage.of(key, &file)? {
            Ok(missed) => {
                let change = &self.evaluation.review.outline.change;
                self.evidence.uncovered =
                    coverage.uncovered(change, &key.tree, &missed, self.test_files())?;
            }
            Err(error) => self.evidence.coverage_error = Some((file, error)),
        }
        Ok(())
    }

    fn mixed_trees(&self) -> Result<MixedTrees> {
        let (runner, merging) = (self.runner, self.evaluation.mergeable());
        let CheckKey { tree, .. } = &self.evidence.key;
        // Merging again brings back the merged tree, if `git gc` has taken it.
        (runner.merges).merged_tree(&merging.upstream, &merging.range.head, &merging.preview)?;
        let change = runner.git.change(&self.target, tree, Renames::Detect)?;
        let (tests, all) = (self.test_files(), change.entries());
        let wanted: Vec<usize> = (0..all.len())
            .filter(|&at| must_read(&all[at], tests))
            .collect();
        let entries: Vec<_> = wanted.iter().map(|&at| &all[at]).collect();
        let outputs = self.read_only_by_tests(&change)?;
        let is_code = |path: &RepoPath| {
            is_source(path) && tests.role(path).is_none() && outputs.binary_search(path).is_err()
        };
        let only_tests = !all.iter().any(|entry| entry.names().any(is_code));
        let read = runner.objects.map_files(&entries, |at, old, new| {
            FileParts::new(entries[at], old, new, only_tests)
        })?;
        let mut parts: Vec<FileParts> = all.iter().map(|_| FileParts::default()).collect();
        for (at, read) in wanted.into_iter().zip(read) {
            parts[at] = read;
        }
        Ok(MixedTrees::new(&change, tests, parts, &outputs))
    }

    fn run_mixed(
        &mut self,
        what: &str,
        base: &ObjectId,
        mixed: MixedTree,
        watch: &Watch,
    ) -> Result<TestRun> {
        let whole =
            (mixed.edits.iter()).filter(|(_, version)| !matches!(version, FileVersion::Text(..)));
        let swapped = whole
            .map(|(path, _)| path.clone())
            .chain(mixed.restored)
            .collect();
        let tree = self.tree_with(base, mixed.edits)?;
        Ok(TestRun {
            files: mixed.files,
            swapped,
            ..self.run_on(what, tree, watch)?
        })
    }

    fn tree_with(&self, base: &ObjectId, edits: Vec<(RepoPath, FileVersion)>) -> Result<ObjectId> {
        let git = &self.runner.git;
        let texts = edits.iter().filter_map(|(_, version)| match version {
            FileVersion::Text(_, text) => Some(&text[..]),
            FileVersion::Absent | FileVersion::Blob(_) => None,
        });
        let mut ids = git.write_blobs(&texts.collect::<Vec<_>>())?.into_iter();
        let blob = |(path, version)| match version {
            FileVersion::Absent => (path, None),
            FileVersion::Blob(blob) => (path, Some(blob)),
            FileVersion::Text(mode, _) => (path, ids.next().map(|id| Blob { mode, id })),
        };
        let edits: Vec<_> = edits.into_iter().map(blob).collect();
        Ok(git.edit_tree(base, &edits)?)
    }

    /// The check is not run again on a tree whose result is on record.
    fn run_on(&mut self, what: &str, tree: ObjectId, watch: &Watch) -> Result<TestRun> {
        let earlier = self.evaluation.review.outline.task.evidence.as_deref();
        let key = &self.evidence.key;
        let known = earlier.and_then(|record| record.run_on(&tree, key));
        if let Some(run) = known.or(self.evidence.run_on(&tree, key)) {
            return Ok(run.clone());
        }
        self.record_progress()?;
        let run = self.check(what, &tree, watch)?;
        Ok(TestRun::new(tree, &run))
    }

    /// Findings about the same change stay on show until the new ones are complete.
    fn record_progress(&self) -> Result<()> {
        let earlier = self.evaluation.review.outline.task.evidence.as_deref();
        match earlier.is_some_and(|it| it.finished && it.change == self.evidence.change) {
            true => Ok(()),
            false => self.record(),
        }
    }

    fn record(&self) -> Result<()> {
        let mut evidence = self.evidence.clone();
        if !evidence.finished && self.may_lack_files() {
            evidence.drop_failed_runs();
        }
        let code = &self.evaluation.review.outline.task.code;
        if !evidence.is_empty() {
            self.runner.git.keep(code, &evidence.objects())?;
        }
        self.runner.log.record(code, &Who::Lazy, |task| {
            let is_news = match task.evidence.as_deref() {
                Some(earlier) => *earlier != evidence,
                None => !evidence.is_empty(),
            };
            let event = || Event::Evidence(evidence.clone().into());
            Ok(Vec::from_iter(is_news.then(event)))
        })?;
        Ok(())
    }
}
