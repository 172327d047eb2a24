//! Starting git. Every git process of the adapters is started here.

mod session;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::Cancel;
use lazy_core::internal::adapter::{ObjectId, PortError, PortResult, text};
use rustix::process::{Pid, Signal, kill_process_group};

use super::error::GIT_FAILED;
use super::terminal::{self, Prompts};
use super::{Environment, Repository, installation, parse};
use crate::adapters::trace::Timer;

pub use session::Session;

/// Settings that override the user's config. A later one overrides an earlier one.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "submodule.recurse=false",
    "i18n.commitEncoding=UTF-8",
    // Other lazy commands hold these locks for an instant.
    "core.filesRefLockTimeout=1000",
    "reftable.lockTimeout=5000",
];

/// Turns off the hooks that plumbing runs: those in a directory, and those in the config.
const NO_HOOKS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "hook.post-checkout.enabled=false",
    "hook.post-index-change.enabled=false",
    "hook.pre-auto-gc.enabled=false",
    "hook.reference-transaction.enabled=false",
];

/// A git command that has not started yet.
pub struct Call<'a> {
    environment: &'a Environment,
    command: Command,
    words: &'static str,
    args: Vec<OsString>,
    input: Vec<u8>,
    hooks: bool,
    guard: Option<&'a File>,
    unattended: bool,
    own_group: bool,
    checkout: Option<(&'a Repository, Utf8PathBuf)>,
    timer: Option<Timer>,
}

impl<'a> Call<'a> {
    /// `words` is the subcommand with its fixed options, split at spaces.
    pub fn new(environment: &'a Environment, dir: &Utf8Path, words: &'static str) -> Self {
        let mut command = environment.git();
        command.current_dir(dir).envs([
            // Git's messages are in English, and filters keep the user's character set.
            ("LANGUAGE", "C"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_OPTIONAL_LOCKS", "0"),
        ]);
        if terminal::available().is_none() {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        let call = Self {
            environment,
            command,
            words,
            args: Vec::new(),
            input: Vec::new(),
            hooks: false,
            guard: None,
            unattended: false,
            own_group: false,
            checkout: None,
            timer: None,
        };
        call.settings(SETTINGS)
    }

    /// Adds an option of git's own, which goes before the subcommand.
    pub fn option(mut self, option: impl AsRef<OsStr>) -> Self {
        self.command.arg(option);
        self
    }

    pub fn git_dir(self, git_dir: &Utf8Path) -> Self {
        let git_dir = self.environment.spell(git_dir);
        self.option(format!("--git-dir={git_dir}"))
    }

    /// Sets the working tree, and keeps the user's filters from running any of its files.
    pub fn work_tree(mut self, repository: &'a Repository, root: &Utf8Path) -> Self {
        self.checkout = Some((repository, root.into()));
        self.option(format!("--work-tree={root}"))
    }

    pub fn settings(self, settings: &[&str]) -> Self {
        (settings.iter()).fold(self, |call, setting| call.option("-c").option(setting))
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        (self.args).extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn ids<'i>(self, ids: impl IntoIterator<Item = &'i ObjectId>) -> Self {
        self.args(ids.into_iter().map(ObjectId::as_str))
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Leaves the user's hooks on.
    pub fn with_hooks(mut self) -> Self {
        self.hooks = true;
        self
    }

    /// With a guard, Ctrl-C does not reach the child, and the guard file is its stderr. The child
    /// then shares the guard's lock, which stays held while the child runs, even if lazy is killed.
    pub fn guarded(mut self, guard: Option<&'a File>) -> Self {
        self.guard = guard;
        self
    }

    /// Fails the call if one of the user's programs prompts on the terminal.
    pub fn unattended(mut self) -> Self {
        self.unattended = true;
        self
    }

    /// Runs to the end, whatever the exit status.
    pub fn output(mut self) -> PortResult<Output<'a>> {
        let log = self.guard.map(Log::share).transpose();
        let log = log.map_err(|error| self.broken(&error))?;
        let mut child = self.spawn(log.as_ref())?;
        let prompts = self.watch_prompts(&child, !self.unattended);
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            if let Some(mut stdin) = stdin.filter(|_| !self.input.is_empty()) {
                // If git stops reading, its exit status gives the reason.
                let input = &self.input;
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        });
        let output = output.map_err(|error| self.broken(&error))?;
        let stderr = log.map_or(output.stderr, |log| log.read());
        Ok(self.ended(output.status, output.stdout, &stderr, prompts))
    }

    /// The standard output of a call that must succeed.
    pub fn run(self) -> PortResult<Vec<u8>> {
        self.output()?.success()
    }

    /// Like [`Self::run`], for a call whose exit status 1 means "no".
    pub fn optional(self) -> PortResult<Option<Vec<u8>>> {
        match self.output()? {
            output if output.status.code() == Some(1) => Ok(None),
            output => output.success().map(Some),
        }
    }

    /// The id that the call prints.
    pub fn id(self) -> PortResult<ObjectId> {
        parse::id(&self.run()?)
    }

    /// Runs a call that prints little, and may wait for a network. Gives `None` if it was ended,
    /// with all that it started, after `limit` or by `cancel`.
    pub fn output_until(
        mut self,
        limit: Duration,
        cancel: &Cancel,
    ) -> PortResult<Option<Output<'a>>> {
        self.own_group = true;
        let log = tempfile::tempfile().map(|file| Log { file, start: 0 });
        let log = log.map_err(|error| self.broken(&error))?;
        let mut child = self.spawn(Some(&log))?;
        child.stdin = None;
        let (group, prompts) = (
            Pid::from_child(&child),
            self.watch_prompts(&child, !self.unattended),
        );
        let mut has_ended = || !matches!(child.try_wait(), Ok(None));
        wait_until(limit, || has_ended() || cancel.is_cancelled());
        if !has_ended() {
            // On this signal git removes its lock files.
            let _ = kill_process_group(group, Signal::TERM);
            if !wait_until(Duration::from_secs(2), &mut has_ended) {
                let _ = kill_process_group(group, Signal::KILL);
            }
            let _ = child.wait();
            return Ok(None);
        }
        let output = child.wait_with_output();
        let output = output.map_err(|error| self.broken(&error))?;
        Ok(Some(self.ended(
            output.status,
            output.stdout,
            &log.read(),
            prompts,
        )))
    }

    fn spawn(&mut self, log: Option<&Log>) -> PortResult<Child> {
        let stderr = log.map(|log| log.file.try_clone()).transpose();
        let stderr = stderr.map_err(|error| self.broken(&error))?;
        // If it were killed with lazy's process group, this call would leave a ref locked until
        // someone removed the lock.
        let writes_refs = self.name() == "update-ref" && !self.hooks;
        let has_own_group = self.has_own_group() || writes_refs;
        self.timer = Some(Timer::start("git", self.words));
        let command = &mut self.command;
        if !self.hooks {
            command.args(NO_HOOKS.iter().flat_map(|setting| ["-c", setting]));
        }
        if let Some((repository, root)) = &self.checkout {
            // `-c` would split a key at its first `=`, and show the value to other users.
            for (number, (key, value)) in repository.confinement(root)?.iter().enumerate() {
                let name = format!("LAZY_GIT_CONFIG_{number}");
                command.arg(format!("--config-env={key}={name}"));
                command.env(name, value);
            }
        }
        if has_own_group {
            command.process_group(0);
        }
        command.args(self.words.split(' ')).args(&self.args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(stderr.map_or_else(Stdio::piped, Stdio::from));
        command.spawn().map_err(|error| {
            let dir = self.command.get_current_dir().filter(|dir| !dir.is_dir());
            match (dir, error.kind()) {
                (Some(dir), _) => PortError::new(
                    GIT_FAILED,
                    format!("Could not run git in {}: {error}.", dir.display()),
                ),
                (None, io::ErrorKind::NotFound) => PortError::new(
                    "git-missing",
                    "git was not found on the PATH. Install git 2.39 or newer.",
                ),
                (None, _) => self.broken(&error),
            }
        })
    }

    fn has_own_group(&self) -> bool {
        self.guard.is_some() || self.unattended || self.own_group
    }

    fn watch_prompts(&self, child: &Child, may_ask: bool) -> Option<Prompts> {
        self.has_own_group().then(|| Prompts::watch(child, may_ask))
    }

    fn name(&self) -> &'static str {
        self.words.split(' ').next().unwrap_or_default()
    }

    fn broken(&self, error: &io::Error) -> PortError {
        let message = format!("Could not run `git {}`: {error}.", self.name());
        PortError::new(GIT_FAILED, message)
    }

    fn ended(
        &self,
        status: ExitStatus,
        stdout: Vec<u8>,
        stderr: &[u8],
        prompts: Option<Prompts>,
    ) -> Output<'a> {
        let mut stderr = String::from_utf8_lossy(stderr);
        if prompts.is_some_and(Prompts::finish) {
            stderr.to_mut().push_str(terminal::NOBODY_TO_ASK);
        }
        Output {
            environment: self.environment,
            name: self.name(),
            status,
            stdout,
            stderr: text::visible(&text::shorten(stderr.trim(), 4000)).into(),
        }
    }
}

/// The output and exit status of a finished call.
pub struct Output<'a> {
    environment: &'a Environment,
    name: &'static str,
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// Safe to print.
    pub stderr: String,
}

impl Output<'_> {
    pub fn success(self) -> PortResult<Vec<u8>> {
        if self.status.success() {
            Ok(self.stdout)
        } else {
            Err(self.error())
        }
    }

    /// Git's version is asked for only here, so that a call which works costs one process.
    pub fn error(&self) -> PortError {
        let version = self.environment.git().arg("--version").output();
        let version = version.ok().and_then(|said| parse::version(&said.stdout));
        if let Some(too_old) = version.and_then(installation::too_old) {
            return too_old;
        }
        let message = match self.stderr.as_str() {
            "" => format!(
                "`git {}` exited without the expected output ({}).",
                self.name, self.status
            ),
            stderr => format!("`git {}` failed: {stderr}", self.name),
        };
        PortError::new(GIT_FAILED, message)
    }
}

/// A file that takes a child's stderr, from `start` on.
struct Log {
    file: File,
    start: u64,
}

impl Log {
    fn share(file: &File) -> io::Result<Self> {
        let (start, file) = (file.metadata()?.len(), file.try_clone()?);
        Ok(Self { file, start })
    }

    fn read(&self) -> Vec<u8> {
        let mut said = vec![0; 16 << 10];
        let length = self.file.read_at(&mut said, self.start).unwrap_or(0);
        said.truncate(length);
        said
    }
}

/// Polls `done` for at most `limit`, and returns whether it became true.
pub fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() >= limit {
            return false;
        }
        let pause = start.elapsed() / 8;
        thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
    true
}
