//! A throwaway checkout that is a repository of its own. A linked worktree shares its branches, its
//! stash and its config with the repository, and this one only borrows the objects.

use std::fs;

use camino::Utf8Path;
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{ObjectId, PortResult, Scratch};

use super::index;
use super::placement::ScratchCheckout;
use crate::adapters::git::Repository;
use crate::adapters::git::error::FileContext;

/// The length of a SHA-1 id in hexadecimal.
const SHA1_DIGITS: usize = 40;

impl Repository {
    pub(super) fn add_isolated(
        &self,
        commit: &ObjectId,
        paths: &[RepoPath],
        dir: Option<&Utf8Path>,
    ) -> PortResult<ScratchCheckout> {
        let scratch = self.lease_scratch(dir)?;
        let git_dir = scratch.path().join(".git");
        let format = match commit.as_str().len() {
            SHA1_DIGITS => "sha1",
            _ => "sha256",
        };
        // With no protocol, `git push` to a path is refused too.
        let config = format!(
            "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {format}\n\
             [protocol]\nallow = never\n[protocol \"file\"]\nallow = never\n[gc]\nauto = 0\n"
        );
        let create = || {
            fs::create_dir_all(git_dir.join("objects/info"))?;
            fs::create_dir(git_dir.join("refs"))?;
            let objects = self.common_dir.join("objects");
            fs::write(
                git_dir.join("objects/info/alternates"),
                format!("{objects}\n"),
            )?;
            if let Ok(shallow) = fs::read(self.common_dir.join("shallow")) {
                fs::write(git_dir.join("shallow"), shallow)?;
            }
            fs::write(git_dir.join("config"), config)?;
            fs::write(git_dir.join("HEAD"), format!("{commit}\n"))
        };
        create().context("write", &git_dir)?;

        // The real repository writes the files, since it has the filters, keys and sparse patterns.
        let writer = self.site_at(self.primary_checkout()?.git_dir, scratch.path().into());
        let git = |words: &'static str| {
            let whole_index = ["core.splitIndex=false", "index.sparse=false"];
            let call = writer.git(words).settings(&whole_index);
            call.env("GIT_INDEX_FILE", git_dir.join("index"))
        };
        git("read-tree -m -u").ids([commit]).run()?;
        if writer.git_dir.join("info/sparse-checkout").exists() {
            let call = git("checkout-index -z --force --ignore-skip-worktree-bits --stdin");
            call.input(index::path_list(paths)).run()?;
        }
        Ok(scratch)
    }

    /// Whether [`Self::add_isolated`] made `checkout`.
    pub(super) fn is_isolated(&self, checkout: &Utf8Path) -> PortResult<bool> {
        let lease = self.leases().join(checkout.file_name().unwrap_or_default());
        Ok(lease.is_file() && self.find_checkout(checkout)?.is_none())
    }
}
