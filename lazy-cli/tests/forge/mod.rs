//! Pull requests, on a real Gitea and on fakes of GitHub and GitLab. All listen on loopback.

use std::ops::Deref;
use std::path::PathBuf;

use serde_json::Value;

pub use self::servers::fake::{Fake, Fault};
pub use self::servers::{Seen, Server};
use crate::common::{TestEnv, write};

/// Runs `fn NAME(f: &Forged)` as the tests `NAME::github`, `NAME::gitlab` and `NAME::gitea`.
macro_rules! on_each_forge {
    ($name:ident) => {
        mod $name {
            use crate::forge::{Forged, Kind};

            #[test]
            fn github() {
                Forged::new(Kind::Github).iter().for_each(super::$name);
            }

            #[test]
            fn gitlab() {
                Forged::new(Kind::Gitlab).iter().for_each(super::$name);
            }

            #[test]
            fn gitea() {
                Forged::new(Kind::Gitea).iter().for_each(super::$name);
            }
        }
    };
}

mod accept;
mod link;
mod pages;
mod publish;
mod pull;
mod servers;
mod tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Github,
    Gitlab,
    Gitea,
}

/// A repository whose `origin` is on a forge, with `main` pushed. Git's credential helper has the
/// token. It derefs to the forge, on which it acts as other people would.
pub struct Forged {
    server: Box<dyn Server>,
    pub env: TestEnv,
    pub kind: Kind,
}

impl Deref for Forged {
    type Target = dyn Server;

    fn deref(&self) -> &Self::Target {
        &*self.server
    }
}

impl Forged {
    /// `None` if the forge's tool is missing, and the test is skipped.
    pub fn new(kind: Kind) -> Option<Self> {
        let env = TestEnv::new();
        let server: Box<dyn Server> = match kind {
            Kind::Gitea => Box::new(servers::gitea::Repository::new()?),
            Kind::Github | Kind::Gitlab => Box::new(Fake::start(kind, &env)?),
        };
        let (url, token) = (server.url(), server.token());
        let host = url.split('/').nth(2).unwrap();
        write(
            &env.home,
            ".git-credentials",
            format!("http://owner:{token}@{host}\n"),
        );
        env.git(&["config", "--global", "credential.helper", "store"]);
        env.git(&["remote", "add", "origin", &url]);
        env.git(&["push", "-q", "--set-upstream", "origin", "main"]);
        let forged = Self { server, env, kind };
        forged.config("");
        Some(forged)
    }

    /// Writes `lazy.toml`, with `more` after its `[forge]` table.
    pub fn config(&self, more: &str) {
        let kind = format!("{:?}", self.kind).to_lowercase();
        self.env
            .config(&format!("[forge]\nkind = '{kind}'\n{more}"));
    }

    /// The task's `pull_request` in `lazy show --json`.
    pub fn shown(&self, task: &str) -> Value {
        self.env.json(&["show", task])["pull_request"].clone()
    }

    /// The commit that a branch is at on the forge. Empty if there is no such branch.
    pub fn tip(&self, branch: &str) -> String {
        let listed = self
            .env
            .git(&["ls-remote", "origin", &format!("refs/heads/{branch}")]);
        listed.split('\t').next().unwrap().into()
    }

    /// Another person's clone, at the forge's `branch`, or at `main` if it has no such branch.
    pub fn elsewhere(&self, branch: &str) -> PathBuf {
        let (env, dir) = (&self.env, self.env.root.join("elsewhere"));
        if !dir.exists() {
            env.git(&["init", "-q", dir.to_str().unwrap()]);
        }
        let start = if self.tip(branch).is_empty() {
            "main"
        } else {
            branch
        };
        env.git_in(&dir, &["fetch", "-q", &self.url(), start]);
        env.git_in(&dir, &["checkout", "-q", "--detach", "FETCH_HEAD"]);
        dir
    }

    /// Commits `files` on the forge's `branch`, and returns the commit.
    pub fn push_from_elsewhere(&self, branch: &str, files: &[(&str, &str)]) -> String {
        let dir = self.elsewhere(branch);
        let commit = self.env.commit(&dir, files);
        let refspec = format!("HEAD:refs/heads/{branch}");
        self.env
            .git_in(&dir, &["push", "-q", &self.url(), &refspec]);
        commit
    }

    /// Opens a stranger's pull request with `files`, and returns its number.
    pub fn open_from_fork(&self, files: &[(&str, &str)]) -> u64 {
        self.env.commit(&self.elsewhere("main"), files);
        self.push_to_fork();
        self.open("contribution", true)
    }

    /// Force-pushes the other clone's commit to the stranger's branch.
    pub fn push_to_fork(&self) {
        let args = [
            "push",
            "-qf",
            &self.fork_url(),
            "HEAD:refs/heads/contribution",
        ];
        self.env.git_in(&self.env.root.join("elsewhere"), &args);
    }
}
