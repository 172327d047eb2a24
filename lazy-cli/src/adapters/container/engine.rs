//! Asking `docker` or `podman` about images, users and containers.

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use lazy_core::Cancel;
use lazy_core::internal::adapter::{Container, Exit, PortError, PortResult, RunCapture, text};
use rustix::process::{getegid, geteuid};

use crate::adapters::process::Processes;

/// An engine that is stuck must not hang every lazy command.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long removing a container may take.
const REMOVAL_PATIENCE: Duration = Duration::from_secs(10);

/// The exit status that both engines use for their own failures, as opposed to the command's.
const OWN_FAILURE: i32 = 125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Docker,
    Podman,
}

impl Engine {
    pub(super) fn named(name: &str) -> Option<Self> {
        let engines = [Self::Docker, Self::Podman];
        engines.into_iter().find(|it| it.to_string() == name)
    }

    /// The engine of `container`, if it is installed, answers, and has the image.
    pub fn with_image(container: Container<'_>) -> PortResult<Self> {
        let Container { engine, image, .. } = container;
        let installed = Self::named(engine).filter(|_| which::which(engine).is_ok());
        let engine = installed.ok_or_else(|| {
            let message = format!(
                "`{engine}` is not on PATH, so nothing was run. Install it, or change `type` under \
                 [runner] in lazy.toml."
            );
            PortError::new("engine-missing", message)
        })?;
        match engine.ask(&["image", "inspect", "--format={{.Id}}", "--", image]) {
            Ok(_) => Ok(engine),
            Err(words) if says(&words, &["no such image", "image not known"]) => {
                let (image, word) = (text::visible_line(image), text::shell_quote(image));
                let message = format!(
                    "{engine} has no image `{image}`, so nothing was run. lazy never pulls one: \
                     build it, or run `{engine} pull {}`.",
                    text::visible_line(&word)
                );
                Err(PortError::new("image-missing", message))
            }
            Err(words) => Err(engine.failure(&words)),
        }
    }

    /// Returns a message if `exit` is the engine's own failure, which says nothing about the
    /// command.
    pub fn fault(self, exit: &Exit) -> Option<String> {
        (*exit == Exit::Code(OWN_FAILURE)).then(|| {
            format!(
                "{self} failed with exit {OWN_FAILURE}; check `image` and `run_args` under [runner]"
            )
        })
    }

    /// The `UID:GID` in a container whose files are this user's on the host.
    pub(super) fn user(self) -> PortResult<String> {
        let info = || self.ask(&["info", "--format={{json .}}"]);
        let (user, group) = (geteuid(), getegid());
        if !user.is_root() && is_rootless(&info().map_err(|words| self.failure(&words))?) {
            return Ok("0:0".into());
        }
        Ok(format!("{}:{}", user.as_raw(), group.as_raw()))
    }

    /// Makes sure that there is no container called `name`. An error holds the engine's message.
    pub(super) fn remove(self, name: &str) -> Result<(), String> {
        // The engine may be stopping or removing it too. `rm` then fails, or returns before it is gone.
        let start = Instant::now();
        loop {
            let removed = match self.ask(&["rm", "--force", "--volumes", name]) {
                Err(words) if !says(&words, &["no such container", "already in progress"]) => {
                    Err(words)
                }
                _ => Ok(()),
            };
            if !self.has(name) {
                return removed;
            } else if start.elapsed() > REMOVAL_PATIENCE {
                return removed.and(Err("the container still exists".into()));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn has(self, name: &str) -> bool {
        let question = match self {
            Self::Docker => ["container", "inspect", "--format={{.Id}}", name],
            Self::Podman => ["container", "exists", "--external", name],
        };
        self.ask(&question).is_ok()
    }

    pub(super) fn command(self) -> Command {
        Command::new(self.to_string())
    }

    /// What the engine prints, or why it failed.
    fn ask(self, args: &[&str]) -> Result<String, String> {
        let (mut command, mut output) = (self.command(), RunCapture::default());
        command.args(args);
        let mut keep = |stream, bytes: &[u8]| output.push(stream, bytes);
        let ran = Processes::new(None).run_command(command, PATIENCE, &mut keep, &Cancel::new());
        match ran.map_err(|error| error.message)? {
            (Exit::Code(0), _) => Ok(output.stdout.finish().0),
            (exit, _) => {
                let words = format!("{} ({exit})", output.stderr.finish().0.trim());
                Err(text::visible(words.trim()).into())
            }
        }
    }

    fn failure(self, words: &str) -> PortError {
        let message = format!(
            "{self} failed, so nothing was run. Check that `{self} info` works, and `image` under \
             [runner] in lazy.toml.\n{words}"
        );
        PortError::new("engine-failed", message)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Docker => "docker",
            Self::Podman => "podman",
        })
    }
}

/// An engine has one exit status for all of its failures, so match on its message.
fn says(words: &str, signs: &[&str]) -> bool {
    let words = words.to_lowercase();
    signs.iter().any(|sign| words.contains(sign))
}

/// Whether the engine runs as the user, who is then root in its containers. Both output formats are
/// checked, since a `docker` command may be Podman.
fn is_rootless(info: &str) -> bool {
    let info: String = info.split_whitespace().collect();
    says(&info, &["\"name=rootless\"", "\"rootless\":true"])
}

#[cfg(test)]
mod tests {
    use super::is_rootless;

    #[test]
    fn either_engine_may_be_rootless() {
        let infos = [
            r#"{"SecurityOptions":["name=seccomp,profile=builtin","name=rootless"]}"#,
            r#"{"host": {"security": {"rootless": true}}}"#,
            r#"{"SecurityOptions":["name=seccomp,profile=builtin"]}"#,
            r#"{"host": {"security": {"rootless": false}}}"#,
        ];
        assert_eq!(infos.map(is_rootless), [true, true, false, false]);
    }
}
