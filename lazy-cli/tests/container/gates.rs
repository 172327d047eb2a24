//! The accept check and `pre_accept` under a container runner.

use std::fs;
use std::os::unix::fs::symlink;

use super::rig::{KEY, Rig};
use crate::common::{LAZY, Output, TestEnv, write};

/// Only the image has this directory.
const CONTAINED: &str = "test -d /git";

#[test]
fn a_container_has_the_submodules_but_not_their_config_or_git_crypt_s_key() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    crate::worktrees::add_submodules(env, &env.repo);
    let script = "git -C lib/deep config remote.origin.url https://token@example.com/deep
                  mkdir -p .git/git-crypt/keys; echo token > .git/git-crypt/keys/default";
    crate::common::accepting::sh(env, &env.repo, script);
    let check = "cat lib/deep/deep.txt && cd $(cut -c9- .git) && test -L git-crypt/keys/default \
                 && test -s modules/lib/modules/deep/config \
                 && ! cat git-crypt/keys/default modules/lib/modules/deep/config | grep token";
    rig.config(&format!("[automation]\naccept_check = '{check}'"), &[]);
    env.task("t", &[("c.txt", "c\n")]);
    rig.lazy(&["check", "t"]).success();
}

#[test]
fn the_gate_has_no_agent_and_no_keys_and_the_check_is_on_the_host() {
    let Some(rig) = Rig::new() else { return };
    rig.env.task("t", &[("c.txt", "c\n")]);
    write(&rig.env.repo, "agent.env", format!("FROM_FILE={KEY}\n"));
    let run_args = [
        "-e",
        "ANTHROPIC_API_KEY",
        "--env-file=agent.env",
        "--detach",
    ];
    let gates = |last: &str| {
        let gates = format!(
            "[automation]\naccept_check = '! {CONTAINED}'\naccept_check_runner = 'host'\npre_accept.enabled = true\npre_accept.commands = [\
             '{CONTAINED} && test ! -e /.lazy && ! env | grep -e LAZY -e {KEY}', '{last}']"
        );
        rig.config(&gates, &run_args);
    };
    gates("git show HEAD:c.txt | tr c C >&2; exit 3");
    let refusal = rig.lazy(&["accept", "t"]).refused("exit 3");
    assert!(refusal.stderr.contains("\nC\n"), "{refusal}");
    gates("test -f c.txt");
    rig.lazy(&["accept", "t"]).success();
    assert!(rig.containers().is_empty());
}

#[test]
fn the_check_runs_in_a_container_by_default() {
    let Some(rig) = Rig::new() else { return };
    let env = &rig.env;
    env.task("t", &[("c.txt", "c\n")]);
    let check = format!("[automation]\naccept_check = '{CONTAINED} && git status'");
    rig.config(&check, &["--no-such-option"]);
    let refusal = rig.lazy(&["accept", "t"]).refused("COULD NOT RUN");
    let refusal = refusal.refused("podman failed with exit 125").stderr;
    assert!(refusal.contains("--no-such-option") && !refusal.contains("does not build"));

    rig.config(&check, &[]);
    rig.lazy(&["check", "t"]).success();
    rig.lazy(&["accept", "t", "--check-in", "merge"]).success();

    env.git(&["switch", "-qc", "here"]);
    env.commit(&env.repo, &[("d.txt", "d\n")]);
    rig.lazy(&["link", "here", "--code", "here"]).success();
    // The main checkout is never mounted in a container.
    let checked = rig.lazy(&["check", "here"]).success().stdout;
    assert!(checked.contains("passed in a fresh checkout"), "{checked}");
}

/// Has every kind of command leave a mark if it runs on the host. Asserts that `lazy` refuses each.
fn assert_nothing_runs(env: &TestEnv, runner: &str, words: &str, lazy: impl Fn(&[&str]) -> Output) {
    env.task("t", &[("c.txt", "c\n")]);
    env.create("new");
    let mark = env.root.join("ran-on-the-host");
    let run = format!("': >{}'", mark.display());
    env.config(&format!(
        "runner = {runner}\nagent = {{ name = 'custom', command = ['/bin/sh', '-c', {run}] }}\n\
         automation.pre_accept = {{ enabled = true, commands = [{run}] }}\nworktrees.setup = {run}"
    ));
    for args in [["start", "t"], ["accept", "t"], ["path", "new"]] {
        lazy(&args).refused(words);
    }
    assert!(!mark.exists());
}

#[test]
fn nothing_runs_without_the_image() {
    let Some(rig) = Rig::new() else { return };
    let runner = "{ type = 'podman', image = 'localhost/absent' }";
    let words = "podman has no image `localhost/absent`, so nothing was run. lazy never pulls one: \
                 build it, or run `podman pull localhost/absent`.";
    assert_nothing_runs(&rig.env, runner, words, |args| rig.lazy(args));
}

#[test]
fn nothing_runs_without_the_engine() {
    let env = TestEnv::new();
    let only_git = env.root.join("bin");
    fs::create_dir(&only_git).unwrap();
    symlink(which::which("git").unwrap(), only_git.join("git")).unwrap();
    let lazy = |args: &[&str]| {
        env.run(
            env.command(LAZY, &env.repo)
                .env("PATH", &only_git)
                .args(args),
        )
    };
    let runner = "{ type = 'docker', image = 'dev' }";
    assert_nothing_runs(
        &env,
        runner,
        "`docker` is not on PATH, so nothing was run.",
        lazy,
    );
}

#[test]
fn the_runs_that_test_the_tests_use_the_checks_container() {
    let Some(rig) = Rig::new() else { return };
    let files = |limit| [("lib.txt", limit), ("tests/expected.txt", limit)];
    rig.env.commit(&rig.env.repo, &files("3\n"));
    let check = format!("{CONTAINED} && cmp lib.txt tests/expected.txt");
    rig.config(&format!("[automation]\naccept_check = '{check}'"), &[]);
    rig.env.task("t", &files("5\n"));
    let checked = rig.lazy(&["check", "t", "--json"]).success().json();
    let found = crate::common::codes(&checked["findings"]);
    assert_eq!(found, ["old-tests-fail", "tests-prove-change"]);
    assert!(rig.containers().is_empty());
}
