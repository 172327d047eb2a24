//! Everything about one task.

use schemars::JsonSchema;
use serde::Serialize;

use super::consultations::{Consultation, Spending, consultation, spending};
use super::diff::uncommitted;
use super::feedback::{Comment, RaisedItem, comment, raised_items};
use super::report::{Report, report};
use super::tasks::QueueState;
use super::turns::{Turn, turn};
use super::{Check, Message, Task, check, task};
use crate::base::{RepoPath, TaskCode};
use crate::diff::ObjectId;
use crate::task::Behind;
use crate::view::{JumpLinks, ReportHistory, RevertTask, Review, Tally, TaskConflict};
use crate::wording::FindingView;

/// A task with its report, its feedback and what blocks it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Show {
    #[serde(flatten)]
    pub task: Task,
    /// The instructions for its agent.
    pub prompt: Option<String>,
    /// The commit that this describes. Pass it to accept, so that no other lands.
    pub head: Option<ObjectId>,
    /// The commit that its change is compared with.
    pub base: Option<ObjectId>,
    /// The commit that landed it, once it is accepted.
    pub commit: Option<ObjectId>,
    /// The absolute path of its worktree.
    pub worktree: Option<String>,
    /// Files with uncommitted changes.
    pub uncommitted: Vec<RepoPath>,
    /// The reviewer's comments, oldest first.
    pub comments: Vec<Comment>,
    /// What its agent has raised, oldest first.
    pub raised: Vec<RaisedItem>,
    /// What an accept would be refused for, before its check runs.
    pub blockers: Vec<Message>,
    /// Where it stands with the queue. Null unless it is queued, or was refused at its present head.
    pub queue: Option<QueueState>,
    /// Why the queue did not land it. Empty unless `queue` is `refused`.
    pub queue_blockers: Vec<Message>,
    /// Warnings, which never refuse an accept.
    pub notices: Vec<Message>,
    /// Other messages, such as warnings about `lazy.toml`.
    pub notes: Vec<String>,
    /// What lazy itself found: the list under "Look here first".
    pub findings: Vec<FindingView>,
    /// The latest report.
    pub report: Option<Report>,
    /// The agent's last message, if its last turn filed no report.
    pub final_message: Option<String>,
    /// The report's screenshots.
    pub screenshots: Vec<Screenshot>,
    /// The names of the screenshots that are older than the last commit.
    pub outdated_screenshots: Vec<String>,
    /// The protected files that it changes.
    pub protected: Vec<ProtectedFile>,
    /// The credentials that its commits add.
    pub secrets: Vec<Secret>,
    /// The groups of files that `lazy.toml` asks every task to keep up to date.
    pub maintained: Vec<MaintainedGroup>,
    /// Protected files that were changed during the task and then changed back.
    pub reverted: Vec<RepoPath>,
    /// The open tasks with the same target that it will conflict with.
    pub conflicts_with: Vec<TaskConflict>,
    /// How far its target is behind its upstream branch, as last fetched. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<Behind>,
    /// The accepted task that it undoes, if `lazy revert` made it.
    pub reverts: Option<TaskCode>,
    /// The tasks that `lazy revert` made to undo it, oldest first.
    pub reverted_by: Vec<RevertTask>,
    /// The last run of the accept check.
    pub check: Option<Check>,
    /// Its reviews by an agent and the answers to its questions, oldest first.
    pub consultations: Vec<Consultation>,
    /// The time, tokens and cost of its turns, reviews and questions.
    pub spending: Spending,
    /// Its pull request, as of the last publish or pull.
    pub pull_request: Option<super::pull_request::PullRequest>,
    /// The size of its change.
    pub size: Tally,
    /// Its agent's turns, oldest first.
    pub turns: Vec<Turn>,
}

/// An image in a report.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Screenshot {
    /// The artifact's name.
    pub artifact: String,
    /// Its caption.
    pub caption: Option<String>,
}

/// A change that needs a person's approval.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProtectedFile {
    /// The file.
    pub path: RepoPath,
    /// Whether the change is approved as it is now.
    pub approved: bool,
    /// The agent's reason for the change. It approves nothing.
    pub reason: Option<String>,
}

/// A credential that a task adds. Its value is never printed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Secret {
    /// The commit that adds it.
    pub commit: Option<ObjectId>,
    /// The file.
    pub path: RepoPath,
    /// The line.
    pub line: u32,
    /// What it is, such as "a GitHub token".
    pub kind: String,
    /// Whether a person has approved it as test data.
    pub approved: bool,
}

/// Files that a task is expected to keep up to date.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MaintainedGroup {
    /// The group's title in `lazy.toml`.
    pub title: String,
    /// Whether the task changes any of them.
    pub touched: bool,
    /// The agent's reason for changing none.
    pub reason: Option<String>,
}

pub fn show(review: &Review, links: &JumpLinks) -> Show {
    let (outline, shown) = (&review.outline, &review.outline.task);
    let reports = ReportHistory::of(shown);
    let protected = review.protected.iter().map(|file| ProtectedFile {
        path: file.path().clone(),
        approved: file.approved_by.is_some(),
        reason: file.reason.clone(),
    });
    let secrets = review.secrets.iter().flat_map(|file| &file.secrets);
    let secrets = secrets.map(|secret| Secret {
        commit: secret.commit.clone(),
        path: secret.path.clone(),
        line: secret.line,
        kind: secret.kind.clone(),
        approved: shown.approved_secrets.contains_key(&secret.digest),
    });
    let maintained = review.maintained.iter().map(|group| MaintainedGroup {
        title: group.title.clone(),
        touched: group.touched,
        reason: group.reason.clone(),
    });
    let screenshots = shown.screenshots.iter().map(|image| Screenshot {
        artifact: image.artifact.clone(),
        caption: image.caption.clone(),
    });
    let outdated_screenshots = (shown.screenshots.iter())
        .filter(|image| outline.outdates(image.version.as_ref()))
        .map(|image| image.artifact.clone());
    let worktree = review.worktree_status.as_ref().map(|status| &status.path);
    let refusal = outline.queue_refusal();
    // The advice is for whoever queued the task, and an agent may be reading.
    let queue_blockers = refusal
        .iter()
        .flat_map(|it| it.blockers())
        .map(|it| Message {
            code: it.code().to_owned().into(),
            message: it.cause().into(),
        });
    Show {
        queue: QueueState::of(outline.in_queue(), refusal.is_some()),
        queue_blockers: queue_blockers.collect(),
        task: task(shown),
        prompt: shown.brief.prompt.clone(),
        head: outline.head().cloned(),
        base: outline.range.as_ref().map(|range| range.base.clone()),
        commit: shown.landed().map(|landed| landed.commit.clone()),
        worktree: worktree
            .or(shown.worktree.as_ref())
            .map(ToString::to_string),
        uncommitted: uncommitted(review),
        comments: review.comments.iter().map(comment).collect(),
        raised: raised_items(shown),
        blockers: Message::blockers(review.verdict.blockers()),
        notices: Message::notices(review.verdict.notices()),
        notes: review.notes.clone(),
        findings: review.findings(),
        report: reports.report.map(|latest| report(latest, outline, links)),
        final_message: reports.final_message,
        screenshots: screenshots.collect(),
        outdated_screenshots: outdated_screenshots.collect(),
        protected: protected.collect(),
        secrets: secrets.collect(),
        maintained: maintained.collect(),
        reverted: review.reverted().to_vec(),
        check: (review.check.as_ref()).map(|record| check(record, review.check_is_current)),
        conflicts_with: review.conflicts_with.clone(),
        behind: review.behind.clone(),
        reverts: shown.reverts.clone(),
        reverted_by: review.reverted_by.clone(),
        consultations: shown.consultations.iter().map(consultation).collect(),
        spending: spending(shown.spending()),
        pull_request: (shown.pull_request.as_ref()).map(super::pull_request::pull_request),
        size: review.reading.total(),
        turns: shown.turns.iter().map(turn).collect(),
    }
}
