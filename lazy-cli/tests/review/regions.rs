//! Regions, their sign-offs and owners, and those of a parent task.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{column, numbered, unread, walk, with_two_files};
use crate::common::{TestEnv, codes};

/// Whether each region's sign-off is current, or `null` where there is none.
fn current(env: &TestEnv) -> Value {
    column(
        &column(&env.json(&["regions", "t"])["regions"], "sign_off"),
        "current",
    )
}

#[test]
fn a_sign_off_goes_stale_when_its_own_files_change_and_only_then() {
    let env = with_two_files();
    let edited = numbered(&[(30, "thirty")]);
    let worktree = env.task("t", &[("one.txt", &edited), ("two.txt", &edited)]);
    walk(
        &env,
        &worktree,
        &[("one", &["one.txt"]), ("two", &["two.txt"])],
    );
    env.lazy(&["regions", "t", "--region", "one", "--sign-off"])
        .success();
    assert_eq!(
        (current(&env), unread(&env, "t")),
        (json!([true, null]), json!([0, 1]))
    );
    env.lazy(&["regions", "t", "--region", "two", "--sign-off"])
        .success();

    let moved = numbered(&[(1, "first\nsecond")]);
    env.commit(&env.repo, &[("one.txt", &moved), ("two.txt", &moved)]);
    env.git_in(&worktree, &["rebase", "-q", "main"]);
    walk(
        &env,
        &worktree,
        &[("one", &["one.*"]), ("two", &["two.txt"])],
    );
    assert_eq!(
        (current(&env), unread(&env, "t")),
        (json!([true, true]), json!([0, 0]))
    );

    env.commit(
        &worktree,
        &[(
            "two.txt",
            &numbered(&[(1, "first\nsecond"), (30, "THIRTY")]),
        )],
    );
    assert_eq!(
        (current(&env), unread(&env, "t")),
        (json!([true, false]), json!([0, 1]))
    );
    assert_eq!(
        env.json(&["regions", "t"])["regions"][1]["sign_off"],
        json!({"by": "Test User", "current": false})
    );

    for said in ["Withdrew your sign-off", "nothing was withdrawn"] {
        let unsigned = env.lazy(&["regions", "t", "--region", "one", "--unsign"]);
        assert!(unsigned.success().stdout.contains(said), "{said}");
    }
    assert_eq!(current(&env), json!([null, false]));
}

#[test]
fn a_required_sign_off_covers_every_region_or_else_the_whole_change() {
    let env = TestEnv::new();
    env.config("[review]\nrequire_sign_off = true\n");
    let worktree = env.task("t", &[("a.txt", "A\n"), ("b.txt", "B\n")]);
    let blocked = || codes(&env.json(&["show", "t"])["blockers"]) == ["sign-off-missing"];
    assert!(blocked());
    env.lazy(&["regions", "t", "--sign-off"]).success();
    assert!(!blocked());

    walk(&env, &worktree, &[("a", &["a.txt"])]);
    env.lazy(&["regions", "t", "--region", "a", "--sign-off"])
        .success();
    env.lazy(&["accept", "t"])
        .refused("lazy regions t --region other-changes --sign-off");
    env.lazy(&["regions", "t", "--region", "other-changes", "--sign-off"])
        .success();
    env.lazy(&["accept", "t"]).success();
    assert_eq!(current(&env), json!([true, true]));
}

#[test]
fn a_diff_is_scoped_by_region_and_says_so() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "A\n"), ("b.txt", "B\n")]);
    walk(&env, &worktree, &[("second", &["b.txt"])]);
    env.lazy(&[
        "regions",
        "t",
        "--region",
        "second",
        "--owner",
        "reviewer-two",
    ])
    .success();
    assert_snapshot!(env.lazy(&["regions", "t", "--files"]), @"
    1. Group second  [second] core
       1 file +1 -1 · 1 hunk unread · owner reviewer-two
       +1  -1  1 unread  M b.txt

    2. Other changes  [other-changes] other
       1 file +1 -1 · 1 hunk unread
       1 of 2 files was not named by the walkthrough.
       +1  -1  1 unread  M a.txt
    ");
    assert_snapshot!(env.lazy(&["diff", "t", "--region", "second", "--full"]), @"
    diff --git a/b.txt b/b.txt
    index [id]..[id] 100644
    --- a/b.txt
    +++ b/b.txt
    @@ -1 +1 @@
    -b
    +B
    ------- stderr -------
    note: This diff is scoped to region second (1 of 2 files).
    ");
    assert_snapshot!(env.lazy(&["diff", "t", "--region", "third"]), @"
    ------- stderr -------
    error: Task t has no region `third`. It has: second, other-changes.
    [exit status: 1]
    ");
}

#[test]
fn a_task_with_no_walkthrough_and_no_subtasks_has_no_regions() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "A\n")]);
    env.task_with("gone", &["--parent", "t"], &[]);
    env.lazy(&["close", "gone"]).success();
    env.task_with("unwanted", &["--parent", "t"], &[]);
    env.lazy(&["reject", "unwanted"]).success();
    assert_snapshot!(env.lazy(&["regions", "t", "--json"]), @r#"
    {
      "source": "none",
      "file_count": 1,
      "outdated": false,
      "notes": [
        "This task has no regions: its agent has filed no walkthrough, and it has no subtasks."
      ],
      "sign_off": null,
      "regions": []
    }
    "#);
}

#[test]
fn a_parents_regions_are_its_accepted_subtasks() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("own.txt", "own\n")]);
    walk(&env, &worktree, &[("early", &["own.txt"])]);
    let under = ["--parent", "t"];
    env.task_with(
        "first",
        &under,
        &[("a.txt", "first\n"), ("b.txt", "first\n")],
    );
    env.lazy(&["accept", "first"]).success();
    env.task_with("second", &under, &[("b.txt", "second\n")]);
    env.lazy(&["accept", "second", "--style", "squash"])
        .success();
    env.task_with("open", &under, &[]);
    env.task_with("unwanted", &under, &[]);
    env.lazy(&["reject", "unwanted"]).success();
    env.task_with("gone", &under, &[]);
    env.lazy(&["close", "gone"]).success();

    let listing = env.json(&["regions", "t"]);
    assert_eq!(listing["source"], "subtasks");
    assert_eq!(
        column(&listing["regions"], "id"),
        json!(["first", "second", "other-changes"])
    );
    assert_eq!(
        column(&listing["regions"], "files"),
        json!([["a.txt"], ["b.txt"], ["own.txt"]])
    );
    assert_eq!(listing["notes"][0], "1 subtask can still land: open.");

    walk(&env, &worktree, &[("late", &["*.txt"])]);
    assert_eq!(
        column(&env.json(&["regions", "t"])["regions"], "id"),
        json!(["late"])
    );
}
