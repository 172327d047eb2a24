//! A reviewer's decisions and comments. Each applies to the displayed change.

use lazy_core::internal::frontend::{Approvable, OnShow};
use lazy_core::{ItemDecision, LineRange, Side};

use lazy_core::internal::frontend::Raised;
use lazy_core::internal::frontend::text::count;

use super::app::{App, not_here};
use super::dialog::Dialog;
use super::task::Tab;
use super::undo::Undoable;
use crate::ui::failure::Outcome;
use crate::ui::styled::Subject;
use crate::ui::{done, talk};

impl App {
    /// Signs off the region under the cursor, or withdraws the sign-off. Outside any region, offers
    /// to sign off all of them.
    pub fn sign_off(&mut self) -> Outcome {
        let (review, view) = (self.review()?, self.view()?);
        let region = match view.tab {
            Tab::Changes => view.changes.region().map(|region| region.id.clone()),
            Tab::Report => view
                .subjects()
                .into_iter()
                .find_map(|subject| match subject {
                    Subject::Region(id) => Some(id),
                    _ => None,
                }),
        };
        let (outline, reading) = (&review.outline, &review.reading);
        let named = region.as_deref().map(|id| outline.region(id)).transpose()?;
        let what = named.map_or("the whole change".into(), |region| region.title.clone());
        let unread = named
            .map_or(reading.total(), |region| reading.tally(&region.files))
            .unread;
        let is_signed = reading.is_signed(outline, named);
        let on_show = OnShow::Digest(reading.digest(&outline.change, named));
        let (said, shown) = (what.clone(), review.clone());
        let apply = move |app: &mut App, sign: bool| {
            let (actor, region) = (&app.actor, region.as_deref());
            let undo =
                (app.project.reviews()).undoably(actor, &shown.outline, |reviews| match sign {
                    true => {
                        let now = reviews.outline(&shown.outline.task.code)?;
                        reviews.sign_off(actor, &now, region, on_show)
                    }
                    false => reviews.unsign(actor, &shown.outline, region).map(drop),
                })?;
            (app.view()?.undoable).push(Undoable::SignOff(said.clone(), undo));
            app.reload(false)?;
            app.done(done::sign_off(&said, sign), &[])
        };
        self.dialog = Some(match (is_signed, unread) {
            (false, 0) => return apply(self, true),
            (false, unread) => {
                let warning = format!("That marks {} read.", count(unread, "unread hunk"));
                Dialog::message(format!("Sign off {what}?"), warning).with_choice(
                    'y',
                    "sign off",
                    move |app| apply(app, true),
                )
            }
            (true, _) => {
                let other = apply.clone();
                Dialog::message(format!("Already signed off: {what}"), "")
                    .with_choice('u', "withdraw yours", move |app| apply(app, false))
                    .with_choice('y', "sign off too", move |app| other(app, true))
            }
        });
        Ok(())
    }

    /// Asks for a comment on the task. With `on_line`, it is on the line or a reply to the comment
    /// under the cursor, if there is one.
    pub fn comment(&mut self, on_line: bool) -> Outcome {
        if let Some(id) = self.comment_here().filter(|_| on_line) {
            return self.ask_reply(id);
        }
        let (review, view) = (self.review()?, self.view()?);
        let place = (on_line && view.tab == Tab::Changes)
            .then(|| view.changes.line())
            .flatten();
        let lines = place.map(|place| LineRange {
            file: review.outline.entry(place.file).path.to_text().into(),
            side: Some(place.side),
            start: place.line,
            end: place.line,
        });
        let title = lines
            .as_ref()
            .map_or("Comment on the task".into(), |lines| {
                let side = if lines.side == Some(Side::Old) {
                    " (old side)"
                } else {
                    ""
                };
                format!("Comment on {}:{}{side}", lines.file, lines.start)
            });
        self.dialog = Some(Dialog::message(title, "").with_prompt(
            "queue it (Ctrl-J for a new line)",
            move |app, text| {
                let id = app.project.reviews().comment(
                    &app.actor,
                    &review.outline,
                    text,
                    lines.as_ref(),
                )?;
                app.reload(false)?;
                app.done(
                    format!("Queued {id}. `f` sends your feedback to the agent."),
                    &[],
                )
            },
        ));
        Ok(())
    }

    pub fn resolve(&mut self) -> Outcome {
        let id = self.comment_here().map(|id| id.to_string());
        let view = self.view()?;
        let (id, code) = (
            id.ok_or_else(|| not_here("Move to a comment first."))?,
            view.code().clone(),
        );
        if view.tab == Tab::Report {
            // What follows the comment then moves up to the cursor.
            view.report.snap();
        }
        self.project
            .reviews()
            .resolve_comment(&self.actor, &code, &id)?;
        self.reload(false)?;
        self.done(format!("Resolved {id}."), &[])
    }

    /// Asks about the raised item under the cursor, else the most pressing open one.
    pub fn decide_item(&mut self) -> Outcome {
        let (review, here) = (self.review()?, self.view()?.subjects());
        let open = review
            .outline
            .task
            .raised
            .iter()
            .filter(|raised| raised.decision.is_none());
        let raised = open.min_by_key(|raised| {
            (
                !here.contains(&Subject::Raised(raised.id)),
                !raised.blocks(),
            )
        });
        let raised = raised
            .ok_or_else(|| not_here("No raised item is open."))?
            .clone();
        let about = move |title: &str, raised: &Raised| {
            let (review, raised) = (review.clone(), raised.clone());
            Dialog::new(title, move |page| {
                talk::raised(page, &review.outline, &raised)
            })
        };
        let id = raised.id.to_string();
        let decide = move |app: &mut App, verb, text: &str| {
            let code = app.view()?.code().clone();
            let promoted =
                app.project
                    .reviews()
                    .decide_item(&app.actor, &code, &id, verb, Some(text))?;
            app.reload(false)?;
            match promoted {
                Some(new) => app.done(format!("Promoted {id} to task {new}."), &[]),
                None => app.done(
                    format!("Decided {id}. `f` sends your feedback to the agent."),
                    &[],
                ),
            }
        };
        let mut dialog = about("Decide", &raised);
        let respond = decide.clone();
        dialog = dialog.with_choice('r', "respond", move |app| {
            let respond = respond.clone();
            app.dialog = Some(
                about("Respond", &raised).with_prompt("respond", move |app, text| {
                    respond(app, ItemDecision::Respond, text)
                }),
            );
            Ok(())
        });
        for (key, label, verb) in [
            ('a', "acknowledge", ItemDecision::Acknowledge),
            ('d', "dismiss", ItemDecision::Dismiss),
            ('p', "promote to a task", ItemDecision::Promote),
        ] {
            let decide = decide.clone();
            dialog = dialog.with_choice(key, label, move |app| decide(app, verb, ""));
        }
        self.dialog = Some(dialog);
        Ok(())
    }

    /// Approves the protected file under the cursor, or withdraws the approval. Anywhere else,
    /// moves to the first pending file, so that none is approved unseen.
    pub fn approve(&mut self) -> Outcome {
        let (review, view) = (self.review()?, self.view()?);
        let Some(protected) = view.protected().cloned() else {
            let pending = review
                .protected
                .iter()
                .find(|protected| protected.approved_by.is_none());
            let path = pending
                .ok_or_else(|| not_here("No protected file needs approval."))?
                .path();
            return Err(not_here(match view.follow(&Subject::Path(path.clone())) {
                true => format!("{path} is protected. Read it, then press `p` to approve it."),
                false => format!("Move to {path} in the report, then press `p` to approve it."),
            }));
        };
        let (path, approve) = (protected.path(), protected.approved_by.is_none());
        self.project.reviews().approve(
            &self.actor,
            &review,
            &[path.to_text().into()],
            &[Approvable::Change],
            approve,
        )?;
        self.reload(false)?;
        self.done(done::approval(path, approve), &[])
    }

    /// Approves the credentials that `shown` lists, as test data.
    pub fn approve_secrets(&mut self, shown: &lazy_core::internal::frontend::Review) -> Outcome {
        let pending = shown
            .secrets
            .iter()
            .filter(|file| file.approved_by.is_none());
        let paths: Vec<String> = pending.map(|file| file.path.to_text().into()).collect();
        let done = self.project.reviews().approve(
            &self.actor,
            shown,
            &paths,
            &[Approvable::Secrets],
            true,
        )?;
        self.reload(false)?;
        let files = lazy_core::internal::frontend::text::list(done.iter().map(|(path, _)| path), 3);
        self.done(done::secrets_approval(files, true), &[])
    }
}
