//! Runs commands in throwaway containers, by driving the user's `docker` or `podman`.
//!
//! A `ContainerRun` is one container, from its command line to its removal. `engine` has the other
//! calls to the engine, and `record` the files by which a container is found again after lazy was
//! killed. An agent reaches its MCP server, which stays outside, through the `relay` and the
//! `listener`.

mod container_run;
mod engine;
mod listener;
mod mirror;
mod record;
mod relay;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::Cancel;
use lazy_core::internal::adapter::{
    Container, Exit, Lock, PortError, PortResult, Process, Script, Stream,
};
use mirror::Mirror;
use record::Record;

use super::git::Repository;
use super::process::Processes;
use super::trace::Timer;

pub use container_run::{Access, ContainerRun, Workload};
pub use engine::Engine;
pub use listener::RelayListener;
pub use relay::{RELAY_VERB, relay_main};

/// The [`Process`] port: each script runs where it asks to, in a container or on the host.
#[derive(Clone, Debug)]
pub struct Containers {
    host: Processes,
    repository: Arc<Repository>,
}

impl Containers {
    pub fn new(host: Processes, repository: Arc<Repository>) -> Self {
        Self { host, repository }
    }

    /// Prepares a container that can write to `checkout`, and read its history.
    pub fn container_run(
        &self,
        container: Container<'_>,
        checkout: &Utf8Path,
        workload: Workload,
    ) -> PortResult<ContainerRun> {
        let git_mounts = self.repository.git_mounts(checkout)?;
        let engine = Engine::with_image(container)?;
        // A long-running server or dashboard has not swept since it started, and lazy may have been
        // killed since.
        self.sweep();
        let record = Record::create(&self.records(), engine)?;
        let config = record.write("config", &git_mounts.config)?;
        let mut container_run =
            ContainerRun::new(record, container, self.repository.home(), workload)?;
        container_run.work_in(checkout);
        for path in &git_mounts.paths {
            container_run.mount(path, path, Access::Read);
        }
        for path in &git_mounts.configs {
            container_run.mount(&config, path, Access::Read);
        }
        let (source, copy) = (
            &git_mounts.packed_refs,
            container_run.record.dir.join("packed-refs"),
        );
        let mirror = Mirror::start(source.clone(), &copy);
        container_run.packed_refs = Some(mirror.map_err(|error| unusable(source, &error))?);
        container_run.mount(&copy, source, Access::Read);
        Ok(container_run)
    }

    /// Runs `script` as [`Process::run`] does. A container also gets `mounts`, at their own paths.
    pub fn run_with(
        &self,
        script: Script<'_>,
        mounts: &[(&Utf8Path, Access)],
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<(Exit, Duration)> {
        let _timer = Timer::start("ran", script.name);
        let Some(container) = script.container else {
            return self.host.run(script, output, cancel);
        };
        let mut container_run = self.container_run(container, script.dir, Workload::Script)?;
        for &(path, access) in mounts {
            container_run.mount(path, path, access);
        }
        let command = container_run.command(&["/bin/sh", "-c", "--", script.command, "sh"]);
        let (exit, elapsed) = (self.host).run_command(command, script.timeout, output, cancel)?;
        let fault = container_run.engine().fault(&exit);
        Ok((fault.map_or(exit, Exit::NotStarted), elapsed))
    }

    fn records(&self) -> Utf8PathBuf {
        self.repository.container_records()
    }
}

impl Process for Containers {
    fn run(
        &self,
        script: Script<'_>,
        output: &mut dyn FnMut(Stream, &[u8]),
        cancel: &Cancel,
    ) -> PortResult<(Exit, Duration)> {
        self.run_with(script, &[], output, cancel)
    }

    fn recover_if_killed(&self, repository: &Utf8Path) -> Option<Box<dyn Lock>> {
        self.host.recover_if_killed(repository)
    }

    fn sweep(&self) -> Vec<String> {
        Record::clear_abandoned(&self.records())
    }
}

fn unusable(path: &Utf8Path, error: &io::Error) -> PortError {
    let message = format!(
        "lazy cannot use {path} for a container: {error}. Check its permissions, and the disk's \
         free space."
    );
    PortError::new("container-failed", message)
}
