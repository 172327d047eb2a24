//! The supervisor's loop: one turn, from its first step to its ending.

mod retries;

use camino::Utf8PathBuf;
use retries::Memory;

use super::Agents;
use crate::agent::{self, Briefing, TurnFacts};
use crate::base::{Error, Result, TaskCode};
use crate::config::{AgentName, Config};
use crate::ports::{AgentStep, Cancel, Container, Rows, StepEnd, StepOutcome};
use crate::services::{CommitError, CommitRefused, Watch, WorktreeError};
use crate::task::{
    Actor, Conversation, Ending, Event, Filed, Reviewer, STOPPED, Step, StepRecord, Task,
    TurnEvent, Who,
};
use crate::view::Review;
use crate::wording::secrets_left_out;

/// How many times the agent is asked to fix work that a hook refused.
const COMMIT_RETRIES: usize = 2;

/// Why a turn ends before its steps have all run, and how.
struct Halt(Ending, Option<String>);

type Outcome<T> = std::result::Result<T, Halt>;

impl Halt {
    fn failed(cause: impl Into<String>) -> Self {
        Self(Ending::Failed, Some(cause.into()))
    }

    fn uncommitted(cause: impl std::fmt::Display) -> Self {
        Self::failed(format!("The agent's work could not be committed. {cause}"))
    }

    fn stopped() -> Self {
        Self(Ending::Interrupted, Some(STOPPED.into()))
    }
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::failed(error.into().to_string())
    }
}

struct Supervisor<'a> {
    agents: &'a Agents,
    code: &'a TaskCode,
    number: usize,
    agent: AgentName,
    /// Read once, so that a turn runs under one set of rules.
    config: Config,
    worktree: Utf8PathBuf,
    watch: &'a Watch,
}

#[doc(hidden)]
impl Agents {
    /// Runs the turn that [`Self::start`] opened, then waits for any process that the agent left
    /// running. `enlisted` is called once other commands can see that the turn has a supervisor.
    pub fn supervise(
        &self,
        code: &TaskCode,
        number: usize,
        enlisted: impl FnOnce(),
        watch: &Watch,
    ) -> Result<()> {
        let agents = &self.agent_runner;
        let _post = agents.enlist(code)?;
        enlisted();
        let task = self.log.load(code)?;
        // The process that launched this one may have died, and the turn may have been ended since.
        if task.running_turn().is_none_or(|turn| turn.number != number) {
            return Ok(());
        }
        let run = (self.wait_for_free_agent(&task, watch).map_err(Halt::from))
            .and_then(|()| Supervisor::new(self, &task, watch)?.run());
        let (ending, cause) = match run {
            Ok((ending, cause)) => (ending, cause.map(String::from)),
            Err(_) if watch.cancel.is_cancelled() => (Ending::Interrupted, Some(STOPPED.into())),
            Err(Halt(ending, cause)) => (ending, cause),
        };
        if ending.is_abnormal() {
            let now = Cancel::new();
            now.cancel();
            agents.outlast(code, &now);
        }
        let end_turn = || (self.turns).end_turn(code, number, ending, cause.as_deref());
        if !ending.is_abnormal() {
            let _review_waits = self.review_after_turn(code);
            self.test_after_turn(&task, end_turn, watch);
        }
        end_turn()?;
        agents.outlast(code, &watch.cancel);
        Ok(())
    }
}

impl<'a> Supervisor<'a> {
    fn new(agents: &'a Agents, task: &'a Task, watch: &'a Watch) -> Outcome<Self> {
        let config = agents
            .configs
            .settings(Some(&task.target))?
            .require()?
            .clone();
        let place = agents.checkouts.worktree_status(task)?;
        let place = place.ok_or_else(|| WorktreeError::None(task.code.clone()))?;
        Ok(Self {
            agents,
            code: &task.code,
            number: task.turns.len(),
            agent: agents.agent_for(task, &config)?,
            config,
            worktree: place.path,
            watch,
        })
    }

    fn run(&self) -> Outcome<(Ending, Option<&'static str>)> {
        let actor = Actor::Agent(self.code.clone());
        let (mut unchecked, mut earlier) = (self.config.post_turn(), None);
        // Whether the check has had its chance to run since the last step.
        let mut checked = false;
        loop {
            let review = self.agents.reviews.review(&actor, self.code)?;
            let facts = self.facts(&review, earlier.as_ref(), checked)?;
            if !checked && self.config.accept_check().is_some() && facts.is_ready_for_check() {
                (self.agents).check_turn(&review, &self.config, self.agent, self.watch)?;
                checked = true;
                continue;
            }
            let next = agent::next_step(&facts);
            let settled = matches!(next, None | Some(Step::Present));
            match (unchecked.take_if(|_| settled), next) {
                (Some(command), _) => self.post_turn(&review.outline.task, command)?,
                (None, Some(step)) => {
                    match step {
                        Step::Check => self.check_step(&review)?,
                        _ => self.step(step, &review)?,
                    }
                    checked = false;
                }
                (None, None) => return Ok(agent::ending(&facts)),
            }
            earlier = review.outline.task.walkthrough;
        }
    }

    /// `earlier` is the walkthrough that was on record before the last step.
    fn facts(&self, review: &Review, earlier: Option<&Filed>, checked: bool) -> Result<TurnFacts> {
        let (agents, task) = (self.agents, &review.outline.task);
        let turn = &task.turns[self.number - 1];
        let subtasks = agents.store.rows(Rows::SubtasksOf(self.code))?;
        let presenting = turn.steps.last().is_some_and(|s| s.step == Step::Present);
        let presented = match task.walkthrough.as_ref().zip(review.outline.head()) {
            Some((filed, _)) if presenting && earlier != Some(filed) => true,
            Some((filed, head)) => filed.tree == agents.checkouts.present_tree(task, head)?.0,
            None => false,
        };
        let briefing = self.briefing(review);
        Ok(TurnFacts {
            taken: turn.steps.iter().map(|record| record.step).collect(),
            connected: turn.steps.first().is_some_and(|work| work.connected),
            declared_done: turn.declared_done,
            blocked: task.blocking_items().next().is_some(),
            unexplained_protected: briefing.unexplained_files().next().is_some(),
            unexplained_groups: briefing.unexplained_groups().next().is_some(),
            check_failed: checked && review.check_is_current && review.failed_check().is_some(),
            check_attempts: self.config.check_attempts(),
            person_reviews: task.reviewer == Reviewer::Human,
            has_changes: !review.outline.change.is_empty(),
            has_subtasks: subtasks.iter().any(|subtask| subtask.status.counts()),
            presented,
        })
    }

    fn briefing<'r>(&'r self, review: &'r Review) -> Briefing<'r> {
        let config = &self.config;
        Briefing { review, config }
    }

    /// Runs the `check` step, in a worktree that has the code on which the check failed.
    fn check_step(&self, review: &Review) -> Outcome<()> {
        let agents = self.agents;
        let lock = agents.access.lock_task(self.code, self.watch)?;
        agents.merge_what_failed(review, &Who::Lazy, self.watch);
        drop(lock);
        let review = (agents.reviews).review(&Actor::Agent(self.code.clone()), self.code)?;
        self.step(Step::Check, &review)
    }

    /// Runs a step. If a hook refuses to commit the step's work, the agent is asked to fix it.
    fn step(&self, step: Step, review: &Review) -> Outcome<()> {
        let mut refused = self.attempt(step, review, None)?;
        for _ in 0..COMMIT_RETRIES {
            let Some(refusal) = refused else { break };
            self.log(&refusal.to_string());
            let review = self
                .agents
                .reviews
                .review(&Actor::Agent(self.code.clone()), self.code)?;
            refused = self.attempt(Step::Work, &review, Some(&refusal))?;
        }
        refused.map_or(Ok(()), |refusal| Err(Halt::uncommitted(refusal)))
    }

    /// Runs a step, and commits its work however the step ends. Returns the refusal if a hook
    /// blocks that commit.
    fn attempt(
        &self,
        step: Step,
        review: &Review,
        refusal: Option<&CommitRefused>,
    ) -> Outcome<Option<CommitRefused>> {
        self.watch.proceed()?;
        let (agents, before, name) = (self.agents, &review.outline.task, step.as_str());
        self.log(&format!(
            "Turn {}, step {name} ({})",
            self.number, self.agent
        ));
        // Mark as delivered only the feedback in the prompt: another comment may have arrived
        // since.
        let delivery = before.delivery().filter(|_| step == Step::Work);
        let started = [Event::InTurn(self.number, TurnEvent::StepStarted(step))];
        let events: Vec<Event> = started.into_iter().chain(delivery).collect();
        agents
            .log
            .record(self.code, &Who::Lazy, |_| Ok(events.clone()))?;

        let outcome = self.converse_with_retries(step, review, refusal)?;
        let task = self.record_end(&outcome)?;
        let when = format!("after the {name} step of turn {}", self.number);
        let committed = agents.committer.commit_leftovers(&task, &when, self.watch);

        let connected = task
            .steps()
            .next_back()
            .is_some_and(|record| record.connected);
        self.judge(step, outcome.end, connected)?;
        let Err(error) = committed else {
            return Ok(None);
        };
        let refusal = error.cause::<CommitRefused>().cloned();
        let agent_can_fix = refusal.is_some() || error.cause::<CommitError>().is_some();
        // The agent may have raised a blocking item to ask how to fix it.
        if agent_can_fix && task.blocking_items().next().is_some() {
            return Err(Halt(Ending::NeedsDecision, None));
        }
        refusal.map(Some).ok_or_else(|| Halt::uncommitted(error))
    }

    /// Runs the agent once. Also returns the conversation that it was in.
    fn converse(
        &self,
        step: Step,
        review: &Review,
        memory: &Memory,
        refusal: Option<&CommitRefused>,
    ) -> Result<(StepOutcome, Option<Conversation>)> {
        let resumed = memory.conversation.as_ref();
        let mut prompt = self.briefing(review).prompt(step, memory.has_history);
        // A custom agent has no conversation, and gets each comment once.
        let is_fresh = review.outline.task.turns[self.number - 1].is_fresh;
        if !memory.has_history && (is_fresh || self.agent != AgentName::Custom) {
            prompt += &agent::recap(review);
        }
        prompt.extend(memory.was_interrupted.then_some(agent::RUN_AGAIN));
        prompt.extend(refusal.map(|CommitRefused(failure)| agent::refused_commit(failure)));
        if review
            .worktree_status
            .as_ref()
            .is_some_and(|place| !place.uncommitted.is_clean())
        {
            let notice = secrets_left_out(&self.agents.secrets.left_out(self.code)?);
            prompt.extend(notice.map(|notice| format!("\n# Credentials\n\n{notice}\n")));
        }
        let run = AgentStep {
            task: self.code,
            step,
            agent: self.agent,
            command: self.config.turn_command(self.agent),
            model: review.outline.task.brief.model.as_deref(),
            prompt: &prompt,
            conversation: resumed.map(|conversation| conversation.id.as_str()),
            dir: &self.worktree,
            timeout: self.config.agent_timeout(),
            container: self.config.runner().map(Container::from),
        };
        let mut noted = Ok(None);
        let mut conversing = |id: &str| {
            let (agent, id) = (self.agent, id.into());
            let conversation = Conversation { agent, id };
            noted = self
                .note(TurnEvent::Conversing(conversation.clone()))
                .map(|_| Some(conversation));
        };
        let agents = &self.agents.agent_runner;
        let outcome = agents.run(run, &mut conversing, &self.watch.cancel)?;
        noted.map(|conversation| (outcome, conversation))
    }

    fn record_end(&self, outcome: &StepOutcome) -> Result<Task> {
        self.agents.log.record(self.code, &Who::Lazy, |task| {
            let current = task.conversation();
            let same = |step: &&StepRecord| step.conversation.as_ref() == current;
            let earlier = task.steps().filter(same).filter_map(|step| step.usage);
            Ok(vec![Event::InTurn(
                self.number,
                TurnEvent::StepEnded {
                    message: outcome.message.clone(),
                    usage: outcome.usage.map(|metered| metered.of_step(earlier)),
                },
            )])
        })
    }

    /// Whether the turn can continue after a step with this result.
    fn judge(&self, step: Step, end: StepEnd, connected: bool) -> Outcome<()> {
        let (agent, step) = (self.agent, step.as_str());
        Err(match end {
            StepEnd::Finished if connected || agent == AgentName::Custom => return Ok(()),
            StepEnd::Finished => Halt::failed(format!(
                "The agent ({agent}) never connected to lazy's MCP server in the {step} step. Check \
                 that its settings allow a server named `lazy`. The task's log has its output."
            )),
            StepEnd::Failed(cause) => Halt::failed(cause),
            StepEnd::ConversationLost => Halt::failed("The agent could not open a conversation."),
            StepEnd::ConversationFull => Halt::failed(
                "The agent ran out of context, in new conversations too. Its work is kept, and the \
                 next turn continues from there. If this keeps happening, split the task, shorten \
                 its prompt, or choose a model with a larger context.",
            ),
            StepEnd::RateLimited { cause, .. } => Halt::failed(format!(
                "{cause}\nThe limit lasts longer than the {}s that `rate_limit_wait` under [agent] in \
                 lazy.toml lets a step wait. Try again later, or hand the task to another agent or model.",
                self.config.rate_limit_wait().as_secs()
            )),
            StepEnd::TimedOut => Halt::failed(format!(
                "The {step} step timed out after {}s. `timeout` under [agent] in lazy.toml sets that limit.",
                self.config.agent_timeout().as_secs()
            )),
            StepEnd::Cancelled => Halt::stopped(),
        })
    }

    fn post_turn(&self, task: &Task, command: &str) -> Result<()> {
        let (agents, config, dir) = (self.agents, &self.config, &self.worktree);
        self.log(&format!("Running post_turn: {command}"));
        let (timeout, runner) = (config.accept_check_timeout(), config.runner());
        let check = || {
            agents
                .commands
                .run("post_turn", command, dir, timeout, runner, self.watch)
        };
        let (run, _) = agents.work_files.track_generated(Some(task), dir, check)?;
        self.log(&format!(
            "post_turn {}\n{}",
            run.outcome(),
            run.transcript()
        ));
        self.note(TurnEvent::PostTurnChecked(run)).map(drop)
    }

    fn note(&self, event: TurnEvent) -> Result<Task> {
        self.agents
            .log
            .note(self.code, Event::InTurn(self.number, event))
    }

    fn log(&self, line: &str) {
        self.agents.agent_runner.log(self.code, line);
    }
}
