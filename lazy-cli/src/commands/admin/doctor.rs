//! `lazy doctor`

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use lazy_cli::adapters::agents;
use lazy_cli::adapters::container::Engine;
use lazy_cli::adapters::git::installation;
use lazy_core::internal::frontend::{AgentName, Runner, Settings, text};
use lazy_core::{Config, Project};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::styled::{BOLD, GREEN, RED, YELLOW, line};

/// Check git, the repository, lazy.toml, the agents and the runner, and suggest fixes
///
/// Exits with 1 if there is a fault that stops something from working; warnings do not affect the
/// exit status. The agent is run only to ask for its version.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// The state of git, the repository, `lazy.toml`, the agents and the runner.
#[derive(Serialize, JsonSchema)]
pub struct Diagnosis {
    /// Whether no check has the status `fault`.
    ok: bool,
    /// What was checked.
    checks: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Fault,
}

/// The result of one check.
#[derive(Serialize, JsonSchema)]
struct Finding {
    /// What was checked, such as `git` or `config`.
    name: &'static str,
    /// A `fault` stops something from working. A `warning` does not.
    status: Status,
    /// What was found, and how to fix it.
    message: String,
}

impl Status {
    fn of(self, name: &'static str, message: impl ToString) -> Finding {
        Finding {
            name,
            status: self,
            message: message.to_string(),
        }
    }
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let findings = examine();
    let healthy = findings.iter().all(|found| found.status != Status::Fault);
    match args.json {
        true => ui.json(&Diagnosis {
            ok: healthy,
            checks: findings,
        })?,
        false => ui.page(|page| {
            for found in &findings {
                let status = match found.status {
                    Status::Ok => line("ok", GREEN),
                    Status::Warning => line("warning", YELLOW),
                    Status::Fault => line("fault", RED),
                };
                let label = status.pad(9).add(found.name, BOLD).pad(21);
                page.item(label, |page| page.message(&found.message));
            }
        })?,
    }
    healthy.then_some(()).ok_or(Failure::Reported)
}

fn examine() -> Vec<Finding> {
    let mut findings = Vec::new();
    let settings = match installation::version() {
        Ok((major, minor)) => {
            findings.push(Status::Ok.of("git", format!("This is git {major}.{minor}.")));
            findings.push(match installation::identity(Utf8Path::new(".")) {
                Ok(()) => Status::Ok.of(
                    "identity",
                    "git has a name and email address to commit with.",
                ),
                Err(error) => Status::Fault.of("identity", error),
            });
            let (finding, settings) = repository();
            findings.push(finding);
            settings
        }
        Err(error) => {
            findings.push(Status::Fault.of("git", error));
            None
        }
    };
    match settings {
        None => findings.push(agent(&Config::default())),
        // The file's settings are unknown, so skip the checks that need them.
        Some((
            _,
            Settings {
                problems: Some(problems),
                source,
                ..
            },
        )) => {
            findings.extend(source.map(|source| Status::Warning.of("config", source)));
            findings.push(Status::Fault.of("config", problems));
        }
        Some((project, settings)) => {
            findings.extend(config(&settings));
            let script = missing_script(&project, &settings.config);
            findings.push(script.unwrap_or_else(|| agent(&settings.config)));
            findings.extend(runner(&settings.config));
        }
    }
    findings
}

/// The repository and its store, with its settings if those could be read.
fn repository() -> (Finding, Option<(Project, Settings)>) {
    let read = |project: Project| {
        Ok((
            project.list()?.len(),
            project.tasks().settings(None)?,
            project,
        ))
    };
    match lazy_cli::open(".").and_then(read) {
        Ok((open, settings, project)) => {
            let message = format!(
                "lazy's store is readable and has {}.",
                text::count(open, "open task")
            );
            (
                Status::Ok.of("repository", message),
                Some((project, settings)),
            )
        }
        Err(error) if error.code() == "not-a-repository" => {
            (Status::Warning.of("repository", error), None)
        }
        Err(error) => (Status::Fault.of("repository", error), None),
    }
}

fn config(settings: &Settings) -> Vec<Finding> {
    let notes = settings.notes().into_iter();
    let mut findings: Vec<_> = notes
        .map(|note| Status::Warning.of("config", note))
        .collect();
    if findings.is_empty() {
        findings.push(Status::Ok.of("config", "The settings have no problems."));
    }
    findings.push(match settings.config.accept_check() {
        Some(command) => Status::Ok.of("check", format!("Accept runs `{command}`.")),
        None => Status::Warning.of(
            "check",
            "No check is set, so accept will merge work even if it does not build. Set \
             `accept_check` under `[automation]` in lazy.toml, which `lazy init` writes.",
        ),
    });
    findings
}

fn agent(config: &Config) -> Finding {
    let (status, message) = match (config.runner(), config.agent_name()) {
        (Some(Runner { image, .. }), _) => (
            Status::Ok,
            format!("The agent must be in the image `{image}`."),
        ),
        (None, Some(name)) if name.needs_command() => match config.agent_command() {
            // A relative path is resolved from each task's worktree.
            [program, ..] if !program.contains('/') || program.starts_with('/') => {
                required(program, "Install it, or change `command` under `[agent]`.")
            }
            command => (
                Status::Ok,
                format!("Turns run `{}` in the task's worktree.", command.join(" ")),
            ),
        },
        (None, Some(name)) => {
            let fix = "Install it, or change `name` under `[agent]`.";
            with_version(name, required(agents::program(name), fix))
        }
        (None, None) => match &agents::installed().collect::<Vec<_>>()[..] {
            [] => (
                Status::Warning,
                "None of `claude`, `codex`, `gemini` and `opencode` is on PATH, and `lazy start` needs an \
                     agent. Install one, or name another under `[agent]`. Reviewing \
                     and accepting work without an agent."
                    .into(),
            ),
            found @ [first, ..] => {
                let found = text::list(found, found.len());
                let message = format!("On PATH: {found}. Turns run `{first}`.");
                with_version(*first, (Status::Ok, message))
            }
        },
    };
    status.of("agent", message)
}

/// Adds the agent's version to a finding, or replaces it if that version is too old.
fn with_version(agent: AgentName, (status, message): (Status, String)) -> (Status, String) {
    match agents::version::check(agent) {
        Ok(Some(version)) => (status, format!("{message} Its version is {version}.")),
        Ok(None) => (status, message),
        Err(error) => (Status::Fault, error.message),
    }
}

/// Returns a warning if a custom agent's command has a relative path to a file that worktrees will
/// not have.
fn missing_script(project: &Project, config: &Config) -> Option<Finding> {
    let is_custom = config.agent_name().is_some_and(AgentName::needs_command);
    let (command, main) = (config.agent_command(), project.tasks().config_home().ok()??);
    let program = command.first().filter(|_| is_custom)?;
    // An option's value may be a file that the agent is to write.
    let arguments = command.windows(2).filter(|pair| !pair[0].starts_with("--"));
    let scripts = arguments
        .map(|pair| &pair[1])
        .filter(|word| main.join(word).is_file());
    let is_missing = |word: &&String| {
        let path: Utf8PathBuf = Utf8Path::new(word)
            .components()
            .filter(|part| *part != Utf8Component::CurDir)
            .collect();
        let is_inside = path.is_relative() && !path.starts_with("..");
        is_inside
            && project
                .tasks()
                .worktrees_get(&path.as_str().into(), config)
                .is_ok_and(|gets| !gets)
    };
    let mut paths = program
        .contains('/')
        .then_some(program)
        .into_iter()
        .chain(scripts);
    let script = paths.find(is_missing)?;
    let (status, unless) = match config.setup() {
        Some(_) => (Status::Warning, ", unless `setup` creates it"),
        None => (Status::Fault, ""),
    };
    Some(status.of("agent", format!(
        "The agent runs in a task's worktree, which will have no `{script}`{unless}. Commit it on \
         the default branch, add it to `copy` under `[worktrees]`, or give its absolute path."
    )))
}

fn runner(config: &Config) -> Vec<Finding> {
    let Some(runner @ Runner { engine, image, .. }) = config.runner() else {
        return vec![Status::Ok.of("runner", "Agents run on this host, with your permissions.")];
    };
    let (status, message) = required(engine, "Install it, or change `type` under `[runner]`.");
    let image = matches!(status, Status::Ok).then(|| match Engine::with_image(runner.into()) {
        Ok(_) => Status::Ok.of("image", format!("Containers use the image `{image}`.")),
        Err(error) => Status::Fault.of("image", error.message),
    });
    let mut findings = vec![status.of("runner", message)];
    findings.extend(image);
    if !cfg!(target_os = "linux") {
        let message = "Agents in containers are supported on Linux hosts only.";
        findings.push(Status::Warning.of("runner", message));
    }
    if config.accept_check().is_some() && config.accept_check_runner().is_none() {
        findings.push(Status::Warning.of(
            "runner",
            "The accept check runs on this host, outside the container, on files that an agent \
             wrote. To run it in the container too, remove `accept_check_runner = \"host\"`.",
        ));
    }
    findings
}

/// The location of `program`, or the `fix` if it is missing.
fn required(program: &str, fix: &str) -> (Status, String) {
    match which::which(program) {
        Ok(path) => (Status::Ok, format!("`{program}` is {}.", path.display())),
        Err(_) => (Status::Fault, format!("`{program}` was not found. {fix}")),
    }
}
