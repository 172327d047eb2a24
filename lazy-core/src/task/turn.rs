//! A turn's events, and the record that they fold into.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ImageRef, Status, Task, Usage, WorkVersion};
use crate::base::{RaisedId, Time, text};
use crate::check::Run;
use crate::config::AgentName;
use crate::report::Section;

/// One run of the agent within a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Work,
    Protected,
    Maintain,
    Check,
    Present,
    /// An agent reviews the task. Like `Ask`, it is part of no turn.
    Review,
    /// The task's agent answers a question.
    Ask,
}

impl Step {
    /// Whether the agent may change nothing. It then forks a conversation, and never resumes one.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Review | Self::Ask)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The agent declared the work done.
    Done,
    /// A blocking item is open.
    NeedsDecision,
    /// The agent ended its turn without declaring the work done.
    Stopped,
    /// The agent failed, or could not be run.
    Failed,
    /// The turn was stopped or killed from outside.
    Interrupted,
}

/// The cause of an [`Ending::Interrupted`] that someone asked for.
pub(crate) const STOPPED: &str = "The turn was stopped on request.";

impl Ending {
    /// The ending as JSON spells it.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether the turn was cut short, so that its feedback is to be delivered again.
    #[doc(hidden)]
    pub fn is_abnormal(self) -> bool {
        matches!(self, Self::Failed | Self::Interrupted)
    }
}

/// What can happen in a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEvent {
    /// `by_hand` when the agent is not one that lazy runs.
    Opened {
        by_hand: bool,
    },
    /// The turn waits for a free agent.
    Waiting,
    /// The turn no longer waits.
    Admitted,
    StepStarted(Step),
    /// The step runs in this conversation.
    Conversing(Conversation),
    /// The step's agent reached lazy's MCP server.
    Connected,
    /// No conversation of an earlier turn is to be resumed.
    Fresh,
    /// The step hit a rate limit, and waits.
    RateLimited {
        until: Time,
    },
    /// That wait is over.
    Retried,
    StepEnded {
        message: Option<String>,
        /// Of this step alone.
        usage: Option<Usage>,
    },
    /// `[checks] post_turn` ran.
    PostTurnChecked(Run),
    /// The agent declared the work done.
    Declared {
        note: Option<String>,
    },
    Ended {
        ending: Ending,
        cause: Option<String>,
        /// When its supervisor was last alive, if that was killed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        last_alive: Option<Time>,
    },
}

/// An agent's own memory of a task, which later steps resume.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub agent: AgentName,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StepRecord {
    pub step: Step,
    pub conversation: Option<Conversation>,
    /// Whether the agent reached lazy's MCP server.
    pub connected: bool,
    pub usage: Option<Usage>,
    /// The agent's final message.
    pub message: Option<String>,
}

/// The sections that a turn's last report call gave.
#[derive(Clone, Debug, PartialEq)]
pub struct TurnReport {
    /// In the agent's order.
    pub sections: Vec<Section>,
    pub images: Vec<ImageRef>,
    pub raised: Vec<RaisedId>,
    /// The work that it describes, if that is known.
    pub version: Option<WorkVersion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// Counts from 1.
    pub number: usize,
    pub by_hand: bool,
    opened_at: Time,
    /// When it was last heard of. A turn whose supervisor died ends later, when that is noticed.
    active_at: Time,
    pub(super) waiting_since: Option<Time>,
    pub steps: Vec<StepRecord>,
    /// Whether it was asked to start a new conversation.
    pub is_fresh: bool,
    /// When its step runs again, while it waits for a rate limit.
    pub retry_at: Option<Time>,
    pub post_turn: Option<Run>,
    /// Whether the accept check passed, if it ran after the agent's last edits in this turn.
    pub check_passed: Option<bool>,
    pub report: Option<TurnReport>,
    pub declared_done: bool,
    /// What the agent said when it declared the work done.
    pub note: Option<String>,
    pub ending: Option<Ending>,
    /// Why it failed or was interrupted.
    pub cause: Option<String>,
}

impl Turn {
    /// Applies `event` to the turn `number`, or adds the turn that it opens.
    pub(crate) fn apply(turns: &mut Vec<Self>, number: usize, event: &TurnEvent, at: Time) {
        if let &TurnEvent::Opened { by_hand } = event {
            turns.push(Self {
                number: turns.len() + 1,
                by_hand,
                opened_at: at,
                active_at: at,
                waiting_since: None,
                steps: Vec::new(),
                is_fresh: false,
                retry_at: None,
                post_turn: None,
                check_passed: None,
                report: None,
                declared_done: false,
                note: None,
                ending: None,
                cause: None,
            });
        } else if let Some(turn) = turns.get_mut(number.wrapping_sub(1)) {
            turn.advance(event.clone(), at);
        }
    }

    fn advance(&mut self, event: TurnEvent, at: Time) {
        if !matches!(event, TurnEvent::Ended { .. }) {
            self.active_at = at;
        }
        if matches!(event, TurnEvent::StepStarted(step) if step != Step::Present) {
            self.check_passed = None;
        }
        if matches!(event, TurnEvent::StepEnded { .. } | TurnEvent::Ended { .. }) {
            self.retry_at = None;
        }
        match (event, self.steps.last_mut()) {
            (TurnEvent::Waiting, _) => self.waiting_since = Some(at),
            (TurnEvent::Admitted, _) => (self.waiting_since, self.opened_at) = (None, at),
            (TurnEvent::StepStarted(step), _) => self.steps.push(StepRecord {
                step,
                conversation: None,
                connected: false,
                usage: None,
                message: None,
            }),
            (TurnEvent::Conversing(conversation), Some(step)) => {
                step.conversation = Some(conversation);
            }
            (TurnEvent::Connected, Some(step)) => step.connected = true,
            (TurnEvent::Fresh, _) => self.is_fresh = true,
            (TurnEvent::RateLimited { until }, _) => self.retry_at = Some(until),
            (TurnEvent::Retried, _) => self.retry_at = None,
            (TurnEvent::StepEnded { message, usage }, Some(step)) => {
                (step.message, step.usage) = (message, usage);
            }
            (TurnEvent::PostTurnChecked(run), _) => self.post_turn = Some(run),
            (TurnEvent::Declared { note }, _) => {
                (self.declared_done, self.note) = (true, note);
                if self.by_hand {
                    self.ending = Some(Ending::Done);
                }
            }
            (
                TurnEvent::Ended {
                    ending,
                    cause,
                    last_alive,
                },
                _,
            ) => {
                self.active_at = self.active_at.max(last_alive.unwrap_or(self.active_at));
                (self.ending, self.cause) = (Some(ending), cause);
            }
            (TurnEvent::Opened { .. }, _) | (_, None) => {}
        }
    }

    /// What its steps used, if the agent says.
    pub fn usage(&self) -> Option<Usage> {
        Usage::total(self.steps.iter().filter_map(|step| step.usage))
    }

    /// How long it took, once lazy has run it to an ending.
    pub fn elapsed(&self) -> Option<Duration> {
        let millis = self.active_at.0.saturating_sub(self.opened_at.0);
        (!self.by_hand && self.ending.is_some()).then(|| Duration::from_millis(millis))
    }

    /// `Turn 2 is done (41.0s, 5200 tokens in, 310 out, $0.04)`.
    pub fn summary(&self) -> String {
        let state = match self.ending {
            None if self.by_hand => "is open",
            None if self.is_waiting() => "waits for a free agent",
            None if self.retry_at.is_some() => "waits for a rate limit",
            None => "is running",
            Some(Ending::Done) => "is done",
            Some(Ending::NeedsDecision) => "needs a decision",
            Some(Ending::Stopped) => "stopped without declaring the work done",
            Some(Ending::Failed) => "failed",
            Some(Ending::Interrupted) => "was interrupted",
        };
        let spent = (self.elapsed().map(text::seconds).into_iter())
            .chain(self.usage().map(|usage| usage.to_string()));
        match text::list(spent, usize::MAX).as_str() {
            "" => format!("Turn {} {state}", self.number),
            spent => format!("Turn {} {state} ({spent})", self.number),
        }
    }

    /// The run of `post_turn`, if it did not pass.
    pub fn failed_check(&self) -> Option<&Run> {
        self.post_turn.as_ref().filter(|run| !run.passed())
    }

    /// Whether lazy is running it now.
    pub fn is_running(&self) -> bool {
        !self.by_hand && self.ending.is_none()
    }

    /// Whether it has been started, and its agent may not run yet.
    pub fn is_waiting(&self) -> bool {
        self.is_running() && self.waiting_since.is_some()
    }

    /// The final message of its `work` step, else the note with which it was declared done.
    pub fn final_message(&self) -> Option<&str> {
        let work = self.steps.iter().find(|record| record.step == Step::Work);
        work.and_then(|record| record.message.as_deref())
            .or(self.note.as_deref())
    }
}

impl Task {
    /// The turn that lazy is running now.
    pub fn running_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|turn| turn.is_running())
    }

    /// The turn that left the work as it is. That is the last one, unless the work was done and
    /// every turn since was interrupted while it waited for a free agent.
    pub(crate) fn last_turn_that_counts(&self) -> Option<&Turn> {
        let never_ran =
            |turn: &Turn| turn.ending == Some(Ending::Interrupted) && turn.waiting_since.is_some();
        let ran = self.turns.iter().rfind(|turn| !never_ran(turn));
        (ran.filter(|turn| turn.ending == Some(Ending::Done))).or(self.turns.last())
    }

    /// The steps of all turns, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &StepRecord> {
        self.turns.iter().flat_map(|turn| &turn.steps)
    }

    /// Whether its last turn failed or was interrupted, and so may have left the work half done.
    pub fn was_cut_short(&self) -> bool {
        let ending = self.last_turn_that_counts().and_then(|turn| turn.ending);
        ending.is_some_and(Ending::is_abnormal)
    }

    /// How a parked task's last turn ended, if it stopped, failed or was interrupted.
    pub fn ended_early(&self) -> Option<Ending> {
        let ending = self.last_turn_that_counts()?.ending?;
        let is_early = ending.is_abnormal() || ending == Ending::Stopped;
        (is_early && self.status() == Status::Parked).then_some(ending)
    }

    /// The conversation that its agent was last in, unless a later turn was to start a new one.
    pub fn conversation(&self) -> Option<&Conversation> {
        let first = self.turns.iter().rposition(|turn| turn.is_fresh);
        let turns = self.turns.iter().skip(first.unwrap_or(0));
        let mut steps = turns.flat_map(|turn| &turn.steps).rev();
        steps.find_map(|step| step.conversation.as_ref())
    }
}
