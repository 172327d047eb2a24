//! Asking an agent for a review or an answer, and keeping or dismissing suggested comments.

use lazy_core::internal::frontend::{About, CommentId, CommentKind, CommentStatus, PlacedComment};
use lazy_core::{LineRange, ReviewOptions};

use super::app::{App, not_here};
use super::dialog::Dialog;
use super::task::Tab;
use crate::ui::failure::Outcome;
use crate::ui::talk;

impl App {
    pub fn ask_second_opinion(&mut self) -> Outcome {
        let review = self.review()?;
        let agents = self.project.agents().review_agents(&review.outline.task)?;
        if agents.is_empty() {
            let how =
                "No agent was found. Install one, or set `agent` under [review] in lazy.toml.";
            return Err(not_here(how));
        }
        let dialog = Dialog::message("Which agent is to review the task?", "");
        let dialog = dialog.with_prompt("start the review", move |app, agent| {
            let (code, options) = (&review.outline.task.code, ReviewOptions::default());
            let agents = app.project.agents();
            let started = agents.request_review(&app.actor, code, &options.with_agent(agent))?;
            let nothing = || {
                not_here(format!(
                    "The task has no change that {agent} has not reviewed."
                ))
            };
            let started = started.ok_or_else(nothing)?;
            app.reload(false)?;
            app.done(format!("{}. `X` stops it.", started.summary()), &[])
        });
        self.dialog = Some(dialog.with_offers(move |typed| {
            let names = agents.iter().map(ToString::to_string);
            names.filter(|name| name.contains(typed.trim())).collect()
        }));
        Ok(())
    }

    /// Asks about the line under the cursor, else the task. On a question, it follows up.
    pub fn ask_question(&mut self) -> Outcome {
        let here = self.placed_here()?;
        let here = here.filter(|it| it.comment.kind == CommentKind::Question);
        let thread = here.map(|it| it.comment.id.to_string());
        let (review, view) = (self.review()?, self.view()?);
        let place = (view.tab == Tab::Changes).then(|| view.changes.line());
        let lines = place.flatten().map(|place| {
            let path = &review.outline.entry(place.file).path;
            LineRange::new(path, place.side, place.line..=place.line)
        });
        let title = match (&thread, &lines) {
            (Some(id), _) => format!("Ask the agent more about {id}"),
            (None, Some(lines)) => format!("Ask the agent about {}:{}", lines.file, lines.start),
            (None, None) => "Ask the agent about the task".into(),
        };
        let dialog = Dialog::message(title, "");
        self.dialog = Some(
            dialog.with_prompt("ask (Ctrl-J for a new line)", move |app, text| {
                let about =
                    (thread.as_deref().map(About::Thread)).or(lines.as_ref().map(About::Lines));
                let (agents, about) = (app.project.agents(), about.unwrap_or(About::Task));
                let asked = agents.ask_about(&app.actor, &review.outline, text, about)?;
                app.reload(false)?;
                let id = asked.question().unwrap_or_default();
                app.done(format!("Asked {id}. The answer comes under it."), &[])
            }),
        );
        Ok(())
    }

    /// Keeps the comment under the cursor. Anywhere else it goes through the suggested ones, so that
    /// none is kept unseen.
    pub fn keep(&mut self) -> Outcome {
        match self.placed_here()?.filter(|it| it.comment.is_private()) {
            Some(placed) => self.settle(placed.comment.id, true),
            None if self.offer_suggested(0)? => Ok(()),
            None => Err(not_here("No comment is suggested.")),
        }
    }

    /// Shows the first suggested comment whose number is above `after`, if there is one.
    fn offer_suggested(&mut self, after: usize) -> Outcome<bool> {
        let review = self.review()?;
        let mut left = review.comments.iter().filter(|it| {
            it.comment.status() == CommentStatus::Suggested && it.comment.id.0 > after
        });
        let Some(placed) = left.next().cloned() else {
            return Ok(false);
        };
        let (id, title) = (
            placed.comment.id,
            format!("Suggested comments: {} left", left.count() + 1),
        );
        let dialog = Dialog::new(title, move |page| {
            talk::comment(page, &review.outline, &placed, false)
        });
        let answer = move |keep: Option<bool>| {
            move |app: &mut App| -> Outcome {
                keep.map_or(Ok(()), |keep| app.settle(id, keep))?;
                if app.offer_suggested(id.0)? {
                    app.flash = None;
                }
                Ok(())
            }
        };
        let dialog = dialog.with_choice('y', "keep", answer(Some(true)));
        let dialog = dialog.with_choice('x', "dismiss", answer(Some(false)));
        self.dialog = Some(dialog.with_choice('s', "skip", answer(None)));
        Ok(true)
    }

    /// Dismisses the suggested comment under the cursor, or resolves any other.
    pub fn dismiss_or_resolve(&mut self) -> Outcome {
        let is_suggested = |it: &PlacedComment| it.comment.status() == CommentStatus::Suggested;
        match self.placed_here()?.filter(is_suggested) {
            Some(placed) => self.settle(placed.comment.id, false),
            None => self.resolve(),
        }
    }

    fn settle(&mut self, id: CommentId, keep: bool) -> Outcome {
        let view = self.view()?;
        if view.tab == Tab::Report {
            view.report.snap();
        }
        let (code, id) = (view.code().clone(), id.to_string());
        let reviews = self.project.reviews();
        let said = if keep {
            reviews.keep_comment(&self.actor, &code, &id)?;
            format!("Kept {id}. `f` sends your feedback to the agent.")
        } else {
            reviews.dismiss_comment(&self.actor, &code, &id)?;
            format!("Dismissed {id}. `O` brings it back.")
        };
        self.reload(false)?;
        self.done(said, &[])
    }

    fn placed_here(&mut self) -> Outcome<Option<PlacedComment>> {
        let (id, review) = (self.comment_here(), self.review()?);
        let placed = review.comments.iter().find(|it| Some(it.comment.id) == id);
        Ok(placed.cloned())
    }
}
