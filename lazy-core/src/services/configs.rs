//! Finding the `lazy.toml` that governs a task: never one that a task's branch could have written.

use std::cell::OnceCell;
use std::iter;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Branches, Objects, TaskLog};
use crate::accept::CONFIG_FILE;
use crate::base::{BranchName, Coded, RepoPath, Result, text};
use crate::config::{Config, MAX_CONFIG_BYTES};
use crate::diff::{Blob, Changelogs, Digest, ObjectId};
use crate::ports::{Checkout, FileRead, Git, Rows, ScanMode, Store, Worktrees};
use crate::task::Status;

/// The settings in force.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The defaults, if there is no file or it has `problems`.
    pub config: Config,
    /// The file's errors. They block accept, check and start, but never reading.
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

/// Finds the `lazy.toml` that applies.
pub(crate) struct Configs {
    pub(crate) git: Arc<dyn Git>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) log: Arc<TaskLog>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) branches: Arc<Branches>,
}

impl Configs {
    /// The settings for a task with this target, or for a new one on the default branch.
    pub(crate) fn settings(&self, target: Option<&BranchName>) -> Result<Settings> {
        self.settings_in(&self.worktrees.list()?, target)
    }

    /// The root of the checkout that the project was opened in.
    pub(crate) fn here(&self) -> Option<&Utf8Path> {
        self.worktrees.here()
    }

    /// Where a new `lazy.toml` belongs: the main checkout, or in a bare repository the current
    /// checkout.
    pub(crate) fn config_home(&self) -> Result<Option<Utf8PathBuf>> {
        let checkouts = self.worktrees.list()?;
        let main = Checkout::main(&checkouts).map(|main| main.path.as_path());
        Ok(main.or(self.here()).map(Into::into))
    }

    pub(crate) fn settings_in(
        &self,
        checkouts: &[Checkout],
        target: Option<&BranchName>,
    ) -> Result<Settings> {
        self.settings_with(checkouts, target, ScanMode::Exact)
    }

    /// With [`ScanMode::Quick`], the default branch is looked up only once for each tip of the
    /// target, since the lookup takes several git processes.
    pub(crate) fn settings_with(
        &self,
        checkouts: &[Checkout],
        target: Option<&BranchName>,
        scan: ScanMode,
    ) -> Result<Settings> {
        let mut settings = self.choose_settings(checkouts, target, scan)?;
        if let Some(problem) = self.absolute_pattern(checkouts, &settings.config) {
            (settings.config, settings.problems) = (Config::default(), Some(problem));
        }
        Ok(settings)
    }

    /// The changelogs of `target` at `tip`. Every merge asks, so the file is parsed once for each
    /// of its versions.
    pub(crate) fn changelogs(&self, target: &BranchName, tip: &ObjectId) -> Result<Changelogs> {
        let on_disk = self.digest_on_disk();
        self.objects
            .cached("changelogs", (target, tip, on_disk), || {
                let checkouts = self.worktrees.list()?;
                let settings = self.settings_with(&checkouts, Some(target), ScanMode::Quick)?;
                let groups = settings.config.maintained().iter();
                Ok(Changelogs {
                    maintained: groups.map(|group| group.pattern.as_str().into()).collect(),
                    reverting: false,
                })
            })
    }

    /// Whether `target` at `tip` sets `[evidence] tests` or `protected`. Like [`Self::changelogs`], it
    /// is cheap to ask.
    pub(crate) fn has_patterns(&self, target: &BranchName, tip: &ObjectId) -> Result<bool> {
        let key = (target, tip, self.digest_on_disk());
        self.objects.cached("has patterns", key, || {
            let checkouts = self.worktrees.list()?;
            let settings = self.settings_with(&checkouts, Some(target), ScanMode::Quick)?;
            let config = settings.config;
            Ok(config.evidence_tests().is_some() || !config.protected().is_empty())
        })
    }

    fn digest_on_disk(&self) -> Option<Digest> {
        match self.worktrees.read_config(MAX_CONFIG_BYTES as u64) {
            Ok(FileRead::Bytes(bytes)) => Some(Digest::of(&bytes)),
            _ => None,
        }
    }

    fn choose_settings(
        &self,
        checkouts: &[Checkout],
        target: Option<&BranchName>,
        scan: ScanMode,
    ) -> Result<Settings> {
        let main = Checkout::main(checkouts);
        let on_disk = match main.map(|_| self.worktrees.read_config(MAX_CONFIG_BYTES as u64)) {
            Some(Ok(read)) => read,
            Some(Err(error)) => {
                return Ok(Settings {
                    problems: Some(error.message),
                    ..Settings::default()
                });
            }
            None => FileRead::Missing,
        };
        let start = target
            .cloned()
            .or_else(|| self.branches.default_branch(checkouts).ok());
        let top = match start {
            Some(start) => self.log.target_chain(start)?.pop(),
            None => None,
        };
        let found = OnceCell::new();
        let default = || {
            found
                .get_or_init(|| self.default_beside(top.as_ref(), scan))
                .clone()
        };
        let why = match main {
            None => "the repository is bare".into(),
            Some(_) if on_disk == FileRead::Missing => "the main checkout has none".into(),
            Some(main) if self.is_on_task_branch(main)? => {
                "the main checkout is on a task's branch".into()
            }
            // Any other branch or commit may predate the gates, or be a task's work.
            Some(main) => match &main.branch {
                None => "the main checkout's HEAD is detached".into(),
                Some(branch) if main.branch != top && main.branch != default() => {
                    format!("the main checkout is on `{branch}`")
                }
                Some(_) => return Ok(Settings::of(on_disk, None)),
            },
        };
        for branch in top
            .clone()
            .into_iter()
            .chain(iter::once_with(default).flatten())
        {
            if let Some(read) = self.config_on(&branch)? {
                let source = format!("Using the lazy.toml committed on `{branch}`, because {why}.");
                let source = (read != on_disk).then_some(source);
                return Ok(Settings::of(read, source));
            }
        }
        match main.and_then(|main| main.head.as_ref()) {
            _ if on_disk == FileRead::Missing => Ok(Settings::default()),
            Some(head) if self.committed_config(head)?.is_some() => {
                let source = format!(
                    "No lazy.toml applies, because {why}, and neither the target nor the default \
                     branch has one committed."
                );
                Ok(Settings {
                    source: Some(source),
                    ..Settings::default()
                })
            }
            _ => {
                let source = "Using the untracked lazy.toml in the main checkout, because the target has none committed.";
                Ok(Settings::of(on_disk, Some(source.into())))
            }
        }
    }

    /// The default branch, whatever the main checkout is on. `top` is the top-level task's target.
    fn default_beside(&self, top: Option<&BranchName>, scan: ScanMode) -> Option<BranchName> {
        let look_up = || self.branches.default_branch(&[]).ok();
        if scan == ScanMode::Exact {
            return look_up();
        }
        let tip = top.and_then(|top| self.branches.tip(top).ok());
        self.objects
            .cached("default", (top, tip), || Ok(look_up()))
            .ok()?
    }

    /// The `lazy.toml` that is committed on `branch`, if it has one.
    fn config_on(&self, branch: &BranchName) -> Result<Option<FileRead>> {
        let found = self
            .branches
            .tip(branch)?
            .map(|tip| self.committed_config(&tip));
        let Some(blob) = found.transpose()?.flatten() else {
            return Ok(None);
        };
        let bytes: Option<Vec<u8>> = self.objects.cached("config-text", &blob, || {
            let read = |bytes: &[u8]| (bytes.len() <= MAX_CONFIG_BYTES).then(|| bytes.to_vec());
            Ok(self
                .objects
                .map_blobs(&[(&CONFIG_FILE.into(), &blob)], read)?
                .pop()
                .flatten())
        })?;
        Ok(Some(bytes.map_or(FileRead::TooLarge(0), FileRead::Bytes)))
    }

    /// Returns an error message if a pattern is an absolute path into a checkout. Such a pattern
    /// would match nothing, since a leading `/` means the repository's root.
    fn absolute_pattern(&self, checkouts: &[Checkout], config: &Config) -> Option<String> {
        let maintained = config.maintained().iter().map(|group| &group.pattern);
        let patterns = config.protected().iter().chain(maintained);
        let mut absolute = patterns
            .map(|pattern| Utf8Path::new(pattern.as_str()))
            .filter(|path| path.is_absolute());
        let (path, checkout) = absolute.find_map(|path| {
            // Reading the file resolves any symbolic links in its path.
            let holds = |checkout: &&Checkout| {
                path.starts_with(&checkout.path)
                    || (checkout.main
                        && self
                            .worktrees
                            .read(&checkout.path, path, 0)
                            .is_ok_and(|read| read != FileRead::Outside))
            };
            Some((path, checkouts.iter().find(holds)?))
        })?;
        Some(format!(
            "The pattern `{}` in lazy.toml is an absolute path into {}. Write it from the repository's root, with no leading `/`, as in `src/**`.",
            text::visible_line(path.as_str()),
            checkout.path
        ))
    }

    fn committed_config(&self, commit: &ObjectId) -> Result<Option<Blob>> {
        let lookup = || {
            Ok(self
                .git
                .lookup(commit, &[RepoPath::from(CONFIG_FILE)])?
                .pop()
                .flatten())
        };
        self.objects.cached("config", commit, lookup)
    }

    fn is_on_task_branch(&self, checkout: &Checkout) -> Result<bool> {
        for branch in checkout.branch.iter().chain(&checkout.held) {
            let rows = self.store.rows(Rows::OnBranch(branch))?;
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
