//! The forms that open over a task's page. A page fetches one when it is asked for.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use lazy_core::internal::frontend::text::{list, size, visible};
use lazy_core::internal::frontend::{BranchChoices, MAX_ARTIFACT_BYTES, Task, markdown_body};
use lazy_core::{BranchName, TaskCode};
use maud::{Markup, html};
use serde_json::json;

use crate::app::App;
use crate::error::WebError;
use crate::markdown;
use crate::remedies::unpinned;
use crate::visit::Visit;

type Drawn = Result<Markup, WebError>;

pub fn routes() -> Router<App> {
    Router::new().route("/tasks/{code}/forms/{name}", get(show))
}

async fn show(visit: Visit, Path((code, name)): Path<(TaskCode, String)>) -> Drawn {
    let draw = move |visit: &Visit| {
        visit.require_reviewer()?;
        let task = visit.project.tasks().task(&code)?;
        match name.as_str() {
            "retarget" => retarget(visit, &task),
            "close" => end(
                visit,
                &task,
                "close",
                "Close",
                "Use this for a task that is no longer needed.",
            ),
            "reject" => end(
                visit,
                &task,
                "reject",
                "Reject",
                "This records that its work is unwanted.",
            ),
            "worktree" => worktree(visit, &task),
            "markdown" => as_markdown(visit, &task),
            "hand-over" => crate::hand_over::form(visit, &task),
            "abort-merge" => Ok(abort_merge(visit, &task)),
            "attach" => Ok(attach(visit, &task)),
            _ => Err(WebError::not_found(
                "There is no such form. Reload the page.",
            )),
        }
    };
    visit.run(draw).await
}

/// A form that posts to `route` of the task.
pub fn form(
    visit: &Visit,
    task: &Task,
    route: &str,
    title: &str,
    fields: Markup,
    submit: Markup,
) -> Markup {
    html! {
        form.stack data-post=(visit.urls.at(&task.code, route)) data-body=(unpinned(json!({}))) {
            h2 #dialog-title { (title) }
            (fields)
            div.messages role="alert" {}
            div.buttons { button.button type="button" data-cancels { @if submit.0.is_empty() { "Done" } @else { "Cancel" } } (submit) }
        }
    }
}

fn retarget(visit: &Visit, task: &Task) -> Drawn {
    let BranchChoices {
        default,
        others,
        tasks,
        ..
    } = visit.project.tasks().branch_choices()?;
    let is_other =
        |branch: &BranchName| *branch != task.target && Some(branch) != task.branch_name();
    let branches = default.into_iter().chain(others).filter(is_other);
    let parents = Vec::from_iter(
        tasks
            .iter()
            .filter(|code| **code != task.code && Some(*code) != task.parent.as_ref()),
    );
    let fields = html! {
        p.muted { "It lands on " code { (task.target) } " now. Its change will be everything on its branch that is not on the new target." }
        label.field {
            "New target"
            select name="target" required autofocus {
                option value="" { "Choose a branch or a task" }
                @for branch in branches { option value=(branch.to_ref()) { (visible(branch.as_str())) } }
                @if !parents.is_empty() { optgroup label="As a subtask of" { @for code in &parents { option { (code) } } } }
            }
        }
    };
    let submit = html! { button.button.primary type="submit" { "Change the target" } };
    Ok(form(
        visit,
        task,
        "retarget",
        &format!("Change the target of {}", task.code),
        fields,
        submit,
    ))
}

fn end(visit: &Visit, task: &Task, route: &str, verb: &str, meaning: &str) -> Drawn {
    let fields = html! {
        p.muted { (meaning) " Nothing is merged. Its work is kept, and it can be reopened." }
        label.field { "Reason (optional)" textarea name="reason" data-draft=(route) autofocus {} }
        (with_subtasks(visit, task)?)
    };
    let submit = html! { button.button.danger type="submit" { (verb) " the task" } };
    Ok(form(
        visit,
        task,
        route,
        &format!("{verb} {}", task.code),
        fields,
        submit,
    ))
}

/// The choice to end a task's open subtasks with it, if it has any.
pub fn with_subtasks(visit: &Visit, task: &Task) -> Drawn {
    let open = visit.project.tasks().open_subtasks(&task.code)?;
    Ok(html! {
        @if !open.is_empty() { label.choice { input type="checkbox" name="subtasks"; "End its open subtasks too: " (list(&open, 10)) } }
    })
}

fn worktree(visit: &Visit, task: &Task) -> Drawn {
    let status = visit.project.tasks().worktree_status(task)?;
    let fields = html! {
        @match &status {
            Some(status) => {
                p.muted { "This is its worktree, on the machine that serves these pages. What you commit there becomes part of the task." }
                (markdown::panel(&visible(status.path.as_str())))
            },
            None => p.muted { "The task has no worktree yet. lazy creates one on the task's branch, and runs " code { "setup" } " there." },
        }
    };
    let submit = html! { @if status.is_none() { button.button.primary type="submit" autofocus { "Set up the worktree" } } };
    Ok(form(
        visit,
        task,
        "worktree",
        &format!("Work on {} by hand", task.code),
        fields,
        submit,
    ))
}

fn abort_merge(visit: &Visit, task: &Task) -> Markup {
    let fields = html! {
        p.muted { "Its worktree goes back to how it was before the merge, which undoes any work on the conflicts. lazy first saves a copy of the files." }
    };
    let submit = html! { button.button.danger type="submit" { "Abort the merge" } };
    let title = format!("Abort the merge in {}", task.code);
    form(visit, task, "abort-merge", &title, fields, submit)
}

fn as_markdown(visit: &Visit, task: &Task) -> Drawn {
    let reviews = visit.project.reviews();
    let review = reviews.full_review(&visit.actor, reviews.outline(&task.code)?)?;
    let links = reviews.jump_links(&review.outline)?;
    let fields = html! {
        p.muted { "Its report, its walkthrough and lazy's findings, such as for a pull request's body." }
        (markdown::panel(&markdown_body::body(&review, &links)))
    };
    // With no button that submits it, the form's route is never asked for.
    Ok(form(
        visit,
        task,
        "",
        &format!("{} as Markdown", task.code),
        fields,
        html! {},
    ))
}

fn attach(visit: &Visit, task: &Task) -> Markup {
    let fields = html! {
        p.muted { "The file is kept outside git, and the task's agent can read it. It replaces any artifact of the same name." }
        label.field {
            "File, of at most " (size(MAX_ARTIFACT_BYTES))
            input type="file" name="file" required autofocus data-max-bytes=(MAX_ARTIFACT_BYTES);
        }
        label.field { "Name (optional)" input type="text" name="name" placeholder="The file's own" autocomplete="off"; }
    };
    let submit = html! { button.button.primary type="submit" { "Attach" } };
    form(
        visit,
        task,
        "attach",
        &format!("Attach a file to {}", task.code),
        fields,
        submit,
    )
}
