//! Raised items, and an agent's declaration that its work is done.

use super::{NewTask, Project};
use crate::accept::WorktreeStatus;
use crate::base::{Coded, RaisedId, Result, TaskCode, text, to_json};
use crate::task::{
    Action, Actor, Event, MAX_TEXT_BYTES, NewItem, Raised, Ruling, Task, TextError, TurnEvent,
    optional_text, required_text,
};
use crate::view::NotFound;

/// How a person decides a raised item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Respond,
    Acknowledge,
    Dismiss,
    /// Makes a new task of it, beside this one.
    Promote,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RaiseError {
    #[error("Item {0} is already {1}. To say more to the agent, write a comment.")]
    Decided(RaisedId, &'static str),
    #[error("The work cannot be declared done while a blocking item is open: {}. End the turn, and the reviewer will decide.", text::list(.0, 10))]
    Blocked(Vec<RaisedId>),
}

impl Coded for RaiseError {
    fn code(&self) -> &'static str {
        match self {
            Self::Decided(..) => "already-decided",
            Self::Blocked(_) => "blocking-item",
        }
    }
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
impl Project {
    /// Raises a question or a follow-up. An item without a title takes it from its content.
    pub fn raise(&self, actor: &Actor, code: &TaskCode, mut item: NewItem) -> Result<RaisedId> {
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
        let task = self.act(actor, Action::Report, code, |_| {
            Ok(vec![Event::Raised(item.clone())])
        })?;
        Ok(RaisedId(task.raised.len()))
    }

    /// Decides an open item. `text` is the response, a remark, or the goal of the promoted task.
    pub fn decide_item(
        &self,
        actor: &Actor,
        code: &TaskCode,
        id: &str,
        verb: Verb,
        text: Option<&str>,
    ) -> Result<Ruling> {
        actor.may(Action::Decide, Some(&self.task(code)?))?;
        let text = optional_text("text", text)?;
        // A promotion creates its task before it is recorded, so it must not lose a race then.
        let _lock = self.ports.host.lock(&format!("raised-{code}"))?;
        let task = self.load(code)?;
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
        self.record(code, &self.who(actor)?, |task| {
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
            Some(code) if self.find(code)?.is_none() => Some(code.clone()),
            _ => None,
        };
        // The item may have outlived the task's parents too.
        let mut beside = task.clone();
        while let Some(parent) = &beside.parent {
            match self.load(parent)? {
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
        Ok(self.create(actor, new)?.code)
    }

    /// Declares the work done, for the task's agent. Returns its checkout if that holds work which
    /// will not land. lazy commits what a turn of its own leaves, so that is only an agent run by hand.
    pub fn declare_done(
        &self,
        actor: &Actor,
        code: &TaskCode,
        note: Option<&str>,
    ) -> Result<Option<WorktreeStatus>> {
        let note = optional_text("note", note)?;
        let task = self.act(actor, Action::Report, code, |task| {
            let open: Vec<RaisedId> = task.blocking_items().map(|raised| raised.id).collect();
            match open.is_empty() {
                true => Ok(vec![Event::Turn(TurnEvent::Declared {
                    note: note.clone(),
                })]),
                false => Err(RaiseError::Blocked(open).into()),
            }
        })?;
        Ok(match task.running_turn() {
            Some(_) => None,
            None => self
                .worktree_status(&task)?
                .filter(|place| !place.is_clean()),
        })
    }
}
