//! Short pieces of text that many pages show.

use jiff::Timestamp;
use lazy_core::internal::frontend::text::{count, visible};
use lazy_core::internal::frontend::{
    Level, OLDER_THAN_LAST_COMMIT, Outline, Tally, Time, Who, WorkVersion,
};
use maud::{Markup, html};

/// One of lazy's messages, with text between backticks formatted as code.
pub fn with_code(message: &str) -> Markup {
    let message = visible(message);
    let paired = message.matches('`').count().is_multiple_of(2);
    html! {
        @if paired {
            @for (at, part) in message.split('`').enumerate() {
                @if at % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (message) }
    }
}

/// The script rewrites it in the reader's own time zone.
pub fn time(at: Time) -> Markup {
    let at = Timestamp::from_second((at.0 / 1000) as i64).unwrap_or_default();
    html! { time datetime=(at) { (at.strftime("%Y-%m-%d %H:%M UTC")) } }
}

/// The label of a report or a screenshot of this `version`, if a commit has outdated it.
pub fn age(outline: &Outline, version: Option<&WorkVersion>) -> Markup {
    html! { @if outline.outdates(version) { span.badge.warn.outdated { (OLDER_THAN_LAST_COMMIT) } } }
}

/// A name at the start of a line.
pub fn who(who: &Who) -> Markup {
    html! {
        strong.who {
            @match who {
                Who::Person(person) => (visible(&person.name)),
                Who::Forge(_) => (visible(&who.to_string())),
                Who::Agent(_) => span title=(who) { "Agent" },
                Who::ReviewAgent(agent) => (agent),
                Who::Lead => "Lead agent",
                Who::Lazy => "lazy",
            }
        }
    }
}

/// `3 files +12 −4`.
pub fn size(tally: &Tally) -> Markup {
    html! {
        span.size { (count(tally.files, "file")) " " ins { "+" (tally.added) } " " del { "−" (tally.removed) } }
    }
}

/// The class that colours something of this level.
pub fn tone(level: Level) -> &'static str {
    match level {
        Level::Alert => "warn",
        Level::Note => "note",
        Level::Good => "good",
    }
}

/// How many hunks are left to read.
pub fn unread(tally: &Tally) -> Markup {
    html! {
        @if tally.unread == 0 { span.muted { "all read" } } @else {
            span.unread { strong { (tally.unread) } " of " (count(tally.hunks, "hunk")) " unread" }
        }
    }
}
