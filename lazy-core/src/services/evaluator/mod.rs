//! Gathering the facts about a task. `show` and `accept` use the same facts.

mod facts;
mod inputs;
mod regions;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::facts::Gathered;
use self::inputs::Inputs;
use crate::accept::Protection;
use crate::base::{RepoPath, Result};
use crate::check::{CheckRecord, CheckRole};
use crate::config::Config;
use crate::diff::{Entry, FileSummary, ObjectId};
use crate::ports::{Git, Host, ScanMode, Worktrees};
use crate::services::{
    Changes, Checkouts, Configs, Merges, Merging, Objects, RemoteTarget, Secrets, Settings,
    TaskLog, WorkFiles,
};
use crate::task::{Actor, CommitRange, Task};
use crate::view::{Maintained, Outline, ProtectedFile, Review, SecretFile};
use crate::wording;

pub(crate) use self::facts::GateOptions;

/// A review, plus the data that an accept needs afterwards.
pub(crate) struct Evaluation {
    pub review: Review,
    pub settings: Settings,
    /// `None` unless the task is open, and both its branch and its target exist.
    pub merging: Option<Merging>,
    /// The trailers that a squash keeps of the task's commits. Only an accept looks for them.
    pub squashed: Vec<String>,
    /// Set by an accept that lands on a remote.
    pub remote: Option<RemoteTarget>,
}

/// Gathers the facts that the accept decision is made from.
pub(crate) struct Evaluator {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) configs: Arc<Configs>,
    pub(crate) merges: Arc<Merges>,
    pub(crate) changes: Arc<Changes>,
    pub(crate) work_files: Arc<WorkFiles>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) checkouts: Arc<Checkouts>,
}

impl Evaluator {
    /// Evaluates the accept that `lazy.toml` describes, with no options.
    pub(crate) fn evaluate(
        &self,
        actor: &Actor,
        outline: Outline,
        scan: ScanMode,
    ) -> Result<Evaluation> {
        self.evaluate_with(actor, outline, scan, &GateOptions::default())
    }

    pub(crate) fn evaluate_with(
        &self,
        actor: &Actor,
        mut outline: Outline,
        scan: ScanMode,
        options: &GateOptions<'_>,
    ) -> Result<Evaluation> {
        outline.task = outline.task.seen_by(actor);
        let reading = || self.changes.reading(actor, &outline);
        let (_, inputs) = self.inputs(&outline.task, || Ok(&outline), reading, scan)?;
        self.judge(actor, outline, inputs, options)
    }

    /// Like [`Self::evaluate`] of the outline of `task`, with a quick scan. The rest is read while the
    /// change is listed.
    pub(crate) fn evaluate_task(
        &self,
        actor: &Actor,
        task: Task,
        pinned: Option<CommitRange>,
    ) -> Result<Evaluation> {
        let start = self.changes.task_range(task.seen_by(actor), pinned)?;
        let outline = || self.changes.outline_from(start.clone());
        let reading = || self.changes.reading_from(actor, &start);
        let (outline, inputs) = self.inputs(&start.task, outline, reading, ScanMode::Quick)?;
        self.judge(actor, outline, inputs, &GateOptions::default())
    }

    /// If the merge cannot be worked out, that is a blocker and not an error, so that the change
    /// can still be read.
    fn judge(
        &self,
        actor: &Actor,
        outline: Outline,
        inputs: Inputs,
        options: &GateOptions<'_>,
    ) -> Result<Evaluation> {
        let Inputs {
            reading,
            settings,
            merging,
            worktree_status,
        } = inputs;
        let task = &outline.task;
        let (config, mut failures) = (&settings.config, Vec::new());
        let mut failed = |error: crate::Error| failures.push(error.to_string());
        let worktree_status = worktree_status.map_err(&mut failed).ok().flatten();
        let (merging, secrets) = merging.map_err(&mut failed).unwrap_or_default();

        let (mut protected, newly_protected) = ProtectedFile::all(&outline, &reading, config);
        let mut unseen_and_idle = |merging: &Merging| {
            protected.extend(self.protected_by_merge(&outline, &protected, merging, config)?);
            let unseen = self.changes.unseen_files(actor, &outline, &reading)?;
            Ok((unseen, self.idle_patterns(&merging.upstream.tip, config)?))
        };
        let found = merging.as_ref().map(&mut unseen_and_idle).transpose();
        let (unseen, idle_patterns) = found
            .map_err(&mut failed)
            .ok()
            .flatten()
            .unwrap_or_default();

        // `--head` identifies the commit that the person reviewed.
        let changed_since_seen = match options.head {
            Some(_) => Vec::new(),
            None => (self.changes).unseen_protected(
                actor,
                (&outline, &reading),
                &protected,
                options.approve,
            )?,
        };
        let parent = task.parent.as_ref().map(|parent| self.log.load(parent));
        let gathered = Gathered {
            actor,
            options,
            outline: &outline,
            reading: &reading,
            settings: &settings,
            merging: merging.as_ref(),
            protected: &protected,
            secrets: &secrets,
            worktree_status: worktree_status.as_ref(),
            parent: parent.transpose()?,
            unfinished_turn: self.merges.unfinished_turn(&outline)?,
            changed_since_seen,
            failures,
            unseen,
            idle_patterns,
        };
        let (notes, facts) = (gathered.notes(), gathered.into_facts());
        let (check, check_is_current) = shown_check(&outline, merging.as_ref(), config);
        let read = |range| self.objects.diff_findings(range, config.evidence_tests());
        let review = Review {
            diff_findings: (outline.range.as_ref().map(read).transpose()?).unwrap_or_default(),
            outdated: self.walkthrough_is_outdated(&outline, || worktree_status.clone())?,
            secrets: SecretFile::all(task, secrets),
            maintained: Maintained::all(task, &outline.change, config),
            comments: self.changes.place_comments(&outline)?,
            verdict: wording::decide(&facts),
            reading,
            worktree_status,
            protected,
            newly_protected,
            check,
            check_is_current,
            conflicts_with: Vec::new(),
            behind: None,
            reverted_by: Vec::new(),
            whole_findings: None,
            file_findings: Default::default(),
            notes,
            facts,
            outline,
        };
        Ok(Evaluation {
            review,
            settings,
            merging,
            remote: None,
            squashed: Vec::new(),
        })
    }

    /// The protected files that the merge changes although the task's own change does not.
    fn protected_by_merge(
        &self,
        outline: &Outline,
        known: &[ProtectedFile],
        merging: &Merging,
        config: &Config,
    ) -> Result<Vec<ProtectedFile>> {
        let Some(effect) = merging.preview.own_effect() else {
            return Ok(Vec::new());
        };
        let known: BTreeSet<&RepoPath> = known.iter().flat_map(|file| file.entry.names()).collect();
        let is_extra = |entry: &&Entry| {
            Protection::of(entry, config) == Protection::Needed && !known.contains(&entry.path)
        };
        let extra: Vec<&Entry> = effect.entries().iter().filter(is_extra).collect();
        if extra.is_empty() {
            return Ok(Vec::new());
        }
        let summaries: Vec<FileSummary> = self.objects.cached("extra", &extra, || {
            // Merging again recreates the merged blobs, if `git gc` has removed them.
            self.merges
                .merged_tree(&merging.upstream, &merging.range.head, &merging.preview)?;
            self.objects.summarise(&extra)
        })?;
        let protected = |(entry, summary): (&Entry, FileSummary)| {
            let file = outline.change.position(&entry.path);
            ProtectedFile::new(&outline.task, entry, file, summary.digest(entry))
        };
        Ok(extra.into_iter().zip(summaries).map(protected).collect())
    }

    fn idle_patterns(&self, tip: &ObjectId, config: &Config) -> Result<Vec<String>> {
        let patterns = config.protected();
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let written: Vec<&str> = patterns.iter().map(|pattern| pattern.as_str()).collect();
        self.objects.cached("idle", (tip, written), || {
            let paths = self.git.paths(tip)?;
            let idle = patterns
                .iter()
                .filter(|pattern| !paths.iter().any(|path| pattern.matches(path)));
            Ok(idle.map(|pattern| pattern.as_str().into()).collect())
        })
    }
}

/// The run of the check to show, and whether an accept would run the check with the same key.
fn shown_check(
    outline: &Outline,
    merging: Option<&Merging>,
    config: &Config,
) -> (Option<CheckRecord>, bool) {
    let (task, latest) = (&outline.task, outline.task.checks.latest(CheckRole::Check));
    let current = match merging {
        Some(merging) => {
            (task.checks).current(CheckRole::Check, merging.preview.check_key(config).as_ref())
        }
        // Nothing is left to merge, so the result applies to the task's final head.
        None => latest
            .filter(|check| !task.status().is_open() && Some(&check.head) == outline.head())
            .filter(|check| check.batch_commit.is_none()),
    };
    (current.or(latest).cloned(), current.is_some())
}
