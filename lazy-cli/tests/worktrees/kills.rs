//! `kill -9` while a worktree is being made.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use super::path_in;
use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv, read, wait_until, write};

/// Kills `lazy ARGS` while git writes a `*.slow` file. Returns the process group, in which git is
/// still running unless it was killed `with_git`.
fn kill_in_checkout(env: &TestEnv, args: &[&str], with_git: bool) -> Pid {
    write(&env.repo, ".git/info/attributes", "*.slow filter=slow\n");
    let smudge = "touch ~/reached; until test -e ~/go || test ! -e ~; do sleep 0.02; done; cat";
    env.git(&["config", "filter.slow.smudge", smudge]);
    let mut command = env.command(LAZY, &env.repo);
    command
        .args(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut lazy = command.process_group(0).spawn().unwrap();
    wait_until("git writes the file", || env.home.join("reached").exists());
    // No other command may treat the worktree as abandoned while it is being created.
    env.lazy(&["list"]).success();
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 2);
    let group = Pid::from_child(&lazy);
    match with_git {
        true => kill_process_group(group, Signal::KILL).unwrap(),
        false => lazy.kill().unwrap(),
    }
    lazy.wait().unwrap();
    env.git(&["config", "--unset", "filter.slow.smudge"]);
    group
}

#[test]
fn the_next_path_is_whole_clean_and_set_up() {
    for with_git in [true, false] {
        let env = TestEnv::new();
        env.commit(&env.repo, &[("m.slow", "m\n"), ("z.txt", "z\n")]);
        env.config("[worktrees]\ncopy = ['.env']");
        write(&env.repo, ".env", "key\n");
        env.lazy(&["create", "--code", "t", "--goal", "Goal"])
            .success();
        let group = kill_in_checkout(&env, &["path", "t"], with_git);
        assert_eq!(show(&env, "t")["uncommitted"], json!([]));
        let tree = path_in(&env, &env.repo, "t");
        let seen = sh(
            &env,
            &tree,
            "git status --porcelain; cat a.txt m.slow z.txt",
        );
        let _ = kill_process_group(group, Signal::KILL);
        assert_eq!(seen, "?? .env\na\nm\nz");
        assert_eq!(show(&env, "t")["uncommitted"], json!([]));
    }
}

#[test]
fn a_worktree_that_was_made_and_not_recorded_is_still_lazy_s() {
    let env = TestEnv::new();
    env.config("[worktrees]\nsetup = 'touch ~/set-up'");
    let script = "git branch t; lazy link t --code t
                  git worktree add -q --lock --reason 'a task of lazy' ~/t t
                  lazy path t; test -e ~/set-up; lazy close t; test ! -e ~/t";
    sh(&env, &env.repo, script);
}

#[test]
fn the_next_command_finishes_a_reopen() {
    // The first is written with the branch's files, and the second with the uncommitted ones.
    for committed in ["m.slow", "m.txt"] {
        let env = TestEnv::new();
        let tree = env.task("t", &[(committed, "m\n"), (".gitignore", ".env\n")]);
        let work = "echo edit > a.txt; rm b.txt; echo new > new.slow; echo key > .env
                    git status --porcelain";
        let before = sh(&env, &tree, work);
        env.lazy(&["close", "t"]).success();
        kill_in_checkout(&env, &["reopen", "t"], true);
        let next = env.lazy(&["list"]).success();
        assert!(next.stderr.contains("uncommitted work is back"), "{next}");
        assert_eq!(sh(&env, &tree, "git status --porcelain"), before);
        assert_eq!(read(&tree, ".env") + &read(&tree, "new.slow"), "key\nnew\n");
        assert!(!env.lazy(&["list"]).stderr.contains("note"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_of_the_process_group_leaves_no_ref_locked() {
    let env = TestEnv::new();
    env.lazy(&["create", "--code", "t", "--goal", "Goal"])
        .success();
    // This git kills lazy's process group when it is asked to write a ref, and then writes it.
    let git = which::which("git").unwrap();
    let script = format!(
        r#"mkdir ~/bin; cat > ~/bin/git <<'END'
#!/bin/sh
case "$*" in *update-ref*) cat > ~/input; kill -9 -$PPID; {git} "$@" < ~/input; exec touch ~/done;; esac
exec {git} "$@"
END
        chmod +x ~/bin/git; ! PATH=~/bin:$PATH setsid "$0" path t"#,
        git = git.display()
    );
    sh(&env, &env.repo, &script);
    wait_until("git has finished", || env.home.join("done").exists());
    assert_eq!(read(&path_in(&env, &env.repo, "t"), "a.txt"), "a\n");
}
