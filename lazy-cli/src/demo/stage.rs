//! The demo's directory, and the real commands that it runs there.

use std::fmt::Display;
use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_cli::adapters::git::scrub;
use lazy_core::internal::frontend::text::shell_quote;

use super::narrator::Narrator;
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};

/// Kept in the repository, so that the user's own commands there need no set-up either.
const GIT_CONFIG: [(&str, &str); 7] = [
    ("user.name", "Demo User"),
    ("user.email", "demo@example.com"),
    ("commit.gpgSign", "false"),
    ("core.autocrlf", "false"),
    ("core.attributesFile", "/dev/null"),
    ("core.excludesFile", "/dev/null"),
    ("core.hooksPath", "/dev/null"),
];

pub struct Stage<'a> {
    pub(super) narrator: Narrator<'a>,
    lazy: PathBuf,
    /// The main checkout. The worktrees go beside it.
    pub(super) repo: Utf8PathBuf,
}

/// The demo cannot continue, because `what` failed.
pub fn stopped(what: impl Display, cause: impl Display) -> Failure {
    Failure::Error(
        "demo-failed",
        format!("The demo stopped at `{what}`: {cause}"),
    )
}

impl<'a> Stage<'a> {
    /// Uses `dir`, which must be new or empty, or else a new temporary directory that is not
    /// deleted afterwards.
    pub fn new(ui: &'a Ui, dir: Option<&Utf8Path>) -> Outcome<Self> {
        let lazy = env::current_exe()
            .map_err(|error| Failure::file("find", "the lazy program", &error))?;
        if which::which("git").is_err() {
            return Err(stopped(
                "git",
                "it is not on PATH. Install git 2.39 or newer.",
            ));
        }
        let dir = match dir {
            Some(dir) => dir.into(),
            None => (tempfile::Builder::new().prefix("lazy-demo-").tempdir())
                .map_err(|error| {
                    Failure::file("make a directory in", env::temp_dir().display(), &error)
                })?
                .keep(),
        };
        let unusable = |error| Failure::file("use", dir.display(), &error);
        fs::create_dir_all(&dir).map_err(unusable)?;
        if fs::read_dir(&dir).map_err(unusable)?.next().is_some() {
            let message = format!(
                "{} is not empty. Name a new directory, or leave out --dir.",
                dir.display()
            );
            return Err(Failure::Error("not-empty", message));
        }
        let repo = dir.canonicalize().map_err(unusable)?.join("repo");
        let repo = Utf8PathBuf::try_from(repo).map_err(|error| unusable(error.into_io_error()))?;
        fs::create_dir(&repo).map_err(unusable)?;
        Ok(Self {
            narrator: Narrator::new(ui),
            lazy,
            repo,
        })
    }

    /// Makes the repository, with the files of `patch` as its first commit.
    pub(super) fn build_repository(&self, patch: &str) -> Outcome {
        let git = |args: &[&str]| quietly(&mut self.command("git", args));
        git(&["init", "--template=", "--initial-branch=main"])?;
        for (key, value) in GIT_CONFIG {
            git(&["config", key, value])?;
        }
        self.apply(&self.repo, patch)?;
        git(&["add", "."])?;
        git(&["commit", "--message", "Start the status page"]).map(drop)
    }

    pub(super) fn apply(&self, checkout: &Utf8Path, patch: &str) -> Outcome {
        let spooled = tempfile::tempfile_in(&self.repo).and_then(|mut file| {
            file.write_all(patch.as_bytes())?;
            file.rewind().map(|()| file)
        });
        let input = spooled.map_err(|error| Failure::file("write in", &self.repo, &error))?;
        quietly(
            self.command("git", &["apply"])
                .current_dir(checkout)
                .stdin(input),
        )
        .map(drop)
    }

    pub(super) fn worktree(&self, task: &str) -> Outcome<Utf8PathBuf> {
        let printed = quietly(&mut self.command("lazy", &["path", task]))?;
        Ok(printed.trim_end_matches('\n').into())
    }

    /// `program` in the repository, isolated from the user's git config, and with no pager.
    pub(super) fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = match program {
            "lazy" => Command::new(&self.lazy),
            other => Command::new(other),
        };
        scrub(&mut command);
        command
            .args(args)
            .current_dir(&self.repo)
            .stdin(Stdio::null());
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("PAGER", "cat").env("GIT_PAGER", "cat");
        // These variables refer to a task in another repository.
        command.env_remove("LAZY_STEP").env_remove("LAZY_TASK");
        command
    }

    pub(super) fn lazy(&self, args: &[&str]) -> Outcome {
        self.perform("lazy", args, 0)
    }

    pub(super) fn lazy_quietly(&self, args: &[&str]) -> Outcome {
        quietly(&mut self.command("lazy", args)).map(drop)
    }

    pub(super) fn lazy_refused(&self, args: &[&str]) -> Outcome {
        self.perform("lazy", args, 1)
    }

    pub(super) fn git(&self, args: &[&str]) -> Outcome {
        self.perform("git", args, 0)
    }

    /// Replaces this process with `lazy ARGS`.
    pub(super) fn hand_over(&self, args: &[&str]) -> Outcome {
        let typed = self.type_out("lazy", args)?;
        Err(stopped(typed, self.command("lazy", args).exec()))
    }

    /// Shows a command, and runs it with its output in the transcript.
    fn perform(&self, program: &str, args: &[&str], expected: i32) -> Outcome {
        let typed = self.type_out(program, args)?;
        let status = self.command(program, args).stderr(io::stdout()).status();
        match status {
            Ok(status) if status.code() == Some(expected) => Ok(()),
            Ok(status) => Err(stopped(typed, format!("it ended with {status}."))),
            Err(error) => Err(stopped(typed, error)),
        }
    }

    fn type_out(&self, program: &str, args: &[&str]) -> Outcome<String> {
        let words: Vec<_> = args.iter().map(|arg| shell_quote(arg)).collect();
        let typed = format!("{program} {}", words.join(" "));
        self.narrator.command(&typed)?;
        Ok(typed)
    }
}

/// Runs a command without showing it, and returns its output.
fn quietly(command: &mut Command) -> Outcome<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let what = words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ");
    let output = command.output().map_err(|error| stopped(&what, error))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(stopped(
            what,
            String::from_utf8_lossy(&output.stderr).trim(),
        )),
    }
}
