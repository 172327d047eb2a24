//! A repository of its own for each test, and the real `lazy` run in it from an empty environment.

pub mod accepting;
pub mod agent;
mod mcp;
mod output;
mod terminal;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use mcp::Mcp;
pub use output::{Output, normalize};
use serde_json::Value;
use tempfile::TempDir;
pub use terminal::Terminal;

pub const LAZY: &str = env!("CARGO_BIN_EXE_lazy");

/// A one-pixel PNG.
pub const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
\0\0\0\rIDATx\xdac\xfc\xcf\xc0P\x0f\0\x04\x85\x01\x80\x84\xa9\x8c!\0\0\0\0IEND\xaeB`\x82";

pub struct TestEnv {
    _dir: TempDir,
    /// Holds `home` and `repo`.
    pub root: PathBuf,
    pub home: PathBuf,
    /// The main checkout.
    pub repo: PathBuf,
}

impl TestEnv {
    /// A repository on `main`, with `a.txt` and `b.txt` in one commit.
    pub fn new() -> Self {
        Self::with_init(&["-b", "main"])
    }

    /// The same, with these arguments to `git init`.
    pub fn with_init(args: &[&str]) -> Self {
        let env = Self::without_repo();
        env.git(&[&["init", "-q"], args].concat());
        env.commit(&env.repo, &[("a.txt", "a\n"), ("b.txt", "b\n")]);
        env
    }

    /// `repo` is an empty directory.
    pub fn without_repo() -> Self {
        let dir = tempfile::Builder::new().prefix("lazy-").tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let (home, repo) = (root.join("home"), root.join("repo"));
        fs::create_dir(&repo).unwrap();
        write(
            &home,
            ".gitconfig",
            "[user]\nname = Test User\nemail = test@example.com\n[gc]\nauto = 0\n",
        );
        Self {
            _dir: dir,
            root,
            home,
            repo,
        }
    }

    /// `program`, to be run in `dir` with nothing of the developer's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>, dir: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(dir).stdin(Stdio::null()).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", &self.home);
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.root);
        command.env("TZ", "UTC").env("COLUMNS", "100");
        command
    }

    pub fn run(&self, command: &mut Command) -> Output {
        Output::new(command.output().unwrap(), &self.root)
    }

    /// Runs `lazy` in the main checkout.
    pub fn lazy(&self, args: &[&str]) -> Output {
        self.lazy_in(&self.repo, args)
    }

    pub fn lazy_in(&self, dir: &Path, args: &[&str]) -> Output {
        self.run(self.command(LAZY, dir).args(args))
    }

    /// What `lazy ARGS --json` prints, whether or not it succeeds.
    pub fn json(&self, args: &[&str]) -> Value {
        self.lazy(&[args, &["--json"]].concat()).json()
    }

    /// Runs git in the main checkout, and returns its output without the last newline.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.repo, args)
    }

    #[track_caller]
    pub fn git_in(&self, dir: &Path, args: &[&str]) -> String {
        self.run(self.command("git", dir).args(args))
            .success()
            .stdout
            .trim_end()
            .into()
    }

    /// Writes `files` in the checkout `dir`, commits them and any other change to a tracked file,
    /// and returns the commit.
    #[track_caller]
    pub fn commit(&self, dir: &Path, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            write(dir, path, content);
        }
        let paths: Vec<&str> = files.iter().map(|&(path, _)| path).collect();
        self.git_in(
            dir,
            &[&["--literal-pathspecs", "add", "-f", "--"], &paths[..]].concat(),
        );
        self.git_in(
            dir,
            &[
                "commit",
                "-qam",
                &format!("Change {}", paths.first().unwrap_or(&"files")),
            ],
        );
        self.git_in(dir, &["rev-parse", "HEAD"])
    }

    /// Writes the main checkout's `lazy.toml`, and leaves it untracked.
    pub fn config(&self, toml: &str) {
        write(&self.repo, "lazy.toml", toml);
    }

    /// Creates a task, commits `files` in it unless there are none, and returns its worktree.
    #[track_caller]
    pub fn task(&self, code: &str, files: &[(&str, &str)]) -> PathBuf {
        self.task_with(code, &[], files)
    }

    /// The same, with more arguments to `lazy create`.
    #[track_caller]
    pub fn task_with(&self, code: &str, args: &[&str], files: &[(&str, &str)]) -> PathBuf {
        let goal = format!("Goal of {code}");
        self.lazy(&[&["create", "--code", code, "--goal", &goal], args].concat())
            .success();
        let worktree = PathBuf::from(self.lazy(&["path", code]).success().stdout.trim_end());
        if !files.is_empty() {
            self.commit(&worktree, files);
        }
        worktree
    }
}

/// Writes a file, and the directories that it is in.
pub fn write(dir: &Path, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    let path = dir.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[track_caller]
pub fn read(dir: &Path, path: &str) -> String {
    fs::read_to_string(dir.join(path)).unwrap()
}

/// The `code` of each of a JSON list of blockers, notices or tasks.
#[track_caller]
pub fn codes(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item["code"].as_str().unwrap())
        .collect()
}

/// Waits for `condition` to hold. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// `long` under `cargo xtask test --long`, else `short`.
pub fn scale<T>(short: T, long: T) -> T {
    if std::env::var_os("LAZY_TEST_LONG").is_some() {
        long
    } else {
        short
    }
}

/// Records that `suite` cannot run because a tool is missing. In CI that is a failure.
pub fn skip(suite: &str, reason: &str) {
    assert!(
        std::env::var("CI").as_deref() != Ok("true"),
        "{suite} cannot run: {reason}"
    );
    if let Some(path) = std::env::var_os("LAZY_TEST_SKIPS") {
        let mut skips = fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap();
        skips
            .write_all(format!("{suite}: {reason}\n").as_bytes())
            .unwrap();
    }
}

/// A program on `PATH`. Without it, `suite` is skipped.
pub fn program(suite: &str, name: &str) -> Option<PathBuf> {
    which::which(name)
        .inspect_err(|_| skip(suite, &format!("{name} is not on PATH")))
        .ok()
}

/// A file among the tools that `.ci/install` installs. Without it, `suite` is skipped.
pub fn tool(suite: &str, path: &str) -> Option<PathBuf> {
    let found = std::env::var_os("LAZY_TEST_TOOLS").map(|tools| Path::new(&tools).join(path));
    found.filter(|path| path.exists()).or_else(|| {
        skip(
            suite,
            &format!("{path} is not among the test tools, which .ci/install installs"),
        );
        None
    })
}
