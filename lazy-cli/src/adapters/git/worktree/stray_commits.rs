//! Commits that are reachable only from a worktree's record, which `git gc` would delete once that
//! record is gone.

use std::fs;

use lazy_core::TaskCode;
use lazy_core::internal::adapter::{Git, NewCommit, ObjectId, PortResult};

use crate::adapters::git::checkout_paths::CheckoutPaths;

/// How the reflog starts an entry for a switch, which then names a detached `HEAD` by its id.
const SWITCHED: &str = "checkout: moving from ";

impl CheckoutPaths<'_> {
    /// Saves under `refs/lazy/` each commit that `HEAD` is or was detached at, the edits that a
    /// rebase or a merge has stashed, and the staged files of a worktree whose folder is gone.
    pub fn keep_stray_commits(&self, task: &TaskCode) -> PortResult<()> {
        let repository = self.repository;
        let git = |words| repository.git_in(&self.git_dir, words);
        let stashes = [
            "rebase-merge/autostash",
            "rebase-apply/autostash",
            "MERGE_AUTOSTASH",
        ];
        let mut names: Vec<_> = stashes
            .iter()
            .filter_map(|file| self.record(file))
            .collect();
        if self.branch()?.is_none() {
            names.push("HEAD".into());
        }
        let reflog = match self.git_dir.join("reftable").exists() {
            true => git("reflog show --format=%gs HEAD --").output()?.stdout,
            false => fs::read(self.git_dir.join("logs/HEAD")).unwrap_or_default(),
        };
        for line in String::from_utf8_lossy(&reflog).lines() {
            let left = line
                .split_once(SWITCHED)
                .and_then(|(_, rest)| rest.split(' ').next());
            names.extend(left.and_then(ObjectId::parse).map(|id| id.to_string()));
        }
        let mut commits = Vec::new();
        if !names.is_empty() {
            let call = git("rev-list --no-walk=unsorted --ignore-missing --stdin");
            commits =
                crate::adapters::git::parse::ids(&call.input(names.join("\n") + "\n").run()?)?;
        }
        if !self.has_files()
            && self.git_dir.join("index").exists()
            && let (Ok(tree), Ok(head)) = (git("write-tree").id(), git("rev-parse HEAD").id())
            && tree != repository.tree_of(&head)?
        {
            commits.push(repository.write_commit(NewCommit {
                tree: &tree,
                parents: &[head],
                message: &format!("Staged files of task {task}"),
                published: false,
            })?);
        }
        if commits.is_empty() {
            return Ok(());
        }
        repository.keep(task, &commits.iter().collect::<Vec<_>>())
    }
}
