//! The blockers that need no check, and their overrides.

use insta::assert_snapshot;

use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv, codes, read, write};

#[test]
fn a_task_with_nothing_wrong_lands_as_a_merge_and_is_cleaned_up() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "task\n"), ("new/c.txt", "c\n")]);
    let parents = env.git(&["rev-parse", "main", "lazy/t"]);
    assert_snapshot!(env.lazy(&["accept", "t", "--reason", "It is needed."]), @"
    Accepted t: main is now at [id].
    ------- stderr -------
    warning: No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.
    ");
    assert_eq!(env.git(&["rev-parse", "main^1", "main^2"]), parents);
    assert_eq!(
        env.git(&["log", "-1", "--format=%an%n%B"]),
        "Test User\nGoal of t\n\nIt is needed.\n\nLazy-Task: t"
    );
    assert_eq!(
        (status(&env), read(&env.repo, "new/c.txt")),
        ("".into(), "c\n".into())
    );
    assert!(!tree.exists());
    assert_eq!(env.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(show(&env, "t")["status"], "accepted");
    assert_eq!(changed(&env, "t"), "a.txt new/c.txt");
}

#[test]
fn only_a_parked_task_with_changes_lands() {
    let env = TestEnv::new();
    env.lazy(&["create", "--code", "t", "--goal", "Goal"])
        .success();
    assert!(blocked(&env, "t", "not-parked").contains("backlog"));
    env.lazy(&["path", "t"]).success();
    blocked(&env, "t", "no-changes");
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    env.lazy(&["sync", "t"]).success();
    blocked(&env, "t", "no-changes");
    sh(
        &env,
        &env.repo,
        r#"cd "$(lazy path t)"; echo c > c.txt; save; git rm -q c.txt; save"#,
    );
    blocked(&env, "t", "no-changes");
    env.lazy(&["reject", "t"]).success();
    assert!(blocked(&env, "t", "not-parked").contains("lazy reopen t"));
}

#[test]
fn work_that_reached_the_target_another_way_is_recorded_as_accepted() {
    for by_hand in [
        "git merge -q --ff-only lazy/t",
        "git merge -q --no-ff -m Merge lazy/t",
        "git merge --squash lazy/t; git commit -qm Squash",
    ] {
        let env = TestEnv::new();
        set_check(
            &env,
            "false",
            "[permissions]\nprotected = ['a.txt']\n[review]\nrequire_sign_off = true",
        );
        let tree = env.task("t", &[("a.txt", "task\n")]);
        let tip = sh(
            &env,
            &env.repo,
            &format!("({by_hand}) >&2; git rev-parse main"),
        );
        assert!(lands(&env, &["t"])["commit"].is_null(), "{by_hand}");
        assert_eq!(env.git(&["rev-parse", "main"]), tip);
        assert!(!tree.exists());
    }
}

#[test]
fn uncommitted_work_blocks_however_git_is_set_to_hide_it() {
    for (script, said) in [
        ("echo more >> a.txt", "a.txt"),
        (
            "echo more >> a.txt; git add a.txt; git show HEAD:a.txt > a.txt",
            "a.txt",
        ),
        (
            "git config status.showUntrackedFiles no; touch new.txt",
            "new.txt (untracked)",
        ),
        (
            "git update-index --assume-unchanged a.txt; echo more >> a.txt",
            "a.txt",
        ),
        (
            "git update-index --skip-worktree a.txt; echo more >> a.txt",
            "a.txt",
        ),
        (
            "git config core.ignoreStat true; rm a.txt; git checkout -q a.txt; echo more >> a.txt",
            "a.txt",
        ),
        (
            r#"printf '#!/bin/sh\nprintf "token\\0"' > ~/monitor; chmod +x ~/monitor
               git config core.fsmonitor ~/monitor; git status; git status; echo more >> a.txt"#,
            "a.txt",
        ),
        ("git init -q nested", "nested"),
        ("git switch -qc other", "on the branch `other`"),
        (
            "git switch -q --detach; echo more >> a.txt; save",
            "detached HEAD",
        ),
        (
            "git switch -qc side main; touch side; save; git switch -q -; git merge --no-commit side",
            "middle of a merge",
        ),
    ] {
        let env = TestEnv::new();
        sh(&env, &env.task("t", &[("c.txt", "c\n")]), script);
        assert!(
            blocked(&env, "t", "dirty-worktree").contains(said),
            "{script}"
        );
    }
}

#[test]
fn accept_finds_an_edit_that_kept_the_size_and_the_time() {
    let env = TestEnv::new();
    let script = "git config core.trustctime false; git config core.checkStat minimal
        touch -t 202001010000 a.txt; git status; echo x > a.txt; touch -t 202001010000 a.txt
        git status --porcelain > ~/status; test ! -s ~/status";
    sh(&env, &env.task("t", &[("c.txt", "c\n")]), script);
    assert!(refuses(&env, &["t"], "dirty-worktree").contains("a.txt"));
}

#[test]
fn a_touched_file_an_ignored_one_and_an_untracked_config_are_not_work() {
    let env = TestEnv::new();
    let script =
        "touch -t 202001010000 a.txt; mkdir out; echo '*' > out/.gitignore; touch out/x lazy.toml";
    sh(&env, &env.task("t", &[("c.txt", "c\n")]), script);
    lands(&env, &["t"]);
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt");
}

#[test]
fn leaving_uncommitted_work_checks_the_head_alone_and_keeps_the_worktree() {
    let env = TestEnv::new();
    set_check(&env, "ls c.* && test ! -e draft.txt", "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    write(&tree, "draft.txt", "draft\n");
    refuses(
        &env,
        &["t", "--allow-broken", "--skip-pre-accept"],
        "dirty-worktree",
    );
    assert_snapshot!(env.lazy(&["accept", "t", "--leave-uncommitted"]), @"
    Accepted t: main is now at [id].
    ------- stderr -------
    warning: Uncommitted work does not land. It stays in $DATA/worktrees/t.

    note: Work that was not on the branch is kept as refs/lazy/t/[id]
    note: The worktree was not removed: $DATA/worktrees/t
    note: The branch `lazy/t` was not deleted, because it is checked out in $DATA/worktrees/t.
    ");
    assert_eq!(
        (files(&env, "main"), read(&tree, "draft.txt")),
        ("a.txt b.txt c.txt".into(), "draft\n".into())
    );
    assert_eq!(
        env.lazy(&["path", "t"]).stdout.trim_end(),
        tree.to_str().unwrap()
    );
}

#[test]
fn the_head_must_be_the_one_that_was_reviewed() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let (reviewed, now) = (
        env.commit(&tree, &[("c.txt", "c\n")]),
        env.commit(&tree, &[("d.txt", "d\n")]),
    );
    refuses(
        &env,
        &["t", "--head", &reviewed, "--allow-broken"],
        "head-moved",
    );
    assert_eq!(
        env.lazy(&["accept", "t", "t", "--head", &now]).code,
        Some(2)
    );
    lands(&env, &["t", "--head", &now[..8]]);
}

#[test]
fn a_sign_off_is_needed_for_the_change_as_it_is() {
    let env = TestEnv::new();
    env.config("[review]\nrequire_sign_off = true");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    assert!(blocked(&env, "t", "sign-off-missing").contains("lazy regions t --sign-off"));
    env.lazy(&["regions", "t", "--sign-off"]).success();
    env.commit(&tree, &[("c.txt", "other\n")]);
    blocked(&env, "t", "sign-off-missing");
    env.lazy(&["regions", "t", "--sign-off"]).success();
    lands(&env, &["t"]);
}

#[test]
fn a_conflict_is_named_whatever_the_task_s_attributes_say() {
    let env = TestEnv::new();
    let tree = env.task(
        "t",
        &[("a.txt", "task\n"), (".gitattributes", "* merge=union\n")],
    );
    env.commit(&env.repo, &[("a.txt", "target\n")]);
    assert!(blocked(&env, "t", "conflict").contains("  - a.txt"));
    env.lazy_in(&tree, &["accept"])
        .refused("conflicts with `main`");
}

#[test]
fn text_that_looks_like_conflict_markers_lands() {
    let env = TestEnv::new();
    let text = "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n";
    env.task("t", &[("guide.md", text)]);
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    lands(&env, &["t"]);
    assert_eq!(read(&env.repo, "guide.md"), text);
}

#[test]
fn every_blocker_is_given_at_once_and_the_check_waits_for_them() {
    let env = TestEnv::new();
    set_check(
        &env,
        "touch ~/ran",
        "[permissions]\nprotected = ['a.txt']\n[review]\nrequire_sign_off = true",
    );
    write(&env.task("t", &[("a.txt", "task\n")]), "draft.txt", "");
    env.commit(&env.repo, &[("a.txt", "target\n")]);
    let result = env.json(&["accept", "t", "--head", "0000000"]);
    assert_eq!(
        codes(&result["results"][0]["blockers"]),
        [
            "dirty-worktree",
            "head-moved",
            "protected-pending",
            "sign-off-missing",
            "conflict"
        ]
    );
    assert!(!env.home.join("ran").exists());
}

#[test]
fn a_branch_that_is_gone_can_be_brought_back_as_the_message_says() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git branch next; git switch -qc work; touch c.txt; save; git switch -q main
        lazy link work --parent next; git branch -D work; git branch -m next other
        git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    let blockers = &show(&env, "work")["blockers"];
    assert_eq!(codes(blockers), ["branch-missing", "target-missing"]);
    sh(
        &env,
        &env.repo,
        message(blockers, "branch-missing").lines().last().unwrap(),
    );
    blocked(&env, "work", "target-missing");
    env.lazy(&["retarget", "work", "other"]).success();
    lands(&env, &["work"]);
    assert_eq!(files(&env, "other"), "a.txt b.txt c.txt");
}

#[test]
fn nothing_is_decided_from_inside_an_agent_s_step() {
    let env = TestEnv::new();
    env.task("t", &[("lazy.toml", "")]);
    for words in [
        "accept t",
        "approve t lazy.toml",
        "reject t",
        "close t",
        "reopen t",
        "raised dismiss t r1",
    ] {
        let mut command = env.command(LAZY, &env.repo);
        command
            .args(words.split(' '))
            .env("LAZY_STEP", "work")
            .env("LAZY_TASK", "t");
        env.run(&mut command).refused("LAZY_STEP");
    }
}
