//! Runs agents: Claude Code, Codex, any that speaks the Agent Client Protocol, or a user-defined
//! command.
//!
//! Each agent has a `protocol`, which builds its command line and parses its events. `step` runs
//! that command, on the host or `contained`, and `reader` reads its output. `supervisor` manages
//! the process that a turn runs in, and `log` writes the readable log.

mod acp;
mod claude;
mod codex;
mod consultation;
mod contained;
mod custom;
mod endpoint;
mod failure;
mod log;
mod notify;
mod presets;
mod protocol;
mod reader;
mod step;
mod supervisor;
#[cfg(test)]
mod tests;
pub mod version;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::{
    AgentName, AgentRunner, AgentStep, Container, Lock, PortError, PortResult, StepOutcome, Time,
};
use lazy_core::{Cancel, TaskCode};

use super::container::Containers;
use super::git::delete_tree;
use super::process::{Leftovers, end_orphans};
pub use consultation::{CONSULTATION_ARG, REPOSITORY_VARIABLE};
use log::Log;
use supervisor::PidFile;

/// The directory, in the state directory, with a directory for each task.
const TURNS: &str = "turns";

/// The directory, among a task's files, with a marker file for each keeper process of its agent.
const KEEPERS: &str = "keepers";

/// The agents that are on `PATH`, in the order in which lazy prefers them. The other agents' programs
/// share their names with unrelated tools, so those run only when they are named.
pub fn installed() -> impl Iterator<Item = AgentName> {
    let known = [
        AgentName::Claude,
        AgentName::Codex,
        AgentName::Gemini,
        AgentName::Opencode,
    ];
    known
        .into_iter()
        .filter(|agent| which::which(agent.as_str()).is_ok())
}

/// The log of a task's turns.
pub(super) fn log_file(state_dir: &Utf8Path, task: &TaskCode) -> Utf8PathBuf {
    state_dir.join(TURNS).join(task.as_str()).join(log::FILE)
}

/// The program of an agent whose command does not come from `lazy.toml`.
pub fn program(agent: AgentName) -> &'static str {
    let preset = presets::of(agent).and_then(|preset| preset.command.split_whitespace().next());
    preset.unwrap_or(agent.as_str())
}

/// The [`AgentRunner`] port on real processes.
pub struct AgentProcesses {
    lazy_program: Option<Utf8PathBuf>,
    /// Git's common directory, which outlasts any checkout.
    repository: Utf8PathBuf,
    /// Where the agents that are new enough are noted.
    versions: Utf8PathBuf,
    containers: Containers,
    turns: Utf8PathBuf,
    consultations: Utf8PathBuf,
    /// The number of the review or question that this runs, in place of a turn.
    consultation: Option<usize>,
    leftovers: Mutex<Vec<Leftovers>>,
}

impl AgentProcesses {
    /// Without `lazy_program`, turns can be watched and stopped, but not started.
    pub fn new(
        lazy_program: Option<Utf8PathBuf>,
        repository: &Utf8Path,
        state_dir: &Utf8Path,
        containers: Containers,
    ) -> Self {
        Self {
            lazy_program,
            repository: repository.into(),
            versions: state_dir.join("cache/agent-versions"),
            containers,
            turns: state_dir.join(TURNS),
            consultations: state_dir.join("consultations"),
            consultation: None,
            leftovers: Mutex::default(),
        }
    }

    fn program(&self) -> PortResult<&Utf8Path> {
        let message = "Running a turn needs the path of the `lazy` binary, and none was given. \
                       Open the project with `OpenOptions::with_program`.";
        (self.lazy_program.as_deref()).ok_or_else(|| PortError::new("no-lazy-program", message))
    }

    /// Holds a task's log, its supervisor's pid, and its MCP config.
    fn home(&self, task: &TaskCode) -> Utf8PathBuf {
        match self.consultation {
            Some(number) => consultation::home(&self.consultations, task, number),
            None => self.turns.join(task.as_str()),
        }
    }

    fn make_home(&self, task: &TaskCode) -> PortResult<Utf8PathBuf> {
        let home = self.home(task);
        fs::create_dir_all(&home).map_err(|error| unusable(&home, &error))?;
        Ok(home)
    }
}

impl AgentRunner for AgentProcesses {
    fn choose(
        &self,
        wanted: Option<AgentName>,
        container: Option<Container<'_>>,
    ) -> PortResult<AgentName> {
        self.program()?;
        if let Some(container) = container {
            return contained::choose(wanted, container);
        }

        let message = "No agent was found: none of `claude`, `codex`, `gemini` and `opencode` is on PATH. \
                       Install one, or name another under [agent] in lazy.toml.";
        (wanted.or_else(|| installed().next())).ok_or_else(|| PortError::new("no-agent", message))
    }

    fn require_version(&self, agent: AgentName) -> PortResult<()> {
        version::require(agent, &self.versions)
    }

    fn launch(&self, task: &TaskCode, turn: usize) -> PortResult<()> {
        let kind = self.consultation.map(|_| CONSULTATION_ARG);
        supervisor::launch(self.program()?, &self.repository, task, turn, kind)
    }

    fn enlist(&self, task: &TaskCode) -> PortResult<Box<dyn Lock>> {
        PidFile::of(&self.make_home(task)?).take()
    }

    fn is_supervised(&self, task: &TaskCode) -> PortResult<bool> {
        PidFile::of(&self.home(task)).is_held()
    }

    fn dismiss(&self, task: &TaskCode) -> PortResult<bool> {
        let home = self.home(task);
        let was_supervised = PidFile::of(&home).stop_supervisor()?;
        Ok(end_orphans(home.join(KEEPERS).as_ref()) || was_supervised)
    }

    fn last_supervised(&self, task: &TaskCode) -> Option<Time> {
        PidFile::of(&self.home(task)).last_held()
    }

    fn forget(&self, task: &TaskCode) -> PortResult<()> {
        let state = match self.consultation {
            Some(_) => self.home(task),
            None => self.home(task).join(contained::STATE),
        };
        delete_tree(state.as_ref()).map_err(|error| unusable(&state, &error))
    }

    fn run(
        &self,
        step: AgentStep<'_>,
        conversing: &mut dyn FnMut(&str),
        cancel: &Cancel,
    ) -> PortResult<StepOutcome> {
        let home = self.make_home(step.task)?;
        if step.step.is_read_only() && step.conversation.is_some() && step.container.is_some() {
            let original = self.turns.join(step.task.as_str()).join(contained::STATE);
            consultation::copy_conversations(&original, &home.join(contained::STATE));
        }
        let place = step::Place {
            lazy_program: self.program()?,
            repository: &self.repository,
            containers: &self.containers,
            home: &home,
        };
        let (outcome, left) = step::run(place, step, conversing, cancel)?;
        let leftovers = self.leftovers.lock();
        leftovers
            .unwrap_or_else(PoisonError::into_inner)
            .extend(left);
        Ok(outcome)
    }

    fn outlast(&self, task: &TaskCode, cancel: &Cancel) {
        let leftovers = self.leftovers.lock();
        let leftovers = leftovers.unwrap_or_else(PoisonError::into_inner);
        while !leftovers.iter().all(Leftovers::are_gone) {
            // If the repository was deleted, nobody could stop these processes later.
            if cancel.is_cancelled() || !self.home(task).exists() {
                leftovers.iter().for_each(Leftovers::dismiss);
            }
            thread::sleep(Duration::from_millis(25));
        }
        // Clear a killed keeper's marker file now, before its pid can be reused.
        end_orphans(self.home(task).join(KEEPERS).as_ref());
    }

    fn notify(
        &self,
        task: &TaskCode,
        command: &str,
        dir: &Utf8Path,
        variables: &[(&str, String)],
    ) -> PortResult<()> {
        let home = self.make_home(task)?;
        notify::start(&home, command, dir, variables).map_err(|error| unusable(&home, &error))
    }

    fn consultation(&self, number: usize) -> Box<dyn AgentRunner> {
        Box::new(Self {
            lazy_program: self.lazy_program.clone(),
            repository: self.repository.clone(),
            containers: self.containers.clone(),
            turns: self.turns.clone(),
            versions: self.versions.clone(),
            consultations: self.consultations.clone(),
            consultation: Some(number),
            leftovers: Mutex::default(),
        })
    }

    fn consultations(&self) -> Vec<(TaskCode, usize)> {
        consultation::list(&self.consultations)
    }

    fn spoken(&self, task: &TaskCode) -> Option<String> {
        consultation::spoken(&self.home(task))
    }

    fn installed(&self) -> Vec<AgentName> {
        installed().collect()
    }

    fn log(&self, task: &TaskCode, line: &str) {
        if let Ok(home) = self.make_home(task) {
            Log::open(&home).write(&format!("== {line}"));
        }
    }

    fn read_log(&self, task: &TaskCode, offset: u64) -> PortResult<(String, u64)> {
        let home = self.home(task);
        log::read(&home, offset).map_err(|error| unusable(&home, &error))
    }

    fn read_log_end(
        &self,
        task: &TaskCode,
        within: Range<u64>,
    ) -> PortResult<(String, Range<u64>)> {
        let home = self.home(task);
        log::read_end(&home, within).map_err(|error| unusable(&home, &error))
    }
}

fn unusable(path: &Utf8Path, error: &io::Error) -> PortError {
    let message = format!(
        "lazy cannot use {path}: {error}. Check its permissions, and the disk's free space."
    );
    PortError::new("turn-files-failed", message)
}
