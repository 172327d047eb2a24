//! The text of a refusal to land on a remote.

use super::MAX_LISTED;
use super::blockers::Text;
use super::context::Context;
use crate::accept::PushRefusal;
use crate::base::text::{bullets, count, shell_quote, shorten, visible, visible_line};
use crate::task::Commit;

/// Each commit's id and subject, as a list.
pub fn commit_list(commits: &[Commit]) -> String {
    let line = |commit: &Commit| {
        let subject = shorten(&commit.subject, 80);
        format!("{} {}", commit.id.short(), visible_line(&subject))
    };
    bullets(commits.iter().map(line), MAX_LISTED)
}

pub(super) fn push_refused(cx: &Context, why: &PushRefusal) -> Text {
    let Context { task, target, .. } = cx;
    let branch = shell_quote(target.as_str());
    match why {
        PushRefusal::NotAPerson => (
            format!("Accepting task {task} would push `{target}`, and an agent cannot push."),
            "Leave it parked for a person to accept.".into(),
        ),
        PushRefusal::NoUpstream => (
            format!("`{target}` has no branch on a remote to push task {task} to."),
            format!("Create one with `git push --set-upstream REMOTE {branch}`, then accept again."),
        ),
        PushRefusal::OtherBranch(upstream) => (
            format!("`{target}` tracks `{upstream}`, which stands for another local branch, so task {task} was not pushed there."),
            format!(
                "Give it a branch of its own with `git push --set-upstream {} {branch}`, then accept again.",
                shell_quote(&upstream.remote)
            ),
        ),
        PushRefusal::Diverged(upstream) => (
            format!("`{target}` has diverged from `{upstream}`, and lazy never forces a push."),
            format!("Rebase or merge `{target}` with git, then accept again."),
        ),
        PushRefusal::Unpushed(upstream, commits) => (
            format!(
                "Pushing task {task} would also publish {} of `{target}` that `{upstream}` lacks:\n{}",
                count(commits.len(), "commit"),
                commit_list(commits)
            ),
            format!("Push `{target}` with git first, or accept on a terminal, where lazy asks."),
        ),
        PushRefusal::Rejected(upstream, words) => (
            format!(
                "The push of task {task} to `{upstream}` was refused, and nothing has landed:\n\n{}",
                visible(words)
            ),
            cx.terminal_or(
                format!("Fix that, then accept again. If the branch is protected, open a pull request:\n\n  lazy publish {task}"),
                "Fix that, then accept again. If the branch is protected, publish the task as a pull request.",
            ),
        ),
    }
}
