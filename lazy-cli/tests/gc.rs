//! `lazy gc`.

use crate::common::accepting::{changed, lands, sh};
use crate::common::agent::DILIGENT;
use crate::common::{LAZY, TestEnv, read, write};

const EVERYTHING: [&str; 3] = ["gc", "--older-than", "0"];

fn refs(env: &TestEnv, task: &str) -> usize {
    let listed = env.git(&["for-each-ref", &format!("refs/lazy/{task}/")]);
    listed.lines().count()
}

/// Every object that lazy's own refs keep.
fn kept_objects(env: &TestEnv) -> String {
    let list = "git rev-list --objects --no-object-names --glob=refs/lazy | sort";
    sh(env, &env.repo, list)
}

#[test]
fn ended_tasks_lose_logs_and_refs_and_can_still_be_reverted_and_reopened() {
    let env = TestEnv::new();
    env.script_agent(&DILIGENT.replace("a.txt", "$LAZY_TASK.txt"), "");
    let tasks = ["merged", "squashed", "closed", "open"];
    tasks.iter().for_each(|code| env.create(code));
    env.lazy(&["start", "--all", "--wait"]).success();
    env.lazy(&[&["start", "--wait"], &tasks[..]].concat())
        .success();
    lands(&env, &["merged"]);
    lands(&env, &["squashed", "--style", "squash"]);
    let worktree = std::path::PathBuf::from(env.lazy(&["path", "closed"]).stdout.trim_end());
    write(&worktree, "closed.txt", "uncommitted\n");
    env.lazy(&["close", "closed"]).success();
    assert_eq!(
        env.lazy(&["gc"]).success().stdout,
        "There is nothing to prune.\n"
    );

    env.lazy(&["gc", "--older-than", "30d"]).success();
    let typo = env.lazy(&["gc", "--older-than", "2w"]);
    assert!(typo.stderr.contains("a number of days"), "{}", typo.stderr);

    let (objects, before) = (kept_objects(&env), tasks.map(|code| refs(&env, code)));
    let mut planned = env.json(&[&EVERYTHING[..], &["--dry-run"]].concat());
    assert_eq!(tasks.map(|code| refs(&env, code)), before);
    planned["dry_run"] = false.into();
    assert_eq!(env.json(&EVERYTHING), planned);
    assert_eq!(planned["logs"]["files"], 3);
    assert!(planned["cache"]["bytes"].as_u64().unwrap() > 0);
    assert_eq!(tasks.map(|code| refs(&env, code)), [1, 2, 1, before[3]]);
    assert_eq!(planned["refs"], before[..3].iter().sum::<usize>() - 4);
    assert_eq!(kept_objects(&env), objects);

    sh(
        &env,
        &env.repo,
        "git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    assert!(env.lazy(&["log", "open"]).stdout.contains("Turn 1"));
    assert!(
        env.lazy(&["log", "merged"])
            .stderr
            .contains("`lazy gc` has removed it")
    );
    for code in ["merged", "squashed"] {
        env.lazy(&["diff", code, "--full", "--turn", "1"]).success();
        env.lazy(&["revert", code]).success();
        assert_eq!(
            changed(&env, &format!("revert-{code}")),
            format!("{code}.txt")
        );
    }
    env.lazy(&["reopen", "closed"]).success();
    assert_eq!(read(&worktree, "closed.txt"), "uncommitted\n");
}

#[test]
fn an_open_tasks_subtasks_are_left_alone() {
    let env = TestEnv::new();
    env.task("whole", &[]);
    env.task_with("part", &["--parent", "whole"], &[("c.txt", "c\n")]);
    lands(&env, &["part"]);
    assert_eq!(env.json(&EVERYTHING)["refs"], 0);
    lands(&env, &["whole"]);
    assert!(refs(&env, "part") > 1);
    env.lazy(&EVERYTHING).success();
    assert_eq!(refs(&env, "part"), 1);
}

#[test]
fn the_trash_stays_for_14_days_and_a_closed_tasks_repositories_for_ever() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[(".gitignore", ".env\nvendor\n")]);
    let worktree = env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &worktree,
        "echo key >.env; git init -q vendor; cd vendor; touch x; save",
    );
    env.lazy(&["close", "t"]).success();
    assert_eq!(env.json(&EVERYTHING)["trash"]["files"], 0);

    let trash = "~/.local/share/lazy/*/trash/t.1";
    sh(&env, &env.repo, &format!("touch -t 202001010000 {trash}"));
    let in_trash = || sh(&env, &env.repo, &format!("echo $(ls -A {trash})"));
    assert_eq!(env.json(&["gc", "--dry-run"])["trash"]["files"], 1);
    assert_eq!(in_trash(), ".env vendor");
    let freed = env.lazy(&["gc"]).success().stdout;
    assert!(
        freed.contains("Trash  1 file") && freed.contains("Freed"),
        "{freed}"
    );
    assert_eq!(in_trash(), "vendor");
    env.lazy(&["reopen", "t"]).success();
    assert_eq!(sh(&env, &worktree, "git -C vendor log --format=%s"), "Save");
}

#[test]
fn an_agents_step_cannot_prune() {
    let env = TestEnv::new();
    let mut in_step = env.command(LAZY, &env.repo);
    env.run(in_step.arg("gc").env("LAZY_STEP", "work"))
        .refused("inside an agent's step");
}
