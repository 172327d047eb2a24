//! The result of an accept.

use serde::{Serialize, Serializer};

use crate::base::{TaskCode, text};
use crate::diff::ObjectId;
use crate::ports::Advanced;
use crate::services::Evaluation;
use crate::task::{QueueOutcome, Task, TaskRow};
use crate::view::json::{AcceptResult, Message};
use crate::wording::{self, Verdict};

/// The result of an accept. It serializes as one of the `results` of `lazy accept --json`.
#[derive(Clone, Debug)]
pub struct Acceptance {
    pub(super) task: TaskCode,
    pub(super) accepted: bool,
    pub(super) commit: Option<ObjectId>,
    pub(super) verdict: Verdict,
    pub(super) notes: Vec<String>,
}

impl Acceptance {
    /// Whether the task is now accepted. If not, the [verdict](Self::verdict) says why.
    pub fn accepted(&self) -> bool {
        self.accepted
    }

    /// The commit that landed. There is none if the work had reached the target some other way.
    pub fn commit(&self) -> Option<&str> {
        self.commit.as_ref().map(ObjectId::as_str)
    }

    /// The blockers and the notices.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Other notes for the user: an unusual `lazy.toml`, and what clean-up did or could not do.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    #[doc(hidden)]
    pub fn to_json(&self) -> AcceptResult {
        AcceptResult {
            task: self.task.clone(),
            accepted: self.accepted,
            queued: !self.accepted && self.verdict.passes(),
            commit: self.commit.clone(),
            blockers: Message::blockers(self.verdict.blockers()),
            notices: Message::notices(self.verdict.notices()),
            notes: self.notes.clone(),
        }
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// The result of an accept that waited while the queue landed `task`. It is a success unless
    /// `reviewed_head` names another commit than the one that landed.
    pub(super) fn after_queue(mut self, task: &Task, reviewed_head: Option<&str>) -> Self {
        let last = task
            .queue
            .last
            .as_ref()
            .filter(|_| task.queue.entry.is_none());
        let Some((_, result)) = last.filter(|(_, it)| it.outcome == QueueOutcome::Accepted) else {
            return self;
        };
        let commit =
            (result.commit.as_ref()).map_or(String::new(), |it| format!(" as {}", it.short()));
        self.notes.push(format!(
            "The queue landed task {}{commit} while this command waited, with the options that it was queued with.",
            task.code
        ));
        if reviewed_head.is_none_or(|head| result.head.as_str().starts_with(head)) {
            (self.accepted, self.commit) = (true, result.commit.clone());
            self.verdict = Verdict::default();
        }
        self
    }

    pub(crate) fn refused(evaluation: Evaluation) -> Self {
        let note = evaluation.pull_first_note();
        let mut review = evaluation.review;
        review.notes.extend(note);
        let verdict = wording::decide(&review.facts);
        Self {
            task: review.outline.task.code,
            accepted: false,
            commit: None,
            verdict,
            notes: review.notes,
        }
    }
}

impl Serialize for Acceptance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// What an accepted task leaves unfinished: its feedback and its subtasks.
pub(crate) fn left_behind(
    task: &Task,
    subtasks: &[TaskRow],
) -> impl Iterator<Item = String> + use<> {
    let queued = task.queued_comments().count();
    let unheard = format!(
        "{} never reached the agent of task {}.",
        text::count(queued, "queued comment"),
        task.code
    );
    let open: Vec<_> = subtasks
        .iter()
        .filter(|row| row.status.is_open())
        .map(|row| &row.code)
        .collect();
    let moved = format!(
        "Its open subtasks now land on `{}`: {}.",
        task.target,
        text::list(&open, 20)
    );
    [
        (queued > 0).then_some(unheard),
        (!open.is_empty()).then_some(moved),
    ]
    .into_iter()
    .flatten()
}

pub(crate) fn stale_submodules_note(advanced: &Advanced) -> Option<String> {
    let Advanced::Landed {
        checkout: Some(checkout),
        stale_submodules,
    } = advanced
    else {
        return None;
    };
    (!stale_submodules.is_empty()).then(|| format!(
        "The merge changed submodule commits ({}), but their checkouts were not updated. Before your next commit, run `git -C {} submodule update`.",
        text::list(stale_submodules, 5),
        text::shell_quote(checkout.as_str()),
    ))
}
