//! Sending the queue's refusal to the task's agent.

use super::{Queue, QueueError};
use crate::agent::fenced;
use crate::base::{Result, TaskCode};
use crate::services::Watch;
use crate::task::{Action, Actor, Event, QueueMessage};
use crate::usecases::Started;

#[doc(hidden)]
impl Queue {
    /// Stores the refusal as a comment, and starts the agent's next turn. If no turn can be
    /// started, the comment stays for an agent that is run by hand.
    pub fn send_refusal(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Started> {
        let task = self.access.task_for(actor, Action::Direct, code)?;
        let outline = self.changes.outline_of(task, None)?;
        let refusal = outline
            .queue_refusal()
            .filter(|refusal| refusal.is_for_agent())
            .ok_or_else(|| QueueError::NoRefusal(code.clone()))?;
        let fixable = refusal.blockers().iter().filter(|it| it.for_agent);
        let causes = Vec::from_iter(fixable.map(QueueMessage::cause)).join("\n\n");
        let body = format!(
            "The accept was refused. Fix the cause.\n\n{}",
            fenced(&causes)
        );
        self.access.act(actor, Action::Direct, code, |task| {
            let is_stored = task.queued_comments().any(|comment| comment.body == body);
            let comment = || Event::Commented {
                body: body.clone(),
                anchor: None,
            };
            Ok(Vec::from_iter((!is_stored).then(comment)))
        })?;
        self.agents.start(actor, code, watch)
    }
}
