//! `lazy artifact`

use std::fs;
use std::io::{self, IsTerminal};

use camino::Utf8PathBuf;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{ArtifactError, MAX_ARTIFACT_BYTES, json, text};

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::input::read_up_to;

/// Add, list, get or remove the files attached to a task
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, clap::Subcommand)]
enum Verb {
    /// Attach a file, replacing any artifact of the same name
    #[command(allow_missing_positional = true)]
    Add {
        #[command(flatten)]
        task: TaskArg,
        /// The file, or `-` for stdin
        file: Utf8PathBuf,
        /// The name to attach it under [default: the file's name]
        #[arg(long, required_if_eq("file", "-"))]
        name: Option<String>,
    },
    /// List the attached files
    List {
        #[command(flatten)]
        task: TaskArg,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Write an attached file to stdout
    #[command(allow_missing_positional = true)]
    Get {
        #[command(flatten)]
        task: TaskArg,
        /// The artifact's name
        name: String,
        /// Write it to this file instead
        #[arg(long, short, value_name = "FILE")]
        output: Option<Utf8PathBuf>,
        /// Print its description, and its content if that is text, as JSON
        #[arg(long, conflicts_with = "output")]
        json: bool,
    },
    /// Remove an attached file. Reports that show it keep their own copy
    #[command(allow_missing_positional = true)]
    Rm {
        #[command(flatten)]
        task: TaskArg,
        /// The artifact's name
        name: String,
    },
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let Session { project, actor, .. } = &session;
    match args.verb {
        Verb::Add { task, file, name } => {
            let code = session.task(&task)?;
            let bytes = read_up_to(&file, MAX_ARTIFACT_BYTES)?
                .ok_or_else(|| ArtifactError::TooLarge(file.to_string()))?;
            let name = name.as_deref().or(file.file_name()).unwrap_or_default();
            let artifact = project.tasks().attach(actor, &code, name, &bytes)?;
            ui.say(format!(
                "Attached {} ({}).",
                artifact.name,
                text::size(artifact.size)
            ))
        }
        Verb::List { task, json } => list(ui, &session, &session.task_to_read(&task)?, json),
        Verb::Get {
            task,
            name,
            output,
            json,
        } => {
            let (artifact, bytes) = project
                .tasks()
                .artifact(&session.task_to_read(&task)?, &name)?;
            match (output, str::from_utf8(&bytes)) {
                (Some(path), _) => {
                    fs::write(&path, &bytes).map_err(|error| Failure::file("write", path, &error))
                }
                (None, content) if json => ui.json(&json::ArtifactContent {
                    artifact: json::artifact(&artifact),
                    content: content.ok().map(Into::into),
                }),
                (None, _) if !io::stdout().is_terminal() => ui.bytes(&bytes),
                (None, Ok(content)) => ui.say(content.trim_end()),
                (None, Err(_)) => Err(Failure::Usage(format!(
                    "{name} is not text. Write it to a file with --output FILE."
                ))),
            }
        }
        Verb::Rm { task, name } => {
            project
                .tasks()
                .detach(actor, &session.task(&task)?, &name)?;
            ui.say(format!("Removed {name}."))
        }
    }
}

fn list(ui: &Ui, session: &Session, code: &TaskCode, as_json: bool) -> Outcome {
    let task = session.project.tasks().task(code)?;
    if as_json {
        return ui.json(&json::artifacts(&task));
    }
    let artifacts = task.artifacts;
    if artifacts.is_empty() {
        ui.tell(format!("Task {code} has no artifacts."));
    }
    artifacts.values().try_for_each(|artifact| {
        ui.say(format!(
            "{:>9}  {}",
            text::size(artifact.size),
            artifact.name
        ))
    })
}
