//! The routes that act on a task. Each is one use case, run as the signed-in person.

use axum::body::Bytes;
use axum::extract::Path;
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
use lazy_core::internal::frontend::{Approvable, Digest, OnShow, Outline, SignOffUndo};
use lazy_core::{ItemDecision, LineRange, Side, TaskCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::alerts;
use crate::app::App;
use crate::error::WebError;
use crate::visit::{Shown, Visit};

pub fn routes() -> Router<App> {
    Router::new()
        .merge(crate::comments::routes())
        .merge(crate::opinion::routes())
        .route("/tasks/{code}/comment", action(comment))
        .route("/tasks/{code}/resolve", action(resolve))
        .route("/tasks/{code}/approve", action(approve))
        .route("/tasks/{code}/sign-off", action(sign_off))
        .route(
            "/tasks/{code}/withdrawn",
            action(crate::rounds::see_withdrawn),
        )
        .route("/tasks/{code}/undo-sign-off", action(undo_sign_off))
        .route("/tasks/{code}/owner", action(set_owner))
        .route("/tasks/{code}/decide", action(decide))
        .route("/tasks/{code}/send-alert", action(alerts::send))
        .route(
            "/tasks/{code}/dismiss-alert",
            action(alerts::set_dismissed::<true>),
        )
        .route(
            "/tasks/{code}/restore-alert",
            action(alerts::set_dismissed::<false>),
        )
        .merge(crate::task_actions::routes())
        .route("/tasks/{code}/reopen", action(reopen))
        .route("/tasks/{code}/revert", action(revert))
}

/// What the script is to do once an action is done.
#[derive(Default, Serialize)]
pub struct Done {
    /// The id of what was made.
    pub id: Option<String>,
    /// Something to tell the person.
    pub message: Option<String>,
    /// A page to open.
    pub go: Option<String>,
    /// Whether the task's head has moved, so that the page must be reloaded.
    pub reload: bool,
    /// What to post to undo a sign-off.
    pub undo: Option<SignOffUndo>,
}

impl Done {
    pub fn saying(message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..Self::default()
        }
    }

    /// The same, with `notes` below the message.
    pub fn noting(message: String, notes: &[String]) -> Self {
        Self::saying([&[message], notes].concat().join("\n"))
    }
}

pub type Acted = Result<Done, WebError>;

/// For an action that takes no fields.
#[derive(Deserialize)]
pub struct Nothing {}

/// A POST that runs `act` on the task's change as the person saw it.
pub fn action<T: DeserializeOwned + Send + 'static>(
    act: fn(&Visit, Outline, T) -> Acted,
) -> MethodRouter<App> {
    post(
        move |visit: Visit, Path(code): Path<TaskCode>, body: Bytes| {
            visit.run(move |visit| {
                // Read twice, since `serde(flatten)` would keep every unknown field in memory.
                let (shown, fields): (Shown, T) = (parse(&body)?, parse(&body)?);
                act(visit, visit.outline(&code, &shown)?, fields).map(Json)
            })
        },
    )
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, WebError> {
    let unusable = |error| WebError::bad_request(format!("The request is not valid: {error}."));
    serde_json::from_slice(body).map_err(unusable)
}

#[derive(Deserialize)]
struct NewComment {
    body: String,
    file: Option<String>,
    side: Option<Side>,
    start: Option<u32>,
    end: Option<u32>,
}

fn comment(visit: &Visit, outline: Outline, new: NewComment) -> Acted {
    let lines = match (new.file, new.start) {
        (Some(file), Some(start)) => Some(LineRange {
            file,
            side: new.side,
            start,
            end: new.end.unwrap_or(start),
        }),
        (None, None) => None,
        _ => {
            return Err(WebError::bad_request(
                "A comment on lines needs both `file` and `start`.",
            ));
        }
    };
    let id = visit
        .project
        .reviews()
        .comment(&visit.actor, &outline, &new.body, lines.as_ref())?;
    Ok(Done {
        id: Some(id.to_string()),
        ..Done::default()
    })
}

#[derive(Deserialize)]
struct Resolution {
    id: String,
}

fn resolve(visit: &Visit, outline: Outline, Resolution { id }: Resolution) -> Acted {
    visit
        .project
        .reviews()
        .resolve_comment(&visit.actor, &outline.task.code, &id)?;
    Ok(Done::default())
}

#[derive(Deserialize)]
struct Approval {
    path: String,
    approved: bool,
    /// Whether the approval is of the file's credentials, rather than of its change.
    #[serde(default)]
    secrets: bool,
}

fn approve(
    visit: &Visit,
    outline: Outline,
    Approval {
        path,
        approved,
        secrets,
    }: Approval,
) -> Acted {
    let kind = if secrets {
        Approvable::Secrets
    } else {
        Approvable::Change
    };
    let review = visit.project.reviews().review_of(&visit.actor, outline)?;
    visit
        .project
        .reviews()
        .approve(&visit.actor, &review, &[path], &[kind], approved)?;
    Ok(Done::default())
}

#[derive(Deserialize)]
struct SignOff {
    region: Option<String>,
    signed: bool,
    /// The digest of the region as the page drew it.
    digest: Option<Digest>,
    /// Whether that page showed the region's code.
    #[serde(default)]
    with_code: bool,
}

fn sign_off(visit: &Visit, outline: Outline, given: SignOff) -> Acted {
    let (project, actor, region) = (&visit.project, &visit.actor, given.region.as_deref());
    let shown = match given.digest {
        Some(digest) if given.with_code => OnShow::Digest(digest),
        Some(digest) => OnShow::Counts(digest),
        None => OnShow::Stored,
    };
    let undo = project
        .reviews()
        .undoably(actor, &outline, |reviews| match given.signed {
            // Not `outline`: a sign-off of a region that a later commit has changed would be stale at once.
            true => reviews.sign_off(actor, &reviews.outline(&outline.task.code)?, region, shown),
            false => reviews.unsign(actor, &outline, region).map(drop),
        })?;
    Ok(Done {
        undo: Some(undo),
        ..Done::default()
    })
}

fn undo_sign_off(visit: &Visit, Outline { task, .. }: Outline, undo: SignOffUndo) -> Acted {
    (visit.project.reviews()).undo_sign_off(&visit.actor, &task.code, &undo)?;
    Ok(Done::saying("Your sign-off is as it was before."))
}

#[derive(Deserialize)]
struct Ownership {
    region: String,
    owner: String,
}

fn set_owner(visit: &Visit, outline: Outline, Ownership { region, owner }: Ownership) -> Acted {
    visit
        .project
        .reviews()
        .set_owner(&visit.actor, &outline, &region, &owner)?;
    Ok(Done::default())
}

#[derive(Deserialize)]
struct Decision {
    item: String,
    verb: String,
    /// The option that was chosen. `text` is then a note on it.
    option: Option<String>,
    text: Option<String>,
}

fn decide(visit: &Visit, outline: Outline, decision: Decision) -> Acted {
    let said = [decision.option, decision.text].into_iter().flatten();
    let said: Vec<_> = said.filter(|text| !text.trim().is_empty()).collect();
    let text = (!said.is_empty()).then(|| said.join("\n\n"));
    let verb = match decision.verb.as_str() {
        "respond" => ItemDecision::Respond,
        "acknowledge" => ItemDecision::Acknowledge,
        "dismiss" => ItemDecision::Dismiss,
        "promote" => ItemDecision::Promote,
        _ => {
            return Err(WebError::bad_request(
                "`verb` is one of respond, acknowledge, dismiss and promote.",
            ));
        }
    };
    Ok(
        match visit.project.reviews().decide_item(
            &visit.actor,
            &outline.task.code,
            &decision.item,
            verb,
            text.as_deref(),
        )? {
            Some(task) => Done::saying(format!("Created task {task}.")),
            None => Done::default(),
        },
    )
}

fn reopen(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let notes = visit
        .project
        .tasks()
        .reopen(&visit.actor, &task.code, &visit.watch())?;
    Ok(Done {
        reload: true,
        ..Done::noting(format!("Reopened {}.", task.code), &notes)
    })
}

fn revert(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let revert = (visit.project.tasks()).revert(&visit.actor, &task.code, None)?;
    Ok(Done {
        go: Some(visit.urls.task(revert.code())),
        ..Done::saying(revert.summary())
    })
}
