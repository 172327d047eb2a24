//! Suggesting a change to lines, and committing a suggestion to the task's branch.

use super::Reviews;
use super::thread::find;
use crate::accept::HookFailure;
use crate::base::{Coded, Explanation, Remedy, RepoPath, Result, TaskCode, text};
use crate::config::MergeStyle;
use crate::diff::{self, Blob, Mode, ObjectId, Side};
use crate::ports::NewCommit;
use crate::report::markdown::Suggestion;
use crate::services::{BranchMove, LineRange, PendingMerge, Progress, TaskEvents, Watch};
use crate::task::{Action, Actor, Event, Message, MessageId, ThreadEvent, optional_text};
use crate::view::{Outline, TaskDetails};

/// Nothing was suggested or committed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum SuggestionError {
    #[error("A change can be suggested only to lines of the new side. Write a plain comment here.")]
    OldSide,
    #[error(
        "{0} suggests no change. A suggestion is a ```suggestion block, in a comment on lines of the new side."
    )]
    NoSuggestion(MessageId),
    #[error("The suggestion in {0} is already committed, as {commit}.", commit = .1.short())]
    Applied(MessageId, ObjectId),
    #[error(
        "The lines of {0} have changed since it was written, so nothing was committed. Suggest the change again, or send the comment to the agent."
    )]
    Outdated(MessageId),
    #[error("The suggestion in {0} is the same as the lines that it is on. Edit it first.")]
    NoChange(MessageId),
    #[error(
        "lazy cannot edit these lines of {0}: it is not a plain file, or not in UTF-8 or UTF-16. Describe the change in a comment for the agent."
    )]
    NotText(RepoPath),
    #[error(
        "A hook refused the commit, and nothing was changed. {2}\n\nEdit the suggestion, or send it to the agent. To give another commit message:\n\n  lazy comments {0} --apply {1} --message TEXT"
    )]
    HookRefused(TaskCode, MessageId, Box<HookFailure>),
    #[error("{0}\n\n{1}")]
    Busy(String, &'static str),
}

impl Coded for SuggestionError {
    fn code(&self) -> &'static str {
        match self {
            Self::OldSide | Self::NotText(_) => "no-such-lines",
            Self::NoSuggestion(_) | Self::Applied(..) | Self::NoChange(_) => "no-suggestion",
            Self::Outdated(_) => "suggestion-outdated",
            Self::HookRefused(..) => "hook-refused",
            Self::Busy(..) => "dirty-worktree",
        }
    }

    fn explain(&self) -> Option<Explanation> {
        Some(match self {
            Self::HookRefused(task, _, failure) => Explanation::new(format!("A hook refused the commit, and nothing was changed. {failure}"))
                .advising("Edit the suggestion, apply it with another commit message, or send it to the agent.")
                .with_run(&failure.run)
                .offering(Remedy::TellAgent, task),
            _ => return None,
        })
    }
}

impl Reviews {
    /// Like [`add_comment`](Self::add_comment), for a comment that suggests `text` in place of `lines`
    /// of the new side. An empty `text` suggests deleting them, and `body` may be empty.
    pub fn suggest_change(
        &self,
        actor: &Actor,
        details: &TaskDetails,
        body: &str,
        lines: &LineRange,
        text: &str,
    ) -> Result<String> {
        self.suggest(actor, &details.review.outline, body, lines, text)
    }

    /// Commits the change that a comment or a reply suggests to the task's branch, resolves its thread,
    /// and returns the commit. Only a person can, and not during a turn.
    ///
    /// Git's commit hooks run. Without a `commit_message`, the commit names the file and the comment.
    pub fn apply_suggestion(
        &self,
        actor: &Actor,
        code: &TaskCode,
        id: &str,
        commit_message: Option<&str>,
        watch: &Watch,
    ) -> Result<String> {
        let given = optional_text("commit message", commit_message)?;
        self.access.task_for(actor, Action::Decide, code)?;
        let _lock = self.access.lock_task(code, watch)?;
        let outline = self.outline(code)?;
        let task = &outline.task;
        task.require_open()?;
        task.require_idle(actor)?;
        let (message, branch) = (find(task, id)?, task.require_branch()?);
        let head = self.branches.require_tip(branch)?;
        let (path, tree) = self.tree_with_suggestion(&outline, &head, &message)?;
        let by = self.access.who(actor)?;
        let mut pending = PendingMerge {
            branch: branch.clone(),
            tip: head.clone(),
            merged: head.clone(),
            tree,
            style: MergeStyle::Squash,
            message: given.map_or_else(
                || describe(&path, &message),
                |given| format!("{}\n", text::visible(&given)),
            ),
        };
        let hooks = self.git_hooks.if_any(task, watch)?;
        let warn = |text: &String| watch.tell(Progress::Warning(text));
        if let Some(hooks) = &hooks {
            let ran = hooks.before_merge(pending.clone(), true)?;
            ran.warnings.iter().for_each(warn);
            let refused = |failure| SuggestionError::HookRefused(code.clone(), message.id, failure);
            pending.message = ran.verified.map_err(refused)?;
        }
        let commit = self.git.commit(NewCommit {
            tree: &pending.tree,
            parents: &pending.parents(),
            message: &pending.message,
            published: true,
        })?;
        self.git.keep(code, &[&head, &commit])?;

        let applied = ThreadEvent::Applied {
            message: message.id,
            commit: commit.clone(),
        };
        let heads = [&head, &commit].map(|it| Event::HeadSeen(it.clone()));
        let events = TaskEvents {
            task: code.clone(),
            by,
            events: heads.into_iter().chain([Event::Thread(applied)]).collect(),
        };
        let to = BranchMove {
            branch,
            old: &head,
            new: &commit,
            verify: None,
            hooks: hooks.is_some(),
        };
        let advanced = (self.lander).advance(&self.lander.lock(watch)?, to, vec![events])?;
        if let Some((cause, remedy)) = advanced.refusal(branch) {
            return Err(SuggestionError::Busy(cause, remedy).into());
        }
        if let Some(hooks) = hooks {
            hooks.after_commit(task)?.iter().for_each(warn);
        }
        Ok(commit.to_string())
    }

    /// The file that `message` changes, and the tree of `head` with that change.
    fn tree_with_suggestion(
        &self,
        outline: &Outline,
        head: &ObjectId,
        message: &Message<'_>,
    ) -> Result<(RepoPath, ObjectId)> {
        let id = message.id;
        let suggestion = (message.suggestion()).ok_or(SuggestionError::NoSuggestion(id))?;
        if let Some(commit) = &message.revisions.applied {
            return Err(SuggestionError::Applied(id, commit.clone()).into());
        }
        let comments = self.changes.place_comments(outline)?;
        let placed = comments.iter().find(|it| it.comment.id == id.comment);
        let outdated = || SuggestionError::Outdated(id);
        let place = placed.and_then(|it| it.unchanged_spot().zip(it.comment.anchor.as_ref()));
        let (spot, anchor) = place.ok_or_else(outdated)?;
        let path = spot.path.clone();

        // The diff may show a merge, whose line numbers are not those of the branch's own file.
        let own = self.git.lookup(head, std::slice::from_ref(&path))?.pop();
        let own = own.flatten().ok_or_else(outdated)?;
        let (then, old) = (self.git.blob(&anchor.blob.id)?, self.git.blob(&own.id)?);
        let lines = diff::follow(&then, &old, anchor.start..=anchor.end)
            .filter(|now| now.end() - now.start() == anchor.end - anchor.start)
            .ok_or_else(outdated)?;
        let new = diff::replace_lines(&old, &lines, &suggestion.text)
            .filter(|_| matches!(own.mode, Mode::File | Mode::Executable))
            .ok_or_else(|| SuggestionError::NotText(path.clone()))?;
        if new == old {
            return Err(SuggestionError::NoChange(id).into());
        }
        let id = self.git.write_blobs(&[&new])?.remove(0);
        let edit = (path.clone(), Some(Blob { id, ..own }));
        Ok((path, self.git.edit_tree(head, &[edit])?))
    }
}

#[doc(hidden)]
impl Reviews {
    /// [`Self::suggest_change`], on the version in `outline`.
    pub fn suggest(
        &self,
        actor: &Actor,
        outline: &Outline,
        body: &str,
        lines: &LineRange,
        text: &str,
    ) -> Result<String> {
        if self.changes.anchor(outline, lines)?.side == Side::Old {
            return Err(SuggestionError::OldSide.into());
        }
        let body = format!("{}\n\n{}", body.trim_end(), Suggestion::block(text));
        Ok(self
            .comment(actor, outline, &body, Some(lines))?
            .to_string())
    }

    /// The present text of `lines`, for a person to edit into a suggestion.
    pub fn lines_to_edit(&self, outline: &Outline, lines: &LineRange) -> Result<String> {
        let anchor = self.changes.anchor(outline, lines)?;
        if anchor.side == Side::Old {
            return Err(SuggestionError::OldSide.into());
        }
        let text = diff::plain_lines(
            &self.git.blob(&anchor.blob.id)?,
            &(anchor.start..=anchor.end),
        );
        Ok(text.ok_or(SuggestionError::NotText(anchor.path))?)
    }
}

fn describe(path: &RepoPath, message: &Message<'_>) -> String {
    let (by, id) = (message.by.to_string(), message.id);
    let by = text::visible_line(&by);
    format!("Apply a suggestion to {path}\n\nSuggested by {by}, in comment {id}.\n")
}
