//! The menu in the header of every page: all that can be done to its task, and signing out.
//!
//! It comes with the first paint, so it is drawn from the stored task alone.

use lazy_core::Status;
use lazy_core::internal::frontend::Task;
use lazy_core::internal::frontend::text::visible;
use maud::{Markup, html};

use crate::visit::Visit;

pub fn draw(visit: &Visit, task: Option<&Task>) -> Markup {
    html! {
        details #menu {
            summary.button aria-label="More actions" title="More actions (.)" { span aria-hidden="true" { "•••" } }
            div.items.card {
                @if let Some(task) = task { (items(visit, task)) }
                div.group {
                    p.muted { "Signed in as " (visible(&visit.member.person.name)) }
                    button type="button" data-keys { "Keyboard shortcuts" }
                    @if visit.can_sign_out {
                        button #sign-out type="button" data-sign-out={ (visit.urls.base()) "/sign-out" } data-command="Sign out" { "Sign out" }
                    }
                }
            }
        }
    }
}

fn items(visit: &Visit, task: &Task) -> Markup {
    let at = |route: &str| visit.urls.at(&task.code, route);
    let form = |name: &str, label: &str| {
        html! { button type="button" data-dialog=(at(&format!("forms/{name}"))) data-command=(label) { (label) "…" } }
    };
    let (acts, status) = (visit.can_act(task), task.status());
    let is_idle = acts && status != Status::Working;
    html! {
        @if is_idle {
            div.group {
                @if status == Status::Parked {
                    button type="button" data-run=(at("check")) { "Run the check" }
                    button type="button" data-post=(at("sync")) data-doing="Syncing…" { "Sync with " (task.target) }
                }
                (crate::pages::pull_request::menu_items(visit, task))
                (form("hand-over", "Agent and model"))
                (form("retarget", "Change the target"))
            }
        }
        div.group {
            @if acts { (form("worktree", "Work on it by hand")) (form("attach", "Attach a file")) }
            @if task.branch.is_some() { a href=(at("patch")) download data-command="Download the patch" { "Download the patch" } }
            @if task.branch.is_some() && !visit.is_viewer() { (form("markdown", "Copy as Markdown")) }
        }
        @if is_idle { div.group.ending { (form("close", "Close the task")) (form("reject", "Reject the task")) } }
        @if task.landed().is_some() && !visit.is_viewer() {
            div.group.ending { button type="button" data-post=(at("revert")) { "Revert" } }
        }
    }
}
