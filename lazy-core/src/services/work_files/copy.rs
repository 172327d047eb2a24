//! The files that `[worktrees] copy` gives each new checkout.

use camino::Utf8Path;

use crate::base::{Pattern, RepoPath, Result, is_glob};
use crate::config::Config;
use crate::ports::FileSearch;
use crate::services::WorkFiles;
use crate::task::{Event, Task};

struct Globs(Vec<Pattern>);

impl Globs {
    /// A dependency's `.env` is not the user's, so a glob matches inside a third-party folder only
    /// if it names that folder.
    fn naming<'a>(&'a self, folders: &'a [RepoPath]) -> impl Iterator<Item = &'a Pattern> {
        self.0.iter().filter(|glob| {
            let names = || glob.as_str().split('/').map(str::as_bytes);
            (folders.iter()).all(|folder| names().any(|name| name == folder.file_name()))
        })
    }
}

impl FileSearch for Globs {
    fn wants(&self, path: &RepoPath, third_party: &[RepoPath]) -> bool {
        self.naming(third_party).any(|glob| glob.matches(path))
    }

    fn enters(&self, dir: &RepoPath, third_party: &[RepoPath]) -> bool {
        let depth = dir.as_bytes().split(|byte| *byte == b'/').count();
        let mut globs = self.naming(third_party).map(Pattern::as_str);
        globs.any(|glob| glob.contains("**") || glob.split('/').count() > depth)
    }
}

impl WorkFiles {
    /// Whether a new worktree gets the file at `path`: from the default branch, or as a copy.
    pub(crate) fn worktrees_get(&self, path: &RepoPath, config: &Config) -> Result<bool> {
        let tip = self
            .branches
            .require_tip(&self.branches.target_of(None)?.1)?;
        let committed = self.git.lookup(&tip, std::slice::from_ref(path))?;
        let holds = |copied: &RepoPath| path.is_within(copied);
        Ok(committed[0].is_some() || self.to_copy(config)?.iter().any(holds))
    }

    /// Copies the files into a new checkout, and returns their paths.
    pub(crate) fn copy_into(&self, checkout: &Utf8Path, config: &Config) -> Result<Vec<RepoPath>> {
        let paths = self.missing_copies(checkout, config)?;
        self.worktrees.copy_from_main(&paths, checkout)?;
        Ok(paths)
    }

    /// Copies the files into the task's worktree, and returns the task with those paths recorded.
    pub(crate) fn copy_for(
        &self,
        task: Task,
        checkout: &Utf8Path,
        config: &Config,
    ) -> Result<Task> {
        let paths = self.missing_copies(checkout, config)?;
        if paths.is_empty() {
            return Ok(task);
        }
        // Record the paths first, since an unrecorded copy would be committed as the task's work.
        let task = self.log.note(&task.code, Event::Copied(paths.clone()))?;
        self.worktrees.copy_from_main(&paths, checkout)?;
        Ok(task)
    }

    fn missing_copies(&self, checkout: &Utf8Path, config: &Config) -> Result<Vec<RepoPath>> {
        Ok(self.worktrees.copyable(&self.to_copy(config)?, checkout)?)
    }

    pub(crate) fn to_copy(&self, config: &Config) -> Result<Vec<RepoPath>> {
        let values = config
            .copy()
            .iter()
            .map(|value| value.trim_end_matches('/'));
        let mut paths: Vec<RepoPath> = values.clone().map(Into::into).collect();
        let globs = values.filter(|value| is_glob(value));
        let globs = Globs(globs.filter_map(|glob| Pattern::claim(glob).ok()).collect());
        if !globs.0.is_empty() {
            paths.extend(self.worktrees.untracked_in_main(&globs)?);
        }
        // Copy a folder before the files in it; otherwise the folder would already exist, and be
        // skipped.
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}
