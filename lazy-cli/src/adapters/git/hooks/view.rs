//! The index and the `HEAD` that a hook sees. For a commit that does not exist yet these are
//! copies, so a hook that fails or is killed cannot damage the checkout's own.

use std::fs;

use camino::Utf8Path;
use lazy_core::BranchName;
use lazy_core::internal::adapter::{HookCall, HookView, ObjectId, PortResult};

use super::HookScript;
use crate::adapters::git::checkout_paths::CheckoutPaths;
use crate::adapters::git::disk;
use crate::adapters::git::error::{FileContext, if_present};

impl CheckoutPaths<'_> {
    pub(super) fn show_to_hook(
        &self,
        call: &HookCall<'_>,
        script: &mut HookScript,
    ) -> PortResult<()> {
        let dir = script.dir.clone();
        match call.view {
            HookView::Plain => {}
            HookView::Push(line) => write(&dir.join(super::INPUT), line)?,
            HookView::MovedFrom(old) => drop(self.git("update-ref ORIG_HEAD").ids([old]).run()?),
            HookView::Staged(tree) => {
                self.stage(tree, &dir)?;
                script.export("GIT_INDEX_FILE", dir.join("index"));
            }
            HookView::Landing { branch, merged } => {
                self.write_git_dir(&dir, branch, merged)?;
                if self.is_scratch() {
                    // With `GIT_DIR` set, a test that creates a repository would commit to this
                    // one.
                    write(&self.root.join(".git"), &format!("gitdir: {dir}"))?;
                } else {
                    script.export("GIT_DIR", &dir);
                    script.export("GIT_WORK_TREE", &self.root);
                }
            }
        }
        if call.container.is_some() {
            // The repository's objects are read-only in a container, and a formatter may run
            // `git add`.
            let (objects, shared) = (
                dir.join("objects"),
                self.repository.common_dir.join("objects"),
            );
            fs::create_dir_all(objects.join("info")).context("create", &objects)?;
            write(&objects.join("info/alternates"), shared.as_str())?;
            script.export("GIT_OBJECT_DIRECTORY", objects);
        }
        Ok(())
    }

    /// Starts from the checkout's index, to keep its file times and its sparse entries.
    fn stage(&self, tree: &ObjectId, dir: &Utf8Path) -> PortResult<()> {
        self.copy_record("index", dir)?;
        let git = |words| {
            let call = self.git(words).settings(&["core.splitIndex=false"]);
            call.env("GIT_INDEX_FILE", dir.join("index"))
        };
        git("read-tree --reset -i").ids([tree]).run()?;
        git("update-index -q --ignore-submodules --refresh")
            .optional()
            .map(drop)
    }

    /// Makes `dir` the git directory of a worktree that is not registered with the repository.
    fn write_git_dir(
        &self,
        dir: &Utf8Path,
        branch: &BranchName,
        merged: Option<&ObjectId>,
    ) -> PortResult<()> {
        let repository = self.repository;
        for entry in disk::entries(&self.git_dir)? {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if matches!(&*name, "index" | "config.worktree") || name.starts_with("sharedindex.") {
                self.copy_record(&name, dir)?;
            }
        }
        write(&dir.join("commondir"), repository.common_dir.as_str())?;
        if repository.common_dir.join("reftable").exists() {
            fs::create_dir(dir.join("reftable")).context("write in", dir)?;
            write(&dir.join("HEAD"), "ref: refs/heads/.invalid")?;
            let call = repository.git_in(dir, "symbolic-ref HEAD");
            call.arg(branch.to_ref()).run()?;
        } else {
            write(&dir.join("HEAD"), &format!("ref: {}", branch.to_ref()))?;
        }
        merged.map_or(Ok(()), |merged| {
            write(&dir.join("MERGE_HEAD"), merged.as_str())
        })
    }

    fn copy_record(&self, name: &str, dir: &Utf8Path) -> PortResult<()> {
        let source = self.git_dir.join(name);
        if_present(fs::copy(&source, dir.join(name)))
            .map(drop)
            .context("copy", source)
    }
}

fn write(path: &Utf8Path, line: &str) -> PortResult<()> {
    fs::write(path, format!("{line}\n")).context("write", path)
}
