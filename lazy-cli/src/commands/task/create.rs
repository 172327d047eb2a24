//! `lazy create`

use camino::Utf8PathBuf;
use lazy_core::internal::frontend::{
    AgentName, MAX_TEXT_BYTES, Reviewer, TextError, json, required_text, text,
};
use lazy_core::{NewTask, TaskCode};

use crate::session::Session;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::input::read_up_to;

/// Create a task
///
/// The task stays in the backlog until `lazy start` runs an agent on it, or `lazy path` gives it a
/// worktree to work in by hand.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task's goal, in one line. It becomes the subject of the merge commit
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: String,
    /// The task's name [default: made from the goal]
    #[arg(long)]
    code: Option<TaskCode>,
    /// Instructions for the agent, beyond the goal
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Read the instructions from a file, or from stdin with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "prompt")]
    prompt_file: Option<Utf8PathBuf>,
    /// The task or branch to merge into [default: the default branch]
    #[arg(long, value_name = "TASK|BRANCH")]
    parent: Option<String>,
    /// The agent to run: claude, codex, gemini or custom [default: as in lazy.toml]
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// The model for the agent to use
    #[arg(long)]
    model: Option<String>,
    /// Who reviews the task. An agent can accept it only if this is `agent`
    #[arg(long, value_parser = ["human", "agent"], ignore_case = true, default_value = "human")]
    reviewer: String,
    /// Print the task as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let Session { project, actor, .. } = &Session::open(ui)?;
    let prompt = args
        .prompt_file
        .as_ref()
        .map(read_prompt)
        .transpose()?
        .or(args.prompt);
    let reviewer = if args.reviewer.eq_ignore_ascii_case("agent") {
        Reviewer::Agent
    } else {
        Reviewer::Human
    };
    let new = NewTask::new(args.goal).with_reviewer(reviewer);
    let new = args.code.into_iter().fold(new, NewTask::with_code);
    let new = prompt.into_iter().fold(new, NewTask::with_prompt);
    let new = args.parent.into_iter().fold(new, NewTask::with_parent);
    let new = args.agent.into_iter().fold(new, NewTask::with_agent);
    let new = args.model.into_iter().fold(new, NewTask::with_model);
    let task = project.tasks().task(&project.tasks().create(actor, new)?)?;
    if args.json {
        return ui.json(&json::task(&task));
    }
    let code = &task.code;
    ui.say(format!("Created task {code}, to land on {}.", task.target))?;
    ui.tell(format!("Run an agent on it with `lazy start {code}`, or work in it with `cd \"$(lazy path {code})\"`."));
    Ok(())
}

fn read_prompt(path: &Utf8PathBuf) -> Outcome<String> {
    // UTF-16 takes up to twice the bytes of the text that it holds.
    let bytes =
        read_up_to(path, 2 * MAX_TEXT_BYTES as u64 + 2)?.ok_or(TextError::TooLong("prompt"))?;
    // UTF-16 without a byte-order mark is valid UTF-8 that is full of NULs.
    let decoded = text::decode(&bytes).filter(|text| !text.contains('\0'));
    let prompt = decoded.ok_or_else(|| {
        Failure::Error(
            "not-text",
            format!("{path} is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8."),
        )
    })?;
    // An empty file usually means a failed export, and the agent would start without its
    // instructions.
    Ok(required_text("prompt file", &prompt)?)
}
