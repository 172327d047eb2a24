//! Comments and raised items as styled lines.

use lazy_core::internal::frontend::{
    CommentStatus, Message, Outline, PlacedComment, Raised, Ruling, Severity, Who,
};

use super::styled::{BOLD, CYAN, DIM, GREEN, Line, MAGENTA, PLAIN, RED, Subject, YELLOW, line};
use super::{Page, Prose, rounds};

/// A comment and its replies. Unless the comment is shown `beside_code`, its location and quoted
/// lines are included.
pub fn comment(page: &mut Page, outline: &Outline, placed: &PlacedComment, beside_code: bool) {
    let (comment, prose) = (&placed.comment, Prose::new(outline));
    let style = match comment.status() {
        CommentStatus::Resolved | CommentStatus::Dismissed => DIM,
        CommentStatus::Suggested => MAGENTA,
        CommentStatus::Question => CYAN,
        _ => YELLOW,
    };
    let severity = if comment.severity == Some(Severity::High) {
        RED
    } else {
        DIM
    };
    let location = placed.location().filter(|_| !beside_code);
    let thread = |page: &mut Page| {
        page.say(Line::dotted([
            line(comment.id, style.bold()).add(format!(" {}", comment.by), BOLD),
            line(location.unwrap_or_default(), CYAN),
            rounds::standing(placed),
            line(comment.severity.map_or("", Severity::as_str), severity),
        ]));
        let edits = placed
            .edits
            .as_ref()
            .filter(|_| !beside_code && placed.opens_round());
        let quoted = comment
            .anchor
            .iter()
            .filter(|_| !beside_code && edits.is_none() && !comment.is_suggestion());
        for code in quoted.flat_map(|anchor| anchor.quote.lines()) {
            page.push(line(format!("> {code}"), DIM));
        }
        for message in comment.messages() {
            if message.id.reply.is_none() {
                words(page, &prose, placed, &message);
                continue;
            }
            page.push(
                line(format!("↳ {}", message.by), MAGENTA).add(format!(" {}", message.id), DIM),
            );
            page.indent(|page| words(page, &prose, placed, &message));
        }
        super::opinion::unfinished_answer(page, &outline.task, comment.id);
        if let Some(edits) = edits {
            page.margin(line("╎ ", DIM), |page| rounds::short_diff(page, edits));
        }
    };
    page.about(Subject::Comment(comment.id), |page| {
        page.margin(line("┃ ", style), thread)
    });
}

/// The text of a comment or a reply, with its suggestion as a diff.
fn words(page: &mut Page, prose: &Prose<'_>, placed: &PlacedComment, message: &Message<'_>) {
    // A person's words are shown as they were typed.
    let say = |page: &mut Page, text: &str| match message.from_agent
        || matches!(message.by, Who::ReviewAgent(_))
    {
        true => prose.text(page, text),
        false => (text.lines()).for_each(|text| page.say(Line::sentence(text, PLAIN))),
    };
    match message.suggestion() {
        Some(suggestion) => {
            say(page, suggestion.before);
            page.push(match &message.revisions.applied {
                Some(commit) => line(
                    format!("Suggested change, committed as {}:", commit.short()),
                    DIM,
                ),
                None => line("Suggested change:", DIM),
            });
            self::suggestion(page, placed, &suggestion.text);
            say(page, suggestion.after);
        }
        None => say(page, message.body),
    }
    if message.revisions.is_edited() {
        page.push(line("(edited)", DIM));
    }
}

/// The lines of a comment, and the `text` that is suggested in their place.
pub fn suggestion(page: &mut Page, placed: &PlacedComment, text: &str) {
    let old = placed.comment.anchor.iter();
    for old in old.flat_map(|anchor| anchor.quote.split('\n')) {
        page.push(line(format!("-{old}"), RED));
    }
    for new in text.lines() {
        page.push(line(format!("+{new}"), GREEN));
    }
}

/// Each of `comments`, with where it is.
pub fn comments<'a>(
    page: &mut Page,
    outline: &Outline,
    comments: impl IntoIterator<Item = &'a PlacedComment>,
) {
    for placed in comments {
        page.gap();
        comment(page, outline, placed, false);
    }
}

/// An open item in full, or a decided one with its decision.
pub fn raised(page: &mut Page, outline: &Outline, raised: &Raised) {
    let (item, prose) = (&raised.item, Prose::new(outline));
    let (state, style) = match raised.blocks() {
        true => ("blocking", RED),
        false => (raised.status(), DIM),
    };
    let body = |page: &mut Page| {
        page.say(Line::sentence(&item.title, BOLD).add(format!(" ({state})"), style));
        if let Some(decision) = &raised.decision {
            for text in decision.text.iter().flat_map(|text| text.lines()) {
                page.say(line(format!("{}: ", decision.by), DIM).add(text, PLAIN));
            }
            if let Ruling::Promoted(code) = &decision.ruling {
                page.hint(format!("It is now task {code}."));
            }
            return;
        }
        item.body()
            .chain(&item.proposal())
            .for_each(|text| prose.text(page, text));
        for option in &item.options {
            page.item(line("• ", DIM), |page| prose.text(page, option));
        }
    };
    page.about(Subject::Raised(raised.id), |page| {
        page.item(line(format!("{} ", raised.id), style.bold()), body)
    });
}
