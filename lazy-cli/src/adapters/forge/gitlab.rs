//! GitLab, whose pull requests are called merge requests.

use lazy_core::MergeStyle;
use lazy_core::internal::adapter::{
    CiState, DescribedPull, Forge, ForgeComment, Job, MergeReply, NewPull, ObjectId, Output,
    PortResult, PullEdit, PullMerge, PullRequest, PullState,
};
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use super::address::encode;
use super::client::Client;
use super::replies::{self, PAUSES, User, if_readable, name_of, one_line};

/// A draft is a merge request whose title starts with one of these.
const DRAFT_PREFIXES: &[&str] = &["Draft:", "[Draft]", "(Draft)"];

pub struct GitLab(pub Client);

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    web_url: Option<String>,
    state: String,
    title: String,
    description: Option<String>,
    author: Option<User>,
    /// Null for a moment after the merge request is created.
    sha: Option<String>,
    source_branch: String,
    target_branch: String,
    source_project_id: Option<u64>,
    target_project_id: u64,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
    head_pipeline: Option<Pipeline>,
    detailed_merge_status: Option<String>,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    sha: String,
    status: String,
    web_url: Option<String>,
}

#[derive(Deserialize)]
struct PipelineJob {
    id: u64,
    name: String,
    status: String,
    #[serde(default)]
    allow_failure: bool,
    web_url: Option<String>,
}

#[derive(Deserialize)]
struct Commit {
    parent_ids: Vec<String>,
}

#[derive(Deserialize)]
struct Discussion {
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: Option<User>,
    created_at: String,
    #[serde(default)]
    system: bool,
    position: Option<Position>,
}

#[derive(Default, Deserialize)]
struct Position {
    head_sha: Option<String>,
    new_path: Option<String>,
    new_line: Option<u32>,
    old_line: Option<u32>,
}

fn title_prefix(is_draft: bool) -> &'static str {
    if is_draft { "Draft: " } else { "" }
}

fn state_of(status: &str) -> CiState {
    match status {
        "success" => CiState::Passed,
        "failed" | "canceled" | "canceling" => CiState::Failed,
        "skipped" => CiState::None,
        _ => CiState::Pending,
    }
}

impl MergeRequest {
    fn is_from_fork(&self) -> bool {
        self.source_project_id != Some(self.target_project_id)
    }
}

impl GitLab {
    fn get(&self, number: u64) -> PortResult<MergeRequest> {
        self.0.get(&format!("merge_requests/{number}"))
    }

    /// Reads `request` again, for a few seconds, while it `is_unready`.
    fn once_ready(
        &self,
        mut request: MergeRequest,
        is_unready: impl Fn(&MergeRequest) -> bool,
    ) -> PortResult<MergeRequest> {
        for pause in PAUSES {
            if !is_unready(&request) {
                break;
            }
            std::thread::sleep(pause);
            request = self.get(request.iid)?;
        }
        Ok(request)
    }

    fn described(&self, request: MergeRequest) -> PortResult<DescribedPull> {
        let (client, request) = (&self.0, self.once_ready(request, |it| it.sha.is_none())?);
        let draft_title = replies::without_prefix(&request.title, DRAFT_PREFIXES);
        let state = match request.state.as_str() {
            "merged" => PullState::Merged,
            "closed" => PullState::Closed,
            _ if draft_title.is_some() => PullState::Draft,
            _ => PullState::Open,
        };
        // A fast-forward makes no merge commit.
        let landed = [
            &request.merge_commit_sha,
            &request.squash_commit_sha,
            &request.sha,
        ];
        let landed = landed
            .into_iter()
            .flatten()
            .find_map(|id| ObjectId::parse(id));
        Ok(DescribedPull {
            title: draft_title.unwrap_or(&request.title).into(),
            pull: PullRequest {
                remote: client.address.remote.clone(),
                number: request.iid,
                state,
                from_fork: request.is_from_fork(),
                merge_commit: landed.filter(|_| state == PullState::Merged),
                head: replies::commit_id(client, request.sha.as_deref().unwrap_or_default())?,
                url: (client.address.link(request.web_url))
                    .ok_or_else(|| client.unexpected("a merge request has no address"))?,
                branch: request.source_branch,
                base: request.target_branch,
                author: name_of(request.author),
            },
            body: request.description.unwrap_or_default(),
        })
    }

    /// Whether the pipeline ran on `head`, or on its merge with the target.
    fn ran_on(&self, pipeline: &Pipeline, head: &ObjectId) -> PortResult<bool> {
        if pipeline.sha == head.as_str() {
            return Ok(true);
        }
        let path = format!("repository/commits/{}", encode(&pipeline.sha));
        let parents = if_readable(self.0.get::<Commit>(&path))?.map(|it| it.parent_ids);
        Ok(matches!(parents.as_deref(), Some([_, merged]) if merged == head.as_str()))
    }
}

impl Forge for GitLab {
    fn number_in(&self, url: &str) -> Option<u64> {
        self.0.address.number_in(url, "-/merge_requests")
    }

    fn has_token(&self, bytes: &[u8]) -> bool {
        self.0.has_token(bytes)
    }

    fn head_ref(&self, number: u64) -> String {
        format!("refs/merge-requests/{number}/head")
    }

    fn pull_request(&self, number: u64) -> PortResult<DescribedPull> {
        self.described(self.get(number)?)
    }

    fn find(&self, branch: &str) -> PortResult<Option<DescribedPull>> {
        let path = format!(
            "merge_requests?state=opened&source_branch={}",
            encode(branch)
        );
        let mut requests = self.0.all::<MergeRequest>(&path)?.into_iter();
        let found = requests.find(|it| it.source_branch == branch && !it.is_from_fork());
        found.map(|request| self.described(request)).transpose()
    }

    fn create(&self, new: NewPull<'_>) -> PortResult<PullRequest> {
        let title = format!("{}{}", title_prefix(new.draft), new.title);
        let body = json!({
            "source_branch": new.branch, "target_branch": new.base, "title": title, "description": new.body,
        });
        let request = self.0.write(Method::POST, "merge_requests", &body)?;
        Ok(self.described(request)?.pull)
    }

    fn update(&self, pull: &PullRequest, edit: PullEdit<'_>) -> PortResult<PullRequest> {
        let prefix = title_prefix(pull.state == PullState::Draft);
        let body = replies::edit_body(edit, ["target_branch", "title", "description"], prefix);
        let path = format!("merge_requests/{}", pull.number);
        Ok(self
            .described(self.0.write(Method::PUT, &path, &body)?)?
            .pull)
    }

    fn jobs(&self, pull: &PullRequest) -> PortResult<Vec<Job>> {
        let (client, request) = (&self.0, self.get(pull.number)?);
        let status = request.detailed_merge_status.as_deref();
        let is_required = matches!(status, Some("ci_must_pass" | "ci_still_running"));
        let awaited =
            |is_awaited: bool| Vec::from_iter(is_awaited.then(|| replies::pending("pipeline")));
        let Some(pipeline) = request.head_pipeline else {
            return Ok(awaited(is_required));
        };
        if !self.ran_on(&pipeline, &pull.head)? {
            return Ok(awaited(true));
        }
        let state = state_of(&pipeline.status);
        if state == CiState::None {
            return Ok(awaited(is_required));
        }
        // A fork's pipeline is in the fork, where the token may see nothing.
        let listed = client.all::<PipelineJob>(&format!("pipelines/{}/jobs", pipeline.id));
        let listed = if_readable(listed)?.unwrap_or_default().into_iter();
        let counted = listed.filter(|job| !job.allow_failure || job.status == "success");
        let mut jobs = Vec::from_iter(counted.map(|job| Job {
            name: one_line(&job.name),
            state: state_of(&job.status),
            url: client.address.link(job.web_url),
            log_id: Some(job.id),
        }));
        // The pipeline has the last word: it also covers child pipelines and outside statuses.
        jobs.retain(|job| {
            job.state == CiState::Passed || state != CiState::Passed && job.state != CiState::None
        });
        if jobs.iter().all(|job| job.state != state) {
            jobs.push(Job {
                name: "pipeline".into(),
                state,
                url: client.address.link(pipeline.web_url),
                log_id: None,
            });
        }
        jobs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(jobs)
    }

    fn log_tail(&self, log_id: u64) -> PortResult<Option<Output>> {
        self.0.tail(&format!("jobs/{log_id}/trace"))
    }

    fn comments(&self, number: u64) -> PortResult<Vec<ForgeComment>> {
        let discussions =
            (self.0).all::<Discussion>(&format!("merge_requests/{number}/discussions"))?;
        let notes = discussions.into_iter().flat_map(|it| it.notes);
        let dated = notes.filter(|note| !note.system).map(|note| {
            let position = note.position.unwrap_or_default();
            let comment = ForgeComment {
                key: format!("note-{}", note.id),
                author: name_of(note.author),
                body: note.body,
                commit: (position.head_sha.as_deref().and_then(ObjectId::parse))
                    .filter(|_| position.new_line.is_some()),
                path: position.new_path.as_deref().map(one_line),
                line: position.new_line.or(position.old_line),
            };
            (note.created_at, comment)
        });
        Ok(replies::in_order(dated.collect()))
    }

    fn merge(&self, number: u64, merge: PullMerge<'_>) -> PortResult<MergeReply> {
        let request = self.once_ready(self.get(number)?, |request| {
            let status = request.detailed_merge_status.as_deref();
            matches!(
                status,
                Some("checking" | "unchecked" | "preparing" | "approvals_syncing")
            )
        })?;
        let squash = merge.style == MergeStyle::Squash;
        let message = if squash {
            "squash_commit_message"
        } else {
            "merge_commit_message"
        };
        let body = json!({ "sha": merge.head.as_str(), "squash": squash, message: merge.message });
        let path = format!("merge_requests/{number}/merge");
        let reply = self.0.send(Method::PUT, &path, Some(&body))?;
        match (reply.status, request.detailed_merge_status) {
            (200, _) => Ok(MergeReply::Merged),
            (409, _) => Ok(MergeReply::HeadMoved),
            // The token has just read the merge request, so it is a valid one.
            (401 | 403, _) => Ok(MergeReply::Refused(
                "the token's user may not merge it".into(),
            )),
            (405 | 406 | 422, Some(status)) if status != "mergeable" => {
                let status = one_line(&status).replace('_', " ");
                Ok(MergeReply::Refused(format!("{} ({status})", reply.words())))
            }
            (400 | 405 | 406 | 422, _) => Ok(MergeReply::Refused(reply.words())),
            _ => Err(self.0.failure(&reply)),
        }
    }
}
