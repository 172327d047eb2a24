//! Which waiting turn runs next under `[agent] max_parallel`.

use std::collections::HashSet;

use crate::base::TaskCode;
use crate::task::TaskRow;

/// The turns that wait for a free agent.
///
/// A parent's agent usually waits for its subtasks, and would do so for ever if it held the last
/// place. So it does not count while a subtask is working, and its subtasks go first.
#[derive(Debug)]
pub struct WaitingTurns<'a> {
    /// In the order in which they get to run.
    order: Vec<&'a TaskCode>,
    /// How many running turns count against the limit.
    running: usize,
}

impl<'a> WaitingTurns<'a> {
    /// `working` has the row of every task with an open turn.
    pub fn among(working: &'a [TaskRow]) -> Self {
        let (mut waiting, running): (Vec<&TaskRow>, Vec<&TaskRow>) =
            (working.iter()).partition(|row| row.waiting_since.is_some());
        let running: HashSet<&TaskCode> = running.iter().map(|row| &row.code).collect();
        let parents: HashSet<&TaskCode> = working.iter().flat_map(|row| &row.parent).collect();
        let is_awaited = |row: &TaskRow| row.parent.iter().any(|it| running.contains(it));
        waiting.sort_by_key(|row| (!is_awaited(row), row.waiting_since));
        Self {
            order: waiting.iter().map(|row| &row.code).collect(),
            running: running.difference(&parents).count(),
        }
    }

    /// How many turns get to run before that of `task`.
    pub fn ahead_of(&self, task: &TaskCode) -> usize {
        self.order.iter().take_while(|it| **it != task).count()
    }

    /// Whether there is room for `task`, and for every turn ahead of it.
    pub fn has_room_for(&self, task: &TaskCode, limit: Option<usize>) -> bool {
        limit.is_none_or(|limit| self.running + self.ahead_of(task) < limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Time;
    use crate::task::tests::task;

    /// The code, the parent, and since when the turn waits.
    type Working<'a> = (&'a str, &'a str, Option<u64>);

    fn may_run(working: &[Working<'_>], limit: usize) -> Vec<String> {
        let row = |&(code, parent, since): &Working<'_>| TaskRow {
            code: code.parse().unwrap(),
            parent: parent.parse().ok(),
            waiting_since: since.map(Time),
            ..TaskRow::from(&task([]))
        };
        let rows = Vec::from_iter(working.iter().map(row));
        let turns = WaitingTurns::among(&rows);
        let free = (turns.order.iter()).filter(|code| turns.has_room_for(code, Some(limit)));
        free.map(ToString::to_string).collect()
    }

    #[test]
    fn turns_run_in_the_order_in_which_they_were_started() {
        let working = [("a", "", None), ("b", "", Some(2)), ("c", "", Some(1))];
        assert_eq!(may_run(&working, 1), [""; 0]);
        assert_eq!(may_run(&working, 2), ["c"]);
        assert_eq!(may_run(&working, 3), ["c", "b"]);
    }

    #[test]
    fn a_parent_gives_its_place_to_one_subtask_at_any_depth() {
        let (top, other) = (("top", "", None), ("other", "", Some(1)));
        let (a, b) = (("a", "top", Some(2)), ("b", "top", Some(3)));
        assert_eq!(may_run(&[top, other, a, b], 1), ["a"]);
        let a = ("a", "top", None);
        assert_eq!(may_run(&[top, other, a, b], 1), [""; 0]);
        assert_eq!(
            may_run(&[top, other, a, ("deep", "a", Some(4))], 1),
            ["deep"]
        );
    }
}
