//! The message of the commit that lands a task.

use crate::report::SectionKind;
use crate::task::{PersonId, Run, Task, Who};
use crate::text;

/// Someone with a current sign-off.
#[derive(Clone, Debug)]
pub struct Signer {
    pub who: Who,
    /// The ids of the regions that they signed off. There are none if the change has no regions.
    pub regions: Vec<String>,
}

/// The goal as its subject; what changed for a user, and `reason`, as its body; then lazy's
/// trailers. `overridden` is the failed check that was let through. The people are named once a
/// member of a team is among them: the owner alone is already the commit's author.
pub fn commit_message(
    task: &Task,
    reason: Option<&str>,
    overridden: Option<&Run>,
    by: &Who,
    signers: &[Signer],
) -> String {
    let mut paragraphs = vec![prose(text::first_line(&task.brief.goal))];
    let sections = task
        .latest_report()
        .map_or(&[][..], |(_, report)| &report.sections);
    for (kind, label) in [
        (SectionKind::BehaviorChange, ""),
        (SectionKind::CapabilitiesLost, "Capabilities lost:\n"),
    ] {
        let of_kind = sections.iter().filter(|section| section.kind() == kind);
        paragraphs.extend(
            of_kind.map(|section| format!("{label}{}", prose(&without_page_parts(section.body())))),
        );
    }
    paragraphs.extend(reason.map(prose));

    let mut trailers = vec![format!("Lazy-Task: {}", task.code)];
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

/// A section without what only a review page can show: diagrams, and the links to groups.
fn without_page_parts(body: &str) -> String {
    let (mut kept, mut in_diagram) = (String::new(), false);
    for line in body.split_inclusive('\n') {
        match line.trim() {
            "```mermaid" => in_diagram = true,
            "```" if in_diagram => in_diagram = false,
            _ if in_diagram => {}
            _ => kept.push_str(line),
        }
    }
    let mut pieces = kept.split("](#group-");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match plain.rfind('[').zip(piece.split_once(')')) {
            Some((bracket, (_, rest))) => {
                plain.remove(bracket);
                plain.push_str(rest);
            }
            None => plain.extend(["](#group-", piece]),
        }
    }
    plain
}

/// Someone's text, with any line indented that would pass for one of lazy's trailers, or that git
/// would take for the end of the message.
fn prose(written: &str) -> String {
    let written = written.trim().replace("\r\n", "\n");
    let line = |line: &str| {
        let forged = line.to_ascii_lowercase().starts_with("lazy-") && line.contains(':');
        let indent = if forged || line.starts_with("---") || line.starts_with("# ---") {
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
    use super::without_page_parts;

    #[test]
    fn diagrams_and_group_links_stay_on_the_page() {
        let body = "See [the rule](#group-rule) and [this](https://example.com).\n```mermaid\na --> b\n```\n```\ncode\n```";
        assert_eq!(
            without_page_parts(body),
            "See the rule and [this](https://example.com).\n```\ncode\n```"
        );
    }
}
