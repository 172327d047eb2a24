//! The inbox, and every tab of a task but Changes.

mod accept;
mod feedback;
mod found;
mod history;
pub mod inbox;
mod pull;
pub mod pull_request;
mod queue;
mod raised;
mod regions;
mod report;
mod running;
mod secrets;
mod so_far;
mod summary;
mod turns;

use axum::Router;
use axum::extract::{Path, Query};
use axum::routing::{MethodRouter, get, post};
pub use inbox::next_task;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::Outline;
use maud::{Markup, html};

use crate::actions::action;
use crate::app::App;
use crate::error::WebError;
use crate::layout::{self, Page};
use crate::urls::Tab;
use crate::visit::{Shown, Visit};

pub fn routes() -> Router<App> {
    Router::new()
        .merge(pull::routes())
        .merge(inbox::routes())
        .route("/tasks/{code}", tab(Tab::Summary, summary::body))
        .route(
            "/tasks/{code}/verify",
            tab(Tab::Verify, report::verify_page),
        )
        .route("/tasks/{code}/regions", tab(Tab::Regions, regions::body))
        .route("/tasks/{code}/turns", tab(Tab::Turns, turns::body))
        .route(
            "/tasks/{code}/accept",
            tab(Tab::Accept, accept::body).post(running::accept),
        )
        .route("/tasks/{code}/check", post(running::check))
        .route("/tasks/{code}/trust", action(pull_request::trust))
        .route("/tasks/{code}/publish", action(pull_request::publish))
        .route("/tasks/{code}/send-ci", action(pull_request::send_ci))
        .route("/queue/progress", get(queue::poll))
        .route("/tasks/{code}/cancel", action(queue::cancel))
        .route("/tasks/{code}/send-refusal", action(queue::send_refusal))
        .route("/tasks/{code}/send", action(feedback::send))
        .route("/tasks/{code}/stop", action(feedback::stop))
        .route("/tasks/{code}/log", get(so_far::read_log))
        .route("/tasks/{code}/so-far", get(so_far::read_change))
}

type Drawn = Result<Markup, WebError>;

fn tab(tab: Tab, body: fn(&Visit, &Outline) -> Drawn) -> MethodRouter<App> {
    get(
        move |visit: Visit, Path(code): Path<TaskCode>, Query(shown): Query<Shown>| {
            visit.run(move |visit| {
                let outline = visit.outline(&code, &shown)?;
                let head = html! { script type="module" src=(visit.urls.asset("pages.js")) {} };
                let page = Page {
                    head,
                    body: body(visit, &outline)?,
                    ..Page::default()
                };
                // None of these tabs shows code, so none counts as viewing a later commit.
                let counted = matches!(tab, Tab::Turns | Tab::Verify).then_some(&[][..]);
                (visit.project.reviews()).mark_fetched(&visit.actor, &outline, counted);
                Ok(layout::task_page(visit, &outline, tab, page))
            })
        },
    )
}
