//! The inbox page: every task, under what it needs next.

use std::collections::BTreeMap;

use axum::extract::Query;
use lazy_core::internal::frontend::{InboxRow, InboxSection};
use maud::{Markup, html};

use super::filter::{Filter, Show};
use super::{bulk, row};
use crate::error::WebError;
use crate::pages::{pull, queue};
use crate::visit::Visit;

/// How many ended tasks are listed below the open ones.
const RECENT: u16 = 10;

/// How many are listed on their own tab, and how many more each request adds.
const PAGE: u16 = 50;

pub async fn page(visit: Visit, Query(filter): Query<Filter>) -> Result<Markup, WebError> {
    let draw = move |visit: &Visit| {
        let body = body(visit, &filter)?;
        Ok(super::page(visit, "Inbox", "inbox/inbox.js", body))
    };
    visit.run(draw).await
}

fn body(visit: &Visit, filter: &Filter) -> Result<Markup, WebError> {
    let (tasks, wanted) = (visit.project.tasks(), filter.to_list_filter()?);
    let mut open = match filter.folded {
        Some(_) => tasks.inbox_with_folds(&visit.actor, false)?,
        None => tasks.inbox(&visit.actor, false)?,
    };
    let (form, is_waited_for) = (
        filter.form(&open),
        open.iter().any(|row| row.section().waits_for_person()),
    );
    let behind = open
        .iter()
        .filter_map(|row| Some((row.task.target.clone(), row.behind.clone()?)));
    let behind = BTreeMap::from_iter(behind);
    open.retain(|row| wanted.matches(row));
    let tabs = filter.tabs(&open);
    open.retain(|row| filter.show.has(row.section()));
    InboxRow::sort_by_section(&mut open);

    let most = filter.most.unwrap_or(match filter.show {
        Show::Ended => PAGE,
        _ => RECENT,
    });
    let (mut ended, mut follow_ups) = (Vec::new(), Vec::new());
    if filter.show.has(InboxSection::Ended) {
        ended = tasks.ended(&wanted, usize::from(most) + 1)?;
        follow_ups = tasks.ended_with_follow_ups(&wanted)?;
    }
    let has_more = ended.len() > most.into();
    ended.truncate(most.into());

    let base = visit.urls.base();
    Ok(html! {
        div #inbox .page {
            header.heading {
                h1 { "Inbox" }
                @if !visit.is_viewer() {
                    button #notify .button.quiet type="button" data-keep hidden {}
                    (pull::button(visit))
                    @if is_waited_for { a #next .button href={ (base) "/next" } title="The next task that needs you (>)" { "Next task ›" } }
                    a #new-task .button.primary href={ (base) "/new" } { "New task" }
                }
            }
            (form)
            (tabs)
            div #rows {
                @for target in behind.values() { div.card.marked.note { (pull::behind(visit, target)) } }
                @if open.is_empty() && ended.is_empty() { (nothing(visit, filter)) }
                @else if !is_waited_for && filter.show == Show::All && !filter.is_set() && !visit.is_viewer() {
                    p #caught-up .good { "Nothing needs you right now." }
                }
                @for rows in open.chunk_by(|one, other| one.section() == other.section()) { (section(visit, rows)) }
                (row::follow_ups(visit, &follow_ups))
                @if !ended.is_empty() { (section(visit, &ended)) }
                @if has_more {
                    a #more .button data-query href={ (filter.query("ended")) "&most=" (most.saturating_add(PAGE)) } { "Show more ended tasks" }
                }
            }
            @if !visit.is_viewer() { (bulk::bar(visit)) }
        }
    })
}

fn nothing(visit: &Visit, filter: &Filter) -> Markup {
    let base = visit.urls.base();
    html! {
        section #nothing .card {
            @if filter.is_set() {
                h2 { "No task matches" }
                a.button href=(visit.urls.inbox()) { "Clear the search and the filters" }
            } @else if filter.show != Show::All {
                h2 { "No tasks here" }
            } @else {
                h2 { "No tasks yet" }
                @if !visit.is_viewer() {
                    p.muted { "Give an agent a task, or review a branch that is already there." }
                    div.buttons {
                        a.button.primary href={ (base) "/new" } { "New task" }
                        a.button href={ (base) "/new?from=list" } { "Paste a list" }
                        a.button href={ (base) "/new?from=branch" } { "Link a branch" }
                    }
                }
            }
        }
    }
}

fn section(visit: &Visit, rows: &[InboxRow]) -> Markup {
    let section = rows[0].section();
    let is_ended = section == InboxSection::Ended;
    html! {
        section.bucket.ended[is_ended] id={ "bucket-" (section as u8) } {
            header {
                @if !visit.is_viewer() && !is_ended && section != InboxSection::InQueue {
                    label.pick { input type="checkbox" data-all aria-label={ "Select all: " (section.label()) }; }
                }
                h2 { (section.label()) @if !is_ended { " " span.count { (rows.len()) } } }
            }
            ul.rows { @for listed in rows { (row::row(visit, listed)) } }
            @if section == InboxSection::InQueue { (queue::progress(visit)) }
        }
    }
}
