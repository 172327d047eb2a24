//! `cargo xtask test`: every check that a change must pass.
//!
//! The tests read these variables:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `LAZY_TEST_SKIPS` | A file. A test that lacks a tool appends `suite: reason` to it, and returns |
//! | `CI` | When `true`, such a test panics instead |
//! | `LAZY_TEST_LONG` | When `1`, crash, load and fuzz runs take their full form |
//! | `LAZY_TEST_TOOLS` | Where `.ci/install` put the newest git (`git/bin`), Gitea (`gitea/bin`), GitHub's OpenAPI description (`github-openapi`), a toolchain for macOS (`apple/bin`), Node (`node/bin`) and the npm packages (`npm/node_modules`) |

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use crate::{cargo, execute, generate};

/// The tests that depend on git's version: a target, and how their names start.
const GIT_TESTS: [(&str, &[&str]); 2] = [
    ("--lib", &["adapters"]),
    (
        "--test runner",
        &[
            "accept",
            "cleanup",
            "diff",
            "hooks",
            "landing",
            "merge",
            "recovery",
            "sync",
            "worktrees",
        ],
    ),
];

/// Checks formatting, lints, docs, scripts and generated files, and runs the tests
///
/// A suite whose tool is missing is skipped and named; with CI=true that is a failure.
#[derive(clap::Args)]
pub struct Args {
    /// Run the crash, load and fuzz tests at full length
    #[arg(long)]
    long: bool,
}

type Step = fn(&Run) -> Result<()>;

pub fn run(args: &Args) -> Result<()> {
    let steps: [(&str, Step); 9] = [
        ("format", Run::format),
        ("clippy", |run| run.clippy("--workspace --all-targets")),
        ("clippy as an embedder", |run| {
            run.clippy("--package lazy-cli --no-default-features --lib --example accept_ready")
        }),
        ("types for macOS", Run::macos),
        ("rustdoc", Run::rustdoc),
        ("scripts", Run::scripts),
        ("generated files", |_| generate::check()),
        ("tests", |run| execute(&mut run.tests("--no-fail-fast"))),
        ("tests on the old git", Run::old_git),
    ];
    let default_tools = || Some(env::home_dir()?.join(".cache/lazy-test-tools"));
    let tools = env::var_os("LAZY_TEST_TOOLS")
        .map(PathBuf::from)
        .or_else(default_tools);
    let skips = tempfile::Builder::new().append(true).tempfile()?;
    let run = Run {
        long: args.long,
        tools: tools.filter(|dir| dir.is_dir()),
        skips,
    };

    let mut failed = Vec::new();
    for (name, step) in steps {
        eprintln!("== {name}");
        if let Err(error) = step(&run) {
            eprintln!("{name} failed: {error:#}");
            failed.push(name);
        }
    }
    let skips = fs::read_to_string(run.skips.path())?;
    for skip in skips.lines().collect::<BTreeSet<_>>() {
        eprintln!("Skipped {skip}");
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    ensure!(
        skips.is_empty() || !env::var("CI").is_ok_and(|ci| ci == "true"),
        "with CI=true no suite may be skipped; `.ci/install` installs their tools"
    );
    eprintln!(
        "{} passed.",
        if skips.is_empty() {
            "Everything"
        } else {
            "Everything else"
        }
    );
    Ok(())
}

struct Run {
    long: bool,
    tools: Option<PathBuf>,
    skips: NamedTempFile,
}

impl Run {
    fn skip(&self, suite: &str, reason: &str) -> Result<()> {
        Ok(writeln!(&self.skips, "{suite}: {reason}")?)
    }

    /// Runs a cargo command that a minimal toolchain lacks.
    fn component(&self, component: &str, verb: &str, args: &str) -> Result<()> {
        if !cargo(&format!("{verb} --version"))
            .output()?
            .status
            .success()
        {
            let reason = format!("it is not installed; run `rustup component add {component}`");
            return self.skip(component, &reason);
        }
        execute(&mut cargo(&format!("{verb} {args}")))
    }

    fn format(&self) -> Result<()> {
        self.component("rustfmt", "fmt", "--all --check")
    }

    fn clippy(&self, selection: &str) -> Result<()> {
        self.component(
            "clippy",
            "clippy",
            &format!("--locked {selection} -- --deny warnings"),
        )
    }

    /// Nothing is linked, so the dependencies' C code is not compiled.
    fn macos(&self) -> Result<()> {
        let bin = self.tools.as_ref().map(|tools| tools.join("apple/bin"));
        let Some(bin) = bin.filter(|bin| bin.join("cargo").exists()) else {
            return self.skip("macOS", "its toolchain is not installed; run `.ci/install`");
        };
        let args = "check --locked --workspace --all-targets --target aarch64-apple-darwin";
        execute(
            Command::new(bin.join("cargo"))
                .args(args.split(' '))
                .args(["--target-dir", "target/apple"])
                .env("PATH", path_with(&bin)?)
                .env("RUSTC", bin.join("rustc"))
                .envs(["CC", "AR"].map(|tool| (format!("{tool}_aarch64_apple_darwin"), "true"))),
        )
    }

    fn rustdoc(&self) -> Result<()> {
        execute(cargo("doc --locked --workspace --no-deps").env("RUSTDOCFLAGS", "--deny warnings"))
    }

    /// Only the pinned `tsc` is used: other versions report different errors.
    fn scripts(&self) -> Result<()> {
        let project = Path::new("lazy-web/tsconfig.json");
        if !project.exists() {
            return Ok(());
        }
        let tsc = "npm/node_modules/typescript/bin/tsc";
        let Some(tools) = self.tools.as_ref().filter(|tools| tools.join(tsc).exists()) else {
            return self.skip("scripts", "TypeScript is not installed; run `.ci/install`");
        };
        let mut node = Command::new(tools.join("node/bin/node"));
        execute(
            node.arg(tools.join(tsc))
                .args(["--noEmit", "--project"])
                .arg(project),
        )
    }

    /// Always the whole workspace: another selection would build the dependencies again.
    fn tests(&self, args: &str) -> Command {
        let mut tests = cargo(&format!("test --locked --workspace {args}"));
        tests.env("LAZY_TEST_SKIPS", self.skips.path());
        tests.envs(self.long.then_some(("LAZY_TEST_LONG", "1")));
        tests.envs(self.tools.iter().map(|tools| ("LAZY_TEST_TOOLS", tools)));
        tests
    }

    /// Runs [`GIT_TESTS`] again with the `git` in the directory that `LAZY_TEST_OLD_GIT` names.
    fn old_git(&self) -> Result<()> {
        let Some(dir) = env::var_os("LAZY_TEST_OLD_GIT").map(PathBuf::from) else {
            eprintln!("LAZY_TEST_OLD_GIT is not set, so one git is tested.");
            return Ok(());
        };
        execute(Command::new(dir.join("git")).arg("--version"))?;
        let path = path_with(&dir)?;
        for (target, prefixes) in GIT_TESTS {
            let mut list = self.tests(&format!("--quiet {target} -- --list"));
            let list = list.stderr(Stdio::inherit()).output()?;
            ensure!(list.status.success(), "the tests could not be listed");
            let list = String::from_utf8(list.stdout)?;
            let names = starting_with(&list, prefixes);
            // With no name at all, every test would run.
            if !names.is_empty() {
                let mut tests = self.tests(&format!("--no-fail-fast {target} -- --exact"));
                execute(tests.args(names).env("PATH", &path))?;
            }
        }
        Ok(())
    }
}

fn path_with(first: &Path) -> Result<OsString> {
    let rest = env::var_os("PATH").unwrap_or_default();
    let dirs = [std::path::absolute(first)?]
        .into_iter()
        .chain(env::split_paths(&rest));
    Ok(env::join_paths(dirs)?)
}

/// The names in a test binary's `--list` that start with one of `prefixes`.
fn starting_with<'a>(list: &'a str, prefixes: &[&str]) -> Vec<&'a str> {
    let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
    names
        .filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_picked_by_the_start_of_their_names() {
        let list = "accept::lands: test\nweb::accept_button: test\nsync::merges: test\n\n3 tests";
        assert_eq!(
            starting_with(list, &["accept", "sync"]),
            ["accept::lands", "sync::merges"]
        );
    }
}
