//! Raising an item, and declaring the work done.

use super::Agents;
use crate::accept::WorktreeStatus;
use crate::base::{RaisedId, Result, TaskCode, text, to_json};
use crate::services::RaiseError;
use crate::task::{
    Action, Actor, Event, MAX_TEXT_BYTES, NewItem, TextError, TurnEvent, optional_text,
    required_text,
};

impl Agents {
    /// Puts a question or a follow-up before the reviewer, and returns its id. `actor` must be
    /// [the task's agent](Actor::Agent). An item with a blank title takes one from its content.
    pub fn raise(&self, actor: &Actor, code: &TaskCode, mut item: NewItem) -> Result<String> {
        if to_json(&item).len() > MAX_TEXT_BYTES {
            return Err(TextError::TooLong("raised item").into());
        }
        item.content = optional_text("content", item.content.as_deref())?;
        let options = item.options.iter().map(|option| option.trim());
        item.options = options
            .filter(|option| !option.is_empty())
            .map(Into::into)
            .collect();
        if item.title.trim().is_empty() {
            item.title = text::shorten(
                text::first_line(item.content.as_deref().unwrap_or_default()),
                120,
            )
            .into();
        }
        item.title = required_text("title or content", &item.title)?;
        let task = self.access.act(actor, Action::Report, code, |_| {
            Ok(vec![Event::Raised(item.clone())])
        })?;
        Ok(RaisedId(task.raised.len()).to_string())
    }
}

#[doc(hidden)]
impl Agents {
    /// Declares the work done, for the task's agent. Returns the task's checkout if it has
    /// uncommitted work, which will not land. That only happens for an agent run by hand, since
    /// lazy commits after the turns that it runs.
    pub fn declare_done(
        &self,
        actor: &Actor,
        code: &TaskCode,
        note: Option<&str>,
    ) -> Result<Option<WorktreeStatus>> {
        let note = optional_text("note", note)?;
        let task = self.access.act(actor, Action::Report, code, |task| {
            let open: Vec<RaisedId> = task.blocking_items().map(|raised| raised.id).collect();
            match open.is_empty() {
                true => Ok(vec![Event::Turn(TurnEvent::Declared {
                    note: note.clone(),
                })]),
                false => Err(RaiseError::Blocked(open).into()),
            }
        })?;
        if task.running_turn().is_none() {
            self.review_after_turn(code);
        }
        Ok(match task.running_turn() {
            Some(_) => None,
            None => self
                .checkouts
                .worktree_status(&task)?
                .filter(|place| !place.is_clean()),
        })
    }
}
