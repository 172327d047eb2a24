//! What a second round of review opens with, as styled lines: what became of each comment, and the
//! hunks that were withdrawn.

use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{PlacedComment, Review, ShortDiff};
use lazy_core::{CommentOutcome, WithdrawnHunk};

use super::styled::{BOLD, DIM, GREEN, Line, PLAIN, RED, YELLOW, line};
use super::{Page, talk};

/// How many withdrawn hunks a summary names.
const HUNKS_NAMED: usize = 12;

pub fn opening(page: &mut Page, review: &Review) {
    let (outcomes, code) = (review.outcomes(), &review.outline.task.code);
    if !outcomes.is_empty() {
        let title = format!("What became of the comments: {}", review.outcome_counts());
        page.section(title, |page| {
            talk::comments(page, &review.outline, outcomes)
        });
    }
    let hunks = Vec::from_iter(&review.reading.withdrawn);
    if !hunks.is_empty() {
        withdrawn(page, &hunks, false);
        page.indent(|page| {
            page.hint(format!(
                "`lazy diff {code} --full` shows the lines, and so does `W` in `lazy review`."
            ))
        });
    }
}

/// A section that names `hunks`, with or without their lines.
pub fn withdrawn(page: &mut Page, hunks: &[&WithdrawnHunk], with_lines: bool) {
    if hunks.is_empty() {
        return;
    }
    let title = format!(
        "Withdrawn: {} that you had read",
        count(hunks.len(), "hunk")
    );
    page.section(title, |page| {
        let most = if with_lines { usize::MAX } else { HUNKS_NAMED };
        for hunk in hunks.iter().take(most) {
            withdrawn_hunk(page, hunk, with_lines);
        }
        if hunks.len() > most {
            page.hint(format!("… and {} more.", hunks.len() - most));
        }
    });
}

pub fn withdrawn_hunk(page: &mut Page, hunk: &WithdrawnHunk, with_lines: bool) {
    let diff = hunk.diff();
    let size = [("added", diff.added), ("removed", diff.removed)]
        .into_iter()
        .filter(|&(_, lines)| lines > 0)
        .map(|(verb, lines)| format!("had {verb} {}", count(lines as usize, "line")));
    let was = Vec::from_iter(hunk.notes().iter().cloned().chain(size)).join(", ");
    page.say(Line::dotted([
        line("● ", YELLOW).add(hunk.location(), BOLD),
        line(format!("no longer in the change: {was}"), YELLOW),
    ]));
    if with_lines {
        page.margin(line("  ╎ ", DIM), |page| {
            for (sign, label, text) in hunk.rows() {
                let style = if sign == ' ' { DIM } else { YELLOW };
                let folded = line(format!("{label:<11} │ {text}"), style).fold(page.width());
                page.lines.extend(folded);
            }
            diff.rest().iter().for_each(|rest| page.hint(rest));
        });
    }
}

pub fn short_diff(page: &mut Page, diff: &ShortDiff) {
    for (sign, text) in &diff.rows {
        let style = match sign {
            '+' => GREEN,
            '-' => RED,
            _ => PLAIN,
        };
        let folded = line(format!("{sign} {text}"), style).fold(page.width());
        page.lines.extend(folded);
    }
    diff.rest().iter().for_each(|rest| page.hint(rest));
}

/// A comment's outcome if it is open and has one, else its status.
pub fn standing(placed: &PlacedComment) -> Line {
    let style = match placed.outcome {
        Some(CommentOutcome::Untouched) => RED,
        _ => GREEN,
    };
    match placed.outcome_label().filter(|_| placed.opens_round()) {
        Some(label) => line(label, style),
        None => line(placed.comment.status().as_str(), DIM),
    }
}
