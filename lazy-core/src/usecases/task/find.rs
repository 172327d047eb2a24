//! Finding tasks without reading their changes: ended ones, follow-ups, and those that wait.

use std::cmp::Reverse;

use super::Tasks;
use crate::base::{BranchName, Result, TaskCode};
use crate::ports::Rows;
use crate::task::{Action, Actor, TaskRow};
use crate::view::{InboxRow, ListFilter, TaskSummary, Waiting};

/// What a new task can land on, and which branches can be linked.
#[derive(Clone, Debug)]
pub struct BranchChoices {
    /// `None` if lazy cannot tell which branch is the default.
    pub default: Option<BranchName>,
    /// The other branches that belong to no open task.
    pub others: Vec<BranchName>,
    /// The open tasks.
    pub tasks: Vec<TaskCode>,
}

impl Tasks {
    /// The most pressing task that waits for `actor`. `left` has the tasks that they have skipped, in
    /// order, and then the one that they are leaving. Skipped tasks come after all others.
    pub fn next(&self, actor: &Actor, left: &[TaskCode]) -> Result<Option<TaskSummary>> {
        Ok(InboxRow::next(self.inbox(actor, false)?, left).map(TaskSummary))
    }
}

#[doc(hidden)]
impl Tasks {
    /// The `most` tasks that ended last, of those that match `filter`.
    pub fn ended(&self, filter: &ListFilter, most: usize) -> Result<Vec<InboxRow>> {
        let matching = |which| -> Result<Vec<InboxRow>> {
            let rows = self.store.rows(which)?.into_iter();
            let ended = rows.filter(|row| !row.status.is_open());
            let rows = ended.map(|row| InboxRow::new(self.with_better_goal(row), None));
            Ok(rows.filter(|row| filter.matches(row)).collect())
        };
        // Without a search, the latest are enough, and no other is read.
        let mut rows = matching(Rows::LastEnded(most))?;
        if rows.len() < most {
            rows = matching(Rows::All)?;
        }
        rows.reverse();
        rows.sort_by_key(|row| Reverse(row.task.ended_at));
        rows.truncate(most);
        Ok(rows)
    }

    /// The ended tasks that have an open follow-up, of those that match `filter`.
    pub fn ended_with_follow_ups(&self, filter: &ListFilter) -> Result<Vec<InboxRow>> {
        let rows = self.store.rows(Rows::EndedWithFollowUps)?.into_iter();
        let rows = rows.map(|row| InboxRow::new(row, None));
        Ok(rows.filter(|row| filter.matches(row)).collect())
    }

    /// Up to `most` tasks that have every word of `search`: open ones, then ended ones. The task
    /// whose code is `search` comes first.
    pub fn search(&self, search: &str, most: usize) -> Result<Vec<InboxRow>> {
        let filter = ListFilter {
            search: search.into(),
            ..ListFilter::default()
        };
        let open = self.store.rows(Rows::Open)?.into_iter();
        let mut rows = Vec::from_iter(open.map(|row| InboxRow::new(row, None)));
        rows.retain(|row| filter.matches(row));
        InboxRow::sort(&mut rows);
        if rows.len() < most {
            rows.extend(self.ended(&filter, most)?);
        }
        rows.sort_by_key(|row| row.task.code.as_str() != search.trim());
        rows.truncate(most);
        Ok(rows)
    }

    /// The tasks that wait for `actor`. Every open page polls this, so it reads no change.
    pub fn waiting(&self, actor: &Actor) -> Result<Vec<Waiting>> {
        if actor.may(Action::Decide, None).is_err() {
            return Ok(Vec::new());
        }
        self.turns.notice_deaths()?;
        let rows = self.store.rows(Rows::Open)?;
        let tips = self.branches.tips_of_rows(&rows)?;
        let waiting = |row: TaskRow| {
            let head = row.branch.as_ref().and_then(|branch| tips.get(branch));
            let target = tips.get(&row.target);
            Waiting::of(row, head, target)
        };
        Ok(rows.into_iter().filter_map(waiting).collect())
    }

    pub fn branch_choices(&self) -> Result<BranchChoices> {
        let open = self.store.rows(Rows::Open)?;
        let default = self.branches.default_branch(&self.worktrees.list()?).ok();
        let mut others = self.git.branches()?;
        others.retain(|branch| {
            let is_taken = open.iter().any(|row| row.branch.as_ref() == Some(branch));
            !is_taken && Some(branch) != default.as_ref()
        });
        Ok(BranchChoices {
            default,
            others,
            tasks: open.into_iter().map(|row| row.code).collect(),
        })
    }

    fn with_better_goal(&self, mut row: TaskRow) -> TaskRow {
        let range = row.range.as_ref().filter(|range| range.base != range.head);
        let head = range.map(|range| &range.head);
        if let Ok(Some(goal)) = (self.changes).better_goal(&row.goal, row.branch.as_ref(), head) {
            row.goal = goal;
        }
        row
    }
}
