//! GitHub, and GitHub Enterprise.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use lazy_core::MergeStyle;
use lazy_core::internal::adapter::{
    CiState, DescribedPull, Forge, ForgeComment, Job, MergeReply, NewPull, Output, PortResult,
    PullEdit, PullMerge, PullRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::address::encode;
use super::client::Client;
use super::replies::{self, Comment, PAUSES, Pull, if_readable, one_line};

/// With the names that each branch requires, once they have been read.
pub struct GitHub(Client, Mutex<HashMap<String, Vec<String>>>);

#[derive(Deserialize)]
struct Statuses {
    statuses: Vec<Status>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    target_url: Option<String>,
}

#[derive(Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    status: String,
    conclusion: Option<String>,
    html_url: Option<String>,
    #[serde(default)]
    app: Value,
}

impl GitHub {
    pub fn new(client: Client) -> Self {
        Self(client, Mutex::default())
    }

    fn required(&self, branch: &str) -> PortResult<Vec<String>> {
        let mut known = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(branch) {
            known.insert(branch.into(), self.read_required(branch)?);
        }
        Ok(known[branch].clone())
    }

    /// The names that the branch's protection and its rulesets require.
    fn read_required(&self, branch: &str) -> PortResult<Vec<String>> {
        let (client, branch) = (&self.0, encode(branch));
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let protected = if_readable(client.get::<Value>(&format!("branches/{branch}")))?;
        let checks = &protected.unwrap_or_default()["protection"]["required_status_checks"];
        let mut names = match checks["enforcement_level"].as_str() {
            Some("off") => Vec::new(),
            _ => items(&checks["contexts"]),
        };
        let rules = if_readable(client.all::<Value>(&format!("rules/branches/{branch}")))?;
        for rule in rules.unwrap_or_default() {
            let checks = items(&rule["parameters"]["required_status_checks"]);
            names.extend(checks.iter().map(|check| check["context"].clone()));
        }
        Ok(Vec::from_iter(
            names.iter().filter_map(Value::as_str).map(String::from),
        ))
    }
}

impl Forge for GitHub {
    fn number_in(&self, url: &str) -> Option<u64> {
        self.0.address.number_in(url, "pull")
    }

    fn has_token(&self, bytes: &[u8]) -> bool {
        self.0.has_token(bytes)
    }

    fn head_ref(&self, number: u64) -> String {
        format!("refs/pull/{number}/head")
    }

    fn pull_request(&self, number: u64) -> PortResult<DescribedPull> {
        (self.0.get::<Pull>(&format!("pulls/{number}"))?).described(&self.0, &[])
    }

    fn find(&self, branch: &str) -> PortResult<Option<DescribedPull>> {
        let owner = self.0.address.path.split('/').next().unwrap_or_default();
        let head = encode(&format!("{owner}:{branch}"));
        let pulls = self
            .0
            .all::<Pull>(&format!("pulls?state=open&head={head}"))?;
        let found = pulls.into_iter().find(|pull| pull.is_of(branch));
        found.map(|pull| pull.described(&self.0, &[])).transpose()
    }

    fn create(&self, new: NewPull<'_>) -> PortResult<PullRequest> {
        let body = json!({
            "head": new.branch, "base": new.base, "title": new.title, "body": new.body, "draft": new.draft,
        });
        let pull: Pull = self.0.write(Method::POST, "pulls", &body)?;
        Ok(pull.described(&self.0, &[])?.pull)
    }

    fn update(&self, pull: &PullRequest, edit: PullEdit<'_>) -> PortResult<PullRequest> {
        let body = replies::edit_body(edit, ["base", "title", "body"], "");
        let pull: Pull = (self.0).write(Method::PATCH, &format!("pulls/{}", pull.number), &body)?;
        Ok(pull.described(&self.0, &[])?.pull)
    }

    fn jobs(&self, pull: &PullRequest) -> PortResult<Vec<Job>> {
        let (client, head) = (&self.0, &pull.head);
        let statuses = client.list(&format!("commits/{head}/status"), |it: Statuses| {
            it.statuses
        })?;
        let statuses = statuses.into_iter().map(|status| Job {
            name: one_line(&status.context),
            state: match status.state.as_str() {
                "success" => CiState::Passed,
                "pending" => CiState::Pending,
                _ => CiState::Failed,
            },
            url: client.address.link(status.target_url),
            log_id: None,
        });
        let runs = client.list(&format!("commits/{head}/check-runs"), |it: CheckRuns| {
            it.check_runs
        })?;
        let runs = runs.into_iter().map(|run| Job {
            name: one_line(&run.name),
            state: match (run.status.as_str(), run.conclusion.as_deref()) {
                ("completed", Some("success" | "neutral" | "skipped")) => CiState::Passed,
                // Such a run waits for a person, as the first workflow of a fork does.
                ("completed", Some("action_required")) => CiState::Pending,
                ("completed", _) => CiState::Failed,
                _ => CiState::Pending,
            },
            url: client.address.link(run.html_url),
            // A job of GitHub Actions has the id of its check run.
            log_id: (run.app["slug"] == "github-actions").then_some(run.id),
        });
        let (jobs, required) = (statuses.chain(runs).collect(), self.required(&pull.base)?);
        Ok(replies::with_required(jobs, required, |job, name| {
            job == name
        }))
    }

    fn log_tail(&self, log_id: u64) -> PortResult<Option<Output>> {
        self.0.tail(&format!("actions/jobs/{log_id}/logs"))
    }

    fn comments(&self, number: u64) -> PortResult<Vec<ForgeComment>> {
        let mut dated = Vec::new();
        for (kind, path) in [
            ("comment", format!("issues/{number}/comments")),
            ("review", format!("pulls/{number}/reviews")),
            ("line", format!("pulls/{number}/comments")),
        ] {
            let all = self.0.all::<Comment>(&path)?.into_iter();
            dated.extend(all.filter(|it| !it.is_unsent()).map(|mut comment| {
                if comment.original_line.is_some() {
                    comment.line = comment.original_line;
                    comment.commit_id = comment.original_commit_id.take();
                }
                comment
                    .commit_id
                    .take_if(|_| comment.side.as_deref() == Some("LEFT"));
                comment.dated(kind)
            }));
        }
        Ok(replies::in_order(dated))
    }

    fn merge(&self, number: u64, merge: PullMerge<'_>) -> PortResult<MergeReply> {
        for pause in PAUSES {
            let pull: Value = self.0.get(&format!("pulls/{number}"))?;
            if pull["state"] != "open" || !pull["mergeable"].is_null() {
                break;
            }
            std::thread::sleep(pause);
        }
        let (title, message) = replies::split_message(merge.message);
        let body = json!({
            "sha": merge.head.as_str(),
            "merge_method": if merge.style == MergeStyle::Squash { "squash" } else { "merge" },
            "commit_title": title,
            "commit_message": message,
        });
        let reply = (self.0).send(Method::PUT, &format!("pulls/{number}/merge"), Some(&body))?;
        match reply.status {
            200 => Ok(MergeReply::Merged),
            409 => Ok(MergeReply::HeadMoved),
            403..=405 | 422 => Ok(MergeReply::Refused(reply.words())),
            _ => Err(self.0.failure(&reply)),
        }
    }
}
