//! What a second round of review opens with: what became of each comment, and the hunks that were
//! withdrawn.

use lazy_core::CommentOutcome;
use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Digest, Outline, PlacedComment, Review, ShortDiff};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use crate::actions::{Acted, Done};
use crate::comments::thread;
use crate::error::WebError;
use crate::urls::Tab;
use crate::visit::Visit;

/// The top of the Summary.
pub fn opening(visit: &Visit, review: &Review) -> Result<Markup, WebError> {
    let (outline, outcomes) = (&review.outline, review.outcomes());
    let earlier = visit
        .project
        .reviews()
        .reviewed_earlier(&visit.actor, outline)?;
    let earlier = earlier.filter(|_| outline.task.status().is_open());
    Ok(html! {
        @if earlier.is_some() || !outcomes.is_empty() {
            section #round .card.divided {
                div.titled {
                    h2 {
                        @if outcomes.is_empty() { "The task has changed since your last review" } @else {
                            "What became of the comments" span.muted { (review.outcome_counts()) }
                        }
                    }
                    @if earlier.is_some() {
                        a #since-review href={ (visit.urls.tab(&outline.task.code, Tab::Changes)) "?since=review" } {
                            "Read the changes since your review ›"
                        }
                    }
                }
                @for placed in outcomes { (thread(visit, outline, placed)) }
            }
        }
        (withdrawn(visit, review))
    })
}

pub fn withdrawn(visit: &Visit, review: &Review) -> Markup {
    let (task, hunks) = (&review.outline.task, &review.reading.withdrawn);
    let button = |label: &str, ids: Vec<Digest>| {
        html! {
            @if visit.can_act(task) {
                button.button.small type="button" data-post=(visit.urls.at(&task.code, "withdrawn"))
                    data-body=(json!({ "seen": ids })) { (label) }
            }
        }
    };
    html! {
        @if !hunks.is_empty() {
            section #withdrawn .card.warn {
                header {
                    h2 { "Withdrawn" }
                    span.muted { (count(hunks.len(), "hunk")) " that you had read, and that the task no longer has" }
                    @if hunks.len() > 1 { (button("Mark all seen", hunks.iter().map(|hunk| hunk.id()).collect())) }
                }
                @for hunk in hunks {
                    article {
                        header {
                            span.path { (hunk.location()) }
                            span.muted { (hunk.notes().join(", ")) }
                            (button("Mark seen", vec![hunk.id()]))
                        }
                        @if !hunk.diff().rows.is_empty() {
                            .short-diff {
                                @for (sign, label, text) in hunk.rows() {
                                    code.gone[sign == '+'].muted[sign == ' '] data-sign=(label) { (text) }
                                }
                                @if let Some(rest) = hunk.diff().rest() { span.muted { (rest) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// An open comment's outcome, if it has one.
pub fn badge(placed: &PlacedComment) -> Markup {
    let is_untouched = placed.outcome == Some(CommentOutcome::Untouched);
    html! {
        @if let Some(label) = placed.outcome_label().filter(|_| placed.opens_round()) {
            span.badge.outcome.warn[is_untouched].good[!is_untouched] { (label) }
        }
    }
}

pub fn short_diff(diff: &ShortDiff) -> Markup {
    html! {
        @if !diff.rows.is_empty() {
            .short-diff {
                @for (sign, text) in &diff.rows {
                    code.good[*sign == '+'].bad[*sign == '-'] data-sign=(sign) { (text) }
                }
                @if let Some(rest) = diff.rest() { span.muted { (rest) } }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Seen {
    seen: Vec<Digest>,
}

pub fn see_withdrawn(visit: &Visit, outline: Outline, Seen { seen }: Seen) -> Acted {
    (visit.project.reviews()).see_withdrawn(&visit.actor, &outline, &seen)?;
    Ok(Done::default())
}
