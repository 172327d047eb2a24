//! The questions and follow-ups that the agent has raised.

use lazy_core::internal::frontend::text::visible;
use lazy_core::internal::frontend::{Decision, Delivery, Outline, Raised, Ruling};
use maud::{Markup, html};
use serde_json::json;

use crate::markdown::Context;
use crate::visit::Visit;
use crate::words;

pub fn items(visit: &Visit, outline: &Outline) -> Markup {
    let task = &outline.task;
    html! {
        @if !outline.task.raised.is_empty() {
            section #raised .card.divided {
                h2 { "Raised items" }
                @for raised in &outline.task.raised { (item(visit, outline, raised)) }
                @if visit.can_act(task) && task.waits_for_its_answers() {
                    div.buttons {
                        button #send-answers .button.primary type="button" data-post=(visit.urls.at(&task.code, "send")) data-doing="Starting the agent…" { "Send to the agent" }
                        span.muted { "The agent waits for your answer." }
                    }
                }
            }
        }
    }
}

fn item(visit: &Visit, outline: &Outline, raised: &Raised) -> Markup {
    let (item, context) = (&raised.item, Context::plain(&visit.urls, outline));
    let open = raised.decision.is_none();
    // A follow-up outlives its task.
    let acts = visit.can_act(&outline.task) || (open && !visit.is_viewer());
    let decide = visit.urls.at(&outline.task.code, "decide");
    let form = format!("answer-{}", raised.id);
    let prompt = match item.options.is_empty() {
        true => "Your answer",
        false => "Your own answer, or a note to send with an option",
    };
    let body = |verb| json!({ "item": raised.id.to_string(), "verb": verb });
    html! {
        article.item id={ "raised-" (raised.id) } {
            div.titled {
                h3 { (visible(&item.title)) }
                span.badge.warn[raised.blocks()] { @if raised.blocks() { "blocks accept" } @else { (raised.status()) } }
            }
            @for text in item.body() {
                (context.text(text))
            }
            @if let Some(prompt) = &item.proposed_prompt {
                details {
                    summary { "Proposed task" @if let Some(code) = &item.proposed_code { " " code { (code) } } }
                    (context.text(prompt))
                }
            }
            @if open && !item.options.is_empty() {
                div.options {
                    @for option in &item.options {
                        button.button type="submit" form=(form) disabled[!acts]
                            data-body=(json!({ "item": raised.id.to_string(), "verb": "respond", "option": option })) { (visible(option)) }
                    }
                }
            }
            @if let Some(decision) = &raised.decision { (decided(visit, &context, raised, decision)) }
            // Keep the field after the item is decided, in case someone was typing when another
            // person answered.
            @if acts {
                form.stack.late[!open] id=(form) data-post=(decide) {
                    textarea name="text" data-draft={ "raised-" (raised.id) } aria-label="Your answer" placeholder=(prompt) {}
                    @if open {
                        div.buttons {
                            button.button.primary type="submit" data-body=(body("respond")) { "Respond" }
                            button.button type="submit" data-body=(body("acknowledge")) { "Acknowledge" }
                            button.button type="submit" data-body=(body("dismiss")) { "Dismiss" }
                            button.button type="submit" data-body=(body("promote")) { "Promote to a task" }
                        }
                    } @else { p.muted { "This was decided while you wrote. Your text was not sent." } }
                }
            }
        }
    }
}

fn decided(visit: &Visit, context: &Context<'_>, raised: &Raised, decision: &Decision) -> Markup {
    html! {
        blockquote.decision {
            p {
                (words::who(&decision.by)) " " (raised.status())
                @if let Ruling::Promoted(task) = &decision.ruling { " it to " a href=(visit.urls.task(task)) { (task) } }
                " · " (words::time(decision.at))
                @if decision.delivery == Delivery::Queued { span.muted { " · queued for the agent" } }
            }
            @if let Some(text) = &decision.text { (context.text(text)) }
        }
    }
}
