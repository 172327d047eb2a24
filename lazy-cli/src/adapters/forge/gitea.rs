//! Gitea, and Forgejo, which has the same API.

use lazy_core::MergeStyle;
use lazy_core::internal::adapter::{
    CiState, DescribedPull, Forge, ForgeComment, Job, MergeReply, NewPull, Output, PortResult,
    PullEdit, PullMerge, PullRequest, PullState,
};
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::address::encode;
use super::client::Client;
use super::replies::{self, Comment, PAUSES, Pull, if_readable, one_line};

/// A draft is a pull request whose title starts with one of these.
const DRAFT_PREFIXES: &[&str] = &["WIP:", "[WIP]"];

pub struct Gitea(pub Client);

#[derive(Deserialize)]
struct Statuses {
    statuses: Option<Vec<Status>>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    status: String,
    target_url: Option<String>,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(default)]
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
}

fn title_prefix(is_draft: bool) -> &'static str {
    if is_draft { "WIP: " } else { "" }
}

/// Whether a job is the one that a branch requires. `*` stands for any text. Gitea itself judges a
/// pattern that has more than that, when it is asked to merge.
fn fulfils(job: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(['*', '?', '[', '{']) else {
        return job == pattern;
    };
    let is_simple = !pattern.contains(['?', '[', '{']);
    let Some(mut left) = job.strip_prefix(start) else {
        return false;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let mut skip_to = |part| left.split_once(part).map(|it| left = it.1).is_some();
    !is_simple || middle.split('*').all(&mut skip_to) && left.ends_with(end)
}

impl Forge for Gitea {
    fn number_in(&self, url: &str) -> Option<u64> {
        self.0.address.number_in(url, "pulls")
    }

    fn has_token(&self, bytes: &[u8]) -> bool {
        self.0.has_token(bytes)
    }

    fn head_ref(&self, number: u64) -> String {
        format!("refs/pull/{number}/head")
    }

    fn pull_request(&self, number: u64) -> PortResult<DescribedPull> {
        (self.0.get::<Pull>(&format!("pulls/{number}"))?).described(&self.0, DRAFT_PREFIXES)
    }

    fn find(&self, branch: &str) -> PortResult<Option<DescribedPull>> {
        let pulls = self.0.all::<Pull>("pulls?state=open")?;
        let found = pulls.into_iter().find(|pull| pull.is_of(branch));
        (found.map(|pull| pull.described(&self.0, DRAFT_PREFIXES))).transpose()
    }

    fn create(&self, new: NewPull<'_>) -> PortResult<PullRequest> {
        let title = format!("{}{}", title_prefix(new.draft), new.title);
        let body =
            json!({ "head": new.branch, "base": new.base, "title": title, "body": new.body });
        // Gitea learns of a new branch a moment after the push.
        for pause in &PAUSES[..4] {
            let path = format!("branches/{}", encode(new.branch));
            if self.0.send(Method::GET, &path, None)?.status != 404 {
                break;
            }
            std::thread::sleep(*pause);
        }
        let pull: Pull = self.0.write(Method::POST, "pulls", &body)?;
        Ok(pull.described(&self.0, DRAFT_PREFIXES)?.pull)
    }

    fn update(&self, pull: &PullRequest, edit: PullEdit<'_>) -> PortResult<PullRequest> {
        let prefix = title_prefix(pull.state == PullState::Draft);
        let body = replies::edit_body(edit, ["base", "title", "body"], prefix);
        let pull: Pull = (self.0).write(Method::PATCH, &format!("pulls/{}", pull.number), &body)?;
        Ok(pull.described(&self.0, DRAFT_PREFIXES)?.pull)
    }

    fn jobs(&self, pull: &PullRequest) -> PortResult<Vec<Job>> {
        let path = format!("commits/{}/status", pull.head);
        let statuses = self
            .0
            .list(&path, |it: Statuses| it.statuses.unwrap_or_default())?;
        let jobs = statuses.into_iter().map(|status| Job {
            name: one_line(&status.context),
            state: match status.status.as_str() {
                "success" | "skipped" => CiState::Passed,
                "pending" => CiState::Pending,
                _ => CiState::Failed,
            },
            url: self.0.address.link(status.target_url),
            log_id: None,
        });
        let branch = self
            .0
            .get::<Branch>(&format!("branches/{}", encode(&pull.base)));
        let required = if_readable(branch)?.filter(|branch| branch.enable_status_check);
        let required = required.and_then(|branch| branch.status_check_contexts);
        Ok(replies::with_required(
            jobs.collect(),
            required.unwrap_or_default(),
            fulfils,
        ))
    }

    /// A status does not name a log.
    fn log_tail(&self, _: u64) -> PortResult<Option<Output>> {
        Ok(None)
    }

    fn comments(&self, number: u64) -> PortResult<Vec<ForgeComment>> {
        let client = &self.0;
        // The lists of comments come whole. Only the reviews have pages.
        let whole = |path: String| client.get::<Option<Vec<Comment>>>(&path);
        let comments = whole(format!("issues/{number}/comments"))?.unwrap_or_default();
        let mut dated = Vec::from_iter(comments.into_iter().map(|it| it.dated("comment")));
        let reviews = client.all::<Comment>(&format!("pulls/{number}/reviews"))?;
        for review in reviews.into_iter().filter(|it| !it.is_unsent()) {
            let lines = match review.comments_count {
                Some(0) => None,
                _ => whole(format!("pulls/{number}/reviews/{}/comments", review.id))?,
            };
            let reviewed = review.commit_id.clone();
            dated.push(review.dated("review"));
            for mut comment in lines.unwrap_or_default() {
                let sides = [comment.position, comment.original_position];
                comment.line = sides.into_iter().flatten().find(|line| *line > 0);
                // The comment's own commit is the one that last changed the line.
                comment.commit_id = reviewed.clone().filter(|_| comment.position > Some(0));
                dated.push(comment.dated("line"));
            }
        }
        Ok(replies::in_order(dated))
    }

    fn merge(&self, number: u64, merge: PullMerge<'_>) -> PortResult<MergeReply> {
        let (title, message) = replies::split_message(merge.message);
        let body = json!({
            "Do": if merge.style == MergeStyle::Squash { "squash" } else { "merge" },
            "head_commit_id": merge.head.as_str(),
            "MergeTitleField": title,
            "MergeMessageField": message,
        });
        let mut pauses = PAUSES.into_iter();
        loop {
            let reply =
                (self.0).send(Method::POST, &format!("pulls/{number}/merge"), Some(&body))?;
            let words = reply.words();
            // This refusal comes while Gitea looks for conflicts, and also once it has found some.
            if reply.status == 405 && words.contains("try again later") {
                match pauses.next() {
                    Some(pause) => std::thread::sleep(pause),
                    None => {
                        let words =
                            "the pull request has conflicts, or Gitea is still looking for them";
                        return Ok(MergeReply::Refused(words.into()));
                    }
                }
                continue;
            }
            return match reply.status {
                200 => Ok(MergeReply::Merged),
                409 if words.contains("head out of date") => Ok(MergeReply::HeadMoved),
                403..=405 | 409 | 422 | 423 => Ok(MergeReply::Refused(words)),
                _ => Err(self.0.failure(&reply)),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::fulfils;

    #[test]
    fn a_required_status_may_be_a_pattern() {
        for pattern in [
            "ci / test (push)",
            "*",
            "ci / *",
            "ci*test*(push)",
            "ci / {test,lint}*",
        ] {
            assert!(fulfils("ci / test (push)", pattern), "{pattern}");
        }
        for pattern in ["ci", "lint*", "*(pull_request)", "ci*lint*"] {
            assert!(!fulfils("ci / test (push)", pattern), "{pattern}");
        }
    }
}
