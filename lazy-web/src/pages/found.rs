//! lazy's own findings, kept separate from what the agent says.

use lazy_core::RepoPath;
use lazy_core::internal::frontend::text::{visible, visible_line};
use lazy_core::internal::frontend::{
    DetailView, Event, FindingKind, FindingView, Offer, Outcome, Remedy, Review, Run, Task,
};
use maud::{Markup, html};
use serde_json::json;

use super::Drawn;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::{alerts, remedies, words};

/// How many lines of a finding are shown before the rest is folded.
const UNFOLDED: usize = 6;

/// The findings, without those that the page shows in another place.
pub fn findings(
    visit: &Visit,
    review: &Review,
    shown_elsewhere: fn(&FindingKind) -> bool,
) -> Markup {
    let mut findings = review.findings();
    findings.retain(|found| !shown_elsewhere(&found.kind));
    html! {
        @if !findings.is_empty() || !review.notes.is_empty() || review.behind.is_some() {
            section #found .card {
                h2 { "Look here first" span.aside { "Found by lazy, independently of the agent's report" } }
                ul.signed {
                    @for found in &findings { (finding(visit, review, found)) }
                    @if let Some(behind) = &review.behind { li.note { (super::pull::behind(visit, behind)) } }
                    @for note in &review.notes { li.note { p.message { (words::with_code(note)) } } }
                }
            }
        }
    }
}

fn finding(visit: &Visit, review: &Review, found: &FindingView) -> Markup {
    let code = &review.outline.task.code;
    // After a run's output comes only the command that prints all of it, which the page shows itself.
    let first_output = found.details.iter().position(|it| it.is_output);
    let (listed, printed) = (found.details).split_at(first_output.unwrap_or(found.details.len()));
    let printed = printed.iter().filter(|it| it.is_output);
    let printed = Vec::from_iter(printed.filter_map(|it| it.text.as_deref())).join("\n");
    let (shown, folded) = listed.split_at(listed.len().min(UNFOLDED));
    let lines = |details: &[DetailView]| html! { @for line in details { (detail(visit, review, found, line)) } };
    let next = match found.kind {
        FindingKind::BlockingItems => Some(("#raised".into(), "Decide")),
        FindingKind::Protected => Some((
            format!("{}#protected", visit.urls.tab(code, Tab::Accept)),
            "Approvals",
        )),
        FindingKind::Check(_) if review.outline.task.end.is_none() => Some((
            format!("{}#gate", visit.urls.tab(code, Tab::Accept)),
            "Check",
        )),
        FindingKind::TurnFailed { .. } => Some((visit.urls.tab(code, Tab::Turns), "Turns")),
        _ => None::<(String, _)>,
    };
    let is_sent_with_refusal = matches!(
        found.kind,
        FindingKind::Check(_)
            | FindingKind::Conflicts { .. }
            | FindingKind::Uncommitted { .. }
            | FindingKind::Secrets
    ) && review
        .outline
        .queue_refusal()
        .is_some_and(|it| it.is_for_agent());
    let can_abort =
        matches!(found.kind, FindingKind::Uncommitted { .. }) && review.can_abort_merge();
    html! {
        li class=(words::tone(found.shown_level())) id={ "found-" (found.code) } {
            div.titled {
                strong.message { (words::with_code(&found.title)) (alerts::dismissed_by(found.dismissed_by.as_ref())) }
                @if can_abort { (remedies::control(visit, &Offer { remedy: Remedy::AbortMerge, task: Some(code.clone()) })) }
                @if let Some((url, label)) = next { a href=(url) { (label) " ›" } }
            }
            (lines(shown))
            @if !folded.is_empty() { details { summary { (folded.len()) " more" } (lines(folded)) } }
            @if !printed.is_empty() { pre.output tabindex="0" { (visible(&printed)) } }
            @if let Some(run) = review.whole_run(found) {
                details.detail { summary { "Full output" } pre.output tabindex="0" { (visible(&run.transcript())) } }
            }
            @if !is_sent_with_refusal { (alerts::buttons(visit, &review.outline.task, found)) }
        }
    }
}

fn detail(visit: &Visit, review: &Review, found: &FindingView, detail: &DetailView) -> Markup {
    let outline = &review.outline;
    let line = (detail.file.zip(detail.line)).map(|(file, line)| {
        (visit.urls).line(
            &outline.task.code,
            &outline.entry(file).path,
            detail.side,
            line,
        )
    });
    html! {
        p.detail {
            @if let Some((url, location)) = line.zip(detail.location()) {
                a.path href=(url) { (visible_line(&location)) } " "
            } @else if let Some(at) = &detail.path { (path(visit, review, at)) " " }
            @if let Some((text, remedy)) = detail.on_page {
                span.muted.message { (words::with_code(text)) } " "
                @if visit.can_act(&outline.task) { (remedies::control(visit, &Offer { remedy, task: Some(outline.task.code.clone()) })) }
            } @else if let Some(text) = &detail.text { span.muted.message { (words::with_code(text)) } " " }
            @if let Some(says) = &detail.agent_says { (agent_says(says)) }
            @if found.dismissed_by.is_none() { (alerts::dismissed_by(detail.dismissed_by.as_ref())) }
        }
    }
}

/// A link to the file's diff, if it is in the change.
fn path(visit: &Visit, Review { outline, .. }: &Review, path: &RepoPath) -> Markup {
    let (text, file) = (path.to_text(), outline.change.position_by_either_name(path));
    html! {
        @match file {
            Some(file) => a.path href=(visit.urls.file(&outline.task.code, &outline.entry(file).path)) { (visible_line(&text)) },
            None => span.path { (visible_line(&text)) },
        }
    }
}

fn agent_says(words: &str) -> Markup {
    html! { span.says { span.muted { "Agent: " } q { (visible(words)) } } }
}

pub fn protected(visit: &Visit, review: &Review) -> Markup {
    let task = &review.outline.task;
    html! {
        @if !review.protected.is_empty() {
            section #protected .card {
                h2 { "Protected files" span.aside { "The agent's reason is not an approval" } }
                ul.signed {
                    @for file in &review.protected {
                        @let pending = file.approved_by.is_none();
                        li.warn[pending].good[!pending] data-path=(file.path().to_text()) {
                            div.titled {
                                (path(visit, review, file.path()))
                                @if visit.can_act(task) {
                                    button.button.small type="button" data-post=(visit.urls.at(&task.code, "approve"))
                                        data-body=(json!({ "path": file.path().to_text(), "approved": pending }))
                                    { @if pending { "Approve" } @else { "Take back" } }
                                }
                            }
                            p.detail.muted { @if let Some(by) = &file.approved_by { "Approved by " (by) } @else { "Needs approval" } }
                            @if let Some(reason) = &file.reason { p.detail { (agent_says(reason)) } }
                        }
                    }
                }
            }
        }
    }
}

/// A command and what it printed, folded.
pub fn output(run: &Run) -> Markup {
    html! { details { summary { "Its output" } pre.output tabindex="0" { (visible(&run.transcript())) } } }
}

/// How a task ended and who ended it, if it has.
pub fn ending(visit: &Visit, task: &Task) -> Drawn {
    let Some(end) = &task.end else {
        return Ok(html! {});
    };
    let accepted = matches!(end.outcome, Outcome::Accepted { .. });
    let history = visit.project.tasks().history(&task.code)?;
    let reverts = visit.project.reviews().reverts_of(task)?;
    let revert = reverts
        .iter()
        .rev()
        .find_map(|it| Some((it.label()?, &it.task)));
    let record = history
        .iter()
        .rfind(|record| matches!(record.event, Event::Ended(_)));
    Ok(html! {
        section #ended .card.marked.good[accepted].note[!accepted] {
            div.titled {
                p {
                    strong { "This task was " (task.status()) }
                    @if let Some(landed) = task.landed() { " into " code { (task.target) } " as " code { (landed.commit.short()) } }
                    @if let Some(record) = record { " by " (record.by) " · " (words::time(record.at)) }
                }
                @if !accepted && !visit.is_viewer() {
                    button.button.small type="button" data-post=(visit.urls.at(&task.code, "reopen")) { "Reopen" }
                }
                @if task.landed().is_some() && revert.is_none() && !visit.is_viewer() {
                    button #revert .button.small type="button" data-post=(visit.urls.at(&task.code, "revert"))
                        title="Create a task with the inverse change, for you to review and accept" { "Revert" }
                }
            }
            @if let Some((label, code)) = revert { p #reverted-by { (label) " " a href=(visit.urls.task(code)) { (code) } "." } }
            @if let Some(reason) = &end.reason { p.message { (visible(reason)) } }
        }
    })
}
