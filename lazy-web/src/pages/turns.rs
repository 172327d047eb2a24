//! The Turns tab: what goes to the agent next, what it is doing, and all that has happened.

use lazy_core::Status;
use lazy_core::internal::frontend::Outline;
use maud::html;

use super::{Drawn, feedback, history};
use crate::markdown::Context;
use crate::visit::Visit;

pub fn body(visit: &Visit, outline: &Outline) -> Drawn {
    let task = &outline.task;
    let (records, comments) = (
        visit.project.tasks().history(&task.code)?,
        visit.project.reviews().place_comments(outline)?,
    );
    let working = task.status() == Status::Working;
    Ok(html! {
        h1 { "Turns" }
        @if visit.can_act(task) { (feedback::sender(visit, outline, &comments)) }
        @if task.turns.iter().any(|turn| !turn.by_hand) {
            // A new id creates a new element, which opens when a turn starts.
            details.card id={ "log-of-turn-" (task.turns.len()) } open[working] {
                summary.running[working] { "The agent's log" }
                pre #log .output data-keep tabindex="0" {}
            }
        }
        (history::cards(&Context::plain(&visit.urls, outline), &records))
    })
}
