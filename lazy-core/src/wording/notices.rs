//! The text of each notice.

use super::context::Context;
use super::{MAX_LISTED, blockers, commit_list};
use crate::accept::NoticeKind;
use crate::base::text::{bullets, count, list};

pub(super) fn text(cx: &Context, kind: &NoticeKind) -> String {
    let Context { task, target, .. } = cx;
    match kind {
        NoticeKind::CheckOverridden(run) => format!(
            "The accept check of task {task} {}, and --allow-broken lets it through.\n\n{}",
            run.outcome(),
            run.transcript()
        ),
        NoticeKind::PreAcceptSkipped => "--skip-pre-accept skips the pre_accept commands.".into(),
        NoticeKind::HooksSkipped => {
            "--no-verify skips the git hooks that could refuse this merge.".into()
        }
        NoticeKind::UnfinishedAllowed(turn) => format!(
            "{}, and --allow-unfinished lets its work land.",
            blockers::unfinished(cx, *turn)
        ),
        NoticeKind::UncommittedLeft(worktree) => {
            format!("Uncommitted work does not land. It stays in {worktree}.")
        }
        NoticeKind::CheckSkipped => "No accept check is set, so nothing shows that this task builds. \
             Set accept_check under [automation] in lazy.toml."
            .into(),
        NoticeKind::RevertedProtected(paths) => format!(
            "{} {} reverted during this task:\n{}\n\n\
             Those changes are NOT in the diff you are reviewing — the tree being merged is\n\
             not the tree the agent last built against.",
            count(paths.len(), "protected file"),
            if paths.len() == 1 { "was" } else { "were" },
            bullets(paths, MAX_LISTED)
        ),
        NoticeKind::CheckInputsChanged(paths) => format!(
            "This task changes files that decide what the accept check runs:\n{}\n\n\
             Read them before you trust a pass.",
            bullets(paths, MAX_LISTED)
        ),
        NoticeKind::UnseenChanges(paths) => format!(
            "You have not seen the latest changes to:\n{}",
            bullets(paths, MAX_LISTED)
        ),
        NoticeKind::AnswerUndelivered(items) => format!(
            "The agent of task {task} has not received the answer to {}, so its work does not take that into account.",
            list(items, MAX_LISTED)
        ),
        NoticeKind::HistoryOnlyFiles(paths) => format!(
            "These files are in the task's commits but not in its diff. A merge commit keeps them in history:\n{}\n\n{}",
            bullets(paths, MAX_LISTED),
            cx.by_audience(
                "Accept with --style squash to leave them out.",
                "A squash leaves them out.",
                "A squash leaves them out. Set merge_style in lazy.toml, or use --style squash at a terminal.",
            )
        ),
        NoticeKind::UpstreamCommits(commits) => {
            format!(
                "`{target}` is behind its remote branch, from which this task has {}. They land with the task, and are not in its diff:\n{}",
                count(commits.len(), "upstream commit"),
                commit_list(commits)
            )
        }
        NoticeKind::BaseMoved(commit) => format!(
            "`{target}` moved on the forge between the check and the merge. Task {task} has landed as {}, a merge that lazy has not checked.",
            commit.short()
        ),
        NoticeKind::PatternMatchesNothing(patterns) => format!(
            "These protected patterns in lazy.toml match no file in `{target}`:\n{}",
            bullets(patterns, MAX_LISTED)
        ),
    }
}
