//! The gates on a task's turns: one that did not finish, and feedback that no turn has received.

use super::blockers::MOST;
use super::{Blocker, Effect, Facts, Notice};
use crate::base::text::{bullets, count, first_line, list, shorten, visible_line};
use crate::task::{Ending, Override};

/// The last turn failed or was interrupted, and nothing has been committed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnfinishedTurn {
    pub number: usize,
    pub ending: Ending,
}

impl Facts {
    /// The unfinished turn, if the merge would land its work.
    pub(super) fn lands_unfinished(&self) -> Option<UnfinishedTurn> {
        self.unfinished_turn
            .filter(|_| self.effect == Effect::Changes)
    }
}

/// `Turn 2 of task t failed`
fn describe(facts: &Facts, turn: UnfinishedTurn) -> String {
    let ended = match turn.ending {
        Ending::Failed => "failed",
        _ => "was interrupted",
    };
    format!("Turn {} of task {} {ended}", turn.number, facts.task)
}

pub(super) fn turn_unfinished(facts: &Facts) -> Option<Blocker> {
    let turn = facts.lands_unfinished()?;
    if facts.lifts(Override::AllowUnfinished) {
        return None;
    }
    let terminal = format!(
        "Run `lazy unblock {}` for the agent to go on, or finish the work and commit it.\n\
         To land it as it is:\n\n  {}",
        facts.task,
        facts.command_with(Override::AllowUnfinished)
    );
    let elsewhere =
        "Send it back for the agent to go on. Landing it as it is takes a person at a terminal.";
    Some(Blocker::new(
        "turn-unfinished",
        format!("{}, so its work may be half done.", describe(facts, turn)),
        facts.remedy(terminal, elsewhere, elsewhere),
    ))
}

pub(super) fn unfinished_allowed(facts: &Facts) -> Option<Notice> {
    let turn = describe(facts, facts.lands_unfinished()?);
    let message = format!("{turn}, and --allow-unfinished lets its work land.");
    Some(Notice::new("unfinished-allowed", message))
}

pub(super) fn feedback_undelivered(facts: &Facts) -> Option<Blocker> {
    let (task, comments) = (&facts.task, &facts.undelivered_comments);
    let (first, _) = comments
        .first()
        .filter(|_| facts.effect == Effect::Changes)?;
    let lines = comments
        .iter()
        .map(|(id, body)| format!("{id}: {}", visible_line(&shorten(first_line(body), 72))));
    let terminal = format!(
        "Run `lazy unblock {task}` to deliver them, or resolve each that no longer matters:\n\n  \
         lazy comments {task} --resolve {first}"
    );
    Some(Blocker::new(
        "feedback-undelivered",
        format!(
            "The agent of task {task} has not received {}:\n{}",
            count(comments.len(), "comment"),
            bullets(lines, MOST)
        ),
        facts.unless_working(facts.remedy(
            terminal,
            "Send the task back to deliver them, or resolve each that no longer matters.",
            "Another turn of its agent delivers them. Only a person can resolve one.",
        )),
    ))
}

pub(super) fn answer_undelivered(facts: &Facts) -> Option<Notice> {
    let (task, items) = (&facts.task, &facts.undelivered_answers);
    let message = format!(
        "The agent of task {task} has not received the answer to {}, so its work does not take that into account.",
        list(items, MOST)
    );
    (!items.is_empty()).then(|| Notice::new("answer-undelivered", message))
}
