//! The Accept tab: what the task does, beside what blocks it.

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Explanation, FindingKind, Outline, Review};
use lazy_core::{Ending, MergeStyle};
use maud::{Markup, html};

use super::report::Report;
use super::{Drawn, found, queue, secrets};
use crate::urls::Tab;
use crate::visit::Visit;
use crate::{alerts, forms, remedies, words};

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
                @if visit.can_act(task) { (reject(visit, outline)?) }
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
    if !review.verdict.can_queue() {
        "Not ready to accept"
    } else if !review.verdict.passes() {
        "Waiting for CI"
    } else if review.outline.in_queue().is_some() {
        "Waiting to land"
    } else if has_failed {
        "The last check did not pass"
    } else if review.outline.queue_refusal().is_some() {
        "The last accept did not land"
    } else if review.outline.task.ended_early() == Some(Ending::Stopped) {
        "The agent has not declared the work done"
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
    let explain =
        |explanation: &Explanation| remedies::explain_in(visit, Some(&review.outline), explanation);
    let is_refused = review
        .outline
        .queue_refusal()
        .is_some_and(|it| it.is_for_agent());
    html! {
        section #gate .card {
            h2 {
                (heading(review))
                @if let Some(head) = review.outline.head() { span.aside { code { (head.short()) } " into " code { (task.target) } } }
            }
            ul.signed {
                @for blocker in verdict.blockers() {
                    li.bad data-blocker=(blocker.code()) { (explain(&blocker.explain())) }
                }
                @for notice in verdict.notices() {
                    @let unseen = verdict.unseen_changes() == Some(notice);
                    li.warn[unseen].note[!unseen] data-notice=(notice.code()) { (explain(&notice.explain())) }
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
                        @if !is_refused { (alerts::buttons(visit, task, found)) }
                    }
                }
            }
            @if visit.can_act(task) && review.outline.range.is_some() && review.outline.in_queue().is_none() {
                div.buttons {
                    button #accept .button.primary type="button" data-run=(at("accept")) data-fields="accept-options" { "Accept into " (task.target) }
                    @if check.is_some() { button #run-check .button type="button" data-run=(at("check")) data-fields="accept-options" { "Run the check" } }
                    button #sync .button type="button" data-post=(at("sync")) { "Sync with " (task.target) }
                }
                (options(review, check.is_some()))
                div #outcome data-keep aria-live="polite" {}
            }
        }
    }
}

/// What `lazy accept` and `lazy check` take as flags, other than overrides.
fn options(review: &Review, has_check: bool) -> Markup {
    let styles = [
        (MergeStyle::Merge, "Merge commit"),
        (MergeStyle::Squash, "Squash into one commit"),
    ];
    html! {
        details #accept-options {
            summary { "Options" }
            div.stack {
                div.buttons role="radiogroup" aria-label="How it lands" {
                    @for (style, label) in styles {
                        @let is_usual = style == review.merge_style();
                        label.choice { input type="radio" name="style" value=(if is_usual { String::new() } else { style.to_string() }) checked[is_usual]; (label) }
                    }
                }
                label.field {
                    "Commit message"
                    textarea name="message" data-draft="commit-message" placeholder="By default, the task's goal and its report's summary" {}
                }
                label.field { "Reason, recorded with the task and in the commit" input type="text" name="reason" autocomplete="off"; }
                @if has_check {
                    label.choice { input type="checkbox" name="fresh"; "Check in a fresh checkout of the merge" }
                    label.choice { input type="checkbox" name="once"; "With Run the check, skip the runs that test the task's tests" }
                }
            }
        }
    }
}

fn reject(visit: &Visit, Outline { task, .. }: &Outline) -> Drawn {
    Ok(html! {
        details #reject .card {
            summary { "Reject this task" }
            form.stack data-post=(visit.urls.at(&task.code, "reject")) {
                textarea name="reason" data-draft="reject" aria-label="Why" placeholder="Reason (optional)" {}
                (forms::with_subtasks(visit, task)?)
                div.buttons {
                    button.button.danger type="submit" { "Reject" }
                    span.muted { "Nothing is merged. Its work is kept, and it can be reopened." }
                }
            }
        }
    })
}
