//! A comment with its replies, as every page shows it.

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{CommentStatus, Outline, PlacedComment, Time, Who};
use maud::{Markup, html};
use serde_json::json;

use crate::markdown::Context;
use crate::visit::Visit;
use crate::{rounds, words};

pub fn thread(visit: &Visit, outline: &Outline, placed: &PlacedComment) -> Markup {
    let (comment, task) = (&placed.comment, &outline.task);
    let (status, context) = (comment.status(), Context::plain(&visit.urls, outline));
    let byline = |by: &Who, at: Time| html! { (words::who(by)) (words::time(at)) };
    let edits = placed.edits.as_ref().filter(|_| placed.opens_round());
    html! {
        article.thread.resolved[status == CommentStatus::Resolved] id={ "comment-" (comment.id) } {
            header {
                (byline(&comment.by, comment.at))
                @if let Some(location) = placed.location() {
                    a.path href=(visit.urls.comment(&task.code, comment.id)) { (visible(&location)) }
                }
                span.badge.accent[status == CommentStatus::Answered] {
                    (status.as_str())
                    @if let Some(by) = &comment.resolved_by { " by " (by) }
                }
                (rounds::badge(placed))
                @if status != CommentStatus::Resolved && visit.can_act(task) {
                    button.button.small type="button" data-post=(visit.urls.at(&task.code, "resolve"))
                        data-body=(json!({ "id": comment.id.to_string() })) { "Resolve" }
                }
            }
            @if let Some(anchor) = comment.anchor.as_ref().filter(|_| placed.is_outdated() && edits.is_none()) {
                pre.output { (visible(&anchor.quote)) }
            }
            (context.text(&comment.body))
            @for reply in &comment.replies {
                div.reply { header { (byline(&reply.by, reply.at)) } (context.text(&reply.body)) }
            }
            @if let Some(edits) = edits { (rounds::short_diff(edits)) }
        }
    }
}
