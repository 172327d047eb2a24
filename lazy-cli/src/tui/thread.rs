//! Acting on a comment: replying, editing, deleting, reopening, and suggested changes.

use lazy_core::internal::frontend::text::{first_line, shorten};
use lazy_core::internal::frontend::{CommentId, Message, PlacedComment};
use lazy_core::{LineRange, Side};

use super::app::{App, not_here};
use super::dialog::Dialog;
use super::task::Tab;
use crate::ui::failure::Outcome;
use crate::ui::styled::Subject;
use crate::ui::{done, talk};

const QUEUE_IT: &str = "queue it (Ctrl-J for a new line)";
const SEND_IT: &str = "`f` sends your feedback to the agent.";
const MOST_OFFERED: usize = 8;

/// What is done with a message, given its thread.
type Then = fn(&mut App, &PlacedComment, &Message<'_>) -> Outcome;

impl App {
    pub fn comment_here(&mut self) -> Option<CommentId> {
        let subjects = self.view().ok()?.subjects();
        subjects.into_iter().find_map(|subject| match subject {
            Subject::Comment(id) => Some(id),
            _ => None,
        })
    }

    pub fn ask_reply(&mut self, id: CommentId) -> Outcome {
        let code = self.view()?.code().clone();
        let dialog = Dialog::message(format!("Reply to {id}"), "");
        self.dialog = Some(dialog.with_prompt(QUEUE_IT, move |app, text| {
            (app.project.reviews()).reply(&app.actor, &code, &id.to_string(), text)?;
            app.reload(false)?;
            app.done(format!("Replied to {id}. {SEND_IT}"), &[])
        }));
        Ok(())
    }

    pub fn ask_edit(&mut self) -> Outcome {
        self.with_own("Edit", |app, _, message| {
            let (code, id) = (app.view()?.code().clone(), message.id.to_string());
            let dialog = Dialog::message(format!("Edit {id}"), "");
            let mut dialog =
                dialog.with_prompt("save (Ctrl-J for a new line)", move |app, text| {
                    (app.project.reviews()).edit_comment(&app.actor, &code, &id, text)?;
                    app.reload(false)?;
                    app.done(format!("Edited {id}."), &[])
                });
            dialog.paste(message.body);
            app.dialog = Some(dialog);
            Ok(())
        })
    }

    pub fn ask_delete(&mut self) -> Outcome {
        self.with_own("Delete", |app, _, message| {
            let (code, id) = (app.view()?.code().clone(), message.id.to_string());
            let dialog = Dialog::message(format!("Delete {id}?"), message.body);
            app.dialog = Some(dialog.with_choice('y', "delete", move |app| {
                (app.project.reviews()).delete_comment(&app.actor, &code, &id)?;
                app.reload(false)?;
                app.done(format!("Deleted {id}."), &[])
            }));
            Ok(())
        })
    }

    /// Resolved comments are not on the screen, so they are picked from a list.
    pub fn ask_reopen(&mut self) -> Outcome {
        let is_resolved = |placed: &PlacedComment, message: &Message<'_>| {
            placed.comment.resolved_by.is_some() && message.id.reply.is_none()
        };
        let resolved = self.labels(is_resolved)?;
        if resolved.is_empty() {
            return Err(not_here("No comment is resolved."));
        }
        self.pick("Reopen", resolved, |app, _, message| {
            let (code, id) = (app.view()?.code().clone(), message.id.to_string());
            (app.project.reviews()).reopen_comment(&app.actor, &code, &id)?;
            app.reload(false)?;
            app.done(format!("Reopened {id}."), &[])
        })
    }

    pub fn ask_suggestion(&mut self) -> Outcome {
        let (review, view) = (self.review()?, self.view()?);
        let place = (view.tab == Tab::Changes).then(|| view.changes.line());
        let place = place.flatten().filter(|place| place.side == Side::New);
        let place = place.ok_or_else(|| not_here("Move to a line of the new side first."))?;
        let path = &review.outline.entry(place.file).path;
        let lines = LineRange::new(path, Side::New, place.line..=place.line);
        let now = (self.project.reviews()).lines_to_edit(&review.outline, &lines)?;
        let title = format!("Suggest a change to {path}:{}", place.line);
        let mut dialog = Dialog::message(title, "").with_prompt(QUEUE_IT, move |app, text| {
            let reviews = app.project.reviews();
            let id = reviews.suggest(&app.actor, &review.outline, "", &lines, text)?;
            app.reload(false)?;
            app.done(
                format!("Queued {id}. `A` on it commits it, and {SEND_IT}"),
                &[],
            )
        });
        dialog.paste(now.trim_end_matches('\n'));
        self.dialog = Some(dialog);
        Ok(())
    }

    pub fn ask_apply(&mut self) -> Outcome {
        let none = "This comment has no suggestion that can be committed.";
        let can_apply = |placed: &PlacedComment, message: &Message<'_>| placed.can_apply(message);
        self.with_message("Apply", none, can_apply, |app, placed, message| {
            let (id, placed) = (message.id.to_string(), placed.clone());
            let text = message.suggestion().map(|it| it.text).unwrap_or_default();
            let title = format!("Commit the suggestion in {id} to the task's branch?");
            let dialog = Dialog::new(title, move |page| talk::suggestion(page, &placed, &text));
            app.dialog = Some(dialog.with_choice('y', "commit", move |app| app.apply(id.clone())));
            Ok(())
        })
    }

    fn apply(&mut self, id: String) -> Outcome {
        let (code, said) = (self.view()?.code().clone(), id.clone());
        self.start_job(
            format!("Committing the suggestion in {id}"),
            move |project, actor, watch| {
                (project.reviews()).apply_suggestion(actor, &code, &id, None, watch)
            },
            move |app, commit| {
                app.reload(true)?;
                app.done(done::suggestion(said, &commit), &[])
            },
        )
    }

    fn with_own(&mut self, verb: &str, then: Then) -> Outcome {
        let actor = self.actor.clone();
        let is_own = |_: &PlacedComment, message: &Message<'_>| message.belongs_to(&actor);
        self.with_message(verb, "You have written nothing here.", is_own, then)
    }

    /// Finds the `wanted` message of the thread under the cursor. If there are several, it asks.
    fn with_message(
        &mut self,
        verb: &str,
        none: &str,
        wanted: impl Fn(&PlacedComment, &Message<'_>) -> bool,
        then: Then,
    ) -> Outcome {
        let here = self.comment_here();
        let here = here.ok_or_else(|| not_here("Move to a comment first."))?;
        let labels = self.labels(|placed, it| it.id.comment == here && wanted(placed, it))?;
        match &labels[..] {
            [] => Err(not_here(none)),
            [only] => self.choose(only, then),
            _ => self.pick(verb, labels, then),
        }
    }

    /// The id and the first words of each `wanted` message, newest first.
    fn labels(
        &mut self,
        wanted: impl Fn(&PlacedComment, &Message<'_>) -> bool,
    ) -> Outcome<Vec<String>> {
        let mut labels = Vec::new();
        for placed in self.review()?.comments.iter().rev() {
            let messages = placed.comment.messages().rev();
            let label = |it: Message<'_>| format!("{} {}", it.id, shorten(first_line(it.body), 60));
            labels.extend(messages.filter(|it| wanted(placed, it)).map(label));
        }
        Ok(labels)
    }

    fn pick(&mut self, verb: &str, labels: Vec<String>, then: Then) -> Outcome {
        let dialog = Dialog::message(format!("{verb} which?"), "")
            .with_prompt("choose", move |app, label| app.choose(label, then));
        self.dialog = Some(dialog.with_offers(move |typed| {
            let typed = typed.to_lowercase();
            let found = labels
                .iter()
                .filter(|it| it.to_lowercase().contains(&typed));
            found.take(MOST_OFFERED).cloned().collect()
        }));
        Ok(())
    }

    fn choose(&mut self, label: &str, then: Then) -> Outcome {
        let (review, id) = (self.review()?, label.split(' ').next().unwrap_or_default());
        for placed in &review.comments {
            if let Some(message) = placed.comment.messages().find(|it| it.id.to_string() == id) {
                return then(self, placed, &message);
            }
        }
        Err(not_here(format!("{id} has been deleted.")))
    }
}
