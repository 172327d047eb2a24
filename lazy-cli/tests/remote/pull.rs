//! `lazy pull`

use insta::assert_snapshot;

use super::*;
use crate::common::accepting::*;
use crate::common::{LAZY, read};

const MERGE: &str = "git merge -q --no-ff --no-edit origin/work";
const FAST_FORWARD: &str = "git merge -q --ff-only origin/work";
const REBASE: &str = "touch first; save; git cherry-pick HEAD..origin/work";
const SQUASH: &str = "touch first; save; git merge -q --squash origin/work; save";

/// The task `work` has two commits, which the remote has on a branch.
fn with_work() -> (TestEnv, std::path::PathBuf) {
    let env = cloned();
    let tree = env.task("work", &[("a.txt", "work\n")]);
    env.commit(&tree, &[("c.txt", "c\n")]);
    share_work(&env);
    (env, tree)
}

#[test]
fn it_fast_forwards_the_target_with_its_checkout_and_keeps_edits() {
    let env = cloned();
    env.task("work", &[("c.txt", "c\n")]);
    hook(
        &env.repo.join(".git"),
        "post-merge",
        "git diff --name-only ORIG_HEAD HEAD > ~/merged",
    );
    write(&env.repo, "b.txt", "edited\n");
    elsewhere(&env, "echo up > a.txt; save");
    assert_snapshot!(env.lazy(&["pull"]), @"Fast-forwarded main to origin/main, by 1 commit.");
    assert_eq!(
        (local(&env), status(&env)),
        (remote(&env), " M b.txt".into())
    );
    assert_eq!(read(&env.repo, "a.txt"), "up\n");
    assert_eq!(read(&env.home, "merged"), "a.txt\n");
    assert_eq!(changed(&env, "work"), "c.txt");
    assert_snapshot!(env.lazy(&["pull"]), @"Already up to date.");
}

#[test]
fn a_target_that_cannot_be_fast_forwarded_is_named_and_left() {
    for (here, code) in [
        ("echo mine > a.txt", "target-busy"),
        ("touch mine; save", "diverged"),
    ] {
        let env = cloned();
        elsewhere(&env, "echo up > a.txt; save");
        sh(&env, &env.repo, here);
        let before = (local(&env), status(&env));
        let output = env.lazy(&["pull", "--json"]);
        let problem = &output.json()["targets"][0]["problem"];
        assert_eq!(
            (output.code, problem["code"].as_str()),
            (Some(1), Some(code))
        );
        assert!(problem["message"].as_str().unwrap().contains("`main`"));
        assert_eq!((local(&env), status(&env)), before);
    }
}

#[test]
fn a_task_that_has_landed_elsewhere_is_accepted_even_if_its_lines_were_edited_since() {
    for (how, can_revert) in [
        (MERGE, true),
        (FAST_FORWARD, false),
        (REBASE, false),
        (SQUASH, true),
    ] {
        let (env, tree) = with_work();
        elsewhere(&env, &format!("{how}; echo later > a.txt; save"));
        let said = env.lazy(&["pull"]).success().stdout;
        assert!(said.contains("Accepted work"), "{how}: {said}");
        assert_eq!(
            (status_of(&env, "work"), tree.exists()),
            ("accepted".into(), false)
        );
        assert_eq!(changed(&env, "work"), "a.txt c.txt", "{how}");
        assert_eq!(
            env.lazy(&["revert", "work"]).code == Some(0),
            can_revert,
            "{how}"
        );
    }
}

#[test]
fn work_beyond_what_has_landed_stays_and_lands_by_itself() {
    for how in [MERGE, REBASE, SQUASH] {
        let (env, tree) = with_work();
        sh(&env, &tree, "git rm -q c.txt; echo more > a.txt; save");
        elsewhere(&env, how);
        env.lazy(&["pull"]).success();
        assert_eq!(status_of(&env, "work"), "parked");
        assert_eq!(env.lazy(&["pull"]).stdout, "Already up to date.\n");
        lands(&env, &["work"]);
        assert_eq!(read(&env.repo, "a.txt"), "more\n", "{how}");
        assert!(!env.repo.join("c.txt").exists(), "{how}");
    }
}

#[test]
fn uncommitted_work_keeps_a_task_open() {
    let (env, tree) = with_work();
    write(&tree, "notes.txt", "mine\n");
    elsewhere(&env, SQUASH);
    assert!(
        env.lazy(&["pull"])
            .success()
            .stdout
            .contains("it has uncommitted work")
    );
    assert_eq!(
        (status_of(&env, "work"), read(&tree, "notes.txt")),
        ("parked".into(), "mine\n".into())
    );
    sh(&env, &tree, "rm notes.txt");
    env.lazy(&["pull"]).success();
    assert_eq!(status_of(&env, "work"), "accepted");
}

#[test]
fn work_that_is_not_on_the_target_is_never_accepted() {
    for how in [
        format!("{SQUASH}; git revert --no-edit HEAD"),
        format!("{MERGE}; git revert --no-edit -m1 HEAD"),
        "echo other > a.txt; echo c > c.txt; save".into(),
    ] {
        let (env, _) = with_work();
        elsewhere(&env, &how);
        assert_eq!(env.json(&["pull"])["tasks"], serde_json::json!([]), "{how}");
        assert_eq!(status_of(&env, "work"), "parked", "{how}");
    }
}

#[test]
fn a_task_without_work_is_not_accepted_for_following_its_target() {
    let env = cloned();
    let tree = env.task("followed", &[]);
    env.task("idle", &[]);
    elsewhere(&env, "touch up; save");
    sh(
        &env,
        &tree,
        "git fetch -q; git merge -q origin/main; git branch linked; lazy link linked",
    );
    assert_eq!(env.json(&["pull"])["tasks"], serde_json::json!([]));
    assert_eq!(local(&env), remote(&env));
}

#[test]
fn a_subtask_keeps_only_its_own_work_once_its_parent_was_squashed_elsewhere() {
    let (env, _) = with_work();
    env.task_with("sub", &["--parent", "work"], &[("a.txt", "sub\n")]);
    elsewhere(&env, SQUASH);
    env.lazy(&["pull"]).success();
    assert_eq!(
        (changed(&env, "sub"), &show(&env, "sub")["target"]),
        ("a.txt".into(), &"main".into())
    );
    lands(&env, &["sub"]);
}

#[test]
fn without_a_remote_nothing_changes() {
    let env = TestEnv::new();
    env.config("[git]\npush = true");
    env.task("work", &[("c.txt", "c\n")]);
    assert_snapshot!(env.lazy(&["pull"]), @"No target has an upstream branch, so there is nothing to pull.");
    refuses(&env, &["work", "--push"], "push-refused");
    assert!(!lands(&env, &["work"])["notes"].to_string().contains("push"));
}

#[test]
fn an_agent_cannot_pull() {
    let env = cloned();
    let mut command = env.command(LAZY, &env.repo);
    env.run(command.arg("pull").env("LAZY_STEP", "work"))
        .refused("inside an agent's step");
}

#[test]
fn a_remote_branch_as_the_parent_means_the_branch_that_tracks_it() {
    let env = cloned();
    sh(
        &env,
        &env.repo,
        "git branch -q topic origin/main; git push -q origin main:release main:next; git branch -q mine origin/next",
    );
    for (parent, target) in [
        ("origin/main", "main"),
        ("origin/next", "mine"),
        ("origin/release", "release"),
    ] {
        let task = env.json(&["create", "--goal", target, "--parent", parent]);
        assert_eq!(task["target"], target, "{task}");
    }
    assert_eq!(
        env.git(&["rev-parse", "--abbrev-ref", "release@{upstream}"]),
        "origin/release"
    );
    env.git(&["branch", "-q", "also", "origin/next"]);
    env.lazy(&["create", "--goal", "x", "--parent", "origin/next"])
        .refused("Several local branches");
    env.lazy(&["create", "--goal", "x", "--parent", "origin/none"])
        .refused("There is no task or");
}
