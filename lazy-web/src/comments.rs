//! A comment with its replies, as every page shows it.

mod actions;
mod messages;

pub use actions::routes;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{CommentStatus, Outline, PlacedComment, Severity};
use maud::{Markup, html};
use serde_json::json;

use crate::visit::Visit;
use crate::{rounds, words};

pub fn thread(visit: &Visit, outline: &Outline, placed: &PlacedComment) -> Markup {
    let (comment, task) = (&placed.comment, &outline.task);
    let status = comment.status();
    let (is_resolved, is_suggested) = (
        comment.resolved_by.is_some(),
        status == CommentStatus::Suggested,
    );
    let button = |route: &str, label: &str, key: Option<&str>| {
        html! {
            button.button.small type="button" data-post=(visit.urls.at(&task.code, route)) aria-keyshortcuts=[key]
                data-body=(json!({ "id": comment.id.to_string() })) { (label) @if let Some(key) = key { " " kbd aria-hidden="true" { (key) } } }
        }
    };
    let edits = placed.edits.as_ref().filter(|_| placed.opens_round());
    html! {
        article.thread.resolved[is_resolved].suggested[is_suggested] id={ "comment-" (comment.id) } tabindex=[is_suggested.then_some("-1")] {
            header {
                (words::who(&comment.by)) (words::time(comment.at))
                @if let Some(location) = placed.location() {
                    a.path href=(visit.urls.comment(&task.code, comment.id)) { (visible(&location)) }
                }
                span.badge.accent[status == CommentStatus::Answered].warn[is_suggested] {
                    (status.as_str())
                    @if let Some(by) = &comment.resolved_by { " by " (by) }
                }
                @if let Some(severity) = comment.severity {
                    span.badge.bad[severity == Severity::High] { (severity.as_str()) " severity" }
                }
                @if let Some(by) = &comment.kept_by { span.muted { "kept by " (visible(&by.to_string())) } }
                (rounds::badge(placed))
                @if visit.can_act(task) {
                    @if is_suggested {
                        span.settle { (button("keep", "Keep", Some("y"))) (button("dismiss-comment", "Dismiss", Some("x"))) }
                    } @else if is_resolved {
                        (button("reopen-comment", "Reopen", None))
                    } @else {
                        (button("resolve", "Resolve", None))
                    }
                }
            }
            @if let Some(anchor) = comment.anchor.as_ref().filter(|_| placed.is_outdated() && edits.is_none() && !comment.is_suggestion()) {
                pre.output { (visible(&anchor.quote)) }
            }
            (messages::draw(visit, outline, placed))
            @if let Some(edits) = edits { (rounds::short_diff(edits)) }
        }
    }
}
