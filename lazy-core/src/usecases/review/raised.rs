//! Deciding the items that an agent has raised.

use super::Reviews;
use crate::base::{RaisedId, Result, TaskCode};
use crate::services::{LockKey, RaiseError};
use crate::task::{Action, Actor, Event, NewItem, Raised, Ruling, Task, TextError, optional_text};
use crate::usecases::NewTask;
use crate::view::{ItemDecision, NotFound, RaisedItem};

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

impl Reviews {
    /// What the task's agent has raised, oldest first, whether open or decided.
    pub fn raised_items(&self, code: &TaskCode) -> Result<Vec<RaisedItem>> {
        let raised = self.access.task(code)?.raised;
        Ok(raised.into_iter().map(RaisedItem).collect())
    }

    /// Decides the open item with this id, which only a person can. The agent is told in its next
    /// turn. `text` is the response, a remark, or the goal of the promoted task.
    ///
    /// If the item is promoted, this returns the new task's code.
    pub fn decide_item(
        &self,
        actor: &Actor,
        code: &TaskCode,
        id: &str,
        decision: ItemDecision,
        text: Option<&str>,
    ) -> Result<Option<TaskCode>> {
        actor.may(Action::Decide, Some(&self.access.task(code)?))?;
        let text = optional_text("text", text)?;
        // A promotion creates its task before recording the decision, so two must not run at once.
        let _lock = self.locks.lock(LockKey::Raised(code))?;
        let task = self.log.load(code)?;
        // An item may outlive its task, as a follow-up does, so the task need not be open.
        let raised = open_item(&task, id)?;
        let ruling = match decision {
            ItemDecision::Respond if text.is_none() => {
                return Err(TextError::Empty("response").into());
            }
            ItemDecision::Respond => Ruling::Responded,
            ItemDecision::Acknowledge => Ruling::Acknowledged,
            ItemDecision::Dismiss => Ruling::Dismissed,
            ItemDecision::Promote => {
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
        Ok(match ruling {
            Ruling::Promoted(code) => Some(code),
            _ => None,
        })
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
            artifacts: Vec::new(),
            reviewer: None,
        };
        self.tasks.create(actor, new)
    }
}
