//! The credentials that a task adds, and the buttons that approve them as test data.

use lazy_core::internal::frontend::Review;
use maud::{Markup, html};
use serde_json::json;

use crate::visit::Visit;

pub fn card(visit: &Visit, review: &Review) -> Markup {
    let task = &review.outline.task;
    html! {
        @if !review.secrets.is_empty() {
            section #secrets .card {
                h2 { "Credentials" span.aside { "Approve only test data" } }
                ul.signed {
                    @for file in &review.secrets {
                        @let pending = file.approved_by.is_none();
                        li.warn[pending].good[!pending] {
                            div.titled {
                                code { (file.path) }
                                @if visit.can_act(task) {
                                    button.button.small type="button" data-post=(visit.urls.at(&task.code, "approve"))
                                        data-body=(json!({ "path": file.path.to_text(), "approved": pending, "secrets": true }))
                                    { @if pending { "Approve" } @else { "Take back" } }
                                }
                            }
                            @for secret in &file.secrets { p.detail { (secret) } }
                            p.detail.muted { @if let Some(by) = &file.approved_by { "Approved by " (by) } @else { "Needs approval" } }
                        }
                    }
                }
            }
        }
    }
}
