//! A blocker, a notice or an error as page content, with a control for each of its remedies.

use lazy_core::RepoPath;
use lazy_core::internal::frontend::text::{Paragraph, paragraphs, visible};
use lazy_core::internal::frontend::{Explanation, Offer, Outline, Printed, Remedy};
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

/// How a remedy is carried out.
enum Control {
    Link(String),
    /// A route of the task, its fields, and what to say until it answers.
    Post(&'static str, Value, &'static str),
    /// A route of the task that sends its progress.
    Run(&'static str),
    /// One of the task's forms.
    Dialog(&'static str),
}

pub fn explain(visit: &Visit, explanation: &Explanation) -> Markup {
    explain_in(visit, None, explanation)
}

/// The same on a task's page, where a listed file links to its diff.
pub fn explain_in(visit: &Visit, outline: Option<&Outline>, explanation: &Explanation) -> Markup {
    let controls = html! { @for offer in &explanation.offers { (control(visit, offer)) } };
    html! {
        div.explanation {
            div.cause { (prose(visit, outline, &explanation.cause)) }
            @if let Some(output) = &explanation.output { (printed(output)) }
            @if !explanation.advice.is_empty() { div.advice { (prose(visit, outline, &explanation.advice)) } }
            @if !controls.0.is_empty() { div.buttons { (controls) } }
        }
    }
}

fn printed(
    Printed {
        command,
        elapsed,
        stdout,
        stderr,
    }: &Printed,
) -> Markup {
    html! {
        figure.printed {
            figcaption { code { (visible(command)) } span.muted { (elapsed) } }
            @for text in [stdout, stderr].into_iter().filter(|text| !text.is_empty()) {
                div.output tabindex="0" { pre { (visible(text)) } }
            }
        }
    }
}

fn prose(visit: &Visit, outline: Option<&Outline>, text: &str) -> Markup {
    let diff_of = |item: &str| {
        let (outline, path) = (outline?, RepoPath::from(item));
        outline.change.position(&path)?;
        Some(visit.urls.file(&outline.task.code, &path))
    };
    html! {
        @for paragraph in paragraphs(text) {
            @match paragraph {
                Paragraph::Text(text) => p.message { (words::with_code(&text)) },
                Paragraph::List(items) => ul {
                    @for item in items {
                        li { @if let Some(url) = diff_of(item) { a.path href=(url) { (visible(item)) } } @else { (visible(item)) } }
                    }
                },
                Paragraph::Verbatim(text) => pre.output tabindex="0" { (visible(&text)) },
            }
        }
    }
}

/// A viewer gets only the controls that lead to something to read.
pub fn control(visit: &Visit, offer: &Offer) -> Markup {
    let Some((label, control)) = control_for(visit, offer) else {
        return html! {};
    };
    let at = |route: &str| offer.task.as_ref().map(|code| visit.urls.at(code, route));
    let name = json!(offer.remedy);
    let name = name.as_str();
    html! {
        @match control {
            Control::Link(url) => a.button.small href=(url) data-remedy=[name] { (label) " ›" },
            _ if visit.is_viewer() => {},
            Control::Post(route, fields, doing) => {
                button.button.small type="button" data-remedy=[name] data-post=[at(route)] data-body=(unpinned(fields)) data-doing=(doing) { (label) }
            },
            Control::Run(route) => button.button.small type="button" data-remedy=[name] data-run=[at(route)] { (label) },
            Control::Dialog(form) => {
                button.button.small type="button" data-remedy=[name] data-dialog=[at(&format!("forms/{form}"))] data-command=(label) { (label) "…" }
            },
        }
    }
}

/// `fields` for an action on a task as it is now, which may not be the task that the page shows.
pub fn unpinned(mut fields: Value) -> Value {
    (fields["base"], fields["head"]) = (Value::Null, Value::Null);
    fields
}

fn control_for(visit: &Visit, offer: &Offer) -> Option<(String, Control)> {
    use Control::{Dialog, Link, Post, Run};
    let new = |query: &str| {
        (!visit.is_viewer()).then(|| Link(format!("{}/new{query}", visit.urls.base())))
    };
    let tab = |tab, place: &str| {
        Some(Link(format!(
            "{}{place}",
            visit.urls.tab(offer.task.as_ref()?, tab)
        )))
    };
    let to_act = |on, place| tab(on, place).filter(|_| !visit.is_viewer());
    let post = |route, doing| Post(route, json!({}), doing);
    let (label, control) = match offer.remedy {
        Remedy::Manual | Remedy::WaitForAgent => return None,
        Remedy::SeeTask => {
            return Some((
                format!("Open {}", offer.task.as_ref()?),
                tab(Tab::Summary, "")?,
            ));
        }
        Remedy::SeeTurns => ("Watch the turn", tab(Tab::Turns, "")?),
        Remedy::TellAgent => ("Tell the agent", to_act(Tab::Turns, "#write")?),
        Remedy::DeliverFeedback => ("See the comments", tab(Tab::Turns, "#feedback")?),
        Remedy::ReadChanges => ("Read the changes", tab(Tab::Changes, "")?),
        Remedy::DecideItems => ("Decide", to_act(Tab::Summary, "#raised")?),
        Remedy::ApproveFiles => ("Approve", to_act(Tab::Accept, "#protected")?),
        Remedy::ApproveSecrets => ("Approve test data", to_act(Tab::Accept, "#secrets")?),
        Remedy::SignOff => ("Sign off", to_act(Tab::Regions, "")?),
        Remedy::ChooseCommit => ("Commit options", to_act(Tab::Accept, "#accept-options")?),
        Remedy::Start => ("Start", post("start", "Starting the agent…")),
        Remedy::ContinueTurn => (
            "Let the agent continue",
            post("send", "Starting the agent…"),
        ),
        Remedy::SendBack => ("Send to the agent", post("send", "Starting the agent…")),
        Remedy::Stop => ("Stop the turn", post("stop", "Stopping the agent…")),
        Remedy::Sync => ("Sync", post("sync", "Syncing…")),
        Remedy::ResolveInWorktree => (
            "Resolve in the worktree",
            Post("sync", json!({ "resolve": true }), "Syncing…"),
        ),
        Remedy::AbortMerge => ("Abort the merge", Dialog("abort-merge")),
        Remedy::Reopen => ("Reopen", post("reopen", "Reopening…")),
        Remedy::CreateWorktree => (
            "Set up the worktree",
            post("worktree", "Setting up the worktree…"),
        ),
        Remedy::Pull => ("Pull", post("pull", "Pulling…")),
        Remedy::Publish => ("Publish", post("publish", "Publishing…")),
        Remedy::SendFailedJobs => (
            "Send to the agent",
            post("send-ci", "Reading the failed jobs…"),
        ),
        Remedy::Trust => ("Let its code run", post("trust", "Saving…")),
        Remedy::RunCheck => ("Run the check", Run("check")),
        Remedy::ChooseAgent => ("Choose another agent", Dialog("hand-over")),
        Remedy::Retarget => ("Change the target", Dialog("retarget")),
        Remedy::Close => ("Close the task", Dialog("close")),
        Remedy::NewTask => ("New task", new("")?),
        Remedy::LinkBranch => ("Link a branch", new("?from=branch")?),
    };
    Some((label.into(), control))
}
