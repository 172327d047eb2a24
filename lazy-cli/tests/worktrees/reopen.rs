//! What outlives a worktree, and what comes back with the next one.

use serde_json::json;

use super::{COLLECT_GARBAGE, path_in};
use crate::common::accepting::*;
use crate::common::{TestEnv, read, write};

#[test]
fn a_repository_inside_a_cache_goes_to_the_trash() {
    let env = TestEnv::new();
    let tree = env.task("t", &[(".gitignore", "node_modules\ntarget\nvendor\n")]);
    let script = "for dir in node_modules/@me/fork target/git/dep; do
                    (git init -q $dir; cd $dir; touch x; save)
                  done
                  git clone -q --bare target/git/dep vendor/bare.git
                  touch node_modules/junk node_modules/@me/junk target/CACHEDIR.TAG
                  data=$PWD/../..; data=$(cd $data; pwd); cd ~/../repo; lazy accept t >&2
                  cd $data/trash/t.1; find . -name junk -o -name CACHEDIR.TAG
                  for dir in node_modules/@me/fork target/git/dep vendor/bare.git; do
                    git -C $dir log --format=%s
                  done";
    assert_eq!(sh(&env, &tree, script), "Save\nSave\nSave");
}

#[test]
fn a_ref_keeps_what_only_the_worktree_s_record_led_to() {
    let detach = "git switch -q --detach; echo work > a.txt; save";
    for (work, then) in [
        (format!("{detach}; rm -r $PWD"), "lazy close t"),
        (format!("{detach}; rm -r $PWD"), "lazy accept t"),
        (format!("{detach}; rm -r $PWD"), "lazy path t"),
        (format!("{detach}; git switch -q lazy/t"), "lazy close t"),
        (
            "echo work > a.txt; git add a.txt; rm -r $PWD".into(),
            "lazy close t",
        ),
    ] {
        let env = TestEnv::new();
        sh(&env, &env.task("t", &[("c.txt", "c\n")]), &work);
        let script = format!(
            "{then} >&2; {COLLECT_GARBAGE}
             git grep -h work $(git for-each-ref --format='%(refname)' refs/lazy/t) | uniq"
        );
        assert_eq!(sh(&env, &env.repo, &script), "work", "{work}; {then}");
    }
}

#[test]
fn all_that_went_to_the_trash_comes_back() {
    let env = TestEnv::new();
    env.config("[worktrees]\ncopy = ['local.cfg']\nsetup = 'test -e made || touch made'");
    write(&env.repo, "local.cfg", "main\n");
    let rules = [
        (".gitignore", "*.log\n"),
        (".gitattributes", "*.txt text\n"),
    ];
    let tree = env.task("t", &rules);
    let state = "git status --porcelain -uall; git -C nested log --format=%s; git show :a.txt
                 cat a.txt local.cfg logs/x.log; od -c new.txt; stat -c '%a %Y' new.txt";
    let work = "git init -q nested; (cd nested; touch x; save); mkdir logs; echo log > logs/x.log
                printf 'new\\r\\n' > new.txt; chmod 600 new.txt; touch -t 202001010000 new.txt
                echo task > local.cfg; echo staged > a.txt; git add a.txt; echo later > a.txt";
    let before = sh(&env, &tree, &format!("{work}; {state}"));
    for _ in 0..2 {
        sh(&env, &env.repo, &format!("lazy close t; {COLLECT_GARBAGE}"));
        let reopened = env.lazy(&["reopen", "t"]).success();
        assert!(!reopened.stderr.contains("still in"), "{reopened}");
        assert_eq!(sh(&env, &tree, state), before);
        assert_eq!(sh(&env, &tree, "ls ../../trash"), "");
        let uncommitted = json!(["a.txt", "nested", "new.txt"]);
        assert_eq!(show(&env, "t")["uncommitted"], uncommitted);
    }
}

#[test]
fn ignored_files_come_back_alone_and_overwrite_nothing() {
    let env = TestEnv::new();
    let tree = env.task("t", &[(".gitignore", "*.log\n")]);
    sh(&env, &tree, "echo mine > x.log; echo mine > y.log");
    let script = "git branch copy lazy/t; lazy close t; git switch -qc lazy/t copy
                  echo theirs > y.log; git add -f y.log; save; git switch -q main";
    sh(&env, &env.repo, script);
    let reopened = env.lazy(&["reopen", "t"]).success();
    assert!(reopened.stderr.contains("are still in"), "{reopened}");
    let seen = sh(&env, &tree, "cat x.log y.log ../../trash/t.1/y.log");
    assert_eq!(seen, "mine\ntheirs\nmine");
}

#[test]
fn a_closed_task_s_nested_repository_never_expires() {
    let env = TestEnv::new();
    let tree = env.task("t", &[(".gitignore", "*.log\n")]);
    let trash = tree.ancestors().nth(2).unwrap().join("trash/t.1");
    sh(
        &env,
        &tree,
        "touch x.log new.txt; git init -q nested; cd nested; touch x; save",
    );
    env.lazy(&["close", "t"]).success();
    sh(&env, &trash, "touch -t 202001010000 .");
    env.task("other", &[]);
    sh(&env, &env.repo, "lazy close other; lazy reopen t");
    let script = "test ! -e x.log; test -e new.txt; git -C nested log --format=%s";
    assert_eq!(sh(&env, &tree, script), "Save");
}

#[test]
fn work_comes_back_although_setup_fails_or_it_is_outside_the_sparse_patterns() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[("in/x", "x\n"), ("out/y", "y\n"), ("out/z", "z\n")],
    );
    env.git(&["sparse-checkout", "set", "in"]);
    let tree = env.task("t", &[]);
    let work = "git sparse-checkout add out; echo edit > out/y; rm out/z; git status --porcelain";
    let before = sh(&env, &tree, work);
    env.config("[worktrees]\nsetup = 'false'");
    sh(&env, &env.repo, "lazy close t; lazy reopen t; rm lazy.toml");
    assert_eq!(read(&tree, "out/y"), "edit\n");
    assert_eq!(sh(&env, &tree, "git status --porcelain"), before);
    assert_eq!(path_in(&env, &env.repo, "t"), tree);
}

#[test]
fn a_task_and_its_subtask_come_back_although_a_branch_named_lazy_is_in_the_way() {
    let env = TestEnv::new();
    write(&env.task("t", &[("c.txt", "c\n")]), "draft.txt", "draft\n");
    env.task_with("sub", &["--parent", "t"], &[("d.txt", "d\n")]);
    let script = "lazy close t --with-subtasks; git branch lazy; lazy reopen t; lazy reopen sub";
    sh(&env, &env.repo, script);
    lands(&env, &["sub"]);
    let seen = sh(
        &env,
        &path_in(&env, &env.repo, "t"),
        "git status -sb; cat c.txt d.txt",
    );
    assert_eq!(seen, "## lazy-t\n?? draft.txt\nc\nd");
}
