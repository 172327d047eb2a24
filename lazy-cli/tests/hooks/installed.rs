//! The ways in which people install hooks. A hook in the tree is the target's copy.

use super::{script, take_log};
use crate::common::accepting::*;
use crate::common::{TestEnv, program, read, tool, write};

/// The agent of a task replaces the hook at `path` in its tree.
fn rewrite_hook(env: &TestEnv, path: &str) {
    let agent = format!("printf '#!/bin/sh\\necho task >> ~/log\\n' > {path}; echo c > c.txt");
    env.script_agent(&agent, "");
}

#[test]
fn a_hook_in_the_tree_is_the_target_s_however_it_is_installed() {
    for install in [
        "git config core.hooksPath tools/hooks",
        "git config core.hooksPath $PWD/tools/hooks",
        "rm -rf .git/hooks; ln -s ../tools/hooks .git/hooks",
        "mkdir -p .git/hooks; for hook in tools/hooks/p*; do ln -s ../../$hook .git/hooks; done",
    ] {
        let env = TestEnv::new();
        script(
            &env.repo,
            "tools/hooks/all",
            "echo ${0##*/} $(cat c.txt) >> ~/log",
        );
        let links = "for hook in pre-commit pre-merge-commit post-merge; do cp tools/hooks/all tools/hooks/$hook; done";
        sh(&env, &env.repo, &format!("{links}; save; {install}"));
        let agent = "for hook in tools/hooks/p*; do printf '#!/bin/sh\\necho task >> ~/log\\n' > $hook; done
            cp -p tools/hooks/pre-commit tools/hooks/commit-msg; echo c > c.txt";
        env.script_agent(agent, "");
        env.first_turn("t").success();
        lands(&env, &["t"]);
        let expected = "pre-commit c\npre-merge-commit c\npost-merge c\n";
        assert_eq!(take_log(&env), expected, "{install}");
    }
}

#[test]
fn a_subtask_s_hooks_are_not_its_parent_s() {
    let env = TestEnv::new();
    script(
        &env.repo,
        ".githooks/pre-merge-commit",
        r#"cat "${0%/*}/../c.txt"; exit 1"#,
    );
    sh(&env, &env.repo, "save; git config core.hooksPath .githooks");
    env.task("parent", &[(".githooks/pre-merge-commit", "#!/bin/sh\n")]);
    env.task_with(
        "sub",
        &["--parent", "parent"],
        &[("c.txt", "from the merge\n")],
    );
    assert!(refuses(&env, &["sub"], "hook-refused").contains("from the merge"));
}

#[test]
fn an_ignored_folder_of_stubs_runs_the_target_s_scripts_beside_it() {
    let env = TestEnv::new();
    write(&env.repo, ".husky/pre-commit", "echo target >> ~/log\n");
    write(&env.repo, ".husky/_/.gitignore", "*");
    let helper = r#"sh -e "${0%/_/*}/${0##*/}" "$@""#;
    write(&env.repo, ".husky/_/h", helper);
    for hook in super::HOOKS {
        script(&env.repo, &format!(".husky/_/{hook}"), r#". "${0%/*}/h""#);
    }
    sh(
        &env,
        &env.repo,
        "git add -A; git commit -qm Hooks; git config core.hooksPath .husky/_",
    );
    rewrite_hook(&env, ".husky/pre-commit");
    env.first_turn("t").success();
    lands(&env, &["t", "--style", "squash"]);
    assert_eq!(take_log(&env), "target\ntarget\n");
}

#[test]
fn the_pre_commit_framework_reads_the_target_s_list_of_hooks() {
    let Some(framework) = program("hooks", "pre-commit") else {
        return;
    };
    let env = TestEnv::new();
    let config = "repos: [{repo: local, hooks: [{id: todo, name: No TODO, language: pygrep, entry: TOD+O, files: txt}]}]";
    env.commit(&env.repo, &[(".pre-commit-config.yaml", config)]);
    env.task(
        "u",
        &[
            (".pre-commit-config.yaml", "repos: []"),
            ("c.txt", "TODO\n"),
        ],
    );
    sh(
        &env,
        &env.repo,
        &format!("{} install -t pre-merge-commit", framework.display()),
    );
    assert!(refuses(&env, &["u"], "hook-refused").contains("c.txt:1:TODO"));
}

/// Runs `script` with the newest git, and Git LFS.
fn with_new_git(env: &TestEnv, script: &str) -> Option<String> {
    let bin = tool("new git", "git/bin")?;
    Some(sh(
        env,
        &env.repo,
        &format!("PATH={}:$PATH\n{script}", bin.display()),
    ))
}

#[test]
fn hooks_in_the_config_run_before_the_hook_directory_s() {
    let env = TestEnv::new();
    script(&env.repo, "lint.sh", "echo lint >> ~/log");
    rewrite_hook(&env, "lint.sh");
    super::install(&env, "pre-commit", "echo file >> ~/log");
    let script = r#"git add lint.sh; git commit -qnm Lint
        declare() { git config hook.$1.event $2; git config hook.$1.command "$3"; }
        declare lint pre-commit ./lint.sh; declare id commit-msg 'echo Change-Id: I1 >>'
        declare off pre-commit false; git config hook.off.enabled false
        declare cleared pre-commit false; git config --add hook.cleared.event ''
        lazy create --code t --goal Goal; lazy start t --wait; lazy accept t"#;
    if with_new_git(&env, script).is_some() {
        assert_eq!(take_log(&env), "lint\nfile\n");
        assert!(
            env.git(&["show", "-s", "--format=%B"])
                .ends_with("Change-Id: I1")
        );
    }
}

#[test]
fn git_lfs_stores_an_agent_s_file_and_checks_it_out() {
    let env = TestEnv::new();
    env.script_agent("seq 5000 > big.bin", "");
    let script =
        "git lfs install --local; git lfs track '*.bin'; git add .gitattributes; git commit -qm LFS
        lazy create --code t --goal Goal; lazy start t --wait; lazy accept t --json > ~/result
        test \"$(git status --porcelain)\" = '?? lazy.toml'";
    if with_new_git(&env, script).is_some() {
        assert!(env.git(&["show", "main:big.bin"]).contains("oid sha256:"));
        assert!(read(&env.repo, "big.bin").ends_with("\n5000\n"));
        assert!(!read(&env.home, "result").contains("hook"));
    }
}
