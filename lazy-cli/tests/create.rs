//! `lazy create` and `lazy path`.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{TestEnv, write};

#[test]
fn a_task_waits_in_the_backlog_until_its_path_is_asked_for() {
    let env = TestEnv::new();
    assert_snapshot!(env.lazy(&["create", "--goal", "Fix the parser"]), @r#"
    Created task fix-the-parser, to land on main.
    ------- stderr -------
    Run an agent on it with `lazy start fix-the-parser`, or work in it with `cd "$(lazy path fix-the-parser)"`.
    "#);
    assert_eq!(env.git(&["branch", "--list", "lazy/*"]), "");
    env.commit(&env.repo, &[("later", "")]);
    let code = env.json(&["create", "--goal", "Fix the parser"])["code"]
        .as_str()
        .unwrap()
        .to_owned();
    let path = env.lazy(&["path", &code]).success();
    assert_snapshot!(path, @"$DATA/worktrees/fix-the-parser-2");
    assert_eq!(
        env.lazy_in(path.stdout.trim_end().as_ref(), &["path"])
            .stdout,
        path.stdout
    );
    assert_eq!(
        (files(&env, &format!("lazy/{code}")), status(&env)),
        ("a.txt b.txt later".into(), "".into())
    );
}

#[test]
fn the_target_is_the_parent_s_branch_or_else_the_default_one() {
    let env = TestEnv::with_init(&["-b", "trunk"]);
    env.git(&["switch", "-qc", "feature"]);
    let target =
        |args: &[&str]| env.json(&[&["create", "--goal", "Goal"], args].concat())["target"].take();
    assert_eq!(target(&["--code", "parent"]), "trunk");
    assert_eq!(target(&["--parent", "feature"]), "feature");
    assert_eq!(
        target(&["--parent", "parent", "--code", "sub"]),
        "lazy/parent"
    );
    env.lazy(&["path", "sub"]).success();
    assert_eq!(show(&env, "parent")["status"], "parked");
}

#[test]
fn bad_input_is_refused_with_its_cause_and_makes_no_task() {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        "lazy create --goal Goal --code used; lazy close used; git branch lazy/mine",
    );
    write(&env.repo, "latin1.txt", b"caf\xe9");
    let refusals = [
        &["--goal", " "][..],
        &["--goal", "Goal", "--code", "used"],
        &["--goal", "Goal", "--code", "mine"],
        &["--goal", "Goal", "--code", "../up"],
        &["--goal", "Goal", "--parent", "nowhere"],
        &["--goal", "Goal", "--parent", "used"],
        &["--goal", "Goal", "--prompt-file", "absent.txt"],
        &["--goal", "Goal", "--prompt-file", "latin1.txt"],
    ]
    .map(|args| env.lazy(&[&["create"], args].concat()).to_string());
    assert_snapshot!(refusals.concat(), @"
    ------- stderr -------
    error: The goal is empty. Write one, and try again.
    [exit status: 1]
    ------- stderr -------
    error: The code used is taken, and codes are never reused. Choose another, or omit it to have one generated.
    [exit status: 1]
    ------- stderr -------
    error: The branch `lazy/mine` exists already. Choose another code, or create a task from the branch with `lazy link lazy/mine`.
    [exit status: 1]
    ------- stderr -------
    error: invalid value '../up' for '--code <CODE>': `../up` is not a task code. A code is up to 64 lower-case letters, digits, `-`, `_` and `.`, with a letter or a digit at each end, such as `up`.

    For more information, try '--help'.
    [exit status: 2]
    ------- stderr -------
    error: There is no task or local branch `nowhere`. `lazy list` shows the tasks, and `git branch` the branches.
    [exit status: 1]
    ------- stderr -------
    error: Task used was closed. A person can restore it with `lazy reopen used`.
    [exit status: 1]
    ------- stderr -------
    error: Cannot read absent.txt: No such file or directory (os error 2). Check the path and its permissions.
    [exit status: 1]
    ------- stderr -------
    error: latin1.txt is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8.
    [exit status: 1]
    ");
    assert_eq!(
        env.json(&["list", "--all"])["tasks"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn create_needs_a_repository_with_a_commit() {
    let env = TestEnv::without_repo();
    assert_eq!(
        env.json(&["create", "--goal", "Goal"])["error"]["code"],
        "not-a-repository"
    );
    env.git(&["init", "-q"]);
    env.lazy(&["create", "--goal", "Goal"])
        .refused("Make a first commit");
}

#[test]
fn worktrees_go_where_the_config_says_but_never_inside_the_checkout() {
    let env = TestEnv::new();
    env.config("[worktrees]\ndir = 'trees'");
    env.lazy(&["create", "--code", "t", "--goal", "Goal"])
        .success();
    env.lazy(&["path", "t"]).refused("inside the main checkout");
    env.config("[worktrees]\ndir = '../trees'");
    assert_snapshot!(env.lazy(&["path", "t"]), @"$ROOT/trees/t");
}

#[test]
fn tasks_made_at_once_get_a_code_and_a_worktree_each() {
    let env = TestEnv::new();
    let at_once = |commands: Vec<Vec<&str>>| -> Vec<_> {
        let children: Vec<_> = commands.iter().map(|args| spawn(&env, args)).collect();
        children
            .into_iter()
            .map(|child| finish(&env, child).success().json())
            .collect()
    };
    let tasks = at_once(vec![vec!["create", "--goal", "Same goal", "--json"]; 6]);
    at_once(
        tasks
            .iter()
            .map(|task| vec!["path", task["code"].as_str().unwrap(), "--json"])
            .collect(),
    );
    assert_eq!(env.git(&["worktree", "list"]).lines().count(), 7);
}

#[test]
fn a_prompt_reaches_the_agent_the_same_however_it_was_saved() {
    let env = TestEnv::new();
    let agent = env.script_agent("", "");
    let saved = "\u{feff} Say “hé”.\r\nThen stop.\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect();
    let files: [(_, Vec<u8>); 3] = [
        ("utf8", saved.into()),
        ("little", utf16(u16::to_le_bytes)),
        ("big", utf16(u16::to_be_bytes)),
    ];
    for (name, bytes) in files {
        write(&env.root, name, bytes);
        env.task_with(name, &["--prompt-file", &format!("../{name}")], &[]);
    }
    env.task_with("typed", &["--prompt", saved], &[]);
    let sent = json!({ "goal": "Goal", "code": " Sent ", "prompt": saved, "parent": null });
    env.lead().ok("lazy_create", sent);

    let clean = "Say “hé”.\nThen stop.";
    for code in ["utf8", "little", "big", "typed", "sent"] {
        assert_eq!(show(&env, code)["prompt"], clean);
    }
    env.lazy(&["start", "little", "--wait"]).success();
    assert!(agent.prompt("little", 1, "work").contains(clean));

    write(&env.root, "unmarked", b"S\0a\0y\0");
    env.lazy(&["create", "--goal", "Goal", "--prompt-file", "../unmarked"])
        .refused("nor UTF-16 with a byte-order mark");
}

#[test]
fn a_new_clone_and_the_moved_one_before_it_each_get_their_worktree() {
    let env = TestEnv::new();
    let first = env.task("t", &[("c.txt", "c\n")]);
    write(&first, "draft.txt", "draft\n");
    let clone = r#"new=$PWD; cd ..; mv "$new" old; git clone -q old "$new"; cd "$new"
        lazy create --code t --goal Again"#;
    sh(&env, &env.repo, clone);
    env.lazy(&["path", "t"]).refused("run `lazy list` in it");
    let old = env.repo.with_file_name("old");
    sh(&env, &old, "lazy list");
    sh(&env, &env.repo, r#"cd "$(lazy path t)"; test ! -e c.txt"#);
    sh(&env, &old, r#"cd "$(lazy path t)"; test -e draft.txt"#);
}

#[test]
fn a_worktree_that_an_earlier_clone_left_is_named_and_kept() {
    let env = TestEnv::new();
    let left = env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &env.repo,
        "rm -rf .git; git init -qb main; save; lazy create --code t --goal Again",
    );
    assert_snapshot!(env.lazy(&["path", "t"]), @"
    ------- stderr -------
    error: The worktree of task t would go in $DATA/worktrees/t, which holds other files, perhaps from an earlier clone. If you moved that clone, run `lazy list` in it. Otherwise move that folder elsewhere. Then try again.
    [exit status: 1]
    ");
    sh(&env, &left, "test -e c.txt; mv ../t ../old");
    env.lazy(&["path", "t"]).success();
}
