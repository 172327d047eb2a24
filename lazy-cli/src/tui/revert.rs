//! Making a task that undoes the accepted task on the screen.

use lazy_core::Status;

use super::app::{App, not_here};
use super::dialog::Dialog;
use crate::ui::failure::Outcome;

impl App {
    pub fn ask_revert(&mut self) -> Outcome {
        let task = &self.review()?.outline.task;
        if task.status() != Status::Accepted {
            return Err(not_here("Only an accepted task can be reverted."));
        }
        let dialog = Dialog::message(
            format!("Revert {}?", task.code),
            "This creates a task with the inverse change, for you to review and accept.",
        );
        self.dialog = Some(dialog.with_choice('y', "create it", App::revert));
        Ok(())
    }

    fn revert(&mut self) -> Outcome {
        let code = self.view()?.code().clone();
        self.start_job(
            format!("Reverting {code}"),
            move |project, actor, _| project.tasks().revert(actor, &code, None),
            |app, revert| {
                app.open(revert.code())?;
                app.done(revert.summary(), &[])
            },
        )
    }
}
