//! A turn's events, and the record that they fold into.

use serde::{Deserialize, Serialize};

use crate::report::Section;
use crate::task::{RaisedId, Shot, Time, Who};

/// One run of the agent within a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Work,
    Protected,
    Maintain,
    Present,
}

impl Step {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Work => "work",
            Self::Protected => "protected",
            Self::Maintain => "maintain",
            Self::Present => "present",
        }
    }
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    NeedsDecision,
    Stopped,
    Failed,
    Interrupted,
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::NeedsDecision => "needs_decision",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Interrupted => "interrupted",
        }
    }

    /// Whether the turn was cut short, so that its feedback is to be delivered again.
    pub fn is_abnormal(self) -> bool {
        matches!(self, Self::Failed | Self::Interrupted)
    }
}

/// What can happen in a turn. Each but `Opened` is about the task's last turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEvent {
    /// `by_hand` when the agent is not one that lazy runs.
    Opened {
        by_hand: bool,
    },
    StepStarted(Step),
    StepEnded {
        message: Option<String>,
    },
    /// The agent declared the work done.
    Declared {
        note: Option<String>,
    },
    Ended {
        ending: Ending,
        cause: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct StepRecord {
    pub step: Step,
    /// The agent's final message.
    pub message: Option<String>,
}

/// The sections that a turn's last report call gave.
#[derive(Clone, Debug, PartialEq)]
pub struct TurnReport {
    /// In the agent's order.
    pub sections: Vec<Section>,
    pub images: Vec<Shot>,
    pub raised: Vec<RaisedId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// Counts from 1.
    pub number: usize,
    pub by_hand: bool,
    pub opened_by: Who,
    pub opened_at: Time,
    pub ended_at: Option<Time>,
    pub steps: Vec<StepRecord>,
    pub report: Option<TurnReport>,
    pub declared_done: bool,
    /// What the agent said when it declared the work done.
    pub note: Option<String>,
    pub ending: Option<Ending>,
    /// Why it failed or was interrupted.
    pub cause: Option<String>,
}

impl Turn {
    /// Applies `event` to a task's turns.
    pub(crate) fn apply(turns: &mut Vec<Self>, event: &TurnEvent, by: &Who, at: Time) {
        let number = turns.len() + 1;
        match (event, turns.last_mut()) {
            (&TurnEvent::Opened { by_hand }, _) => turns.push(Self {
                number,
                by_hand,
                opened_by: by.clone(),
                opened_at: at,
                ended_at: None,
                steps: Vec::new(),
                report: None,
                declared_done: false,
                note: None,
                ending: None,
                cause: None,
            }),
            (_, None) => {}
            (&TurnEvent::StepStarted(step), Some(turn)) => {
                turn.steps.push(StepRecord {
                    step,
                    message: None,
                });
            }
            (TurnEvent::StepEnded { message }, Some(turn)) => {
                if let Some(step) = turn.steps.last_mut() {
                    step.message.clone_from(message);
                }
            }
            (TurnEvent::Declared { note }, Some(turn)) => {
                turn.declared_done = true;
                turn.note.clone_from(note);
                if turn.by_hand {
                    (turn.ending, turn.ended_at) = (Some(Ending::Done), Some(at));
                }
            }
            (TurnEvent::Ended { ending, cause }, Some(turn)) => {
                (turn.ending, turn.ended_at) = (Some(*ending), Some(at));
                turn.cause.clone_from(cause);
            }
        }
    }

    /// Whether lazy is running it now.
    pub fn is_running(&self) -> bool {
        !self.by_hand && self.ending.is_none()
    }

    /// The final message of its `work` step, else the note with which it was declared done.
    pub fn final_message(&self) -> Option<&str> {
        let work = self.steps.iter().find(|record| record.step == Step::Work);
        work.and_then(|record| record.message.as_deref())
            .or(self.note.as_deref())
    }
}
