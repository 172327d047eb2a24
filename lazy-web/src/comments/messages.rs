//! The texts of a thread, and the forms that reply to, edit and delete them.

use lazy_core::internal::frontend::markdown::Suggestion;
use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{
    CommentKind, CommentStatus, Message, Outline, PlacedComment, Task,
};
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::markdown::Context;
use crate::urls::Tab;
use crate::visit::Visit;
use crate::words;

pub fn draw(visit: &Visit, outline: &Outline, placed: &PlacedComment) -> Markup {
    let (task, context) = (&outline.task, Context::plain(&visit.urls, outline));
    let last = placed.comment.messages().next_back().map(|it| it.id);
    html! {
        @for message in placed.comment.messages() {
            @let is_reply = message.id.reply.is_some();
            div.said.reply[is_reply] id={ "said-" (message.id) } {
                @if is_reply { header { (words::who(message.by)) (words::time(message.at)) } }
                @match message.suggestion() {
                    Some(found) => {
                        @if !found.before.is_empty() { (context.text(found.before)) }
                        (suggestion(visit, task, placed, &message, &found))
                        @if !found.after.is_empty() { (context.text(found.after)) }
                    }
                    None => (context.text(message.body)),
                }
                (controls(visit, task, &message, Some(message.id) == last))
            }
        }
        (crate::opinion::unfinished_answer(visit, task, placed.comment.id))
        @if visit.can_act(task) {
            @let id = placed.comment.id;
            form data-form="reply" data-post=(visit.urls.at(&task.code, "reply")) data-body=(naming(id)) {
                textarea name="body" required data-draft={ "reply:" (id) } aria-label={ "Reply to " (id) } placeholder="Reply" {}
                @match placed.comment.kind {
                    CommentKind::Feedback => (buttons("Reply", "It is queued for the agent.")),
                    CommentKind::Suggested => (buttons("Keep and reply", "The comment and your reply are queued for the agent.")),
                    CommentKind::Question => div.verbs {
                        button.button.small.primary type="submit" data-post=(visit.urls.at(&task.code, "ask")) { "Ask" }
                        button.button.small type="submit" { "Queue as feedback" }
                        button.button.small type="button" data-closes { "Cancel" }
                    },
                }
            }
        }
    }
}

fn naming(id: impl ToString) -> Value {
    json!({ "id": id.to_string() })
}

fn opener(form: &str, label: &str) -> Markup {
    html! { button.button.small.quiet type="button" data-opens=(form) { (label) } }
}

fn buttons(label: &str, note: &str) -> Markup {
    html! {
        div.verbs {
            button.button.small.primary type="submit" { (label) }
            button.button.small type="button" data-closes { "Cancel" }
            span.muted { (note) }
        }
    }
}

fn controls(visit: &Visit, task: &Task, message: &Message<'_>, is_last: bool) -> Markup {
    let (id, acts) = (message.id, visit.can_act(task));
    let is_own = acts && message.belongs_to(&visit.actor);
    html! {
        div.verbs {
            @if acts && is_last { (opener("reply", "Reply")) }
            @if is_own { (opener("edit", "Edit")) (opener("delete", "Delete")) }
            @if message.revisions.is_edited() { i.muted { "(edited)" } }
        }
        @if is_own {
            form data-form="edit" data-post=(visit.urls.at(&task.code, "edit-comment")) data-body=(naming(id)) {
                textarea name="body" required data-draft={ "edit:" (id) ":" (message.revisions.latest) } aria-label={ "Edit " (id) } { (message.body) }
                (buttons("Save", "The agent gets the new text, unless the thread is resolved."))
            }
            form data-form="delete" data-post=(visit.urls.at(&task.code, "delete-comment")) data-body=(naming(id)) {
                (buttons("Delete it", "This cannot be undone."))
            }
        }
    }
}

fn suggestion(
    visit: &Visit,
    task: &Task,
    placed: &PlacedComment,
    message: &Message<'_>,
    found: &Suggestion<'_>,
) -> Markup {
    let old = placed.comment.anchor.iter();
    html! {
        figure.suggestion {
            figcaption.verbs {
                b { "Suggested change" }
                @if let Some(commit) = &message.revisions.applied {
                    span.badge.good { "committed as " (commit.short()) }
                } @else if !placed.can_apply(message) {
                    span.muted { "Its lines have changed, so it cannot be committed." }
                } @else if visit.can_act(task) {
                    button.button.small.apply type="button" data-post=(visit.urls.at(&task.code, "apply-suggestion"))
                        data-body=(naming(message.id)) { "Apply as a commit" }
                    (opener("apply", "With a message"))
                    @if placed.comment.status() == CommentStatus::Queued {
                        a.button.small href={ (visit.urls.tab(&task.code, Tab::Turns)) "#feedback" } { "Send to the agent ›" }
                    }
                }
            }
            @for line in old.flat_map(|anchor| anchor.quote.split('\n')) { del { (visible(line)) } }
            @for line in found.text.lines() { ins { (visible(line)) } }
        }
        @if visit.can_act(task) && message.revisions.applied.is_none() && placed.can_apply(message) {
            form data-form="apply" data-post=(visit.urls.at(&task.code, "apply-suggestion")) data-body=(naming(message.id)) {
                textarea name="message" required data-draft={ "apply:" (message.id) } aria-label="Commit message" placeholder="Commit message" {}
                (buttons("Commit", "The edit is committed to the task's branch."))
            }
        }
    }
}
