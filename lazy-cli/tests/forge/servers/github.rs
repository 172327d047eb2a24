//! GitHub's API. Its replies have the fields that matter here, and `openapi` adds the rest.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::http::{Request, Response, decode};
use super::state::{Comment, Job, Pull, Refusal, State};

fn pull_json(state: &State, pull: &Pull) -> Value {
    json!({
        "number": pull.number,
        "html_url": format!("{}/owner/repo/pull/{}", state.origin, pull.number),
        "state": if pull.is_closed { "closed" } else { "open" },
        "draft": pull.is_draft,
        "title": pull.title,
        "body": Some(&pull.body).filter(|it| !it.is_empty()),
        "user": { "login": if pull.from_fork { "stranger" } else { "owner" } },
        "merged_at": pull.merged.as_ref().map(|_| "2026-01-02T00:00:00Z"),
        // Until the merge, this is the commit of a trial merge.
        "merge_commit_sha": pull.merged.as_ref().map_or("f".repeat(40), |it| it.0.clone()),
        "head": { "ref": pull.branch, "sha": pull.head, "repo": { "id": if pull.from_fork { 2 } else { 1 } } },
        "base": { "ref": pull.base, "sha": state.tip(&pull.base), "repo": { "id": 1 } },
    })
}

fn whole_pull(status: u16, state: &State, pull: &Pull) -> Response {
    let mut json = pull_json(state, pull);
    (json["merged"], json["mergeable"]) = (pull.merged.is_some().into(), true.into());
    Response::json(status, json)
}

fn comment_json(comment: &Comment) -> Value {
    let mut json = json!({
        "id": comment.id,
        "body": comment.text,
        "user": { "login": "stranger" },
        "created_at": format!("2026-01-01T00:00:{:02}Z", comment.id),
    });
    if let Some((commit, path, line)) = &comment.place {
        (json["path"], json["side"]) = (json!(path), json!("RIGHT"));
        (json["original_commit_id"], json["original_line"]) = (json!(commit), json!(line));
    }
    json
}

/// A job whose name starts with this is a commit status. Any other is a check run.
const STATUS: &str = "outside";

fn check_run((id, job): (usize, &Job)) -> Value {
    let is_done = job.state != "pending";
    json!({
        "id": id,
        "name": job.name,
        "status": if is_done { "completed" } else { "in_progress" },
        "conclusion": is_done.then_some(&job.state),
        "html_url": format!("https://ci.example/{}", job.name),
        "app": { "slug": "github-actions" },
    })
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, json!({ "message": message }))
}

pub fn answer(state: &mut State, request: &Request) -> Response {
    assert_eq!(request.header("x-github-api-version"), "2022-11-28");
    if let Some(id) = request.path.strip_prefix("/logs/") {
        return Response::text(200, state.jobs[id.parse::<usize>().unwrap()].log());
    }
    let path = request.path.strip_prefix("/api/v3/repos/owner/repo/");
    let parts = Vec::from_iter(path.unwrap_or_default().split('/').map(decode));
    let parts = Vec::from_iter(parts.iter().map(String::as_str));
    let (body, query, origin) = (request.json(), request.query(), state.origin.clone());
    let text = |name: &str| body[name].as_str().map(String::from);
    let list = |items: Vec<Value>, wrap: &dyn Fn(Value, usize) -> Value| {
        let total = items.len();
        let (page, next) = request.page(items);
        let link =
            next.map(|it| format!("Link: <{origin}{}?page={it}>; rel=\"next\"", request.path));
        link.into_iter()
            .fold(Response::json(200, wrap(page, total)), Response::with)
    };
    let plain = |items| list(items, &|page, _| page);
    let pull = match parts[..] {
        ["pulls" | "issues", number, ..] => match state.pull(number) {
            Some(pull) => pull.clone(),
            None => return error(404, "Not Found"),
        },
        _ => Pull::default(),
    };
    match (request.method.as_str(), &parts[..]) {
        ("GET", ["pulls"]) => {
            let is_asked = |it: &&Pull| {
                !it.is_closed && !it.from_fork && query["head"] == format!("owner:{}", it.branch)
            };
            plain(
                state
                    .pulls
                    .iter()
                    .filter(is_asked)
                    .map(|it| pull_json(state, it))
                    .collect(),
            )
        }
        ("POST", ["pulls"]) => {
            let new = Pull {
                title: text("title").unwrap(),
                body: text("body").unwrap_or_default(),
                base: text("base").unwrap(),
                branch: text("head").unwrap(),
                is_draft: body["draft"] == true,
                ..Pull::default()
            };
            (state.add(new)).map_or(error(422, "Validation Failed"), |it| {
                whole_pull(201, state, &it)
            })
        }
        ("GET", ["pulls", _]) => whole_pull(200, state, &pull),
        ("PATCH", ["pulls", number]) => {
            let edited = Pull {
                title: text("title").unwrap_or(pull.title),
                body: text("body").unwrap_or(pull.body),
                base: text("base").unwrap_or(pull.base),
                ..pull
            };
            *state.pull(number).unwrap() = edited.clone();
            whole_pull(200, state, &edited)
        }
        ("PUT", ["pulls", _, "merge"]) => {
            let message =
                [text("commit_title"), text("commit_message")].map(Option::unwrap_or_default);
            let squash = body["merge_method"] == "squash";
            match state.merge(&pull, body["sha"].as_str(), squash, &message.join("\n\n")) {
                Ok(commit) => Response::json(200, json!({ "sha": commit, "merged": true })),
                Err(Refusal::HeadMoved) => error(409, "Head branch was modified."),
                Err(Refusal::NotMergeable) => error(405, "Pull Request is not mergeable"),
            }
        }
        ("GET", [kind @ ("issues" | "pulls"), _, "comments"]) => {
            let is_asked = |it: &&Comment| {
                it.pull == pull.number
                    && it.text.is_some()
                    && it.place.is_some() == (*kind == "pulls")
            };
            plain(
                state
                    .comments
                    .iter()
                    .filter(is_asked)
                    .map(comment_json)
                    .collect(),
            )
        }
        // Each comment on a line comes in a review of its own, which has no text.
        ("GET", ["pulls", _, "reviews"]) => {
            let on_lines =
                (state.comments.iter()).filter(|it| it.pull == pull.number && it.place.is_some());
            plain(
                on_lines
                    .map(|it| json!({ "id": it.id, "body": "", "state": "COMMENTED" }))
                    .collect(),
            )
        }
        ("GET", ["commits", commit, "status"]) => {
            let jobs = state
                .jobs_of(commit)
                .filter(|(_, job)| job.name.starts_with(STATUS));
            let statuses = jobs.map(|(_, job)| {
                json!({ "context": job.name, "state": job.state, "target_url": format!("https://ci.example/{}", job.name) })
            });
            list(
                statuses.collect(),
                &|page, total| json!({ "state": "pending", "total_count": total, "statuses": page }),
            )
        }
        ("GET", ["commits", commit, "check-runs"]) => {
            let jobs = state
                .jobs_of(commit)
                .filter(|(_, job)| !job.name.starts_with(STATUS));
            list(
                jobs.map(check_run).collect(),
                &|page, total| json!({ "total_count": total, "check_runs": page }),
            )
        }
        ("GET", ["branches", branch]) => {
            let required = state.required.iter().filter(|it| it.0 == *branch);
            let contexts = Vec::from_iter(required.map(|it| &it.1));
            let level = if contexts.is_empty() {
                "off"
            } else {
                "everyone"
            };
            let checks = json!({ "enforcement_level": level, "contexts": contexts });
            Response::json(
                200,
                json!({ "name": branch, "protection": { "required_status_checks": checks } }),
            )
        }
        ("GET", ["rules", "branches", _]) => plain(Vec::new()),
        ("GET", ["actions", "jobs", id, "logs"]) => {
            Response::text(302, "").with(format!("Location: {origin}/logs/{id}"))
        }
        _ => error(404, "Not Found"),
    }
}

/// Answers a conditional request.
pub fn unless_unchanged(request: &Request, response: Response) -> Response {
    let mut hasher = DefaultHasher::new();
    response.body.hash(&mut hasher);
    let etag = format!("\"{:x}\"", hasher.finish());
    match request.header("if-none-match") == etag {
        true => Response::text(304, ""),
        false => response.with(format!("ETag: {etag}")),
    }
}
