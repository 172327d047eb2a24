//! Remembering which of a worktree's untracked files came from `copy`, `setup` or a check.
//!
//! The records are cached. Without one, lazy trusts no file, and runs the commands again.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{RepoPath, Result, to_json};
use crate::check::{is_dependency_or_tool, is_installed};
use crate::config::Config;
use crate::diff::{Change, Digest, ObjectId};
use crate::ports::Renames;
use crate::services::WorkFiles;
use crate::task::Task;

pub(crate) type Paths = BTreeSet<RepoPath>;

/// Files and folders, each with a digest of the sizes and times of its contents.
pub(crate) type States = BTreeMap<RepoPath, Digest>;

/// The files that commands created in one worktree, and their state at that time.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Origins {
    /// Files created by `copy` and `setup`. `None` unless both are known to have run with their
    /// current settings.
    pub by_setup: Option<States>,
    /// The files in `by_setup` that existed before `setup` ran.
    pub before_setup: Paths,
    /// The tree that `setup` ran on. `None` once it has run on another one too.
    pub setup_tree: Option<ObjectId>,
    /// Files that appeared while a check ran. Another process may have written some of them.
    pub during_check: States,
    /// The tree that the last check ran on.
    pub checked_tree: Option<ObjectId>,
}

fn worktree_key(task: &Task, checkout: &Utf8Path, config: &Config) -> Digest {
    let worktree = (&task.code, task.created_at, checkout);
    Digest::of(&to_json(&(
        "generated",
        worktree,
        config.copy(),
        config.setup(),
    )))
}

fn outputs_key(config: &Config) -> Digest {
    Digest::of(&to_json(&(
        "outputs",
        config.accept_check(),
        config.pre_accept(),
    )))
}

impl WorkFiles {
    pub(crate) fn origins(&self, task: &Task, checkout: &Utf8Path, config: &Config) -> Origins {
        self.recall(&worktree_key(task, checkout, config))
    }

    pub(crate) fn set_origins(
        &self,
        task: &Task,
        checkout: &Utf8Path,
        config: &Config,
        origins: &Origins,
    ) {
        let key = worktree_key(task, checkout, config);
        self.cache.put(&key, &to_json(origins));
    }

    /// Records that all untracked files of a new worktree came from `copy` and `setup`.
    pub(crate) fn record_setup(
        &self,
        task: &Task,
        checkout: &Utf8Path,
        config: &Config,
        before_setup: Paths,
    ) -> Result<()> {
        let made = self.loose_files(checkout, &[])?;
        let head = self.branches.require_tip(task.require_branch()?)?;
        let origins = Origins {
            by_setup: Some(self.states(checkout, &made)?),
            before_setup,
            setup_tree: Some(self.objects.tree_of(&head)?),
            ..Origins::default()
        };
        self.set_origins(task, checkout, config, &origins);
        Ok(())
    }

    /// How `tree` differs from `made_from`, the tree that the files were generated from. `None` if
    /// that tree is unknown, or git no longer has it.
    pub(crate) fn change_since(
        &self,
        made_from: Option<&ObjectId>,
        tree: &ObjectId,
    ) -> Option<Change> {
        match made_from? {
            old if old == tree => Some(Change::new(Vec::new())),
            old => self.git.change(old, tree, Renames::Ignore).ok(),
        }
    }

    /// The paths that the gates have created in two separate runs, in any worktree.
    pub(crate) fn check_outputs(&self, config: &Config) -> Paths {
        self.recall(&outputs_key(config))
    }

    pub(crate) fn set_check_outputs(&self, config: &Config, outputs: &Paths) {
        self.cache.put(&outputs_key(config), &to_json(outputs));
    }

    /// The untracked files and folders, ignored or not, except for dependencies, caches and
    /// `except`.
    pub(crate) fn loose_files(&self, checkout: &Utf8Path, except: &[RepoPath]) -> Result<Paths> {
        let exists = |path: &RepoPath| self.exists(checkout, path);
        let untracked = self.worktrees.untracked(checkout, except)?.into_iter();
        Ok((untracked.filter(|path| !is_dependency_or_tool(path, exists))).collect())
    }

    /// The untracked files and folders that hold installed dependencies.
    pub(crate) fn installed(&self, checkout: &Utf8Path) -> Result<Vec<RepoPath>> {
        let mut untracked = self.worktrees.untracked(checkout, &[])?;
        untracked.retain(|path| is_installed(path, |path| self.exists(checkout, path)));
        Ok(untracked)
    }

    fn exists(&self, checkout: &Utf8Path, path: &RepoPath) -> bool {
        let found = self.worktrees.stamps(checkout, std::slice::from_ref(path));
        found.is_ok_and(|found| !found.is_empty())
    }

    pub(crate) fn states<'a>(
        &self,
        checkout: &Utf8Path,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<States> {
        let state = |path: &RepoPath| {
            let files = (self.worktrees).files_below(checkout, path, usize::MAX)?;
            Ok((path.clone(), Digest::of(&to_json(&files))))
        };
        paths.into_iter().map(state).collect()
    }

    /// Those of `states` that nothing has written to since.
    pub(crate) fn unchanged_files(&self, checkout: &Utf8Path, states: &States) -> Result<Paths> {
        let now = self.states(checkout, states.keys())?.into_iter();
        let same = now.filter(|(path, state)| states.get(path) == Some(state));
        Ok(same.map(|(path, _)| path).collect())
    }

    fn recall<T: DeserializeOwned + Default>(&self, key: &Digest) -> T {
        let bytes = self.cache.get(key).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}
