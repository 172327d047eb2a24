//! The text of a refusal to land on a remote.

use super::MAX_LISTED;
use super::blockers::Text;
use super::context::Context;
use crate::accept::{ForgeRefusal, PushRefusal};
use crate::base::text::{bullets, count, shell_quote, shorten, visible, visible_line};
use crate::diff::ObjectId;
use crate::task::{Commit, Job};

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
        PushRefusal::SecretInMessage(kind, Some(commit)) => (
            format!("Pushing task {task} would publish {kind}, in the message of commit {}.", commit.short()),
            "Reword that commit, or accept the task as a squash. Revoke the credential if it has been shared.".into(),
        ),
        PushRefusal::SecretInMessage(kind, None) => (
            format!("The commit message for task {task} would publish {kind}. That message has the goal and the report's summary."),
            "Accept with another text, as with --subject and --message. Revoke the credential if it has been shared.".into(),
        ),
        PushRefusal::TokenInFile(path, commit) => (
            format!(
                "Pushing task {task} would publish your token for the forge, in {path}{}.",
                commit.as_ref().map_or(String::new(), |it| format!(" of commit {}", it.short()))
            ),
            "Remove it from every commit that would be pushed. Revoke the token if it has been shared.".into(),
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

/// `: ` and a list of the jobs with their links, or only a full stop.
fn job_list(jobs: &[Job]) -> String {
    let line = |job: &Job| {
        let line = format!("{} {}", job.name, job.url.as_deref().unwrap_or_default());
        visible_line(line.trim_end()).into_owned()
    };
    match jobs {
        [] => ".".into(),
        _ => format!(":\n{}", bullets(jobs.iter().map(line), MAX_LISTED)),
    }
}

pub(super) fn ci_pending(cx: &Context, number: u64, jobs: &[Job]) -> Text {
    let task = cx.task;
    (
        format!(
            "CI has not finished on pull request #{number} of task {task}{}",
            job_list(jobs)
        ),
        cx.terminal_or(
            format!("The queue can wait for it:\n\n  lazy accept --queue {task}"),
            "You can accept it now. The queue waits for CI, and merges it once that has passed.",
        ),
    )
}

pub(super) fn ci_failed(cx: &Context, number: u64, jobs: &[Job]) -> Text {
    let task = cx.task;
    (
        format!("CI has failed on pull request #{number} of task {task}{}", job_list(jobs)),
        cx.terminal_or(
            format!("Run the job again on the forge, or have the agent fix it:\n\n  lazy ci {task} --send"),
            "Run the job again on the forge, or have the agent fix it.",
        ),
    )
}

pub(super) fn head_moved(cx: &Context, number: u64, head: &ObjectId) -> Text {
    let task = cx.task;
    (
        format!(
            "Pull request #{number} is no longer at {}, the head of task {task}.",
            head.short()
        ),
        cx.terminal_or(
            "Get its new commits with `lazy pull`, read them, then accept again.",
            "Pull its new commits, read them, then accept again.",
        ),
    )
}

pub(super) fn forge_refused(cx: &Context, number: u64, why: &ForgeRefusal) -> Text {
    let Context { task, target, .. } = cx;
    let publish = |what: &str| {
        cx.terminal_or(
            format!("{what}:\n\n  lazy publish {task}"),
            &format!("{what}."),
        )
    };
    let (state, advice) = match why {
        ForgeRefusal::NotAPerson => (
            "can be merged only by a person.".into(),
            "Leave the task parked for them to accept.".into(),
        ),
        ForgeRefusal::Draft => (
            "is a draft.".into(),
            "Mark it as ready on the forge, then accept again.".into(),
        ),
        ForgeRefusal::Closed => (
            "is closed.".into(),
            publish("Reopen it on the forge, or publish the task to open another"),
        ),
        ForgeRefusal::Merged => (
            "is merged already.".into(),
            cx.terminal_or(
                format!("`lazy pull` records that. For any later work, `lazy sync {task}` and then `lazy publish {task}` open a new pull request."),
                "A pull records that. For any later work, sync the task and publish it again.",
            ),
        ),
        ForgeRefusal::Unpublished(head) => (
            format!("is at {}, and lacks the task's later commits.", head.short()),
            publish("Publish them, then accept again"),
        ),
        ForgeRefusal::OtherBase(base) => (
            format!("would merge into `{}`, which does not stand for `{target}`.", visible_line(base)),
            publish("Publish the task to change its base, then accept again"),
        ),
        ForgeRefusal::ParentDiffers => (
            format!("is stacked on a pull request that is not at the head of `{target}`."),
            "Publish or pull the parent task, then accept again.".into(),
        ),
        ForgeRefusal::Unpushed(upstream, commits) => (
            format!(
                "also has {} of `{target}` that `{upstream}` lacks, outside the task's diff:\n{}",
                count(commits.len(), "commit"),
                commit_list(commits)
            ),
            format!("Land them on `{upstream}` first, or rebase the task onto it."),
        ),
        ForgeRefusal::Rejected(words) => (
            format!("was not merged. The forge said:\n\n  {}", visible_line(words)),
            "Fix that on the forge, then accept again.".into(),
        ),
    };
    (
        format!("Pull request #{number} of task {task} {state}"),
        advice,
    )
}
