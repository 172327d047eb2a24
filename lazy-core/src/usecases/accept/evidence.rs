//! Testing a task's tests, after its check has passed.

use super::Accepts;
use crate::base::{Result, TaskCode};
use crate::ports::ScanMode;
use crate::services::Watch;
use crate::task::{Action, Actor};
use crate::wording::FindingView;

/// What the runs after a check found.
#[derive(Clone, Debug, Default)]
pub struct Tested {
    pub findings: Vec<FindingView>,
    pub notes: Vec<String>,
}

#[doc(hidden)]
impl Accepts {
    /// Runs the check with the target's tests and with its code, as far as the change calls for it.
    /// It does nothing unless the check has passed on the tree that would land.
    pub fn test_the_tests(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Tested> {
        actor.may(Action::Work, Some(&self.access.task(code)?))?;
        let notes = self.evidence_runner.run(actor, code, false, watch)?;
        let (task, mut findings) = (self.log.load(code)?, Vec::new());
        if task.evidence.is_some() {
            let outline = self.changes.outline_of(task, None)?;
            let review = (self.evaluator.evaluate(actor, outline, ScanMode::Quick)?).review;
            findings = review
                .executed_findings()
                .into_iter()
                .map(FindingView::from)
                .collect();
        }
        Ok(Tested { findings, notes })
    }
}
