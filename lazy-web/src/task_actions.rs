//! The routes that start, sync, retarget and end a task.

use axum::Router;
use lazy_core::internal::frontend::Outline;
use lazy_core::internal::frontend::text::list;
use lazy_core::{CloseOptions, OnConflict, Synced};
use serde::Deserialize;

use crate::actions::{Acted, Done, Nothing, action};
use crate::app::App;
use crate::pages::next_task;
use crate::visit::Visit;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/tasks/{code}/start", action(start))
        .route("/tasks/{code}/hand-over", action(crate::hand_over::start))
        .route("/tasks/{code}/worktree", action(worktree))
        .route("/tasks/{code}/retarget", action(retarget))
        .route("/tasks/{code}/sync", action(sync))
        .route("/tasks/{code}/abort-merge", action(abort_merge))
        .route("/tasks/{code}/close", action(close))
        .route("/tasks/{code}/reject", action(reject))
}

/// For an action that has changed what the page's range is.
fn reloading(done: Done) -> Acted {
    Ok(Done {
        reload: true,
        ..done
    })
}

fn start(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let started = (visit.project.agents()).start(&visit.actor, &task.code, &visit.watch())?;
    reloading(Done::noting(
        format!("Started turn {}.", started.turn()),
        started.notes(),
    ))
}

fn worktree(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let path = (visit.project.tasks()).path(&visit.actor, &task.code, &visit.watch())?;
    reloading(Done::saying(format!(
        "The worktree of {} is ready:\n`{}`",
        task.code,
        path.display()
    )))
}

#[derive(Deserialize)]
struct NewTarget {
    target: String,
}

fn retarget(
    visit: &Visit,
    Outline { task, .. }: Outline,
    NewTarget { target }: NewTarget,
) -> Acted {
    let task = (visit.project.tasks()).retarget(
        &visit.actor,
        &task.code,
        target.trim(),
        &visit.watch(),
    )?;
    reloading(Done::saying(format!(
        "{} now lands on {}.",
        task.code, task.target
    )))
}

#[derive(Deserialize)]
struct Syncing {
    /// Whether to leave a merge that conflicts in the worktree.
    #[serde(default)]
    resolve: bool,
}

fn sync(visit: &Visit, Outline { task, .. }: Outline, Syncing { resolve }: Syncing) -> Acted {
    let (code, target) = (&task.code, &task.target);
    let on_conflict = match resolve {
        true => OnConflict::LeaveInWorktree,
        false => OnConflict::Refuse,
    };
    match (visit.project.tasks()).sync(&visit.actor, code, on_conflict, &visit.watch())? {
        Synced::UpToDate => Ok(Done::saying(format!("{code} is up to date with {target}."))),
        Synced::Merged(_) => reloading(Done::saying(format!("Merged {target} into {code}."))),
        Synced::ToResolve {
            worktree,
            conflicts,
        } => reloading(Done::saying(format!(
            "The merge is in `{worktree}`.\nResolve the conflicts in {}, and commit.",
            list(&conflicts, 20)
        ))),
    }
}

fn abort_merge(visit: &Visit, Outline { task, .. }: Outline, _: Nothing) -> Acted {
    let kept = (visit.project.tasks()).abort_merge(&visit.actor, &task.code, &visit.watch())?;
    reloading(Done::saying(format!(
        "The merge is aborted. Its files are kept as `{kept}`."
    )))
}

#[derive(Deserialize)]
struct Ending {
    reason: Option<String>,
    #[serde(default)]
    subtasks: bool,
}

impl From<Ending> for CloseOptions {
    fn from(Ending { reason, subtasks }: Ending) -> Self {
        Self::default()
            .with_reason(reason.unwrap_or_default())
            .with_subtasks(subtasks)
    }
}

fn close(visit: &Visit, outline: Outline, ending: Ending) -> Acted {
    let (tasks, code) = (visit.project.tasks(), &outline.task.code);
    let notes = tasks.close(&visit.actor, code, &ending.into(), &visit.watch())?;
    ended(visit, &outline, "Closed", &notes)
}

fn reject(visit: &Visit, outline: Outline, ending: Ending) -> Acted {
    let (tasks, code) = (visit.project.tasks(), &outline.task.code);
    let notes = tasks.reject(&visit.actor, code, &ending.into(), &visit.watch())?;
    ended(visit, &outline, "Rejected", &notes)
}

fn ended(visit: &Visit, Outline { task, .. }: &Outline, how: &str, notes: &[String]) -> Acted {
    let message = format!(
        "{how} {}. Its work is kept, and it can be reopened.",
        task.code
    );
    Ok(Done {
        go: Some(next_task(visit, &task.code)),
        ..Done::noting(message, notes)
    })
}
