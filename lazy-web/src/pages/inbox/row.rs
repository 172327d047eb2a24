//! One task in the inbox, and the follow-ups that have outlived their tasks.

use lazy_core::internal::frontend::text::{count, first_line, shorten, visible};
use lazy_core::internal::frontend::{
    Badge, BulkAction, ChangeSummary, InboxRow, InboxSection, Tone,
};
use lazy_core::{NextStep, Status};
use maud::{Markup, html};
use serde_json::json;

use super::next::step_url;
use crate::pages::queue;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

const UNFINISHED: &str = "The agent has not declared the work done.";

pub fn goal(row: &InboxRow) -> String {
    visible(&shorten(first_line(&row.task.goal), 200)).into()
}

pub fn row(visit: &Visit, row: &InboxRow) -> Markup {
    let (task, change) = (&row.task, row.change());
    let offered = BulkAction::ALL
        .into_iter()
        .filter(|&action| row.offers(action));
    let offered = Vec::from_iter(offered.map(|action| action.to_string())).join(" ");
    let detail = match row.next_step() {
        NextStep::Answer => task.question.as_deref(),
        NextStep::Resume => Some(task.cause.as_deref().unwrap_or(UNFINISHED)),
        _ => task.headline.as_deref(),
    };
    html! {
        li id={ "task-" (task.code) } data-code=(task.code) data-offers=(offered) data-head=[change.map(|it| &it.head)]
            data-version={ (task.updated_at.0) "-" @if let Some(change) = change { (change.head) } }
            data-unfolded[change.is_some_and(|it| it.to_read.is_none())]
        {
            div.task {
                @if !visit.is_viewer() && !offered.is_empty() {
                    label.pick { input type="checkbox" aria-label={ "Select " (task.code) }; }
                }
                div.about {
                    a.goal href=(visit.urls.task(&task.code)) { (goal(row)) }
                    @if let Some(detail) = detail { p.headline { (visible(detail)) } }
                    div.flags {
                        span.path { (task.code) " → " (visible(task.target.as_str())) }
                        (words::time(task.ended_at.unwrap_or(task.updated_at)))
                        (badges(row))
                    }
                }
                div.amount { @if let Some(change) = change { (amount(task.status, change)) } }
                div.step { (step(visit, row)) }
            }
            div.refusal id={ "refusal-" (task.code) } data-keep {}
            @if let Some(entry) = task.in_queue.as_ref().filter(|_| task.status.is_open()) { (queue::entry_line(visit, &task.code, entry)) }
            (queue::notes(&task.landing_notes))
            @if let Some(Err(problem)) = &row.summary { p.message.bad { (words::with_code(problem)) } }
        }
    }
}

fn badges(row: &InboxRow) -> Markup {
    let task = &row.task;
    html! {
        @for badge in row.badges() {
            @let tone = badge.tone();
            span.badge.accent[tone == Tone::Active].good[tone == Tone::Good].warn[tone == Tone::Warning].bad[tone == Tone::Bad] {
                (badge)
                @if let Badge::RateLimited { until } = badge { " until " (words::time(until)) }
            }
        }
        @if !task.follow_ups.is_empty() { span.badge { (count(task.follow_ups.len(), "follow-up")) } }
    }
}

fn amount(status: Status, change: &ChangeSummary) -> Markup {
    let tally = &change.tally;
    html! {
        @if tally.files > 0 {
            @if let Some(to_read) = change.to_read.filter(|it| it.has_folds()) { strong.to-read title=(to_read.reasons()) { (to_read) } }
            (words::size(tally))
            (words::unread(tally))
        } @else if change.left_uncommitted == 0 && status != Status::Working { span.muted { "no changes" } }
    }
}

/// What the task needs next, as the button that does it or the link to its place.
fn step(visit: &Visit, row: &InboxRow) -> Markup {
    let (task, step, section) = (&row.task, row.next_step(), row.section());
    let tab = |tab, rest| format!("{}{rest}", visit.urls.tab(&task.code, tab));
    let is_partly_read = row
        .change()
        .is_some_and(|it| (1..it.tally.hunks).contains(&it.tally.unread));
    let url = match step {
        NextStep::Answer => tab(Tab::Summary, "#raised"),
        NextStep::Review if is_partly_read => tab(Tab::Changes, "?unread=1"),
        _ => step_url(visit, &task.code, step),
    };
    let label = format!("{step}: {}", task.code);
    html! {
        @if section == InboxSection::Ended {
            span.badge.good[task.status == Status::Accepted] { (task.status) }
        } @else if task.status == Status::Working && section == InboxSection::WithAgent {
            a.button.quiet href=(tab(Tab::Turns, "")) aria-label={ "Watch: " (task.code) } { "Watch" }
        } @else if visit.is_viewer() || matches!(step, NextStep::WaitForAgent | NextStep::WaitForQueue) {
            span.muted { (step) }
        } @else if matches!(step, NextStep::Start | NextStep::Resume) {
            button.button type="button" data-start aria-label=(label) { (step) }
        } @else {
            a.button.ready[step == NextStep::Accept] href=(url) aria-label=(label) { (step) }
        }
    }
}

pub fn follow_ups(visit: &Visit, rows: &[InboxRow]) -> Markup {
    let items = rows.iter().flat_map(|row| {
        let task = &row.task;
        task.follow_ups
            .iter()
            .map(move |(id, title)| (task, id, title))
    });
    html! {
        @if !rows.is_empty() {
            section #follow-ups .bucket {
                header { h2 { "Open follow-ups" " " span.count { (items.clone().count()) } } }
                ul.rows {
                    @for (task, id, title) in items {
                        li id={ "follow-up-" (task.code) "-" (id) } {
                            div.task {
                                div.about {
                                    a.goal href={ (visit.urls.task(&task.code)) "#raised-" (id) } { (visible(title)) }
                                    div.flags { span { "Raised in " span.path { (task.code) } ", which was " (task.status) } }
                                }
                                @if !visit.is_viewer() {
                                    div.step.wide {
                                        @for (verb, label) in [("dismiss", "Dismiss"), ("promote", "Promote to a task")] {
                                            button.button.quiet[verb == "dismiss"] type="button" data-post=(visit.urls.at(&task.code, "decide"))
                                                data-body=(json!({ "item": id.to_string(), "verb": verb })) { (label) }
                                        }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
