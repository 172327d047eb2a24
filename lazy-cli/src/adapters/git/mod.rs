//! The `Git`, `GitRemotes`, `Worktrees` and `Landing` ports, on the `git` program.
//!
//! Every call goes through `command`, and names its git directory from the repository's own
//! records (`checkout_paths`). Only plumbing runs in a checkout, because `add`, `commit`, `merge` and a plain
//! `status` start git inside nested repositories, under a config that an agent can write.

mod checkout_paths;
mod command;
mod confine;
mod credentials;
mod discover;
mod disk;
mod environment;
mod error;
mod hooks;
pub mod installation;
mod landing;
mod objects;
mod parse;
mod prune;
mod remotes;
mod terminal;
#[cfg(test)]
mod tests;
mod threads;
mod user_config;
mod worktree;

use camino::{Utf8Path, Utf8PathBuf};

use command::Call;
use environment::Environment;
pub use environment::scrub;
pub(super) use worktree::files::delete_tree;
pub use worktree::ownership::follow_repository;

/// A git repository, with all of its checkouts.
#[derive(Clone, Debug)]
pub struct Repository {
    environment: Environment,
    common_dir: Utf8PathBuf,
    here: Option<Utf8PathBuf>,
    main: Main,
}

/// Where the main checkout is.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Main {
    At(Utf8PathBuf),
    Bare,
    /// The git directory is separate from the checkout, and does not record where that is.
    Unknown,
}

impl Repository {
    /// The git directory that all checkouts share.
    pub fn common_dir(&self) -> &Utf8Path {
        &self.common_dir
    }

    /// The directory for lazy's state. It may not exist yet.
    pub fn state_dir(&self) -> Utf8PathBuf {
        self.common_dir.join("lazy")
    }

    /// A call that sees refs and objects, and no checkout's files, attributes or index.
    fn git(&self, words: &'static str) -> Call<'_> {
        self.git_in(&self.common_dir, words)
            .env("GIT_INDEX_FILE", self.state_dir().join("no-index"))
    }

    fn git_in(&self, git_dir: &Utf8Path, words: &'static str) -> Call<'_> {
        Call::new(&self.environment, git_dir, words).git_dir(git_dir)
    }
}
