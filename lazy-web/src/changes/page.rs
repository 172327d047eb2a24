//! The page's own markup: the map, the groups' headings, and the content before and after the diff.

use axum::Json;
use axum::extract::{Path, Query};
use lazy_core::internal::frontend::text::{self, visible_line};
use lazy_core::internal::frontend::{
    JumpLinks, Outline, ReadingScope, ReportHistory, ReportView, SectionView,
};
use lazy_core::{DiffOptions, SectionKind, TaskCode};
use maud::{Markup, html};
use serde::Deserialize;

use super::pin::{self, Pinned};
use super::plan::{self, Group, Plan};
use super::{ASSETS, picker, preview, sheet};
use crate::assets::SCRIPT;
use crate::error::WebError;
use crate::layout::{Page, task_page};
use crate::markdown::{self, Context};
use crate::urls::{Tab, encode};
use crate::visit::Visit;
use crate::words;

/// How many files come with the page itself, without colour.
const FIRST_FILES: usize = 3;

#[derive(Clone, Deserialize)]
pub struct Asked {
    view: Option<String>,
    region: Option<String>,
    unread: Option<String>,
}

/// What the page's address chooses.
#[derive(Clone, Copy)]
struct View<'a> {
    raw: bool,
    region: Option<&'a str>,
    unread: bool,
    options: &'a DiffOptions,
}

impl View<'_> {
    fn url(self, page: &str) -> String {
        let choices = [
            self.raw.then(|| "view=raw".into()),
            self.region.map(|id| format!("region={}", encode(id))),
            self.unread.then(|| "unread=1".into()),
        ];
        match choices
            .into_iter()
            .flatten()
            .chain(picker::query(self.options))
            .collect::<Vec<String>>()
            .join("&")
        {
            query if query.is_empty() => page.into(),
            query => format!("{page}?{query}"),
        }
    }
}

pub async fn show(
    visit: Visit,
    Path(code): Path<TaskCode>,
    Query(asked): Query<Asked>,
    Query(picked): Query<picker::Picked>,
) -> Result<Markup, WebError> {
    let show = move |visit: &Visit| {
        let (project, outline) = (&visit.project, visit.project.reviews().outline(&code)?);
        let options = picked.options()?;
        // The page's frame and its actions are about the whole change.
        let whole = (options != DiffOptions::default()).then(|| outline.clone());
        let mut outline = project.reviews().select(&visit.actor, outline, &options)?;
        project.reviews().fold_if_known(&mut outline);
        let view = View {
            options: &options,
            raw: asked.view.as_deref() == Some("raw"),
            region: asked.region.as_deref(),
            unread: (asked.unread.as_deref()).is_some_and(|on| !matches!(on, "0" | "false")),
        };
        let scope = ReadingScope {
            raw: view.raw,
            region: view.region.map(|id| outline.region(id)).transpose()?,
            unread: (view
                .unread
                .then(|| project.reviews().reading(&visit.actor, &outline)))
            .transpose()?,
        };
        let plan = plan(visit, &outline, &scope)?;
        let files = scope.region.map(|region| &region.files[..]);
        project
            .reviews()
            .mark_code_shown(&visit.actor, &outline, files);
        let page = Page {
            head: head(visit),
            toolbar: html! { (picker::button(&outline, &options)) (toolbar(&plan, view)) },
            body: body(visit, &outline, &plan, &scope, view),
            full_width: true,
        };
        Ok(task_page(
            visit,
            whole.as_ref().unwrap_or(&outline),
            Tab::Changes,
            page,
        ))
    };
    visit.run(show).await
}

/// The intro's sections with their jump links, which take too long to find for the first paint.
pub async fn linked_intro(visit: Visit, pinned: Pinned) -> Result<Json<Vec<String>>, WebError> {
    let linked = move |visit: &Visit| {
        let outline = pinned.outline(visit)?;
        let (links, reports) = (
            visit.project.reviews().jump_links(&outline)?,
            ReportHistory::of(&outline.task),
        );
        let sections = sections(visit, &outline, reports.report.as_ref(), Some(&links));
        Ok(Json(sections.map(|(_, prose)| prose.0).collect()))
    };
    visit.run(linked).await
}

fn plan<'a>(
    visit: &Visit,
    outline: &'a Outline,
    scope: &ReadingScope<'a>,
) -> Result<Plan<'a>, WebError> {
    let context = Context::plain(&visit.urls, outline);
    let (groups, steps) = plan::steps(outline, scope, |prose| markdown::render(prose, &context));
    let keys = steps.iter().filter_map(|step| step.key.as_deref());
    let first = sheet::Wanted {
        keys: keys.take(FIRST_FILES).collect::<Vec<_>>().join(","),
        unread: scope.unread.is_some(),
        plain: true,
        ..sheet::Wanted::default()
    };
    Ok(Plan {
        url: visit.urls.tab(&outline.task.code, Tab::Changes),
        pin: pin::query(outline),
        acts: visit.can_act(&outline.task),
        scoped: scope.region.is_some() || outline.partial.is_some() || first.unread,
        unread: first.unread,
        files: plan::files(outline),
        sheets: sheet::sheets(visit, outline, &first)?,
        groups,
        steps,
    })
}

fn head(visit: &Visit) -> Markup {
    html! {
        @for asset in ASSETS {
            @let rel = if asset.content_type == SCRIPT { "modulepreload" } else { "stylesheet" };
            link rel=(rel) href=(visit.urls.asset(asset.name));
        }
        script type="module" src=(visit.urls.asset("changes/main.js")) {}
    }
}

fn toolbar(plan: &Plan<'_>, view: View<'_>) -> Markup {
    html! {
        button #show-map .button.small type="button" aria-expanded="false" { "Files" }
        span #read-count {}
        nav.switch aria-label="Which hunks" {
            @for (label, unread) in [("Unread", true), ("All", false)] {
                a href=(View { unread, ..view }.url(&plan.url)) aria-current=(view.unread == unread) { (label) }
            }
        }
        .switch.columns role="group" aria-label="Columns" {
            button type="button" data-split="false" { "Unified" }
            button type="button" data-split="true" { "Split" }
        }
    }
}

fn body(
    visit: &Visit,
    outline: &Outline,
    plan: &Plan<'_>,
    scope: &ReadingScope<'_>,
    view: View<'_>,
) -> Markup {
    let json = serde_json::to_string(plan).expect("a plan has only strings as keys");
    html! {
        .changes {
            nav #sidebar aria-label="The change" {
                .finders {
                    button.button type="button" data-find="text" { "Search" kbd { "/" } }
                    button.button type="button" data-find="file" { "Go to file" kbd { "t" } }
                }
                .filter {
                    input #filter type="search" placeholder="Filter files" aria-label="Filter the file tree" autocomplete="off" spellcheck="false";
                    span #filtered role="status" {}
                }
                #map { div {} }
                @if !outline.regions.list.is_empty() {
                    .switch {
                        @for (label, raw) in [("Walkthrough", false), ("Raw files", true)] {
                            a href=(View { raw, ..view }.url(&plan.url)) aria-current=(view.raw == raw) { (label) }
                        }
                    }
                }
            }
            #diff {
                (intro(visit, outline, plan, scope, view))
                @for (at, group) in plan.groups.iter().enumerate() {
                    (chapter(visit, outline, at, group))
                    @if at == 0 { (preview::draw(plan)) }
                }
                @if plan.groups.is_empty() { (preview::draw(plan)) }
                (end(visit, outline, plan))
            }
            dialog #finder aria-label="Find" {
                input role="combobox" aria-controls="found" aria-expanded="true" autocomplete="off" spellcheck="false";
                #found role="listbox" {}
                p role="status" {}
            }
            // Last, since it grows with the change.
            #plan hidden data-plan=(json) {}
        }
    }
}

/// How the work was done, by the report's sections.
fn sections<'a>(
    visit: &'a Visit,
    outline: &'a Outline,
    report_view: Option<&'a ReportView>,
    links: Option<&'a JumpLinks>,
) -> impl Iterator<Item = (&'a SectionView, Markup)> {
    let context = Context {
        links,
        report_view,
        ..Context::plain(&visit.urls, outline)
    };
    let all = report_view
        .into_iter()
        .flat_map(|report_view| &report_view.sections);
    all.filter(|one| {
        matches!(
            one.kind,
            SectionKind::Implementation | SectionKind::Commentary
        )
    })
    .map(move |section| (section, markdown::render(&section.document, &context)))
}

fn intro(
    visit: &Visit,
    outline: &Outline,
    plan: &Plan<'_>,
    scope: &ReadingScope<'_>,
    view: View<'_>,
) -> Markup {
    let reports = ReportHistory::of(&outline.task);
    let earlier = reports.report.as_ref().filter(|_| reports.is_earlier);
    let version = reports
        .report
        .as_ref()
        .and_then(|report| report.version.as_ref());
    let whole = text::count(outline.change.len(), "file");
    html! {
        #intro {
            .overview {
                b #to-read {}
                b { (whole) }
                span.size data-size="" { ins {} del {} }
                span #folded {}
                @if let Some(region) = scope.region {
                    span.remark.scope {
                        "Scoped to " b { (visible_line(&region.title)) } ": " (region.files.len()) " of " (whole) ". "
                        a href=(View { region: None, ..view }.url(&plan.url)) { "Show the whole change" }
                    }
                }
                @if let Some(partial) = &outline.partial {
                    span #partial .remark.scope { (partial.notes().join(" ")) " " a href=(plan.url) { "Show the whole change" } }
                }
                @if view.unread { span.remark.scope { "Hunks that you have read are hidden." } }
                #notes {}
            }
            @for (section, prose) in sections(visit, outline, reports.report.as_ref(), None) {
                details.section {
                    summary {
                        b { (section.kind.label()) @if let Some(earlier) = earlier { " (turn " (earlier.turn) ")" } }
                        (words::age(outline, version))
                        span { (visible_line(&text::shorten(text::first_line(&section.document.plain_text()), 200))) }
                    }
                    div { (prose) }
                }
            }
        }
    }
}

fn chapter(visit: &Visit, outline: &Outline, at: usize, group: &Group<'_>) -> Markup {
    let region = group.region;
    html! {
        .chapter id={ "group-" (region.id) } tabindex="-1" {
            header {
                h2 {
                    a href={ "#group-" (encode(&region.id)) } {
                        @if let Some(number) = group.number { span.number { (number) } }
                        (visible_line(&region.title))
                    }
                }
                span.badge { (region.tier) }
                span.extent { (text::count(region.files.len(), "file")) }
                span.size data-size=(at) { ins {} del {} }
                div data-sign-off=(region.id) {}
            }
            @if let Some(note) = &region.note { p.remark { (note) } }
            @if let Some(summary) = &region.summary { (Context::plain(&visit.urls, outline).text(summary)) }
        }
    }
}

fn end(visit: &Visit, outline: &Outline, plan: &Plan<'_>) -> Markup {
    html! {
        #end tabindex="-1" {
            .finish.card {
                @if outline.change.is_empty() {
                    @if outline.partial.is_some() { "There are no changes in this view." } @else { "This task has changed no file." }
                } @else {
                    b { @if plan.scoped { "End of this view." } @else { "End of the change." } }
                }
                span #left hidden[outline.change.is_empty()] {}
                div data-sign-off="" hidden[outline.change.is_empty()] {}
                @if plan.acts { a.button href=(visit.urls.tab(&outline.task.code, Tab::Accept)) { "Go to Accept" } }
            }
            #other-comments {}
        }
    }
}
