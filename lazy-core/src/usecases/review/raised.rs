//! Deciding the items that an agent has raised.

use super::Reviews;
use crate::base::{RaisedId, Result, TaskCode};
use crate::services::{LockKey, RaiseError};
use crate::task::{Action, Actor, Event, NewItem, Raised, Ruling, Task, TextError, optional_text};
use crate::usecases::NewTask;
use crate::view::NotFound;

/// How a person decides a raised item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Respond,
    Acknowledge,
    Dismiss,
    /// Creates a new task from the item, as a sibling of this task.
    Promote,
}

fn open_item<'a>(task: &'a Task, id: &str) -> Result<&'a Raised> {
    let found = task
        .raised
        .iter()
        .find(|raised| Some(raised.id) == RaisedId::parse(id));
    let raised = found.ok_or_else(|| {
        NotFound::new(
            task,
            "raised item",
            id,
            task.raised.iter().map(|raised| raised.id),
        )
    })?;
    match raised.decision {
        Some(_) => Err(RaiseError::Decided(raised.id, raised.status()).into()),
        None => Ok(raised),
    }
}

#[doc(hidden)]
impl Reviews {
    /// Decides an open item. `text` is the response, a remark, or the goal of the promoted task.
    pub fn decide_item(
        &self,
        actor: &Actor,
        code: &TaskCode,
        id: &str,
        verb: Verb,
        text: Option<&str>,
    ) -> Result<Ruling> {
        actor.may(Action::Decide, Some(&self.access.task(code)?))?;
        let text = optional_text("text", text)?;
        // A promotion creates its task before recording the decision, so two must not run at once.
        let _lock = self.locks.lock(LockKey::Raised(code))?;
        let task = self.log.load(code)?;
        // An item may outlive its task, as a follow-up does, so the task need not be open.
        let raised = open_item(&task, id)?;
        let ruling = match verb {
            Verb::Respond if text.is_none() => return Err(TextError::Empty("response").into()),
            Verb::Respond => Ruling::Responded,
            Verb::Acknowledge => Ruling::Acknowledged,
            Verb::Dismiss => Ruling::Dismissed,
            Verb::Promote => {
                Ruling::Promoted(self.promote(actor, &task, &raised.item, text.as_deref())?)
            }
        };
        self.log.record(code, &self.access.who(actor)?, |task| {
            Ok(vec![Event::Decided {
                item: open_item(task, id)?.id,
                ruling: ruling.clone(),
                text: text.clone(),
            }])
        })?;
        Ok(ruling)
    }

    fn promote(
        &self,
        actor: &Actor,
        task: &Task,
        item: &NewItem,
        goal: Option<&str>,
    ) -> Result<TaskCode> {
        let described = [&item.content, &item.explanation]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join("\n\n");
        let code = match &item.proposed_code {
            Some(code) if self.log.find(code)?.is_none() => Some(code.clone()),
            _ => None,
        };
        // The item may have outlived the task's parents too.
        let mut beside = task.clone();
        while let Some(parent) = &beside.parent {
            match self.log.load(parent)? {
                parent if parent.status().is_open() => break,
                parent => beside = parent,
            }
        }
        let new = NewTask {
            goal: goal.unwrap_or(&item.title).into(),
            code,
            prompt: item.proposed_prompt.clone().or(Some(described)),
            parent: Some(
                beside
                    .parent
                    .as_ref()
                    .map_or_else(|| beside.target.to_ref(), ToString::to_string),
            ),
            agent: task.brief.agent,
            model: task.brief.model.clone(),
            reviewer: None,
        };
        Ok(self.tasks.create(actor, new)?.code)
    }
}
