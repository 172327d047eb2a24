//! A task's runs of the check, and the one rule for which of them still counts.

use serde::{Deserialize, Serialize};

use super::{CheckKey, CheckRecord, CheckResult};

/// How many runs of one role a task's state keeps. Its events record all of them.
const MOST_KEPT: usize = 8;

/// Why the check was run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckRole {
    /// To find out whether the task may land.
    #[default]
    Check,
}

/// The latest run for each role and key, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Checks(Vec<CheckRecord>);

impl Checks {
    pub(crate) fn add(&mut self, new: CheckRecord) {
        (self.0).retain(|old| (old.role, old.key()) != (new.role, new.key()));
        if self.of(new.role).count() == MOST_KEPT {
            let oldest = self.0.iter().position(|old| old.role == new.role);
            self.0.remove(oldest.unwrap_or_default());
        }
        self.0.push(new);
    }

    pub fn latest(&self, role: CheckRole) -> Option<&CheckRecord> {
        self.of(role).next_back()
    }

    /// Whether the last run failed in a way that an agent can fix.
    pub fn last_faults_code(&self) -> bool {
        (self.latest(CheckRole::Check)).is_some_and(CheckRecord::faults_code)
    }

    /// The run that counts for `key`.
    pub fn current(&self, role: CheckRole, key: Option<&CheckKey>) -> Option<&CheckRecord> {
        (self.of(role)).find(|record| freshness(record.result().as_slice(), key).is_some())
    }

    /// What [`freshness`] needs, for a task's row.
    pub(crate) fn results(&self, role: CheckRole) -> Vec<CheckResult> {
        self.of(role).filter_map(CheckRecord::result).collect()
    }

    fn of(&self, role: CheckRole) -> impl DoubleEndedIterator<Item = &CheckRecord> {
        self.0.iter().filter(move |record| record.role == role)
    }
}

/// Whether the check passed with the key that is `current`. `None` if it has not run with that key.
pub fn freshness(results: &[CheckResult], current: Option<&CheckKey>) -> Option<bool> {
    let result = results.iter().find(|result| Some(&result.key) == current);
    result.map(|result| result.passed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Exit, Run};
    use crate::config::CheckIn;
    use crate::diff::ObjectId;

    fn record(tree: usize, code: i32) -> CheckRecord {
        let tree = ObjectId::parse(&format!("{tree:040}")).unwrap();
        let (stdout, stderr) = Default::default();
        CheckRecord {
            run: Run {
                command: "make".into(),
                exit: Exit::Code(code),
                millis: 1,
                stdout,
                stderr,
            },
            role: CheckRole::Check,
            check_in: CheckIn::Worktree,
            fresh: false,
            merged: false,
            edited: false,
            batch_commit: None,
            runner: None,
            head: tree.clone(),
            tree,
        }
    }

    /// Whether the check passed on `tree`. A task's page and its row in the list must agree.
    fn passed(checks: &Checks, tree: usize) -> Option<bool> {
        let key = record(tree, 0).key();
        let shown = checks.current(CheckRole::Check, Some(&key));
        let listed = freshness(&checks.results(CheckRole::Check), Some(&key));
        assert_eq!(shown.map(|record| record.run.passed()), listed);
        listed
    }

    #[test]
    fn each_tree_keeps_its_latest_run() {
        let mut checks = Checks::default();
        for (tree, code) in [(1, 0), (2, 0), (1, 1), (3, 0)] {
            checks.add(record(tree, code));
        }
        assert_eq!(
            [1, 2, 4].map(|tree| passed(&checks, tree)),
            [Some(false), Some(true), None]
        );
        checks.add(CheckRecord {
            edited: true,
            ..record(2, 0)
        });
        assert_eq!(passed(&checks, 2), None);
    }

    #[test]
    fn the_oldest_run_makes_room() {
        let mut checks = Checks::default();
        (0..=MOST_KEPT).for_each(|tree| checks.add(record(tree, 0)));
        assert_eq!([0, 1].map(|tree| passed(&checks, tree)), [None, Some(true)]);
    }
}
