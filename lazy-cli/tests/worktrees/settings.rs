//! A worktree follows the user's git set-up, as one made by hand would.

use std::path::Path;

use lazy_core::internal::frontend::{Committed, Worktrees};
use serde_json::json;

use super::path_in;
use crate::common::accepting::*;
use crate::common::{TestEnv, program, read, write};

/// Commits a worktree's files as lazy does after a turn, and returns what that changed.
fn commit_as_lazy(env: &TestEnv, tree: &Path) -> String {
    let variables = [
        ("PATH", std::env::var("PATH").unwrap()),
        ("HOME", env.home.to_str().unwrap().into()),
        ("GIT_CONFIG_NOSYSTEM", "1".into()),
    ];
    let variables = variables.map(|(name, value)| (name.into(), value)).into();
    let root = tree.try_into().unwrap();
    let git = lazy_cli::adapters::git::Repository::discover_with(variables, root).unwrap();
    match git.commit(root, "Work", &[], &[]).unwrap() {
        Committed::Nothing => String::new(),
        _ => sh(
            env,
            tree,
            "git show --format= --raw --no-renames | cut -d' ' -f2,5",
        ),
    }
}

#[test]
fn git_crypt_decrypts_a_worktree_if_the_main_checkout_is_unlocked() {
    if program("git-crypt", "git-crypt").is_none() {
        return;
    }
    let env = TestEnv::new();
    let script = "git-crypt init; echo 'secret* filter=git-crypt diff=git-crypt' > .gitattributes
                  echo one > secret; save; git-crypt export-key ~/key; git-crypt lock";
    sh(&env, &env.repo, script);
    let early = env.task("early", &[]);
    assert_eq!(sh(&env, &early, "grep -ac GITCRYPT secret"), "1");
    sh(&env, &env.repo, "git-crypt unlock ~/key");
    let tree = env.task("t", &[]);
    for tree in [&early, &tree] {
        assert_eq!(sh(&env, tree, "git status --porcelain; cat secret"), "one");
    }
    write(&tree, "secret2", "two\n");
    assert_eq!(commit_as_lazy(&env, &tree), "100644 A\tsecret2");
    set_check(
        &env,
        "grep one secret && grep two secret2",
        "accept_check_in = 'merge'",
    );
    lands(&env, &["t"]);
    let seen = "cat secret2; git cat-file blob main:secret2 | grep -ac GITCRYPT";
    assert_eq!(sh(&env, &env.repo, seen), "two\n1");

    let script = "git clone -q --bare repo bare.git; git -C bare.git worktree add -q ../main main
                  cd main; git-crypt unlock ~/key; lazy create --code t --goal Goal >&2
                  cat $(lazy path t)/secret";
    assert_eq!(sh(&env, &env.root, script), "one");
}

#[test]
fn a_glob_copies_from_untracked_folders_and_from_a_bare_repository_s_worktree() {
    let env = TestEnv::new();
    let config = "[worktrees]\ncopy = ['**/.env', 'key.pem', 'node_modules/*/.npmrc']";
    env.commit(
        &env.repo,
        &[("lazy.toml", config), (".gitignore", "ignored\n")],
    );
    let script = "git clone -q --bare repo bare.git; git -C bare.git worktree add -q ../main main";
    sh(&env, &env.root, script);
    for main in [env.repo.clone(), env.root.join("main")] {
        let copied = ".env deploy/staging/.env ignored/a/.env key.pem node_modules/a/.npmrc";
        for path in copied.split(' ').chain(["deploy/other", "clone/.env"]) {
            write(&main, path, "key\n");
        }
        write(&main, "web/node_modules/a/.env", "");
        let script = "git init -q clone; lazy create --code t --goal Goal >&2
                      cd $(lazy path t); echo $(git ls-files --others)";
        assert_eq!(sh(&env, &main, script), copied);
        let shown = env.lazy_in(&main, &["show", "t", "--json"]).json();
        assert_eq!(shown["uncommitted"], json!([]));
    }
}

#[test]
fn modes_links_and_case_count_as_git_is_set() {
    let env = TestEnv::new();
    let script = "echo x > run.sh; chmod +x run.sh; ln -s a.txt link; save
                  git config core.fileMode false; git config core.symlinks false
                  git config core.ignoreCase true";
    sh(&env, &env.repo, script);
    let tree = env.task("t", &[("c.txt", "c\n")]);
    sh(
        &env,
        &tree,
        "test ! -L link; chmod +x *.txt link; chmod -x run.sh",
    );
    assert_eq!(show(&env, "t")["uncommitted"], json!([]));
    assert_eq!(commit_as_lazy(&env, &tree), "");
    let work = "echo y > run.sh; printf c.txt > link; echo y > new; chmod +x new; echo y > a.txt
                git mv b.txt B.txt; git update-index --chmod=+x c.txt";
    sh(&env, &tree, work);
    assert_eq!(
        commit_as_lazy(&env, &tree),
        "100644 A\tB.txt\n100644 M\ta.txt\n000000 D\tb.txt\n100755 M\tc.txt\n120000 M\tlink\n\
         100644 A\tnew\n100755 M\trun.sh"
    );
    lands(&env, &["t"]);
}

#[test]
fn a_file_that_was_committed_before_its_rule_is_not_the_task_s_work() {
    for (content, rule) in [
        ("a\r\nb\r\n", "text eol=crlf"),
        ("a\r\nb\n", "text eol=crlf"),
        ("a\r\nb\r\n", "text"),
        ("a\nb\n", "filter=upper"),
    ] {
        let env = TestEnv::new();
        env.git(&["config", "filter.upper.clean", "tr a-z A-Z"]);
        env.commit(&env.repo, &[("run.bat", content)]);
        let script = format!(
            "echo '*.bat {rule}' > .gitattributes; git add .gitattributes; git commit -qm Rule"
        );
        sh(&env, &env.repo, &script);
        let [tree, editor, late] = ["t", "editor", "late"].map(|code| env.task(code, &[]));
        for tree in [&tree, &late] {
            let seen = sh(
                &env,
                tree,
                "touch -t 203001010000 run.bat; git status -s; echo c > c.txt",
            );
            assert_eq!(seen, " M run.bat");
            assert_eq!(commit_as_lazy(&env, tree), "100644 A\tc.txt", "{rule}");
        }
        assert_eq!(show(&env, "t")["uncommitted"], json!([]));
        lands(&env, &["t"]);

        sh(&env, &editor, "echo more >> run.bat");
        assert_eq!(commit_as_lazy(&env, &editor), "100644 M\trun.bat");
        lands(&env, &["editor"]);
        env.lazy(&["sync", "late"]).success();
        assert!(read(&late, "run.bat").to_lowercase().contains("more"));
    }
}

#[test]
fn a_checkout_is_as_sparse_as_the_main_one_and_a_check_sees_the_task_s_files() {
    for options in ["", "--sparse-index", "--no-cone"] {
        let env = TestEnv::new();
        env.commit(
            &env.repo,
            &[("in/x", "x\n"), ("out/y", "y\n"), ("out/z", "z\n")],
        );
        sh(
            &env,
            &env.repo,
            &format!("git sparse-checkout set {options} in"),
        );
        let tree = env.task("t", &[]);
        let script = "test -e in/x; test ! -e out; git status --porcelain
                      git sparse-checkout add out; echo new > out/y; save";
        assert_eq!(sh(&env, &tree, script), "");
        assert!(!env.repo.join("out").exists());
        let check = "test -e in/x && grep new out/y && test ! -e out/z";
        set_check(&env, check, "accept_check_in = 'merge'");
        lands(&env, &["t"]);
        assert_eq!(files(&env, "main"), "a.txt b.txt in/x out/y out/z");
    }
}

#[test]
fn a_bare_repository_s_worktree_sets_the_sparse_patterns() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("in/x", "x\n"), ("out/y", "y\n")]);
    let script = "git clone -q --bare repo bare.git; git -C bare.git worktree add -q ../main main
                  cd main; git sparse-checkout set in; lazy create --code t --goal Goal";
    sh(&env, &env.root, script);
    let tree = path_in(&env, &env.root.join("main"), "t");
    assert_eq!(sh(&env, &tree, "git status -s; echo *"), "a.txt b.txt in");
}
