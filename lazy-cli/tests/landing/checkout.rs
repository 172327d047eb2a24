//! The states that the target's checkout can be in.

use std::path::PathBuf;

use crate::common::accepting::*;
use crate::common::{TestEnv, read, wait_until, write};

/// The task `t` edits `a.txt`, adds `new/c.txt`, deletes `gone` and makes a file of `dir`.
fn with_task() -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "mkdir dir; echo x > dir/x; echo gone > gone; save",
    );
    let tree = env.task("t", &[]);
    sh(
        &env,
        &tree,
        "echo task > a.txt; mkdir new; echo c > new/c.txt; rm -r gone dir; echo file > dir; save",
    );
    (env, tree)
}

const LANDED: &str = "a.txt b.txt dir new/c.txt";

#[test]
fn unrelated_edits_stay_as_they_were_and_out_of_the_commit() {
    for (script, left) in [
        ("true", ""),
        ("touch -t 202001010000 a.txt gone", ""),
        ("echo edit > b.txt; touch notes", " M b.txt\n?? notes"),
        ("echo edit > b.txt; git add b.txt", "M  b.txt"),
        (
            "echo edit > b.txt; touch added; git add .; echo more >> b.txt",
            "A  added\nMM b.txt",
        ),
        ("rm a.txt", ""),
        (
            "git config merge.autostash true; git config branch.main.mergeoptions '-s ours'; echo edit > b.txt",
            " M b.txt",
        ),
    ] {
        let (env, _) = with_task();
        let edited = sh(&env, &env.repo, &format!("{script}; cat b.txt"));
        lands(&env, &["t"]);
        assert_eq!(
            (status(&env), files(&env, "main")),
            (left.into(), LANDED.into()),
            "{script}"
        );
        assert_eq!(
            sh(&env, &env.repo, "git show main:b.txt; cat a.txt dir b.txt"),
            format!("b\ntask\nfile\n{edited}")
        );
    }
}

#[test]
fn whatever_is_in_the_way_is_named_and_left_untouched() {
    for (script, said) in [
        ("echo edit >> a.txt", "  - a.txt"),
        ("echo edit >> a.txt; git add a.txt", "  - a.txt"),
        (
            "mkdir new; echo mine > new/c.txt; git add -N new",
            "  - new/c.txt",
        ),
        (
            "git update-index --assume-unchanged a.txt; echo edit >> a.txt",
            "  - a.txt",
        ),
        (
            "git update-index --skip-worktree a.txt; echo edit >> a.txt",
            "  - a.txt",
        ),
        ("echo edit >> gone", "  - gone"),
        ("mkdir new; echo mine > new/c.txt", "  - new/c.txt"),
        (
            "echo new > .git/info/exclude; mkdir new; echo mine > new/c.txt",
            "  - new/c.txt",
        ),
        (
            "echo new > .git/info/exclude; mkdir -p new/c.txt; echo mine > new/c.txt/in",
            "  - new/c.txt/in",
        ),
        ("echo new > .git/info/exclude; echo mine > new", "  - new\n"),
        (
            "echo key > .git/info/exclude; echo mine > dir/key",
            "  - dir/key",
        ),
        (
            "git rebase --exec false HEAD~ || true",
            "middle of a rebase",
        ),
        ("git bisect start HEAD HEAD~ || true", "middle of a bisect"),
        (
            "git switch -qc side; touch side; save; git switch -q main; git merge --no-ff --no-commit side",
            "middle of a merge",
        ),
        ("git worktree add -qf ../twice main", "more than one place"),
        (
            "touch -t 202001010000 .git/index.lock",
            ".git/index.lock exists",
        ),
        (
            "touch -t 202001010000 .git/refs/heads/main.lock",
            "main.lock exists",
        ),
    ] {
        let (env, _) = with_task();
        sh(&env, &env.repo, script);
        let state = || {
            sh(
                &env,
                &env.repo,
                "git ls-files -sv; find . -name '*.lock' ! -path './.git/lazy/*'; grep -r --exclude-dir=.git '' . | sort",
            )
        };
        let before = state();
        let message = blocked(&env, "t", "target-busy");
        assert!(message.contains(said), "{script}\n{message}");
        assert_eq!(state(), before, "{script}");
    }
}

#[test]
fn a_lock_that_was_only_just_left_is_named_and_never_deleted() {
    let (env, _) = with_task();
    write(&env.repo, ".git/index.lock", "");
    assert!(refuses(&env, &["t"], "target-busy").contains(".git/index.lock"));
    sh(&env, &env.repo, "rm .git/index.lock");
    lands(&env, &["t"]);
}

#[test]
fn a_task_lands_whether_or_not_the_target_is_checked_out() {
    for elsewhere in [true, false] {
        let (env, _) = with_task();
        env.git(&["switch", "-qc", "other"]);
        if elsewhere {
            env.git(&["worktree", "add", "-q", "../linked", "main"]);
        }
        lands(&env, &["t"]);
        assert_eq!(
            (files(&env, "main"), status(&env), read(&env.repo, "a.txt")),
            (LANDED.into(), "".into(), "a\n".into())
        );
        if elsewhere {
            assert_eq!(
                sh(
                    &env,
                    &env.root.join("linked"),
                    "git status --porcelain; cat a.txt"
                ),
                "task"
            );
        }
    }
}

#[test]
fn a_target_that_moves_at_the_last_instant_is_merged_anew() {
    for (script, expected) in [
        (
            "echo late > late; git add late; git commit -qm Late",
            "a.txt b.txt c.txt dropped late",
        ),
        ("git reset -q --hard HEAD~", "a.txt b.txt c.txt"),
    ] {
        let env = TestEnv::new();
        env.task("t", &[("c.txt", "c\n")]);
        env.commit(&env.repo, &[("dropped", "")]);
        // The signer runs after the last look at the target, and before its ref is locked.
        let signer = format!(
            "#!/bin/sh\ncat > /dev/null\nunset GIT_DIR GIT_INDEX_FILE; cd ~/../repo; git config commit.gpgsign false\n{script}\n\
             printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature\n"
        );
        write(&env.home, "signer", signer);
        sh(
            &env,
            &env.repo,
            "chmod +x ~/signer; git config gpg.program ~/signer; git config commit.gpgsign true",
        );
        lands(&env, &["t"]);
        assert_eq!(
            (files(&env, "main"), status(&env)),
            (expected.into(), "".into())
        );
    }
}

#[test]
fn during_a_landing_the_user_s_commit_fails_and_another_accept_waits() {
    let env = TestEnv::new();
    sh(&env, &env.repo, "seq 20 > a.txt; save");
    set_check(&env, "true", "");
    sh(
        &env,
        &env.task("first", &[]),
        "seq 0 20 > a.txt; echo z > z.slow; save",
    );
    sh(&env, &env.task("second", &[]), "seq 21 > a.txt; save");
    write(&env.repo, ".git/info/attributes", "*.slow filter=slow\n");
    env.git(&[
        "config",
        "filter.slow.smudge",
        "touch ~/half-way; until test -e ~/go; do sleep 0.02; done; cat",
    ]);
    let first = spawn(&env, &["accept", "first"]);
    wait_until("the files are half written", || {
        env.home.join("half-way").exists()
    });

    write(&env.repo, "b.txt", "edit\n");
    let commit = env.run(
        env.command("git", &env.repo)
            .args(["commit", "-m", "Mine", "b.txt"]),
    );
    let second = spawn(&env, &["accept", "second"]);
    // This takes as long as the second accept's first evaluation, so that one has finished by now.
    show(&env, "second");
    show(&env, "second");
    write(&env.home, "go", "");
    assert!(commit.stderr.contains(".lock"), "{commit}");
    finish(&env, first).success();
    finish(&env, second).success();
    assert_eq!(read(&env.repo, "a.txt").lines().count(), 22);
    assert_eq!(status(&env), " M b.txt\n?? lazy.toml");
}

#[test]
fn reading_never_takes_the_lock_that_the_user_s_git_needs() {
    let (env, tree) = with_task();
    std::thread::scope(|scope| {
        let script = "for n in $(seq 25); do echo $n > b.txt; touch a.txt; save; done";
        let users = [&env.repo, &tree].map(|dir| scope.spawn(|| sh(&env, dir, script)));
        while !users.iter().all(|user| user.is_finished()) {
            show(&env, "t");
            env.lazy(&["list"]).success();
        }
    });
}
