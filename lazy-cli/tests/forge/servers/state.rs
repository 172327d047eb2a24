//! What a fake forge holds: a real git repository, and its pull requests, comments and jobs.

use std::path::PathBuf;
use std::process::Command;

use crate::forge::Kind;

pub const TOKEN: &str = "the-fake-forges-token";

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
    pub kind: Kind,
    /// Holds the bare repositories `owner/repo.git` and `fork.git`.
    pub dir: PathBuf,
    pub home: PathBuf,
    pub origin: String,
    pub pulls: Vec<Pull>,
    pub comments: Vec<Comment>,
    pub jobs: Vec<Job>,
    /// A branch, and the job that it requires.
    pub required: Option<(String, String)>,
}

impl State {
    pub fn command(&self) -> Command {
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
    pub fn follow_branches(&mut self) {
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
}
