//! `lazy raised`

use lazy_core::internal::frontend::text::visible_line;
use lazy_core::internal::frontend::{Raised, RaisedId, Ruling, json};
use lazy_core::{ItemDecision, TaskCode};

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

/// List or decide the questions and follow-ups that agents have raised
///
/// An open blocking item blocks accept. Your decision is sent to the agent with its next turn, like
/// a comment.
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    decide: Option<Decide>,
    /// The task [default: the one whose worktree this is, else every open task, and every ended one with an open follow-up]
    task: Option<TaskCode>,
    /// Print the items as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Decide {
    /// Answer an item with TEXT
    Respond(Item),
    /// Note that you have seen an item
    Acknowledge(Item),
    /// Dismiss an item as not worth doing
    Dismiss(Item),
    /// Create a task from an item, with TEXT as its goal if given
    Promote(Item),
}

#[derive(Debug, clap::Args)]
struct Item {
    /// The task's code, optional inside its worktree; the item's id, such as r1; and
    /// what to tell the agent
    #[arg(value_name = "[TASK] ID [TEXT]", required = true, num_args = 1..=3, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (decision, done, item) = match args.decide {
        None => return list(ui, &session, args.task, args.json),
        Some(Decide::Respond(item)) => (ItemDecision::Respond, "Responded to", item),
        Some(Decide::Acknowledge(item)) => (ItemDecision::Acknowledge, "Acknowledged", item),
        Some(Decide::Dismiss(item)) => (ItemDecision::Dismiss, "Dismissed", item),
        Some(Decide::Promote(item)) => (ItemDecision::Promote, "Promoted", item),
    };
    let (task, rest) = session.leading_task(&item.words)?;
    let [id, text @ ..] = rest else {
        return Err(Failure::Usage(format!(
            "Give the item's id too. `lazy raised {task}` lists them."
        )));
    };
    let text = text.join(" ");
    let promoted =
        session
            .project
            .reviews()
            .decide_item(&session.actor, &task, id, decision, Some(&text))?;
    let id = RaisedId::parse(id).map_or_else(|| id.clone(), |id| id.to_string());
    ui.say(match promoted {
        Some(new) => format!("{done} {id} to task {new}."),
        None => format!("{done} {id}."),
    })
}

fn list(ui: &Ui, session: &Session, task: Option<TaskCode>, as_json: bool) -> Outcome {
    let project = &session.project;
    let tasks = match session.task_to_read(&TaskArg { task }) {
        Ok(code) => vec![project.tasks().task(&code)?],
        Err(Failure::Usage(_)) => project.tasks().tasks_with_raised_items()?,
        Err(failure) => return Err(failure),
    };
    if as_json {
        return ui.json(&json::raised(&tasks));
    }
    let items: Vec<_> = tasks
        .iter()
        .flat_map(|task| task.raised.iter().map(|item| (&task.code, item)))
        .collect();
    if items.is_empty() {
        ui.tell("Nothing has been raised.");
        return Ok(());
    }
    ui.say(
        items
            .iter()
            .map(|(task, item)| describe(task, item))
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

fn describe(task: &TaskCode, raised: &Raised) -> String {
    let item = &raised.item;
    let blocking = if item.blocking { ", blocking" } else { "" };
    let head = format!(
        "{task} {} ({}{blocking}): {}",
        raised.id,
        raised.status(),
        visible_line(&item.title)
    );
    let mut body: Vec<String> = item.body().cloned().collect();
    body.extend(item.options.iter().map(|option| format!("- {option}")));
    body.extend(item.proposal());
    if let Some(decision) = &raised.decision {
        body.extend(
            decision
                .text
                .iter()
                .map(|text| format!("{}: {text}", decision.by)),
        );
        if let Ruling::Promoted(new) = &decision.ruling {
            body.push(format!("It is now task {new}."));
        }
    }
    format!("{head}\n{}", textwrap::indent(&body.join("\n"), "    "))
        .trim_end()
        .into()
}
