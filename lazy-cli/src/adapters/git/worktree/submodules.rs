//! Repositories inside a checkout. An agent can write their config, and a config can name programs,
//! so in a nested repository git only reads refs and commits, and may reach no remote.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{Mode, ObjectId, PortError, PortResult};
use lazy_core::{RepoPath, TaskCode};
use tempfile::TempDir;

use super::local_submodules::COPIED_COMMITS;
use crate::adapters::git::Repository;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::command::Call;
use crate::adapters::git::disk::{self, Disk, Found};
use crate::adapters::git::error::FileContext;
use crate::adapters::git::parse::{self, IndexEntry};

/// A nested repository, by its git directory or its `.git` file.
struct Nested<'a> {
    repository: &'a Repository,
    git_dir: Utf8PathBuf,
}

impl<'a> Nested<'a> {
    fn new(repository: &'a Repository, git_dir: PathBuf) -> PortResult<Self> {
        let git_dir = disk::utf8(git_dir)?;
        Ok(Self {
            repository,
            git_dir,
        })
    }

    fn git(&self, words: &'static str) -> Call<'a> {
        let repository = self.repository;
        // Its `core.worktree` may name a directory that is gone.
        Call::new(&repository.environment, &repository.common_dir, words)
            .option(format!("--git-dir={}", self.git_dir))
            .option("--work-tree=.")
            .env("GIT_ALLOW_PROTOCOL", "")
    }

    fn path(&self, words: &'static str) -> PortResult<Utf8PathBuf> {
        Ok(parse::line(&self.git(words).run()?).into())
    }

    /// A git directory with this one's objects and index, `head` for its `HEAD`, and lazy's config.
    fn shadow(&self, head: &ObjectId) -> PortResult<(TempDir, Utf8PathBuf)> {
        let real = self.path("rev-parse --absolute-git-dir")?;
        let (dir, shadow) = disk::temporary()?;
        let format = match head.as_str().len() {
            40 => "sha1",
            _ => "sha256",
        };
        // A sparse checkout keeps git from treating a file that is left out as deleted.
        let mut config = format!(
            "[extensions]\nobjectFormat = {format}\n\
             [core]\nrepositoryFormatVersion = 1\nsparseCheckout = true\n"
        );
        // The nested repository is on the same file system as the one around it.
        let call = self.repository.git("config --type=bool --get-regexp");
        let settings = call
            .arg(r"^core\.(filemode|symlinks|ignorecase)$")
            .optional()?;
        for setting in parse::line(&settings.unwrap_or_default()).lines() {
            config += &setting.trim_start_matches("core.").replacen(' ', " = ", 1);
            config.push('\n');
        }
        let entries = disk::entries(&real)?;
        let write = || {
            fs::create_dir(shadow.join("refs"))?;
            fs::write(shadow.join("HEAD"), format!("{head}\n"))?;
            fs::write(shadow.join("config"), config)?;
            for entry in entries {
                let name = entry.file_name().to_string_lossy().into_owned();
                if ["index", "info", "objects", "shallow"].contains(&name.as_str())
                    || name.starts_with("sharedindex.")
                {
                    symlink(entry.path(), shadow.join(name))?;
                }
            }
            Ok(())
        };
        write().context("write in", &shadow)?;
        Ok((dir, shadow))
    }

    /// The tips of the commits that were made in this repository, rather than fetched into it.
    fn own_tips(&self) -> PortResult<Vec<ObjectId>> {
        let fetched = ["FETCH_HEAD", COPIED_COMMITS]
            .map(|name| fs::read_to_string(self.git_dir.join(name)).unwrap_or_default());
        let fetched = (fetched.iter().flat_map(|text| text.lines()))
            .filter_map(|line| ObjectId::parse(line.split('\t').next()?))
            .map(|id| format!("^{id}\n"));
        let words = "rev-list --parents --ignore-missing --stdin HEAD --branches --reflog \
                     --not --remotes --";
        let output = self.git(words).input(fetched.collect::<String>()).run()?;
        let (mut commits, mut parents) = (BTreeSet::new(), BTreeSet::new());
        for line in parse::records(&output, b'\n')? {
            let mut ids = line.split(|byte| *byte == b' ');
            commits.extend(ids.next());
            parents.extend(ids);
        }
        commits
            .difference(&parents)
            .map(|id| parse::id(id))
            .collect()
    }

    /// Fetches its own commits into `home`, the main checkout's copy of the same submodule.
    fn rescue(&self, task: &TaskCode, home: impl FnOnce() -> PathBuf) -> PortResult<()> {
        let tips = self.own_tips()?;
        let Some(first) = tips.first() else {
            return Ok(());
        };
        let home = home();
        if !home.exists() {
            let message = format!(
                "The worktree is kept, because the submodule at {} has the only copy of commit {}. \
                 Push that commit, or run `git submodule update --init` in the main checkout so \
                 that lazy can copy it there.",
                self.git_dir,
                first.short()
            );
            return Err(PortError::new("submodule-commit-unsaved", message));
        }
        let (_dir, shadow) = self.shadow(first)?;
        let words = "fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules \
                     --no-auto-maintenance --update-shallow";
        let home = Self::new(self.repository, home)?;
        let call = home.git(words).env("GIT_ALLOW_PROTOCOL", "file");
        // Only version 2 serves a commit that no ref names.
        let call = call.settings(&["protocol.version=2"]).arg(shadow);
        let refspecs = tips.iter().map(|id| format!("{id}:refs/lazy/{task}/{id}"));
        call.args(refspecs).run().map(drop)
    }
}

impl CheckoutPaths<'_> {
    /// Whether the directory of the submodule at `path` holds anything uncommitted.
    pub fn has_work_inside(&self, path: &RepoPath) -> PortResult<bool> {
        let root = disk::join(&self.root, path.as_bytes());
        if !root.join(".git").exists() {
            return Ok(!disk::entries(root)?.is_empty());
        }
        let nested = Nested::new(self.repository, root.join(".git"))?;
        let Some(head) = nested.git("rev-parse -q --verify HEAD").optional()? else {
            return Ok(true);
        };
        let (_dir, shadow) = nested.shadow(&parse::id(&head)?)?;
        let checkout = self.repository.site_at(shadow, disk::utf8(root)?);
        Ok(!checkout.survey()?.uncommitted().is_clean())
    }

    /// If no submodule has changed since lazy checked it out, returns `tracked` with each submodule
    /// replaced by its files.
    pub fn with_unchanged_submodules(
        &self,
        tracked: &[IndexEntry],
    ) -> PortResult<Option<Vec<IndexEntry>>> {
        let (list, mut disk) = (self.submodule_list(), Disk::new(&self.root));
        if list.is_empty() && self.git_dir.join("modules").exists() {
            return Ok(None);
        }
        let mut files = Vec::new();
        for entry in tracked {
            if entry.blob.mode != Mode::Submodule
                || disk.probe(&entry.path)? != Found::Directory
                || disk::entries(disk::join(&self.root, entry.path.as_bytes()))?.is_empty()
            {
                files.push(entry.clone());
                continue;
            }
            let Some(local) = self.local_submodule(&list, &entry.path)? else {
                return Ok(None);
            };
            let nested = Nested::new(self.repository, local.checkout.git_dir.clone().into())?;
            if !local.is_as_checked_out()? || !nested.own_tips()?.is_empty() {
                return Ok(None);
            }
            let Some(inside) = local
                .checkout
                .with_unchanged_submodules(&local.checkout.index()?)?
            else {
                return Ok(None);
            };
            let mut git_file = entry.clone();
            (git_file.path, git_file.blob.mode) = (".git".into(), Mode::File);
            files.extend(inside.into_iter().chain([git_file]).map(|mut file| {
                let path = [entry.path.as_bytes(), b"/", file.path.as_bytes()].concat();
                file.path = RepoPath::from_bytes(path);
                file
            }));
        }
        files.sort_by(|a, b| a.path.as_bytes().cmp(b.path.as_bytes()));
        Ok(Some(files))
    }

    /// Saves the commits that exist only in this worktree's submodules, or fails.
    pub fn rescue_submodules(&self, task: &TaskCode, tracked: &[IndexEntry]) -> PortResult<()> {
        let repository = self.repository;
        let main = repository.primary_checkout()?;
        self.rescue_modules(task, &main, Path::new("modules"))?;
        // A repository that was added in place keeps its git directory inside the checkout.
        let mut disk = Disk::new(&self.root);
        for entry in tracked.iter().filter(|e| e.blob.mode == Mode::Submodule) {
            let git_dir = RepoPath::from_bytes([entry.path.as_bytes(), b"/.git"].concat());
            if disk.probe(&git_dir)? == Found::Directory {
                let inside = |root: &Utf8Path| disk::join(root, git_dir.as_bytes());
                Nested::new(repository, inside(&self.root))?.rescue(task, || inside(&main.root))?;
            }
        }
        Ok(())
    }

    /// A submodule's name may contain slashes, and it may have submodules of its own.
    fn rescue_modules(
        &self,
        task: &TaskCode,
        main: &CheckoutPaths<'_>,
        dir: &Path,
    ) -> PortResult<()> {
        let entries = disk::entries(self.git_dir.as_std_path().join(dir))?;
        for entry in entries.iter().filter(|entry| disk::is_dir(entry)) {
            let mut below = dir.join(entry.file_name());
            if entry.path().join("HEAD").is_file() {
                let nested = Nested::new(self.repository, entry.path())?;
                let in_checkout = || {
                    let root = nested.path("config core.worktree").ok()?;
                    let path = root.strip_prefix(&self.root).ok()?;
                    Some(main.root.join(path).join(".git").into())
                };
                let home = main.git_dir.as_std_path().join(&below);
                nested.rescue(task, || match home.exists() {
                    true => home,
                    false => in_checkout().unwrap_or(home),
                })?;
                below.push("modules");
            }
            self.rescue_modules(task, main, &below)?;
        }
        Ok(())
    }
}
