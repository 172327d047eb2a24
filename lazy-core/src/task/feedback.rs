//! What passes between a reviewer and an agent: comments one way, raised items the other.

use serde::{Deserialize, Serialize};

use super::thread::Received;
use super::{CommentKind, Revisions, Severity, Who};
use crate::base::{CommentId, RaisedId, RepoPath, TaskCode, Time};
use crate::diff::{Blob, Side};

/// Whether feedback has reached the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Queued,
    /// It did, when the task's last turn had this number.
    Delivered(usize),
}

/// The lines that a comment was written on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub path: RepoPath,
    pub side: Side,
    pub blob: Blob,
    pub start: u32,
    pub end: u32,
    pub quote: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// Counts from 1 in its thread.
    pub(super) number: usize,
    pub by: Who,
    pub at: Time,
    pub body: String,
    /// Whether the task's own agent wrote it.
    pub from_agent: bool,
    pub(super) revisions: Revisions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub id: CommentId,
    pub by: Who,
    pub at: Time,
    pub body: String,
    /// `None` for a comment on the task as a whole.
    pub anchor: Option<Anchor>,
    pub kind: CommentKind,
    /// Who made it feedback, if it was suggested or was a question.
    pub kept_by: Option<Who>,
    pub severity: Option<Severity>,
    pub delivery: Delivery,
    pub replies: Vec<Reply>,
    pub resolved_by: Option<Who>,
    pub revisions: Revisions,
    pub(super) received: Option<Received>,
    /// Deleted replies count too.
    pub(super) replies_made: usize,
}

/// How far a comment has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CommentStatus {
    Suggested,
    Dismissed,
    Question,
    Queued,
    Delivered,
    Answered,
    Resolved,
}

impl CommentStatus {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Comment {
    pub fn status(&self) -> CommentStatus {
        match self.delivery {
            _ if self.kind == CommentKind::Suggested => match self.resolved_by {
                Some(_) => CommentStatus::Dismissed,
                None => CommentStatus::Suggested,
            },
            _ if self.resolved_by.is_some() => CommentStatus::Resolved,
            _ if self.kind == CommentKind::Question => CommentStatus::Question,
            Delivery::Queued => CommentStatus::Queued,
            Delivery::Delivered(_) if !self.is_answered() => CommentStatus::Delivered,
            Delivery::Delivered(_) => CommentStatus::Answered,
        }
    }
}

/// A question or a follow-up for [`Agents::raise`](crate::Agents::raise).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NewItem {
    /// Whether accept waits for a decision.
    #[doc(hidden)]
    pub blocking: bool,
    #[doc(hidden)]
    pub title: String,
    #[doc(hidden)]
    pub content: Option<String>,
    #[doc(hidden)]
    pub explanation: Option<String>,
    #[doc(hidden)]
    pub options: Vec<String>,
    /// The code and the prompt of the task that it would be promoted to.
    #[doc(hidden)]
    pub proposed_code: Option<TaskCode>,
    #[doc(hidden)]
    pub proposed_prompt: Option<String>,
}

impl NewItem {
    /// An item with this title, which does not block the accept.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// Whether accept is refused until a person has decided it.
    pub fn with_blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    /// Adds what the reviewer needs to know to decide, in Markdown.
    pub fn with_content(self, content: impl Into<String>) -> Self {
        Self {
            content: Some(content.into()),
            ..self
        }
    }

    /// Offers these answers, with the recommended one first.
    pub fn with_options(self, options: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            options: options.into_iter().map(Into::into).collect(),
            ..self
        }
    }
}

#[doc(hidden)]
impl NewItem {
    /// What it says beyond its title.
    pub fn body(&self) -> impl Iterator<Item = &String> {
        let texts = self.content.iter().chain(&self.explanation);
        texts.filter(|text| **text != self.title)
    }

    /// The task that it proposes, in words.
    pub fn proposal(&self) -> Option<String> {
        let code = self.proposed_code.as_ref().map(|code| format!(" {code}"));
        let prompt = self
            .proposed_prompt
            .as_ref()
            .map(|prompt| format!(": {prompt}"));
        (code.is_some() || prompt.is_some()).then(|| {
            format!(
                "Proposed task{}{}",
                code.unwrap_or_default(),
                prompt.unwrap_or_default()
            )
        })
    }
}

/// What was decided about a raised item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Responded,
    Acknowledged,
    Dismissed,
    Promoted(TaskCode),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub ruling: Ruling,
    pub text: Option<String>,
    pub by: Who,
    pub at: Time,
    pub delivery: Delivery,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raised {
    pub id: RaisedId,
    pub item: NewItem,
    pub decision: Option<Decision>,
}

impl Raised {
    /// Whether it holds up accept.
    pub fn blocks(&self) -> bool {
        self.item.blocking && self.decision.is_none()
    }

    pub fn status(&self) -> &'static str {
        match self.decision.as_ref().map(|decision| &decision.ruling) {
            None => "open",
            Some(Ruling::Responded) => "responded",
            Some(Ruling::Acknowledged) => "acknowledged",
            Some(Ruling::Dismissed) => "dismissed",
            Some(Ruling::Promoted(_)) => "promoted",
        }
    }
}
