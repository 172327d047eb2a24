//! Wiring the adapters into a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{PortError, Ports};
use lazy_core::{Project, Result};

use crate::adapters::agents::AgentProcesses;
use crate::adapters::container::Containers;
use crate::adapters::forge::RemoteForges;
use crate::adapters::git::{Repository, follow_repository};
use crate::adapters::hooks::HookRunner;
use crate::adapters::host::SystemHost;
use crate::adapters::process::Processes;
use crate::adapters::queue::QueueProcess;
use crate::adapters::store::{Database, FileCache};
use crate::adapters::syntax;

/// The project of the repository that `path` is in, with the default [`OpenOptions`].
///
/// ```no_run
/// let project = lazy_cli::open(".")?;
/// for task in project.list()? {
///     println!("{} is {}", task.code(), task.status());
/// }
/// # Ok::<(), lazy_core::Error>(())
/// ```
pub fn open(path: impl AsRef<Path>) -> Result<Project> {
    OpenOptions::new().open(path)
}

/// How to open a project.
///
/// ```no_run
/// let project = lazy_cli::OpenOptions::new().with_program("/usr/local/bin/lazy").open(".")?;
/// # Ok::<(), lazy_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    program: Option<PathBuf>,
}

impl OpenOptions {
    /// Options with no path to the `lazy` binary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the path of the `lazy` binary. A check then runs under that binary, and leaves no
    /// process behind even if it starts a daemon or your process is killed. Without one a check
    /// runs in a plain process group, and starting a turn is an error.
    ///
    /// Source files are parsed by that binary too, or else by the `lazy` on `PATH`. With neither
    /// there is no syntax colour, and a report's names link to nothing.
    pub fn with_program(mut self, program: impl Into<PathBuf>) -> Self {
        self.program = Some(program.into());
        self
    }

    /// The project of the repository that `path` is in. Its store is created if there is none.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Project> {
        self.ports(path.as_ref()).map(Project::new)
    }

    /// The adapters, for a test to wrap.
    #[doc(hidden)]
    pub fn ports(&self, path: &Path) -> Result<Ports> {
        let program = self.program.as_deref().map(utf8).transpose()?;
        follow_repository(&utf8(path)?)?;
        let repository = Arc::new(Repository::discover(&utf8(path)?)?);
        let state = repository.state_dir().to_owned();
        let database = Arc::new(Database::open(&state)?);
        repository.remember_alias();
        let containers = Containers::new(Processes::new(program.clone()), repository.clone());
        Ok(Ports {
            syntax: syntax::new(program.clone()),
            queue_worker: Arc::new(QueueProcess::new(
                program.clone(),
                repository.common_dir(),
                &state,
            )),
            store: database.clone(),
            people: database,
            cache: Arc::new(FileCache::new(&state)),
            agent_runner: Arc::new(AgentProcesses::new(
                program,
                repository.common_dir(),
                &state,
                containers.clone(),
            )),
            hooks: Arc::new(HookRunner::new(repository.clone(), containers.clone())),
            process: Arc::new(containers),
            host: Arc::new(SystemHost::new(state)),
            git: repository.clone(),
            pruner: repository.clone(),
            converters: repository.clone(),
            git_remotes: repository.clone(),
            forges: Arc::new(RemoteForges::new(repository.clone())),
            worktrees: repository.clone(),
            landing: repository,
        })
    }
}

fn utf8(path: &Path) -> Result<Utf8PathBuf> {
    let message = || {
        format!(
            "The path {} is not UTF-8. Rename it, or move the repository.",
            path.display()
        )
    };
    let path =
        Utf8Path::from_path(path).ok_or_else(|| PortError::new("path-not-utf8", message()))?;
    Ok(path.to_owned())
}
