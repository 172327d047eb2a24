//! Where the branch stood when each turn began and ended, and when each comment was written.

use std::collections::BTreeSet;

use super::{Delivery, Event, Task, ThreadEvent, Turn, TurnEvent};
use crate::base::CommentId;
use crate::diff::ObjectId;

/// A head, or `None` for the task's fork point.
pub type HeadThen = Option<ObjectId>;

#[derive(Clone, Debug, Default)]
pub struct Rounds {
    /// The head before and after each turn.
    turns: Vec<[HeadThen; 2]>,
    /// The head when each comment was written.
    comments: Vec<HeadThen>,
    /// The numbers of the comments that the agent had when it finished a turn.
    had_turn: BTreeSet<usize>,
    /// For each suggestion that a person applied: how many comments had been written, and the head
    /// before and after it.
    applied: Vec<(usize, [ObjectId; 2])>,
}

impl Task {
    /// Call this after the rest of the state has taken `event` in.
    pub(super) fn apply_to_rounds(&mut self, event: &Event) {
        let by_hand = self.turns.last().is_some_and(|turn| turn.by_hand);
        let (head, is_open) = (self.heads.last(), self.open_turn().is_some());
        let finishes = match event {
            Event::Turn(event) | Event::InTurn(_, event) => match event {
                TurnEvent::Ended { ending, .. } => !ending.is_abnormal(),
                TurnEvent::Declared { .. } => by_hand,
                _ => false,
            },
            Event::Reported { .. } => by_hand,
            _ => false,
        };
        let rounds = &mut self.rounds;
        if rounds.turns.len() < self.turns.len() {
            // An agent that is run by hand may commit before its first call opens its turn.
            let start = match by_hand {
                true => rounds.turns.last().and_then(|[_, end]| end.clone()),
                false => head.cloned(),
            };
            rounds.turns.push([start, head.cloned()]);
        }
        if let Some([_, end]) = rounds.turns.last_mut().filter(|_| is_open) {
            *end = head.cloned();
        }
        (rounds.comments).resize_with(self.comments_made, || head.cloned());
        if let Event::Thread(ThreadEvent::Applied { commit, .. }) = event
            && let Some(before) = self.heads.iter().rfind(|head| *head != commit)
        {
            let heads = [before.clone(), commit.clone()];
            rounds.applied.push((self.comments_made, heads));
        }
        if finishes {
            let delivered = (self.comments.iter()).filter(|it| it.delivery != Delivery::Queued);
            rounds.had_turn.extend(delivered.map(|it| it.id.0));
        }
        if let Event::Delivered { comments, .. } = event {
            comments
                .iter()
                .for_each(|id| _ = rounds.had_turn.remove(&id.0));
        }
    }

    /// The turn that a new commit belongs to.
    fn open_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|_| self.opening().is_none())
    }

    /// The head before and after the turn with this number. An open turn ends at `head`.
    pub(crate) fn heads_of_turn(&self, number: usize, head: &ObjectId) -> Option<[HeadThen; 2]> {
        let [start, end] = self.rounds.turns.get(number.checked_sub(1)?)?.clone();
        let is_open = self.open_turn().is_some_and(|turn| turn.number == number);
        Some([start, if is_open { Some(head.clone()) } else { end }])
    }

    pub(crate) fn head_at_comment(&self, id: CommentId) -> Option<&ObjectId> {
        let head = self.rounds.comments.get(id.0.checked_sub(1)?)?;
        head.as_ref().or(self.fork.as_ref())
    }

    /// The head before and after each suggestion that was applied since the comment was written.
    pub(crate) fn applied_since(&self, id: CommentId) -> Vec<[&ObjectId; 2]> {
        let since = (self.rounds.applied.iter()).filter(|(written, _)| *written >= id.0);
        since.map(|(_, heads)| heads.each_ref()).collect()
    }

    /// Whether the agent has finished a turn since the comment last reached it.
    pub(crate) fn had_turn_for(&self, id: CommentId) -> bool {
        self.rounds.had_turn.contains(&id.0)
    }
}
