//! A comment with its replies, as every page shows it.

mod actions;
mod messages;

pub use actions::routes;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{CommentStatus, Outline, PlacedComment};
use maud::{Markup, html};
use serde_json::json;

use crate::visit::Visit;
use crate::{rounds, words};

pub fn thread(visit: &Visit, outline: &Outline, placed: &PlacedComment) -> Markup {
    let (comment, task) = (&placed.comment, &outline.task);
    let status = comment.status();
    let edits = placed.edits.as_ref().filter(|_| placed.opens_round());
    html! {
        article.thread.resolved[status == CommentStatus::Resolved] id={ "comment-" (comment.id) } {
            header {
                (words::who(&comment.by)) (words::time(comment.at))
                @if let Some(location) = placed.location() {
                    a.path href=(visit.urls.comment(&task.code, comment.id)) { (visible(&location)) }
                }
                span.badge.accent[status == CommentStatus::Answered] {
                    (status.as_str())
                    @if let Some(by) = &comment.resolved_by { " by " (by) }
                }
                (rounds::badge(placed))
                @if visit.can_act(task) {
                    @let (route, label) = if status == CommentStatus::Resolved { ("reopen-comment", "Reopen") } else { ("resolve", "Resolve") };
                    button.button.small type="button" data-post=(visit.urls.at(&task.code, route))
                        data-body=(json!({ "id": comment.id.to_string() })) { (label) }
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
