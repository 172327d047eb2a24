//! What lazy itself found comes first.

use insta::assert_snapshot;
use serde_json::json;

use super::{column, unread};
use crate::common::{TestEnv, codes, write};

#[test]
fn a_dedent_and_a_deleted_test_are_both_shown() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[
            ("pay.py", "if allowed:\n    log()\n    pay()\n"),
            ("tests/test_pay.py", "assert True\n"),
        ],
    );
    let worktree = env.task("t", &[]);
    env.git_in(&worktree, &["rm", "-q", "tests/test_pay.py"]);
    env.commit(&worktree, &[("pay.py", "if allowed:\n    log()\npay()\n")]);

    assert_eq!(unread(&env, "t"), json!([1, 1]));
    assert!(
        env.lazy(&["diff", "t", "--full"])
            .stdout
            .contains("-    pay()\n+pay()\n")
    );
    let first = &env.json(&["show", "t"])["findings"][0];
    assert_eq!(
        (&first["code"], column(&first["details"], "path")),
        (&json!("deleted-tests"), json!(["tests/test_pay.py"]))
    );
}

#[test]
fn every_kind_of_finding_leads_the_report() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[
            ("tests/kept.txt", "1\n"),
            ("tests/back.txt", "1\n"),
            ("a_test.go", "1\n"),
        ],
    );
    env.config(
        "[automation]\naccept_check = \"sh check.sh\"\n[permissions]\nprotected = [\"tests\"]\n\
         [[automation.maintain]]\ntitle = \"changelog\"\npattern = \"CHANGELOG.md\"\n",
    );
    let worktree = env.task("t", &[("tests/back.txt", "2\n"), ("check.sh", "exit 0\n")]);
    env.lazy(&["check", "t"]).success();
    env.git_in(&worktree, &["rm", "-q", "a_test.go"]);
    let files = [
        ("tests/back.txt", "1\n"),
        ("tests/kept.txt", "2\n"),
        ("tests/new.txt", "new\n"),
        ("a.txt", "task\n"),
        (".gitattributes", "* -diff\n"),
    ];
    env.commit(&worktree, &files);
    env.commit(&env.repo, &[("a.txt", "main\n")]);
    write(&worktree, "draft.txt", "draft\n");
    let agent = env.agent(&worktree);
    agent.ok(
        "lazy_raise",
        json!({"blocking": true, "title": "Drop the old format?"}),
    );
    agent.ok(
        "lazy_justify_protected",
        json!({"file": "tests/kept.txt", "reason": "The limit changed."}),
    );
    agent.ok(
        "lazy_justify_maintain",
        json!({"group": "changelog", "reason": "Nobody will notice."}),
    );
    agent.ok(
        "lazy_report",
        json!({"sections": [{"kind": "behavior_change", "body": "All is well."}]}),
    );

    let shown = env.json(&["show", "t"]);
    assert_snapshot!(codes(&shown["findings"]).join(" "), @"blocking-items protected reverted-protected new-protected deleted-tests check-inputs git-settings maintained-skipped uncommitted conflicts check");
    assert_snapshot!(env.lazy(&["show", "t"]), @r#"
    t  Goal of t
    parked · lazy/t → main · at [id] · turn 1
    6 files +5 -3 · 6 hunks unread

    Look here first
      ! 1 blocking item
        r1
          Agent says: Drop the old format?
      ! 1 protected file changed
        tests/kept.txt · needs approval
          Agent says: The limit changed.
      ! 1 protected file reverted, and not in this diff
        tests/back.txt
      • 1 new file under a protected pattern
        tests/new.txt
      ! 1 test file deleted
        a_test.go
      ! 1 changed file that the check depends on
        check.sh
      • 1 git settings file changed
        .gitattributes
      • 1 maintained group skipped
        changelog
          Agent says: Nobody will notice.
      ! 1 file uncommitted, and not in this diff
        draft.txt
      ! 1 conflict with `main`
        a.txt
      • Check passed on another tree or with other settings ([time])
        `sh check.sh`, in the task's own worktree
      `lazy alerts send t reverted-protected` sends that alert to the agent, and `dismiss` in place of `send` dismisses it.

    Raised items
      r1 Drop the old format? (blocking)

    Behavior change
      All is well.

    Files
      This task has no regions: its agent has filed no walkthrough, and it has no subtasks.
      +1  -0  1 unread  A .gitattributes
      +1  -1  1 unread  M a.txt
      +0  -1  1 unread  D a_test.go
      +1  -0  1 unread  A check.sh
      +1  -1  1 unread  M tests/kept.txt
      +1  -0  1 unread  A tests/new.txt

    Before you accept
      • 1 protected file was reverted during this task:
          - tests/back.txt
        Those changes are NOT in the diff you are reviewing — the tree being merged is
        not the tree the agent last built against.

      • This task changes files that decide what the accept check runs (listed above).
        Read them before you trust a pass.

      • These files are in the task's commits but not in its diff. A merge commit keeps them in history:
          - tests/back.txt
        Accept with --style squash to leave them out.

    What blocks accept
      ✗ The worktree of task t ($DATA/worktrees/t) has uncommitted changes:
          - draft.txt (untracked)
        Only what is committed on the task's branch lands. Commit the work there, or discard it.
        To land the branch as it is, and keep the worktree:
          lazy accept t --leave-uncommitted

      ✗ Task t has 1 open blocking item (listed above).
        Respond to each, or acknowledge, dismiss or promote it:
          lazy raised respond t r1 'your answer'

      ✗ Task t changes 1 protected file, which no person has approved (listed above).
        Read each change, then approve it:
          lazy approve t tests/kept.txt

      ✗ Task t conflicts with `main` (listed above).
        Merge `main` into its worktree, then resolve the conflicts there:
          lazy sync t --resolve

    Read the code with `lazy review t` or `lazy diff t --full`.
    Once nothing blocks it, to accept exactly what is shown here:
    lazy accept t --head [id]
    "#);
}
