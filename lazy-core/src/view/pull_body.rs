//! The body of a pull request: lazy's section between two markers, and what people wrote around it.

use std::collections::HashSet;

use super::{JumpLinks, Review, markdown_body};

const BEGIN: &str = "<!-- lazy:begin -->";
const END: &str = "<!-- lazy:end -->";

/// GitHub takes 65,536 characters. The rest is left for people.
const MAX_SECTION_BYTES: usize = 50_000;

const CUT: &str = "*Parts of the report are left out, because it is too long for a pull request.*";

/// The report, the walkthrough and the evidence.
pub fn section(review: &Review, links: &JumpLinks) -> String {
    let mut blocks = markdown_body::blocks(review, links);
    // The last blocks are the first to be cut.
    blocks.splice(..0, markdown_body::check(review));
    fit(blocks)
}

/// Whole blocks are left out, so that no code fence stays open.
fn fit(blocks: Vec<String>) -> String {
    let (mut kept, mut room, total) = (Vec::new(), MAX_SECTION_BYTES, blocks.len());
    for block in blocks.iter().map(|block| inert(block)) {
        if let Some(left) = room.checked_sub(block.len() + 2) {
            kept.push(block);
            room = left;
        }
    }
    kept.extend((kept.len() < total).then(|| CUT.into()));
    kept.join("\n\n")
}

/// `block` without lazy's markers, and with no line that starts with `/`. GitLab would run such a
/// line, as in `/merge`, in the name of the token's owner.
fn inert(block: &str) -> String {
    let block = block.replace('\r', "").replace("<!-- lazy:", "<!-- lazy :");
    let mut fence = None;
    let lines = block.lines().map(|line| {
        let ticks = line.len() - line.trim_start_matches('`').len();
        fence = match fence {
            None if ticks >= 3 && !line[ticks..].contains('`') => Some(ticks),
            Some(open) if ticks >= open => None,
            fence => fence,
        };
        match (line.starts_with('/'), fence) {
            (true, None) => format!("\\{line}"),
            // A backslash would show in code.
            (true, Some(_)) if line[1..].starts_with(char::is_alphabetic) => format!(" {line}"),
            _ => line.into(),
        }
    });
    Vec::from_iter(lines).join("\n")
}

/// `body` with `new` as lazy's section. Lines that people added inside the section, which lazy wrote
/// as `old`, are moved below it.
pub fn merge(body: &str, old: Option<&str>, new: &str) -> String {
    let (before, rest) = body.split_once(BEGIN).unwrap_or((body, ""));
    let (inside, after) = rest.split_once(END).unwrap_or((rest, ""));
    let ours = old.unwrap_or_default().lines().chain(new.lines());
    let ours: HashSet<&str> = ours.map(str::trim).filter(|it| !it.is_empty()).collect();
    let mut added = Vec::from_iter(inside.lines().filter(|line| !ours.contains(line.trim())));
    added.dedup_by(|line, last| line.trim().is_empty() && last.trim().is_empty());
    let (section, added) = (format!("{BEGIN}\n\n{new}\n\n{END}"), added.join("\n"));
    let around = ['\r', '\n'];
    let parts = [before, &section, &added, after].map(|part| part.trim_matches(around));
    Vec::from_iter(parts.into_iter().filter(|part| !part.trim().is_empty())).join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_wrote_stays_wherever_they_put_it() {
        let first = merge("", None, "One\n\nTwo");
        assert_eq!(merge(&first, Some("One\n\nTwo"), "One\n\nTwo"), first);
        let edited = format!("Above\n{}\nBelow", first.replace("Two", "Inside\nTwo"));
        for edited in [edited.clone(), edited.replace('\n', "\r\n")] {
            let merged = merge(&edited, Some("One\n\nTwo"), "Three");
            assert_eq!(
                merged,
                format!("Above\n\n{BEGIN}\n\nThree\n\n{END}\n\nInside\n\nBelow")
            );
            assert_eq!(merge(&merged, Some("Three"), "Three"), merged);
        }
        assert_eq!(
            merge("Mine", Some("One"), "Two"),
            format!("Mine\n\n{BEGIN}\n\nTwo\n\n{END}")
        );
        let without_end = format!("{BEGIN}\nOne\nMine");
        assert_eq!(
            merge(&without_end, Some("One"), "Two"),
            format!("{BEGIN}\n\nTwo\n\n{END}\n\nMine")
        );
    }

    #[test]
    fn an_agents_text_is_neither_a_command_nor_a_marker() {
        let text = format!("/merge\n```\n/approve\n// note\n{END}\n```\n/close");
        let expected = "\\/merge\n```\n /approve\n// note\n<!-- lazy :end -->\n```\n\\/close";
        assert_eq!(inert(&text), expected);
    }

    #[test]
    fn a_block_that_does_not_fit_is_left_out_and_that_is_said() {
        let blocks = ["a".into(), "x".repeat(MAX_SECTION_BYTES), "b".into()];
        assert_eq!(fit(blocks.into()), format!("a\n\nb\n\n{CUT}"));
    }
}
