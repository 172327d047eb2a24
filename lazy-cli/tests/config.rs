//! Which `lazy.toml` applies, and what a typo in it does.

use insta::assert_snapshot;

use crate::common::accepting::*;
use crate::common::{TestEnv, write};

/// A config whose check fails, and prints `name`.
fn named(name: &str) -> String {
    format!("[automation]\naccept_check = 'echo {name} config; false'\n")
}

#[test]
fn the_main_checkout_s_file_applies_as_it_is_on_disk_and_never_the_task_s() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("lazy.toml", &named("committed"))]);
    let tree = env.task("t", &[("lazy.toml", "")]);
    let accept = || env.lazy_in(&tree, &["accept", "--approve-file", "lazy.toml"]);
    assert!(
        !accept()
            .refused("committed config")
            .stderr
            .contains("note:")
    );
    env.config(&named("edited"));
    env.lazy_in(&tree, &["check"]).refused("edited config");
    sh(&env, &env.repo, "rm lazy.toml");
    accept()
        .refused("committed config")
        .refused("because the main checkout has none");
}

#[test]
fn a_main_checkout_at_a_task_s_commit_does_not_supply_the_config() {
    for (switch, why) in [
        ("work", "is on a task's branch"),
        ("--detach work", "HEAD is detached"),
    ] {
        let env = TestEnv::new();
        env.commit(&env.repo, &[("lazy.toml", &named("target"))]);
        sh(
            &env,
            &env.repo,
            &format!("git switch -qc work; : > lazy.toml; save; lazy link; git switch -q {switch}"),
        );
        env.lazy(&["accept", "work", "--approve-file", "lazy.toml"])
            .refused("target config")
            .refused(why);
        assert!(
            show(&env, "work")["notes"][0]
                .as_str()
                .unwrap()
                .contains(why)
        );
    }
}

#[test]
fn a_main_checkout_on_an_old_branch_or_commit_supplies_neither_gates_nor_setup() {
    for switch in ["old", "--detach old"] {
        let env = TestEnv::new();
        env.commit(
            &env.repo,
            &[("lazy.toml", "worktrees.setup = 'touch ~/old'")],
        );
        env.git(&["branch", "old"]);
        let current = format!("worktrees.setup = 'touch ~/new'\n{}", named("target"));
        env.commit(&env.repo, &[("lazy.toml", &current)]);
        sh(&env, &env.repo, &format!("git switch -q {switch}"));
        env.task("t", &[("c.txt", "c\n")]);
        env.lazy(&["accept", "t"])
            .refused("target config")
            .refused("the lazy.toml committed on `main`");
        assert!(env.home.join("new").exists() && !env.home.join("old").exists());
    }
}

#[test]
fn a_target_without_the_file_is_held_to_the_default_branch_s() {
    let env = TestEnv::new();
    sh(&env, &env.repo, "git branch release; git branch old");
    env.commit(&env.repo, &[("lazy.toml", &named("default"))]);
    env.task_with("t", &["--parent", "release"], &[("c.txt", "c\n")]);
    let applies = |name: &str| {
        env.lazy(&["accept", "t"])
            .refused(&format!("{name} config"))
    };
    env.config(&named("edited"));
    applies("edited");
    sh(&env, &env.repo, "git switch -qf release");
    applies("default");
    env.config(&named("untracked"));
    applies("untracked");
    env.git(&["switch", "-q", "old"]);
    applies("default");
}

#[test]
fn an_absolute_path_into_the_repository_is_an_error() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "A\n")]);
    std::os::unix::fs::symlink(&env.repo, env.root.join("link")).unwrap();
    for root in [&env.repo, &env.root.join("link"), &tree] {
        for toml in [
            "permissions.protected = ['ROOT/a.txt']",
            "automation.maintain = [{ title = 'docs', pattern = 'ROOT/docs/**' }]",
        ] {
            env.config(&toml.replace("ROOT", root.to_str().unwrap()));
            assert!(refuses(&env, &["t"], "invalid-config").contains("is an absolute path"));
        }
    }
    env.config("permissions.protected = ['/a.txt']");
    blocked(&env, "t", "protected-pending");
}

#[test]
fn patterns_match_brackets_in_a_name_and_count_characters() {
    for (pattern, path) in [
        ("app/[slug]/*.tsx", "app/[slug]/page.tsx"),
        ("test/?.txt", "test/é.txt"),
    ] {
        let env = TestEnv::new();
        env.commit(&env.repo, &[(path, "old\n")]);
        env.config(&format!("permissions.protected = ['{pattern}']"));
        env.task("t", &[(path, "new\n")]);
        assert!(blocked(&env, "t", "protected-pending").contains(path));
    }
}

#[test]
fn a_subtask_is_held_to_the_top_target_s_file_and_not_to_its_parent_s() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("lazy.toml", &named("target"))]);
    sh(
        &env,
        &env.repo,
        "git switch -qc parent; : > lazy.toml; save; lazy link",
    );
    env.task_with("sub", &["--parent", "parent"], &[("c.txt", "c\n")]);
    env.lazy(&["accept", "sub"]).refused("target config");
}

#[test]
fn an_untracked_file_applies_on_a_task_s_branch_and_one_committed_there_does_not() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "git switch -qc work; touch c.txt; save; lazy link",
    );
    env.config(&named("untracked"));
    env.lazy(&["accept"])
        .refused("untracked config")
        .refused("the untracked lazy.toml");
    sh(&env, &env.repo, "save");
    env.lazy(&["check"]).refused("No accept check is set");
    blocked(&env, "work", "protected-pending");
}

#[test]
fn a_typo_blocks_accept_and_check_under_every_flag_but_never_reading_or_closing() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    for slip in [
        "[automation\naccept_check = 'false'",
        "[automation]\naccept_chek = 'false'",
        "[automation]\nAccept-Check = 'false'",
        "[automaton]\naccept_check = 'false'",
        "accept_check = 'false'",
        "[checks]\naccept_check = 'false'",
        "[automation]\naccept_check = false",
        "[automation]\naccept_check = ''",
        "[permissions]\nprotect = ['c.txt']",
    ] {
        env.config(slip);
        let flags = [
            "t",
            "--allow-broken",
            "--skip-pre-accept",
            "--leave-uncommitted",
        ];
        assert!(
            refuses(&env, &flags, "invalid-config").contains("lazy.toml"),
            "{slip}"
        );
        env.lazy(&["check", "t"]).refused("lazy.toml");
    }
    assert_snapshot!(blocked(&env, "t", "invalid-config"), @"
    lazy.toml has 1 problem:
      - line 2: `protect` is not known. Did you mean `protected`?
    ");
    sh(
        &env,
        &env.repo,
        "lazy list; lazy diff t --full; lazy regions t; lazy path t; lazy close t; lazy reopen t",
    );
}

#[test]
fn an_unreadable_config_is_not_treated_as_missing() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    for script in [
        "mkdir lazy.toml",
        "ln -s nowhere lazy.toml",
        "seq 100000 | sed 's/^/#/' > lazy.toml",
    ] {
        sh(&env, &env.repo, &format!("rm -rf lazy.toml; {script}"));
        blocked(&env, "t", "invalid-config");
    }
}

#[test]
fn an_unknown_key_only_warns_and_a_byte_order_mark_is_fine() {
    let env = TestEnv::new();
    env.task("t", &[("c.txt", "c\n")]);
    write(
        &env.repo,
        "lazy.toml",
        "\u{feff}[automation]\r\naccept_check = 'false'\r\nsilent_pass = true\r\n",
    );
    env.lazy(&["accept", "t"])
        .refused("does not build")
        .refused("silent_pass");
}
