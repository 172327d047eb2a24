//! Listing tasks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Tasks;
use crate::base::{BranchName, Result, TaskCode};
use crate::check::{Untested, freshness};
use crate::config::Config;
use crate::diff::ObjectId;
use crate::evidence::{Level, Settled};
use crate::ports::Rows;
use crate::services::{TaskHead, TaskMerge};
use crate::task::{Actor, CommitRange, Task, TaskRow};
use crate::view::{ChangeSummary, InboxRow, Outline, Placer, Reading};

#[doc(hidden)]
impl Tasks {
    /// The open tasks, or `all` of them, with what `actor` has left to read of each.
    pub fn inbox(&self, actor: &Actor, all: bool) -> Result<Vec<InboxRow>> {
        self.lander.recover()?;
        self.check_recovery.recover()?;
        self.turns.notice_deaths()?;
        let rows = self.store.rows(if all { Rows::All } else { Rows::Open })?;
        let branch = |row: &TaskRow| row.branch.clone().filter(|_| row.status.is_open());
        let names: Vec<BranchName> = rows
            .iter()
            .filter_map(|row| Some([branch(row)?, row.target.clone()]))
            .flatten()
            .collect();
        let tips = match names.is_empty() {
            true => BTreeMap::new(),
            false => self.git.tips(&names.iter().collect::<Vec<_>>())?,
        };
        let configs = self.needed_configs(&rows, &tips)?;
        let merges = self.merge_all(&rows, &tips);
        // One task that cannot be read must not hide the others.
        let look = |row: &TaskRow| {
            let summary = merges.get(&row.code).map(|merge| {
                let merge = merge.as_ref().map_err(String::clone)?;
                let summary = self.summary(actor, row, merge, &tips, configs.get(&row.target));
                summary.map_err(|error| error.to_string())
            });
            let mut row = row.clone();
            let head = summary
                .as_ref()
                .and_then(|summary| summary.as_ref().ok())
                .filter(|summary| summary.tally.files > 0)
                .map(|summary| &summary.head);
            let head = head.or(row
                .range
                .as_ref()
                .filter(|range| range.base != range.head)
                .map(|range| &range.head));
            if let Ok(Some(goal)) = self
                .changes
                .better_goal(&row.goal, row.branch.as_ref(), head)
            {
                row.goal = goal;
            }
            InboxRow::new(row, summary)
        };
        let look_at = |rows: &[TaskRow]| rows.iter().map(look).collect::<Vec<_>>();
        let (older, newer) = rows.split_at(rows.len() / 2);
        let ((mut inbox, newer), mut conflicts) = self.host.both(
            || self.host.both(|| look_at(older), || look_at(newer)),
            || self.forecast.among(&rows, &tips),
        );
        inbox.extend(newer);
        let mut behind = BTreeMap::new();
        for row in &mut inbox {
            let task = &row.task;
            if task.status.is_open() && task.parent.is_none() {
                let find = || self.transfers.behind(&task.target, tips.get(&task.target)?);
                row.behind = behind
                    .entry(task.target.clone())
                    .or_insert_with(find)
                    .clone();
            }
            row.conflicts_with = conflicts.remove(&row.task.code).unwrap_or_default();
        }
        InboxRow::sort(&mut inbox);
        Ok(inbox)
    }

    /// Whether the task's next step is to start its agent again: a turn ended early, and nobody has
    /// committed in the agent's place or queued the task since.
    pub fn can_resume(&self, outline: &Outline) -> Result<bool> {
        let task = &outline.task;
        let (head, target) = (outline.branch_tip.as_ref(), outline.target_tip.as_ref());
        Ok(task.ended_early().is_some()
            && task.queue.entry.is_none()
            && task.turns.last().is_some_and(|turn| !turn.by_hand)
            && !self.merges.is_taken_over(task, head, target)?)
    }

    /// The config of each target that has an open task whose check has run, or its own patterns for
    /// test files or protected files.
    fn needed_configs(
        &self,
        rows: &[TaskRow],
        tips: &BTreeMap<BranchName, ObjectId>,
    ) -> Result<BTreeMap<BranchName, Config>> {
        let open = || rows.iter().filter(|row| row.status.is_open());
        let mut targets: BTreeSet<&BranchName> = open().map(|row| &row.target).collect();
        targets.retain(|&target| {
            let has_patterns = |tip| self.configs.has_patterns(target, tip).unwrap_or(false);
            open().any(|row| row.target == *target && !row.checks.is_empty())
                || tips.get(target).is_some_and(has_patterns)
        });
        if targets.is_empty() {
            return Ok(BTreeMap::new());
        }
        let checkouts = self.worktrees.list()?;
        let config = |target: &BranchName| {
            let settings = self.configs.settings_in(&checkouts, Some(target)).ok()?;
            Some((target.clone(), settings.config))
        };
        Ok(targets.into_iter().filter_map(config).collect())
    }

    /// The merge of each open task that has a branch, or why it has none.
    fn merge_all<'r>(
        &self,
        rows: &'r [TaskRow],
        tips: &BTreeMap<BranchName, ObjectId>,
    ) -> BTreeMap<&'r TaskCode, std::result::Result<Arc<TaskMerge>, String>> {
        let (mut merges, mut by_target) = (BTreeMap::new(), BTreeMap::<_, (Vec<_>, Vec<_>)>::new());
        for row in rows.iter().filter(|row| row.status.is_open()) {
            let Some(branch) = &row.branch else { continue };
            match (tips.get_key_value(&row.target), TaskHead::of(row, tips)) {
                (Some(target), Some(head)) => {
                    by_target
                        .entry(target)
                        .or_default()
                        .extend([(&row.code, head)]);
                }
                (target, _) => {
                    let (role, missing) = match target {
                        Some(_) => ("branch", branch),
                        None => ("target branch", &row.target),
                    };
                    let problem = format!(
                        "Its {role} `{missing}` no longer exists. Show the task for what to do."
                    );
                    merges.insert(&row.code, Err(problem));
                }
            }
        }
        for (target, (codes, heads)) in by_target {
            let each = match self.merges.merge_each(target, &heads) {
                Ok(each) => {
                    Vec::from_iter(each.into_iter().map(|it| it.map_err(|it| it.to_string())))
                }
                Err(error) => vec![Err(error.to_string()); codes.len()],
            };
            merges.extend(codes.into_iter().zip(each));
        }
        merges
    }

    fn summary(
        &self,
        actor: &Actor,
        row: &TaskRow,
        TaskMerge { range, preview, .. }: &TaskMerge,
        tips: &BTreeMap<BranchName, ObjectId>,
        config: Option<&Config>,
    ) -> Result<ChangeSummary> {
        let range = range.clone();
        let family = self
            .log
            .family(&row.code, self.store.rows(Rows::SubtasksOf(&row.code))?)?;
        let summaries = self.changes.shown_summaries(&row.target, &range)?;
        let read = self.changes.marks_in(actor, &family)?;
        let reading = (self.changes).whole_reading(&row.code, &range, summaries, &read)?;
        let key = config.and_then(|config| preview.check_key(config));
        let (mut place, mut is_taken_over) = (None, false);
        if row.ending.is_some_and(|ending| ending.is_abnormal()) {
            let task = self.log.load(&row.code)?;
            place = self.checkouts.worktree_status(&task)?;
            let head = row.branch.as_ref().and_then(|branch| tips.get(branch));
            is_taken_over = (self.merges).is_taken_over(&task, head, tips.get(&row.target))?;
        }
        let (alerts, untested) = self.open_alerts(row, &range, &reading, config)?;
        Ok(ChangeSummary {
            protected: self.pending_protected(row, &range, &reading, config)?,
            alerts,
            untested,
            to_read: self.known_to_read(row, &range),
            head: range.head.clone(),
            range,
            tally: reading.total(),
            conflicts: preview.merge.conflicts.len(),
            check_passed: freshness(&row.checks, key.as_ref()),
            has_check: config.is_some_and(|it| it.accept_check().is_some()),
            is_taken_over,
            left_uncommitted: place.map_or(0, |place| place.uncommitted.paths().count()),
        })
    }

    /// The alerts, and why more may come. Most tasks have neither, and their events are not read.
    fn open_alerts(
        &self,
        row: &TaskRow,
        range: &CommitRange,
        reading: &Reading,
        config: Option<&Config>,
    ) -> Result<(Vec<String>, Option<Untested>)> {
        let read = (self.objects).diff_findings(range, config.and_then(Config::evidence_tests))?;
        let change = &self.objects.change(range)?;
        let unrun = Settled::new(read.clone(), change.entries(), None);
        let has_alert =
            (unrun.deleted_tests.iter().chain(&unrun.findings)).any(|it| it.level == Level::Alert);
        if !has_alert && !row.old_tests_failed && !row.is_untested {
            return Ok((Vec::new(), None));
        }
        let task = &self.log.load(&row.code)?;
        let placer = Placer {
            task,
            change,
            reading,
        };
        let untested = placer.executed(None).and_then(|it| it.evidence.untested());
        Ok((placer.open_alerts(read), untested))
    }

    /// The open tasks that have raised something, and the ended ones with an open follow-up.
    pub fn tasks_with_raised_items(&self) -> Result<Vec<Task>> {
        let mut rows = self.store.rows(Rows::Open)?;
        rows.extend(self.store.rows(Rows::EndedWithFollowUps)?);
        let mut tasks = rows
            .iter()
            .map(|row| self.access.task(&row.code))
            .collect::<Result<Vec<_>>>()?;
        tasks.retain(|task| !task.raised.is_empty());
        Ok(tasks)
    }
}
