//! A task's events, turn by turn, each with who and when.

use lazy_core::internal::frontend::text::seconds;
use lazy_core::internal::frontend::{
    CommentId, CommentKind, Event, Outcome, Outline, QueueEvent, RaisedId, Record, ReportView,
    Ruling, Run, ThreadEvent, Turn, TurnEvent,
};
use lazy_core::{Ending, QueueOutcome};
use maud::{Markup, html};

use super::found;
use crate::markdown::{self, Context};
use crate::words;

/// The latest turn first. A turn's card runs until the next turn opens, so it holds its review too.
pub fn cards(context: &Context<'_>, records: &[Record]) -> Markup {
    let opens = |record: &Record| matches!(record.event, Event::Turn(TurnEvent::Opened { .. }));
    let periods: Vec<&[Record]> = records.chunk_by(|_, next| !opens(next)).collect();
    html! {
        @for (number, period) in periods.into_iter().enumerate().rev() {
            @let turn = number.checked_sub(1).and_then(|at| context.outline.task.turns.get(at));
            section.card id={ "turn-" (number) } {
                h2 { @if let Some(turn) = turn { (heading(turn)) } @else { "Before the first turn" } }
                ol.events { (events(context, turn, period)) }
            }
        }
    }
}

fn heading(turn: &Turn) -> Markup {
    html! {
        "Turn " (turn.number)
        @if turn.is_running() { span.badge.accent { "working" } }
        @if let Some(ending) = turn.ending {
            span.badge.good[ending == Ending::Done].warn[ending == Ending::NeedsDecision].bad[ending.is_abnormal()] {
                (ending.as_str().replace('_', " "))
            }
        }
        span.aside {
            @if let Some(elapsed) = turn.elapsed() { (seconds(elapsed)) }
            @if let Some(usage) = turn.usage() { " · " (usage) }
        }
    }
}

fn events(context: &Context<'_>, turn: Option<&Turn>, period: &[Record]) -> Markup {
    let last_report = period
        .iter()
        .rposition(|record| matches!(record.event, Event::Reported { .. }));
    html! {
        @for (at, record) in period.iter().enumerate() {
            @if let Some((line, text)) = describe(context.outline, &record.event) {
                li {
                    (words::time(record.at))
                    div {
                        p.message { (words::who(&record.by)) " " (words::with_code(&line)) }
                        @if let Some(text) = text { blockquote.decision { (context.text(text)) } }
                        @if let Some(report_view) = turn.filter(|_| last_report == Some(at)).and_then(ReportView::of) {
                            (report(context, &report_view))
                        }
                        @match &record.event {
                            Event::Checked(check) => (found::output(&check.run)),
                            Event::Turn(TurnEvent::PostTurnChecked(run)) | Event::InTurn(_, TurnEvent::PostTurnChecked(run)) => (found::output(run)),
                            _ => {},
                        }
                    }
                }
            }
        }
    }
}

fn report(context: &Context<'_>, report_view: &ReportView) -> Markup {
    let context = Context {
        report_view: Some(report_view),
        ..*context
    };
    html! {
        details.report {
            summary { "The report" }
            @for section in &report_view.sections { h3 { (section.kind.label()) } (markdown::render(&section.document, &context)) }
        }
    }
}

/// A description of the event, worded to follow the actor's name, and the text that came with it.
/// lazy's own bookkeeping is left out.
fn describe<'a>(outline: &Outline, event: &'a Event) -> Option<(String, Option<&'a String>)> {
    let region = |id: &Option<String>| {
        id.as_ref()
            .map_or("the whole change".into(), |id| format!("region `{id}`"))
    };
    let title = |id: RaisedId| {
        outline
            .task
            .raised
            .iter()
            .find(|raised| raised.id == id)
            .map(|raised| &raised.item.title)
    };
    let is_suggested = |id: &CommentId| {
        (outline.task.comments.iter()).any(|it| it.id == *id && it.kind == CommentKind::Suggested)
    };
    Some(match event {
        Event::Created { brief, target, .. } => (
            format!("created the task, to land on `{target}`"),
            Some(&brief.goal),
        ),
        Event::Branched { branch, .. } => (format!("put it on the branch `{}`", branch.name), None),
        Event::Synced(commit) => (
            format!("merged the target in, at `{}`", commit.short()),
            None,
        ),
        Event::Retargeted { target, .. } => (format!("changed the target to `{target}`"), None),
        Event::AgentChanged { agent, model } => {
            let agent = agent.map_or("the default agent".into(), |agent| format!("`{agent}`"));
            let model = model.as_ref().map_or("its default model".into(), |model| {
                format!("the model `{model}`")
            });
            (format!("handed the task to {agent}, with {model}"), None)
        }
        Event::Turn(event) | Event::InTurn(_, event) => return describe_turn(event),
        Event::Reported {
            refused: Some(cap), ..
        } => (
            format!("filed a report, whose walkthrough was refused for having {cap}"),
            None,
        ),
        Event::Reported {
            walkthrough: Some(_),
            ..
        } => ("filed a report with a walkthrough".into(), None),
        Event::Reported { .. } => ("filed a report".into(), None),
        Event::ArtifactAdded(artifact) => (format!("attached `{}`", artifact.name), None),
        Event::ArtifactRemoved(name) => (format!("removed the artifact `{name}`"), None),
        Event::Raised(item) => (
            format!(
                "raised “{}”{}",
                item.title,
                if item.blocking {
                    ", which blocks accept"
                } else {
                    ""
                }
            ),
            None,
        ),
        Event::Decided { item, ruling, text } => {
            let line = match (ruling, title(*item)?) {
                (Ruling::Responded, title) => format!("responded to “{title}”"),
                (Ruling::Acknowledged, title) => format!("acknowledged “{title}”"),
                (Ruling::Dismissed, title) => format!("dismissed “{title}”"),
                (Ruling::Promoted(task), title) => {
                    format!("promoted “{title}” to the task `{task}`")
                }
            };
            (line, text.as_ref())
        }
        Event::Commented { body, anchor: None } => ("commented".into(), Some(body)),
        Event::Commented {
            body,
            anchor: Some(at),
        } => (
            format!("commented on `{}:{}`", at.path, at.start),
            Some(body),
        ),
        Event::Suggested { body, .. } => ("suggested a comment".into(), Some(body)),
        Event::Asked { body, .. } => ("asked the agent".into(), Some(body)),
        Event::Consultation(event) => (crate::opinion::describe(&outline.task, event)?, None),
        Event::Resolved(comment) if is_suggested(comment) => {
            (format!("dismissed comment {comment}"), None)
        }
        Event::Delivered { .. } => ("delivered the queued feedback".into(), None),
        Event::Replied { comment, body } => (format!("replied to comment {comment}"), Some(body)),
        Event::Resolved(comment) => (format!("resolved comment {comment}"), None),
        Event::Thread(event) => match event {
            ThreadEvent::Edited { message, body } => {
                (format!("edited comment {message}"), Some(body))
            }
            ThreadEvent::Deleted(message) => (format!("deleted comment {message}"), None),
            ThreadEvent::Kept(comment) => (format!("kept comment {comment}"), None),
            ThreadEvent::Reopened(comment) => (format!("reopened comment {comment}"), None),
            ThreadEvent::Applied { message, commit } => (
                format!(
                    "committed the suggestion in {message} as `{}`",
                    commit.short()
                ),
                None,
            ),
        },
        Event::ProtectedJustified { path, reason, .. } => {
            (format!("gave a reason for changing `{path}`"), Some(reason))
        }
        Event::MaintainJustified { group, reason } => (
            format!("gave a reason for skipping “{group}”"),
            Some(reason),
        ),
        Event::Approved { path, .. } => (format!("approved `{path}`"), None),
        Event::Unapproved(path) => (format!("withdrew the approval of `{path}`"), None),
        Event::SecretsApproved { path, .. } => (
            format!("approved the credentials in `{path}` as test data"),
            None,
        ),
        Event::SecretsUnapproved { path, .. } => (
            format!("withdrew the approval of the credentials in `{path}`"),
            None,
        ),
        Event::SignedOff { region: id, .. } => (format!("signed off {}", region(id)), None),
        Event::Unsigned { region: id } => {
            (format!("withdrew their sign-off of {}", region(id)), None)
        }
        Event::OwnerSet { region, owner } => (
            format!(
                "gave region `{region}` to {}",
                owner.as_deref().unwrap_or("nobody")
            ),
            None,
        ),
        Event::AlertDismissed { code, .. } => (format!("dismissed the alert `{code}`"), None),
        Event::AlertRestored { code, .. } => (format!("restored the alert `{code}`"), None),
        Event::Checked(check) => match &check.batch_commit {
            Some(commit) => (
                ran(
                    &format!("the check on the batch's last commit {}", commit.short()),
                    &check.run,
                ),
                None,
            ),
            None => (ran("the check", &check.run), None),
        },
        Event::Ended(end) => (describe_end(&end.outcome), end.reason.as_ref()),
        Event::PullRequest(event) => (super::pull_request::describe(event)?, None),
        Event::Reverts(task) => (format!("made it the revert of task `{task}`"), None),
        Event::RevertedBy(task) => (format!("created task `{task}` to revert it"), None),
        Event::Queue(QueueEvent::Added(request)) => (
            format!("queued the task at `{}`", request.head.short()),
            None,
        ),
        Event::Queue(QueueEvent::Left(result)) => match result.outcome() {
            QueueOutcome::Accepted => return None,
            QueueOutcome::Cancelled => ("took the task out of the queue".into(), None),
            _ => {
                let codes =
                    Vec::from_iter(result.blockers().iter().map(|it| it.code())).join("`, `");
                (format!("did not land the queued task: `{codes}`"), None)
            }
        },
        Event::Reopened => ("reopened the task".into(), None),
        _ => return None,
    })
}

fn describe_turn(event: &TurnEvent) -> Option<(String, Option<&String>)> {
    Some(match event {
        TurnEvent::Opened { by_hand: true } => ("began the turn, run by hand".into(), None),
        TurnEvent::Opened { .. } => ("started the turn".into(), None),
        TurnEvent::StepStarted(step) => (format!("began the `{}` step", step.as_str()), None),
        TurnEvent::StepEnded { message, .. } => (
            "ended the step, with the agent's message".into(),
            Some(message.as_ref()?),
        ),
        TurnEvent::Fresh => ("asked for a new conversation".into(), None),
        TurnEvent::RateLimited { .. } => ("began to wait for a rate limit".into(), None),
        TurnEvent::Retried => ("ran the step again".into(), None),
        TurnEvent::Declared { note } => ("declared the work done".into(), note.as_ref()),
        TurnEvent::Ended { ending, cause, .. } => (
            format!("ended the turn as {}", ending.as_str().replace('_', " ")),
            cause.as_ref(),
        ),
        TurnEvent::PostTurnChecked(run) => (ran("the post-turn check", run), None),
        _ => return None,
    })
}

fn ran(what: &str, run: &Run) -> String {
    format!("ran {what}, which {} ({})", run.outcome(), run.elapsed())
}

fn describe_end(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Accepted { landed, overrides } => {
            let commit = landed
                .iter()
                .map(|landed| format!(", as `{}`", landed.commit.short()));
            let flags = overrides
                .iter()
                .map(|given| format!(", with `{}`", given.flag()));
            format!(
                "accepted the task{}",
                commit.chain(flags).collect::<String>()
            )
        }
        Outcome::Rejected => "rejected the task".into(),
        Outcome::Closed => "closed the task".into(),
    }
}
