//! Gathering the facts about a task: the same for `show` ahead of time and for `accept`.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::accept::{self, Check, Effect, EvaluationError, Facts, Protection, Verdict};
use crate::base::{RepoPath, Result};
use crate::check::check_inputs;
use crate::config::Config;
use crate::diff::{Change, Entry, ObjectId};
use crate::ports::{Git, Host, ScanMode, Worktrees};
use crate::services::{
    Changes, Checkouts, Configs, Merges, Merging, Objects, Secrets, Settings, TaskLog, WorkFiles,
};
use crate::task::{Actor, Status};
use crate::view::{Maintained, Outline, ProtectedFile, Review, Source};

/// A review, with what an accept goes on to need.
pub(crate) struct Evaluation {
    pub review: Review,
    pub settings: Settings,
    /// `None` unless the task is open, and both its branch and its target exist.
    pub merging: Option<Merging>,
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
    /// A failure to judge the merge is a blocker and not an error, so the change can still be read.
    pub(crate) fn evaluate(
        &self,
        actor: &Actor,
        outline: Outline,
        scan: ScanMode,
    ) -> Result<Evaluation> {
        let task = &outline.task;
        let checkouts = self.worktrees.list()?;
        let settings = self
            .configs
            .settings_with(&checkouts, Some(&task.target), scan)?;
        let ((merging, worktree_status), reading) = self.host.both(
            || {
                self.host.both(
                    || {
                        let merging = self.merges.merging(&outline)?;
                        let secrets = merging
                            .as_ref()
                            .map(|it| self.secrets.in_commits(&outline, it));
                        Ok((merging, secrets.transpose()?.unwrap_or_default()))
                    },
                    || self.checkouts.worktree_status_in(task, &checkouts, scan),
                )
            },
            || self.changes.reading(actor, &outline),
        );
        let config = &settings.config;
        let mut facts = self.task_facts(actor, &outline, &settings)?;
        let mut doubt = |error: crate::Error| {
            facts
                .errors
                .push(EvaluationError::Failure(error.to_string()))
        };
        let worktree_status = worktree_status.map_err(&mut doubt).ok().flatten();
        let (merging, secrets) = merging.map_err(&mut doubt).unwrap_or_default();
        facts.worktree_status.clone_from(&worktree_status);

        let mut review = Review {
            reading: reading?,
            worktree_status,
            outdated: false,
            protected: Vec::new(),
            newly_protected: Vec::new(),
            secrets: Vec::new(),
            maintained: Maintained::all(task, &outline.change, config),
            comments: self.changes.place_comments(&outline)?,
            check_is_current: false,
            verdict: Verdict::default(),
            notes: settings.notes(),
            facts,
            outline,
        };
        review.find_protected(config);
        review.add_secrets(secrets);
        self.compare_trees(&mut review, merging.as_ref(), config)?;
        if let Some(merging) = &merging
            && let Err(error) = self.merge_facts(actor, &mut review, merging, config)
        {
            review
                .facts
                .errors
                .push(EvaluationError::Failure(error.to_string()));
        }
        // Of work that is on the target already there is nothing left to consent to.
        if review.facts.effect != Effect::AlreadyLanded {
            review.facts.unapproved = review.unapproved();
            if config.require_sign_off() {
                review.facts.unsigned = review.unsigned();
            }
        }
        review.verdict = accept::decide(&review.facts);
        Ok(Evaluation {
            review,
            settings,
            merging,
        })
    }

    /// The facts that need no merge.
    fn task_facts(&self, actor: &Actor, outline: &Outline, settings: &Settings) -> Result<Facts> {
        let (task, config) = (&outline.task, &settings.config);
        let parent = task
            .parent
            .as_ref()
            .map(|parent| self.log.load(parent))
            .transpose()?;
        let mut errors: Vec<EvaluationError> = settings
            .problems
            .iter()
            .cloned()
            .map(EvaluationError::Config)
            .collect();
        if let Some(branch) = task.branch_name() {
            let last = || outline.head().cloned();
            errors.extend(
                outline
                    .branch_tip
                    .is_none()
                    .then(|| EvaluationError::BranchMissing(branch.clone(), last())),
            );
            errors.extend(
                outline
                    .target_tip
                    .is_none()
                    .then_some(EvaluationError::TargetMissing),
            );
        }
        let commands: Vec<&str> = config
            .accept_check()
            .into_iter()
            .chain(config.pre_accept().iter().map(String::as_str))
            .collect();
        Ok(Facts {
            status: task.status(),
            actor: actor.clone(),
            reviewer: task.reviewer,
            cut_short: task.was_cut_short(),
            unfinished_turn: self.merges.unfinished_turn(outline)?,
            undelivered_comments: task.undelivered_comments(),
            undelivered_answers: task.undelivered_answers(),
            own_subtask: actor.created(task)
                && parent
                    .as_ref()
                    .is_some_and(|parent| parent.status().is_open()),
            working_parent: parent
                .filter(|parent| parent.status() == Status::Working)
                .map(|parent| parent.code),
            errors,
            head: outline.branch_tip.clone(),
            blocking: task
                .blocking_items()
                .map(|raised| (raised.id, raised.item.title.clone()))
                .collect(),
            // A file that cannot be read may well set a check.
            check: if config.accept_check().is_some() || settings.problems.is_some() {
                Check::Waiting
            } else {
                Check::Unset
            },
            check_in: config.accept_check_in(),
            style: config.merge_style(),
            has_pre_accept: !config.pre_accept().is_empty(),
            check_inputs: if commands.is_empty() {
                Vec::new()
            } else {
                check_inputs(commands, &outline.change)
            },
            ..Facts::new(task.code.clone(), task.target.clone())
        })
    }

    fn merge_facts(
        &self,
        actor: &Actor,
        review: &mut Review,
        merging: &Merging,
        config: &Config,
    ) -> Result<()> {
        let Merging {
            upstream, preview, ..
        } = merging;
        let unseen = self
            .changes
            .unseen_files(actor, &review.outline, &review.reading)?;
        merging.add_history_to(review);
        let facts = &mut review.facts;
        facts.conflicts.clone_from(&preview.merge.conflicts);
        facts.busy.clone_from(&merging.busy);
        facts.unseen = unseen;

        let put_back = merging.absent.ever_touched.iter();
        facts.reverted = put_back
            .filter(|path| config.protects(path))
            .cloned()
            .collect();
        facts.history_only.clone_from(&merging.absent.in_history);
        facts.idle_patterns = self.idle_patterns(&upstream.tip, config)?;
        if let Some(effect) = preview.own_effect() {
            self.protected_by_merge(review, merging, effect, config)?;
        }
        Ok(())
    }

    /// Adds the protected files that the merge changes although the task's own change does not.
    fn protected_by_merge(
        &self,
        review: &mut Review,
        merging: &Merging,
        effect: &Change,
        config: &Config,
    ) -> Result<()> {
        let known: BTreeSet<&RepoPath> = review
            .protected
            .iter()
            .flat_map(|file| file.entry.names())
            .collect();
        let is_extra = |entry: &&Entry| {
            Protection::of(entry, config) == Protection::Needed && !known.contains(&entry.path)
        };
        let extra: Vec<&Entry> = effect.entries().iter().filter(is_extra).collect();
        if extra.is_empty() {
            return Ok(());
        }
        let summaries: Vec<_> = self.objects.cached("extra", &extra, || {
            // Merging again brings back the merged blobs, if `git gc` has taken them.
            self.merges
                .merged_tree(&merging.upstream, &merging.range.head, &merging.preview)?;
            self.objects.summarise(&extra)
        })?;
        for (entry, summary) in extra.into_iter().zip(summaries) {
            let file = review.outline.change.position(&entry.path);
            review.protected.push(ProtectedFile::new(
                &review.outline.task,
                entry,
                file,
                summary.digest(entry),
            ));
        }
        Ok(())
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

    /// Finds out whether the walkthrough and the last check are about the tree that there is now.
    fn compare_trees(
        &self,
        review: &mut Review,
        merging: Option<&Merging>,
        config: &Config,
    ) -> Result<()> {
        let task = &review.outline.task;
        let Some(head) = review.outline.head() else {
            return Ok(());
        };
        let tree = match merging {
            Some(merging) => merging.preview.head_tree.clone(),
            None => self.objects.tree_of(head)?,
        };
        review.check_is_current = task.check.as_ref().is_some_and(|check| match merging {
            Some(merging) => {
                let key = merging.preview.check_key(config);
                (check.result()).is_some_and(|result| result.passed_for(key.as_ref()).is_some())
            }
            // Nothing is left to merge, so the result is about the task as it ended.
            None => !task.status().is_open() && check.head == *head,
        });
        let filed = task
            .walkthrough
            .as_ref()
            .filter(|_| review.outline.regions.source == Source::Walkthrough);
        if let Some(filed) = filed.filter(|filed| filed.tree != tree) {
            // It may have been filed ahead of the commit.
            review.outdated = match review
                .worktree_status
                .as_ref()
                .filter(|place| !place.uncommitted.is_clean())
            {
                Some(place) => {
                    self.work_files
                        .snapshot(task, &place.path, place.main, ScanMode::Quick)?
                        .tree
                        != filed.tree
                }
                None => true,
            };
        }
        Ok(())
    }
}
