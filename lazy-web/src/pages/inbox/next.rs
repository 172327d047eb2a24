//! The tasks that wait for the person, and the way to the next one.

use axum::Json;
use axum::extract::Query;
use axum::response::Redirect;
use lazy_core::internal::frontend::Waiting;
use lazy_core::{NextStep, TaskCode};
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::WebError;
use crate::urls::Tab;
use crate::visit::Visit;

/// Where to go after a decision on `left`. The script adds the tasks that were skipped.
pub fn next_task(visit: &Visit, left: &TaskCode) -> String {
    format!("{}/next?after={left}", visit.urls.base())
}

/// The same, if any task waits for the person.
pub fn next_waiting(visit: &Visit, left: &TaskCode) -> Option<String> {
    let waiting = visit.project.tasks().waiting(&visit.actor).ok()?;
    (waiting.iter().any(|it| it.task != *left)).then(|| next_task(visit, left))
}

/// The place on a task's pages where `step` is taken.
pub fn step_url(visit: &Visit, code: &TaskCode, step: NextStep) -> String {
    let (tab, part) = match step {
        NextStep::Resume | NextStep::SendFeedback | NextStep::ReplyOrClose => (Tab::Turns, ""),
        NextStep::SeeAlerts => (Tab::Summary, "#found"),
        NextStep::ResolveConflicts | NextStep::RunCheck | NextStep::Approve | NextStep::Accept => {
            (Tab::Accept, "")
        }
        _ => (Tab::Summary, ""),
    };
    format!("{}{part}", visit.urls.tab(code, tab))
}

/// For a task's header.
pub fn next_link(visit: &Visit, code: &TaskCode) -> Markup {
    html! {
        a #next .muted href=(next_task(visit, code)) title="The next task that needs you (>)" { "Next ›" }
    }
}

#[derive(Deserialize)]
pub struct Left {
    /// Codes, with commas between them.
    #[serde(default)]
    after: String,
}

/// If no task is next, this leads to the inbox, which says what is wrong if anything is.
pub async fn redirect(visit: Visit, Query(left): Query<Left>) -> Result<Redirect, WebError> {
    let next = move |visit: &Visit| {
        let left = Vec::from_iter(left.after.split(',').filter_map(|code| code.parse().ok()));
        let url = match visit.project.tasks().next(&visit.actor, &left) {
            Ok(Some(next)) => step_url(visit, next.code(), next.next_step()),
            _ => visit.urls.inbox(),
        };
        Ok(Redirect::to(&url))
    };
    visit.run(next).await
}

pub async fn waiting(visit: Visit) -> Result<Json<Vec<Waiting>>, WebError> {
    let read = |visit: &Visit| Ok(Json(visit.project.tasks().waiting(&visit.actor)?));
    visit.run(read).await
}
