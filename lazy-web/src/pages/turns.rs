//! The Turns tab: what goes to the agent next, what it is doing, and all that has happened.

use lazy_core::Status;
use lazy_core::internal::frontend::Outline;
use maud::html;

use super::{Drawn, feedback, history, so_far};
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
        @if working { (so_far::cards(visit, task)) }
        @if visit.can_act(task) { (feedback::sender(visit, outline, &comments)) }
        @if !working && task.turns.iter().any(|turn| !turn.by_hand) {
            details #past-log .card { summary { "The agent's log" } (so_far::log()) }
        }
        (history::cards(&Context::plain(&visit.urls, outline), &records))
    })
}
