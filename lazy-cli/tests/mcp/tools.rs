//! What each tool does, beyond reports and artifacts.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{TestEnv, codes, normalize, read, write};

#[test]
fn commit_takes_the_named_files_or_everything() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    write(&tree, "a.txt", "1\n");
    write(&tree, "src/new.txt", "2\n");
    assert_snapshot!(agent.refused("lazy_commit", json!({ "message": "x", "files": ["a.tx"] })), @"Task t has no uncommitted file `a.tx`. It has: a.txt, src/new.txt.");
    assert_snapshot!(agent.refused("lazy_commit", json!({ "message": " " })), @"The commit message is empty. Write one, and try again.");
    let first = agent.ok(
        "lazy_commit",
        json!({ "message": "--amend", "files": ["src/"] }),
    );
    assert_eq!(first["commit"], env.git_in(&tree, &["rev-parse", "HEAD"]));
    assert_eq!(
        env.git_in(&tree, &["show", "--format=%s", "--name-only"]),
        "--amend\n\nsrc/new.txt"
    );
    agent.ok("lazy_commit", json!({ "message": "The rest" }));
    assert_eq!(env.git_in(&tree, &["status", "--porcelain"]), "");
    assert_eq!(
        agent.ok("lazy_commit", json!({ "message": "Again" }))["commit"],
        json!(null)
    );
}

#[test]
fn sync_leaves_a_conflict_for_the_agent_to_resolve_and_commit() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "mine\n")]);
    let agent = env.agent(&tree);
    assert_eq!(agent.ok("lazy_sync", json!({}))["result"], "up_to_date");
    env.commit(&env.repo, &[("b.txt", "moved\n")]);
    assert_eq!(agent.ok("lazy_sync", json!({}))["result"], "merged");
    assert_eq!(read(&tree, "b.txt"), "moved\n");

    env.commit(&env.repo, &[("a.txt", "theirs\n")]);
    assert_eq!(
        agent.ok("lazy_sync", json!({}))["conflicts"],
        json!(["a.txt"])
    );
    assert_snapshot!(agent.refused("lazy_commit", json!({ "message": "Merge" })), @"
    The merge is not resolved. These files still contain conflict markers:
      - a.txt

    Edit them, then commit again.
    ");
    write(&tree, "a.txt", "both\n");
    agent.ok("lazy_commit", json!({ "message": "Merge" }));
    assert_eq!(env.json(&["show", "t"])["blockers"], json!([]));
}

#[test]
fn the_work_is_not_done_while_a_blocking_item_is_open() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "1\n")]));
    assert_snapshot!(agent.refused("lazy_raise", json!({ "blocking": true })), @"The title or content is empty. Write one, and try again.");
    let raised = agent.ok(
        "lazy_raise",
        json!({ "blocking": true, "content": "Which one?\n\nDetail." }),
    );
    assert_eq!(raised["id"], "r1");
    assert_snapshot!(agent.refused("lazy_final", json!({})), @"The work cannot be declared done while a blocking item is open: r1. End the turn, and the reviewer will decide.");
    env.lazy(&["raised", "respond", "t", "r1", "The first."])
        .success();
    let item = &agent.ok("lazy_show", json!({}))["raised"][0];
    assert_eq!(
        [&item["title"], &item["response"]],
        ["Which one?", "The first."]
    );
    agent.ok("lazy_final", json!({ "note": "Took the first." }));
    assert_eq!(env.json(&["show", "t"])["final_message"], "Took the first.");
}

#[test]
fn a_reply_names_a_comment_and_is_limited_in_size() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "1\n")]));
    env.lazy(&["comment", "t", "--message", "Why?"]).success();
    assert_snapshot!(agent.refused("lazy_reply", json!({ "comment_id": "c2", "body": "So." })), @"Task t has no comment `c2`. It has: c1.");
    let long = json!({ "comment_id": "c1", "body": "x".repeat((1 << 20) + 1) });
    assert_snapshot!(agent.refused("lazy_reply", long), @"The reply is longer than the limit of 1 MiB. Shorten it, or attach it as an artifact.");
    agent.ok("lazy_reply", json!({ "comment_id": 1, "body": "Because." }));
    let comment = &env.json(&["show", "t"])["comments"][0];
    assert_eq!(
        [&comment["status"], &comment["replies"][0]["body"]],
        ["answered", "Because."]
    );
}

#[test]
fn a_reason_is_shown_and_approves_nothing() {
    let env = TestEnv::new();
    env.config(
        "[permissions]\nprotected = ['a.txt']\n\
         [[automation.maintain]]\ntitle = 'changelog'\npattern = 'CHANGELOG.md'\ninstructions = 'A line.'\n",
    );
    let tree = env.task("t", &[("a.txt", "1\n"), ("b.txt", "2\n")]);
    let agent = env.agent(&tree);
    assert_snapshot!(agent.refused("lazy_justify_protected", json!({ "file": "b.txt", "reason": "So." })), @"Task t has no changed protected file `b.txt`. It has: a.txt.");
    assert_snapshot!(agent.refused("lazy_justify_maintain", json!({ "group": "docs", "reason": "So." })), @"Task t has no maintained group `docs`. It has: changelog.");
    agent.ok(
        "lazy_justify_protected",
        json!({ "file": "a.txt", "reason": "It was wrong." }),
    );
    agent.ok(
        "lazy_justify_maintain",
        json!({ "group": "Changelog", "reason": "Nothing shows." }),
    );
    let shown = env.json(&["show", "t"]);
    assert_eq!(
        shown["protected"],
        json!([{ "path": "a.txt", "approved": false, "reason": "It was wrong." }])
    );
    assert_eq!(
        shown["maintained"],
        json!([{ "title": "changelog", "touched": false, "reason": "Nothing shows." }])
    );
    assert_eq!(codes(&shown["blockers"]), ["protected-pending"]);

    env.commit(&tree, &[("a.txt", "a\n")]);
    assert_eq!(env.json(&["show", "t"])["protected"], json!([]));
}

#[test]
fn a_failed_check_refuses_and_no_argument_overrides_it() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = 'echo broken; exit 2'\n");
    env.task("t", &[("a.txt", "1\n")]);
    let lead = env.mcp(&env.repo, &["--lead", "--accept-any"]);
    assert_snapshot!(lead.refused("lazy_accept", json!({ "task_id": "t" })), @"
    Task t was not accepted.

    Blocker [check-failed]: Task t does not build: its accept check failed (exit 2) in the task's
    own worktree, so merging it into `main` would break `main`.

      command: echo broken; exit 2
      elapsed: [time]

    --- stdout ---
    broken

    Fix it in the task and re-run the accept.

    There is no override on this surface: --allow-broken is a CLI flag with no equivalent here, so merging a tree that does not build takes a human at a terminal.
    ");
    assert_snapshot!(lead.refused("lazy_accept", json!({ "task_id": "t", "allow_broken": true })), @"
    The arguments were refused:
      - allow_broken: there is no such argument. Use one of: task_id, head, reason.

    Nothing was done. Fix all of these, and call again.
    ");
    assert_eq!(read(&env.repo, "a.txt"), "a\n");
}

#[test]
fn no_result_holds_a_command_that_overrides_or_approves() {
    let env = TestEnv::new();
    env.config("[permissions]\nprotected = ['a.txt']\n[review]\nrequire_sign_off = true\n");
    let tree = env.task("t", &[("a.txt", "1\n"), ("b.txt", "mine\n")]);
    env.commit(&env.repo, &[("b.txt", "theirs\n")]);
    write(&tree, "stray.txt", "x");
    let (agent, lead) = (
        env.agent(&tree),
        env.mcp(&env.repo, &["--lead", "--accept-any"]),
    );
    agent.ok("lazy_raise", json!({ "blocking": true, "title": "Which?" }));
    let refusal = lead.refused("lazy_accept", json!({ "task_id": "t", "head": "0123456" }));
    assert_snapshot!(refusal, @"
    Task t was not accepted.

    Notice [check-skipped]: No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    Blocker [dirty-worktree]: The worktree of task t ($DATA/worktrees/t) has uncommitted changes:
      - stray.txt (untracked)

    Only what is committed on the task's branch lands. Commit the work there, or discard it. Only a person at a terminal can land the branch without that work.

    Blocker [head-moved]: Task t is at [id], not at 0123456, which was reviewed.

    Read what is new, then accept again.

    Blocker [blocking-item]: Task t has 1 open blocking item:
      - r1: Which?

    The task's reviewer has to decide each one.

    Blocker [protected-pending]: Task t changes 1 protected file, which no person has approved:
      - a.txt

    Only a person can approve a protected file. Reverting the file also clears this blocker.

    Blocker [sign-off-missing]: Task t needs a sign-off (require_sign_off is set), and its change has no current one.

    Only a person can sign off.

    Blocker [conflict]: Task t conflicts with `main` in:
      - b.txt

    Its agent can merge the target with lazy_sync, resolve them, and commit with lazy_commit.
    ");
    let mut said = refusal;
    for (mcp, tool) in [
        (&agent, "lazy_show"),
        (&lead, "lazy_show"),
        (&lead, "lazy_regions"),
    ] {
        said += &mcp.call(tool, json!({ "task_id": "t" })).unwrap();
    }
    for command in [
        "lazy accept",
        "lazy approve",
        "lazy raised",
        "--sign-off",
        "--approve-file",
    ] {
        assert!(!said.contains(command), "{command} in {said}");
    }
}

#[test]
fn the_reads_agree_with_the_command_line_and_mark_nothing() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "1\n"), ("b.txt", "2\n")]));
    let group =
        json!({ "title": "First", "tier": "core", "items": [{ "kind": "file", "file": "b.txt" }] });
    let sections = json!([{ "kind": "commentary", "body": "A note." }]);
    agent.ok(
        "lazy_report",
        json!({ "sections": sections, "presentation": { "groups": [group] } }),
    );
    let scoped = json!({ "region": "first", "full": true });
    assert_snapshot!(normalize(&agent.call("lazy_diff", scoped).unwrap(), env.root.to_str().unwrap()), @"
    # Scoped to the region first: 1 of 2 files.
    diff --git a/b.txt b/b.txt
    index [id]..[id] 100644
    --- a/b.txt
    +++ b/b.txt
    @@ -1 +1 @@
    -b
    +2
    ");
    assert_snapshot!(agent.refused("lazy_regions", json!({ "region": "second" })), @"Task t has no region `second`. It has: first, other-changes.");
    assert_eq!(agent.ok("lazy_list", json!({})), env.json(&["list"]));
    assert_eq!(
        agent.ok("lazy_regions", json!({})),
        env.json(&["regions", "t"])
    );
    let scoped = agent.ok("lazy_diff", json!({ "region": "first" }));
    assert_eq!(scoped, env.json(&["diff", "t", "--region", "first"]));
    assert_eq!(scoped["files"][0]["unread"], 1);
}
