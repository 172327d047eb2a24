//! The queue on the pages: a task's place in it, the running check, and a refusal.

use axum::Json;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{InQueue, Outline, QueueProgress, Remedy};
use lazy_core::{QueueMessage, QueueResult, TaskCode};
use maud::{Markup, html};

use crate::actions::{Acted, Done, Nothing};
use crate::error::WebError;
use crate::visit::Visit;
use crate::{remedies, words};

/// Pages ask for this while they show the queue, so it also replaces a worker that has died.
pub async fn poll(visit: Visit) -> Result<Json<QueueProgress>, WebError> {
    let read = |visit: &Visit| {
        visit.project.queue().resume()?;
        Ok(Json(visit.project.queue().progress()))
    };
    visit.run(read).await
}

pub fn cancel(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    visit.project.queue().cancel(&visit.actor, &task.code)?;
    Ok(Done::saying(format!(
        "Took {} out of the queue.",
        task.code
    )))
}

pub fn send_refusal(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let started = (visit.project.queue()).send_refusal(&visit.actor, &task.code, &visit.watch())?;
    let message = format!("Sent the refusal, and started turn {}.", started.turn());
    Ok(Done {
        go: super::inbox::next_waiting(visit, &task.code),
        ..Done::noting(message, started.notes())
    })
}

/// What the queue has to say about a task, if anything.
pub fn card(visit: &Visit, outline: &Outline) -> Markup {
    html! {
        @if let Some(entry) = outline.in_queue() {
            section #queue .card.marked.accent {
                h2 { "In the queue" span.aside { code { (entry.request.head.short()) } " into " code { (outline.task.target) } } }
                (entry_line(visit, &outline.task.code, entry))
                (progress(visit))
            }
        } @else if let Some(result) = outline.queue_refusal() {
            (refusal(visit, outline, result))
        } @else if !outline.task.queue.landing_notes().is_empty() {
            section #landing-notes .card { h2 { "Notes from the landing" } (notes(outline.task.queue.landing_notes())) }
        }
    }
}

fn refusal(visit: &Visit, outline: &Outline, result: &QueueResult) -> Markup {
    let task = &outline.task;
    let explain = |blocker: &QueueMessage| {
        let mut explanation = blocker.explain();
        // The card's own button sends the whole refusal.
        let sends = |remedy| {
            matches!(
                remedy,
                Remedy::SendBack | Remedy::TellAgent | Remedy::ContinueTurn
            )
        };
        (explanation.offers).retain(|offer| !(result.is_for_agent() && sends(offer.remedy)));
        remedies::explain_in(visit, Some(outline), &explanation)
    };
    html! {
        section #refusal .card.marked.bad {
            div.titled {
                h2 { "The queue did not land this task" }
                @if visit.can_act(task) && result.is_for_agent() {
                    button #send-refusal .button.primary type="button" data-post=(visit.urls.at(&task.code, "send-refusal")) { "Send to the agent" }
                }
            }
            @for blocker in result.blockers() { div data-refusal=(blocker.code()) { (explain(blocker)) } }
            (notes(result.notes()))
        }
    }
}

pub fn notes(notes: &[String]) -> Markup {
    html! { @for note in notes { p.message.muted { (words::with_code(note)) } } }
}

/// The entry's state, who queued it and when, and the button that cancels it.
pub fn entry_line(visit: &Visit, code: &TaskCode, entry: &InQueue) -> Markup {
    html! {
        div.queued {
            span.badge.accent[entry.is_checking()] { (entry.state()) }
            span.muted { "Queued by " (visible(&entry.by.to_string())) " · " (words::time(entry.since)) }
            @if !visit.is_viewer() {
                button.button.small type="button" data-post=(visit.urls.at(code, "cancel")) aria-label={ "Cancel: take " (code) " out of the queue" } { "Cancel" }
            }
        }
    }
}

/// The worker's step and its output. `queue.js` keeps them up to date.
pub fn progress(visit: &Visit) -> Markup {
    let QueueProgress { step, output } = visit.project.queue().progress();
    html! {
        div #queue-progress {
            h3.running hidden[step.is_empty()] { (step) }
            pre.output hidden[output.is_empty()] tabindex="0" { (output) }
        }
    }
}
