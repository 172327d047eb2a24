//! The buttons of an alert and their routes, and a finding as the diff shows it.

use lazy_core::Level;
use lazy_core::internal::frontend::{Digest, FindingView, Outline, PlacedFinding, Task};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use crate::actions::{Acted, Done};
use crate::visit::Visit;
use crate::words;

/// What can be done with an alert, or with one place of it.
struct Offer {
    code: &'static str,
    place: Option<Digest>,
    send: bool,
    dismiss: bool,
    is_dismissed: bool,
    comes_back: &'static str,
}

/// The buttons for all of `found`. There are none unless it can be sent or dismissed.
pub fn buttons(visit: &Visit, task: &Task, found: &FindingView) -> Markup {
    let offer = Offer {
        code: found.code,
        place: None,
        send: found.can_be_sent(),
        dismiss: found.can_be_dismissed(),
        comes_back: found.comes_back(),
        is_dismissed: found.dismissed_by.is_some(),
    };
    offer.draw(visit, task)
}

/// A finding under its line, or above its file.
pub fn placed(visit: &Visit, task: &Task, found: &PlacedFinding) -> Markup {
    let offer = Offer {
        code: found.code,
        place: found.place,
        send: found.level == Level::Alert,
        dismiss: found.can_be_dismissed,
        comes_back: found.comes_back,
        is_dismissed: found.dismissed_by.is_some(),
    };
    html! {
        div class={ "finding level-" (words::tone(found.level)) } data-code=(found.code) {
            p {
                strong { (words::with_code(&found.label)) }
                @if let Some(text) = &found.text { " " (words::with_code(text)) }
                (dismissed_by(found.dismissed_by.as_ref()))
            }
            (offer.draw(visit, task))
        }
    }
}

pub fn dismissed_by(who: Option<&String>) -> Markup {
    html! { @if let Some(who) = who { " " span.badge { "dismissed by " (who) } } }
}

impl Offer {
    fn draw(&self, visit: &Visit, task: &Task) -> Markup {
        let at = |route| visit.urls.at(&task.code, route);
        let body = json!({ "code": self.code, "place": self.place });
        html! {
            @if visit.can_act(task) && (self.send || self.dismiss) {
                span.alert-buttons {
                    @if self.send {
                        button.button.small.send type="button" data-post=(at("send-alert")) data-body=(body) { "Send to the agent" }
                    }
                    @if self.is_dismissed {
                        button.button.small.restore type="button" data-post=(at("restore-alert")) data-body=(body) { "Restore" }
                    } @else if self.dismiss {
                        button.button.small.dismiss type="button" data-post=(at("dismiss-alert")) data-body=(body)
                            title=(self.comes_back) { "Dismiss" }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Chosen {
    code: String,
    place: Option<Digest>,
}

impl Chosen {
    fn find(&self, visit: &Visit, outline: &Outline) -> lazy_core::Result<FindingView> {
        let review = (visit.project.reviews()).review_of(&visit.actor, outline.clone())?;
        review.alert_at(&self.code, self.place)
    }
}

pub fn send(visit: &Visit, outline: Outline, chosen: Chosen) -> Acted {
    let (alert, task) = (chosen.find(visit, &outline)?, &outline.task);
    let started =
        (visit.project.agents()).send_finding(&visit.actor, &task.code, &alert, &visit.watch())?;
    let message = alert.sent_message(task, started.as_ref().map(|it| it.turn()));
    Ok(Done::noting(
        message,
        started.as_ref().map_or(&[], |it| it.notes()),
    ))
}

pub fn set_dismissed<const DISMISSED: bool>(
    visit: &Visit,
    outline: Outline,
    chosen: Chosen,
) -> Acted {
    let alert = chosen.find(visit, &outline)?;
    (visit.project.reviews()).set_dismissed(&visit.actor, &outline.task.code, &alert, DISMISSED)?;
    Ok(Done::default())
}
