//! The Accept tab: what the task does, beside what blocks it.

use lazy_core::Blocker;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{FindingKind, Outline, Remedy, Review};
use maud::{Markup, html};

use super::report::Report;
use super::{Drawn, found, queue, secrets};
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn body(visit: &Visit, outline: &Outline) -> Drawn {
    let review = visit
        .project
        .reviews()
        .full_review(&visit.actor, outline.clone())?;
    let (report, task) = (Report::of(visit, outline)?, &outline.task);
    Ok(html! {
        h1 { (visible(&task.brief.goal)) }
        div.columns {
            div.column { (report.screenshots()) (report.behaviour()) (report.verify().unwrap_or_default()) }
            div.column {
                (found::ending(visit, task)?)
                (queue::card(visit, outline))
                @if task.status().is_open() { (gate(visit, &review)) }
                (secrets::card(visit, &review))
                (found::protected(visit, &review))
                (found::findings(visit, &review, is_in_gate))
                @if visit.can_act(task) { (reject(visit, outline)) }
            }
        }
    })
}

/// Whether the gate's card or the protected files' card already shows this finding.
fn is_in_gate(kind: &FindingKind) -> bool {
    matches!(
        kind,
        FindingKind::BlockingItems
            | FindingKind::Protected
            | FindingKind::Conflicts { .. }
            | FindingKind::Check(_)
            | FindingKind::CheckInputs
            | FindingKind::RevertedProtected
    )
}

fn heading(review: &Review) -> &'static str {
    let has_failed = review
        .check
        .as_ref()
        .is_some_and(|check| !check.run.passed());
    if !review.verdict.passes() {
        "Not ready to accept"
    } else if review.outline.in_queue().is_some() {
        "Waiting to land"
    } else if has_failed {
        "The last check did not pass"
    } else if review.outline.queue_refusal().is_some() {
        "The last accept did not land"
    } else {
        "Ready to accept"
    }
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
        .find(|found| matches!(found.kind, FindingKind::Check(_)));
    html! {
        section #gate .card {
            h2 {
                (heading(review))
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
            @if visit.can_act(task) && review.outline.range.is_some() && review.outline.in_queue().is_none() {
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

/// A blocker's cause and a link to its remedy, or its whole message if no page has the remedy.
fn blocking(visit: &Visit, review: &Review, blocker: &Blocker) -> Markup {
    let tab = |tab| visit.urls.tab(&review.outline.task.code, tab);
    let feedback = |label| Some((format!("{}#feedback", tab(Tab::Turns)), label));
    let next = match blocker.remedy() {
        Remedy::DecideItems => Some((format!("{}#raised", tab(Tab::Summary)), "Decide")),
        Remedy::ApproveFiles => Some(("#protected".into(), "Approve")),
        Remedy::SignOff => Some((tab(Tab::Regions), "Sign off")),
        Remedy::ReadChanges => Some((tab(Tab::Changes), "Read")),
        Remedy::SeeTurns => Some((tab(Tab::Turns), "Turns")),
        Remedy::TellAgent | Remedy::WaitForAgent => feedback("Tell the agent"),
        Remedy::ContinueTurn => feedback("Send it back"),
        Remedy::DeliverFeedback => feedback("Send or resolve"),
        Remedy::ApproveSecrets | Remedy::Manual => None,
    };
    let text = match next {
        Some(_) => blocker.cause(),
        None => blocker.message(),
    };
    html! {
        li.bad data-blocker=(blocker.code()) {
            div.titled {
                p.message { (words::with_code(text)) }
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
                textarea name="reason" data-draft="reject" aria-label="Why" placeholder="Reason (optional)" {}
                div.buttons {
                    button.button.danger type="submit" { "Reject" }
                    span.muted { "Nothing is merged. Its work is kept, and it can be reopened." }
                }
            }
        }
    }
}
