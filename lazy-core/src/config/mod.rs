//! Parsing `lazy.toml`, so that a typo never turns a gate off.
//!
//! [`settings`] declares each key once. [`reader`] validates a file against the JSON Schema of that
//! declaration, so the documented schema and the checks cannot drift apart.

mod choice;
mod combinations;
mod names;
mod problem;
mod reader;
mod settings;
mod syntax;
#[cfg(test)]
mod tests;
mod values;

use std::time::Duration;

use camino::Utf8Path;

pub use choice::{AgentName, CheckIn, ForgeKind, MergeStyle, UnknownChoice};
pub use problem::ConfigError;
pub use settings::MaintainedGroup;

use crate::base::{Pattern, RepoPath};
use choice::{CheckRunner, RunnerType};
use problem::Problem;
use settings::Settings;

/// The size of the largest `lazy.toml` that is read.
pub const MAX_CONFIG_BYTES: usize = 256 << 10;

/// The `lazy.toml` that `lazy init` writes. It sets nothing.
pub const TEMPLATE: &str = include_str!("template.toml");

/// A project's `lazy.toml`. The default is that of a project without one.
///
/// ```
/// use lazy_core::Config;
///
/// let config = Config::parse(b"[automation]\naccept_check = 'cargo check'")?;
/// assert_eq!(config.accept_check(), Some("cargo check"));
/// assert!(config.protects(&"lazy.toml".into()));
///
/// // A slip is an error, never a project without a check.
/// let slip = Config::parse(b"[automation]\naccept_chek = 'cargo check'").unwrap_err();
/// assert!(slip.to_string().contains("line 2"));
/// # Ok::<(), lazy_core::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    settings: Settings,
    runner: Option<Runner>,
    warnings: Vec<String>,
}

/// The container that steps and gates run in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runner {
    /// `docker` or `podman`.
    pub engine: &'static str,
    /// The user's image.
    pub image: String,
    /// More arguments for the engine's `run`.
    pub run_args: Vec<String>,
}

impl Config {
    /// Reads the bytes of a `lazy.toml`: UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// # Errors
    ///
    /// Bad syntax, a wrong type, a known key in the wrong table, a near miss of a known name, and
    /// settings that cannot work together. Other unknown keys are only [warnings](Self::warnings).
    pub fn parse(bytes: &[u8]) -> Result<Self, ConfigError> {
        let text = syntax::decode(bytes)?;
        let lines = syntax::Lines::new(&text);
        let document = syntax::parse(&text, &lines)?;
        let (value, mut findings) = reader::read(&document, &Self::json_schema(), &lines);
        combinations::check(&mut findings);
        if !findings.errors.is_empty() {
            return Err(ConfigError::new(findings.errors));
        }
        let settings: Settings =
            serde_json::from_value(value).map_err(|error| Problem::of_file(error.to_string()))?;
        let table = &settings.runner;
        let runner = (table.r#type != RunnerType::Host).then(|| Runner {
            engine: table.r#type.as_str(),
            image: table.image.clone().unwrap_or_default(),
            run_args: table.run_args.clone(),
        });
        Ok(Self {
            settings,
            runner,
            warnings: problem::warnings(findings.warnings),
        })
    }

    /// Settings in the file that have no effect, each with its line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The command that must pass before a task is merged.
    pub fn accept_check(&self) -> Option<&str> {
        self.settings.automation.accept_check.as_deref()
    }

    /// How long the accept check may take.
    pub fn accept_check_timeout(&self) -> Duration {
        self.settings.automation.accept_check_timeout.into()
    }

    /// Which tree the accept check runs on.
    pub fn accept_check_in(&self) -> CheckIn {
        self.settings.automation.accept_check_in
    }

    /// The commands that must pass after the check, in order. Empty unless they are enabled.
    pub fn pre_accept(&self) -> &[String] {
        let gate = &self.settings.automation.pre_accept;
        if gate.enabled { &gate.commands } else { &[] }
    }

    /// Whether accept needs a current sign-off on every region.
    pub fn require_sign_off(&self) -> bool {
        self.settings.review.require_sign_off
    }

    /// How a task lands on its target.
    pub fn merge_style(&self) -> MergeStyle {
        self.settings.git.merge_style
    }
}

#[doc(hidden)]
impl Config {
    pub fn json_schema() -> serde_json::Value {
        settings::schema()
    }

    /// `None` for the host.
    pub fn accept_check_runner(&self) -> Option<&Runner> {
        let on_host = self.settings.automation.accept_check_runner == Some(CheckRunner::Host);
        self.runner().filter(|_| !on_host)
    }

    pub fn pre_accept_timeout(&self) -> Duration {
        self.settings.automation.pre_accept.timeout.into()
    }

    pub fn maintained(&self) -> &[MaintainedGroup] {
        &self.settings.automation.maintain
    }

    pub fn protected(&self) -> &[Pattern] {
        &self.settings.permissions.protected
    }

    pub fn queue_batch(&self) -> usize {
        self.settings.queue.batch.into()
    }

    pub fn pushes(&self) -> bool {
        self.settings.git.push
    }

    /// `None` if a dashboard is not to pull.
    pub fn pull_interval(&self) -> Option<Duration> {
        let seconds = usize::from(self.settings.git.pull_interval) as u64;
        (seconds > 0).then(|| Duration::from_secs(seconds))
    }

    pub fn remote_timeout(&self) -> Duration {
        self.settings.git.remote_timeout.into()
    }

    pub fn forge_kind(&self) -> Option<ForgeKind> {
        self.settings.forge.kind
    }

    pub fn forge_url(&self) -> Option<&str> {
        self.settings.forge.url.as_deref()
    }

    pub fn protect_new(&self) -> bool {
        self.settings.permissions.protect_new
    }

    pub fn post_turn(&self) -> Option<&str> {
        self.settings.checks.post_turn.as_deref()
    }

    pub fn runs_evidence(&self) -> bool {
        self.settings.evidence.run
    }

    /// `None` if each language's conventions say which files are tests.
    pub fn evidence_tests(&self) -> Option<&[Pattern]> {
        Some(&self.settings.evidence.tests[..]).filter(|patterns| !patterns.is_empty())
    }

    /// `None` also while `[evidence] run` is off.
    pub fn coverage_file(&self) -> Option<RepoPath> {
        let path = self.settings.evidence.coverage.as_deref();
        let path = path.filter(|_| self.runs_evidence())?;
        Some(path.trim_start_matches("./").into())
    }

    /// As written: it may be relative to the main checkout.
    pub fn worktrees_dir(&self) -> Option<&Utf8Path> {
        self.settings.worktrees.dir.as_deref().map(Utf8Path::new)
    }

    /// Paths or patterns below the main checkout.
    pub fn copy(&self) -> &[String] {
        &self.settings.worktrees.copy
    }

    pub fn setup(&self) -> Option<&str> {
        self.settings.worktrees.setup.as_deref()
    }

    pub fn setup_timeout(&self) -> Duration {
        self.settings.worktrees.setup_timeout.into()
    }

    pub fn agent_name(&self) -> Option<AgentName> {
        self.settings.agent.name
    }

    pub fn agent_command(&self) -> &[String] {
        &self.settings.agent.command
    }

    pub fn review_agent(&self) -> Option<AgentName> {
        self.settings.review.agent
    }

    /// The program that `agent` runs in a turn or for a question. It is empty if there is none.
    pub fn turn_command(&self, agent: AgentName) -> &[String] {
        command_for(agent, self.agent_name(), self.agent_command())
    }

    /// The program that `agent` runs for a review. It is empty if there is none.
    pub fn review_command(&self, agent: AgentName) -> &[String] {
        match command_for(agent, self.review_agent(), &self.settings.review.command) {
            [] => self.turn_command(agent),
            own => own,
        }
    }

    pub fn check_attempts(&self) -> usize {
        self.settings.agent.check_attempts.into()
    }

    /// `None` for no limit.
    pub fn max_parallel(&self) -> Option<usize> {
        self.settings.agent.max_parallel.map(Into::into)
    }

    pub fn notify_command(&self) -> Option<&str> {
        self.settings.notify.command.as_deref()
    }

    pub fn rate_limit_wait(&self) -> Duration {
        Duration::from_secs(usize::from(self.settings.agent.rate_limit_wait) as u64)
    }

    pub fn agent_timeout(&self) -> Duration {
        self.settings.agent.timeout.into()
    }

    /// `None` for the host.
    pub fn runner(&self) -> Option<&Runner> {
        self.runner.as_ref()
    }
}

/// `command`, unless its table has `named` another agent to run it. An ACP program and a custom one
/// do not understand each other's input.
fn command_for(agent: AgentName, named: Option<AgentName>, command: &[String]) -> &[String] {
    match named {
        Some(named) if named.needs_command() && named != agent => &[],
        _ => command,
    }
}
