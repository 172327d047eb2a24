//! The walkthrough as a partition of a real change.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;
use serde_json::json;

use super::{Task, claim, group, saying, snippet, walking};
use crate::common::write;

#[test]
fn paths_directories_and_globs_claim_files_and_the_rest_is_other_changes() {
    let task = Task::changing(&[
        "app/[slug]/page.tsx",
        "app/s/page.tsx",
        "src/review/a.rs",
        "src/review/deep/b.rs",
        "test/.hidden.test.ts",
        "test/deep/x.test.ts",
        "test/Y.TEST.ts",
    ]);
    let mut docs = group("Route first", [claim("app/[slug]/page.tsx")]);
    docs["tier"] = json!("docs");
    let mut groups = vec![
        docs,
        group("Review", [claim("./src/review/"), claim("src/review/a.rs")]),
        group("Tests", [claim("test/*.test.ts")]),
    ];
    assert_snapshot!(task.file(walking(groups.clone()))["notes"], @r#"["Other changes holds 3 of 7 files, which no group names: app/s/page.tsx, test/Y.TEST.ts, test/deep/x.test.ts."]"#);
    assert_snapshot!(task.map(), @r#"
    route-first ["app/[slug]/page.tsx"]
    review ["src/review/deep/b.rs","src/review/a.rs"]
    tests ["test/.hidden.test.ts"]
    other-changes ["app/s/page.tsx","test/Y.TEST.ts","test/deep/x.test.ts"] 3 of 7 files were not named by the walkthrough.
    "#);

    groups.push(group("Rest", [claim("**/x.*"), claim("{app/s/*,test/Y*}")]));
    assert_eq!(task.file(walking(groups))["notes"], json!([]));
    assert!(!task.map().contains("other-changes"));
}

#[test]
fn every_kind_of_entry_is_a_file_and_the_targets_work_is_not() {
    let task = Task::changing(&[]);
    let Task { env, tree, agent } = &task;
    env.commit(
        &env.repo,
        &[("gone.txt", "gone\n"), ("theirs.txt", "theirs\n")],
    );
    agent.ok("lazy_sync", json!({}));
    fs::rename(tree.join("a.txt"), tree.join("moved.txt")).unwrap();
    fs::remove_file(tree.join("gone.txt")).unwrap();
    fs::set_permissions(tree.join("b.txt"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("b.txt", tree.join("link")).unwrap();
    write(tree, "data.bin", b"\0\x01");
    agent.ok("lazy_commit", json!({ "message": "Change everything" }));
    for name in ["a.txt", "moved.txt"] {
        let others = ["gone.txt", "b.txt", "link", "data.bin"].map(claim);
        task.file(walking([
            group("Moved", [claim(name)]),
            group("Others", others),
        ]));
        assert_eq!(
            task.map(),
            "moved [\"moved.txt\"]\nothers [\"gone.txt\",\"b.txt\",\"link\",\"data.bin\"]"
        );
    }
    assert_snapshot!(task.refused(walking([group("Theirs", [claim("theirs.txt")])])), @"
    The report was refused:
      - presentation.groups[0].items[0]: `theirs.txt` matches no file that this task changed. The changed paths are: b.txt, data.bin, gone.txt, link, moved.txt.

    Nothing was stored. Fix all of these, and call again.
    ");
}

#[test]
fn overlaps_and_claims_of_nothing_are_refused_and_lose_nothing() {
    let task = Task::changing(&["src/a.rs", "src/b.rs"]);
    task.file(walking([group("Kept", [claim("src/")])]));
    let overlap = [
        group("One", [claim("src/")]),
        group("Two", [claim("**/b.rs")]),
    ];
    assert_snapshot!(task.refused(walking(overlap)), @"
    The report was refused:
      - presentation.groups[1].items[0]: `src/b.rs` is claimed whole by two groups, `One` (groups[0]) and `Two`. A file belongs to one group: narrow either claim, or quote its lines with a snippet.

    Nothing was stored. Fix all of these, and call again.
    ");
    let nothing = ["src", "src/c.rs", "lib/", "*.rs", "a.txt"].map(claim);
    assert_snapshot!(task.refused(walking([group("None", nothing)])), @"
    The report was refused:
      - presentation.groups[0].items[0]: `src` is a directory, which needs its trailing slash: write `src/`.
      - presentation.groups[0].items[1]: `src/c.rs` matches no file that this task changed. The nearest changed path is `src/a.rs`.
      - presentation.groups[0].items[2]: `lib/` matches no file that this task changed. The changed paths are: src/a.rs, src/b.rs.
      - presentation.groups[0].items[3]: `*.rs` matches no file that this task changed. The changed paths are: src/a.rs, src/b.rs.
      - presentation.groups[0].items[4]: `a.txt` matches no file that this task changed. The changed paths are: src/a.rs, src/b.rs.

    Nothing was stored. Fix all of these, and call again.
    ");
}

#[test]
fn a_snippet_may_quote_any_file_and_claims_only_one_that_nobody_else_does() {
    let task = Task::changing(&["claimed.txt", "quoted.txt"]);
    task.file(walking([
        group(
            "First",
            [
                snippet("claimed.txt", 1, 1),
                snippet("quoted.txt", 1, 1),
                snippet("a.txt", 1, 1),
            ],
        ),
        group(
            "Second",
            [snippet("quoted.txt", 2, 3), claim("claimed.txt")],
        ),
    ]));
    assert_snapshot!(task.map(), @r#"
    first ["quoted.txt"]
    second ["claimed.txt"]
    "#);
    let mut before = snippet("quoted.txt", 1, 1);
    before["side"] = json!("old");
    let faulty = [
        snippet("missing.txt", 1, 1),
        snippet("a.txt", 2, 1),
        snippet("quoted.txt", 4, 5),
        before,
    ];
    assert_snapshot!(task.refused(walking([group("Faulty", faulty)])), @r#"
    The report was refused:
      - presentation.groups[0].items[0]: `missing.txt` is not a file, and a snippet quotes exactly one. The changed paths are: claimed.txt, quoted.txt.
      - presentation.groups[0].items[1]: the snippet of `a.txt` starts at line 2, after its end at line 1. `end` is its last line, not its length.
      - presentation.groups[0].items[1]: `a.txt` has 1 line after the change, so a snippet cannot start at line 2. Check its line numbers and its `side`.
      - presentation.groups[0].items[2]: `quoted.txt` has 3 lines after the change, so a snippet cannot start at line 4. Check its line numbers and its `side`.
      - presentation.groups[0].items[3]: `quoted.txt` was added, so it has no old lines. Set `side` to "new".

    Nothing was stored. Fix all of these, and call again.
    "#);
}

#[test]
fn claims_are_validated_against_uncommitted_and_untracked_files_too() {
    let task = Task::changing(&[]);
    write(&task.tree, "a.txt", "edited\n");
    write(&task.tree, "new.txt", "1\n2\n");
    task.file(walking([group(
        "Early",
        [claim("a.txt"), snippet("new.txt", 2, 2)],
    )]));
    assert_eq!(
        task.env.git_in(&task.tree, &["status", "--porcelain"]),
        " M a.txt\n?? new.txt"
    );
    assert_eq!(task.shown()["uncommitted"], json!(["a.txt", "new.txt"]));
    task.agent
        .ok("lazy_commit", json!({ "message": "Commit it" }));
    assert_eq!(task.regions()["outdated"], false);
    assert_snapshot!(task.map(), @r#"early ["a.txt","new.txt"]"#);
}

#[test]
fn membership_is_fixed_when_it_is_filed() {
    let task = Task::changing(&["a.txt", "src/kept.rs"]);
    task.file(walking([group("All", [claim("a.txt"), claim("src/")])]));
    task.env
        .commit(&task.tree, &[("a.txt", "a\n"), ("src/later.rs", "new\n")]);
    assert_eq!(task.regions()["outdated"], true);
    assert_snapshot!(task.map(), @r#"
    all ["src/kept.rs"]
    other-changes ["src/later.rs"] 1 of 2 files was not named by the walkthrough.
    note: The walkthrough names 1 file that the committed change does not include.
    note: The walkthrough is outdated: the task has changed since it was filed.
    "#);
}

#[test]
fn groups_outlive_a_call_and_a_turn_that_leave_them_out() {
    let task = Task::changing(&["a.txt"]);
    task.file(walking([group("Kept", [claim("a.txt")])]));
    task.file(saying("Again."));
    task.next_turn();
    task.file(saying("And again."));
    assert_eq!(task.map(), r#"kept ["a.txt"]"#);
}

#[test]
fn a_group_keeps_its_id_and_cannot_take_that_of_other_changes() {
    let task = Task::changing(&["a.txt", "b.txt"]);
    let with_id = |id: &str, title, file| {
        let mut group = group(title, [claim(file)]);
        group["id"] = json!(id);
        group
    };
    task.file(walking([with_id("retry", "The retry path", "a.txt")]));
    let later = [
        group("The retry path", [claim("a.txt")]),
        group("Retry", [claim("b.txt")]),
    ];
    assert_snapshot!(task.file(walking(later))["groups"], @r#"["retry","retry-2"]"#);
    assert_snapshot!(task.refused(walking([with_id("x", "One", "a.txt"), with_id("x", "Two", "b.txt")])), @"
    The report was refused:
      - presentation.groups[1].id: `x` is already the id of groups[0]. Give each group its own.

    Nothing was stored. Fix all of these, and call again.
    ");
    let reserved = [
        with_id("other-changes", "One", "a.txt"),
        group("Other changes", [claim("b.txt")]),
    ];
    assert_snapshot!(task.refused(walking(reserved)), @r#"
    The report was refused:
      - presentation.groups[0].id: `other-changes` is the id of the group that lazy appends for unclaimed files. Choose another.
      - presentation.groups[1].title: "Other changes" is the group that lazy appends for unclaimed files. Choose another title, or leave these files unclaimed.

    Nothing was stored. Fix all of these, and call again.
    "#);
}

#[test]
fn more_files_than_the_cap_on_items_fit_in_three_items() {
    let task = Task::changing(&["src/main.rs"]);
    for n in 0..300 {
        write(&task.tree, format!("tests/{n}.rs"), "test\n");
        write(&task.tree, format!("docs/{n}/page.md"), "page\n");
    }
    task.agent
        .ok("lazy_commit", json!({ "message": "Release" }));
    let groups = ["src/main.rs", "tests/", "docs/**/*.md"].map(|file| group(file, [claim(file)]));
    task.file(walking(groups));
    let listing = task.regions();
    let regions = listing["regions"].as_array().unwrap().iter();
    let sizes = regions.map(|region| region["files"].as_array().unwrap().len());
    assert_eq!(sizes.collect::<Vec<_>>(), [1, 300, 300]);
    assert_eq!(listing["file_count"], 601);
}
