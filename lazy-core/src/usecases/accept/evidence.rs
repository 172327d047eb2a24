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

impl Accepts {
    /// Runs the check with the target's tests and with its code, as far as the change calls for it,
    /// and returns notes for the user. It does nothing unless the [check](Self::check) has passed on
    /// the tree that would land. The results are among the [findings](crate::TaskDetails::findings).
    pub fn run_evidence(
        &self,
        actor: &Actor,
        code: &TaskCode,
        watch: &Watch,
    ) -> Result<Vec<String>> {
        actor.may(Action::Work, Some(&self.access.task(code)?))?;
        self.evidence_runner.run(actor, code, watch)
    }

    /// Like [`Self::run_evidence`], with the findings of the runs.
    #[doc(hidden)]
    pub fn test_the_tests(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Tested> {
        let notes = self.run_evidence(actor, code, watch)?;
        let (task, mut findings) = (self.log.load(code)?, Vec::new());
        if task.evidence.is_some() {
            let outline = self.changes.outline_of(task, None)?;
            let review = (self.evaluator.evaluate(actor, outline, ScanMode::Quick)?).review;
            findings = review
                .executed_findings()
                .into_iter()
                .map(|found| review.placer().place(found))
                .collect();
        }
        Ok(Tested { findings, notes })
    }
}
