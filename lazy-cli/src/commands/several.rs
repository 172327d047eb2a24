//! Running a command on several tasks.

use std::collections::HashSet;

use lazy_core::TaskCode;
use lazy_core::internal::frontend::AllTasks;
use lazy_core::internal::frontend::text::list;

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Failure, Outcome};
use crate::ui::{Meter, Ui};

/// The `TASK...` of a command that takes several.
#[derive(Clone, Debug, clap::Args)]
pub struct TasksArg {
    /// The tasks' codes. Optional inside a task's worktree
    #[arg(value_name = "TASK")]
    tasks: Vec<TaskCode>,
}

/// The tasks to run a command on.
#[derive(Debug)]
pub struct Chosen {
    pub codes: Vec<TaskCode>,
    /// Whether the command line asked for more than one, however many there turned out to be.
    pub is_several: bool,
}

impl TasksArg {
    /// The tasks of `all`, else the named ones, else this worktree's.
    pub fn choose(&self, ui: &Ui, session: &Session, all: Option<AllTasks>) -> Outcome<Chosen> {
        if let Some(which) = all {
            let codes = session.project.tasks().all(&session.actor, which)?;
            if codes.is_empty() {
                ui.tell(match which {
                    AllTasks::ToStart => "No task is in the backlog.",
                    AllTasks::ToStop => "No task is working.",
                    AllTasks::ToSyncOrCheck => "No task is parked outside the queue.",
                });
            }
            return Ok(Chosen::several(codes));
        }
        Chosen::named(session, &self.tasks)
    }
}

impl Chosen {
    /// Each of `codes` once, or this worktree's task if there are none. A code that names no task
    /// fails before anything is done.
    pub fn named(session: &Session, codes: &[TaskCode]) -> Outcome<Self> {
        if codes.len() < 2 {
            let task = codes.first().cloned();
            return Ok(Self::one(session.task(&TaskArg { task })?));
        }
        let (mut codes, mut seen) = (codes.to_vec(), HashSet::new());
        codes.retain(|code| seen.insert(code.clone()));
        (codes.iter()).try_for_each(|code| session.project.tasks().task(code).map(drop))?;
        Ok(Self::several(codes))
    }

    pub fn one(code: TaskCode) -> Self {
        Self {
            codes: vec![code],
            is_several: false,
        }
    }

    pub fn several(codes: Vec<TaskCode>) -> Self {
        Self {
            codes,
            is_several: true,
        }
    }

    /// Runs `act` on each task. One that fails does not stop the rest, but Ctrl-C does. `done` is what
    /// happens to a task, such as `synced`.
    pub fn each(
        &self,
        ui: &Ui,
        meter: &Meter,
        done: &str,
        mut act: impl FnMut(&TaskCode) -> Outcome,
    ) -> Outcome {
        if !self.is_several {
            return self.codes.iter().try_for_each(act);
        }
        let mut left = Vec::new();
        for code in &self.codes {
            let outcome = match meter.is_cancelled() {
                true => Err(Failure::Reported),
                false => act(code),
            };
            match outcome {
                // A reader that has gone must not stop the remaining tasks.
                Ok(()) | Err(Failure::ClosedPipe) => continue,
                Err(Failure::Error(_, message) | Failure::Usage(message)) => {
                    ui.error(format!("{code}: {message}"));
                }
                Err(Failure::Reported) => {}
            }
            left.push(code);
        }
        if left.is_empty() {
            return Ok(());
        }
        let total = self.codes.len();
        ui.tell(format!(
            "{} of {total} {done}. Not {done}: {}.",
            total - left.len(),
            list(left, 20)
        ));
        Err(Failure::Reported)
    }
}
