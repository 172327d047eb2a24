//! What a page asks for after its first paint: whether anything changed, and its header's facts.

use axum::extract::{Path, Query};
use axum::routing::get;
use axum::{Json, Router};
use lazy_core::TaskCode;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{FindingKind, FindingView, InboxRow, Level, PollState, Review};
use maud::{Markup, html};

use crate::app::App;
use crate::error::WebError;
use crate::urls::Tab;
use crate::visit::{Shown, Visit};
use crate::{layout, words};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/pulse", get(poll_state))
        .route("/tasks/{code}/pulse", get(poll_state))
        .route("/tasks/{code}/header", get(header))
        .route("/tasks/{code}/position", get(position))
}

async fn poll_state(
    visit: Visit,
    code: Option<Path<TaskCode>>,
) -> Result<Json<PollState>, WebError> {
    visit
        .run(move |visit| Ok(Json(visit.project.reviews().poll_state(code.as_deref())?)))
        .await
}

async fn header(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(shown): Query<Shown>,
) -> Result<Markup, WebError> {
    visit.run(move |visit| {
        let review = visit.project.reviews().review_of(&visit.actor, visit.outline(&code, &shown)?)?;
        Ok(html! { (layout::state(visit, &review.outline)) (layout::actions(visit, &review.outline)) (status_line(visit, &review)) })
    }).await
}

/// The findings in one line: the alerts, the check, and the rest. Each leads to its details on Summary.
fn status_line(visit: &Visit, review: &Review) -> Markup {
    let (task, findings) = (&review.outline.task, review.findings());
    let (alerts, rest): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|found| found.level == Level::Alert);
    let (check, others): (Vec<_>, Vec<_>) =
        (rest.into_iter()).partition(|found| matches!(found.kind, FindingKind::Check(_)));
    let link = |found: &FindingView| {
        let title = found.title.replace('`', "");
        html! {
            a class=(words::tone(found.level)) href={ (visit.urls.tab(&task.code, Tab::Summary)) "#found-" (found.code) } {
                (visible(title.split(". ").next().unwrap_or_default()))
            }
        }
    };
    let merges = task.status().is_open()
        && !review.outline.change.is_empty()
        && review.conflicts().is_empty();
    html! {
        div #findings {
            (crate::opinion::status_links(visit, task))
            @for found in alerts.iter().chain(&check) { (link(found)) }
            @if merges { span.good { "No conflicts with " (task.target) } }
            @for found in others.iter().filter(|found| found.dismissed_by.is_none() && !found.kind.proves_little()) { (link(found)) }
            // This stays visible, so that findings which do not fit on the line are not missed.
            @if alerts.len() + others.len() > 1 {
                a.all href={ (visit.urls.tab(&task.code, Tab::Summary)) "#found" } {
                    "All " (findings.len()) " findings"
                    @if alerts.len() > 1 { ", " (alerts.len()) " alerts" }
                }
            }
        }
    }
}

async fn position(visit: Visit, Path(code): Path<TaskCode>) -> Result<Markup, WebError> {
    visit.run(move |visit| {
        let mut inbox = visit.project.tasks().inbox(&visit.actor, false)?;
        InboxRow::sort_by_section(&mut inbox);
        let position = inbox.iter().position(|row| row.task.code == code);
        Ok(html! { span #position { @if let Some(at) = position { (at + 1) "/" (inbox.len()) } } })
    }).await
}
