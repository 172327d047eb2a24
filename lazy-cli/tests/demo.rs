//! `lazy demo`

use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{LAZY, TestEnv, codes, read, write};

fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn the_demo_shows_each_scene_and_its_suggested_commands_land_the_last_task() {
    let env = TestEnv::without_repo();
    let config = "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[core]\nautocrlf = true\n[init]\ndefaultBranch = trunk\n";
    write(&env.home, ".gitconfig", config);
    let transcript = env
        .lazy(&["demo", "--dir", "a demo", "--no-serve"])
        .success();
    assert_eq!(transcript.stderr, "");
    let milestones = [
        "The agent is scripted",
        "$ lazy show time-ago",
        "does not build",
        "no export named 'clockTime'",
        "Accepted time-ago",
        "3 of 3 tasks were accepted",
        "4 lines to read, of 39",
        "1 change that skips tests",
    ];
    assert!(
        milestones
            .map(|words| transcript.stdout.find(words).unwrap())
            .is_sorted(),
        "{transcript}"
    );
    assert_eq!(names_in(&env.home), [".gitconfig"]);
    assert_eq!(names_in(&env.repo.join("a demo")), ["repo", "worktrees"]);

    let repo = env.repo.join("a demo/repo");
    let shown = env
        .lazy_in(&repo, &["show", "slow-services", "--json"])
        .json();
    assert_eq!(
        codes(&shown["blockers"]),
        ["blocking-item", "protected-pending"]
    );
    assert_eq!(shown["screenshots"].as_array().unwrap().len(), 2);
    assert_eq!(shown["report"]["links"].as_array().unwrap().len(), 4);
    assert!(shown["protected"][0]["reason"].is_string());
    let regions = env
        .lazy_in(&repo, &["regions", "slow-services", "--json"])
        .json();
    assert_eq!(
        (&regions["outdated"], &regions["regions"][4]["files"]),
        (&json!(false), &json!(["package.json"]))
    );

    let (_, suggestions) = transcript.stdout.split_once("Things to try:").unwrap();
    let waits_for_a_person =
        |line: &&str| line.contains("lazy dashboard") || line.contains("lazy review");
    let script: Vec<&str> = suggestions
        .lines()
        .filter(|line| !waits_for_a_person(line))
        .collect();
    let script = format!("lazy() {{ \"$0\" \"$@\"; }}\n{}", script.join("\n"));
    env.run(env.command("sh", &env.root).args(["-ec", &script, LAZY]))
        .success();
    assert!(read(&repo, "CHANGELOG.md").contains("degraded"));
}

#[test]
fn off_a_terminal_it_prints_the_dashboards_command_and_ends() {
    let env = TestEnv::new();
    let mut demo = env.command(LAZY, &env.repo);
    demo.arg("demo")
        .env("TMPDIR", &env.home)
        .env("GIT_DIR", env.repo.join(".git"));
    assert!(
        env.run(&mut demo)
            .success()
            .stdout
            .contains("lazy dashboard slow-services --port 0")
    );
    assert!(names_in(&env.home)[1].starts_with("lazy-demo-"));
    assert_eq!(
        env.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
}

#[test]
fn the_demo_refuses_a_directory_that_is_not_empty() {
    let env = TestEnv::without_repo();
    write(&env.repo, ".mine", "mine");
    assert_snapshot!(env.lazy(&["demo", "--dir", "."]), @"
    ------- stderr -------
    error: . is not empty. Name a new directory, or leave out --dir.
    [exit status: 1]
    ");
    assert_eq!(names_in(&env.repo), [".mine"]);
}
