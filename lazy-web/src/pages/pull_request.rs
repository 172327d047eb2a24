//! A task's pull request on the pages: publishing it, and its CI.

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Badge, Outline, PullEvent, Task, Tone};
use lazy_core::{CiState, PublishOptions};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use crate::actions::{Acted, Done, Nothing};
use crate::visit::Visit;

#[derive(Deserialize)]
pub struct Publish {
    #[serde(default)]
    draft: bool,
}

/// Publishes the commit that the page shows, and no later one.
pub fn publish(visit: &Visit, outline: Outline, Publish { draft }: Publish) -> Acted {
    let options = PublishOptions::default()
        .with_draft(draft)
        .with_watch(visit.watch());
    let shown = outline.head().map(|head| head.as_str());
    let options = shown.into_iter().fold(options, PublishOptions::with_head);
    let published = (visit.project.pulls()).publish(&visit.actor, &outline.task.code, &options)?;
    Ok(Done::noting(published.to_string(), published.notes()))
}

pub fn send_ci(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let pulls = visit.project.pulls();
    Ok(
        match pulls.send_failed_jobs(&visit.actor, &task.code, &visit.watch())? {
            Some(started) => Done::noting(
                format!("Sent the failed jobs, and started turn {}.", started.turn()),
                started.notes(),
            ),
            None => Done::saying("Queued the failed jobs for the agent."),
        },
    )
}

pub fn trust(visit: &Visit, outline: Outline, _: Nothing) -> Acted {
    let (pulls, code) = (visit.project.pulls(), &outline.task.code);
    pulls.trust_at(&visit.actor, code, outline.head())?;
    Ok(Done::saying(format!(
        "The code that {code} has now may run here."
    )))
}

fn is_offered(visit: &Visit, task: &Task) -> bool {
    visit.can_act(task) && task.can_be_published() && visit.project.pulls().has_base(task)
}

/// The Summary's button, until the task has a pull request.
pub fn open_button(visit: &Visit, outline: &Outline) -> Markup {
    let task = &outline.task;
    html! {
        @if task.pull_request.is_none() && !outline.change.is_empty() && is_offered(visit, task) {
            button #publish .button type="button" data-post=(visit.urls.at(&task.code, "publish")) data-doing="Publishing…"
                title="Push the branch, and open a pull request" { "Publish" }
        }
    }
}

pub fn menu_items(visit: &Visit, task: &Task) -> Markup {
    let url = visit.urls.at(&task.code, "publish");
    html! {
        @if is_offered(visit, task) {
            button type="button" data-post=(url) data-doing="Publishing…" { @if task.pull_request.is_some() { "Publish again" } @else { "Publish" } }
            @if task.pull_request.is_none() {
                button #publish-draft type="button" data-post=(url) data-body=(json!({ "draft": true })) data-doing="Publishing…" { "Publish as a draft" }
            }
        }
    }
}

fn badge(label: impl std::fmt::Display, tone: Tone) -> Markup {
    html! {
        span.badge.accent[tone == Tone::Active].good[tone == Tone::Good].warn[tone == Tone::Warning].bad[tone == Tone::Bad] { (label.to_string()) }
    }
}

pub fn card(visit: &Visit, outline: &Outline) -> Markup {
    let (task, badges) = (&outline.task, outline.pull_badges());
    let Some(pull) = &task.pull_request else {
        return html! {};
    };
    let (seen, has_failed) = (&pull.seen, outline.has_failed_jobs());
    let jobs = |passed: bool| {
        let jobs = (pull.jobs().iter()).filter(move |job| (job.state == CiState::Passed) == passed);
        html! {
            ul.plain.jobs {
                @for job in jobs {
                    li {
                        (badge(job.state.as_str(), job.state.tone())) " "
                        @if let Some(url) = &job.url { a href=(url) target="_blank" rel="noopener noreferrer" { (job.name) } } @else { (job.name) }
                    }
                }
            }
        }
    };
    let passed = pull
        .jobs()
        .iter()
        .filter(|job| job.state == CiState::Passed)
        .count();
    let at = |route| visit.urls.at(&task.code, route);
    html! {
        section #pull-request .card.marked[has_failed].bad[has_failed] {
            div.titled {
                div {
                    h2 { a href=(seen.url) target="_blank" rel="noopener noreferrer" { "Pull request #" (seen.number) } }
                    p.facts {
                        (badge(seen.state.as_str(), badges[0].tone()))
                        @for other in &badges[1..] { (badge(other, other.tone())) }
                        span.muted { "by " (seen.author) @if seen.from_fork { ", from a fork" } }
                        span.muted { code { (seen.head.short()) } " into " code { (visible(&seen.base)) } }
                    }
                }
                @if visit.can_act(task) {
                    div.buttons {
                        @if task.can_be_published() {
                            button #publish .button.primary[badges.contains(&Badge::PullDiffers)] type="button" data-post=(at("publish"))
                                data-doing="Publishing…" title="Push the branch, and update the pull request" { "Publish again" }
                        }
                        @if has_failed {
                            button #send-ci .button.primary type="button" data-post=(at("send-ci")) data-doing="Reading the logs…"
                                data-command="Send the failed jobs to the agent" { "Send to the agent" }
                        }
                    }
                }
            }
            @if seen.state.is_open() {
                @if passed < pull.jobs().len() { (jobs(false)) }
                @if passed > 0 { details { summary { (passed) " passed" } (jobs(true)) } }
            }
            @if let Some(warning) = outline.foreign_code_warning() {
                div.buttons {
                    span.muted { (warning) }
                    @if visit.can_act(task) { button #trust .button.small type="button" data-post=(at("trust")) { "Let its code run" } }
                }
            }
        }
    }
}

/// The event's line in the task's history, to follow the actor's name.
pub fn describe(event: &PullEvent) -> Option<String> {
    Some(match event {
        PullEvent::Linked(pull) => {
            format!("linked pull request #{}, by {}", pull.number, pull.author)
        }
        PullEvent::Published { pull, .. } => {
            format!(
                "published `{}` as pull request #{}",
                pull.head.short(),
                pull.number
            )
        }
        PullEvent::Seen(pull) if !pull.state.is_open() => {
            format!(
                "saw that pull request #{} is {}",
                pull.number,
                pull.state.as_str()
            )
        }
        PullEvent::Ci(ci) if matches!(ci.state(), CiState::Passed | CiState::Failed) => {
            format!(
                "saw that CI {} on `{}`",
                ci.state().as_str(),
                ci.head.short()
            )
        }
        PullEvent::Pulled(head) => format!(
            "brought the pull request's commits, up to `{}`",
            head.short()
        ),
        PullEvent::Commented { author, .. } => {
            format!("brought a comment by {author} from the forge")
        }
        PullEvent::CodeAllowed(head) => {
            format!("let the pull request's code run, up to `{}`", head.short())
        }
        PullEvent::Pushed(_)
        | PullEvent::Seen(_)
        | PullEvent::Ci(_)
        | PullEvent::CommentDeleted(_) => return None,
    })
}
