//! Comments and raised items.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{RepoPath, TaskCode};
use crate::diff::{ObjectId, Side};
use crate::task::{Message, Raised, Ruling, Task};
use crate::view::PlacedComment;

/// A task's comments.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CommentList {
    /// Oldest first.
    pub comments: Vec<Comment>,
}

/// A reviewer's comment on a task, or on lines of its change.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Comment {
    /// Its id within the task, such as `c1`.
    pub id: String,
    /// Who wrote it.
    pub by: String,
    /// `queued` for the agent, `delivered` to it, `answered` by it, or `resolved`. No agent gets one
    /// that is `suggested`, `dismissed` or a `question`, until a person keeps it.
    pub status: &'static str,
    /// How much it matters, if the agent that suggested it said. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<crate::task::Severity>,
    /// Who kept it, if it was suggested or was a question. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_by: Option<String>,
    /// Its text, in Markdown.
    pub body: String,
    /// The file that it is on. Null for a comment on the whole task.
    pub file: Option<RepoPath>,
    /// Its first line: where that is now, or where it was if the comment is outdated.
    pub line: Option<u32>,
    /// Its last line.
    pub end: Option<u32>,
    /// The side of the diff that its lines are on.
    pub side: Option<Side>,
    /// Whether its lines have changed since it was written.
    pub outdated: bool,
    /// Its lines as they were when it was written.
    pub quote: Option<String>,
    /// What the agent did about it. Null until the agent has had a turn with it.
    pub outcome: Option<crate::view::CommentOutcome>,
    /// If the outcome is `changed`, the edits to its lines, as in a patch. At most 40 lines are given.
    pub outcome_diff: Option<String>,
    /// Whether its author has deleted it. Such a comment is listed only while it has replies.
    pub deleted: bool,
    #[serde(flatten)]
    pub state: MessageState,
    /// The agent's and the reviewers' replies, oldest first.
    pub replies: Vec<Reply>,
}

/// A reply to a comment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reply {
    /// Its id within the task, such as `c1.2`.
    pub id: String,
    /// Who wrote it.
    pub by: String,
    /// Its text, in Markdown.
    pub body: String,
    #[serde(flatten)]
    pub state: MessageState,
}

/// What a comment and a reply have in common.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MessageState {
    /// Whether its author has edited it.
    pub edited: bool,
    /// The text that it suggests in place of the comment's lines.
    pub suggestion: Option<String>,
    /// The commit that applied that suggestion.
    pub applied: Option<ObjectId>,
}

impl MessageState {
    fn of(message: &Message<'_>) -> Self {
        Self {
            edited: message.revisions.is_edited(),
            suggestion: message.suggestion().map(|it| it.text),
            applied: message.revisions.applied.clone(),
        }
    }
}

/// The items that agents have raised.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RaisedList {
    /// By task, oldest first.
    pub raised: Vec<RaisedItem>,
}

/// A question or a follow-up that an agent has raised.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RaisedItem {
    /// Its id within the task, such as `r1`.
    pub id: String,
    /// The task's code.
    pub task: TaskCode,
    /// Whether accept is refused while it is open.
    pub blocking: bool,
    /// `open`, `responded`, `acknowledged`, `dismissed` or `promoted`.
    pub status: &'static str,
    /// The item in one line.
    pub title: String,
    /// What the reviewer needs to know to decide, in Markdown.
    pub content: Option<String>,
    /// Why it matters.
    pub explanation: Option<String>,
    /// The possible answers, with the recommended one first.
    pub options: Vec<String>,
    /// The code that the agent proposes for a follow-up task.
    pub proposed_code: Option<TaskCode>,
    /// The prompt that the agent proposes for a follow-up task.
    pub proposed_prompt: Option<String>,
    /// The text of the decision.
    pub response: Option<String>,
    /// Who decided it.
    pub decided_by: Option<String>,
    /// The task that was made of it.
    pub promoted_to: Option<TaskCode>,
}

pub fn comments(comments: &[PlacedComment]) -> CommentList {
    CommentList {
        comments: comments.iter().map(comment).collect(),
    }
}

pub(super) fn comment(placed: &PlacedComment) -> Comment {
    let (comment, lines) = (&placed.comment, placed.lines());
    let mut messages = comment.messages();
    let first = messages.next().expect("a thread starts with its comment");
    let replies = messages.map(|reply| Reply {
        id: reply.id.to_string(),
        by: reply.by.to_string(),
        body: reply.body.into(),
        state: MessageState::of(&reply),
    });
    Comment {
        id: comment.id.to_string(),
        by: comment.by.to_string(),
        status: comment.status().as_str(),
        severity: comment.severity,
        kept_by: comment.kept_by.as_ref().map(ToString::to_string),
        body: comment.body.clone(),
        file: lines.map(|(path, ..)| path.clone()),
        line: lines.map(|(_, start, _)| start),
        end: lines.map(|(.., end)| end),
        side: comment.anchor.as_ref().map(|anchor| anchor.side),
        outdated: placed.is_outdated(),
        quote: comment.anchor.as_ref().map(|anchor| anchor.quote.clone()),
        outcome: placed.outcome,
        outcome_diff: placed.edits.as_ref().map(|edits| edits.text()),
        deleted: comment.revisions.is_deleted,
        state: MessageState::of(&first),
        replies: replies.collect(),
    }
}

pub fn raised(tasks: &[Task]) -> RaisedList {
    RaisedList {
        raised: tasks.iter().flat_map(raised_items).collect(),
    }
}

pub(super) fn raised_items(task: &Task) -> Vec<RaisedItem> {
    (task.raised.iter())
        .map(|item| raised_item(&task.code, item))
        .collect()
}

pub(super) fn raised_item(task: &TaskCode, raised: &Raised) -> RaisedItem {
    let (item, decision) = (raised.item.clone(), raised.decision.as_ref());
    RaisedItem {
        id: raised.id.to_string(),
        task: task.clone(),
        blocking: item.blocking,
        status: raised.status(),
        title: item.title,
        content: item.content,
        explanation: item.explanation,
        options: item.options,
        proposed_code: item.proposed_code,
        proposed_prompt: item.proposed_prompt,
        response: decision.and_then(|decision| decision.text.clone()),
        decided_by: decision.map(|decision| decision.by.to_string()),
        promoted_to: decision.and_then(|decision| match &decision.ruling {
            Ruling::Promoted(code) => Some(code.clone()),
            _ => None,
        }),
    }
}
