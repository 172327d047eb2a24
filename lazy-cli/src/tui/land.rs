//! What moves a task on: sync, accept, reject, and its agent's turns.

use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Remedy, Review};
use lazy_core::{AcceptOptions, CloseOptions, OnConflict, Status, Synced, TaskCode, Verdict};

use super::app::{App, not_here};
use super::dialog::Dialog;
use crate::ui::failure::Outcome;
use crate::ui::styled::{Line, RED, YELLOW, line};
use crate::ui::{Page, sizes};

impl App {
    pub fn ask_sync(&mut self) -> Outcome {
        let task = &self.review()?.outline.task;
        let question = format!("Merge {} into {}?", task.target, task.code);
        let dialog = Dialog::message(
            question,
            "This moves the task's branch. On a conflict nothing changes.".to_owned(),
        );
        self.dialog = Some(dialog.with_choice('y', "sync", App::sync));
        Ok(())
    }

    fn sync(&mut self) -> Outcome {
        let task = &self.review()?.outline.task;
        let (code, target) = (task.code.clone(), task.target.clone());
        self.start_job(
            format!("Merging {target} into {code}"),
            move |project, actor, watch| {
                project
                    .tasks()
                    .sync(actor, &code, OnConflict::Refuse, watch)
            },
            move |app, synced| {
                if matches!(synced, Synced::UpToDate) {
                    return app.done(format!("It already has all of {target}."), &[]);
                }
                app.reload(true)?;
                app.done(format!("Merged {target} into the task."), &[])
            },
        )
    }

    pub fn ask_accept(&mut self) -> Outcome {
        self.reload(false)?;
        if self.review()?.outline.in_queue().is_some() {
            return Err(not_here("This task is in the queue. `Q` takes it out."));
        }
        let (review, is_behind) = (self.review()?, self.view()?.newer.is_some());
        let task = &review.outline.task;
        let head = review
            .outline
            .head()
            .ok_or_else(|| not_here("This task has no branch yet."))?
            .clone();
        let (code, passes) = (task.code.clone(), review.verdict.can_queue());
        let title = match passes {
            true => format!("Accept {code} at {} into {}?", head.short(), task.target),
            false => format!("{code} cannot be accepted yet"),
        };
        let shown = review.clone();
        let dialog = Dialog::new(title, move |page| before_accept(page, &shown, is_behind));
        self.dialog = Some(match passes {
            true => dialog.with_choice('y', "accept", move |app| {
                app.accept(code.clone(), head.as_str())
            }),
            false => review
                .verdict
                .blockers()
                .iter()
                .fold(dialog, |dialog, blocker| match blocker.remedy() {
                    Remedy::DecideItems => dialog.with_choice('d', "decide", App::decide_item),
                    Remedy::ApproveSecrets => {
                        let shown = review.clone();
                        dialog.with_choice('t', "approve as test data", move |app| {
                            app.approve_secrets(&shown)
                        })
                    }
                    Remedy::ApproveFiles => dialog.with_choice('p', "approve", App::approve),
                    Remedy::SignOff => dialog.with_choice('s', "sign off", App::sign_off),
                    _ => dialog,
                }),
        });
        Ok(())
    }

    fn accept(&mut self, code: TaskCode, head: &str) -> Outcome {
        let options = AcceptOptions::default().with_head(head);
        self.start_job(
            format!("Queueing {code}"),
            move |project, actor, watch| {
                project
                    .queue()
                    .add(actor, &code, &options.with_watch(watch.clone()))
            },
            |app, verdict| app.after_accept(&verdict),
        )
    }

    fn after_accept(&mut self, verdict: &Verdict) -> Outcome {
        let task = &self.review()?.outline.task;
        let (code, target) = (&task.code, &task.target);
        if !verdict.passes() {
            let said = Vec::from_iter(verdict.blockers().iter().map(|blocker| blocker.message()));
            self.dialog = Some(Dialog::message(
                format!("{code} was not accepted"),
                said.join("\n\n"),
            ));
            return self.reload(false);
        }
        self.queue.await_result(code);
        let next = self.open_next(code);
        self.done(format!("Queued {code} to land on {target}."), &[])
            .and(next)
    }

    pub fn ask_reject(&mut self) -> Outcome {
        let code = self.view()?.code().clone();
        let kept = format!(
            "Its work is kept, and `lazy reopen {code}` brings it back. Say why, if you like."
        );
        self.dialog = Some(
            Dialog::message(format!("Reject {code}?"), kept).with_prompt(
                "reject",
                move |app, reason| {
                    let options = CloseOptions::default().with_reason(reason);
                    let (code, rejected) = (code.clone(), code.clone());
                    app.start_job(
                        format!("Rejecting {code}"),
                        move |project, actor, watch| {
                            project.tasks().reject(actor, &code, &options, watch)
                        },
                        move |app, notes| {
                            let next = app.open_next(&rejected);
                            app.done(format!("Rejected {rejected}."), &notes).and(next)
                        },
                    )
                },
            ),
        );
        Ok(())
    }

    /// Asks before it starts the agent's next turn, with the feedback that is queued.
    pub fn ask_send(&mut self) -> Outcome {
        let review = self.review()?;
        let (task, code) = (&review.outline.task, review.outline.task.code.clone());
        let queued = count(task.queued(), "queued item");
        let title = format!(
            "Start turn {} of {code}, with {queued}",
            task.turns.len() + 1
        );
        self.dialog = Some(
            Dialog::message(title, "Add a message, if you like.").with_prompt(
                "send",
                move |app, message| {
                    // Stored as a comment first, so that a turn which is refused loses nothing that was typed.
                    if !message.trim().is_empty() {
                        app.project.reviews().comment(
                            &app.actor,
                            &review.outline,
                            message,
                            None,
                        )?;
                    }
                    let (code, sent) = (code.clone(), code.clone());
                    app.start_job(
                        format!("Starting the agent of {code}"),
                        move |project, actor, watch| project.agents().start(actor, &code, watch),
                        move |app, started| {
                            let next = app.open_next(&sent);
                            app.done(
                                format!("Started turn {} of {sent}.", started.turn()),
                                started.notes(),
                            )
                            .and(next)
                        },
                    )
                },
            ),
        );
        Ok(())
    }

    pub fn ask_stop(&mut self) -> Outcome {
        let task = &self.review()?.outline.task;
        let is_consulted = task.consultations.iter().any(|it| it.is_running());
        if task.status() != Status::Working && !is_consulted {
            return Err(not_here("Its agent is not working."));
        }
        let code = task.code.clone();
        let dialog = Dialog::message(
            format!("Stop the agent of {code}?"),
            "What it has done so far is kept.",
        );
        self.dialog = Some(dialog.with_choice('y', "stop it", move |app| {
            let code = code.clone();
            app.start_job(
                format!("Stopping the agent of {code}"),
                move |project, actor, _| project.agents().stop(actor, &code),
                |app, _| {
                    app.reload(false)
                        .and_then(|()| app.done("Stopped the agent.", &[]))
                },
            )
        }));
        Ok(())
    }
}

fn before_accept(page: &mut Page, review: &Review, is_behind: bool) {
    page.say(sizes::size(&review.reading.total()));
    if is_behind {
        page.say(Line::sentence(
            "The task has moved on from what is on show. `r` loads the latest.",
            YELLOW,
        ));
    }
    let (blockers, notices) = (review.verdict.blockers(), review.verdict.notices());
    let blockers = blockers
        .iter()
        .map(|blocker| (line("✗ ", RED), blocker.message()));
    for (bullet, message) in blockers.chain(
        notices
            .iter()
            .map(|notice| (line("• ", YELLOW), notice.message())),
    ) {
        page.gap();
        page.item(bullet, |page| page.message(message));
    }
}
