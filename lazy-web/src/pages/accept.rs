//! The Accept tab: what the task does, beside what stands in its way.

use lazy_core::Blocker;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Outline, Review};
use maud::{Markup, html};

use super::report::Report;
use super::{Drawn, found, secrets};
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn body(visit: &Visit, outline: &Outline) -> Drawn {
    let review = visit
        .project
        .reviews()
        .review_of(&visit.actor, outline.clone())?;
    let (report, task) = (Report::of(visit, outline)?, &outline.task);
    Ok(html! {
        h1 { (visible(&task.brief.goal)) }
        div.columns {
            div.column { (report.screenshots()) (report.behaviour()) (report.verify().unwrap_or_default()) }
            div.column {
                (found::ending(visit, task)?)
                @if task.status().is_open() { (gate(visit, &review)) }
                (secrets::card(visit, &review))
                (found::protected(visit, &review))
                (found::findings(visit, &review, &["blocking-items", "protected", "conflicts", "check", "check-inputs", "reverted-protected"]))
                @if visit.can_act(task) { (reject(visit, outline)) }
            }
        }
    })
}

fn gate(visit: &Visit, review: &Review) -> Markup {
    let (task, verdict, tally) = (
        &review.outline.task,
        &review.verdict,
        review.reading.total(),
    );
    let (at, changes) = (
        |route| visit.urls.at(&task.code, route),
        visit.urls.tab(&task.code, Tab::Changes),
    );
    let check = review
        .findings()
        .into_iter()
        .find(|found| found.code == "check");
    html! {
        section #gate .card {
            h2 {
                @if verdict.passes() { "Ready to accept" } @else { "Not ready to accept" }
                @if let Some(head) = review.outline.head() { span.aside { code { (head.short()) } " into " code { (task.target) } } }
            }
            ul.signed {
                @for blocker in verdict.blockers() { (blocking(visit, review, blocker)) }
                @for notice in verdict.notices() {
                    @let unseen = verdict.unseen_changes() == Some(notice);
                    li.warn[unseen].note[!unseen] data-notice=(notice.code()) { p.message { (words::with_code(notice.message())) } }
                }
                @if tally.files > 0 {
                    li.good[tally.unread == 0].note[tally.unread > 0] {
                        div.titled {
                            p.facts { (words::size(&tally)) (words::unread(&tally)) }
                            @if tally.unread > 0 { a href={ (changes) "?unread=1" } { "Read ›" } }
                        }
                    }
                }
                @if let Some(found) = &check {
                    li #check class=(words::tone(found.level)) {
                        p { (found.title) }
                        @if let Some(record) = &review.check { (found::output(&record.run)) }
                    }
                }
            }
            @if visit.can_act(task) && review.outline.range.is_some() {
                div.buttons {
                    button #accept .button.primary type="button" data-run=(at("accept")) { "Accept into " (task.target) }
                    @if check.is_some() { button #run-check .button type="button" data-run=(at("check")) { "Run the check" } }
                    button #sync .button type="button" data-post=(at("sync")) { "Sync with " (task.target) }
                }
                div #outcome data-keep aria-live="polite" {}
            }
        }
    }
}

/// The cause, and a link to where it is mended. A refusal gives the way out in full.
fn blocking(visit: &Visit, review: &Review, blocker: &Blocker) -> Markup {
    let tab = |tab| visit.urls.tab(&review.outline.task.code, tab);
    let next = match blocker.code() {
        "blocking-item" => Some((format!("{}#raised", tab(Tab::Summary)), "Decide")),
        "protected-pending" => Some(("#protected".into(), "Approve")),
        "sign-off-missing" => Some((tab(Tab::Regions), "Sign off")),
        "head-moved" => Some((tab(Tab::Changes), "Read")),
        "not-parked" => Some((tab(Tab::Turns), "Turns")),
        "conflict" | "dirty-worktree" => {
            Some((format!("{}#feedback", tab(Tab::Turns)), "Tell the agent"))
        }
        "turn-unfinished" => Some((format!("{}#feedback", tab(Tab::Turns)), "Send it back")),
        "feedback-undelivered" => {
            Some((format!("{}#feedback", tab(Tab::Turns)), "Send or resolve"))
        }
        _ => None,
    };
    let message = blocker.message();
    let cause = message
        .rsplit_once("\n\n")
        .filter(|_| next.is_some())
        .map_or(message, |(cause, _)| cause);
    html! {
        li.bad data-blocker=(blocker.code()) {
            div.titled {
                p.message { (words::with_code(cause)) }
                @if let Some((url, label)) = next { a href=(url) { (label) " ›" } }
            }
        }
    }
}

fn reject(visit: &Visit, Outline { task, .. }: &Outline) -> Markup {
    html! {
        details #reject .card {
            summary { "Reject this task" }
            form.stack data-post=(visit.urls.at(&task.code, "reject")) {
                textarea name="reason" data-draft="reject" aria-label="Why" placeholder="Why, if you want it on record" {}
                div.buttons {
                    button.button.danger type="submit" { "Reject" }
                    span.muted { "Nothing is merged. Its work is kept, and it can be reopened." }
                }
            }
        }
    }
}
