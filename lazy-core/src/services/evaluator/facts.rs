//! Every fact of the accept decision, set in one place so that none can be forgotten.

use crate::accept::{
    Check, Effect, EvaluationError, Facts, PullFacts, Secret, UnfinishedTurn, WorktreeStatus,
};
use crate::base::{RepoPath, text};
use crate::check::check_inputs;
use crate::config::{CheckIn, MergeStyle};
use crate::services::{Merging, Settings};
use crate::task::{Actor, Override, Status, Task};
use crate::view::{Outline, ProtectedFile, Reading};

/// What an accept or a check was asked for, beyond what `lazy.toml` says.
#[derive(Default)]
pub(crate) struct GateOptions<'a> {
    /// The commit that the actor reviewed, perhaps abbreviated.
    pub head: Option<&'a str>,
    pub check_in: Option<CheckIn>,
    pub style: Option<MergeStyle>,
    /// The protected files to approve, as the actor wrote them.
    pub approve: &'a [String],
    pub overrides: &'a [Override],
    /// Whether the task is to land on the local target, even if it has a pull request.
    pub stays_local: bool,
    /// The options other than `overrides`, as command-line flags.
    pub flags: Vec<String>,
}

/// What the evaluator has read about a task.
pub(super) struct Gathered<'a> {
    pub actor: &'a Actor,
    pub options: &'a GateOptions<'a>,
    pub outline: &'a Outline,
    pub reading: &'a Reading,
    pub settings: &'a Settings,
    pub merging: Option<&'a Merging>,
    pub protected: &'a [ProtectedFile],
    pub secrets: &'a [Secret],
    pub worktree_status: Option<&'a WorktreeStatus>,
    pub parent: Option<Task>,
    pub unfinished_turn: Option<UnfinishedTurn>,
    /// The files of `options.approve` that have changed since the person last saw them.
    pub changed_since_seen: Vec<RepoPath>,
    /// The messages of the ports that failed.
    pub failures: Vec<String>,
    pub unseen: Vec<RepoPath>,
    pub idle_patterns: Vec<String>,
}

impl Gathered<'_> {
    pub fn into_facts(self) -> Facts {
        let Self {
            actor,
            options,
            outline,
            settings,
            merging,
            ..
        } = self;
        let (task, config, parent) = (&outline.task, &settings.config, self.parent.as_ref());
        let style = options.style.unwrap_or(config.merge_style());
        let from_merge =
            |paths: fn(&Merging) -> &Vec<RepoPath>| merging.map(paths).cloned().unwrap_or_default();
        let mut reverted = from_merge(|it| &it.absent.ever_touched);
        reverted.retain(|path| config.protects(path));
        let mut secrets = self.secrets.to_vec();
        secrets.retain(|secret| !task.approved_secrets.contains_key(&secret.digest));
        Facts {
            task: task.code.clone(),
            target: task.target.clone(),
            status: task.status(),
            actor: actor.clone(),
            reviewer: task.reviewer,
            own_subtask: actor.created(task) && parent.is_some_and(|it| it.status().is_open()),
            working_parent: (parent.filter(|it| it.status() == Status::Working))
                .map(|it| it.code.clone()),
            cut_short: task.was_cut_short(),
            undelivered_comments: task.undelivered_comments(),
            undelivered_answers: task.undelivered_answers(),
            errors: self.errors(),
            effect: self.effect(),
            head: outline.branch_tip.clone(),
            reviewed_head: options.head.map(Into::into),
            worktree_status: self.worktree_status.cloned(),
            blocking: (task
                .blocking_items()
                .map(|it| (it.id, it.item.title.clone())))
            .collect(),
            unapproved: self.unapproved(),
            secrets,
            unsigned: self.unsigned(),
            conflicts: from_merge(|it| &it.preview.merge.conflicts),
            undone: from_merge(|it| &it.undone),
            incoming: merging.map(|it| it.incoming.clone()).unwrap_or_default(),
            busy: merging.and_then(|it| it.busy.clone()),
            // An unreadable lazy.toml may set a check.
            check: match config.accept_check().is_some() || settings.problems.is_some() {
                true => Check::Waiting,
                false => Check::Unset,
            },
            check_in: options.check_in.unwrap_or(config.accept_check_in()),
            style: merging.map_or(style, |it| it.style(style)),
            has_pre_accept: !config.pre_accept().is_empty(),
            overrides: options.overrides.to_vec(),
            flags: options.flags.clone(),
            reverted,
            check_inputs: self.check_inputs(),
            history_only: from_merge(|it| &it.absent.in_history),
            unfinished_turn: self.unfinished_turn,
            unseen: self.unseen,
            idle_patterns: self.idle_patterns,
            // Nothing has run yet. `accept::next_step` lands nothing before the gates and the hooks
            // have run, and each adds its result.
            checked_head: None,
            checked_merge: false,
            tasks_below: Vec::new(),
            target_fails: false,
            check_edits: Vec::new(),
            set_aside: Vec::new(),
            failed_pre_accept: None,
            has_hooks: false,
            failed_hook: None,
            outrun: false,
            // Only an accept knows whether it pushes, and it sets this in `evaluate_onto`.
            push_refused: None,
            pull_request: PullFacts::of(task).filter(|_| !options.stays_local),
            unchecked_merge: None,
        }
    }

    /// Notes for the user besides the verdict.
    pub fn notes(&self) -> Vec<String> {
        let (code, target) = (&self.outline.task.code, &self.outline.task.target);
        let mut notes = self.settings.notes();
        let dropped = self.merging.and_then(|it| it.upstream.dropped.first());
        if let Some(dropped) = dropped.filter(|_| self.effect() == Effect::Changes) {
            let dropped = dropped.short();
            notes.push(format!("Task {code} lands as a squash. Its branch has commit {dropped}, which its target dropped or squashed, and a merge commit would bring that back into the history of `{target}`."));
        }
        let merge = self.merging.map(|it| &it.preview.merge);
        if let Some(merge) = merge.filter(|it| !it.kept_both.is_empty() && it.conflicts.is_empty())
        {
            let files = text::list(&merge.kept_both, 5);
            notes.push(format!("Task {code} and `{target}` both added lines at the same place in {files}. The merge keeps both."));
        }
        for written in self
            .options
            .approve
            .iter()
            .filter(|it| self.find(it).is_none())
        {
            let written = text::visible_line(written);
            notes.push(format!("{written} is not a protected file that task {code} changes, so there is nothing to approve."));
        }
        let unapproved = self.unapproved();
        for path in self
            .changed_since_seen
            .iter()
            .filter(|path| unapproved.contains(path))
        {
            notes.push(format!("You have not seen the latest changes to {path}, so it was not approved. Read it with `lazy diff {code} --full --unread`."));
        }
        notes
    }

    fn effect(&self) -> Effect {
        self.merging.map_or(Effect::Changes, |it| it.effect)
    }

    fn errors(&self) -> Vec<EvaluationError> {
        let outline = self.outline;
        let mut errors =
            Vec::from_iter(self.settings.problems.clone().map(EvaluationError::Config));
        if let Some(branch) = outline.task.branch_name() {
            if outline.branch_tip.is_none() {
                errors.push(EvaluationError::BranchMissing(
                    branch.clone(),
                    outline.head().cloned(),
                ));
            }
            if outline.target_tip.is_none() {
                errors.push(EvaluationError::TargetMissing);
            }
        }
        errors.extend(self.failures.iter().cloned().map(EvaluationError::Failure));
        errors
    }

    /// Merged work needs no approval or sign-off.
    fn is_merged(&self) -> bool {
        self.effect() == Effect::AlreadyLanded
    }

    fn find(&self, written: &str) -> Option<&ProtectedFile> {
        ProtectedFile::find(self.protected, &self.outline.spellings(written))
    }

    fn unapproved(&self) -> Vec<RepoPath> {
        let named = self.options.approve.iter().filter_map(|it| self.find(it));
        let mut approved_now = Vec::from_iter(named.map(ProtectedFile::path));
        approved_now.retain(|path| !self.changed_since_seen.contains(path));
        let pending =
            (self.protected.iter()).filter(|file| file.approved_by.is_none() && !self.is_merged());
        let paths = pending.map(ProtectedFile::path);
        (paths.filter(|path| !approved_now.contains(path)).cloned()).collect()
    }

    fn unsigned(&self) -> Vec<Option<String>> {
        if !self.settings.config.require_sign_off() || self.is_merged() {
            return Vec::new();
        }
        let regions = self.outline.signable().into_iter();
        let unsigned = regions.filter(|&region| !self.reading.is_signed(self.outline, region));
        (unsigned.map(|region| region.map(|it| it.id.clone()))).collect()
    }

    fn check_inputs(&self) -> Vec<RepoPath> {
        let config = &self.settings.config;
        let pre_accept = config.pre_accept().iter().map(String::as_str);
        let commands = Vec::from_iter(config.accept_check().into_iter().chain(pre_accept));
        match commands.is_empty() {
            true => Vec::new(),
            false => check_inputs(commands, &self.outline.change),
        }
    }
}
