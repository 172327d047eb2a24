//! A changelog to which the task and its target both added lines.

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, read};

const BOTH: &str = "# Log\n- main\n- task\n- old\n";

/// The task `t` and `main` each add a line at the top of `path`.
fn both_add_to(path: &str) -> (TestEnv, std::path::PathBuf) {
    let env = TestEnv::new();
    env.commit(&env.repo, &[(path, "# Log\n- old\n")]);
    let tree = env.task("t", &[(path, "# Log\n- task\n- old\n")]);
    env.commit(&env.repo, &[(path, "# Log\n- main\n- old\n")]);
    (env, tree)
}

#[test]
fn the_check_sees_both_entries_and_both_land() {
    for (path, style) in [("CHANGELOG.md", "merge"), ("a/b/NEWS", "squash")] {
        let (env, _) = both_add_to(path);
        let check = format!("cp {path} {}/checked", env.root.display());
        set_check(&env, &check, &format!("[git]\nmerge_style = '{style}'"));
        let shown = env.lazy(&["show", "t"]).success().stdout;
        assert!(
            shown.contains("both added lines at the same place"),
            "{shown}"
        );
        lands(&env, &["t"]);
        assert_eq!(read(&env.root, "checked"), BOTH);
        assert_eq!(read(&env.repo, path), BOTH);
        assert_eq!(status(&env), "?? lazy.toml");
        env.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_sync_makes_the_same_file_even_beside_a_conflict() {
    let (env, tree) = both_add_to("CHANGES.rst");
    env.lazy(&["sync", "t"]).success();
    assert_eq!(read(&tree, "CHANGES.rst"), BOTH);

    let (env, tree) = both_add_to("CHANGES.rst");
    env.commit(&tree, &[("a.txt", "a\ntask\n")]);
    env.commit(&env.repo, &[("a.txt", "a\nmain\n")]);
    assert!(!blocked(&env, "t", "conflict").contains("CHANGES.rst"));
    env.lazy(&["sync", "t", "--resolve"]);
    assert_eq!(read(&tree, "CHANGES.rst"), BOTH);
    let status = env.git_in(&tree, &["status", "--porcelain"]);
    assert_eq!(status, "M  CHANGES.rst\nUU a.txt");
}

#[test]
fn another_file_conflicts_until_it_is_in_a_maintained_group() {
    let (env, _) = both_add_to("docs/history.md");
    blocked(&env, "t", "conflict");
    env.config("[[automation.maintain]]\ntitle = 'History'\npattern = 'docs/history.md'");
    lands(&env, &["t"]);
    assert_eq!(read(&env.repo, "docs/history.md"), BOTH);
}

#[test]
fn a_changed_line_or_a_merge_attribute_keeps_the_conflict() {
    for on_main in [
        ("CHANGELOG.md", "# Log\n- main\n- older\n"),
        (".gitattributes", "CHANGELOG.md merge=text\n"),
        (".gitattributes", "CHANGELOG.md -merge\n"),
    ] {
        let (env, _) = both_add_to("CHANGELOG.md");
        env.commit(&env.repo, &[on_main]);
        assert!(blocked(&env, "t", "conflict").contains("CHANGELOG.md"));
    }
}

#[test]
fn an_entry_that_was_merged_by_hand_is_not_added_again() {
    let (env, _) = both_add_to("CHANGELOG.md");
    let script = format!("git merge lazy/t || true; printf '{BOTH}' > CHANGELOG.md; save");
    sh(&env, &env.repo, &script);
    env.commit(
        &env.repo,
        &[("CHANGELOG.md", "# Log\n- main\n- reworded\n- old\n")],
    );
    assert_eq!(codes(&show(&env, "t")["blockers"]), [""; 0]);
    let tip = env.git(&["rev-parse", "main"]);
    lands(&env, &["t"]);
    assert_eq!(env.git(&["rev-parse", "main"]), tip);
}
