//! The inbox: every task, sorted by who must act.

use axum::extract::Query;
use lazy_core::Status;
use lazy_core::internal::frontend::text::{first_line, shorten, visible};
use lazy_core::internal::frontend::{Bucket, ChangeSummary, InboxRow, Tone};
use maud::{Markup, html};
use serde::Deserialize;

use super::queue;
use crate::error::WebError;
use crate::visit::Visit;
use crate::{layout, markdown, words};

/// How many ended tasks are listed until all are asked for.
const RECENT: usize = 10;

#[derive(Deserialize)]
pub struct Options {
    all: Option<String>,
    /// Present when the page refreshes itself, and so can wait for each task's folds.
    folded: Option<String>,
}

pub async fn page(visit: Visit, Query(options): Query<Options>) -> Result<Markup, WebError> {
    visit
        .run(move |visit| {
            let mut rows = match options.folded {
                Some(_) => visit.project.tasks().inbox_with_folds(&visit.actor, true)?,
                None => visit.project.tasks().inbox(&visit.actor, true)?,
            };
            rows.sort_by_key(|row| row.bucket != Bucket::InQueue);
            let refresh = options
                .all
                .as_ref()
                .map_or("?folded=1", |_| "?folded=1&all=1");
            let body = html! {
                h1 data-refresh=(refresh) { "Inbox" }
                @if rows.is_empty() { (nothing_yet()) }
                @for rows in rows.chunk_by(|one, other| one.bucket == other.bucket) {
                    (bucket(visit, rows, options.all.is_some()))
                }
            };
            Ok(layout::site_page(visit, "Inbox", body))
        })
        .await
}

/// The first task that waits for a person, else the inbox, which says what is wrong if anything is.
pub fn next_task(visit: &Visit) -> String {
    let inbox = visit
        .project
        .tasks()
        .inbox(&visit.actor, false)
        .unwrap_or_default();
    let next = inbox.first().filter(|row| row.bucket.waits_for_person());
    next.map_or_else(|| visit.urls.inbox(), |row| visit.urls.task(&row.task.code))
}

fn nothing_yet() -> Markup {
    html! {
        section.card {
            h2 { "No tasks yet" }
            div.prose {
                p { "Give an agent a task:" }
                (markdown::panel("lazy create --goal \"What is to be done\""))
                p { "Or review a branch that is already there:" }
                (markdown::panel("lazy link BRANCH"))
            }
        }
    }
}

fn bucket(visit: &Visit, rows: &[InboxRow], all: bool) -> Markup {
    let bucket = rows[0].bucket;
    let most = if bucket == Bucket::Ended && !all {
        RECENT
    } else {
        usize::MAX
    };
    html! {
        section.bucket.ended[bucket == Bucket::Ended] id={ "bucket-" (bucket as u8) } {
            h2 { (bucket.label()) " " span.count { (rows.len()) } }
            ul.card.rows { @for listed in rows.iter().take(most) { (row(visit, listed)) } }
            @if bucket == Bucket::InQueue { (queue::progress(visit)) }
            @if rows.len() > most { p.more { a href="?all=1" { "Show all " (rows.len()) } } }
        }
    }
}

fn row(visit: &Visit, row: &InboxRow) -> Markup {
    let task = &row.task;
    html! {
        li id={ "task-" (task.code) } {
            a.task href=(visit.urls.task(&task.code)) data-stop {
                div.about {
                    strong { (visible(&shorten(first_line(&task.goal), 200))) }
                    @if let Some(headline) = &task.headline { span { (visible(headline)) } }
                    span.muted { span.path { (task.code) " → " (visible(task.target.as_str())) } " · " (words::time(task.updated_at)) }
                }
                div.flags { (badges(row)) }
                div.amount { @if let Some(Ok(summary)) = &row.summary { (amount(summary)) } }
            }
            @if let Some(entry) = task.in_queue.as_ref().filter(|_| task.status.is_open()) { (queue::entry_line(visit, &task.code, entry)) }
            (queue::notes(&task.landing_notes))
            @if let Some(Err(problem)) = &row.summary { p.message.bad { (words::with_code(problem)) } }
        }
    }
}

fn badges(row: &InboxRow) -> Markup {
    let status = row.task.status;
    html! {
        @if row.bucket == Bucket::Ended { span.badge.good[status == Status::Accepted] { (status) } }
        @for badge in row.badges() {
            @let tone = badge.tone();
            span.badge.accent[tone == Tone::Active].good[tone == Tone::Good].warn[tone == Tone::Warning].bad[tone == Tone::Bad] { (badge) }
        }
    }
}

fn amount(summary: &ChangeSummary) -> Markup {
    let (tally, left) = (&summary.tally, summary.left_uncommitted);
    html! {
        @if tally.files > 0 {
            @if let Some(to_read) = summary.to_read { strong.to-read title=(to_read.reasons()) { (to_read) } }
            (words::unread(tally))
            (words::size(tally))
        } @else if left == 0 { span.muted { "no changes" } }
    }
}
