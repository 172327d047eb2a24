//! `lazy review`

use std::io::{self, IsTerminal};

use lazy_core::internal::frontend::{Action, AgentName, json};
use lazy_core::{ReviewOptions, TaskCode};

use super::ask::require_done;
use crate::session::{Session, TaskArg};
use crate::tui;
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui, opinion, talk};

/// Review tasks in the terminal, or have an agent give a second opinion
///
/// In the terminal you read, comment, sign off and accept. Press ? to list the keys. Colours follow
/// the terminal's background. If the terminal does not report its background, set LAZY_THEME=dark or
/// LAZY_THEME=light.
///
/// With any option, an agent reviews the task instead, in a throwaway checkout. Its comments are
/// suggested: they reach nobody until you keep them with `lazy comments --keep`. `lazy stop` stops it.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The task to open [default: the one whose worktree this is, else the inbox]
    task: Option<TaskCode>,
    /// The agent that is to review it [default: `agent` under [review], else the task's own]
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// The model that the agent is to use
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Review the whole change, and not only what changed since this agent's last review
    #[arg(long)]
    full: bool,
    /// Wait for the agent, and print its comments
    #[arg(long)]
    wait: bool,
    /// Print the agent's review as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    session.actor.may(Action::Decide, None)?;
    if args.agent.is_some() || args.model.is_some() || args.full || args.wait || args.json {
        return second_opinion(ui, &session, args);
    }
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        let message = "`lazy review` needs a terminal, but stdin or stdout is not one. `lazy show` and `lazy diff` work anywhere.";
        return Err(Failure::Error("no-terminal", message.into()));
    }
    let task = match args.task {
        Some(code) => Some(code),
        None => session.project.tasks().task_here()?,
    };
    tui::run(ui, session, task)
}

fn second_opinion(ui: &Ui, session: &Session, args: Args) -> Outcome {
    let code = session.task(&TaskArg { task: args.task })?;
    let (agents, reviews) = (session.project.agents(), session.project.reviews());
    let options = ReviewOptions {
        agent: args.agent.map(|agent| agent.to_string()),
        model: args.model,
        full: args.full,
    };
    let mut review = agents.request_review(&session.actor, &code, &options)?;
    if let Some(started) = review.as_ref().filter(|_| args.wait) {
        let meter = Meter::new();
        let followed = meter.during(|watch| agents.follow(started, watch));
        if followed.is_err() && meter.is_cancelled() {
            let message =
                format!("Interrupted. The review goes on, and `lazy stop {code}` stops it.");
            return Err(Failure::Error("interrupted", message));
        }
        let ended = followed?;
        require_done(&ended)?;
        review = Some(ended);
    }
    let outline = reviews.outline(&code)?;
    let made = review.as_ref().map(|it| it.comments()).unwrap_or_default();
    let mut comments = reviews.place_comments(&outline)?;
    comments.retain(|placed| made.contains(&placed.comment.id.to_string()));
    match review {
        review if args.json => ui.json(&json::ReviewResult {
            review: review.as_ref().map(json::consultation),
            comments: json::comments(&comments).comments,
        }),
        None if outline.change.is_empty() => {
            ui.say(format!("Task {code} has no committed change to review."))
        }
        None => ui.say(format!(
            "Nothing in task {code} has changed since that agent's last review. With --full it reviews all of the change again."
        )),
        Some(review) if review.is_running() => ui.say(format!(
            "{}. `lazy show {code}` shows its comments, and `lazy stop {code}` stops it.",
            review.summary()
        )),
        Some(review) => ui.page(|page| {
            opinion::review(page, &outline, &review);
            talk::comments(page, &outline, &comments);
            opinion::how_to_keep(page, &outline.task);
        }),
    }
}
