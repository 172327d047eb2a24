//! The hooks of a new worktree, and of the commit that lazy makes for an agent.

use super::{install, log_all, take_log};
use crate::common::accepting::*;
use crate::common::{TestEnv, read};

#[test]
fn a_turn_has_the_hooks_of_a_new_worktree_and_of_a_commit() {
    let env = TestEnv::new();
    env.script_agent("echo c > c.txt", "");
    log_all(&env);
    env.first_turn("t").success();
    insta::assert_snapshot!(take_log(&env), @r"
    post-checkout on lazy/t: 0 main 1
    pre-commit on lazy/t: c.txt c
    prepare-commit-msg on lazy/t: COMMIT_EDITMSG message
    commit-msg on lazy/t: COMMIT_EDITMSG
    post-commit on lazy/t:
    ");
}

#[test]
fn a_failed_post_checkout_is_reported_and_its_files_are_not_the_task_s_work() {
    let env = TestEnv::new();
    install(
        &env,
        "post-checkout",
        "touch generated; echo No network; exit 1",
    );
    env.create("t");
    let made = env.lazy(&["path", "t"]).success();
    assert!(made.stderr.contains("No network"), "{made}");
    let tree = std::path::Path::new(made.stdout.trim_end());
    assert!(tree.join("generated").exists());
    env.commit(tree, &[("c.txt", "c\n")]);
    lands(&env, &["t"]);
}

#[test]
fn a_formatter_s_edits_are_committed_even_if_it_fails_for_having_made_them() {
    for ending in ["git add c.txt", "exit 1"] {
        let env = TestEnv::new();
        env.script_agent("echo ugly > c.txt", "");
        let format = format!("grep -q ugly c.txt || exit 0; echo neat > c.txt; {ending}");
        install(&env, "pre-commit", &format);
        install(
            &env,
            "commit-msg",
            r#"printf '\nChange-Id: I1234\n' >> "$1""#,
        );
        env.first_turn("t").success();
        assert_eq!(env.turns("t"), ["stopped: work"]);
        assert_eq!(env.git(&["show", "lazy/t:c.txt"]), "neat");
        let message = env.git(&["show", "-s", "--format=%B", "lazy/t"]);
        assert!(message.ends_with("\n\nChange-Id: I1234"), "{message}");
        lands(&env, &["t"]);
    }
}

const NO_TODO: &str = "! git diff --cached | grep '^+TODO' || { echo Finish the TODO; exit 1; }";

#[test]
fn a_refused_commit_goes_back_to_the_agent() {
    let env = TestEnv::new();
    let script = r#"case $prompt in
        *'Finish the TODO'*) echo done > c.txt ;;
        *) [ $LAZY_STEP = present ] && present && exit
           echo TODO > c.txt; call lazy_commit '{"message":"Try"}'; call lazy_final ;;
    esac"#;
    let agent = env.script_agent(script, "");
    install(&env, "pre-commit", NO_TODO);
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work work present"]);
    assert!(read(&agent.out, "t.calls").contains("Finish the TODO"));
    assert_eq!(env.git(&["show", "lazy/t:c.txt"]), "done");
}

#[test]
fn work_that_stays_refused_is_kept_and_the_next_turn_can_start_despite_a_conflict() {
    let env = TestEnv::new();
    let agent = env.script_agent(
        "[ $TURN -gt 3 ] && echo done > c.txt || echo TODO > c.txt",
        "",
    );
    let tree = env.task("t", &[("a.txt", "task\n")]);
    install(&env, "pre-commit", NO_TODO);
    env.lazy(&["start", "t", "--wait"]);
    assert_eq!(env.turns("t"), ["failed: work work work"]);
    assert_eq!(env.git_in(&tree, &["status", "--porcelain"]), "?? c.txt");

    env.commit(&env.repo, &[("a.txt", "main\n")]);
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert!(agent.prompt("t", 4, "work").contains("Finish the TODO"));
    assert_eq!(env.git(&["show", "lazy/t:c.txt"]), "done");
}
