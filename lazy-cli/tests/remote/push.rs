//! `lazy accept --push`, in the foreground and through the queue.

use lazy_core::{AcceptOptions, Actor};

use super::*;
use crate::common::accepting::*;
use crate::common::{Terminal, codes, read};

/// The arguments of a plain accept of `work` with a push, and of a queued one.
const BOTH: [&[&str]; 2] = [
    &["work", "--push"],
    &["work", "--push", "--queue", "--wait"],
];

fn with_work() -> TestEnv {
    let env = cloned();
    env.task("work", &[("c.txt", "c\n")]);
    env
}

#[test]
fn the_merge_is_checked_on_the_remote_s_tip_and_pushed_before_the_target_moves() {
    for args in BOTH {
        let env = with_work();
        set_check(&env, "echo $(ls) >> ~/runs", "");
        let watch =
            "env -u GIT_DIR -u GIT_QUARANTINE_PATH git -C ~/../repo rev-parse main > ~/local";
        hook(&env.home.join("origin"), "post-receive", watch);
        elsewhere(&env, "echo up > a.txt; touch up; save");
        let (before, onto) = (local(&env), remote(&env));
        let commit = lands(&env, args)["commit"].clone();
        assert_eq!([local(&env), remote(&env)], [commit.as_str().unwrap(); 2]);
        assert_eq!(env.git(&["rev-parse", "main^"]), onto);
        assert_eq!(read(&env.home, "runs"), "a.txt b.txt c.txt up\n");
        assert_eq!(read(&env.home, "local").trim(), before);
        assert_eq!(
            (status(&env), read(&env.repo, "a.txt")),
            ("?? lazy.toml".into(), "up\n".into())
        );
    }
}

#[test]
fn a_credential_in_a_commit_message_is_not_pushed() {
    let key = ["ghp_", "Zx81kQ0vLm3RtY7uWp2aSd5FgH9jKc4NbE6o"].concat();
    let env = cloned();
    let (worktree, before) = (env.task("work", &[("c.txt", "c\n")]), remote(&env));
    let message = format!("Test it\n\nI used {key} for that.");
    env.git_in(&worktree, &["commit", "-q", "--amend", "-m", &message]);
    for args in BOTH {
        let said = refuses(&env, args, "push-refused");
        assert!(
            said.contains("a GitHub token, in the message of commit"),
            "{said}"
        );
        let own = [args, &["--style", "squash", "-m", message.as_str()][..]].concat();
        assert!(refuses(&env, &own, "push-refused").contains("The commit message for task work"));
    }
    assert_eq!(remote(&env), before);
    lands(&env, &["work", "--push", "--style", "squash"]);
    assert!(!env.git(&["log", "origin/main"]).contains(&key));
}

#[test]
fn a_remote_that_moves_meanwhile_is_merged_and_checked_again() {
    let race = "test -e ~/raced || { touch ~/raced; cd ~/other; touch up; git add up; git commit -qm Up; git push -q; }";
    for args in BOTH {
        for during_check in [true, false] {
            let env = with_work();
            let during = if during_check { race } else { "true" };
            set_check(&env, &format!("echo $(ls) >> ~/runs; {during}"), "");
            hook(&env.repo.join(".git"), "pre-push", race);
            lands(&env, args);
            assert_eq!(
                read(&env.home, "runs"),
                "a.txt b.txt c.txt\na.txt b.txt c.txt up\n"
            );
            assert_eq!((local(&env), landed(&env)), (remote(&env), "work".into()));
        }
    }
}

#[test]
fn a_refused_push_lands_nothing() {
    for args in BOTH {
        let env = with_work();
        elsewhere(&env, "touch up; save");
        hook(
            &env.home.join("origin"),
            "pre-receive",
            "echo main is protected; exit 1",
        );
        let before = (local(&env), remote(&env));
        assert!(refuses(&env, args, "push-refused").contains("remote: main is protected"));
        assert_eq!((local(&env), remote(&env)), before);
        assert_eq!(
            (status_of(&env, "work"), status(&env)),
            ("parked".into(), String::new())
        );
        assert_eq!(env.lazy(&["list"]).stderr, "");
    }
}

#[test]
fn a_conflict_with_the_remote_s_tip_says_to_pull_first() {
    for args in BOTH {
        let env = with_work();
        elsewhere(&env, "echo theirs > c.txt; save");
        let said = env
            .lazy(&[&["accept"], args].concat())
            .refused("conflicts with");
        assert!(said.stderr.contains("Pull before you sync"), "{said}");
    }
}

#[test]
fn nothing_is_pushed_that_could_not_land_here() {
    let env = with_work();
    elsewhere(&env, "echo up > a.txt; save");
    let before = remote(&env);
    write(&env.repo, "a.txt", "mine\n");
    refuses(&env, BOTH[0], "target-busy");
    sh(
        &env,
        &env.repo,
        "git restore a.txt; git config merge.verifySignatures true",
    );
    refuses(&env, BOTH[0], "target-busy");
    sh(
        &env,
        &env.repo,
        "git config --unset merge.verifySignatures; touch mine; save",
    );
    assert!(refuses(&env, BOTH[0], "push-refused").contains("has diverged"));
    assert_eq!(remote(&env), before);
}

#[test]
fn local_commits_are_published_only_if_a_person_agrees() {
    let env = with_work();
    env.commit(&env.repo, &[("private.txt", "p\n")]);
    let before = remote(&env);
    for args in BOTH {
        assert!(refuses(&env, args, "push-refused").contains("Change private.txt"));
    }
    let accept = r#"sh -c "$LAZY accept work --push || $LAZY accept work --push""#;
    let Some(terminal) = Terminal::start(&env, accept, (120, 40)) else {
        return;
    };
    let asked = |times| {
        terminal.until("lazy asks", |it| {
            it.matches("Push them along with work?").count() == times
        })
    };
    asked(1);
    terminal.press(&["n", "Enter"], "Nothing was done");
    asked(2);
    assert_eq!(remote(&env), before);
    terminal.press(&["y", "Enter"], "exit 0");
    assert_eq!(local(&env), remote(&env));
}

#[test]
fn the_setting_pushes_a_batch_once_and_a_revert_too_but_no_subtask() {
    let env = with_work();
    env.config("[git]\npush = true");
    hook(
        &env.home.join("origin"),
        "post-receive",
        "echo push >> ~/pushes",
    );
    env.task_with("sub", &["--parent", "work"], &[("d.txt", "d\n")]);
    env.task("next", &[("e.txt", "e\n")]);
    lands(&env, &["sub"]);
    lands(&env, &["work", "next", "--queue", "--wait"]);
    assert_eq!(
        (read(&env.home, "pushes"), local(&env)),
        ("push\n".into(), remote(&env))
    );
    elsewhere(&env, "touch up; save");
    env.lazy(&["revert", "next"]).success();
    lands(&env, &["revert-next"]);
    assert_eq!(files(&env, &remote(&env)), "a.txt b.txt c.txt d.txt up");
    env.task("here", &[("f.txt", "f\n")]);
    lands(&env, &["here", "--no-push"]);
    assert_eq!(env.git(&["rev-parse", "main^"]), remote(&env));
}

#[test]
fn the_gates_are_those_of_the_remote_s_tip() {
    let env = with_work();
    elsewhere(
        &env,
        "printf '[automation]\\naccept_check = \"false\"' > lazy.toml; save",
    );
    refuses(&env, BOTH[0], "check-failed");
}

#[test]
fn work_that_the_remote_has_already_is_not_merged_again() {
    for args in BOTH {
        let env = with_work();
        share_work(&env);
        elsewhere(&env, "git merge -q --squash origin/work; save");
        let before = remote(&env);
        assert!(lands(&env, args)["commit"].is_null());
        assert_eq!([local(&env), remote(&env)], [before.as_str(); 2]);
    }
}

#[test]
fn the_target_s_pre_push_hook_runs_as_under_git() {
    let env = cloned();
    hook(
        &env.repo,
        "pre-push",
        "echo \"$1 $(cat)\" > ~/pushed; echo not today; exit 1",
    );
    sh(
        &env,
        &env.repo,
        "save; git push -q; git config core.hooksPath hooks",
    );
    env.task("work", &[("hooks/pre-push", "#!/bin/sh\n")]);
    let old = remote(&env);
    assert!(refuses(&env, BOTH[0], "push-refused").contains("not today"));
    lands(&env, &["work", "--push", "--no-verify"]);
    let new = remote(&env);
    assert_eq!(
        read(&env.home, "pushed"),
        format!("origin {new} {new} refs/heads/main {old}\n")
    );
}

#[test]
fn a_branch_that_only_started_from_the_upstream_is_not_pushed_there() {
    let env = cloned();
    env.git(&["branch", "-q", "topic", "origin/main"]);
    env.task_with("work", &["--parent", "topic"], &[("c.txt", "c\n")]);
    assert!(refuses(&env, BOTH[0], "push-refused").contains("--set-upstream origin topic"));
    assert_eq!(landed(&env), "");
}

#[test]
fn an_agent_cannot_push() {
    let env = with_work();
    env.config("[git]\npush = true");
    let (project, task) = (lazy_cli::open(&env.repo).unwrap(), "work".parse().unwrap());
    for options in [
        AcceptOptions::default(),
        AcceptOptions::default().with_push(true),
    ] {
        let refusal = project
            .accept(&Actor::TrustedLead, &task, &options)
            .unwrap();
        assert_eq!(
            codes(&serde_json::json!(refusal)["blockers"]),
            ["push-refused"]
        );
    }
    assert_eq!((landed(&env), local(&env)), (String::new(), remote(&env)));
}
