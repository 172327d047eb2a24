//! `lazy create`

use camino::Utf8PathBuf;
use lazy_core::internal::frontend::{
    AgentName, MAX_TEXT_BYTES, Reviewer, TextError, json, required_text, text,
};
use lazy_core::{Checklist, ChecklistError, NewTask, TaskCode, Watch};

use crate::commands::agent::start::run_turns;
use crate::commands::several::Chosen;
use crate::session::Session;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::input::read_up_to;
use crate::ui::{Meter, Ui};

/// Create a task, or one for each item of a list
///
/// The task stays in the backlog until `lazy start` runs an agent on it, or `lazy path` gives it a
/// worktree to work in by hand.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task's goal, in one line. It becomes the subject of the merge commit
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present = "from"
    )]
    goal: Option<String>,
    /// Create a task for each top-level item of this Markdown list, or of stdin with `-`. An item's
    /// first line is its goal, and the indented lines below are its prompt. Ticked items are skipped
    #[arg(long, value_name = "FILE", conflicts_with_all = ["goal", "code"])]
    from: Option<Utf8PathBuf>,
    /// Start the agent at once
    #[arg(long)]
    start: bool,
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
    /// The agent to run: claude, codex, gemini, opencode, goose, copilot, cursor, acp or custom [default: as in lazy.toml]
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// The model for the agent to use
    #[arg(long)]
    model: Option<String>,
    /// Who reviews the task. An agent can accept it only if this is `agent`
    #[arg(long, value_parser = ["human", "agent"], ignore_case = true, default_value = "human")]
    reviewer: String,
    /// Print the task as JSON. With --from, print `tasks`
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    if [&args.from, &args.prompt_file].map(|it| it.as_ref().is_some_and(|it| it == "-"))
        == [true; 2]
    {
        let message =
            "Only one of --from and --prompt-file can read stdin. Name a file for the other.";
        return Err(Failure::Usage(message.into()));
    }
    let session = Session::open(ui)?;
    let Session { project, actor, .. } = &session;
    let list = args.from.as_ref().map(read_list).transpose()?;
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
    let new = NewTask::new(args.goal.unwrap_or_default()).with_reviewer(reviewer);
    let new = args.code.into_iter().fold(new, NewTask::with_code);
    let new = prompt.into_iter().fold(new, NewTask::with_prompt);
    let new = args.parent.into_iter().fold(new, NewTask::with_parent);
    let new = args.agent.into_iter().fold(new, NewTask::with_agent);
    let new = args.model.into_iter().fold(new, NewTask::with_model);
    let chosen = match &list {
        Some(list) => Chosen::several(project.tasks().create_from(actor, list, &new)?),
        None => Chosen::one(project.tasks().create(actor, new)?),
    };
    (list.iter().flat_map(Checklist::notes)).for_each(|note| ui.note(note));
    match args.json {
        true => print_json(ui, &session, &chosen, args.start),
        false => print(ui, &session, &chosen, args.start),
    }
}

fn print(ui: &Ui, session: &Session, chosen: &Chosen, start: bool) -> Outcome {
    let mut printed = Ok(());
    for code in &chosen.codes {
        let target = session.project.tasks().task(code)?.target;
        printed = printed.and(ui.say(format!("Created task {code}, to land on {target}.")));
    }
    match &chosen.codes[..] {
        [] => ui.tell("Every item is ticked, so no task was created."),
        _ if start => run_turns(ui, session, chosen, false, |code, watch| {
            session.project.agents().start(&session.actor, code, watch)
        })
        .map_err(still_created(chosen))?,
        [code] => ui.tell(format!("Run an agent on it with `lazy start {code}`, or work in it with `cd \"$(lazy path {code})\"`.")),
        _ => ui.tell("`lazy start --all` runs an agent on every task in the backlog."),
    }
    printed
}

/// The tasks are printed even if one does not start, since a script needs their codes.
fn print_json(ui: &Ui, session: &Session, chosen: &Chosen, start: bool) -> Outcome {
    let (project, mut outcome) = (&session.project, Ok(()));
    if start {
        let meter = Meter::new();
        outcome = Chosen::several(chosen.codes.clone()).each(ui, &meter, "started", |code| {
            let start = |watch: &Watch| project.agents().start(&session.actor, code, watch);
            let started = meter.during(start)?;
            let name = if chosen.is_several {
                format!("{code}: ")
            } else {
                String::new()
            };
            (started.notes().iter()).for_each(|note| ui.note(format!("{name}{note}")));
            Ok(())
        });
    }
    let tasks = (chosen.codes.iter()).map(|code| Ok(json::task(&project.tasks().task(code)?)));
    let tasks = tasks.collect::<Outcome<Vec<_>>>()?;
    match chosen.is_several {
        true => ui.json(&json::CreatedTasks { tasks })?,
        false => ui.json(&tasks[0])?,
    }
    outcome
}

/// Running the same command again would create a second task.
fn still_created(chosen: &Chosen) -> impl Fn(Failure) -> Failure {
    |failure| match failure {
        Failure::Error(kind, message) => {
            let code = &chosen.codes[0];
            let next = format!("The task was created, and `lazy start {code}` tries again.");
            Failure::Error(kind, format!("{message}\n{next}"))
        }
        failure => failure,
    }
}

fn read_list(path: &Utf8PathBuf) -> Outcome<Checklist> {
    let markdown = read_text(path)?.ok_or(ChecklistError::TooLong)?;
    Ok(Checklist::parse(&markdown)?)
}

fn read_prompt(path: &Utf8PathBuf) -> Outcome<String> {
    let prompt = read_text(path)?.ok_or(TextError::TooLong("prompt"))?;
    // An empty file usually means a failed export, and the agent would start without its
    // instructions.
    Ok(required_text("prompt file", &prompt)?)
}

/// `None` if the file is too long.
fn read_text(path: &Utf8PathBuf) -> Outcome<Option<String>> {
    // UTF-16 takes up to twice the bytes of the text that it holds.
    let Some(bytes) = read_up_to(path, 2 * MAX_TEXT_BYTES as u64 + 2)? else {
        return Ok(None);
    };
    // UTF-16 without a byte-order mark is valid UTF-8 that is full of NULs.
    let decoded = text::decode(&bytes).filter(|text| !text.contains('\0'));
    decoded.map(Some).ok_or_else(|| {
        Failure::Error(
            "not-text",
            format!("{path} is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8."),
        )
    })
}
