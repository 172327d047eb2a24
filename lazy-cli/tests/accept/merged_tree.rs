//! The check covers the tree that lands, and leaves the task's worktree as it found it.

use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read, wait_until, write};

/// Tells the test that the check is running, and waits for the test's signal.
const PAUSE: &str = "touch ~/running; until test -e ~/go; do sleep 0.02; done";

/// The task `t` adds `c.txt`. Then main edits `a.txt`, deletes `b.txt` and adds `new/d.txt`.
fn behind_main(check: &str) -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    env.commit(&env.repo, &[(".gitignore", "lib/\nnode_modules\ndist\n")]);
    set_check(&env, check, "");
    let tree = env.task("t", &[("c.txt", "c\n")]);
    env.git(&["rm", "-q", "b.txt"]);
    env.commit(&env.repo, &[("a.txt", "main\n"), ("new/d.txt", "d\n")]);
    (env, tree)
}

/// The branch, the commit, the status and the files of a checkout.
fn state(env: &TestEnv, tree: &Path) -> String {
    let script = "git status --porcelain=2 --branch --ignored
        find . -name .git -prune -o -type f -print | sort | xargs cksum";
    sh(env, tree, script)
}

fn paused(env: &TestEnv, args: &[&str]) -> std::process::Child {
    let child = spawn(env, args);
    wait_until("the check runs", || env.home.join("running").exists());
    child
}

#[test]
fn the_worktree_holds_the_merge_with_its_dependencies() {
    let (env, tree) = behind_main(
        "test -e node_modules/dep && grep -q main a.txt && test ! -e b.txt && ls c.* new/d.txt &&
         test -z \"$(git status --porcelain)\" && pwd -P >> ~/where && test ! -e ~/broken",
    );
    write(&tree, "node_modules/dep", "");
    write(&tree, "lib/notes", "mine");
    let before = state(&env, &tree);
    write(&env.home, "broken", "");
    assert!(refuses(&env, &["t"], "check-failed").contains("`main` has moved"));
    assert_eq!(state(&env, &tree), before);
    sh(&env, &env.home, "rm broken where");
    assert!(codes(&lands(&env, &["t"])["notices"]).is_empty());
    assert_eq!(read(&env.home, "where").trim(), tree.to_str().unwrap());
}

#[test]
fn the_worktree_is_restored_after_an_interrupt_or_a_kill() {
    for signal in [Signal::INT, Signal::KILL] {
        let (env, tree) = behind_main(&format!("touch check.log; {PAUSE}"));
        write(&tree, "lib/notes", "mine");
        let before = state(&env, &tree);
        let accept = paused(&env, &["accept", "t"]);
        assert!(codes(&show(&env, "t")["blockers"]).is_empty());
        assert!(!tree.join("lib").exists() && tree.join("new/d.txt").exists());
        kill_process(Pid::from_child(&accept), signal).unwrap();
        finish(&env, accept);
        // The worktree is restored without any lazy command being run.
        wait_until("the worktree is back", || tree.join("lib/notes").exists());
        assert!(codes(&show(&env, "t")["blockers"]).is_empty());
        sh(&env, &tree, "rm check.log");
        assert_eq!(state(&env, &tree), before);
    }
}

#[test]
fn the_next_command_restores_what_could_not_be_restored() {
    let lock = "$(git rev-parse --git-dir)/index.lock";
    let (env, tree) = behind_main(&format!("touch {lock}"));
    write(&tree, "lib/notes", "mine");
    let before = state(&env, &tree);
    env.lazy(&["accept", "t"]).refused("could not be restored");
    env.lazy(&["close", "t"]).refused("index.lock");
    sh(&env, &tree, &format!("rm {lock}"));
    env.lazy(&["list"]).success();
    assert_eq!(state(&env, &tree), before);
}

#[test]
fn edits_made_while_the_worktree_holds_the_merge_are_kept() {
    let (env, tree) = behind_main(&format!("{PAUSE}; false"));
    let accept = paused(&env, &["accept", "t"]);
    sh(&env, &tree, "echo edit | tee -a a.txt b.txt c.txt");
    write(&env.home, "go", "");
    let said = finish(&env, accept)
        .refused("edited while the check")
        .stderr;
    assert!(said.contains("refs/lazy/t/"), "{said}");
    assert_eq!(env.git_in(&tree, &["status", "-sb"]), "## lazy/t\n M c.txt");
    let saved = "git log -1 --format=%H --grep='during the check' --glob=refs/lazy";
    let saved = format!("git show $({saved}):a.txt $({saved}):b.txt");
    assert_eq!(sh(&env, &env.repo, &saved), "main\nedit\nedit");
    assert_eq!(show(&env, "t")["check"]["current"], false);
}

#[test]
fn a_commit_made_while_the_worktree_holds_the_merge_is_on_the_branch() {
    let (env, tree) = behind_main(PAUSE);
    let accept = paused(&env, &["accept", "t"]);
    let late = env.commit(&tree, &[("late.txt", "late\n")]);
    write(&env.home, "go", "");
    finish(&env, accept).refused("while its check ran");
    assert_eq!(env.git(&["rev-parse", "lazy/t"]), late);
    assert_eq!(env.git_in(&tree, &["status", "-sb"]), "## lazy/t");
    assert_eq!(changed(&env, "t"), "c.txt late.txt");
}

#[test]
fn an_ignored_file_does_not_help_the_check() {
    for in_main_checkout in [false, true] {
        let env = TestEnv::new();
        env.commit(&env.repo, &[(".gitignore", "lib/\n")]);
        set_check(&env, "sh main.sh 2> /dev/null", "");
        let main = [("main.sh", ". lib/retry.sh\n")];
        let tree = if in_main_checkout {
            env.git(&["switch", "-qc", "t"]);
            env.commit(&env.repo, &main);
            env.lazy(&["link", "t"]).success();
            env.repo.clone()
        } else {
            env.task("t", &main)
        };
        write(&tree, "lib/retry.sh", "true\n");
        for _ in 0..2 {
            assert!(refuses(&env, &["t"], "check-failed").contains("  - lib/retry.sh"));
        }
        sh(&env, &tree, "git add -f lib; git commit -qm Lib");
        lands(&env, &["t"]);
    }
}

#[test]
fn files_from_setup_are_used_until_edited_and_then_regenerated() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[(".gitignore", "gen\n.env\n")]);
    write(&env.repo, ".env", "main\n");
    let worktrees = "[worktrees]\ncopy = ['.env']\nsetup = 'mkdir gen; echo made > gen/api; echo setup >> ~/log'";
    set_check(&env, "cat .env gen/* >> ~/log", worktrees);
    let tree = env.task("t", &[]);
    let log = || sh(&env, &env.home, "echo $(cat log); rm log");
    env.lazy(&["check", "t"]).success();
    assert_eq!(log(), "setup main made");
    sh(&env, &tree, "echo edited | tee .env gen/api gen/more");
    let before = state(&env, &tree);
    env.lazy(&["check", "t"]).success();
    assert_eq!(
        (log(), state(&env, &tree)),
        ("setup main made".into(), before)
    );
}

#[test]
fn a_file_that_another_process_writes_during_the_check_does_not_help_it() {
    for (file, blockers) in [
        ("util.sh", &["dirty-worktree", "check-failed"][..]),
        ("lib/util.sh", &["check-failed"]),
    ] {
        let (env, tree) = behind_main(&format!("touch check.log; {PAUSE}; test -e {file}"));
        let accept = paused(&env, &["accept", "t", "--json"]);
        write(&tree, file, "late");
        write(&env.home, "go", "");
        let result = finish(&env, accept).json()["results"][0].take();
        assert_eq!(codes(&result["blockers"]), blockers);
        let said = message(&result["blockers"], "check-failed");
        assert!(said.contains(&format!("  - {file}")) && !said.contains("- check.log"));
        assert_eq!(read(&tree, file), "late");
        assert_eq!(env.lazy(&["accept", "t"]).code, Some(1));
    }
}

#[test]
fn a_check_that_makes_files_runs_twice_only_until_they_are_known() {
    let (env, tree) = behind_main("mkdir -p dist; echo built > dist/app; echo run >> ~/log");
    let other = env.task("u", &[("e.txt", "e\n")]);
    write(&other, "dist/app", "the agent's\n");
    let runs = |args: &[&str]| {
        env.lazy(args).success();
        sh(&env, &env.home, "wc -l < log; rm log").trim().to_owned()
    };
    assert_eq!(runs(&["check", "t"]), "2");
    assert_eq!(runs(&["check", "t"]), "1");
    assert_eq!(runs(&["check", "u"]), "1");
    assert_eq!(read(&tree, "dist/app"), "built\n");
    assert_eq!(read(&other, "dist/app"), "the agent's\n");
}

#[test]
fn a_check_may_name_its_files_anew_in_each_run() {
    let (env, _) = behind_main("touch report-$$.xml");
    lands(&env, &["t"]);
}

#[test]
fn a_sparse_worktree_hides_no_file_from_the_check() {
    for (moved, options) in [(false, ""), (true, "--sparse-index")] {
        let env = TestEnv::new();
        env.commit(&env.repo, &[("src/a", ""), ("docs/a", ""), ("big/a", "")]);
        env.git(&["sparse-checkout", "set", "src", "docs"]);
        set_check(&env, "find */ -type f | sort > ~/seen; exit 1", "");
        let tree = env.task("t", &[]);
        let script = "git sparse-checkout disable; mkdir tests; touch tests/new.sh; save";
        sh(
            &env,
            &tree,
            &format!("{script}; git sparse-checkout set {options} src"),
        );
        if moved {
            env.commit(&env.repo, &[("docs/a", "moved")]);
        }
        let before = state(&env, &tree);
        assert!(refuses(&env, &["t"], "check-failed").contains("own worktree"));
        assert_eq!(read(&env.home, "seen"), "docs/a\nsrc/a\ntests/new.sh\n");
        assert_eq!(state(&env, &tree), before);
    }
}

#[test]
fn list_and_show_agree_that_a_result_belongs_to_one_tree_and_command() {
    let (env, tree) = behind_main("true");
    let current = || {
        let listed = env.json(&["list"])["tasks"][0]["check_passed"].take();
        let current = show(&env, "t")["check"]["current"] == true;
        assert_eq!(listed, if current { json!(true) } else { Value::Null });
        current
    };
    let changes: [&dyn Fn(); 3] = [
        &|| drop(env.commit(&env.repo, &[("e.txt", "e\n")])),
        &|| drop(env.commit(&tree, &[("f.txt", "f\n")])),
        &|| set_check(&env, "true && true", ""),
    ];
    for change in changes {
        env.lazy(&["check", "t"]).success();
        assert!(current());
        change();
        assert!(!current());
    }
    env.lazy(&["check", "t"]).success();
    env.lazy(&["sync", "t"]).success();
    assert!(current());
    // A run on uncommitted work neither replaces the commit's result, nor stands in for it.
    write(&tree, "c.txt", "uncommitted");
    env.lazy(&["check", "t"]).success();
    assert!(current());
    set_check(&env, "true; true", "");
    env.lazy(&["check", "t"]).success();
    assert!(!current());
}

#[test]
fn a_decision_made_during_the_check_stops_the_accept() {
    for args in [
        &["reject", "t"][..],
        &["close", "t"],
        &["retarget", "t", "other"],
    ] {
        let (env, _) = behind_main(PAUSE);
        env.git(&["branch", "other"]);
        let main = env.git(&["rev-parse", "main"]);
        let accept = paused(&env, &["accept", "t"]);
        assert!(!env.lazy(args).success().stderr.contains("refs/lazy"));
        finish(&env, accept).refused("Nothing was merged");
        assert_eq!(env.git(&["rev-parse", "main"]), main);
    }
}

#[test]
fn an_executable_bit_that_would_not_land_does_not_help_the_check() {
    let (env, tree) = behind_main("./t.sh");
    env.git(&["config", "core.fileMode", "false"]);
    sh(&env, &tree, "echo true > t.sh; chmod +x t.sh; save");
    refuses(&env, &["t"], "check-could-not-run");
    sh(
        &env,
        &tree,
        "./t.sh; git update-index --chmod=+x t.sh; save",
    );
    lands(&env, &["t"]);
}
