//! The frame around every page.

use lazy_core::Status;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{CommitRange, Outline};
use maud::{DOCTYPE, Markup, html};

use crate::error::WebError;
use crate::urls::{Tab, Urls};
use crate::visit::Visit;
use crate::{assets, menu, remedies, words};

/// What one tab puts into the frame.
#[derive(Default)]
pub struct Page {
    /// Its own styles and scripts.
    pub head: Markup,
    /// Controls for the header's second line.
    pub toolbar: Markup,
    pub body: Markup,
    /// A full-width page keeps itself up to date. Any other is redrawn when the store changes.
    pub full_width: bool,
}

pub fn document(urls: &Urls, title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · lazy" }
                link rel="icon" href=(urls.asset("icon.svg"));
                link rel="stylesheet" href=(urls.asset("app.css"));
                (head)
            }
            (body)
        }
    }
}

fn frame(
    visit: &Visit,
    title: &str,
    outline: Option<&Outline>,
    header: Markup,
    page: Page,
) -> Markup {
    let urls = &visit.urls;
    let span: Option<&CommitRange> = outline.and_then(|outline| outline.range.as_ref());
    let head = html! {
        @if !page.full_width { link rel="stylesheet" href=(urls.asset("pages.css")); }
        @for module in assets::MODULES { link rel="modulepreload" href=(urls.asset(module.name)); }
        script type="module" src=(urls.asset("app.js")) {}
        (page.head)
    };
    document(
        urls,
        title,
        head,
        html! {
            body data-base=(urls.base()) data-project=(visit.project_id) data-person=(visit.member.person.id.0)
                data-viewer[visit.is_viewer()] data-task=[outline.map(|outline| &outline.task.code)]
                data-span-base=[span.map(|span| &span.base)] data-span-head=[span.map(|span| &span.head)]
            {
                a.skip href="#page" { "Skip to the content" }
                header.top { (header) }
                main #page .page[!page.full_width] tabindex="-1" { (page.body) }
                div #messages role="status" {}
            }
        },
    )
}

/// A page that is not about a single task.
pub fn site_page(visit: &Visit, title: &str, body: Markup) -> Markup {
    let page = Page {
        body,
        ..Page::default()
    };
    site_frame(visit, title, page)
}

/// The same, for a page with its own styles and scripts.
pub fn site_frame(visit: &Visit, title: &str, page: Page) -> Markup {
    let header = html! {
        div.line {
            a.brand href=(visit.urls.inbox()) { img src=(visit.urls.asset("icon.svg")) alt="" width="20" height="20"; "lazy" }
            div.actions { (signed_in(visit)) (menu::draw(visit, None)) }
        }
    };
    frame(visit, title, None, header, page)
}

pub fn error_page(visit: &Visit, error: &WebError) -> Markup {
    let title = error.status.canonical_reason().unwrap_or("Error");
    site_page(
        visit,
        title,
        html! {
            div.empty data-error=(error.code) {
                h1 { (title) }
                @match &error.explanation {
                    Some(explanation) => (remedies::explain(visit, explanation)),
                    None => p.message { (words::with_code(&error.message)) },
                }
                a.button href=(visit.urls.inbox()) { "Back to the inbox" }
            }
        },
    )
}

/// One of a task's tabs. Anything that needs a [`Review`](lazy_core::internal::frontend::Review) is
/// left for the script to fetch, so that it never delays the first paint.
pub fn task_page(visit: &Visit, outline: &Outline, current: Tab, page: Page) -> Markup {
    let (urls, task) = (&visit.urls, &outline.task);
    let header = html! {
        div.line {
            a.back href=(urls.inbox()) { "Inbox " span #position {} }
            (crate::pages::inbox::next_link(visit, &task.code))
            div.route title=(visible(&task.brief.goal)) {
                strong { (task.code) } span.muted { " → " (visible(task.target.as_str())) }
            }
            (state(visit, outline))
            nav.tabs aria-label="Task" {
                @for tab in [Tab::Summary, Tab::Verify, Tab::Regions, Tab::Changes, Tab::Turns, Tab::Accept] {
                    a href=(urls.tab(&task.code, tab)) aria-current=[(tab == current).then_some("page")] { (tab.label()) }
                }
            }
            (actions(visit, outline))
        }
        div.line.second { div #findings {} div.toolbar { (page.toolbar) } }
    };
    frame(
        visit,
        &format!("{} · {}", task.code, current.label()),
        Some(outline),
        header,
        page,
    )
}

/// The header's turn and status.
pub fn state(visit: &Visit, outline: &Outline) -> Markup {
    let (task, status) = (&outline.task, outline.task.status());
    let accept = visit.urls.tab(&task.code, Tab::Accept);
    html! {
        div #task-state {
            @if !task.turns.is_empty() { span.muted { "turn " (task.turns.len()) } }
            @if let Some(ending) = task.ended_early() {
                a.badge.bad href=(visit.urls.tab(&task.code, Tab::Turns)) title="The agent has not declared the work done" { (ending.as_str()) }
            }
            @if outline.in_queue().is_some() { a.badge.accent href=(accept) { "in the queue" } }
            @if outline.queue_refusal().is_some() { a.badge.bad href=(accept) { "accept refused" } }
            @if status != Status::Parked {
                span.badge.good[status == Status::Accepted].accent[status == Status::Working] { (status) }
            }
        }
    }
}

/// The header's buttons.
pub fn actions(visit: &Visit, outline: &Outline) -> Markup {
    let task = &outline.task;
    let (queued, at) = (task.queued(), |route| visit.urls.at(&task.code, route));
    let can_resume = visit.project.tasks().can_resume(outline).unwrap_or(false);
    let send = html! {
        a.button.to-agent href={ (visit.urls.tab(&task.code, Tab::Turns)) "#write" } data-command="Write to the agent" {
            "Send" @if queued > 0 { " " span.count { (queued) } }
        }
    };
    html! {
        div #task-actions .actions {
            (signed_in(visit))
            @match task.status() {
                _ if visit.is_viewer() => {},
                Status::Backlog => button #start .button.primary type="button" data-post=(at("start")) data-doing="Starting the agent…" { "Start" },
                Status::Working => {
                    (send)
                    button #stop-turn .button.danger type="button" data-post=(at("stop")) data-doing="Stopping the agent…" { "Stop" }
                },
                Status::Rejected | Status::Closed => button #reopen .button type="button" data-post=(at("reopen")) data-doing="Reopening…" { "Reopen" },
                Status::Accepted => {},
                _ if can_resume => {
                    (send)
                    button #resume-turn .button.primary type="button" data-post=(at("start")) data-doing="Starting the agent…" { "Resume" }
                },
                _ => {
                    (send)
                    @if task.queue.entry.is_none() { a.button.primary href=(visit.urls.tab(&task.code, Tab::Accept)) { "Accept" } }
                },
            }
            (menu::draw(visit, Some(task)))
        }
    }
}

fn signed_in(visit: &Visit) -> Markup {
    html! {
        (crate::pages::inbox::search_button())
        span.me.muted { (visible(&visit.member.person.name)) }
        @if visit.is_viewer() { span.badge { "viewer" } }
        button.button.quiet.keys type="button" data-keys aria-label="Keyboard shortcuts" { "?" }
    }
}
