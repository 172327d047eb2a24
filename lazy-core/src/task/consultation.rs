//! Runs of an agent that are not turns, and change nothing: a review, or the answer to a question.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CommitRange, Ending, Spent, Step, Task, Usage};
use crate::base::{CommentId, TaskCode, Time, text};
use crate::config::AgentName;
use crate::diff::ObjectId;

/// What an agent is consulted for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// `since` is the head that the same agent has reviewed before.
    Review { since: Option<ObjectId> },
    /// The last question in this thread.
    Question(CommentId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsultationRequest {
    pub topic: Topic,
    pub agent: AgentName,
    pub model: Option<String>,
    /// The task's change when the request was made. Later commits do not reach the agent.
    pub range: CommitRange,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsultationEnd {
    /// `Done`, `Failed`, or `Interrupted` if it was stopped.
    pub ending: Ending,
    /// The agent's final message, or what it had said if it did not finish.
    pub message: Option<String>,
    pub cause: Option<String>,
    pub usage: Option<Usage>,
    /// When its supervisor was last alive, if that was killed.
    pub last_alive: Option<Time>,
}

impl ConsultationEnd {
    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self {
            ending: Ending::Failed,
            cause: Some(cause.to_string()),
            ..Self::stopped()
        }
    }

    pub(crate) fn stopped() -> Self {
        Self {
            ending: Ending::Interrupted,
            message: None,
            cause: None,
            usage: None,
            last_alive: None,
        }
    }
}

/// Each consultation has a number, which counts from 1 in its task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConsultationEvent {
    Started(ConsultationRequest),
    /// Its agent reached lazy's MCP server.
    Connected(usize),
    /// Its agent hit a rate limit, and is tried again at this time.
    RateLimited(usize, Time),
    /// That wait is over.
    Retried(usize),
    Ended(usize, ConsultationEnd),
}

/// An agent's [review](crate::Agents::request_review) of a task, or its answer to a
/// [question](crate::Agents::ask). It is not a turn, and changes nothing.
#[derive(Clone, Debug)]
pub struct Consultation {
    pub(crate) task: TaskCode,
    #[doc(hidden)]
    pub number: usize,
    #[doc(hidden)]
    pub request: ConsultationRequest,
    pub(crate) connected: bool,
    /// When it goes on, while it waits for a rate limit.
    #[doc(hidden)]
    pub retry_at: Option<Time>,
    /// The comments that a review has suggested.
    pub(crate) comments: Vec<CommentId>,
    /// While it runs, this is what the agent has said so far.
    pub(crate) message: Option<String>,
    pub(crate) cause: Option<String>,
    ending: Option<Ending>,
    started_at: Time,
    millis: u64,
    usage: Option<Usage>,
}

impl Consultation {
    /// The agent's name, such as `codex`.
    pub fn agent(&self) -> &str {
        self.request.agent.as_str()
    }

    /// The id of the comment that holds the question. A review has none.
    pub fn question(&self) -> Option<String> {
        self.thread().map(|id| id.to_string())
    }

    /// The commit that the agent was shown.
    pub fn head(&self) -> &str {
        self.request.range.head.as_str()
    }

    /// How it ended: done, failed, or interrupted if it was stopped. There is none while it runs.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// The answer, or the review's summary, in Markdown. Until it is done, this is what the agent
    /// has said so far.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// Why it failed.
    pub fn cause(&self) -> Option<&str> {
        self.cause.as_deref()
    }

    /// The ids of the comments that a review has suggested.
    pub fn comments(&self) -> Vec<String> {
        self.comments.iter().map(ToString::to_string).collect()
    }

    /// Its time, tokens and cost, once it has ended.
    pub fn spent(&self) -> Spent {
        Spent::once(Duration::from_millis(self.millis), self.usage)
    }
}

#[doc(hidden)]
impl Consultation {
    pub fn is_running(&self) -> bool {
        self.ending.is_none()
    }

    pub fn thread(&self) -> Option<CommentId> {
        match self.request.topic {
            Topic::Question(id) => Some(id),
            Topic::Review { .. } => None,
        }
    }

    /// The head of the earlier review that this one goes on from.
    pub fn since(&self) -> Option<&ObjectId> {
        match &self.request.topic {
            Topic::Review { since } => since.as_ref(),
            Topic::Question(_) => None,
        }
    }

    pub fn step(&self) -> Step {
        self.thread().map_or(Step::Review, |_| Step::Ask)
    }

    /// `codex reviewed 1f0c2a9d3b4e, and suggested 2 comments`.
    pub fn summary(&self) -> String {
        let (agent, head) = (self.request.agent, self.request.range.head.short());
        if self.retry_at.is_some() {
            return format!("{agent} waits for a rate limit");
        }
        if self.thread().is_some() {
            return match self.ending {
                None => format!("{agent} is answering"),
                Some(Ending::Failed) => format!("{agent} could not answer"),
                Some(Ending::Interrupted) => format!("{agent} was stopped before it had answered"),
                Some(_) => format!("{agent} answered"),
            };
        }
        let what = match self.since() {
            Some(since) => format!("the changes from {} to {head}", since.short()),
            None => head.into(),
        };
        let state = match self.ending {
            None => format!("{agent} is reviewing {what}"),
            Some(Ending::Failed) => format!("{agent} could not finish its review of {what}"),
            Some(Ending::Interrupted) => format!("{agent} was stopped in its review of {what}"),
            Some(_) => format!("{agent} reviewed {what}"),
        };
        match self.comments.len() {
            0 if self.ending == Some(Ending::Done) => format!("{state}, and has no comments"),
            0 => state,
            made => format!("{state}, and suggested {}", text::count(made, "comment")),
        }
    }
}

impl Task {
    pub fn consultation(&self, number: usize) -> Option<&Consultation> {
        self.consultations.get(number.checked_sub(1)?)
    }

    /// The agents' reviews, oldest first.
    pub fn agent_reviews(&self) -> impl DoubleEndedIterator<Item = &Consultation> {
        (self.consultations.iter()).filter(|it| it.thread().is_none())
    }

    /// The last review by each agent, newest first. One that was cut short is left out once a later
    /// one has finished.
    pub fn latest_reviews(&self) -> Vec<&Consultation> {
        let (mut seen, mut any_is_done) = (HashSet::new(), false);
        let reviews = self.agent_reviews().rev().filter(|it| {
            let is_done = it.ending == Some(Ending::Done);
            any_is_done |= is_done;
            is_done || !any_is_done
        });
        reviews.filter(|it| seen.insert(it.request.agent)).collect()
    }

    /// A task has at most one at a time.
    pub fn running_review(&self) -> Option<&Consultation> {
        (self.agent_reviews().next_back()).filter(|it| it.is_running())
    }

    /// The latest attempt to answer the question in this thread.
    pub fn answer_to(&self, thread: CommentId) -> Option<&Consultation> {
        (self.consultations.iter()).rfind(|it| it.thread() == Some(thread))
    }

    /// The head that `agent` last reviewed to the end.
    pub(crate) fn reviewed_by(&self, agent: AgentName) -> Option<&ObjectId> {
        let finished = |it: &&Consultation| it.ending == Some(Ending::Done);
        let mut reviews = self.agent_reviews().filter(finished);
        let review = reviews.rfind(|it| it.request.agent == agent)?;
        Some(&review.request.range.head)
    }

    fn set_retry(&mut self, number: usize, at: Option<Time>) {
        let consultation = self.consultations.get_mut(number.wrapping_sub(1));
        if let Some(it) = consultation.filter(|it| it.is_running()) {
            it.retry_at = at;
        }
    }

    pub(super) fn apply_to_consultation(&mut self, event: ConsultationEvent, at: Time) {
        match event {
            ConsultationEvent::Started(request) => self.consultations.push(Consultation {
                task: self.code.clone(),
                number: self.consultations.len() + 1,
                request,
                connected: false,
                retry_at: None,
                comments: Vec::new(),
                message: None,
                cause: None,
                ending: None,
                started_at: at,
                millis: 0,
                usage: None,
            }),
            ConsultationEvent::Connected(number) => {
                if let Some(it) = self.consultations.get_mut(number.wrapping_sub(1)) {
                    it.connected = true;
                }
            }
            ConsultationEvent::RateLimited(number, until) => self.set_retry(number, Some(until)),
            ConsultationEvent::Retried(number) => self.set_retry(number, None),
            ConsultationEvent::Ended(number, end) => {
                self.set_retry(number, None);
                let Some(it) = self.consultations.get_mut(number.wrapping_sub(1)) else {
                    return;
                };
                it.millis = (end.last_alive.unwrap_or(at).0).saturating_sub(it.started_at.0);
                (it.ending, it.cause, it.usage) = (Some(end.ending), end.cause, end.usage);
                it.message.clone_from(&end.message);
                let thread = it.thread().filter(|_| end.ending == Ending::Done);
                if let Some((thread, answer)) = thread.zip(end.message) {
                    self.add_answer(thread, at, answer);
                }
            }
        }
    }
}
