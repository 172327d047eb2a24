//! Finding the repository that contains a directory.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, PortResult, text};
use rustix::process::geteuid;

use super::command::{Call, Output};
use super::error::FileContext;
use super::{Environment, Main, Repository, disk, parse};

const WHERE: &str = "rev-parse --is-bare-repository --is-inside-work-tree \
                     --path-format=absolute --git-dir --git-common-dir --show-cdup";

impl Repository {
    /// The repository that contains `path`. Writes nothing.
    pub fn discover(path: &Utf8Path) -> PortResult<Self> {
        Self::discover_in(Environment::default(), path)
    }

    /// The same, with `variables` in place of this process's, for git and for the data directory.
    pub fn discover_with(variables: BTreeMap<String, String>, path: &Utf8Path) -> PortResult<Self> {
        Self::discover_in(Environment::new(Some(variables)), path)
    }

    pub(super) fn discover_in(environment: Environment, path: &Utf8Path) -> PortResult<Self> {
        let dir = disk::utf8(fs::canonicalize(path).context("open", path)?)?;
        if let Some(repository) = Self::opened_before(&environment, &dir) {
            return Ok(repository);
        }
        let output = Call::new(&environment, &dir, WHERE).output()?;
        if !output.status.success() {
            // Under `safe.bareRepository=explicit`, git opens a git directory only if it is named.
            let named = environment.get(crate::adapters::agents::REPOSITORY_VARIABLE);
            let named = named
                .or_else(|| environment.get("GIT_DIR"))
                .map(|named| dir.join(named));
            if output.stderr.contains("safe.bareRepository")
                && named.is_some_and(|named| disk::resolve(&named).as_ref() == Ok(&dir))
            {
                return Self::at_common_dir(environment, dir);
            }
            return Err(refusal(&output, &dir));
        }
        let said = str::from_utf8(&output.stdout).map_err(|_| disk::not_utf8(&dir))?;
        let found = Found::read(said, &dir).ok_or_else(|| output.error())?;
        let mut repository = Self {
            environment,
            common_dir: found.common_dir,
            here: found.root,
            main: Main::Bare,
        };
        repository.find_alias();
        repository.main = match &repository.here {
            Some(root) if found.git_dir == repository.common_dir => Main::At(root.clone()),
            _ if found.bare => Main::Bare,
            _ => repository.find_main()?,
        };
        Ok(repository)
    }

    /// Asking git would be a fifth of a warm command's time. It is not asked if `dir` is in the
    /// user's own main checkout, of the usual layout, and git has read its config as it is now.
    fn opened_before(environment: &Environment, dir: &Utf8Path) -> Option<Self> {
        // A folder with a `HEAD` may be a git directory itself.
        let has = |dir: &Utf8Path, name| dir.join(name).symlink_metadata().is_ok();
        let root = (dir.ancestors()).find(|dir| has(dir, ".git") || has(dir, "HEAD"))?;
        let common_dir = root.join(".git");
        let (user, device) = (geteuid().as_raw(), dir.metadata().ok()?.dev());
        let is_own_folder = |path: &Utf8Path| {
            let found = path.symlink_metadata();
            found.is_ok_and(|it| it.is_dir() && it.uid() == user && it.dev() == device)
        };
        let ceilings = environment
            .get("GIT_CEILING_DIRECTORIES")
            .unwrap_or_default();
        let is_in_root = |path| fs::canonicalize(path).is_ok_and(|it| it.starts_with(root));
        let is_usual = is_own_folder(root)
            && is_own_folder(&common_dir)
            && !has(&common_dir, "commondir")
            && !ceilings.split(':').any(is_in_root);
        let mut repository = is_usual.then(|| Self {
            environment: environment.clone(),
            common_dir,
            here: Some(root.into()),
            main: Main::At(root.into()),
        })?;
        let config = repository.known_user_config()?;
        repository.find_alias();
        (config.get("core.bare") == Some("false") && config.get("core.worktree").is_none())
            .then_some(repository)
    }

    fn at_common_dir(environment: Environment, common_dir: Utf8PathBuf) -> PortResult<Self> {
        let mut repository = Self {
            environment,
            common_dir,
            here: None,
            main: Main::Bare,
        };
        repository.find_alias();
        repository.main = repository.find_main()?;
        Ok(repository)
    }

    /// Finds the symbolic-link path through which the user's shell reached this repository, now or
    /// earlier.
    fn find_alias(&mut self) {
        let common = &self.common_dir;
        let is_alias = |path: &Utf8PathBuf| {
            path != common && path.canonicalize().is_ok_and(|real| real == *common)
        };
        let shell = Utf8PathBuf::from(self.environment.get("PWD").unwrap_or_default());
        let through = |dir: &Utf8Path| {
            let below = common.strip_prefix(dir.canonicalize().ok()?).ok()?;
            Some(dir.components().chain(below.components()).collect())
        };
        let now = (shell.ancestors().filter(|dir| dir.is_absolute())).find_map(through);
        let earlier = || Some(fs::read_to_string(self.alias_file()).ok()?.into());
        let alias = now.filter(is_alias).or_else(|| earlier().filter(is_alias));
        self.environment.alias = alias.map(|alias| (common.clone(), alias));
    }

    /// Saves that path for the commands that start elsewhere, such as in a task's worktree.
    pub fn remember_alias(&self) {
        let saved = || fs::read_to_string(self.alias_file()).unwrap_or_default();
        if let Some((_, alias)) = &self.environment.alias
            && *alias != saved()
        {
            // A read-only repository can still be read.
            let _ = fs::write(self.alias_file(), alias.as_str());
        }
    }

    fn alias_file(&self) -> Utf8PathBuf {
        self.state_dir().join("linked-path")
    }

    fn find_main(&self) -> PortResult<Main> {
        let common = &self.common_dir;
        let parent = common.parent().filter(|_| common.ends_with(".git"));
        // The usual layout needs no process: a bare repository has no index.
        if let Some(parent) = parent.filter(|_| common.join("index").exists()) {
            return Ok(Main::At(parent.into()));
        }
        if self.git("rev-parse --is-bare-repository").run()? == b"true\n" {
            return Ok(Main::Bare);
        }
        let configured = self.git("config core.worktree").optional()?;
        Ok(match (configured, parent) {
            (Some(path), _) => Main::At(disk::resolve(&common.join(parse::line(&path)))?),
            (None, Some(parent)) => Main::At(parent.into()),
            (None, None) => Main::Unknown,
        })
    }

    /// The main checkout, or the directory of a bare repository.
    pub(super) fn main_dir(&self) -> PortResult<&Utf8Path> {
        match &self.main {
            Main::At(root) => Ok(root),
            Main::Bare => Ok(&self.common_dir),
            Main::Unknown => Err(PortError::new(
                "main-checkout-unknown",
                format!(
                    "{} does not record where its main checkout is. In that checkout, run: \
                     git config core.worktree \"$PWD\"",
                    self.common_dir
                ),
            )),
        }
    }
}

struct Found {
    bare: bool,
    git_dir: Utf8PathBuf,
    common_dir: Utf8PathBuf,
    root: Option<Utf8PathBuf>,
}

impl Found {
    /// `rev-parse` has no `-z` and a path may contain a newline, so the paths are told apart by the
    /// `/` that starts each.
    fn read(said: &str, dir: &Utf8Path) -> Option<Self> {
        let (bare, rest) = said.strip_suffix('\n')?.split_once('\n')?;
        let (inside, mut rest) = rest.split_once('\n')?;
        let mut root = None;
        if inside.parse().ok()? {
            let (paths, way_up) = rest.rsplit_once('\n')?;
            root = Some(dir.ancestors().nth(way_up.matches("../").count())?.into());
            rest = paths;
        }
        let mut paths = rest.strip_prefix('/')?.split("\n/");
        let mut path = || Some(format!("/{}", paths.next()?).into());
        Some(Self {
            bare: bare.parse().ok()?,
            git_dir: path()?,
            common_dir: path()?,
            root,
        })
    }
}

/// Git has one exit status for all of these, and `LANGUAGE=C` fixes their wording.
fn refusal(output: &Output<'_>, dir: &Utf8Path) -> PortError {
    let said = &output.stderr;
    if said.contains("not a git repository (or any") {
        let dir = text::visible_line(dir.as_str());
        let message =
            format!("{dir} is not in a git repository. Run lazy inside one, or `git init` first.");
        PortError::new("not-a-repository", message)
    } else if said.contains("dubious ownership") {
        let message =
            format!("git does not trust this repository, because another user owns it.\n{said}");
        PortError::new("dubious-ownership", message)
    } else {
        output.error()
    }
}
