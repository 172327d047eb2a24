//! A scratch directory, and commands that run in it with none of the developer's settings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Sandbox {
    dir: TempDir,
    program: PathBuf,
}

impl Sandbox {
    /// `program` is the `lazy` to measure.
    pub fn new(program: PathBuf) -> Result<Self> {
        let dir = TempDir::with_prefix("lazy-bench-")?;
        let config = "[user]\nname = Benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        fs::write(dir.path().join(".gitconfig"), config)?;
        Ok(Self { dir, program })
    }

    /// A new, empty directory.
    pub fn dir(&self) -> Result<PathBuf> {
        Ok(TempDir::with_prefix_in("dir-", &self.dir)?.keep())
    }

    fn command(&self, program: impl AsRef<OsStr>, dir: &Path, args: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(args.split_whitespace())
            .current_dir(dir)
            .stdin(Stdio::null())
            .env_clear();
        command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command
            .env("HOME", self.dir.path())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// Git in `dir`, with `args` split at spaces.
    pub fn git(&self, dir: &Path, args: &str) -> Command {
        self.command("git", dir, args)
    }

    pub fn shell(&self, dir: &Path, script: &str) -> Command {
        let mut command = self.command("sh", dir, "-c");
        command.arg(script);
        command
    }

    /// lazy in `dir`, with `args` split at spaces.
    pub fn lazy(&self, dir: &Path, args: &str) -> Command {
        self.command(&self.program, dir, args)
    }
}

/// For set-up, which is not timed.
pub trait Prepare {
    /// Runs it, and returns what it printed, trimmed.
    fn text(&mut self) -> Result<String>;
}

impl Prepare for Command {
    fn text(&mut self) -> Result<String> {
        let output = self
            .output()
            .with_context(|| format!("{self:?} could not be run"))?;
        ensure!(
            output.status.success(),
            "{self:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }
}
