//! The message of the commit that lands a task.

use std::collections::HashSet;

use super::footers::{is_credit, is_footer, is_trailer, meaning};
use crate::base::text;
use crate::check::Run;
use crate::report::{SectionKind, markdown};
use crate::task::{PersonId, Task, Who};

/// Someone with a current sign-off.
#[derive(Clone, Debug)]
pub struct Signer {
    pub who: Who,
    /// The ids of the regions that they signed off. There are none if the change has no regions.
    pub regions: Vec<String>,
}

/// What a commit's message is made of, besides the task.
#[derive(Clone, Copy, Debug, Default)]
pub struct CommitText<'a> {
    /// Replaces the task's goal.
    pub subject: Option<&'a str>,
    /// Replaces the subject and what the report says.
    pub message: Option<&'a str>,
    pub reason: Option<&'a str>,
    /// The trailers and footers of the commits that a squash replaces.
    pub squashed: &'a [String],
}

/// The subject, what changed for a user, the reason, and then the trailers. `overridden` is the failed
/// check that `--allow-broken` overrode. lazy's trailers name people only if one is a team member,
/// because the owner is already the author.
pub fn commit_message(
    task: &Task,
    given: CommitText<'_>,
    overridden: Option<&Run>,
    by: &Who,
    signers: &[Signer],
) -> String {
    let (mut paragraphs, mut trailers) = match given.message.map(prose) {
        Some(message) => take_trailers(&message),
        None => (summary(task, given.subject), Vec::new()),
    };
    paragraphs.extend(given.reason.map(prose));

    let is_kept = |line: &&String| (is_trailer(line) || is_footer(line)) && !is_lazys(line);
    let squashed = given.squashed.iter().filter(is_kept);
    trailers.extend(squashed.map(|line| text::visible_line(line).into_owned()));
    let said = paragraphs.iter().flat_map(|it| it.lines());
    let mut seen = HashSet::<_>::from_iter(said.filter(|line| is_footer(line)).map(meaning));
    trailers.retain(|line| seen.insert(meaning(line)));
    // Among the trailers, any other line would hide them all from git.
    let footers = Vec::from_iter(trailers.extract_if(.., |line| !is_trailer(line)));
    paragraphs.extend((!footers.is_empty()).then(|| footers.join("\n")));
    trailers.push(format!("Lazy-Task: {}", task.code));
    let mut add =
        |key: &str, value: String| trailers.push(format!("{key}: {}", text::visible_line(&value)));
    if let Some(run) = overridden {
        add(
            "Lazy-Check-Overridden",
            format!("{} ({})", run.command, run.exit),
        );
    }
    let member = |who: &Who| matches!(who, Who::Person(person) if person.id != PersonId::owner());
    if member(by) || signers.iter().any(|signer| member(&signer.who)) {
        add("Lazy-Accepted-By", by.to_string());
        for Signer { who, regions } in signers {
            let regions = match regions.is_empty() {
                true => "whole change".into(),
                false => regions.join(", "),
            };
            add("Lazy-Signed-Off-By", format!("{who} ({regions})"));
        }
    }
    paragraphs.push(trailers.join("\n"));
    paragraphs.join("\n\n") + "\n"
}

/// The paragraphs of `message`, and its trailers, which git reads only in the last paragraph. Those
/// are the lines that credit someone, and the paragraphs at its end that hold nothing else.
fn take_trailers(message: &str) -> (Vec<String>, Vec<String>) {
    let paragraphs = Vec::from_iter(message.split("\n\n").map(|it| it.trim_start_matches('\n')));
    let is_prose = |it: &&str| !it.lines().all(|line| is_trailer(line) || is_footer(line));
    let last_prose = paragraphs.iter().rposition(is_prose).unwrap_or(0);
    let (mut kept, mut trailers) = (Vec::new(), Vec::new());
    for (at, paragraph) in paragraphs.iter().enumerate() {
        let moves = |line: &&str| at > last_prose || (at > 0 && is_credit(line));
        let (moved, rest): (Vec<_>, Vec<_>) = paragraph.lines().partition(moves);
        trailers.extend(moved.into_iter().map(String::from));
        kept.extend((!rest.is_empty()).then(|| rest.join("\n")));
    }
    (kept, trailers)
}

/// The subject, then a paragraph for each section that says what changed for a user.
fn summary(task: &Task, subject: Option<&str>) -> Vec<String> {
    let subject = subject.unwrap_or(&task.brief.goal);
    let mut paragraphs = vec![prose(text::first_line(subject.trim_start()))];
    let sections = task
        .latest_report()
        .map_or(&[][..], |(_, report)| &report.sections);
    for (kind, label) in [
        (SectionKind::BehaviorChange, ""),
        (SectionKind::CapabilitiesLost, "Capabilities lost:\n"),
    ] {
        let of_kind = sections.iter().filter(|section| section.kind() == kind);
        let texts = of_kind.map(|section| prose(&shown_text(section.body())));
        paragraphs.extend(
            texts
                .filter(|text| !text.is_empty())
                .map(|text| format!("{label}{text}")),
        );
    }
    paragraphs
}

/// Whether it looks like one of the trailers that only lazy writes.
fn is_lazys(line: &str) -> bool {
    line.to_ascii_lowercase().starts_with("lazy-") && line.contains(':')
}

/// The rendered text of a section. Its Markdown source can hold text that no frontend shows.
fn shown_text(body: &str) -> String {
    markdown::parse_message(body).commit_text()
}

/// Indents each line that looks like one of lazy's trailers, or that git would read as the end of
/// the message.
fn prose(written: &str) -> String {
    let written = written.trim().replace("\r\n", "\n");
    let line = |line: &str| {
        let indent = if is_lazys(line) || line.starts_with("---") || line.starts_with("# ---") {
            " "
        } else {
            ""
        };
        format!("{indent}{}", text::visible(line.trim_end()))
    };
    written.lines().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::{shown_text, take_trailers};

    #[test]
    fn a_credit_becomes_a_trailer_wherever_it_is_typed() {
        let [a, b] = ["a", "b"].map(|it| format!("Co-authored-by: {it} <{it}@example.com>"));
        let message = format!("fix: x\n\nNote: gone\nfor good\n{a}\n\n{b}\n\n\nFixes #7");
        let (paragraphs, trailers) = take_trailers(&message);
        assert_eq!(paragraphs, ["fix: x", "Note: gone\nfor good"]);
        assert_eq!(trailers, [&a, &b, "Fixes #7"]);
    }

    #[test]
    fn only_what_every_surface_draws_is_kept() {
        for hidden in [
            "Seen\n\n[note]: # (hidden)",
            "[Seen](https://example.com/hidden 'hidden')",
            "[Seen](#group-hidden)[](hidden)",
            "[Seen][hidden]\n\n[hidden]: https://example.com",
            "![Seen](hidden.png 'hidden')",
            "Seen\n\n~~~ Mermaid\n%% hidden\n~~~",
            "| Seen |\n|-|",
        ] {
            assert_eq!(shown_text(hidden), "Seen", "{hidden}");
        }
        assert_eq!(shown_text("|a|\n|-|\n|b|hidden|"), "a\nb");
        assert_eq!(shown_text("```sh hidden\nls\n```"), "    ls");
    }

    #[test]
    fn lines_lists_and_code_keep_their_shape() {
        let body = "One `f()`\n~~two~~:\n- a\n  1. b\n  2. c\n\n> d";
        assert_eq!(shown_text(body), body);
    }
}
