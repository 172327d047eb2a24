//! The `GitRemotes` port: `git fetch` and `git push`, with the user's credentials and transports.

use std::fs::{self, File};
use std::io::Write;

use camino::Utf8PathBuf;
use lazy_core::BranchName;
use lazy_core::internal::adapter::{
    Connection, GitRemotes, Lease, ObjectId, PortError, PortResult, Push, Pushed, RemoteBranch,
};

use super::command::{Call, Output};
use super::error::{FileContext, if_present};
use super::{Repository, parse};

/// Without `--refmap=`, a configured refspec could move a local branch too.
const FETCH: &str =
    "fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules --no-auto-gc --refmap=";

const PUSH: &str = "push --porcelain --no-follow-tags";

/// How often a fetch is tried while another git is updating the same ref.
const FETCH_ATTEMPTS: usize = 3;

/// What git, ssh and the common servers print when they do not accept the user's credentials.
const NOT_AUTHORIZED: [&str; 6] = [
    "Authentication failed",
    "could not read Username",
    "could not read Password",
    "Permission denied (",
    "returned error: 401",
    "returned error: 403",
];

impl GitRemotes for Repository {
    fn has_remote(&self) -> PortResult<bool> {
        Ok(!self.user_config()?.named("remote", "fetch").is_empty())
    }

    fn upstream(&self, branch: &BranchName) -> PortResult<Option<RemoteBranch>> {
        let config = self.user_config()?;
        let Some(upstream) = config.upstream(branch) else {
            return Ok(None);
        };
        let is_configured = config.get(&format!("branch.{branch}.merge")).is_some();
        Ok((is_configured || self.tracking_tip(&upstream)?.is_some()).then_some(upstream))
    }

    fn last_fetched(&self, branch: &RemoteBranch) -> PortResult<Option<ObjectId>> {
        self.tracking_tip(branch)
    }

    fn find(&self, name: &str) -> PortResult<Option<RemoteBranch>> {
        let name = name.trim();
        let name = name.strip_prefix("refs/remotes/").unwrap_or(name);
        for (remote, _) in self.user_config()?.named("remote", "fetch") {
            let rest = name
                .strip_prefix(remote)
                .and_then(|it| it.strip_prefix('/'));
            let Some(branch) = rest
                .filter(|it| *it != "HEAD")
                .and_then(|it| it.parse().ok())
            else {
                continue;
            };
            let remote = remote.into();
            let found = RemoteBranch { remote, branch };
            if self.tracking_tip(&found)?.is_some() {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn track(&self, branch: &RemoteBranch) -> PortResult<()> {
        let call = self.git("branch --quiet --track --");
        let call = call.arg(branch.branch.as_str()).arg(branch.tracking_ref());
        call.run().map(drop)
    }

    fn url(&self, remote: &str) -> PortResult<String> {
        let url = self.git("remote get-url --").arg(remote).run()?;
        Ok(parse::line(&url))
    }

    fn fetch(
        &self,
        remote: &str,
        from: &str,
        into: &str,
        connection: Connection<'_>,
    ) -> PortResult<Option<ObjectId>> {
        let refspec = format!("+{from}:{into}");
        let mut attempts = 0;
        loop {
            let output = self.over_network(FETCH, &[], remote, &refspec, connection)?;
            attempts += 1;
            if output.status.success() {
                return self.git("rev-parse --verify").arg(into).id().map(Some);
            }
            if output.stderr.contains("couldn't find remote ref") {
                // As `git fetch --prune` would, so that the branch no longer looks fetched.
                self.git("update-ref --no-deref -d").arg(into).run()?;
                return Ok(None);
            }
            let raced = ["cannot lock ref", "incorrect old value"];
            if attempts == FETCH_ATTEMPTS || !raced.iter().any(|it| output.stderr.contains(it)) {
                return Err(failure("fetch from", remote, &output));
            }
        }
    }

    fn push(&self, push: Push<'_>, connection: Connection<'_>) -> PortResult<Pushed> {
        let (remote, name) = (&push.to.remote, push.to.branch.to_ref());
        let lease = match push.lease {
            Lease::FastForward => None,
            Lease::Absent => Some(format!("--force-with-lease={name}:")),
            Lease::At(commit) => Some(format!("--force-with-lease={name}:{commit}")),
        };
        let refspec = format!("{}:{name}", push.commit);
        let output = self.over_network(PUSH, lease.as_slice(), remote, &refspec, connection)?;
        if output.status.success() {
            return Ok(Pushed::Done);
        }
        // Each ref has a line of a flag, the refspec and a summary, with tabs between them.
        let report = String::from_utf8_lossy(&output.stdout);
        let refused = report.lines().find_map(|line| line.strip_prefix("!\t"));
        match refused.and_then(|line| line.split('\t').nth(1)) {
            Some(summary) if summary.starts_with("[rejected]") => Ok(Pushed::Stale),
            Some(summary) if summary.starts_with("[remote rejected]") => {
                let said = output.stderr.lines().map(str::trim_end);
                let said = said.filter(|line| line.starts_with("remote: "));
                let lines = Vec::from_iter(said.chain([summary]));
                Ok(Pushed::Refused(lines.join("\n")))
            }
            _ => Err(failure("push to", remote, &output)),
        }
    }

    fn journal(&self) -> PortResult<Option<String>> {
        let path = self.remote_journal();
        if_present(fs::read_to_string(&path)).context("read", &path)
    }

    fn set_journal(&self, journal: Option<&str>) -> PortResult<()> {
        let path = self.remote_journal();
        let Some(journal) = journal else {
            return (if_present(fs::remove_file(&path)).map(drop)).context("delete", &path);
        };
        let draft = path.with_extension("draft");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(journal.as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            File::open(self.state_dir())?.sync_all()
        };
        write().context("write", &path)
    }
}

impl Repository {
    fn remote_journal(&self) -> Utf8PathBuf {
        self.state_dir().join("remote-landings.json")
    }

    /// Runs in the user's checkout, from which a relative URL or `core.sshCommand` is resolved.
    fn over_network(
        &self,
        words: &'static str,
        options: &[String],
        remote: &str,
        refspec: &str,
        connection: Connection<'_>,
    ) -> PortResult<Output<'_>> {
        let call = Call::new(&self.environment, &self.user_checkout()?, words);
        let mut call = (call.git_dir(&self.common_dir).args(options)).args(["--", remote, refspec]);
        if !connection.may_prompt {
            call = call.unattended().env("GIT_TERMINAL_PROMPT", "0");
            call = call.env("GCM_INTERACTIVE", "never");
        }
        let output = call.output_until(connection.timeout, connection.cancel)?;
        output.ok_or_else(|| match connection.cancel.is_cancelled() {
            true => PortError::new("interrupted", "Interrupted."),
            false => PortError::new(
                "remote-timeout",
                format!(
                    "The remote `{remote}` did not finish within {}s. Check the network, or raise \
                     remote_timeout under [git] in lazy.toml.",
                    connection.timeout.as_secs()
                ),
            ),
        })
    }
}

fn failure(verb: &str, remote: &str, output: &Output<'_>) -> PortError {
    let said = &output.stderr;
    let (code, advice) = match NOT_AUTHORIZED.iter().any(|words| said.contains(words)) {
        true => ("remote-auth", "Check the credentials that git has for it"),
        false => ("remote-failed", "Check the network and the remote's URL"),
    };
    let message = format!("Git could not {verb} `{remote}`. {advice}, then try again.\n{said}");
    PortError::new(code, message.trim_end())
}
