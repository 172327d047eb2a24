//! The routes that act on a thread.

use axum::Router;
use lazy_core::internal::frontend::Outline;
use lazy_core::internal::frontend::markdown::Suggestion;
use lazy_core::{LineRange, Side};
use serde::Deserialize;

use crate::actions::{Acted, Done, action};
use crate::app::App;
use crate::visit::Visit;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/reply", action(reply))
        .route("/tasks/{code}/edit-comment", action(edit))
        .route("/tasks/{code}/delete-comment", action(delete))
        .route("/tasks/{code}/keep", action(keep))
        .route("/tasks/{code}/dismiss-comment", action(dismiss))
        .route("/tasks/{code}/reopen-comment", action(reopen))
        .route("/tasks/{code}/draft-suggestion", action(draft_suggestion))
        .route("/tasks/{code}/apply-suggestion", action(apply_suggestion))
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

#[derive(Deserialize)]
struct Written {
    id: String,
    body: String,
}

fn reply(visit: &Visit, Outline { task, .. }: Outline, Written { id, body }: Written) -> Acted {
    (visit.project.reviews()).reply(&visit.actor, &task.code, &id, &body)?;
    Ok(Done::default())
}

fn edit(visit: &Visit, Outline { task, .. }: Outline, Written { id, body }: Written) -> Acted {
    (visit.project.reviews()).edit_comment(&visit.actor, &task.code, &id, &body)?;
    Ok(Done::default())
}

fn delete(visit: &Visit, Outline { task, .. }: Outline, Named { id }: Named) -> Acted {
    (visit.project.reviews()).delete_comment(&visit.actor, &task.code, &id)?;
    Ok(Done::default())
}

fn keep(visit: &Visit, Outline { task, .. }: Outline, Named { id }: Named) -> Acted {
    (visit.project.reviews()).keep_comment(&visit.actor, &task.code, &id)?;
    Ok(Done::saying(format!(
        "Kept {id}. It is queued for the agent."
    )))
}

fn dismiss(visit: &Visit, Outline { task, .. }: Outline, Named { id }: Named) -> Acted {
    (visit.project.reviews()).dismiss_comment(&visit.actor, &task.code, &id)?;
    Ok(Done::saying(format!("Dismissed {id}.")))
}

fn reopen(visit: &Visit, Outline { task, .. }: Outline, Named { id }: Named) -> Acted {
    (visit.project.reviews()).reopen_comment(&visit.actor, &task.code, &id)?;
    Ok(Done::default())
}

#[derive(Deserialize)]
struct Lines {
    file: String,
    start: u32,
    end: u32,
}

/// The message is a `suggestion` block of the lines as they are.
fn draft_suggestion(visit: &Visit, outline: Outline, Lines { file, start, end }: Lines) -> Acted {
    let side = Some(Side::New);
    let lines = LineRange {
        file,
        side,
        start,
        end,
    };
    let text = visit.project.reviews().lines_to_edit(&outline, &lines)?;
    Ok(Done::saying(Suggestion::block(&text)))
}

#[derive(Deserialize)]
struct Applying {
    id: String,
    message: Option<String>,
}

fn apply_suggestion(
    visit: &Visit,
    Outline { task, .. }: Outline,
    Applying { id, message }: Applying,
) -> Acted {
    let (reviews, watch) = (visit.project.reviews(), visit.watch());
    let commit =
        reviews.apply_suggestion(&visit.actor, &task.code, &id, message.as_deref(), &watch)?;
    Ok(Done {
        reload: true,
        ..Done::saying(format!("Committed the suggestion as {commit:.12}."))
    })
}
