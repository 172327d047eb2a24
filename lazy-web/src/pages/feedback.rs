//! Comments on a task, and sending them to its agent.

use lazy_core::Status;
use lazy_core::internal::review::{Outline, PlacedComment, Review};
use lazy_core::internal::task::Task;
use lazy_core::internal::text::count;
use maud::{Markup, html};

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

/// Whether whoever worked on the task last was not started by lazy.
fn is_run_by_hand(task: &Task) -> bool {
    let linked = task.branch.as_ref().is_some_and(|branch| !branch.made);
    task.turns.last().map_or(linked, |turn| turn.by_hand)
}

fn when_delivered(task: &Task) -> &'static str {
    match task.status() {
        Status::Working => "It is queued for the agent's next turn.",
        _ if is_run_by_hand(task) => {
            "This agent is run by hand: feedback is queued for it, until it calls lazy_show."
        }
        _ => "It is queued until you send it.",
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
    let decisions = task.queued_decisions().count();
    html! {
        section #feedback .card.divided {
            h2 { "Feedback for the agent" }
            @for placed in queued { (thread(visit, outline, placed)) }
            @if decisions > 0 { p.muted { "Queued: " (count(decisions, "decision")) " on what the agent raised." } }
            form.stack data-post=(at("comment")) {
                (field("What the agent should do next"))
                div.buttons {
                    button.button.primary type="submit" { "Queue" }
                    span.muted { (when_delivered(task)) }
                }
            }
        }
    }
}
