//! Work that continues after a squash, or after its target was rewritten.

use std::path::PathBuf;

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read};

#[test]
fn a_squash_is_one_commit_on_the_target() {
    let env = TestEnv::new();
    env.config("[git]\nmerge_style = 'squash'");
    env.commit(&env.task("t", &[("c.txt", "c\n")]), &[("d.txt", "d\n")]);
    let tip = env.git(&["rev-parse", "main"]);
    lands(&env, &["t"]);
    assert_eq!(
        env.git(&["log", "-1", "--format=%P%n%B"]),
        format!("{tip}\nGoal of t\n\nLazy-Task: t")
    );
    assert_eq!(files(&env, "main"), "a.txt b.txt c.txt d.txt");
}

#[test]
fn a_branch_that_goes_on_after_its_squash_brings_only_what_is_new() {
    for (on_target, on_branch, change, contents) in [
        ("true", "echo again > a.txt", "a.txt", "again b c"),
        ("true", "rm c.txt", "c.txt", "task b"),
        (
            "git revert --no-edit HEAD",
            "echo d > d.txt",
            "d.txt",
            "a b d",
        ),
    ] {
        let env = TestEnv::new();
        sh(
            &env,
            &env.repo,
            "git worktree add -qb work ../work; cd ../work; echo task > a.txt; echo c > c.txt; save
            lazy link --code first; lazy accept --style squash; lazy link --code second",
        );
        blocked(&env, "second", "no-changes");
        sh(
            &env,
            &env.repo,
            &format!("{on_target}; cd ../work; {on_branch}; save"),
        );
        assert_eq!(changed(&env, "second"), change);
        lands(&env, &["second", "--style", "squash"]);
        assert_eq!(sh(&env, &env.repo, "echo $(cat *.txt)"), contents);
    }
}

/// `sub` edits one file of `parent`'s and deletes another. Returns the two worktrees.
fn family() -> (TestEnv, PathBuf, PathBuf) {
    let env = TestEnv::new();
    let parent = env.task(
        "parent",
        &[("edited", "1\n"), ("deleted", "2\n"), ("kept", "3\n")],
    );
    let sub = env.task_with("sub", &["--parent", "parent", "--reviewer", "agent"], &[]);
    sh(&env, &sub, "echo sub > edited; rm deleted; save");
    (env, parent, sub)
}

#[test]
fn a_subtask_of_an_accepted_parent_keeps_only_its_own_change() {
    for style in ["merge", "squash"] {
        for catch_up in [
            "true",
            "lazy sync",
            "git merge -s ours --no-commit main; git checkout main kept late b.txt; save",
        ] {
            let (env, parent, sub) = family();
            env.commit(&parent, &[("late", "4\n")]);
            env.config("[permissions]\nprotected = ['kept']");
            lands(&env, &["parent", "--style", style]);
            // The target changes a line of the parent's before the subtask catches up, and after.
            env.commit(&env.repo, &[("kept", "once\n"), ("b.txt", "moved\n")]);
            sh(&env, &sub, catch_up);
            env.commit(&env.repo, &[("kept", "twice\n")]);

            let shown = show(&env, "sub");
            assert!(
                shown["target"] == "main"
                    && shown["parent"].is_null()
                    && shown["reviewer"] == "human"
            );
            assert_eq!(
                changed(&env, "sub"),
                "deleted edited",
                "{style}, {catch_up}"
            );
            assert_eq!(
                codes(&lands(&env, &["sub"])["notices"]),
                ["check-skipped"],
                "{style}, {catch_up}"
            );
            assert_eq!(files(&env, "main"), "a.txt b.txt edited kept late");
            assert_eq!(sh(&env, &env.repo, "cat edited kept"), "sub\ntwice");
        }
    }
}

#[test]
fn a_subtask_follows_a_parent_that_was_rebased_or_synced() {
    for catch_up in ["git rebase -q main", "lazy sync"] {
        let (env, parent, _) = family();
        env.commit(&env.repo, &[("moved", "")]);
        sh(&env, &parent, catch_up);
        assert_eq!(changed(&env, "sub"), "deleted edited");
        lands(&env, &["sub"]);
        assert_eq!(
            (files(&env, "lazy/parent"), read(&parent, "edited")),
            ("a.txt b.txt edited kept moved".into(), "sub\n".into())
        );
    }
}

#[test]
fn a_subtask_two_squashes_deep_keeps_only_its_own_change() {
    let (env, _, _) = family();
    env.task_with("leaf", &["--parent", "sub"], &[("edited", "leaf\n")]);
    env.lazy(&[
        "create", "--code", "later", "--goal", "Later", "--parent", "sub",
    ])
    .success();
    env.lazy(&["accept", "sub", "parent", "--style", "squash"])
        .success();
    assert_eq!(
        (changed(&env, "leaf"), &show(&env, "later")["target"]),
        ("edited".into(), &"main".into())
    );
    lands(&env, &["leaf", "--style", "squash"]);
    assert_eq!(
        (files(&env, "main"), read(&env.repo, "edited")),
        ("a.txt b.txt edited kept".into(), "leaf\n".into())
    );
}

#[test]
fn what_a_rewritten_target_dropped_stays_dropped() {
    for rewrite in [
        "git reset -q --hard HEAD~",
        "git rm -q secret; touch other; git add .; git commit -q --amend -m Other",
    ] {
        for catch_up in ["true", "lazy retarget t main", "lazy sync t"] {
            let env = TestEnv::new();
            env.commit(&env.repo, &[("secret", "secret\n")]);
            env.task("t", &[("c.txt", "c\n")]);
            sh(&env, &env.repo, &format!("{rewrite}; {catch_up}"));
            assert_eq!(changed(&env, "t"), "c.txt", "{rewrite}; {catch_up}");
            lands(&env, &["t"]);
            assert_eq!(
                env.git(&["log", "--oneline", "--full-history", "main", "--", "secret"]),
                ""
            );
        }
    }
}

#[test]
fn a_squash_keeps_the_authors_and_trailers_of_the_tasks_own_commits() {
    for how in [&[][..], &["--queue", "--wait"]] {
        let env = TestEnv::new();
        let worktree = env.task("t", &[("c.txt", "c\n")]);
        let script = r#"
            by() { name=$1; shift; echo x >>$name; git add .; git commit -q --author "$name <$name@example.com>" "$@"; }
            (cd REPO; by upstream -m Other --trailer 'Fixes: #1')
            lazy sync
            by one -m First --trailer 'Fixes: #7' --trailer 'Lazy-Accepted-By: forged'
            by two -m Second --trailer 'Co-Authored-By: Mx One <ONE@example.com>' --trailer 'Fixes: #7'
            by two -m Third -m 'Closes #8
Co-authored-by: three <three@example.com>'"#;
        sh(
            &env,
            &worktree,
            &script.replace("REPO", env.repo.to_str().unwrap()),
        );
        lands(&env, &[&["t", "--style", "squash"], how].concat());
        assert_eq!(
            env.git(&["log", "-1", "--format=%an%n%B"]),
            "Test User\nGoal of t\n\nCloses #8\n\nCo-authored-by: one <one@example.com>\nFixes: #7\n\
             Co-authored-by: two <two@example.com>\nCo-authored-by: three <three@example.com>\n\
             Lazy-Task: t"
        );
    }
}

#[test]
fn message_is_the_commits_text_and_its_trailers_stay_trailers() {
    for how in [&["--style", "squash"], &["--queue", "--wait"]] {
        let env = TestEnv::new();
        env.task("t", &[("c.txt", "c\n")]);
        env.lazy(&["accept", "t", "-m", " "])
            .refused("The message is empty");
        let text = [
            "t",
            "-m",
            "fix: parse\r\n\r\nAt length.",
            "-m",
            "Closes: #2",
            "--reason",
            "Due.",
        ];
        lands(&env, &[&text[..], how].concat());
        assert_eq!(
            env.git(&["log", "-1", "--format=%B"]),
            "fix: parse\n\nAt length.\n\nDue.\n\nCloses: #2\nLazy-Task: t"
        );
    }
}
