//! Code that came from a forge runs only once a person has asked for that.

use crate::base::{Coded, Explanation, Remedy, Result, TaskCode};
use crate::diff::ObjectId;
use crate::services::{Access, TaskLog};
use crate::task::{Action, Actor, Event, PullEvent, Task};

#[derive(Debug, thiserror::Error)]
#[error(
    "Task {0} has commits from a pull request, and this could run their code. A person must ask for that first, with `lazy trust {0}`."
)]
struct ForeignCode(TaskCode);

impl Coded for ForeignCode {
    fn code(&self) -> &'static str {
        "untrusted-code"
    }

    fn explain(&self) -> Option<Explanation> {
        let cause = format!(
            "Task {} has commits from a pull request, and this could run their code.",
            self.0
        );
        Some(Explanation::new(cause).offering(Remedy::Trust, &self.0))
    }
}

impl TaskLog {
    /// Those of `task` and its parents whose code from a forge nobody has asked to run.
    pub(crate) fn foreign_code(&self, task: &Task) -> Result<Vec<(TaskCode, ObjectId)>> {
        let own = |task: &Task| Some((task.code.clone(), task.foreign_code.clone()?));
        let (mut found, mut seen) = (Vec::from_iter(own(task)), vec![task.code.clone()]);
        let mut next = task.parent.clone();
        while let Some(code) = next.filter(|code| !seen.contains(code)) {
            let parent = self.load(&code)?;
            found.extend(own(&parent));
            seen.push(code);
            next = parent.parent;
        }
        Ok(found)
    }

    /// Fails if running the task's files could run such code.
    pub(crate) fn require_trusted(&self, task: &Task) -> Result<()> {
        match self.foreign_code(task)?.pop() {
            Some((code, _)) => Err(ForeignCode(code).into()),
            None => Ok(()),
        }
    }
}

impl Access {
    /// `actor` asks for something that runs the task's code. If that is a person, the commits that
    /// have come from the forge so far may run from now on. Anyone else is refused.
    pub(crate) fn allow_code(&self, actor: &Actor, code: &TaskCode) -> Result<()> {
        for (code, head) in self.log.foreign_code(&self.log.load(code)?)? {
            if actor.may(Action::Decide, None).is_err() {
                return Err(ForeignCode(code).into());
            }
            let allowed = Event::PullRequest(PullEvent::CodeAllowed(head));
            self.log
                .record(&code, &self.who(actor)?, |_| Ok(vec![allowed.clone()]))?;
        }
        Ok(())
    }
}
