//! What the fakes of GitHub and GitLab share: a real git repository, its pull requests, and faults.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use serde_json::json;

use super::http::{Request, Response};
use super::openapi::Description;
use super::{Seen, Server, github, gitlab};
use crate::common::{TestEnv, write};
use crate::forge::Kind;

const TOKEN: &str = "the-fake-forges-token";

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

#[derive(Clone, Default)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub base: String,
    pub branch: String,
    pub head: String,
    pub from_fork: bool,
    pub is_draft: bool,
    pub is_closed: bool,
    /// The commit, and whether it is a squash.
    pub merged: Option<(String, bool)>,
}

pub struct Comment {
    pub id: u64,
    pub pull: u64,
    pub text: Option<String>,
    /// A commit, a path and a line.
    pub place: Option<(String, String, u32)>,
}

pub struct Job {
    pub commit: String,
    pub name: String,
    pub state: String,
}

impl Job {
    /// A long log, which ends with the job's name and the token.
    pub fn log(&self) -> String {
        let noise = "compiling\r\n".repeat(20_000);
        format!(
            "first line\n{noise}\x1b[31merror\x1b[0m: {} broke with {TOKEN}\n",
            self.name
        )
    }
}

pub enum Refusal {
    HeadMoved,
    NotMergeable,
}

pub struct State {
    kind: Kind,
    /// Holds the bare repositories `owner/repo.git` and `fork.git`.
    dir: PathBuf,
    home: PathBuf,
    pub origin: String,
    pub pulls: Vec<Pull>,
    pub comments: Vec<Comment>,
    pub jobs: Vec<Job>,
    /// A branch, and the job that it requires.
    pub required: Option<(String, String)>,
    faults: Vec<(String, String, Fault)>,
    requests: Vec<Request>,
    held: Vec<(TcpStream, Response)>,
    description: Option<Description>,
    is_stopped: bool,
}

impl State {
    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.dir.join("owner/repo.git")).env_clear();
        git.env("PATH", std::env::var_os("PATH").unwrap());
        git.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        git
    }

    fn git(&self, args: &[&str]) -> Option<String> {
        let output = self.command().args(args).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        output.status.success().then(|| text.trim().into())
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.git(&[
            "rev-parse",
            "-q",
            "--verify",
            &format!("refs/heads/{branch}"),
        ])
    }

    /// Moves the head of each open pull request to its branch.
    fn follow_branches(&mut self) {
        for at in 0..self.pulls.len() {
            let Pull {
                number,
                branch,
                from_fork,
                ..
            } = &self.pulls[at];
            let head = match self.kind {
                Kind::Gitlab => format!("refs/merge-requests/{number}/head"),
                _ => format!("refs/pull/{number}/head"),
            };
            let from = if *from_fork { "../../fork.git" } else { "." };
            if !self.pulls[at].is_closed {
                self.git(&["fetch", "-q", from, &format!("+refs/heads/{branch}:{head}")]);
                self.pulls[at].head = self.git(&["rev-parse", &head]).unwrap();
            }
        }
    }

    pub fn pull(&mut self, number: &str) -> Option<&mut Pull> {
        self.pulls
            .iter_mut()
            .find(|it| it.number.to_string() == number)
    }

    /// `None` if a branch is missing, or has an open pull request.
    pub fn add(&mut self, new: Pull) -> Option<Pull> {
        let is_same =
            |it: &Pull| !it.is_closed && (&it.branch, it.from_fork) == (&new.branch, new.from_fork);
        if self.pulls.iter().any(is_same) || !new.from_fork && self.tip(&new.branch).is_none() {
            return None;
        }
        self.tip(&new.base)?;
        let number = self.pulls.len() as u64 + 1;
        self.pulls.push(Pull { number, ..new });
        self.follow_branches();
        self.pulls.last().cloned()
    }

    pub fn jobs_of<'a>(&'a self, commit: &'a str) -> impl Iterator<Item = (usize, &'a Job)> {
        (self.jobs.iter().enumerate()).filter(move |(_, job)| job.commit == commit)
    }

    pub fn lacks_required(&self, pull: &Pull) -> bool {
        let required = self
            .required
            .as_ref()
            .filter(|(branch, _)| *branch == pull.base);
        required.is_some_and(|(_, name)| {
            !(self.jobs_of(&pull.head)).any(|(_, job)| job.name == *name && job.state == "success")
        })
    }

    pub fn merge(
        &mut self,
        pull: &Pull,
        head: Option<&str>,
        squash: bool,
        message: &str,
    ) -> Result<String, Refusal> {
        if pull.is_closed || pull.is_draft || self.lacks_required(pull) {
            return Err(Refusal::NotMergeable);
        } else if head.is_some_and(|head| head != pull.head) {
            return Err(Refusal::HeadMoved);
        }
        let base = self.tip(&pull.base).unwrap();
        let tree = self.git(&["merge-tree", "--write-tree", &base, &pull.head]);
        let tree = tree.ok_or(Refusal::NotMergeable)?;
        let args = [
            "commit-tree",
            &tree,
            "-m",
            message,
            "-p",
            &base,
            "-p",
            &pull.head,
        ];
        let commit = self.git(&args[..if squash { 6 } else { 8 }]).unwrap();
        self.git(&["update-ref", &format!("refs/heads/{}", pull.base), &commit])
            .unwrap();
        let merged = self.pull(&pull.number.to_string()).unwrap();
        (merged.is_closed, merged.merged) = (true, Some((commit.clone(), squash)));
        // Another pull request may be stacked under this one.
        self.follow_branches();
        Ok(commit)
    }

    fn serve_git(&mut self, request: &Request) -> Response {
        let mut git = self.command();
        git.arg("http-backend")
            .env("GIT_PROJECT_ROOT", &self.dir)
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
            self.follow_branches();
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
        if self.kind == Kind::Gitlab {
            return gitlab::answer(self, request);
        }
        let response = github::answer(self, request);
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
                let status = if self.kind == Kind::Github { 403 } else { 429 };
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
pub struct Fake(Arc<Mutex<State>>);

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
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
        let state = Arc::new(Mutex::new(State {
            kind,
            dir,
            home: env.home.clone(),
            origin: format!("http://{}", listener.local_addr().unwrap()),
            pulls: Vec::new(),
            comments: Vec::new(),
            jobs: Vec::new(),
            required: None,
            faults: Vec::new(),
            requests: Vec::new(),
            held: Vec::new(),
            description,
            is_stopped: false,
        }));
        let served = state.clone();
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !lock(&served).is_stopped) {
                let state = served.clone();
                thread::spawn(move || {
                    Request::read(&stream).map(|it| lock(&state).serve(it, stream))
                });
            }
        });
        Some(Self(state))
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
        lock(&self.0).origin.clone()
    }

    fn change(&self, number: u64, change: impl FnOnce(&mut Pull)) {
        change(lock(&self.0).pull(&number.to_string()).unwrap());
    }

    fn add_comment(&self, pull: u64, text: &str, place: Option<(String, String, u32)>) -> u64 {
        let comments = &mut lock(&self.0).comments;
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
        let mut state = lock(&self.0);
        state.is_stopped = true;
        // This wakes the listener, which then ends.
        let _ = TcpStream::connect(state.origin.trim_start_matches("http://"));
        if let Some(description) = state.description.as_ref().filter(|_| !thread::panicking()) {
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
        let pull = lock(&self.0).pull(&number.to_string()).unwrap().clone();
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
        lock(&self.0).add(new).unwrap().number
    }

    fn edit(&self, number: u64, title: &str, body: &str) {
        self.change(number, |pull| {
            (pull.title, pull.body) = (title.into(), body.into())
        });
    }

    fn status(&self, commit: &str, name: &str, state: &str) {
        let jobs = &mut lock(&self.0).jobs;
        jobs.retain(|job| job.commit != commit || job.name != name);
        let (commit, name, state) = (commit.into(), name.into(), state.into());
        jobs.push(Job {
            commit,
            name,
            state,
        });
    }

    fn protect(&self, branch: &str, required: &str) {
        let mut state = lock(&self.0);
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
        lock(&self.0).comments[id as usize - 1].text = text.map(Into::into);
    }

    fn merge(&self, number: u64, squash: bool) {
        let mut state = lock(&self.0);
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
