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

/// The page of the next task that waits for the person, if there is one.
pub fn next_waiting(visit: &Visit, left: Option<&TaskCode>) -> Option<String> {
    let next = visit.project.tasks().next(&visit.actor, left).ok()??;
    let tab = match next.next_step() {
        NextStep::Accept => Tab::Accept,
        _ => Tab::Summary,
    };
    Some(visit.urls.tab(next.code(), tab))
}

/// The same, else the inbox, which says what is wrong if anything is.
pub fn next_task(visit: &Visit, left: &TaskCode) -> String {
    next_waiting(visit, Some(left)).unwrap_or_else(|| visit.urls.inbox())
}

/// For a task's header.
pub fn next_link(visit: &Visit, code: &TaskCode) -> Markup {
    html! {
        a #next .muted href={ (visit.urls.base()) "/next?after=" (code) } title="The next task that needs you (>)" { "Next ›" }
    }
}

#[derive(Deserialize)]
pub struct Left {
    after: Option<TaskCode>,
}

pub async fn redirect(visit: Visit, Query(left): Query<Left>) -> Result<Redirect, WebError> {
    let next = move |visit: &Visit| {
        let next = next_waiting(visit, left.after.as_ref());
        Ok(Redirect::to(&next.unwrap_or_else(|| visit.urls.inbox())))
    };
    visit.run(next).await
}

pub async fn waiting(visit: Visit) -> Result<Json<Vec<Waiting>>, WebError> {
    let read = |visit: &Visit| Ok(Json(visit.project.tasks().waiting(&visit.actor)?));
    visit.run(read).await
}
