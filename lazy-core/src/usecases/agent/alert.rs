//! Sending an alert to the task's agent.

use super::{Agents, Started};
use crate::base::{Result, TaskCode};
use crate::services::Watch;
use crate::task::{Action, Actor, Event, Status};
use crate::view::{AlertError, TaskDetails};
use crate::wording::FindingView;

impl Agents {
    /// Queues the [alert or note](TaskDetails::findings) with this `code` as a comment, and [starts](Self::start)
    /// the next turn. No turn starts if the agent is working or is run by hand. The comment stays
    /// queued if the turn cannot start.
    pub fn send_alert(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        code: &str,
        watch: &Watch,
    ) -> Result<Option<Started>> {
        self.send_finding(actor, details.code(), &details.review.alert(code)?, watch)
    }

    /// Like [`Self::send_alert`], for the places that `alert` has.
    #[doc(hidden)]
    pub fn send_finding(
        &self,
        actor: &Actor,
        task: &TaskCode,
        alert: &FindingView,
        watch: &Watch,
    ) -> Result<Option<Started>> {
        if !alert.can_be_sent() {
            return Err(AlertError::NotForAgent(alert.code).into());
        }
        self.send_comment(actor, task, &alert.as_comment(), watch)
    }

    /// Queues `body` unless it is queued already, and starts a turn if lazy runs the agent.
    pub(crate) fn send_comment(
        &self,
        actor: &Actor,
        task: &TaskCode,
        body: &str,
        watch: &Watch,
    ) -> Result<Option<Started>> {
        let now = self.access.act(actor, Action::Direct, task, |task| {
            let is_queued = task.queued_comments().any(|comment| comment.body == body);
            let comment = || Event::Commented {
                body: body.into(),
                anchor: None,
            };
            Ok(Vec::from_iter((!is_queued).then(comment)))
        })?;
        let starts = now.status() != Status::Working && !now.is_run_by_hand();
        starts.then(|| self.start(actor, task, watch)).transpose()
    }
}
