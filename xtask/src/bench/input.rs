//! The changes that are measured. Each is a repository with `main` checked out, and the branch
//! `change` linked as the task `change`.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::sandbox::{Prepare, Sandbox};
use crate::cargo;

/// OpenSSL's source, five minor releases apart.
const PUBLISHED: (&str, [&str; 2]) = ("openssl-src", ["300.0.0", "300.5.0"]);

pub struct Input<'a> {
    pub sandbox: &'a Sandbox,
    pub repo: PathBuf,
    /// What the table calls it.
    pub name: String,
    pub paths: Vec<String>,
}

impl<'a> Input<'a> {
    pub fn of_range(sandbox: &'a Sandbox, source: &Path, range: &str) -> Result<Self> {
        let (source, repo) = (source.canonicalize()?, sandbox.dir()?);
        let (base, head) = range
            .split_once("..")
            .context("--range takes two commits, as in A..B")?;
        sandbox
            .git(&repo, "clone --quiet --shared --no-checkout")
            .arg(&source)
            .arg(".")
            .text()?;
        // Commits that the remote's `main` has would not count as the task's.
        sandbox.git(&repo, "remote remove origin").text()?;
        for (command, revision) in [
            ("checkout --quiet -B main", base),
            ("branch --force change", head),
        ] {
            let commit = sandbox
                .git(&source, "rev-parse --verify --end-of-options")
                .arg(format!("{revision}^{{commit}}"))
                .text()?;
            sandbox.git(&repo, command).arg(commit).text()?;
        }
        // Resetting the clone must not look like a user's reset of `main`.
        sandbox
            .git(&repo, "reflog expire --expire=now main")
            .text()?;
        Self::link(
            sandbox,
            repo,
            &source.file_name().unwrap_or_default().to_string_lossy(),
        )
    }

    /// Two published versions of a crate, committed one after the other.
    pub fn published(sandbox: &'a Sandbox) -> Result<Self> {
        let (name, versions) = PUBLISHED;
        let sources = [
            download(sandbox, name, versions[0])?,
            download(sandbox, name, versions[1])?,
        ];
        Self::of_trees(sandbox, name, sources)
    }

    /// `files` source files of 200 lines, each changed in three places.
    pub fn synthetic(sandbox: &'a Sandbox, files: usize) -> Result<Self> {
        let trees = [sandbox.dir()?, sandbox.dir()?];
        for (tree, changed) in trees.iter().zip([false, true]) {
            for file in 0..files {
                let dir = tree.join(format!("src/module_{}", file / 50));
                fs::create_dir_all(&dir)?;
                fs::write(dir.join(format!("file_{file}.rs")), source(file, changed))?;
            }
        }
        Self::of_trees(sandbox, "synthetic", trees)
    }

    fn of_trees(sandbox: &'a Sandbox, name: &str, trees: [PathBuf; 2]) -> Result<Self> {
        let repo = sandbox.dir()?;
        let git = |args| sandbox.git(&repo, args);
        git("init --quiet --initial-branch change").text()?;
        for tree in trees {
            git("add --all --force").env("GIT_WORK_TREE", tree).text()?;
            git("commit --quiet --message Version").text()?;
        }
        // Packed, as a clone's objects are.
        for args in [
            "read-tree --empty",
            "checkout --quiet --force -b main change~1",
            "gc --quiet",
        ] {
            git(args).text()?;
        }
        Self::link(sandbox, repo, name)
    }

    fn link(sandbox: &'a Sandbox, repo: PathBuf, name: &str) -> Result<Self> {
        sandbox.lazy(&repo, "link change --parent main").text()?;
        let listed = sandbox
            .git(&repo, "diff -z --name-only main change")
            .text()?;
        let paths: Vec<String> = listed.split_terminator('\0').map(Into::into).collect();
        Ok(Self {
            sandbox,
            name: format!("{name}, {} files", paths.len()),
            repo,
            paths,
        })
    }

    pub fn git(&self, args: &str) -> Command {
        self.sandbox.git(&self.repo, args)
    }

    pub fn lazy(&self, args: &str) -> Command {
        self.sandbox.lazy(&self.repo, args)
    }

    /// Like [`Self::lazy`], with lazy's cache emptied first.
    pub fn cold(&self, args: &str) -> Command {
        self.empty_cache();
        self.lazy(args)
    }

    pub fn empty_cache(&self) {
        let _ = fs::remove_dir_all(self.repo.join(".git/lazy/cache"));
    }

    /// Makes the task `code`, whose worktree has the change committed, and returns that worktree.
    pub fn task_with_worktree(&self, code: &str) -> Result<PathBuf> {
        self.lazy("create --goal Measure --parent main --code")
            .arg(code)
            .text()?;
        let worktree = PathBuf::from(self.lazy("path").arg(code).text()?);
        self.bring_change_into(&worktree)?;
        Ok(worktree)
    }

    pub fn bring_change_into(&self, worktree: &Path) -> Result<()> {
        self.sandbox
            .git(worktree, "reset --quiet --hard change")
            .text()?;
        self.settle(&[worktree, &self.repo])
    }

    /// Git reads again every file that is as new as the index, until an index is written in a later
    /// second. A checkout that a person reviews is normally older than that.
    pub fn settle(&self, checkouts: &[&Path]) -> Result<()> {
        std::thread::sleep(std::time::Duration::from_millis(1100));
        let refresh = |checkout: &&Path| {
            self.sandbox
                .git(checkout, "update-index -q --refresh --force-write-index")
                .text()
                .map(drop)
        };
        checkouts.iter().try_for_each(refresh)?;
        // Deleting a file costs several times more once it is on disk, as a real worktree's are.
        Command::new("sync").text().map(drop)
    }
}

/// The directory of a published crate's source, which cargo downloads.
fn download(sandbox: &Sandbox, name: &str, version: &str) -> Result<PathBuf> {
    let dir = sandbox.dir()?;
    let package = "[package]\nname = \"input\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"";
    fs::write(
        dir.join("Cargo.toml"),
        format!("{package}\n[dependencies]\n{name} = \"={version}\"\n"),
    )?;
    let metadata: Value = serde_json::from_str(
        &cargo("metadata --quiet --format-version 1")
            .current_dir(&dir)
            .text()?,
    )?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .filter(|package| package["name"] == name)
        .find_map(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("cargo did not list the crate")?).with_file_name(""))
}

fn source(file: usize, changed: bool) -> String {
    let mut text = String::new();
    for function in 0..40 {
        let operator = if changed && function % 15 == file % 10 {
            "wrapping_mul"
        } else {
            "wrapping_add"
        };
        let constant = (file * 7919 + function * 104_729) % 65_521;
        let _ = write!(
            text,
            "/// Step {function} of stage {file}.\npub fn step_{file}_{function}(value: u64) -> u64 {{\n    value.{operator}({constant})\n}}\n\n"
        );
    }
    text
}
