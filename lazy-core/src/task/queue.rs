//! A task's place in the queue, and how it left.

use serde::{Deserialize, Serialize};

use super::{Actor, Event, Outcome, Override, Person, Record, Role, TurnEvent, Who};
use crate::base::{Explanation, TaskCode, Time};
use crate::config::{CheckIn, MergeStyle};
use crate::diff::ObjectId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QueueEvent {
    /// It replaces any earlier request.
    Added(Box<QueueRequest>),
    /// A worker took the task into a batch. Each worker records this once.
    Taken,
    /// The queue landed a subtask on the task's branch, and this head is now the one to land.
    SubtaskLanded(ObjectId),
    Left(Box<QueueResult>),
}

/// An accept that the queue is to carry out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueRequest {
    /// A later request has a higher number.
    pub number: u64,
    /// The only commit that may land.
    pub head: ObjectId,
    pub requester: Requester,
    /// `--head` as it was written, if it was given.
    pub given_head: Option<String>,
    pub check_in: Option<CheckIn>,
    pub style: Option<MergeStyle>,
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub reason: Option<String>,
    pub approve: Vec<String>,
    pub overrides: Vec<Override>,
    /// `--push` or `--no-push`, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub push: Option<bool>,
    /// The commits of the local target that the requester agreed to push.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unpushed: Vec<ObjectId>,
}

/// An [`Actor`] as it is stored. The gates are judged with this actor's rights, not the worker's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requester {
    Owner,
    Member(Person, Role),
    Agent(TaskCode),
    Step(TaskCode),
    Lead,
    TrustedLead,
}

impl Requester {
    pub(crate) fn of(actor: &Actor) -> Self {
        match actor.clone() {
            Actor::Owner => Self::Owner,
            Actor::Member(person, role) => Self::Member(person, role),
            Actor::Agent(task) => Self::Agent(task),
            Actor::Step(task) | Actor::Consulted(task, _) => Self::Step(task),
            Actor::Lead => Self::Lead,
            Actor::TrustedLead => Self::TrustedLead,
        }
    }

    pub(crate) fn actor(&self) -> Actor {
        match self.clone() {
            Self::Owner => Actor::Owner,
            Self::Member(person, role) => Actor::Member(person, role),
            Self::Agent(task) => Actor::Agent(task),
            Self::Step(task) => Actor::Step(task),
            Self::Lead => Actor::Lead,
            Self::TrustedLead => Actor::TrustedLead,
        }
    }
}

/// A request that is in the queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InQueue {
    pub request: QueueRequest,
    pub by: Who,
    pub since: Time,
    /// How many workers have taken it into a batch.
    pub workers: usize,
}

impl InQueue {
    pub fn is_checking(&self) -> bool {
        self.workers > 0
    }

    /// `waiting` or `checking`.
    pub fn state(&self) -> &'static str {
        match self.is_checking() {
            true => "checking",
            false => "waiting",
        }
    }
}

/// How a task left the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum QueueOutcome {
    /// It is accepted.
    Accepted,
    /// A gate refused it.
    Refused,
    /// An error kept lazy from judging or landing it.
    Failed,
    /// Someone cancelled the request, or ended, sent back or retargeted the task.
    Cancelled,
}

/// A blocker, a notice or an error, as the queue recorded it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueMessage {
    pub(crate) code: String,
    pub(crate) message: String,
    /// How many bytes at the start of `message` are the cause. Advice follows them.
    pub(crate) cause_len: usize,
    /// Whether it is a blocker that the task's agent can fix.
    #[serde(default)]
    pub(crate) for_agent: bool,
    /// The same for a page, since `message` is worded for whoever queued the task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) explanation: Option<Explanation>,
}

impl QueueMessage {
    pub(crate) fn new(code: &str, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            code: code.into(),
            cause_len: message.len(),
            for_agent: false,
            explanation: None,
            message,
        }
    }

    /// A stable name, such as `check-failed`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The text for whoever queued the task.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The message for a page.
    #[doc(hidden)]
    pub fn explain(&self) -> Explanation {
        (self.explanation.clone()).unwrap_or_else(|| Explanation::new(self.cause()))
    }

    /// The message without its advice, which may name a flag that only the owner can give.
    #[doc(hidden)]
    pub fn cause(&self) -> &str {
        self.message.get(..self.cause_len).unwrap_or(&self.message)
    }
}

/// What came of a queued accept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueResult {
    pub(crate) outcome: QueueOutcome,
    /// The task's head at the time.
    pub(crate) head: ObjectId,
    pub(crate) commit: Option<ObjectId>,
    pub(crate) blockers: Vec<QueueMessage>,
    pub(crate) notices: Vec<QueueMessage>,
    pub(crate) notes: Vec<String>,
    /// Whether it was the check that refused the task.
    pub(crate) check_failed: bool,
}

impl QueueResult {
    pub(crate) fn new(outcome: QueueOutcome, head: &ObjectId) -> Self {
        Self {
            outcome,
            head: head.clone(),
            commit: None,
            blockers: Vec::new(),
            notices: Vec::new(),
            notes: Vec::new(),
            check_failed: false,
        }
    }

    /// `what` follows the task's name, as in "was retargeted".
    pub(crate) fn cancelled(task: &TaskCode, head: &ObjectId, what: &str) -> Self {
        let message = format!("Task {task} {what}. Nothing was merged.");
        Self {
            blockers: vec![QueueMessage::new("interrupted", message)],
            ..Self::new(QueueOutcome::Cancelled, head)
        }
    }

    /// How the task left the queue.
    pub fn outcome(&self) -> QueueOutcome {
        self.outcome
    }

    /// The commit that landed. There is none if the work had reached the target some other way.
    pub fn commit(&self) -> Option<&str> {
        self.commit.as_ref().map(ObjectId::as_str)
    }

    /// Why the task was not accepted: the blockers of a refusal, or else one error.
    pub fn blockers(&self) -> &[QueueMessage] {
        &self.blockers
    }

    /// Whether any of the blockers is one that the task's agent can fix.
    #[doc(hidden)]
    pub fn is_for_agent(&self) -> bool {
        self.blockers.iter().any(|it| it.for_agent)
    }

    /// What the reviewer should know. A notice never refuses.
    pub fn notices(&self) -> &[QueueMessage] {
        &self.notices
    }

    /// What else to tell a person, such as what clean-up could not remove.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// All that a task's events say about the queue.
#[derive(Clone, Debug, Default)]
pub struct QueueState {
    /// An accepted task keeps it until the worker has cleaned up and recorded the result.
    pub entry: Option<InQueue>,
    /// The result of the last request, and when it was recorded.
    pub last: Option<(Time, QueueResult)>,
    /// Whether `last` is a refusal or a failure that nobody has acted on.
    is_open: bool,
    /// Whether the worker gave way to another command, whose event is yet to say what it did.
    gave_way: bool,
}

impl QueueState {
    pub(super) fn apply(&mut self, task: &TaskCode, record: &Record) {
        let what = match &record.event {
            Event::Queue(event) => return self.apply_own(event, record),
            Event::Checked(check) => {
                let was_check = self.last.as_ref().is_some_and(|(_, it)| it.check_failed);
                self.is_open &= !(was_check && check.run.passed());
                return;
            }
            Event::Ended(end) => match &end.outcome {
                Outcome::Accepted { landed, .. } => {
                    self.is_open = false;
                    // A later command has done what the worker could not, such as finishing a landing.
                    if let Some((_, last)) = &mut self.last
                        && last.outcome == QueueOutcome::Failed
                    {
                        *last = QueueResult::new(QueueOutcome::Accepted, &last.head);
                        last.commit = landed.as_ref().map(|it| it.commit.clone());
                    }
                    return;
                }
                Outcome::Rejected => "was rejected",
                Outcome::Closed => "was closed",
            },
            Event::Retargeted { .. } => "got another target",
            Event::Turn(TurnEvent::Opened { by_hand: false })
            | Event::InTurn(_, TurnEvent::Opened { by_hand: false }) => "was sent back",
            _ => return,
        };
        self.is_open = false;
        let last = self.last.as_ref().filter(|_| self.gave_way);
        let head = self.entry.take().map(|entry| entry.request.head);
        let head = head.or_else(|| last.map(|(_, result)| result.head.clone()));
        self.gave_way = false;
        if let Some(head) = head {
            let what = format!("{what} while it was in the queue");
            let result = QueueResult::cancelled(task, &head, &what);
            self.last = Some((record.at, result));
        }
    }

    fn apply_own(&mut self, event: &QueueEvent, record: &Record) {
        match (event, &mut self.entry) {
            (QueueEvent::Added(request), entry) => {
                *entry = Some(InQueue {
                    request: QueueRequest::clone(request),
                    by: record.by.clone(),
                    since: record.at,
                    workers: 0,
                });
                self.is_open = false;
            }
            (QueueEvent::Left(result), entry) => {
                *entry = None;
                self.gave_way =
                    result.outcome == QueueOutcome::Cancelled && matches!(record.by, Who::Lazy);
                self.is_open =
                    matches!(result.outcome, QueueOutcome::Refused | QueueOutcome::Failed);
                self.last = Some((record.at, QueueResult::clone(result)));
            }
            (QueueEvent::Taken, Some(entry)) => entry.workers += 1,
            (QueueEvent::SubtaskLanded(head), Some(entry)) => entry.request.head = head.clone(),
            (_, None) => {}
        }
    }

    /// The entry, if it is still for the request with this number.
    pub(crate) fn numbered(&self, number: u64) -> Option<&InQueue> {
        (self.entry.as_ref()).filter(|entry| entry.request.number == number)
    }

    /// The notes of the landing, if the queue has landed the task. Nobody was there to see them.
    pub fn landing_notes(&self) -> &[String] {
        match &self.last {
            Some((_, result)) if result.outcome == QueueOutcome::Accepted => &result.notes,
            _ => &[],
        }
    }

    /// The refusal or failure that nobody has acted on. It counts while the task is at its `head`.
    pub(crate) fn open_refusal(&self) -> Option<&QueueResult> {
        let (_, result) = self.last.as_ref()?;
        self.is_open.then_some(result)
    }
}
