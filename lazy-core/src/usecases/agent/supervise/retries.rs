//! Running a step's agent again: after a rate limit, or in a new conversation.

use std::time::Duration;

use super::Supervisor;
use crate::agent::Backoff;
use crate::base::{Result, Time};
use crate::ports::{StepEnd, StepOutcome};
use crate::services::{CommitRefused, Watch};
use crate::task::{Conversation, Metered, Step, TurnEvent, Usage};
use crate::usecases::agent::Agents;
use crate::view::Review;

/// How many new conversations one step may start in place of a lost or full one.
const MOST_RESTARTS: usize = 2;

const POLL: Duration = Duration::from_millis(200);

/// What the agent remembers when it is run.
pub(super) struct Memory {
    pub conversation: Option<Conversation>,
    /// Whether that conversation goes back to an earlier step.
    pub has_history: bool,
    /// Whether an earlier run may have done a part of this step.
    pub was_interrupted: bool,
}

impl Supervisor<'_> {
    pub(super) fn converse_with_retries(
        &self,
        step: Step,
        review: &Review,
        refusal: Option<&CommitRefused>,
    ) -> Result<StepOutcome> {
        let known = (review.outline.task.conversation()).filter(|it| it.agent == self.agent);
        let mut memory = Memory {
            conversation: known.cloned(),
            has_history: known.is_some(),
            was_interrupted: false,
        };
        let mut backoff = Backoff::new(self.config.rate_limit_wait());
        let (mut restarts, mut lost, mut spent) = (0, None, Vec::new());
        let mut outcome = loop {
            let (mut outcome, opened) = self.converse(step, review, &memory, refusal)?;
            // A running total is covered by the next one.
            if let Some(Metered::Step(usage)) = outcome.usage {
                spent.push(usage);
            }
            match &outcome.end {
                StepEnd::ConversationLost if restarts < MOST_RESTARTS => {
                    self.log("The agent's conversation could not be resumed; starting a new one");
                    lost = memory.conversation.take();
                }
                StepEnd::ConversationFull if restarts < MOST_RESTARTS => {
                    self.log("The agent's conversation is full; starting a new one");
                    (memory.conversation, memory.was_interrupted) = (None, true);
                }
                StepEnd::RateLimited { resets_at, .. } => {
                    let Some(until) = backoff.retry_at(self.agents.host.now(), *resets_at) else {
                        break outcome;
                    };
                    if !self.wait_for_limit(until)? {
                        outcome.end = StepEnd::Cancelled;
                        break outcome;
                    }
                    memory.conversation = opened.or(memory.conversation.take());
                    memory.was_interrupted = true;
                    continue;
                }
                _ => break outcome,
            }
            memory.has_history = false;
            restarts += 1;
        };
        // A new conversation failed too, so the old one may be sound. The next turn tries it again.
        if let (StepEnd::Failed(_), Some(conversation)) = (&outcome.end, lost) {
            self.note(TurnEvent::Conversing(conversation))?;
        }
        if matches!(outcome.usage, None | Some(Metered::Step(_))) {
            outcome.usage = Usage::total(spent).map(Metered::Step);
        }
        Ok(outcome)
    }

    /// Returns false if the turn is stopped first.
    fn wait_for_limit(&self, until: Time) -> Result<bool> {
        let host = &self.agents.host;
        let seconds = until.0.saturating_sub(host.now().0).div_ceil(1000);
        self.log(&format!(
            "Waiting {seconds}s for a rate limit, then trying again"
        ));
        self.note(TurnEvent::RateLimited { until })?;
        if !self.agents.sleep_until(until, self.watch) {
            return Ok(false);
        }
        self.note(TurnEvent::Retried).map(|_| true)
    }
}

impl Agents {
    /// Returns false if `watch` is cancelled first.
    pub(crate) fn sleep_until(&self, until: Time, watch: &Watch) -> bool {
        // The clock is read each time, since it goes on while a laptop sleeps.
        while self.host.now() < until {
            if watch.cancel.is_cancelled() {
                return false;
            }
            self.host.sleep(POLL);
        }
        true
    }
}
