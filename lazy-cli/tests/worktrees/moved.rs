//! A repository that is copied or renamed.

use super::{add_submodules, path_in};
use crate::common::accepting::*;
use crate::common::{LAZY, TestEnv, read, write};

/// Every file of a worktree with its time, and what git says of it.
const STATE: &str = "find . -type f -printf '%p %T@\\n' | sort; git status --porcelain -b";

#[test]
fn no_command_in_a_copy_touches_the_original_s_worktrees() {
    for (dir, script) in [
        ("", "lazy close t"),
        ("", "lazy reject t; lazy reopen t; lazy path t"),
        ("", "lazy check t; lazy accept t"),
        (
            "",
            "echo > m.txt; git add m.txt; git commit -qm M; lazy sync t",
        ),
        ("dir = '../trees'", "lazy path t; lazy accept t"),
        // The copy must not mistake this for its own move.
        ("", "mv ../repo ../away; lazy close t; mv ../away ../repo"),
    ] {
        let env = TestEnv::new();
        let check = "test ! -e draft.txt && touch checked";
        set_check(&env, check, &format!("[worktrees]\n{dir}"));
        let tree = env.task("t", &[("c.txt", "c\n")]);
        write(&tree, "draft.txt", "draft\n");
        let before = sh(&env, &tree, STATE);
        sh(
            &env,
            &env.root,
            &format!("cp -r repo copy; cd copy; {script}"),
        );
        assert_eq!(sh(&env, &tree, STATE), before, "{script}");
        assert_eq!(path_in(&env, &env.repo, "t"), tree);
        assert_eq!(show(&env, "t")["uncommitted"][0], "draft.txt");
    }
}

#[test]
fn a_copy_gets_worktrees_of_its_own_and_leaves_the_original_its_trash() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    let closed = env.task("closed", &[(".gitignore", ".env\n")]);
    write(&closed, ".env", "key\n");
    sh(&env, &env.repo, "lazy close closed; cp -r . ../copy");
    let copy = env.root.join("copy");
    let shown = env.lazy_in(&copy, &["show", "t", "--json"]).success();
    assert!(
        shown.stderr.contains("This repository is a copy"),
        "{shown}"
    );
    assert!(shown.json()["worktree"].is_null(), "{shown}");
    let own = path_in(&env, &copy, "t");
    assert!(own != tree && read(&own, "c.txt") == "c\n");
    for repo in [&copy, &env.repo] {
        let script = "lazy reopen closed >&2; cat $(lazy path closed)/.env";
        assert_eq!(sh(&env, repo, script), "key");
    }
}

#[test]
fn the_worktrees_of_a_moved_repository_are_repaired() {
    // The second is what `mv` does across file systems.
    for script in ["mv repo new", "cp -a repo new; rm -rf repo"] {
        let env = TestEnv::new();
        add_submodules(&env, &env.repo);
        let tree = env.task("t", &[("c.txt", "c\n")]);
        write(&tree, "draft.txt", "draft\n");
        write(
            &env.task("closed", &[(".gitignore", ".env\n")]),
            ".env",
            "key\n",
        );
        sh(
            &env,
            &env.repo,
            "lazy close closed; git worktree add -q .git/../inner",
        );
        sh(&env, &env.root, script);
        env.lazy_in(&tree, &["show"]).refused("in its new place");

        let new = env.root.join("new");
        assert_eq!(path_in(&env, &new, "t"), tree);
        let seen = "git status --porcelain; git -C lib/deep ls-files; save; lazy accept t >&2";
        assert_eq!(sh(&env, &tree, seen), "?? draft.txt\ndeep.txt");
        let seen = "git -C inner branch --show-current; cat draft.txt
                    lazy reopen closed >&2; cat $(lazy path closed)/.env";
        assert_eq!(sh(&env, &new, seen), "inner\ndraft\nkey");
    }
}

#[test]
fn a_bare_repository_takes_the_worktrees_beside_it_along() {
    for verb in ["mv", "cp -r"] {
        let env = TestEnv::new();
        let script =
            "git clone -q --bare repo old/.bare; git -C old/.bare worktree add -q ../main main
                      cd old/main; lazy create --code t --goal Goal >&2
                      cd $(lazy path t); echo c > c.txt; save";
        sh(&env, &env.root, script);
        let script =
            format!("{verb} old new; cd new/main; lazy accept t >&2; cat c.txt; git status -s");
        assert_eq!(sh(&env, &env.root, &script), "c");
        if verb == "cp -r" {
            let script = "test ! -e c.txt; git status -s; cat $(lazy path t)/c.txt";
            assert_eq!(sh(&env, &env.root.join("old/main"), script), "c");
        }
    }
}

#[test]
fn a_copy_that_is_made_during_a_check_does_not_undo_the_original_s() {
    let env = TestEnv::new();
    let tree = env.task("t", &[(".gitignore", "out\n")]);
    write(&tree, "out", "agent\n");
    env.commit(&env.repo, &[("moved.txt", "m\n")]);
    let check = format!(
        "echo check > out; rm -rf ~/copy; cp -r ~/../repo ~/copy; (cd ~/copy; {LAZY} list)
         test -e moved.txt && grep check out"
    );
    set_check(&env, &check, "");
    env.lazy(&["check", "t"]).success();
    assert_eq!(
        sh(&env, &tree, "git status -sb; cat out"),
        "## lazy/t\nagent"
    );
}
