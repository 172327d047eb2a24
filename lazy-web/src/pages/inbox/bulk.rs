//! One action on several tasks. A task that is refused does not hold up the others.

use std::collections::BTreeMap;

use axum::Json;
use lazy_core::internal::frontend::text::{count, list, visible};
use lazy_core::internal::frontend::{BulkAction, Explanation, InboxRow, Remedy};
use lazy_core::{AcceptOptions, Acceptance, CloseOptions, OnConflict, TaskCode};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::actions::Done;
use crate::error::WebError;
use crate::remedies;
use crate::visit::Visit;

/// How many notes an answer has, and how many tasks a line of it names.
const MOST_LISTED: usize = 20;

#[derive(Deserialize)]
pub struct Request {
    action: BulkAction,
    tasks: Vec<Selected>,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Selected {
    code: TaskCode,
    /// The commit that its row showed.
    head: Option<String>,
}

#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    done: Done,
    /// The markup of each refusal, for its task's row.
    refused: BTreeMap<TaskCode, String>,
}

/// For one task: the notes of a success, or why it was refused.
type Outcome = Result<Vec<String>, Vec<Explanation>>;

/// The button's label, and how the work and its success are told.
fn words(action: BulkAction) -> (&'static str, &'static str, &'static str) {
    match action {
        BulkAction::Start => ("Start", "Starting", "Started"),
        BulkAction::Stop => ("Stop", "Stopping", "Stopped"),
        BulkAction::Sync => ("Sync", "Syncing", "Synced"),
        BulkAction::Check => ("Check", "Checking", "The check passed on"),
        BulkAction::Accept => ("Accept", "Queueing", "Queued"),
        BulkAction::Close => ("Close", "Closing", "Closed"),
        BulkAction::Reject => ("Reject", "Rejecting", "Rejected"),
        BulkAction::Reopen => ("Reopen", "Reopening", "Reopened"),
    }
}

/// The bar that acts on the selection, and the dialog that asks first.
pub fn bar(visit: &Visit) -> Markup {
    html! {
        div #bulk role="group" aria-label="Act on the selected tasks" data-keep data-url={ (visit.urls.base()) "/act" } hidden {
            strong #selected role="status" {}
            @for action in BulkAction::ALL {
                @let (label, doing, _) = words(action);
                button.button.primary[action == BulkAction::Accept].danger[action == BulkAction::Reject] type="button"
                    data-action=(action) data-label=(label) data-doing=(doing) data-command={ (label) " the selected tasks" } { (label) " " span.of {} }
            }
            button #unselect .button.quiet type="button" aria-label="Clear the selection" { "✕" }
        }
        dialog #confirm data-keep aria-labelledby="confirm-title" {
            form.stack method="dialog" {
                h2 #confirm-title {}
                p.muted data-for="accept" { "You have read each of these. The queue checks them, and lands those that pass." }
                p.muted data-for="close reject" { "Nothing is merged. The work is kept, and each task can be reopened." }
                ul tabindex="0" aria-label="The tasks" {}
                input type="text" name="reason" data-for="close reject" aria-label="Reason" placeholder="Reason (optional)" autocomplete="off";
                div.buttons {
                    button.button.primary value="yes" {}
                    button.button value="" { "Cancel" }
                }
            }
        }
    }
}

pub async fn act(visit: Visit, Json(request): Json<Request>) -> Result<Json<Answer>, WebError> {
    if request.tasks.is_empty() {
        return Err(WebError::bad_request("Select at least one task."));
    }
    let run = move |visit: &Visit| {
        let codes = Vec::from_iter(request.tasks.iter().map(|task| task.code.clone()));
        let codes = visit.project.tasks().in_order_for(request.action, &codes)?;
        let outcome = |code| {
            let acted = act_on(visit, request.action, code, request.reason.as_deref());
            acted.unwrap_or_else(|error| Err(vec![error.explain()]))
        };
        let outcomes = match request.action {
            BulkAction::Accept => accept(visit, &request.tasks, &codes)?,
            _ => codes.iter().map(outcome).collect(),
        };
        Ok(Json(answer(visit, request.action, &codes, outcomes)))
    };
    visit.run(run).await
}

fn act_on(
    visit: &Visit,
    action: BulkAction,
    code: &TaskCode,
    reason: Option<&str>,
) -> lazy_core::Result<Outcome> {
    let (project, actor, watch) = (&visit.project, &visit.actor, &visit.watch());
    let (tasks, agents) = (project.tasks(), project.agents());
    let options = &CloseOptions::default().with_reason(reason.unwrap_or_default());
    Ok(match action {
        BulkAction::Start => Ok(agents.start(actor, code, watch)?.notes().to_vec()),
        BulkAction::Stop => Ok(agents.stop(actor, code).map(|_| Vec::new())?),
        BulkAction::Sync => {
            tasks.sync(actor, code, OnConflict::Refuse, watch)?;
            Ok(Vec::new())
        }
        BulkAction::Check => {
            let checked = project.accepts().check(actor, code, None, watch)?;
            if let Some(blocker) = checked.blocker() {
                return Ok(Err(vec![blocker.explain()]));
            }
            let tested = project.accepts().test_the_tests(actor, code, watch)?;
            Ok([checked.notes(), &tested.notes].concat())
        }
        BulkAction::Close => Ok(tasks.close(actor, code, options, watch)?),
        BulkAction::Reject => Ok(tasks.reject(actor, code, options, watch)?),
        BulkAction::Reopen => Ok(tasks.reopen(actor, code, watch)?),
        BulkAction::Accept => unreachable!("accepts are queued together"),
    })
}

/// Queues the tasks together, so that they share a run of the check.
fn accept(
    visit: &Visit,
    selected: &[Selected],
    codes: &[TaskCode],
) -> Result<Vec<Outcome>, WebError> {
    let rows = visit.project.tasks().inbox(&visit.actor, false)?;
    let options = |task: &Selected| {
        let head = task.head.as_deref().unwrap_or_default();
        InboxRow::require_ready(&rows, (&task.code, head), codes).map_err(|it| {
            vec![Explanation::new(it.to_string()).offering(Remedy::SeeTask, &task.code)]
        })?;
        let options = AcceptOptions::default().with_watch(visit.watch());
        Ok((task.code.clone(), options.with_head(head)))
    };
    let wanted = Vec::from_iter(selected.iter().map(options));
    let ready = Vec::from_iter(wanted.iter().flatten().cloned());
    let mut added = (visit.project.queue().add_all(&visit.actor, &ready)?).into_iter();
    let outcome = |wanted: Result<_, Vec<Explanation>>| {
        let added = wanted.map(|_| added.next().expect("the queue answers for each task"))?;
        verdict(&added.map_err(|error| vec![error.explain()])?)
    };
    Ok(wanted.into_iter().map(outcome).collect())
}

fn verdict(acceptance: &Acceptance) -> Outcome {
    let verdict = acceptance.verdict();
    match verdict.blockers() {
        [] => Ok(Vec::from_iter(
            verdict.notices().iter().map(|it| it.message().into()),
        )),
        blockers => Err(blockers.iter().map(|it| it.explain()).collect()),
    }
}

fn answer(visit: &Visit, action: BulkAction, codes: &[TaskCode], outcomes: Vec<Outcome>) -> Answer {
    let (mut done, mut refused) = (Vec::new(), BTreeMap::new());
    for (code, outcome) in codes.iter().zip(outcomes) {
        match outcome {
            Ok(notes) => done.push((code, notes)),
            Err(reasons) => {
                let drawn =
                    html! { @for reason in &reasons { (remedies::explain(visit, reason)) } };
                refused.insert(code.clone(), drawn.0);
            }
        }
    }
    let (verb, _, past) = words(action);
    let succeeded = match done[..] {
        [] => None,
        [(code, _)] => Some(format!("{past} {code}.")),
        _ => Some(format!("{past} {}.", count(done.len(), "task"))),
    };
    let failed =
        (!refused.is_empty()).then(|| format!("{verb} failed for {}.", named(refused.keys())));
    let lines = Vec::from_iter(succeeded.into_iter().chain(notes(&done)).chain(failed));
    let done = Done::saying(visible(&lines.join("\n")));
    Answer { done, refused }
}

/// Each note once, after the tasks that it is about unless that is all of them.
fn notes(done: &[(&TaskCode, Vec<String>)]) -> Vec<String> {
    let mut notes: Vec<(&String, Vec<&TaskCode>)> = Vec::new();
    for (code, told) in done {
        for note in told {
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, about)) => about.push(code),
                None => notes.push((note, vec![code])),
            }
        }
    }
    let line = |(note, about): (&String, Vec<&TaskCode>)| match about.len() < done.len() {
        true => format!("{}: {note}", named(about)),
        false => note.clone(),
    };
    let mut lines = Vec::from_iter(notes.into_iter().map(line));
    if lines.len() > MOST_LISTED {
        let more = lines.split_off(MOST_LISTED).len();
        lines.push(format!("…and {more} more."));
    }
    lines
}

fn named<'a>(codes: impl IntoIterator<Item = &'a TaskCode>) -> String {
    list(
        codes.into_iter().map(|code| format!("`{code}`")),
        MOST_LISTED,
    )
}
