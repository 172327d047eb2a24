//! `lazy show`, for a terminal, a pull request and a script.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{PNG, TestEnv, write};

fn reported() -> TestEnv {
    let env = TestEnv::new();
    let worktree = env.task(
        "t",
        &[
            ("src/retry.rs", "fn retry() {}\n"),
            ("docs/retry.md", "Retries.\n"),
            ("a.txt", "A\n"),
        ],
    );
    write(&env.root, "shot.png", PNG);
    env.lazy(&["artifact", "add", "t", "../shot.png"]).success();
    let sections = json!([
        {"kind": "implementation", "body": "`retry` wraps the call. See [the retry path](#group-retry)."},
        {"kind": "how_to_verify", "body": "Run the upload:\n\n```sh\n./upload --flaky\n```\n\nIt succeeds."},
        {"kind": "capabilities_lost", "body": "A failure takes longer to show."},
        {"kind": "behavior_change", "body": "Uploads are tried **three** times."},
    ]);
    let groups = json!([
        {"id": "retry", "title": "Retry path", "summary": "The loop.", "tier": "core", "items": [{"kind": "file", "file": "src/retry.rs", "note": "Start here."}]},
        {"title": "Docs", "tier": "docs", "items": [{"kind": "file", "file": "docs/"}]},
    ]);
    let presentation = json!({"groups": groups, "screenshots": [{"artifact": "shot.png", "caption": "The progress bar"}]});
    env.agent(&worktree).ok(
        "lazy_report",
        json!({"sections": sections, "presentation": presentation}),
    );
    env
}

#[test]
fn a_report_is_shown_in_reading_order_and_ends_with_the_accept_command() {
    let env = reported();
    let shown = env.lazy(&["show", "t"]);
    assert_snapshot!(shown, @"
    t  Goal of t
    parked · lazy/t → main · at [id] · turn 1
    3 files +3 -1 · 3 hunks unread

    Screenshots
      shot.png  The progress bar
      See them with `lazy dashboard t`, or save one with `lazy artifact get t shot.png -o FILE`.

    Capabilities lost
      A failure takes longer to show.

    Behavior change
      Uploads are tried three times.

    How to verify
      1. Run the upload:

    ./upload --flaky

      2. It succeeds.

    Implementation
      `retry` (src/retry.rs:1) wraps the call. See the retry path (region retry).

    Walkthrough
      1. Retry path  [retry] core
         1 file +1 -0 · 1 hunk unread
         The loop.
         +1  -0  1 unread  A src/retry.rs
           ↳ Start here.

      2. Docs  [docs] docs
         1 file +1 -0 · 1 hunk unread
         +1  -0  1 unread  A docs/retry.md

      3. Other changes  [other-changes] other
         1 file +1 -1 · 1 hunk unread
         1 of 3 files was not named by the walkthrough.
         +1  -1  1 unread  M a.txt

    Before you accept
      • No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    Read the code with `lazy review t` or `lazy diff t --full`.
    To accept exactly what is shown here:
    lazy accept t --head [id]
    ");
    let command: Vec<&str> = shown
        .stdout
        .trim_end()
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .collect();
    env.lazy(&command[1..]).success();
}

#[test]
fn markdown_suits_a_pull_request() {
    assert_snapshot!(reported().lazy(&["show", "t", "--markdown"]), @"
    # Goal of t

    ## Screenshots

    - `shot.png`: The progress bar

    ## Capabilities lost

    A failure takes longer to show.

    ## Behavior change

    Uploads are tried **three** times.

    ## How to verify

    Run the upload:

    ```sh
    ./upload --flaky
    ```

    It succeeds.

    ## Implementation

    `retry` (src/retry.rs:1) wraps the call. See the retry path.

    ## Walkthrough

    ### Retry path

    1 file, +1 -0 (core)

    The loop.

    - `src/retry.rs` +1 -0
      Start here.

    ### Docs

    1 file, +1 -0 (docs)

    - `docs/retry.md` +1 -0

    ### Other changes

    1 file, +1 -1 (other)

    1 of 3 files was not named by the walkthrough.

    - `a.txt` +1 -1
    ");
}

#[test]
fn an_ended_task_stays_readable_as_it_was() {
    let env = reported();
    let before = (
        env.json(&["diff", "t"]),
        env.json(&["regions", "t"]),
        env.json(&["show", "t"])["report"].clone(),
    );
    env.lazy(&["accept", "t", "--style", "squash"]).success();
    env.commit(&env.repo, &[("a.txt", "later\n")]);
    env.git(&["reflog", "expire", "--expire=now", "--all"]);
    env.git(&["gc", "-q", "--prune=now"]);
    std::fs::remove_dir_all(env.repo.join(".git/lazy/cache")).unwrap();
    assert_eq!(
        (
            env.json(&["diff", "t"]),
            env.json(&["regions", "t"]),
            env.json(&["show", "t"])["report"].clone()
        ),
        before
    );
}

#[test]
fn no_text_of_an_agent_reaches_a_terminal_as_an_escape_sequence() {
    let env = TestEnv::new();
    let hostile = "x\x1b[2J\u{9b}31m\u{202e}y";
    let worktree = env.task("t", &[(hostile, "text\n")]);
    let agent = env.agent(&worktree);
    let group = json!({"title": hostile, "summary": hostile, "tier": "core", "items": [{"kind": "file", "file": hostile, "note": hostile}]});
    let body = format!("{hostile} &#27;[2J\n\n```\n{hostile}\n```");
    agent.ok("lazy_report", json!({"sections": [{"kind": "behavior_change", "body": body}], "presentation": {"groups": [group]}}));
    agent.ok(
        "lazy_raise",
        json!({"blocking": true, "title": hostile, "options": [hostile]}),
    );
    for command in [
        "show t",
        "show t --markdown",
        "show t --json",
        "list",
        "regions t --files",
        "diff t",
        "raised t",
        "accept t",
    ] {
        let output = env
            .lazy(&command.split(' ').collect::<Vec<_>>())
            .to_string();
        assert!(
            output.contains('x') && !output.contains(['\x1b', '\u{9b}', '\u{202e}']),
            "{command}:\n{output:?}"
        );
    }
}
