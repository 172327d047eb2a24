//! A real Gitea. One server runs for all tests, each of which has a repository of its own.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use ureq::http::Request;

use super::{Seen, Server};
use crate::common::{tool, wait_until, write};

/// Gitea refuses to run as root.
const NOBODY: u32 = 65534;

/// Once this process has ended, and so closed the pipe, the shell stops Gitea and deletes its files.
const SERVE: &str = r#"
    exec 3<&0
    (read -r _ <&3; kill -9 $$; sleep 1; rm -rf "$HOME") &
    exec ./gitea --config app.ini web
"#;

struct Gitea {
    host: String,
    owner_token: String,
    stranger_token: String,
    process: Child,
}

fn config(dir: &Path, port: u16) -> String {
    format!(
        "WORK_PATH = {}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[api]
MAX_RESPONSE_ITEMS = 2
",
        dir.display()
    )
}

impl Gitea {
    /// `None` if another process took the port first.
    fn start(program: &Path) -> Option<Self> {
        let dir = tempfile::Builder::new()
            .prefix("lazy-gitea-")
            .tempdir()
            .unwrap();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        // Another user cannot reach the tools in root's home.
        let copy = dir.path().join("gitea");
        (fs::hard_link(program, &copy).or_else(|_| fs::copy(program, &copy).map(drop))).unwrap();
        write(dir.path(), "app.ini", config(dir.path(), port));
        let is_root = rustix::process::geteuid().is_root();
        for path in [dir.path(), &dir.path().join("app.ini")]
            .iter()
            .filter(|_| is_root)
        {
            std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let shell = |script: &str| {
            let mut shell = Command::new("/bin/sh");
            shell
                .args(["-c", script])
                .current_dir(dir.path())
                .env_clear();
            shell.env("HOME", dir.path()).env("USER", "git");
            shell.env("PATH", std::env::var_os("PATH").unwrap());
            if is_root {
                shell.uid(NOBODY).gid(NOBODY);
            }
            shell
        };
        let run = |args: &str| {
            let output = shell(&format!("./gitea --config app.ini {args}"))
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        run("migrate");
        let [owner_token, stranger_token] = ["owner", "stranger"].map(|name| {
            let said = run(&format!(
                "admin user create --username {name} --email {name}@example.com --random-password \
                 --must-change-password=false --access-token"
            ));
            let line = said.lines().find(|line| line.starts_with("Access token"));
            line.unwrap().rsplit(' ').next().unwrap().to_owned()
        });
        let log = File::create(dir.path().join("server.log")).unwrap();
        let mut serve = shell(SERVE);
        serve
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let mut gitea = Self {
            host: format!("127.0.0.1:{port}"),
            owner_token,
            stranger_token,
            process: serve.spawn().unwrap(),
        };
        let (log, mut has_ended) = (dir.keep().join("server.log"), false);
        // Gitea logs this once it has the port.
        wait_until("Gitea listens", || {
            has_ended = gitea.process.try_wait().unwrap().is_some();
            has_ended
                || fs::read_to_string(&log)
                    .unwrap()
                    .contains("Starting new Web server")
        });
        if has_ended {
            eprintln!("{}", fs::read_to_string(&log).unwrap());
            return None;
        }
        let mut is_up = false;
        wait_until("Gitea answers", || {
            is_up = gitea
                .try_call(&gitea.owner_token, "GET", "user", &Value::Null)
                .is_ok();
            is_up || gitea.process.try_wait().unwrap().is_some()
        });
        is_up.then_some(gitea)
    }

    fn try_call(
        &self,
        token: &str,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Result<Value, String> {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false);
        let request = (Request::builder().method(method))
            .uri(format!("http://{}/api/v1/{path}", self.host))
            .header("authorization", format!("Bearer {token}"))
            .header("content-type", "application/json");
        let agent = config.build().new_agent();
        let reply = match body {
            Value::Null => agent.run(request.body(()).unwrap()),
            body => agent.run(request.body(body.to_string()).unwrap()),
        };
        let mut reply = reply.map_err(|error| error.to_string())?;
        let text = reply.body_mut().read_to_string().unwrap();
        match reply.status().is_success() {
            true => Ok(serde_json::from_str(&text).unwrap_or_default()),
            false => Err(format!("{method} {path}: {} {text}", reply.status())),
        }
    }
}

pub struct Repository {
    gitea: &'static Gitea,
    name: String,
    forked: OnceLock<()>,
}

impl Repository {
    pub fn new() -> Option<Self> {
        static GITEA: OnceLock<Gitea> = OnceLock::new();
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let program = tool("Gitea", "gitea/bin/gitea")?;
        let gitea = GITEA.get_or_init(|| (0..3).find_map(|_| Gitea::start(&program)).unwrap());
        let name = format!("repo{}", MADE.fetch_add(1, Ordering::SeqCst));
        let new = json!({ "name": name, "default_branch": "main" });
        gitea
            .try_call(&gitea.owner_token, "POST", "user/repos", &new)
            .unwrap();
        let forked = OnceLock::new();
        Some(Self {
            gitea,
            name,
            forked,
        })
    }

    fn try_as(&self, token: &str, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let path = format!("repos/owner/{}/{path}", self.name);
        self.gitea.try_call(token, method, &path, body)
    }

    fn as_owner(&self, method: &str, path: &str, body: Value) -> Value {
        self.try_as(&self.gitea.owner_token, method, path, &body)
            .unwrap()
    }

    /// Gitea handles a push in the background, and refuses some requests until it has.
    fn once_ready(&self, token: &str, path: &str, body: Value) -> Value {
        let mut reply = None;
        wait_until(&format!("Gitea takes {path}"), || {
            let tried = self.try_as(token, "POST", path, &body);
            reply = tried.inspect_err(|error| eprintln!("{error}")).ok();
            reply.is_some()
        });
        reply.unwrap()
    }
}

impl Server for Repository {
    fn url(&self) -> String {
        format!("http://{}/owner/{}.git", self.gitea.host, self.name)
    }

    fn fork_url(&self) -> String {
        let Gitea {
            host,
            stranger_token,
            ..
        } = self.gitea;
        self.forked
            .get_or_init(|| drop(self.once_ready(stranger_token, "forks", json!({}))));
        format!(
            "http://stranger:{stranger_token}@{host}/stranger/{}.git",
            self.name
        )
    }

    fn token(&self) -> String {
        self.gitea.owner_token.clone()
    }

    fn pull(&self, number: u64) -> Seen {
        let pull = self.as_owner("GET", &format!("pulls/{number}"), Value::Null);
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Seen {
            title: text(&pull["title"]).trim_start_matches("WIP: ").into(),
            body: text(&pull["body"]),
            base: text(&pull["base"]["ref"]),
            head: text(&pull["head"]["sha"]),
            state: match () {
                () if pull["merged"] == true => "merged",
                () if pull["state"] == "closed" => "closed",
                () if pull["draft"] == true => "draft",
                () => "open",
            },
        }
    }

    fn open(&self, branch: &str, from_fork: bool) -> u64 {
        let (token, head) = match from_fork {
            true => (&self.gitea.stranger_token, format!("stranger:{branch}")),
            false => (&self.gitea.owner_token, branch.into()),
        };
        let new =
            json!({ "head": head, "base": "main", "title": "By hand", "body": "Please merge." });
        self.once_ready(token, "pulls", new)["number"]
            .as_u64()
            .unwrap()
    }

    fn edit(&self, number: u64, title: &str, body: &str) {
        self.as_owner(
            "PATCH",
            &format!("pulls/{number}"),
            json!({ "title": title, "body": body }),
        );
    }

    fn status(&self, commit: &str, name: &str, state: &str) {
        let url = format!("https://ci.example/{name}");
        let status = json!({ "context": name, "state": state, "target_url": url });
        self.as_owner("POST", &format!("statuses/{commit}"), status);
    }

    fn protect(&self, branch: &str, required: &str) {
        let rule = json!({
            "rule_name": branch, "enable_push": false, "block_admin_merge_override": true,
            "enable_status_check": true, "status_check_contexts": [required],
        });
        self.once_ready(&self.gitea.owner_token, "branch_protections", rule);
    }

    fn comment(&self, number: u64, text: &str) -> u64 {
        let (path, body) = (format!("issues/{number}/comments"), json!({ "body": text }));
        let comment = self.try_as(&self.gitea.stranger_token, "POST", &path, &body);
        comment.unwrap()["id"].as_u64().unwrap()
    }

    fn comment_on_line(&self, number: u64, path: &str, line: u32, text: &str) {
        let comments = json!([{ "path": path, "new_position": line, "body": text }]);
        let review = json!({ "event": "COMMENT", "comments": comments });
        self.once_ready(
            &self.gitea.stranger_token,
            &format!("pulls/{number}/reviews"),
            review,
        );
    }

    fn edit_comment(&self, id: u64, text: Option<&str>) {
        let path = format!("issues/comments/{id}");
        match text {
            Some(text) => self.as_owner("PATCH", &path, json!({ "body": text })),
            None => self.as_owner("DELETE", &path, Value::Null),
        };
    }

    fn merge(&self, number: u64, squash: bool) {
        let how = json!({ "Do": if squash { "squash" } else { "merge" } });
        self.once_ready(
            &self.gitea.owner_token,
            &format!("pulls/{number}/merge"),
            how,
        );
    }

    fn close(&self, number: u64) {
        self.as_owner(
            "PATCH",
            &format!("pulls/{number}"),
            json!({ "state": "closed" }),
        );
    }
}
