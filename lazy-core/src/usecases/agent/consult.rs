//! Asking an agent for a review or an answer, following it, and stopping it.

use std::time::Duration;

use super::Agents;
use crate::base::{Coded, CommentId, Result, TaskCode};
use crate::config::{AgentName, Config, UnknownChoice};
use crate::ports::{Container, Lock};
use crate::services::{LineRange, LockKey, Progress, TaskError, Watch};
use crate::task::{
    Action, Actor, CommentKind, CommitRange, Consultation, ConsultationEvent, ConsultationRequest,
    Event, Task, Topic, Who, optional_text, required_text,
};
use crate::view::{NotFound, Outline, TaskDetails};

const POLL: Duration = Duration::from_millis(50);

/// Who is to [review](Agents::request_review) a task, and how much of it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReviewOptions {
    #[doc(hidden)]
    pub agent: Option<String>,
    #[doc(hidden)]
    pub model: Option<String>,
    #[doc(hidden)]
    pub full: bool,
}

impl ReviewOptions {
    /// The agent, such as `codex`. The default is `[review] agent`, else the task's own.
    pub fn with_agent(self, agent: impl Into<String>) -> Self {
        let agent = Some(agent.into());
        Self { agent, ..self }
    }

    /// The model that the agent is to use.
    pub fn with_model(self, model: impl Into<String>) -> Self {
        let model = Some(model.into());
        Self { model, ..self }
    }

    /// Whether to review the whole change, even what this agent has reviewed before.
    pub fn with_full(self, full: bool) -> Self {
        Self { full, ..self }
    }
}

/// What a question is about.
#[derive(Clone, Copy, Debug)]
pub enum About<'a> {
    Task,
    Lines(&'a LineRange),
    /// The earlier question with this id, and its answer.
    Thread(&'a str),
}

/// No agent was consulted.
#[derive(Clone, Debug, thiserror::Error)]
enum ConsultError {
    #[error("The agent {0}.")]
    UnknownAgent(UnknownChoice),
    #[error(
        "The agent is `{0}`, and lazy.toml names no program for it. Set `name = \"{0}\"` and \
         `command` under [agent], or for reviews alone `command` under [review]."
    )]
    NoCommand(AgentName),
    #[error("{1} is already reviewing task {0}. Wait for that review, or stop it first.")]
    Reviewing(TaskCode, AgentName),
    #[error("The agent is still answering {0}. Wait for that answer, or stop it first.")]
    Answering(CommentId),
}

impl Coded for ConsultError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnknownAgent(_) | Self::NoCommand(_) => "no-agent",
            Self::Reviewing(..) | Self::Answering(_) => "already-running",
        }
    }
}

impl Agents {
    /// Has an agent review the task's committed change, in a new conversation and a throwaway
    /// checkout, and returns without [waiting](Self::follow). Its comments are
    /// [suggested](crate::Comment::is_suggested).
    ///
    /// An agent that has reviewed the task before gets only what changed since. The result is
    /// `None` if that is nothing. Like a turn, a review needs `OpenOptions::with_program`.
    pub fn request_review(
        &self,
        actor: &Actor,
        code: &TaskCode,
        options: &ReviewOptions,
    ) -> Result<Option<Consultation>> {
        let task = self.access.task_for(actor, Action::Decide, code)?;
        let model = optional_text("model", options.model.as_deref())?;
        let settings = self.configs.settings(Some(&task.target))?;
        let config = settings.require()?;
        self.require_safe_to_read(&task, config)?;
        let named = options.agent.as_deref().map(str::parse::<AgentName>);
        let named = named.transpose().map_err(ConsultError::UnknownAgent)?;
        let agent = match named.or(config.review_agent()) {
            Some(agent) => agent,
            None => self.agent_for(&task, config)?,
        };
        self.require_agent(agent, config.review_command(agent), config)?;
        let outline = self.changes.outline_of(task, None)?;
        let same = |it: &&Consultation| {
            it.request.agent == agent && Some(&it.request.range) == outline.range.as_ref()
        };
        if let Some(running) = outline.task.running_review().filter(same) {
            return Ok(Some(running.clone()));
        }
        let Some(request) = self.review_request(&outline, agent, options.full)? else {
            return Ok(None);
        };
        self.access.allow_code(actor, code)?;
        let request = ConsultationRequest { model, ..request };
        let started = self.launch_review(code, &self.access.who(actor)?, &request)?;
        Ok(Some(started))
    }

    /// Asks the task's agent a question, about the task or about `lines` at the commit that
    /// `details` describe, and returns without [waiting](Self::follow) for the answer.
    ///
    /// The agent answers in a throwaway checkout, from a fork of its conversation if it can. The
    /// question and the answer are kept as a [comment](crate::Comment::is_question) and its reply.
    pub fn ask(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        question: &str,
        lines: Option<&LineRange>,
    ) -> Result<Consultation> {
        let about = lines.map_or(About::Task, About::Lines);
        self.ask_about(actor, &details.review.outline, question, about)
    }

    /// Waits until `consultation` has ended, and returns it as it is then. What the agent says
    /// meanwhile goes to `watch` as [`Progress::Output`]. If `watch` is cancelled, this fails and
    /// the agent goes on.
    pub fn follow(&self, consultation: &Consultation, watch: &Watch) -> Result<Consultation> {
        let (code, mut told) = (&consultation.task, 0);
        watch.tell(Progress::Step(&consultation.summary()));
        let mut retry_at = consultation.retry_at;
        loop {
            let now = self.consultation(code, consultation.number)?;
            if !now.is_running() {
                // Its files are deleted under this lock.
                drop(self.consultations.lock(code)?);
                return Ok(now);
            }
            if now.retry_at != retry_at {
                retry_at = now.retry_at;
                let left = retry_at.map(|at| at.0.saturating_sub(self.host.now().0).div_ceil(1000));
                let left = left.map(|seconds| format!(", and tries again in {seconds}s"));
                watch.tell(Progress::Step(&(now.summary() + &left.unwrap_or_default())));
            }
            let new = now.message().and_then(|words| words.get(told..));
            if let Some(new) = new.filter(|new| !new.is_empty()) {
                watch.tell(Progress::Output(new.as_bytes()));
                told += new.len();
            }
            watch.proceed()?;
            self.host.sleep(POLL);
        }
    }

    /// Stops a review or an answer, if it is running. The comments and words so far are kept.
    pub fn stop_consultation(&self, actor: &Actor, consultation: &Consultation) -> Result<()> {
        actor.may(Action::Decide, None)?;
        (self.consultations).stop(&consultation.task, consultation.number)
    }
}

#[doc(hidden)]
impl Agents {
    /// A consultation as it is now.
    pub fn consultation(&self, code: &TaskCode, number: usize) -> Result<Consultation> {
        let task = self.access.task(code)?;
        let known = 1..=task.consultations.len();
        let unknown = || NotFound::new(&task, "review or question", &number.to_string(), known);
        Ok(task.consultation(number).ok_or_else(unknown)?.clone())
    }

    /// The agents that can review `task`, with the default one first.
    pub fn review_agents(&self, task: &Task) -> Result<Vec<AgentName>> {
        let config = self.configs.settings(Some(&task.target))?.config;
        let own = task.brief.agent.or(config.agent_name());
        let own = own.or(task.conversation().map(|it| it.agent));
        // What the host has says nothing about a container's image.
        let installed = match config.runner() {
            Some(_) => Vec::new(),
            None => self.agent_runner.installed(),
        };
        let mut agents = Vec::new();
        for agent in config
            .review_agent()
            .into_iter()
            .chain(own)
            .chain(installed)
        {
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        Ok(agents)
    }

    /// Like [`Self::ask`]. Lines are those of the version in `outline`.
    pub fn ask_about(
        &self,
        actor: &Actor,
        outline: &Outline,
        question: &str,
        about: About<'_>,
    ) -> Result<Consultation> {
        let code = &outline.task.code;
        let task = self.access.task_for(actor, Action::Decide, code)?;
        let body = required_text("question", question)?;
        let anchor = match about {
            About::Lines(lines) => Some(self.changes.anchor(outline, lines)?),
            About::Task | About::Thread(_) => None,
        };
        let settings = self.configs.settings(Some(&task.target))?;
        let config = settings.require()?;
        let agent = self.agent_for(&task, config)?;
        self.require_safe_to_read(&task, config)?;
        self.require_agent(agent, config.turn_command(agent), config)?;
        let range = self.keep_range(&self.changes.outline_of(task, None)?)?;
        self.access.allow_code(actor, code)?;
        let by = self.access.who(actor)?;
        self.consultations.launch(code, &by, |task| {
            task.require_open()?;
            let thread = match about {
                About::Thread(id) => Some(idle_question(task, id)?),
                About::Task | About::Lines(_) => None,
            };
            let request = ConsultationRequest {
                topic: Topic::Question(thread.unwrap_or(CommentId(task.comments_made + 1))),
                agent,
                model: task.brief.model.clone(),
                range: range.clone(),
            };
            let (body, anchor) = (body.clone(), anchor.clone());
            let asked = Event::Asked {
                body,
                anchor,
                thread,
            };
            let started = Event::Consultation(ConsultationEvent::Started(request));
            Ok(vec![asked, started])
        })
    }

    /// Starts the review that `[review] agent` asks for after a turn, in place of any that is under
    /// way. It reads nothing until the returned lock is dropped. A failure is only logged.
    pub(super) fn review_after_turn(&self, code: &TaskCode) -> Option<Box<dyn Lock>> {
        let start = || -> Result<_> {
            let task = self.log.load(code)?;
            let config = self.configs.settings(Some(&task.target))?.config;
            let Some(agent) = config.review_agent() else {
                return Ok(None);
            };
            let outline = self.changes.outline_of(self.access.task(code)?, None)?;
            let Some(request) = self.review_request(&outline, agent, false)? else {
                return Ok(None);
            };
            self.log.require_trusted(&outline.task)?;
            if let Some(running) = outline.task.running_review() {
                if running.request.range == request.range {
                    return Ok(None);
                }
                self.consultations.stop(code, running.number)?;
            }
            let hold = self.locks.lock(LockKey::BeforeReview(code))?;
            self.launch_review(code, &Who::Lazy, &request)?;
            Ok(Some(hold))
        };
        start().unwrap_or_else(|error| {
            let line = format!("The review of this turn did not start. {error}");
            self.agent_runner.log(code, &line);
            None
        })
    }

    /// An agent's program may run the hooks and servers that its checkout names, so an agent reads a
    /// stranger's code only in a container.
    pub(super) fn require_safe_to_read(&self, task: &Task, config: &Config) -> Result<()> {
        match config.runner() {
            Some(_) => Ok(()),
            None => self.log.require_trusted(task),
        }
    }

    /// Fails unless `agent` can be run, where `command` is the program of a custom one.
    pub(super) fn require_agent(
        &self,
        agent: AgentName,
        command: &[String],
        config: &Config,
    ) -> Result<AgentName> {
        if agent.needs_command() && command.is_empty() {
            return Err(ConsultError::NoCommand(agent).into());
        }
        let container = config.runner().map(Container::from);
        if container.is_none() {
            self.agent_runner.require_version(agent)?;
        }
        Ok(self.agent_runner.choose(Some(agent), container)?)
    }

    /// `None` if the change has nothing that `agent` has not reviewed.
    fn review_request(
        &self,
        outline: &Outline,
        agent: AgentName,
        full: bool,
    ) -> Result<Option<ConsultationRequest>> {
        let range = self.keep_range(outline)?;
        let since = outline.task.reviewed_by(agent).filter(|_| !full);
        let unreviewed = self.changes.since(outline.clone(), since)?;
        let since = since.cloned();
        Ok(
            (!unreviewed.change.is_empty()).then_some(ConsultationRequest {
                topic: Topic::Review { since },
                agent,
                model: None,
                range,
            }),
        )
    }

    fn launch_review(
        &self,
        code: &TaskCode,
        by: &Who,
        request: &ConsultationRequest,
    ) -> Result<Consultation> {
        self.consultations.launch(code, by, |task| {
            task.require_open()?;
            if let Some(running) = task.running_review() {
                return Err(ConsultError::Reviewing(code.clone(), running.request.agent).into());
            }
            let started = ConsultationEvent::Started(request.clone());
            Ok(vec![Event::Consultation(started)])
        })
    }

    /// The range of `outline`, whose head is then safe from `git gc`.
    fn keep_range(&self, outline: &Outline) -> Result<CommitRange> {
        let task = &outline.task;
        let range = (outline.range.clone()).ok_or_else(|| TaskError::Backlog(task.code.clone()))?;
        self.branches.see_head(task, &range.head)?;
        Ok(range)
    }
}

/// The thread of questions with this id, unless its last one is still being answered.
fn idle_question(task: &Task, given: &str) -> Result<CommentId> {
    let questions = (task.comments.iter()).filter(|it| it.kind == CommentKind::Question);
    let ids = Vec::from_iter(questions.map(|it| it.id));
    let id = CommentId::parse(given).filter(|id| ids.contains(id));
    let id = id.ok_or_else(|| NotFound::new(task, "question", given, &ids))?;
    match task.answer_to(id).is_some_and(Consultation::is_running) {
        true => Err(ConsultError::Answering(id).into()),
        false => Ok(id),
    }
}
