//! The server of the fakes of GitHub and GitLab, and the faults that a test can give it.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use serde_json::json;

use super::http::{Request, Response};
use super::openapi::Description;
use super::state::{Comment, Job, Pull, State, TOKEN};
use super::{Seen, Server, github, gitlab};
use crate::common::{TestEnv, write};
use crate::forge::Kind;

/// What happens to one request in place of its answer.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Its message repeats the request's credentials.
    Status(u16),
    RateLimit,
    Redirect(String),
    /// The connection is closed, and nothing is done.
    DropBefore,
    /// The request is carried out, and the connection closed.
    DropAfter,
    /// The request is carried out, and answered at [`Fake::release`].
    HoldAfter,
}

struct Service {
    state: State,
    faults: Vec<(String, String, Fault)>,
    requests: Vec<Request>,
    held: Vec<(TcpStream, Response)>,
    description: Option<Description>,
    is_stopped: bool,
}

impl Service {
    fn serve_git(&mut self, request: &Request) -> Response {
        let mut git = self.state.command();
        git.arg("http-backend")
            .env("GIT_PROJECT_ROOT", &self.state.dir)
            .envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("REMOTE_USER", "owner"),
                ("REQUEST_METHOD", &request.method),
                ("PATH_INFO", &request.path),
                ("QUERY_STRING", &request.raw_query),
                ("CONTENT_TYPE", request.header("content-type")),
                ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
                ("GIT_PROTOCOL", request.header("git-protocol")),
            ]);
        let mut git = git
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = git.stdin.take().unwrap().write_all(&request.body);
        let output = git.wait_with_output().unwrap().stdout;
        if request.path.ends_with("/git-receive-pack") {
            self.state.follow_branches();
        }
        let end = output
            .windows(4)
            .position(|it| it == b"\r\n\r\n")
            .unwrap_or(0);
        let head = String::from_utf8_lossy(&output[..end]);
        let status = head
            .strip_prefix("Status: ")
            .map_or(200, |it| it[..3].parse().unwrap());
        let response = Response::text(status, output.get(end + 4..).unwrap_or_default());
        let kinds = head.lines().filter(|it| it.starts_with("Content-Type"));
        kinds.fold(response, Response::with)
    }

    fn serve_api(&mut self, request: &Request) -> Response {
        if request.header("authorization") != format!("Bearer {TOKEN}") {
            return Response::json(401, json!({ "message": "Bad credentials" }));
        }
        if self.state.kind == Kind::Gitlab {
            return gitlab::answer(&mut self.state, request);
        }
        let response = github::answer(&mut self.state, request);
        github::unless_unchanged(
            request,
            self.description
                .as_mut()
                .unwrap()
                .complete(request, response),
        )
    }

    fn serve(&mut self, request: Request, stream: TcpStream) {
        if request.path.contains(".git/") {
            return self.serve_git(&request).write(&stream);
        }
        self.requests.push(request.clone());
        let applies = |(method, end, _): &(String, String, Fault)| {
            *method == request.method && request.path.ends_with(end)
        };
        let fault = self.faults.iter().position(applies);
        let response = match fault.map(|at| self.faults.remove(at).2) {
            None => self.serve_api(&request),
            Some(Fault::Status(status)) => {
                let message = format!("No use for {}", request.header("authorization"));
                Response::json(status, json!({ "message": message }))
            }
            Some(Fault::RateLimit) => {
                let status = if self.state.kind == Kind::Github {
                    403
                } else {
                    429
                };
                Response::text(status, "Retry later").with("Retry-After: 600")
            }
            Some(Fault::Redirect(url)) => Response::text(302, "").with(format!("Location: {url}")),
            Some(Fault::DropBefore) => return,
            Some(Fault::DropAfter) => return drop(self.serve_api(&request)),
            Some(Fault::HoldAfter) => {
                let response = self.serve_api(&request);
                return self.held.push((stream, response));
            }
        };
        response.write(&stream);
    }
}

/// When it is dropped, GitHub's fake checks all that it has received and sent.
pub struct Fake(Arc<Mutex<Service>>);

fn lock(service: &Mutex<Service>) -> MutexGuard<'_, Service> {
    service.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Fake {
    pub fn start(kind: Kind, env: &TestEnv) -> Option<Self> {
        let description = match kind {
            Kind::Github => Some(Description::load()?),
            _ => None,
        };
        let dir = env.root.join("forge");
        for name in ["owner/repo.git", "fork.git"] {
            env.git(&[
                "init",
                "-q",
                "--bare",
                "-b",
                "main",
                dir.join(name).to_str().unwrap(),
            ]);
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = State {
            kind,
            dir,
            home: env.home.clone(),
            origin: format!("http://{}", listener.local_addr().unwrap()),
            pulls: Vec::new(),
            comments: Vec::new(),
            jobs: Vec::new(),
            required: None,
        };
        let service = Arc::new(Mutex::new(Service {
            state,
            faults: Vec::new(),
            requests: Vec::new(),
            held: Vec::new(),
            description,
            is_stopped: false,
        }));
        let served = service.clone();
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !lock(&served).is_stopped) {
                let service = served.clone();
                thread::spawn(move || {
                    Request::read(&stream).map(|it| lock(&service).serve(it, stream))
                });
            }
        });
        Some(Self(service))
    }

    /// Applies `fault` to the next request with this method whose path ends with `end`.
    pub fn fail(&self, method: &str, end: &str, fault: Fault) {
        lock(&self.0)
            .faults
            .push((method.into(), end.into(), fault));
    }

    /// Whether a request waits for [`Self::release`].
    pub fn is_holding(&self) -> bool {
        !lock(&self.0).held.is_empty()
    }

    pub fn release(&self) {
        (lock(&self.0).held.drain(..)).for_each(|(stream, response)| response.write(&stream));
    }

    /// The requests to the API so far, as `METHOD path`.
    pub fn requests(&self) -> Vec<String> {
        let line = |it: &Request| format!("{} {}", it.method, it.path);
        lock(&self.0).requests.iter().map(line).collect()
    }

    /// This header of each of those requests. It is empty if a request had none.
    pub fn headers(&self, name: &str) -> Vec<String> {
        lock(&self.0)
            .requests
            .iter()
            .map(|it| it.header(name).into())
            .collect()
    }

    pub fn origin(&self) -> String {
        lock(&self.0).state.origin.clone()
    }

    fn change(&self, number: u64, change: impl FnOnce(&mut Pull)) {
        change(lock(&self.0).state.pull(&number.to_string()).unwrap());
    }

    fn add_comment(&self, pull: u64, text: &str, place: Option<(String, String, u32)>) -> u64 {
        let comments = &mut lock(&self.0).state.comments;
        let (id, text) = (comments.len() as u64 + 1, Some(text.into()));
        comments.push(Comment {
            id,
            pull,
            text,
            place,
        });
        id
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        let mut service = lock(&self.0);
        service.is_stopped = true;
        // This wakes the listener, which then ends.
        let _ = TcpStream::connect(service.state.origin.trim_start_matches("http://"));
        if let Some(description) = service
            .description
            .as_ref()
            .filter(|_| !thread::panicking())
        {
            assert_eq!(description.faults(), "");
        }
    }
}

impl Server for Fake {
    fn url(&self) -> String {
        format!("{}/owner/repo.git", self.origin())
    }

    fn fork_url(&self) -> String {
        format!("{}/fork.git", self.origin())
    }

    fn token(&self) -> String {
        TOKEN.into()
    }

    fn pull(&self, number: u64) -> Seen {
        let pull = lock(&self.0)
            .state
            .pull(&number.to_string())
            .unwrap()
            .clone();
        Seen {
            state: match pull {
                Pull {
                    merged: Some(_), ..
                } => "merged",
                Pull {
                    is_closed: true, ..
                } => "closed",
                Pull { is_draft: true, .. } => "draft",
                _ => "open",
            },
            title: pull.title,
            body: pull.body,
            base: pull.base,
            head: pull.head,
        }
    }

    fn open(&self, branch: &str, from_fork: bool) -> u64 {
        let new = Pull {
            title: "By hand".into(),
            body: "Please merge.".into(),
            base: "main".into(),
            branch: branch.into(),
            from_fork,
            ..Pull::default()
        };
        lock(&self.0).state.add(new).unwrap().number
    }

    fn edit(&self, number: u64, title: &str, body: &str) {
        self.change(number, |pull| {
            (pull.title, pull.body) = (title.into(), body.into())
        });
    }

    fn status(&self, commit: &str, name: &str, state: &str) {
        let jobs = &mut lock(&self.0).state.jobs;
        jobs.retain(|job| job.commit != commit || job.name != name);
        let (commit, name, state) = (commit.into(), name.into(), state.into());
        jobs.push(Job {
            commit,
            name,
            state,
        });
    }

    fn protect(&self, branch: &str, required: &str) {
        let state = &mut lock(&self.0).state;
        state.required = Some((branch.into(), required.into()));
        let hook = state.dir.join("owner/repo.git/hooks/pre-receive");
        let script = format!(
            "#!/bin/sh\nif grep -q ' refs/heads/{branch}$'; then echo '{branch} is protected'; exit 1; fi\n"
        );
        write(&state.dir, &hook, script);
        fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn comment(&self, number: u64, text: &str) -> u64 {
        self.add_comment(number, text, None)
    }

    fn comment_on_line(&self, number: u64, path: &str, line: u32, text: &str) {
        self.add_comment(
            number,
            text,
            Some((self.pull(number).head, path.into(), line)),
        );
    }

    fn edit_comment(&self, id: u64, text: Option<&str>) {
        lock(&self.0).state.comments[id as usize - 1].text = text.map(Into::into);
    }

    fn merge(&self, number: u64, squash: bool) {
        let state = &mut lock(&self.0).state;
        let pull = state.pull(&number.to_string()).unwrap().clone();
        assert!(state.merge(&pull, None, squash, &pull.title).is_ok());
    }

    fn close(&self, number: u64) {
        self.change(number, |pull| pull.is_closed = true);
    }

    fn fake(&self) -> Option<&Fake> {
        Some(self)
    }
}
