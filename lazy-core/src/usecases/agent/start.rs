//! Starting a turn.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Agents, TurnOptions};
use crate::base::{Coded, Explanation, Remedy, Result, TaskCode, text};
use crate::config::{AgentName, Config, UnknownChoice};
use crate::ports::{Container, PortError};
use crate::services::{CommitRefused, Syncing, TaskError, Watch};
use crate::task::{
    Action, Actor, Ending, Event, Reviewer, Ruling, Status, Task, TurnEvent, Who, optional_text,
};
use crate::view::Review;

/// A turn that [`Agents::start`] has launched.
#[derive(Clone, Debug)]
pub struct Started {
    pub(crate) turn: usize,
    pub(crate) agent: AgentName,
    pub(crate) worktree: Utf8PathBuf,
    pub(crate) is_waiting: bool,
    /// Other notes for the caller.
    pub(crate) notes: Vec<String>,
}

impl Started {
    /// The turn's number, from 1.
    pub fn turn(&self) -> usize {
        self.turn
    }

    /// Whether the turn waits for a free agent, because of `[agent] max_parallel`. It then runs by
    /// itself once there is one, and the task's status is already [`Status::Working`].
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// Notes for the user, such as warnings about `lazy.toml`.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The notes other than the one that says that the turn waits.
    #[doc(hidden)]
    pub fn other_notes(&self) -> &[String] {
        &self.notes[..self.notes.len() - usize::from(self.is_waiting)]
    }

    #[doc(hidden)]
    pub fn agent(&self) -> AgentName {
        self.agent
    }

    #[doc(hidden)]
    pub fn worktree(&self) -> &Utf8Path {
        &self.worktree
    }
}

/// What a turn is opened with.
struct Opening<'a> {
    message: Option<&'a String>,
    /// The events that change the agent, the model or the conversation.
    handover: Vec<Event>,
}

/// No turn was started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StartError {
    #[error(
        "The branch of task {task} is checked out in {checkout}, which lazy did not create, and \
         which has unfinished work:\n{}\n\nA turn would commit that work as the agent's. Commit or \
         remove it first.",
        text::bullets(.work, 20)
    )]
    ForeignWork {
        task: TaskCode,
        checkout: Utf8PathBuf,
        work: Vec<String>,
    },
    #[error(
        "The task's agent is `{0}`, and lazy.toml names no program for it. Set `name = \"{0}\"` \
         and `command` under [agent], or hand the task to another agent."
    )]
    NoCommand(AgentName),
    /// The agent is not installed, or is too old.
    #[error("{error} Choose this task's agent with --agent, or the default in lazy.toml.")]
    CannotRun { task: TaskCode, error: PortError },
    #[error("The agent {0}.")]
    UnknownAgent(UnknownChoice),
    #[error("A model's name is one line of at most 256 bytes.")]
    BadModel,
}

impl Coded for StartError {
    fn code(&self) -> &'static str {
        match self {
            Self::ForeignWork { .. } => "dirty-worktree",
            Self::NoCommand(_) | Self::UnknownAgent(_) => "no-agent",
            Self::CannotRun { error, .. } => error.code,
            Self::BadModel => "bad-model",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        let Self::CannotRun { task, error } = self else {
            return None;
        };
        Some(Explanation::new(&error.message).offering(Remedy::ChooseAgent, task))
    }
}

impl Agents {
    /// Starts the task's next turn, and returns without waiting for it. The agent is given the
    /// comments and decisions that it has not yet seen.
    ///
    /// The turn runs in its own process, and goes on if yours ends. That process is the `lazy`
    /// that `lazy_cli::OpenOptions::with_program` names, so starting fails without one.
    pub fn start(&self, actor: &Actor, code: &TaskCode, watch: &Watch) -> Result<Started> {
        self.unblock(actor, code, None, watch)
    }
}

#[doc(hidden)]
impl Agents {
    /// Like [`Self::start`], with `message` as one more comment on the task. From an agent that
    /// reviews the task, it also answers the open blocking items. If the turn cannot start, the
    /// message is not stored.
    pub fn unblock(
        &self,
        actor: &Actor,
        code: &TaskCode,
        message: Option<&str>,
        watch: &Watch,
    ) -> Result<Started> {
        let options = (message.into_iter()).fold(TurnOptions::default(), TurnOptions::with_message);
        self.start_with(actor, code, &options, watch)
    }
}

impl Agents {
    /// Like [`Self::start`], with a message, a new conversation, or another agent or model.
    pub fn start_with(
        &self,
        actor: &Actor,
        code: &TaskCode,
        options: &TurnOptions,
        watch: &Watch,
    ) -> Result<Started> {
        let message = optional_text("message", options.message.as_deref())?;
        self.startable(actor, code)?;
        let _lock = self.access.lock_task_first(code, watch)?;
        let task = self.startable(actor, code)?;
        let settings = self.configs.settings(Some(&task.target))?;
        let (agent, handover) = self.hand_over(&task, settings.require()?, options)?;
        self.git.require_identity()?;
        self.refuse_foreign_work(&task)?;

        self.access.allow_code(actor, code)?;
        let worktree = self.checkouts.ensure_worktree(code, watch)?;
        self.agent_runner.dismiss(code)?;
        let (by, mut notes) = (self.access.who(actor)?, settings.notes());
        let review = self.reviews.review(actor, code)?;
        notes.extend(self.merge_if_conflicting(&review, &by, watch)?);
        if self.merge_what_failed(&review, &by, watch) {
            notes.push(format!(
                "Merged `{}` into the task, because the check failed on that merge.",
                task.target
            ));
        }
        notes.extend(
            review
                .failed_check()
                .map(|_| "The agent is given the output of the failed check.".into()),
        );
        watch.proceed()?;
        let limit = settings.config.max_parallel();
        let task = self.open_turn(
            actor,
            code,
            &by,
            Opening {
                message: message.as_ref(),
                handover,
            },
            limit,
            watch,
        )?;
        let open = text::list(task.blocking_items().map(|raised| raised.id), 10);
        notes.extend((!open.is_empty()).then(|| {
            format!(
                "The agent cannot declare the work done until a person has decided these raised items: {open}."
            )
        }));
        let is_waiting = task.running_turn().is_some_and(|turn| turn.is_waiting());
        notes.extend(is_waiting.then(|| {
            "The turn waits for a free agent, because of `max_parallel` in lazy.toml.".into()
        }));
        Ok(Started {
            turn: task.turns.len(),
            is_waiting,
            agent,
            worktree,
            notes,
        })
    }

    fn startable(&self, actor: &Actor, code: &TaskCode) -> Result<Task> {
        let task = self.access.task_for(actor, Action::Direct, code)?;
        match task.status() {
            Status::Working => Err(TaskError::Working(task.code).into()),
            _ => Ok(task),
        }
    }

    /// The agent of the next turn, and the events that give the turn to it as `options` ask.
    fn hand_over(
        &self,
        task: &Task,
        config: &Config,
        options: &TurnOptions,
    ) -> Result<(AgentName, Vec<Event>)> {
        let present = self.agent_for(task, config).ok().or(task.brief.agent);
        let mut next = task.clone();
        next.brief = options.applied_to(&task.brief, present)?;
        let agent = self.agent_for(&next, config)?;
        if config.runner().is_none() {
            let task = task.code.clone();
            (self.agent_runner.require_version(agent))
                .map_err(|error| StartError::CannotRun { task, error })?;
        }
        let changed = (next.brief != task.brief).then_some(Event::AgentChanged {
            agent: next.brief.agent,
            model: next.brief.model,
        });
        let is_fresh = options.fresh || present != Some(agent);
        let fresh = is_fresh.then_some(Event::Turn(TurnEvent::Fresh));
        Ok((agent, changed.into_iter().chain(fresh).collect()))
    }

    /// The task's own choice, else the project's, else the agent that had its last conversation.
    pub(super) fn agent_for(&self, task: &Task, config: &Config) -> Result<AgentName> {
        let last = (task.steps().rev()).find_map(|step| Some(step.conversation.as_ref()?.agent));
        let wanted = task.brief.agent.or(config.agent_name()).or(last);
        if let Some(agent) = wanted
            && agent.needs_command()
            && config.turn_command(agent).is_empty()
        {
            return Err(StartError::NoCommand(agent).into());
        }
        let container = config.runner().map(Container::from);
        Ok(self.agent_runner.choose(wanted, container)?)
    }

    fn refuse_foreign_work(&self, task: &Task) -> Result<()> {
        let place = self.checkouts.worktree_status(task)?;
        let foreign = place.filter(|place| task.worktree.as_ref() != Some(&place.path));
        let Some(place) = foreign.filter(|place| !place.is_clean()) else {
            return Ok(());
        };
        let off_branch = place
            .off_branch
            .iter()
            .map(|off_branch| format!("it is {off_branch}"));
        let files = place.uncommitted.paths().map(ToString::to_string);
        Err(StartError::ForeignWork {
            task: task.code.clone(),
            work: off_branch.chain(files).collect(),
            checkout: place.path,
        }
        .into())
    }

    /// If the task conflicts with its target, leaves the merge in the worktree for the agent, and
    /// returns a note.
    fn merge_if_conflicting(
        &self,
        review: &Review,
        by: &Who,
        watch: &Watch,
    ) -> Result<Option<String>> {
        let on_branch =
            (review.worktree_status.as_ref()).is_some_and(|place| place.off_branch.is_none());
        if review.conflicts().is_empty() || !on_branch {
            return Ok(None);
        }
        let task = &review.outline.task;
        match self
            .committer
            .commit_leftovers(task, "before a merge", watch)
        {
            // The agent must get its work past the hook first.
            Err(error) if error.cause::<CommitRefused>().is_some() => return Ok(None),
            committed => committed?,
        }
        let how = Syncing {
            resolve: true,
            verify: true,
        };
        self.syncer.merge_target(task, by, how, watch)?;
        Ok(Some(format!(
            "The task conflicts with `{}`, so the agent is given that merge to resolve.",
            task.target
        )))
    }

    fn open_turn(
        &self,
        actor: &Actor,
        code: &TaskCode,
        by: &Who,
        Opening { message, handover }: Opening<'_>,
        limit: Option<usize>,
        watch: &Watch,
    ) -> Result<Task> {
        // A subtask that is landing on this branch was evaluated while no agent was running, so
        // wait for it.
        let landing = self.lander.lock(watch)?;
        let _launching = self.turns.lock_launch(code)?;
        let head = self.turns.head_before_turn(code)?;
        let task = self.log.record(code, by, |task| {
            task.require_open()?;
            let feedback = message
                .into_iter()
                .flat_map(|text| feedback(actor, task, text));
            let opened = Event::Turn(TurnEvent::Opened { by_hand: false });
            Ok(head
                .iter()
                .cloned()
                .chain(feedback)
                .chain([opened])
                .chain(handover.iter().cloned())
                .chain(limit.map(|_| Event::Turn(TurnEvent::Waiting)))
                .collect())
        })?;
        drop(landing);
        let task = match limit {
            Some(_) => self.turns.admit(code, limit)?,
            None => task,
        };
        if let Err(error) = self.agent_runner.launch(code, task.turns.len()) {
            self.turns
                .end_turn(code, task.turns.len(), Ending::Failed, Some(&error.message))?;
            return Err(error.into());
        }
        Ok(task)
    }
}

fn feedback(actor: &Actor, task: &Task, text: &str) -> Vec<Event> {
    let comment = Event::Commented {
        body: text.into(),
        anchor: None,
    };
    let reviews = task.reviewer == Reviewer::Agent
        && matches!(actor, Actor::Agent(_) | Actor::Lead | Actor::TrustedLead);
    let answered = task.blocking_items().filter(|_| reviews);
    let answers = answered.map(|raised| Event::Decided {
        item: raised.id,
        ruling: Ruling::Responded,
        text: Some(text.into()),
    });
    [comment].into_iter().chain(answers).collect()
}
