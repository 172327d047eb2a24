//! A running turn: the end of its log, beside its change so far. `turn.js` keeps both up to date.

use axum::Json;
use axum::extract::{Path, Query};
use lazy_core::TaskCode;
use lazy_core::internal::frontend::text::{count, visible};
use lazy_core::internal::frontend::{ChangeSoFar, Digest, FileSoFar, FileStatus, Task};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::WebError;
use crate::rounds::short_diff;
use crate::visit::Visit;
use crate::words;

pub fn cards(visit: &Visit, task: &Task) -> Markup {
    html! {
        div #running-turn {
            section.card {
                h2.running {
                    "Turn " (task.turns.len())
                    @if let Some(turn) = task.turns.last() {
                        @if turn.is_waiting() { span.aside { "Waits for a free agent" } }
                        @else if let Some(last) = turn.steps.last() { span.aside { "In the " code { (last.step.as_str()) } " step" } }
                    }
                }
                @if let Some(until) = task.running_turn().and_then(|turn| turn.retry_at) {
                    p #rate-limit {
                        span.badge.warn { "waits for a rate limit until " (words::time(until)) }
                        " It then goes on by itself. To use another agent or model, stop the turn first."
                    }
                }
                (log())
            }
            section.card {
                h2 { "The change so far" span.aside { "With uncommitted work" } }
                div #so-far data-keep data-url=(visit.urls.at(&task.code, "so-far")) { div { p.muted { "Reading the worktree…" } } }
            }
        }
    }
}

pub fn log() -> Markup {
    html! {
        div #log .output data-keep tabindex="0" role="log" aria-live="off" aria-label="The agent's log" {
            button.button.small type="button" hidden { "Show earlier lines" }
            pre {}
        }
    }
}

/// The bytes of the log to read the end of.
#[derive(Deserialize)]
pub struct Within {
    from: Option<u64>,
    before: Option<u64>,
}

pub async fn read_log(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(within): Query<Within>,
) -> Result<Json<Value>, WebError> {
    let within = within.from.unwrap_or(0)..within.before.unwrap_or(u64::MAX);
    let read = move |visit: &Visit| Ok(visit.project.agents().log_end(&code, within)?);
    let (text, bytes) = visit.run(read).await?;
    Ok(Json(
        json!({ "text": visible(&text), "start": bytes.start, "end": bytes.end }),
    ))
}

#[derive(Deserialize)]
pub struct Known {
    known: Option<Digest>,
}

/// Empty if the change is still the one that the page has.
pub async fn read_change(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(Known { known }): Query<Known>,
) -> Result<Markup, WebError> {
    let read = move |visit: &Visit| Ok(visit.project.agents().change_so_far(&code, known)?);
    Ok(visit
        .run(read)
        .await?
        .as_ref()
        .map(change)
        .unwrap_or_default())
}

fn change(change: &ChangeSoFar) -> Markup {
    let files = change.files.len() + change.more;
    html! {
        div data-version=(change.version) {
            @if files == 0 { p.muted { "The agent has changed no file yet." } } @else {
                p.size { (count(files, "file")) " " ins { "+" (change.added) } " " del { "−" (change.removed) } }
            }
            @for each in &change.files { (file(each)) }
            @if change.more > 0 { p.muted { "… and " (count(change.more, "more file")) } }
        }
    }
}

fn file(
    FileSoFar {
        path,
        status,
        diff,
        has_secret,
    }: &FileSoFar,
) -> Markup {
    let badge = match status {
        FileStatus::Added => Some("new"),
        FileStatus::Deleted => Some("deleted"),
        FileStatus::Renamed => Some("renamed"),
        FileStatus::Modified => None,
    };
    html! {
        details id={ "so-far-" (Digest::of(path.as_bytes())) } {
            summary {
                span.path { (path) }
                @if let Some(badge) = badge { span.badge { (badge) } }
                span.size { ins { "+" (diff.added) } " " del { "−" (diff.removed) } }
            }
            @if *has_secret { p.muted { "It may hold a credential, so its lines are not shown." } }
            @else if diff.rows.is_empty() { p.muted { "It has no changed lines of text." } }
            (short_diff(diff))
        }
    }
}
