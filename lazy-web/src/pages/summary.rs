//! The Summary tab.

use lazy_core::Status;
use lazy_core::internal::frontend::text::{size, visible};
use lazy_core::internal::frontend::{Outline, Review};
use maud::{Markup, html};
use serde_json::json;

use super::report::Report;
use super::{Drawn, feedback, found, queue, raised, so_far};
use crate::markdown::Context;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn body(visit: &Visit, outline: &Outline) -> Drawn {
    let review = visit
        .project
        .reviews()
        .full_review(&visit.actor, outline.clone())?;
    let report = Report::of(visit, outline)?;
    Ok(html! {
        (title(visit, &review))
        @if outline.task.status() == Status::Working { (so_far::cards(visit, &outline.task)) }
        (queue::card(visit, outline))
        (super::pull_request::card(visit, outline))
        (crate::rounds::opening(visit, &review)?)
        (report.screenshots())
        (found::ending(visit, &outline.task)?)
        div.columns.reports {
            div.column { (found::findings(visit, &review, |_| false)) (raised::items(visit, outline)) }
            div.column { (report.behaviour()) (crate::opinion::card(visit, outline)?) (feedback::comments(visit, &review)) (crate::opinion::spending(&outline.task)) (attachments(visit, outline)) }
        }
    })
}

fn title(visit: &Visit, review: &Review) -> Markup {
    let (task, tally) = (&review.outline.task, review.reading.total());
    // The page stays at the commit that it was opened on.
    let tip = review.outline.branch_tip.as_ref();
    let is_behind = task.status().is_open() && tip.is_some() && tip != review.outline.head();
    html! {
        header #title .titled {
            div {
                h1 { (visible(&task.brief.goal)) }
                p.facts {
                    @if tally.files > 0 { (words::size(&tally)) (words::unread(&tally)) }
                    @else if is_behind { a #latest href=(visit.urls.task(&task.code)) { "Show the new commits" } }
                    @else if task.status() != Status::Working { span.muted { "No changes" } }
                    @if let Some(parent) = &task.parent { span.muted { "subtask of " a href=(visit.urls.task(parent)) { (parent) } } }
                    @if let Some(original) = &task.reverts { span #reverts .muted { "reverts " a href=(visit.urls.task(original)) { (original) } } }
                }
            }
            div.buttons {
                (super::pull_request::open_button(visit, &review.outline))
                @if tally.files > 0 { a.button href=(visit.urls.tab(&task.code, Tab::Changes)) { "Read the changes ›" } }
            }
        }
    }
}

fn attachments(visit: &Visit, outline: &Outline) -> Markup {
    let task = &outline.task;
    let given = Vec::from_iter(
        task.given_artifacts()
            .filter_map(|it| it.to_image_ref(None)),
    );
    html! {
        @if !task.artifacts.is_empty() {
            section #artifacts .card {
                h2 { "Artifacts" }
                @if !given.is_empty() {
                    div.images { @for image in &given { (Context::plain(&visit.urls, outline).image(image, &image.artifact)) } }
                }
                ul.plain {
                    @for file in task.artifacts.values() {
                        li {
                            a.path href=(visit.urls.artifact(&task.code, &file.name)) download { (visible(&file.name)) }
                            " " span.muted { (size(file.size)) }
                            @if visit.can_act(task) {
                                " " button.button.small.quiet type="button" data-post=(visit.urls.at(&task.code, "detach")) data-body=(json!({ "name": file.name }))
                                    data-confirm={ "Remove " (visible(&file.name)) "? A report that shows it keeps its own copy." }
                                    aria-label={ "Remove " (visible(&file.name)) } { "Remove" }
                            }
                        }
                    }
                }
            }
        }
        @if let Some(prompt) = &task.brief.prompt {
            details #prompt .card { summary { "The task's prompt" } (Context::plain(&visit.urls, outline).text(prompt)) }
        }
    }
}
