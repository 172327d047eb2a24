//! `lazy revert`

use serde_json::json;

use crate::common::accepting::*;
use crate::common::{LAZY, Terminal, TestEnv, read};

#[test]
fn a_merge_or_a_squash_is_undone_by_a_task_that_passes_the_gates() {
    for style in ["merge", "squash"] {
        let env = TestEnv::new();
        let config = format!("[git]\nmerge_style = '{style}'\n[permissions]\nprotected = ['new']");
        env.config(&config);
        env.commit(&env.repo, &[("NEWS", "- 0\n")]);
        for code in ["before", "t", "after"] {
            env.task(code, &[("NEWS", &format!("- 0\n- {code}\n"))]);
        }
        let tree = env.lazy(&["path", "t"]).stdout;
        sh(
            &env,
            tree.trim().as_ref(),
            "git mv b.txt moved; echo x > new; echo t > a.txt; save",
        );
        env.lazy(&["accept", "before", "t", "after"]).success();

        let made = env.json(&["revert", "t"]);
        assert_eq!(
            (&made["code"], &made["conflicts"]),
            (&json!("revert-t"), &json!([]))
        );
        assert_eq!(changed(&env, "revert-t"), "NEWS a.txt b.txt new");
        assert_eq!(show(&env, "revert-t")["reverts"], "t");
        let links = json!([{"task": "revert-t", "status": "parked"}]);
        assert_eq!(show(&env, "t")["reverted_by"], links);

        blocked(&env, "revert-t", "protected-pending");
        env.lazy(&["approve", "revert-t", "new"]).success();
        lands(&env, &["revert-t"]);
        assert_eq!(files(&env, "main"), "NEWS a.txt b.txt");
        assert_eq!(read(&env.repo, "a.txt"), "a\n");
        assert_eq!(read(&env.repo, "NEWS"), "- 0\n- before\n- after\n");
        let shown = env.lazy(&["show", "t"]).success().stdout;
        assert!(shown.contains("Reverted by task revert-t"), "{shown}");
    }
}

#[test]
fn a_revert_can_be_reverted_and_each_refusal_says_why() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "t\n")]);
    env.lazy(&["revert", "t"]).refused("is not accepted");
    lands(&env, &["t"]);
    env.lazy(&["revert", "t", "--code", "t"])
        .refused("is taken");
    insta::assert_snapshot!(env.lazy(&["revert", "t", "--code", "undo"]), @r"
    Created task undo, which reverts task t. `main` does not change until the new task is accepted.

      lazy show undo
      lazy accept undo
    ");
    env.lazy(&["revert", "t"])
        .refused("Task undo already reverts task t");
    lands(&env, &["undo"]);
    env.lazy(&["revert", "t"]).refused("nothing to revert");
    assert_eq!(env.git(&["branch", "--format=%(refname:short)"]), "main");

    env.lazy(&["revert", "undo"]).success();
    lands(&env, &["revert-undo"]);
    assert_eq!(read(&env.repo, "a.txt"), "t\n");

    env.task("by-hand", &[("c.txt", "c\n")]);
    env.git(&["merge", "-q", "lazy/by-hand"]);
    lands(&env, &["by-hand"]);
    env.lazy(&["revert", "by-hand"])
        .refused("merged without lazy");
}

#[test]
fn a_revert_that_conflicts_with_later_work_is_resolved_like_any_task() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "t\n"), ("c.txt", "c\n")]);
    lands(&env, &["t"]);
    env.commit(&env.repo, &[("a.txt", "later\n"), ("d.txt", "d\n")]);
    assert_eq!(env.json(&["revert", "t"])["conflicts"], json!(["a.txt"]));
    blocked(&env, "revert-t", "conflict");
    let script =
        "lazy sync revert-t --resolve || true; cd $(lazy path revert-t); echo both > a.txt; save";
    sh(&env, &env.repo, script);
    lands(&env, &["revert-t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt d.txt");
}

#[test]
fn a_subtask_is_reverted_where_its_change_is_now() {
    let env = TestEnv::new();
    env.config("[git]\nmerge_style = 'squash'");
    env.task("parent", &[("p", "p\n")]);
    env.task_with("sub", &["--parent", "parent"], &[("s", "s\n")]);
    lands(&env, &["sub"]);
    assert_eq!(env.json(&["revert", "sub"])["target"], "lazy/parent");
    env.lazy(&["close", "revert-sub"]).success();
    lands(&env, &["parent"]);
    assert_eq!(env.json(&["revert", "sub"])["target"], "main");
    lands(&env, &["revert-sub-2"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt p");
}

#[test]
fn upstream_commits_that_landed_with_a_task_stay() {
    for style in ["merge", "squash"] {
        let env = TestEnv::new();
        env.config(&format!("[git]\nmerge_style = '{style}'"));
        let script = "git clone -q . ../origin; git remote add origin ../origin
            (cd ../origin; echo u > upstream; save); git fetch -q origin
            git worktree add -q --no-track -b work ../work origin/main
            (cd ../work; echo t > t; save); lazy link work --code t";
        sh(&env, &env.repo, script);
        lands(&env, &["t"]);
        assert_eq!(files(&env, "main"), "a.txt b.txt t upstream");
        env.lazy(&["revert", "t"]).success();
        assert_eq!(changed(&env, "revert-t"), "t");
    }
}

#[test]
fn the_terminal_ui_reverts_the_task_on_the_screen() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "t\n")]);
    lands(&env, &["t"]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 30)) else {
        return;
    };
    terminal.shows("accepted as");
    terminal.press(&["U"], "Revert t?");
    terminal.press(&["y"], "revert-t → main");
    assert_eq!(changed(&env, "revert-t"), "a.txt");
}

#[test]
fn an_agent_cannot_revert_from_inside_a_step() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "t\n")]);
    lands(&env, &["t"]);
    let tree = env.task("other", &[]);
    let mut command = env.command(LAZY, &tree);
    command
        .args(["revert", "t"])
        .envs([("LAZY_STEP", "work"), ("LAZY_TASK", "other")]);
    env.run(&mut command).refused("reviewer");
}
