//! Finding the `lazy.toml` that governs a task: never one that a task's branch could have written.

use camino::{Utf8Path, Utf8PathBuf};

use super::Project;
use crate::accept::CONFIG_FILE;
use crate::config::{Config, MAX_CONFIG_BYTES};
use crate::diff::{Blob, ObjectId, RepoPath};
use crate::error::{Coded, Result};
use crate::ports::{Checkout, FileRead, Rows};
use crate::task::{BranchName, Status};

/// The settings in force.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The defaults, if there is no file or it has `problems`.
    pub config: Config,
    /// What is wrong with the file. That blocks accept, check and start, and never reading.
    pub problems: Option<String>,
    /// Says where the file came from, unless it is simply the main checkout's.
    pub source: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct InvalidConfig(String);

impl Coded for InvalidConfig {
    fn code(&self) -> &'static str {
        "invalid-config"
    }
}

impl Settings {
    /// The config, unless the file has problems.
    pub fn require(&self) -> Result<&Config> {
        match &self.problems {
            Some(problems) => Err(InvalidConfig(problems.clone()).into()),
            None => Ok(&self.config),
        }
    }

    /// The source if it is unusual, and the file's warnings.
    pub fn notes(&self) -> Vec<String> {
        self.source
            .iter()
            .chain(self.config.warnings())
            .cloned()
            .collect()
    }

    fn of(read: FileRead, source: Option<String>) -> Self {
        let parsed = match read {
            FileRead::Bytes(bytes) => Config::parse(&bytes).map_err(|error| error.to_string()),
            FileRead::Missing => return Self::default(),
            FileRead::TooLarge(_) => {
                Err("lazy.toml is larger than the limit of 256 KiB. Shorten it.".into())
            }
            FileRead::Outside | FileRead::NotAFile => {
                Err("lazy.toml is not a file. Replace it with one, or remove it.".into())
            }
        };
        match parsed {
            Ok(config) => Self {
                config,
                problems: None,
                source,
            },
            Err(problems) => Self {
                config: Config::default(),
                problems: Some(problems),
                source,
            },
        }
    }
}

#[doc(hidden)]
impl Project {
    /// The settings for a task with this target, or for a new one on the default branch.
    pub fn settings(&self, target: Option<&BranchName>) -> Result<Settings> {
        self.settings_in(&self.ports.worktrees.list()?, target)
    }

    /// The root of the checkout that the project was opened in.
    pub fn here(&self) -> Option<&Utf8Path> {
        self.ports.worktrees.here()
    }

    /// Where a new `lazy.toml` belongs: the main checkout, or in a bare repository this one.
    pub fn config_home(&self) -> Result<Option<Utf8PathBuf>> {
        let checkouts = self.ports.worktrees.list()?;
        let main = Checkout::main(&checkouts).map(|main| main.path.as_path());
        Ok(main.or(self.here()).map(Into::into))
    }

    pub(super) fn settings_in(
        &self,
        checkouts: &[Checkout],
        target: Option<&BranchName>,
    ) -> Result<Settings> {
        let main = Checkout::main(checkouts);
        let on_disk = match main.map(|_| self.ports.worktrees.read_config(MAX_CONFIG_BYTES as u64))
        {
            Some(Ok(read)) => read,
            Some(Err(error)) => {
                return Ok(Settings {
                    problems: Some(error.message),
                    ..Settings::default()
                });
            }
            None => FileRead::Missing,
        };
        let top = || -> Result<Option<(BranchName, ObjectId)>> {
            let start = match target {
                Some(target) => Some(target.clone()),
                None => self.default_branch(checkouts).ok(),
            };
            let Some(start) = start else { return Ok(None) };
            let branch = self
                .target_chain(start)?
                .pop()
                .expect("a chain holds its start");
            Ok(self.tip(&branch)?.map(|tip| (branch, tip)))
        };
        let why = match main {
            None => "the repository is bare",
            Some(_) if on_disk == FileRead::Missing => "the main checkout has none",
            Some(main) if self.is_on_task_branch(main)? => {
                "the main checkout is on a task's branch"
            }
            // A detached checkout may be at any task's commit, so only the target's own are trusted.
            Some(Checkout {
                branch: None,
                head: Some(head),
                ..
            }) if !top()?
                .map_or(Ok(false), |(_, tip)| self.ports.git.is_ancestor(head, &tip))? =>
            {
                "the main checkout is at a commit that is not on that branch"
            }
            Some(_) => return Ok(Settings::of(on_disk, None)),
        };
        if let Some((branch, tip)) = top()?
            && let Some(blob) = self.committed_config(&tip)?
        {
            let bytes = self.map_blobs(&[(&CONFIG_FILE.into(), &blob)], |bytes| {
                Some(bytes.to_vec())
            })?;
            let read = bytes
                .into_iter()
                .flatten()
                .next()
                .map_or(FileRead::TooLarge(0), FileRead::Bytes);
            let source = format!("lazy.toml is the one committed on `{branch}`, since {why}.");
            return Ok(Settings::of(read, Some(source)));
        }
        match main.and_then(|main| main.head.as_ref()) {
            _ if on_disk == FileRead::Missing => Ok(Settings::default()),
            Some(head) if self.committed_config(head)?.is_some() => {
                let source = "No lazy.toml applies: the main checkout's is committed on a task's branch, and the target has none.";
                Ok(Settings {
                    source: Some(source.into()),
                    ..Settings::default()
                })
            }
            _ => {
                let source = "lazy.toml is the untracked one in the main checkout, since the target has none committed.";
                Ok(Settings::of(on_disk, Some(source.into())))
            }
        }
    }

    fn committed_config(&self, commit: &ObjectId) -> Result<Option<Blob>> {
        let lookup = || {
            Ok(self
                .ports
                .git
                .lookup(commit, &[RepoPath::from(CONFIG_FILE)])?
                .pop()
                .flatten())
        };
        self.cached("config", commit, lookup)
    }

    fn is_on_task_branch(&self, checkout: &Checkout) -> Result<bool> {
        for branch in checkout.branch.iter().chain(&checkout.held) {
            let rows = self.ports.store.rows(Rows::OnBranch(branch))?;
            if rows
                .last()
                .is_some_and(|row| row.status != Status::Accepted)
                || rows.iter().any(|row| row.status.is_open())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
