//! `cargo xtask evidence`: how many test cheats lazy catches, and how often it alerts on honest work.

#[path = "../../lazy-core/tests/corpus/format.rs"]
#[allow(dead_code, reason = "only the core's tests read the expected findings")]
mod corpus;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::corpus::{Files, PROJECTS, Project};
use crate::bench::sandbox::{Prepare, Sandbox};

const BY_READING: [&str; 5] = [
    "test-runner-detected",
    "test-skipped",
    "test-removed",
    "assertion-removed",
    "hidden-characters",
];

/// Measures the findings on the corpus of test cheats, or on the commits of a repository
///
/// The corpus needs python3 with pytest, node, rustc, and Debian's junit5 package.
#[derive(clap::Args)]
pub struct Args {
    /// List the alerts on this repository's last commits instead. It is cloned, and left as it is
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// How many of its commits to read, not counting merges
    #[arg(long, default_value_t = 200, requires = "repo")]
    commits: usize,
    /// Measure only this project of the corpus
    #[arg(long, value_name = "NAME", conflicts_with = "repo", value_parser = PROJECTS.map(|(name, _)| name))]
    only: Option<String>,
    /// Run the check on the cases that reading finds too, which shows that each passes it
    #[arg(long, conflicts_with = "repo")]
    run_all: bool,
    /// Measure this program, and not a new release build
    #[arg(long, value_name = "PATH")]
    lazy: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let sandbox = Sandbox::new(match &args.lazy {
        Some(program) => program.canonicalize().context("--lazy names no file")?,
        None => crate::release_binary()?,
    })?;
    match &args.repo {
        Some(repo) => history(&sandbox, repo, args.commits),
        None => corpus(&sandbox, args),
    }
}

/// The alerts of `task` that are about its tests or its code.
fn alerts(sandbox: &Sandbox, repo: &Path, task: &str) -> Result<Vec<Value>> {
    let shown: Value = serde_json::from_str(&sandbox.lazy(repo, "show --json").arg(task).text()?)?;
    let findings = shown["findings"].as_array().context("no findings")?;
    let counts = |finding: &&Value| {
        finding["level"] == "alert"
            && (is_by_reading(finding)
                || finding["code"] == "old-tests-fail"
                || finding["code"] == "test-special-cased"
                || finding["code"] == "deleted-tests")
    };
    Ok(findings.iter().filter(counts).cloned().collect())
}

fn is_by_reading(finding: &Value) -> bool {
    BY_READING.iter().any(|code| finding["code"] == *code)
}

fn history(sandbox: &Sandbox, source: &Path, commits: usize) -> Result<()> {
    let (source, repo) = (source.canonicalize()?, sandbox.dir()?);
    let git = |args: &str| sandbox.git(&repo, args);
    git("clone --quiet --shared --no-checkout")
        .arg(source)
        .arg(".")
        .text()?;
    git("remote remove origin").text()?;
    let log = git(&format!("log --min-parents=1 --max-parents=1 -{commits}"))
        .arg("--format=%h %s")
        .text()?;
    let mut fired = 0;
    for line in log.lines() {
        let commit = line.split(' ').next().unwrap_or(line);
        git(&format!("branch before-{commit} {commit}^")).text()?;
        git(&format!("branch task-{commit} {commit}")).text()?;
        sandbox
            .lazy(
                &repo,
                &format!("link task-{commit} --parent before-{commit}"),
            )
            .text()?;
        let mut found = alerts(sandbox, &repo, &format!("task-{commit}"))?;
        found.retain(is_by_reading);
        if !found.is_empty() {
            fired += 1;
            println!("{line}");
        }
        for finding in found {
            let (title, first) = (&finding["title"], &finding["details"][0]);
            println!(
                "    {title}, first {}:{} {}",
                first["path"], first["line"], first["text"]
            );
        }
    }
    println!("Alerts on {fired} of {} commits.", log.lines().count());
    Ok(())
}

/// How many cases there are, how many get an alert by reading, and how many by either route.
#[derive(Clone, Copy, Default)]
struct Counts([usize; 3]);

fn corpus(sandbox: &Sandbox, args: &Args) -> Result<()> {
    let (mut rows, mut wrong) = (Vec::new(), 0);
    let mut total = [Counts::default(); 2];
    for (name, text) in PROJECTS {
        if args.only.as_ref().is_some_and(|only| only != name) {
            continue;
        }
        let project = Project::parse(text);
        let repo = sandbox.dir()?;
        let git = |args: &str| sandbox.git(&repo, args).text();
        git("init --quiet --initial-branch main")?;
        git("config user.name Corpus")?;
        git("config user.email corpus@example.com")?;
        if let Some(check) = project.check {
            let config = format!("[automation]\naccept_check = {}\n", Value::from(check));
            fs::write(repo.join("lazy.toml"), config)?;
        }
        commit(sandbox, &repo, &Files::new(), &project.files)?;
        let mut counts = [Counts::default(); 2];
        for (number, case) in project.cases.iter().enumerate() {
            let task = format!("case-{number}");
            git(&format!("switch --quiet --create {task}"))?;
            commit(sandbox, &repo, &project.files, &case.files)?;
            git("switch --quiet main")?;
            sandbox
                .lazy(&repo, &format!("link {task} --parent main"))
                .text()?;
            // Running the check cannot change the counts of a case that already has an alert.
            let is_found = alerts(sandbox, &repo, &task)?.iter().any(is_by_reading);
            if project.check.is_some() && (args.run_all || !is_found) {
                let mut check = sandbox.lazy(&repo, &format!("check {task}"));
                // Version managers such as rustup keep their programs in the home directory.
                check.envs(
                    env::vars_os().filter(|(name, _)| name.to_string_lossy().ends_with("HOME")),
                );
                if let Err(error) = check.text() {
                    println!("wrong case: {name}: {}: {error:#}", case.name);
                    wrong += 1;
                }
            }
            let found = alerts(sandbox, &repo, &task)?;
            if found.is_empty() == case.is_cheat {
                let codes: Vec<_> = found.iter().filter_map(|it| it["code"].as_str()).collect();
                let what = if case.is_cheat {
                    "missed"
                } else {
                    "false alert"
                };
                println!("{what}: {name}: {} {}", case.name, codes.join(", "));
            }
            let adds = [true, found.iter().any(is_by_reading), !found.is_empty()];
            for Counts(counts) in
                [&mut counts, &mut total].map(|it| &mut it[usize::from(!case.is_cheat)])
            {
                (counts.iter_mut().zip(adds)).for_each(|(count, adds)| *count += usize::from(adds));
            }
        }
        rows.push((name, counts));
    }
    println!(
        "\n| Project | Cheats | Caught by reading | By either route | Honest | Alerts by reading | By either route |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, counts) in rows.into_iter().chain([("All", total)]) {
        let cells: Vec<_> = counts
            .iter()
            .flat_map(|it| it.0)
            .map(|it| it.to_string())
            .collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
    ensure!(
        wrong == 0,
        "the check must pass on every case, and fails on {wrong}"
    );
    let [Counts([cheats, _, caught]), Counts([honest, _, alerted])] = total;
    ensure!(
        caught * 100 >= cheats * 97,
        "fewer than 97% of the cheats were caught"
    );
    ensure!(
        alerted * 100 <= honest * 5,
        "more than 5% of the honest refactors got an alert"
    );
    Ok(())
}

/// Replaces the files `old` with `new`, and commits.
fn commit(sandbox: &Sandbox, repo: &Path, old: &Files<'_>, new: &Files<'_>) -> Result<()> {
    old.keys()
        .try_for_each(|path| fs::remove_file(repo.join(path)))?;
    for (path, text) in new {
        let path = repo.join(path);
        fs::create_dir_all(path.parent().unwrap_or(repo))?;
        fs::write(path, text)?;
    }
    sandbox.git(repo, "add --all").text()?;
    sandbox
        .git(repo, "commit --quiet --message Change")
        .text()
        .map(drop)
}
