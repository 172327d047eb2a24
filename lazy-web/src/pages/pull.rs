//! Pulling from the pages, and saying that a target is behind.

use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use lazy_core::Behind;
use maud::{Markup, html};

use crate::actions::Done;
use crate::app::App;
use crate::error::WebError;
use crate::visit::Visit;
use crate::words;

/// The second route is for a task's remedies. It pulls everything too.
pub fn routes() -> Router<App> {
    Router::new()
        .route("/pull", post(pull))
        .route("/tasks/{code}/pull", post(pull))
}

async fn pull(visit: Visit) -> Result<Json<Done>, WebError> {
    let run = |visit: &Visit| {
        let pulled = visit.project.remotes().pull(&visit.actor, &visit.watch())?;
        let lines = [pulled.summary(), pulled.notes().into(), pulled.problems()].concat();
        match pulled.problems().is_empty() {
            true => Ok(Json(Done::saying(lines.join("\n")))),
            false => Err(WebError::new(
                StatusCode::CONFLICT,
                "pull-incomplete",
                lines.join("\n"),
            )),
        }
    };
    visit.run(run).await
}

/// Nothing for a viewer, or in a repository without a remote.
pub fn button(visit: &Visit) -> Markup {
    html! {
        @if !visit.is_viewer() && visit.project.remotes().exist().unwrap_or(false) {
            button #pull .button type="button" data-post={ (visit.urls.base()) "/pull" } data-doing="Pulling…"
                title="Fetch the targets and the pull requests" { "Pull" }
        }
    }
}

pub fn behind(visit: &Visit, behind: &Behind) -> Markup {
    html! {
        div.behind.titled {
            p.message { (words::with_code(&behind.to_string())) @if behind.has_diverged() { " Rebase or merge it with git." } }
            @if !visit.is_viewer() && !behind.has_diverged() {
                button.button.small type="button" data-post={ (visit.urls.base()) "/pull" } data-doing="Pulling…" { "Pull" }
            }
        }
    }
}
