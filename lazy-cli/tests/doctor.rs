//! `lazy doctor`, on a `PATH` that holds only what each test puts there.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;

use crate::common::{LAZY, Output, TestEnv, write};

/// Runs it with git and with `programs`, each a name and its shell script.
fn doctor(env: &TestEnv, programs: &[(&str, &str)], args: &[&str]) -> Output {
    let bin = env.root.join("bin");
    fs::create_dir_all(&bin).unwrap();
    for (name, script) in programs {
        write(&bin, name, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    if !bin.join("git").exists() {
        symlink(which::which("git").unwrap(), bin.join("git")).unwrap();
    }
    let mut command = env.command(LAZY, &env.repo);
    env.run(command.arg("doctor").args(args).env("PATH", bin))
}

/// The exit status, and every finding that is not `ok`.
fn problems(env: &TestEnv, programs: &[(&str, &str)]) -> String {
    let output = doctor(env, programs, &["--json"]);
    let json = output.json();
    assert_eq!(json["ok"], output.code == Some(0));
    let checks = json["checks"].as_array().unwrap().iter();
    let lines = checks.filter(|check| check["status"] != "ok").map(|check| {
        let words = ["status", "name", "message"].map(|key| check[key].as_str().unwrap());
        words
            .join(": ")
            .replace(env.root.to_str().unwrap(), "$ROOT")
            + "\n"
    });
    format!("{}exit {}", lines.collect::<String>(), output.code.unwrap())
}

const CHECK: &str = "[automation]\naccept_check = 'make'\n";
const CODEX: (&str, &str) = (
    "codex",
    r#"echo "$@" >>"$HOME/ran"; echo codex-cli 0.177.3"#,
);

#[test]
fn a_working_set_up_is_described_and_the_agent_is_only_asked_for_its_version() {
    let env = TestEnv::new();
    env.config(CHECK);
    let report = doctor(&env, &[CODEX, ("gemini", "")], &[]).success().stdout;
    let (git, rest) = report.split_once('\n').unwrap();
    assert!(
        git.starts_with("ok       git         This is git "),
        "{git}"
    );
    assert_snapshot!(rest, @"
    ok       identity    git has a name and email address to commit with.
    ok       repository  lazy's store is readable and has 0 open tasks.
    ok       config      The settings have no problems.
    ok       check       Accept runs `make`.
    ok       agent       On PATH: codex, gemini. Turns run `codex`. Its version is 0.177.3.
    ok       runner      Agents run on this host, with your permissions.
    ");
    assert_eq!(crate::common::read(&env.home, "ran"), "--version\n");
}

#[test]
fn what_is_merely_unset_only_warns() {
    assert_snapshot!(problems(&TestEnv::new(), &[]), @"
    warning: check: No check is set, so accept will merge work even if it does not build. Set `accept_check` under `[automation]` in lazy.toml, which `lazy init` writes.
    warning: agent: None of `claude`, `codex`, `gemini` and `opencode` is on PATH, and `lazy start` needs an agent. Install one, or name another under `[agent]`. Reviewing and accepting work without an agent.
    exit 0
    ");
}

#[test]
fn doctor_works_outside_a_repository() {
    let env = TestEnv::without_repo();
    assert_snapshot!(problems(&env, &[CODEX]), @"
    warning: repository: $ROOT/repo is not in a git repository. Run lazy inside one, or `git init` first.
    exit 0
    ");
    write(&env.home, ".gitconfig", "[user]\nuseConfigOnly = true\n");
    assert!(problems(&env, &[]).starts_with("fault: identity: git has no name"));
}

#[test]
fn an_old_git_is_a_fault() {
    let old = ("git", "echo git version 2.30.1");
    assert_snapshot!(problems(&TestEnv::new(), &[old, CODEX]), @"
    fault: git: This is git 2.30. Install git 2.39 or newer.
    exit 1
    ");
}

#[test]
fn an_old_agent_is_a_fault() {
    let env = TestEnv::new();
    env.config(CHECK);
    assert_snapshot!(problems(&env, &[("claude", "echo '2.1.258 (Claude Code)'")]), @"
    fault: agent: `claude` is version 2.1.258, and lazy needs 2.1.259 or newer. Update it, or choose another agent.
    exit 1
    ");
    assert_eq!(
        problems(&env, &[("claude", "echo '2.1.259 (Claude Code)'")]),
        "exit 0"
    );
}

#[test]
fn a_damaged_store_is_a_fault() {
    let env = TestEnv::new();
    write(&env.repo, ".git/lazy/lazy.db", [b'x'; 4096]);
    let found = problems(&env, &[CODEX]);
    assert!(found.starts_with("fault: repository: The store") && found.ends_with("exit 1"));
}

#[test]
fn a_typo_in_the_config_is_a_fault_and_an_unknown_key_a_warning() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_chek = 'make'\n");
    let found = problems(&env, &[CODEX]);
    assert!(
        found.starts_with("fault: config: ") && found.contains("line 2"),
        "{found}"
    );
    env.config(&format!("{CHECK}zebra = 1\n"));
    let found = problems(&env, &[CODEX]);
    assert!(found.starts_with("warning: config: lazy.toml, line 3") && found.ends_with("exit 0"));
}

#[test]
fn an_unusual_source_of_the_config_is_named() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("lazy.toml", CHECK)]);
    fs::remove_file(env.repo.join("lazy.toml")).unwrap();
    assert_snapshot!(problems(&env, &[CODEX]), @"
    warning: config: Using the lazy.toml committed on `main`, because the main checkout has none.
    exit 0
    ");
}

#[test]
fn a_named_agent_must_be_there() {
    let env = TestEnv::new();
    for (agent, program) in [
        ("'claude'", "claude"),
        ("'cursor'", "agent"),
        ("'acp'\ncommand = ['speaker']", "speaker"),
        ("'custom'\ncommand = ['mine']", "mine"),
    ] {
        env.config(&format!("{CHECK}[agent]\nname = {agent}\n"));
        let found = problems(&env, &[CODEX]);
        assert!(
            found.starts_with(&format!("fault: agent: `{program}` was not found")),
            "{found}"
        );
        assert_eq!(problems(&env, &[(program, "")]), "exit 0");
    }
}

#[test]
fn a_custom_agents_script_must_reach_the_worktrees() {
    let env = TestEnv::new();
    let examine = |command: &str, rest: &str| {
        env.config(&format!(
            "{CHECK}[agent]\nname = 'custom'\ncommand = {command}\n[worktrees]\n{rest}"
        ));
        problems(&env, &[("python", "")])
    };
    write(&env.repo, "bin/agent", "");
    write(&env.repo, "log", "");
    let commands = [
        "['./bin/agent']",
        "['python', '-u', 'bin/agent', '--log', 'log']",
    ];
    assert_snapshot!(examine(commands[0], ""), @"
    fault: agent: The agent runs in a task's worktree, which will have no `./bin/agent`. Commit it on the default branch, add it to `copy` under `[worktrees]`, or give its absolute path.
    exit 1
    ");
    for command in commands {
        assert!(examine(command, "").starts_with("fault: agent: "));
        assert!(examine(command, "setup = 'make'").starts_with("warning: agent: "));
        assert_eq!(examine(command, "copy = ['bin/']"), "exit 0");
    }
    env.commit(&env.repo, &[("bin/agent", "")]);
    assert_eq!(commands.map(|command| examine(command, "")), ["exit 0"; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_container_runner_needs_its_engine_and_warns_of_a_check_on_the_host() {
    let env = TestEnv::new();
    let runner = "[runner]\ntype = 'podman'\nimage = 'dev'\n";
    env.config(&format!("{CHECK}accept_check_runner = 'host'\n{runner}"));
    assert_snapshot!(problems(&env, &[]), @r#"
    fault: runner: `podman` was not found. Install it, or change `type` under `[runner]`.
    warning: runner: The accept check runs on this host, outside the container, on files that an agent wrote. To run it in the container too, remove `accept_check_runner = "host"`.
    exit 1
    "#);
    env.config(&format!("{CHECK}{runner}"));
    assert_eq!(problems(&env, &[("podman", "")]), "exit 0");
}
