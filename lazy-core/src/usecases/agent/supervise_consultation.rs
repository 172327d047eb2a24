//! The supervisor of a review or a question: one read-only step, in a throwaway checkout.

use std::ops::ControlFlow;

use super::Agents;
use crate::agent::{Backoff, ConsultationBriefing, Patch};
use crate::base::{Result, TaskCode, Time, text};
use crate::config::{AgentName, Config};
use crate::diff::PatchFor;
use crate::ports::{AgentRunner, AgentStep, Cancel, Container, StepEnd, StepOutcome};
use crate::services::{LockKey, TaskError, Watch};
use crate::task::{
    Actor, Consultation, ConsultationEnd, ConsultationEvent, Ending, Event, Step, StepRecord, Task,
    Usage, Who,
};
use crate::view::Outline;

/// The most bytes of the patch that a prompt holds, and the most files that are tried for it.
const PATCH_BYTES: usize = 80_000;
const PATCH_FILES: usize = 300;

#[doc(hidden)]
impl Agents {
    /// Runs the consultation that was launched with this number. `enlisted` is called once other
    /// commands can see that it has a supervisor.
    pub fn supervise_consultation(
        &self,
        code: &TaskCode,
        number: usize,
        enlisted: impl FnOnce(),
        watch: &Watch,
    ) -> Result<()> {
        let runner = self.agent_runner.consultation(number);
        let _post = runner.enlist(code)?;
        let _recovery = self.check_recovery.restore_if_killed()?;
        enlisted();
        let task = self.log.load(code)?;
        let running = task.consultation(number).filter(|it| it.is_running());
        let end = match running.map(|it| self.consult(&*runner, it, watch)) {
            Some(Ok(end)) => end,
            Some(Err(error)) if !watch.cancel.is_cancelled() => ConsultationEnd::failed(error),
            _ => ConsultationEnd::stopped(),
        };
        self.consultations.end(code, number, end)
    }

    fn consult(
        &self,
        runner: &dyn AgentRunner,
        consultation: &Consultation,
        watch: &Watch,
    ) -> Result<ConsultationEnd> {
        let (code, request, step) = (
            &consultation.task,
            &consultation.request,
            consultation.step(),
        );
        if step == Step::Review {
            let waiting = "Waiting for the runs that test the task's tests";
            drop((self.locks).wait(LockKey::BeforeReview(code), waiting, watch)?);
        }
        let outline = self.reviews.outline_at(code, request.range.clone())?;
        let (task, settings) = (
            &outline.task,
            self.configs.settings(Some(&outline.task.target))?,
        );
        let config = settings.require()?;
        let command = match step {
            Step::Review => config.review_command(request.agent),
            _ => config.turn_command(request.agent),
        };
        self.require_agent(request.agent, command, config)?;
        self.require_safe_to_read(&outline.task, config)?;
        let prompt = self.consultation_prompt(consultation, &outline)?;
        let changed = outline.change.entries().iter();
        let changed = changed
            .filter(|it| it.new.is_some())
            .map(|it| it.path.clone());
        let (head, changed) = (&request.range.head, Vec::from_iter(changed));
        let checkout = (self.worktrees).isolated(head, &changed, config.worktrees_dir())?;
        let run = |conversation: Option<&str>| -> Result<StepOutcome> {
            watch.proceed()?;
            let run = AgentStep {
                task: code,
                step,
                agent: request.agent,
                command,
                model: request.model.as_deref(),
                prompt: &prompt,
                conversation,
                dir: checkout.path(),
                timeout: config.agent_timeout(),
                container: config.runner().map(Container::from),
            };
            let outcome = runner.run(run, &mut |_| {}, &watch.cancel);
            // A server that the agent has left running would outlive its checkout.
            let now = Cancel::new();
            now.cancel();
            runner.outlast(code, &now);
            Ok(outcome?)
        };
        let own = task.conversation().filter(|it| it.agent == request.agent);
        let mut forked = own.filter(|_| step == Step::Ask).map(|it| it.id.as_str());
        let (mut backoff, mut spent) = (Backoff::new(config.rate_limit_wait()), Vec::new());
        let outcome = loop {
            let mut outcome = run(forked)?;
            spent.extend((outcome.usage).map(|metered| metered.of_step(used_in(task, forked))));
            match outcome.end {
                StepEnd::ConversationLost | StepEnd::ConversationFull if forked.is_some() => {
                    forked = None;
                }
                StepEnd::RateLimited { resets_at, .. } => {
                    let Some(until) = backoff.retry_at(self.host.now(), resets_at) else {
                        break outcome;
                    };
                    if !self.wait_for_limit(consultation, until, watch)? {
                        outcome.end = StepEnd::Cancelled;
                        break outcome;
                    }
                }
                _ => break outcome,
            }
        };
        let usage = Usage::total(spent);
        let now = self.consultation(code, consultation.number)?;
        Ok(ConsultationEnd {
            usage,
            ..judge(&now, outcome, config)
        })
    }

    /// Returns false if the consultation is stopped first.
    fn wait_for_limit(
        &self,
        consultation: &Consultation,
        until: Time,
        watch: &Watch,
    ) -> Result<bool> {
        let note = |event: ConsultationEvent| {
            let events = |_: &Task| Ok(vec![Event::Consultation(event.clone())]);
            self.log.record(&consultation.task, &Who::Lazy, events)
        };
        note(ConsultationEvent::RateLimited(consultation.number, until))?;
        if !self.sleep_until(until, watch) {
            return Ok(false);
        }
        note(ConsultationEvent::Retried(consultation.number)).map(|_| true)
    }

    fn consultation_prompt(
        &self,
        consultation: &Consultation,
        outline: &Outline,
    ) -> Result<String> {
        let actor = Actor::Consulted(consultation.task.clone(), consultation.step());
        let threads = self.changes.place_comments(outline)?;
        let question = (threads.iter()).find(|it| Some(it.comment.id) == consultation.thread());
        if consultation.thread().is_some() && question.is_none() {
            return Err(TaskError::Interrupted.into());
        }
        let shown = self.changes.since(outline.clone(), consultation.since())?;
        let briefing = ConsultationBriefing {
            consultation,
            review: &self.reviews.review_of(&actor, outline.clone())?,
            patch: &self.patch_for_prompt(&shown)?,
            shown: &shown,
            question,
        };
        Ok(briefing.prompt())
    }

    /// The patches of as many files as fit, in reading order.
    fn patch_for_prompt(&self, outline: &Outline) -> Result<Patch> {
        let (order, mut patch) = (outline.order(), Patch::default());
        let (tried, rest) = order.split_at(order.len().min(PATCH_FILES));
        let mut files = tried.iter().copied();
        let add = |part: Vec<u8>| {
            let file = files.next();
            match patch.text.len() + part.len() <= PATCH_BYTES {
                true => patch.text += &text::visible_bytes(&part),
                false => patch.left_out.extend(file),
            }
            ControlFlow::Continue(())
        };
        (self.reviews).patch(outline, tried, None, PatchFor::Reader, add)?;
        patch.left_out.extend(rest);
        Ok(patch)
    }
}

/// What the task's steps in this conversation used. An agent that reports a running total counts
/// that in a fork too.
fn used_in(task: &Task, conversation: Option<&str>) -> Vec<Usage> {
    let is_in = |step: &&StepRecord| {
        (step.conversation.as_ref()).is_some_and(|it| Some(it.id.as_str()) == conversation)
    };
    let steps = task.steps().filter(is_in);
    steps.filter_map(|step| step.usage).collect()
}

fn judge(consultation: &Consultation, outcome: StepOutcome, config: &Config) -> ConsultationEnd {
    let (agent, is_review) = (consultation.request.agent, consultation.thread().is_none());
    // Such a review would pass for one that found nothing.
    let could_not_comment = is_review && !consultation.connected && agent != AgentName::Custom;
    ConsultationEnd::failed(match outcome.end {
        StepEnd::Finished if could_not_comment => format!(
            "The agent ({agent}) never connected to lazy's MCP server, so it could not comment. \
             Check that its settings allow a server named `lazy`."
        ),
        StepEnd::Finished if !is_review && outcome.message.is_none() => {
            format!("The agent ({agent}) ended without an answer.")
        }
        StepEnd::Finished => {
            return ConsultationEnd {
                ending: Ending::Done,
                message: outcome.message,
                ..ConsultationEnd::stopped()
            };
        }
        StepEnd::Cancelled => return ConsultationEnd::stopped(),
        StepEnd::Failed(cause) => cause,
        StepEnd::RateLimited { cause, .. } => format!(
            "{cause}\nThe limit lasts longer than the {}s that `rate_limit_wait` under [agent] in \
             lazy.toml lets it wait. Ask again later.",
            config.rate_limit_wait().as_secs()
        ),
        StepEnd::ConversationFull => format!(
            "The agent ({agent}) ran out of context. Choose a model with a larger context, or \
             split the task."
        ),
        StepEnd::ConversationLost => "The agent could not open a conversation.".into(),
        StepEnd::TimedOut => format!(
            "The agent ({agent}) timed out after {}s. `timeout` under [agent] in lazy.toml sets that limit.",
            config.agent_timeout().as_secs()
        ),
    })
}
