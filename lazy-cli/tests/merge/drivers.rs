//! The target's merge attributes, and the user's merge drivers.

use std::path::PathBuf;

use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

/// The task `t` and `main` each add a line to `docs/log`. `set_up` runs on `main` first.
fn both_add_a_line(set_up: &str) -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        &format!("mkdir docs; echo 1 > docs/log\n{set_up}\nsave"),
    );
    let tree = env.task("t", &[("docs/log", "1\ntask\n"), ("c.txt", "c\n")]);
    env.commit(&env.repo, &[("docs/log", "1\nmain\n")]);
    (env, tree)
}

const SCRIPT: &str = r#"echo 'log merge=mine' > docs/.gitattributes
    printf '#!/bin/sh\necho Merging; cat text > "$1"' > driver; chmod +x driver; echo target > text
    git config merge.mine.driver './driver %A'"#;

#[test]
fn accept_and_sync_merge_as_git_does() {
    for (set_up, accepted, synced) in [
        (
            "echo 'log merge=union' > .gitattributes",
            "1\nmain\ntask\n",
            "1\ntask\nmain\n",
        ),
        (
            "git config merge.default union",
            "1\nmain\ntask\n",
            "1\ntask\nmain\n",
        ),
        (
            "echo 'log merge=ours' > docs/.gitattributes; git config merge.ours.driver true",
            "1\nmain\n",
            "1\ntask\n",
        ),
        (SCRIPT, "target\n", "target\n"),
    ] {
        let (env, _) = both_add_a_line(set_up);
        lands(&env, &["t"]);
        assert_eq!(read(&env.repo, "docs/log"), accepted, "{set_up}");
        let (env, tree) = both_add_a_line(set_up);
        env.lazy(&["sync", "t"]).success();
        assert_eq!(read(&tree, "docs/log"), synced, "{set_up}");
    }
}

#[test]
fn a_file_that_is_not_to_be_merged_conflicts() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "seq 20 > lock; echo 'lock -merge' > .gitattributes; save",
    );
    let tree = env.task("t", &[]);
    sh(&env, &tree, "seq 21 > lock; rm .gitattributes; save");
    sh(&env, &env.repo, "seq 0 20 > lock; save");
    assert!(blocked(&env, "t", "conflict").contains("lock"));
    env.lazy(&["sync", "t"]).refused("conflicts");
}

#[test]
fn a_verdict_does_not_outlive_the_rule_that_it_came_from() {
    let (env, _) = both_add_a_line("echo 'log merge=mine' > .gitattributes");
    for (allow, forbid) in [
        (
            "echo '* merge=union' > .git/info/attributes",
            "echo '* merge=text ' > .git/info/attributes",
        ),
        (
            "rm .git/info/attributes; lazy list; git config merge.mine.driver true",
            "git config merge.mine.driver false",
        ),
        (
            "git config include.path ~/more; lazy list; git config -f ~/more merge.mine.driver true",
            "rm ~/more",
        ),
        (
            "echo false > ~/driver; git config merge.mine.driver 'sh ~/driver'; lazy list; echo true > ~/driver",
            "git config --remove-section merge.mine",
        ),
        (
            "rm .gitattributes; save; lazy list; mkdir -p ~/.config/git; echo '* merge=union' > ~/.config/git/attributes",
            "git config --global core.attributesFile ~/none",
        ),
    ] {
        blocked(&env, "t", "conflict");
        sh(&env, &env.repo, allow);
        assert_eq!(
            show(&env, "t")["blockers"],
            serde_json::json!([]),
            "{allow}"
        );
        sh(&env, &env.repo, forbid);
    }
    blocked(&env, "t", "conflict");
}

#[test]
fn a_driver_in_the_tree_is_never_a_task_s_copy() {
    let (env, tree) = both_add_a_line(SCRIPT);
    sh(
        &env,
        &tree,
        "echo 'touch ~/ran' > driver; echo task > text; save",
    );
    env.task_with(
        "sub",
        &["--parent", "t"],
        &[("docs/log", "1\nsub\n"), ("d.txt", "")],
    );
    env.commit(&tree, &[("docs/log", "1\nparent\n")]);
    lands(&env, &["sub"]);
    assert_eq!(read(&tree, "docs/log"), "target\n");
    env.commit(&tree, &[("docs/log", "1\nagain\n")]);
    env.lazy_in(&tree, &["sync"]).success();
    assert_eq!(read(&tree, "docs/log"), "target\n");
    assert!(!env.home.join("ran").exists());
}

#[test]
fn a_driver_finds_ignored_tools_and_may_answer_differently_each_time() {
    let (env, _) = both_add_a_line(
        "echo 'log merge=mine' > .gitattributes; echo tools > .gitignore
        git config merge.mine.driver 'sh tools/driver %A'",
    );
    write(&env.repo, "tools/driver", "echo $$ > $1");
    show(&env, "t");
    env.git(&["gc", "-q", "--prune=now"]);
    lands(&env, &["t"]);
    assert!(read(&env.repo, "docs/log").trim().parse::<u32>().is_ok());
    assert!(env.repo.join("tools/driver").exists());
}

#[test]
fn work_that_a_driver_throws_away_is_not_recorded_as_landed() {
    let (env, tree) = both_add_a_line(
        "echo 'log merge=ours' > .gitattributes; git config merge.ours.driver true",
    );
    sh(&env, &tree, "rm c.txt; save");
    blocked(&env, "t", "no-changes");
}
