//! Picking which part of the change the page shows: what is new, a turn, or a commit.

use axum::extract::Query;
use lazy_core::DiffOptions;
use lazy_core::internal::frontend::{Outline, Selection};
use maud::{Markup, html};
use serde::Deserialize;

use super::pin::Pinned;
use crate::error::WebError;
use crate::urls::{Tab, encode};
use crate::visit::Visit;

/// What the page's address picks.
#[derive(Deserialize)]
pub struct Picked {
    since: Option<String>,
    turn: Option<String>,
    commit: Option<String>,
    w: Option<String>,
}

impl Picked {
    pub fn options(self) -> Result<DiffOptions, WebError> {
        let unclear = || {
            WebError::bad_request(
                "Give one of `since=review`, `turn=NUMBER` and `commit=ID` in the address.",
            )
        };
        let options = match (self.since.as_deref(), self.turn, self.commit) {
            (None, None, None) => DiffOptions::default(),
            (Some("review"), None, None) => DiffOptions::since_review(),
            (None, Some(turn), None) => DiffOptions::turn(turn.parse().map_err(|_| unclear())?),
            (None, None, Some(commit)) => DiffOptions::commit(commit),
            _ => return Err(unclear()),
        };
        let is_on = |value: String| !matches!(value.as_str(), "0" | "false");
        Ok(options.with_ignore_whitespace(self.w.is_some_and(is_on)))
    }
}

/// The parts of an address that pick `options`.
pub fn query(options: &DiffOptions) -> Vec<String> {
    let selection = match &options.selection {
        Selection::Whole => None,
        Selection::SinceReview => Some("since=review".into()),
        Selection::Turn(number) => Some(format!("turn={number}")),
        Selection::Commit(revision) => Some(format!("commit={}", encode(revision))),
    };
    let whitespace = options.ignore_whitespace.then(|| "w=1".into());
    selection.into_iter().chain(whitespace).collect()
}

/// The closed picker. Its list needs git, so the script asks for that when it is opened.
pub fn button(outline: &Outline, options: &DiffOptions) -> Markup {
    html! {
        @if let Some(head) = outline.head() {
            details #picker {
                summary.button.small.picked[outline.partial.is_some()] title="Choose which changes to show (V)" {
                    @match &options.selection {
                        Selection::Whole => "All changes",
                        Selection::SinceReview => "Since your last review",
                        Selection::Turn(number) => { "Turn " (number) }
                        Selection::Commit(_) => { "Commit " (head.short()) }
                    }
                    @if options.ignore_whitespace { ", no whitespace" }
                }
                nav.card aria-label="Which changes" data-picked=(query(options).join("&")) {}
            }
        }
    }
}

pub async fn list(
    visit: Visit,
    pinned: Pinned,
    Query(picked): Query<Picked>,
) -> Result<Markup, WebError> {
    let list = move |visit: &Visit| {
        let (outline, now) = (pinned.outline(visit)?, picked.options()?);
        let page = visit.urls.tab(&outline.task.code, Tab::Changes);
        let url = |options: &DiffOptions| match query(options).join("&") {
            query if query.is_empty() => page.clone(),
            query => format!("{page}?{query}"),
        };
        let toggled = now.clone().with_ignore_whitespace(!now.ignore_whitespace);
        let choices = visit.project.reviews().choices(&visit.actor, &outline)?;
        Ok(html! {
            @for choice in choices {
                @let is_commit = matches!(choice.selection, Selection::Commit(_));
                @let options = DiffOptions { selection: choice.selection, ..now.clone() };
                a href=(url(&options)) aria-current=(options == now) {
                    @if is_commit { code { (choice.label) } } @else { b { (choice.label) } }
                    span.muted { (choice.detail) }
                }
            }
            a.whitespace href=(url(&toggled)) { @if now.ignore_whitespace { "Show whitespace" } @else { "Ignore whitespace" } }
        })
    };
    visit.run(list).await
}
