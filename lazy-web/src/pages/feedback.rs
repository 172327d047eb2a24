//! Comments on a task, and sending them to its agent.

use lazy_core::Status;
use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Outline, PlacedComment, Review, Task};
use maud::{Markup, html};
use serde::Deserialize;

use crate::actions::{Acted, Done, Nothing};
use crate::comments::thread;
use crate::visit::Visit;

/// Every comment, and a field for one more.
pub fn comments(
    visit: &Visit,
    Review {
        outline, comments, ..
    }: &Review,
) -> Markup {
    let (task, acts) = (&outline.task, visit.can_act(&outline.task));
    let comments = Vec::from_iter(comments.iter().filter(|placed| !placed.opens_round()));
    html! {
        @if acts || !comments.is_empty() {
            section #comments .card.divided {
                h2 { "Comments" }
                @for placed in comments { (thread(visit, outline, placed)) }
                @if acts {
                    form.stack data-post=(visit.urls.at(&task.code, "comment")) {
                        (field("Comment on the task"))
                        div.buttons {
                            button.button type="submit" { "Comment" }
                            @if outline.range.is_some() {
                                button #ask .button type="submit" data-post=(visit.urls.at(&task.code, "ask"))
                                    title="The agent answers here at once, and changes nothing" { "Ask" }
                            }
                            span.muted { (when_delivered(task)) }
                        }
                    }
                }
            }
        }
    }
}

fn field(label: &str) -> Markup {
    html! { textarea #write name="body" data-draft="task" aria-label=(label) placeholder=(label) {} }
}

fn when_delivered(task: &Task) -> &'static str {
    match task.status() {
        Status::Working => "The comment is queued for the agent's next turn.",
        _ if task.is_run_by_hand() => {
            "This agent is run by hand: feedback is queued for it, until it calls lazy_show."
        }
        _ => "The comment is queued until you send it.",
    }
}

/// What is queued for the agent, and the buttons that start and stop its turn.
pub fn sender(visit: &Visit, outline: &Outline, comments: &[PlacedComment]) -> Markup {
    let task = &outline.task;
    let at = |route| visit.urls.at(&task.code, route);
    let queued = task.queued_comments().filter_map(|queued| {
        comments
            .iter()
            .find(|placed| placed.comment.id == queued.id)
    });
    let (working, decisions) = (
        task.status() == Status::Working,
        task.queued_decisions().count(),
    );
    html! {
        section #feedback .card.divided {
            h2 { "Feedback for the agent" }
            @for placed in queued { (thread(visit, outline, placed)) }
            @if decisions > 0 { p.muted { "Queued: " (count(decisions, "decision")) " on what the agent raised." } }
            @if !working && task.checks.last_faults_code() { p.muted { "The agent is given the output of the failed check. You need not write a comment." } }
            form.stack data-post=(at("comment")) {
                (field("What the agent should do next"))
                div.buttons {
                    @if working || task.is_run_by_hand() {
                        button.button.primary type="submit" { "Queue" }
                        @if working { button #stop .button.danger type="button" data-post=(at("stop")) { "Stop the turn" } }
                        @else { button #send .button type="submit" data-post=(at("send")) { "Start an agent with it" } }
                        span.muted { (when_delivered(task)) }
                    } @else {
                        button #send .button.primary type="submit" data-post=(at("send")) {
                            @if task.turns.is_empty() { "Start" } @else { "Send feedback" }
                        }
                        span.muted { "This starts turn " (task.turns.len() + 1) ", with all queued feedback." }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Feedback {
    body: Option<String>,
}

pub fn send(visit: &Visit, Outline { task, .. }: Outline, Feedback { body }: Feedback) -> Acted {
    let started = visit.project.agents().unblock(
        &visit.actor,
        &task.code,
        body.as_deref(),
        &visit.watch(),
    )?;
    let message = format!("Started turn {} of {}.", started.turn(), task.code);
    Ok(Done {
        // The first start is no decision, and its page shows the agent at work.
        go: (!task.turns.is_empty())
            .then(|| super::inbox::next_waiting(visit, &task.code))
            .flatten(),
        ..Done::noting(message, started.notes())
    })
}

pub fn stop(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    visit.project.agents().stop(&visit.actor, &task.code)?;
    Ok(Done::saying("The agent is stopped."))
}
