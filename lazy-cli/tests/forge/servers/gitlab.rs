//! GitLab's API, as its documentation describes it.

use serde_json::{Value, json};

use super::http::{Request, Response, decode};
use super::state::{Job, Pull, Refusal, State};

fn status(job: &Job) -> &'static str {
    match job.state.as_str() {
        "success" => "success",
        "failure" => "failed",
        _ => "running",
    }
}

/// A merge request has the pipeline of its number, once a job of its head has reported.
fn pipeline(state: &State, pull: &Pull) -> Option<Value> {
    let has = |wanted: &&str| {
        state
            .jobs_of(&pull.head)
            .any(|(_, job)| status(job) == *wanted)
    };
    let status = match ["running", "failed", "success"].into_iter().find(has)? {
        "success" if state.lacks_required(pull) => "running",
        status => status,
    };
    let url = format!("{}/owner/repo/-/pipelines/{}", state.origin, pull.number);
    Some(json!({ "id": pull.number, "sha": pull.head, "status": status, "web_url": url }))
}

fn merge_request(state: &State, pull: &Pull) -> Value {
    let merged = |squash: bool| {
        pull.merged
            .as_ref()
            .filter(|it| it.1 == squash)
            .map(|it| &it.0)
    };
    json!({
        "id": 1000 + pull.number,
        "iid": pull.number,
        "web_url": format!("{}/owner/repo/-/merge_requests/{}", state.origin, pull.number),
        "state": match pull {
            Pull { merged: Some(_), .. } => "merged",
            Pull { is_closed: true, .. } => "closed",
            _ => "opened",
        },
        "draft": pull.is_draft,
        "title": format!("{}{}", if pull.is_draft { "Draft: " } else { "" }, pull.title),
        "description": Some(&pull.body).filter(|it| !it.is_empty()),
        "author": { "username": if pull.from_fork { "stranger" } else { "owner" } },
        "sha": pull.head,
        "source_branch": pull.branch,
        "target_branch": pull.base,
        "source_project_id": if pull.from_fork { 2 } else { 1 },
        "target_project_id": 1,
        "merge_commit_sha": merged(false),
        "squash_commit_sha": merged(true),
        "head_pipeline": pipeline(state, pull),
        "detailed_merge_status": match pull {
            Pull { is_closed: true, .. } => "not_open",
            Pull { is_draft: true, .. } => "draft_status",
            _ if state.lacks_required(pull) => "ci_must_pass",
            _ => "mergeable",
        },
    })
}

/// `pull` with the fields that `body` sets.
fn edited(mut pull: Pull, body: &Value) -> Pull {
    if let Some(title) = body["title"].as_str() {
        pull.is_draft = title.starts_with("Draft: ");
        pull.title = title.trim_start_matches("Draft: ").into();
    }
    for (name, field) in [
        ("description", &mut pull.body),
        ("source_branch", &mut pull.branch),
        ("target_branch", &mut pull.base),
    ] {
        *field = body[name].as_str().unwrap_or(field).into();
    }
    // The quick action of that name.
    pull.is_closed |= pull.body.lines().any(|line| line == "/close");
    pull
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, json!({ "message": message }))
}

pub fn answer(state: &mut State, request: &Request) -> Response {
    let path = request.path.strip_prefix("/api/v4/projects/owner%2Frepo/");
    let parts = Vec::from_iter(path.unwrap_or_default().split('/').map(decode));
    let parts = Vec::from_iter(parts.iter().map(String::as_str));
    let (body, query) = (request.json(), request.query());
    let list = |items: Vec<Value>| {
        let (page, next) = request.page(items);
        let next = next.map(|it| it.to_string()).unwrap_or_default();
        Response::json(200, page).with(format!("X-Next-Page: {next}"))
    };
    let pull = match parts[..] {
        ["merge_requests" | "pipelines", number, ..] => match state.pull(number) {
            Some(pull) => pull.clone(),
            None => return error(404, "404 Not found"),
        },
        _ => Pull::default(),
    };
    match (request.method.as_str(), &parts[..]) {
        ("GET", ["merge_requests"]) => {
            let open = state
                .pulls
                .iter()
                .filter(|it| !it.is_closed && it.branch == query["source_branch"]);
            list(open.map(|it| merge_request(state, it)).collect())
        }
        ("POST", ["merge_requests"]) => match state.add(edited(pull, &body)) {
            // GitLab prepares a new merge request in the background.
            Some(new) => {
                let mut json = merge_request(state, &new);
                (json["sha"], json["detailed_merge_status"]) = (Value::Null, json!("preparing"));
                Response::json(201, json)
            }
            None => Response::json(
                409,
                json!({ "message": ["Another open merge request already exists"] }),
            ),
        },
        ("GET", ["merge_requests", _]) => Response::json(200, merge_request(state, &pull)),
        ("PUT", ["merge_requests", number]) => {
            let pull = edited(pull, &body);
            *state.pull(number).unwrap() = pull.clone();
            Response::json(200, merge_request(state, &pull))
        }
        ("PUT", ["merge_requests", number, "merge"]) => {
            let squash = body["squash"] == true;
            let message = &body[if squash {
                "squash_commit_message"
            } else {
                "merge_commit_message"
            }];
            match state.merge(
                &pull,
                body["sha"].as_str(),
                squash,
                message.as_str().unwrap(),
            ) {
                Ok(_) => {
                    let pull = state.pull(number).unwrap().clone();
                    Response::json(200, merge_request(state, &pull))
                }
                Err(Refusal::HeadMoved) => error(409, "SHA does not match HEAD of source branch"),
                Err(Refusal::NotMergeable) => error(405, "405 Method Not Allowed"),
            }
        }
        ("GET", ["merge_requests", _, "discussions"]) => {
            let system = json!({ "id": 999, "body": "added 1 commit", "system": true, "created_at": "2026-01-01T00:00:00.000Z" });
            let comments =
                (state.comments.iter()).filter(|it| it.pull == pull.number && it.text.is_some());
            let notes = comments.map(|comment| {
                let position = comment.place.as_ref().map(|(commit, path, line)| {
                    json!({ "head_sha": commit, "new_path": path, "new_line": line, "old_line": null })
                });
                json!({
                    "id": comment.id, "body": comment.text, "author": { "username": "stranger" }, "system": false,
                    "created_at": format!("2026-01-01T00:00:{:02}.000Z", comment.id), "position": position,
                })
            });
            list(
                [system]
                    .into_iter()
                    .chain(notes)
                    .map(|note| json!({ "notes": [note] }))
                    .collect(),
            )
        }
        ("GET", ["pipelines", _, "jobs"]) => {
            let jobs = state.jobs_of(&pull.head).map(|(id, job)| {
                let url = format!("https://ci.example/{}", job.name);
                json!({ "id": id, "name": job.name, "status": status(job), "allow_failure": false, "web_url": url })
            });
            let optional =
                json!({ "id": 999, "name": "optional", "status": "failed", "allow_failure": true });
            list(jobs.chain([optional]).collect())
        }
        ("GET", ["jobs", id, "trace"]) => {
            Response::text(200, state.jobs[id.parse::<usize>().unwrap()].log())
        }
        _ => error(404, "404 Not found"),
    }
}
