//! What a new conversation is told about the earlier ones.

use super::prompt::{comment, decision};
use crate::base::text;
use crate::task::{CommentStatus, Delivery, Raised};
use crate::view::Review;

/// The most characters of one section, message, thread or decision. A conversation that replaces a
/// full one must start with room to work.
const MOST_CHARS: usize = 4000;
/// The most threads, and the most decisions, of each kind. The latest are kept.
const MOST_ITEMS: usize = 20;

/// Ends the prompt of a step that was cut short and runs again.
pub const RUN_AGAIN: &str = "
# You were interrupted

An earlier attempt at this step was cut short, and what it did is kept. Look at the worktree and at \
`lazy_show`, and do only what is left.
";

/// The last report, and the feedback that was delivered and is still open. Empty if there is none.
pub fn recap(review: &Review) -> String {
    let task = &review.outline.task;
    let sections = task
        .latest_report()
        .into_iter()
        .flat_map(|(_, report)| &report.sections);
    let sections = sections.map(|it| format!("## {}\n\n{}", it.kind().label(), it.body()));
    let message = task
        .turns
        .iter()
        .rev()
        .find_map(|turn| turn.final_message());
    let threads = |status: CommentStatus| -> Vec<String> {
        let open = review
            .comments
            .iter()
            .filter(|it| it.comment.status() == status);
        open.map(comment).collect()
    };
    let was_delivered =
        |raised: &&Raised| (raised.decision.iter()).any(|it| it.delivery != Delivery::Queued);
    let decisions = task.raised.iter().filter(was_delivered);
    let parts = [
        part(
            "# The last report\n\nYou are in a new conversation. This was filed in an earlier one.",
            sections.collect(),
        ),
        part(
            "# The agent's last message",
            Vec::from_iter(message.map(String::from)),
        ),
        part(
            "# Comments with no answer yet\n\nThese were delivered before. Act on any that the work does not meet yet, and answer each with `lazy_reply`.",
            threads(CommentStatus::Delivered),
        ),
        part(
            "# Comments that were answered\n\nThe reviewer has not resolved these yet. Keep to what they ask.",
            threads(CommentStatus::Answered),
        ),
        part(
            "# Earlier decisions\n\nThese still hold.",
            decisions.filter_map(decision).collect(),
        ),
    ];
    text::visible(&parts.concat()).into()
}

fn part(lead: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    let left_out = items.len().saturating_sub(MOST_ITEMS);
    let mut told = format!("\n{lead}\n");
    let mut is_cut = left_out > 0;
    for item in &items[left_out..] {
        is_cut |= item.chars().nth(MOST_CHARS).is_some();
        told += &format!("\n{}\n", text::shorten(item, MOST_CHARS));
    }
    if is_cut {
        told += "\n(Some of this is left out. `lazy_show` has all of it.)\n";
    }
    told
}
