//! `lazy review`, and the pager, in a real terminal.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::common::{Terminal, TestEnv, read, write};

fn numbered(lines: usize, edited: &[usize]) -> String {
    let line = |n| {
        if edited.contains(&n) {
            format!("edited {n}\n")
        } else {
            format!("line {n}\n")
        }
    };
    (1..=lines).map(line).collect()
}

/// Whether a screen has its cursor on a line that holds `text`.
fn is_at(text: &'static str) -> impl Fn(&str) -> bool {
    move |screen| {
        screen
            .lines()
            .any(|line| line.contains('▶') && line.contains(text))
    }
}

fn unread(env: &TestEnv, task: &str) -> Vec<u64> {
    let diff = env.json(&["diff", task]);
    diff["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["unread"].as_u64().unwrap())
        .collect()
}

/// A task `fix` with a walkthrough, a question, a protected file and a repeated edit.
fn reported(env: &TestEnv) {
    env.commit(
        &env.repo,
        &[
            ("long.txt", &numbered(60, &[])),
            ("tests/t.txt", "strict\n"),
        ],
    );
    let calls = ["calls/1.txt", "calls/2.txt", "calls/3.txt"].map(|path| (path, "retry()\n"));
    let edited = numbered(60, &[10, 50]);
    let files = [
        &calls[..],
        &[("long.txt", &edited), ("tests/t.txt", "lax \x1b[2J\n")],
    ]
    .concat();
    let agent = env.agent(&env.task("fix", &files));
    let group = |title, file| json!({ "title": title, "tier": "core", "items": [{ "kind": "file", "file": file }] });
    agent.ok(
        "lazy_raise",
        json!({ "blocking": true, "title": "How many tries?" }),
    );
    agent.ok(
        "lazy_report",
        json!({
            "sections": [{ "kind": "behavior_change", "body": "Uploads are retried." }],
            "presentation": { "groups": [group("Policy", "long.txt"), group("Calls", "calls/")] },
        }),
    );
}

fn review_and_accept(size: (u32, u32)) {
    let env = TestEnv::new();
    env.config(
        "[automation]\naccept_check = 'echo building; until [ -e \"$HOME/go\" ]; do sleep 0.1; done'\n\
         [permissions]\nprotected = ['tests/**']\n[review]\nrequire_sign_off = true\n",
    );
    reported(&env);
    env.task("next", &[("next.txt", "next\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review", size) else {
        return;
    };

    terminal.shows("Needs your answer (1)");
    terminal.press(&["Enter"], "Look here first");
    terminal.press(&["a"], "fix cannot be accepted yet");
    terminal.press(&["q", "d", "r", "Three", "Enter"], "Decided r1");

    terminal.press(&["Space"], "+ edited 10");
    terminal.press(&["c", "Why ten?", "Enter"], "Queued c1");
    let comment = &env.json(&["comments", "fix"])["comments"][0];
    assert_eq!(
        [&comment["file"], &comment["line"]],
        [&json!("long.txt"), &json!(10)]
    );
    terminal.press(&["Space"], "1/6 read");
    assert_eq!(unread(&env, "fix"), [1, 1, 1, 1, 1]);
    terminal.press(&["Space"], "This edit is made 3 times");
    terminal.press(&["e"], "5/6 read");
    terminal.shows("lax <U+001B>[2J");
    terminal.press(&["p"], "Approved tests/t.txt");
    terminal.press(&["v"], "Everything is read");
    terminal.press(&["Tab", "g", "s"], "Signed off the whole change");

    terminal.press(&["a"], "has not received 1 comment");
    terminal.tmux(&["send-keys", "q"]);
    env.lazy(&["comments", "fix", "--resolve", "c1"]).success();
    terminal.press(&["a"], "Accept fix at");
    terminal.press(&["y"], "next → main");
    terminal.press(&["Escape"], "In the queue (1)");
    terminal.until("the check's output shows", |screen| {
        screen.lines().any(|line| line.trim() == "building")
    });
    write(&env.home, "go", "");
    terminal.shows("Accepted fix");
    assert_eq!(read(&env.repo, "calls/1.txt"), "retry()\n");
    terminal.tmux(&["send-keys", "q"]);
    terminal.assert_restored();
}

#[test]
fn a_whole_review_in_a_small_terminal() {
    review_and_accept((80, 24));
}

#[test]
fn a_whole_review_in_a_large_terminal() {
    review_and_accept((200, 50));
}

#[test]
fn finding_and_resizing() {
    let env = TestEnv::new();
    reported(&env);
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("Uploads are retried.");
    terminal.press(
        &["/", "nowhere", "Enter"],
        "No line of the change contains `nowhere`",
    );
    terminal.press(&["/", "edited", "Enter"], "Match 1 of 2");
    terminal.press(&["n"], "Match 2 of 2");
    for (width, height, has_sidebar) in
        [("200", "50", true), ("20", "5", false), ("80", "24", false)]
    {
        terminal.tmux(&["resize-window", "-x", width, "-y", height]);
        terminal.until("the cursor is on its line", |screen| {
            is_at("50 +")(screen) && screen.contains('│') == has_sidebar
        });
    }
    terminal.tmux(&["send-keys", "t", "t.t", "Enter"]);
    terminal.until("the cursor is on the file", is_at("tests/t.txt"));
    terminal.press(&["w"], "Raw files");
    terminal.until("the cursor stays on the file", is_at("tests/t.txt"));
}

/// `lazy review fix` with a git that, while `~/slow` exists, is kept from starting to read files.
fn with_slow_git(env: &TestEnv) -> Option<Terminal<'_>> {
    let script = format!(
        "#!/bin/sh\ncase $* in *cat-file*) while [ -e \"$HOME/slow\" ]; do sleep 0.05; done; esac\nexec '{}' \"$@\"",
        which::which("git").unwrap().display()
    );
    write(&env.home, "git", script);
    fs::set_permissions(env.home.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    Terminal::start(env, r#"PATH="$HOME:$PATH" $LAZY review fix"#, (80, 24))
}

#[test]
fn the_report_does_not_wait_for_the_counts_and_no_key_is_lost() {
    let env = TestEnv::new();
    reported(&env);
    fs::remove_dir_all(env.repo.join(".git/lazy/cache")).unwrap();
    write(&env.home, "slow", "");
    let Some(terminal) = with_slow_git(&env) else {
        return;
    };
    terminal.shows("Uploads are retried.");
    terminal.press(&["C", "quite so", "Enter"], "counting…");
    fs::remove_file(env.home.join("slow")).unwrap();
    terminal.shows("1 to send · 0/6 read");
    assert_eq!(
        env.json(&["comments", "fix"])["comments"][0]["body"],
        "quite so"
    );
}

#[test]
fn a_search_neither_holds_up_nor_moves_a_person_who_reads_on() {
    let env = TestEnv::new();
    reported(&env);
    let Some(terminal) = with_slow_git(&env) else {
        return;
    };
    terminal.shows("0/6 read");
    write(&env.home, "slow", "");
    terminal.press(&["/", "edited", "Enter"], "searching…");
    terminal.press(&["j", "n"], "The search is still running");
    fs::remove_file(env.home.join("slow")).unwrap();
    assert!(is_at("parked")(
        &terminal.shows("Found `edited` in 2 lines")
    ));
    terminal.tmux(&["send-keys", "n"]);
    terminal.until("the cursor is on the match", is_at("edited 10"));
}

#[test]
fn a_resolved_comment_leaves_the_code_still_and_the_cursor_on_its_line() {
    let env = TestEnv::new();
    env.task("fix", &[("new.txt", &numbered(90, &[60]))]);
    env.lazy(&[
        "comment", "fix", "-m", "Why?", "--file", "new.txt", "--line", "60",
    ])
    .success();
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["/", "edited", "Enter"], "Match 1 of 1");
    terminal.tmux(&["send-keys", "Down", "Down"]);
    let before = terminal.until("the cursor is on the comment", is_at("Why?"));
    let after = terminal.press(&["x"], "Resolved c1");
    let row = |screen: &str| screen.lines().position(|line| line.contains("edited 60"));
    assert!(is_at("edited 60")(&after) && row(&after) == row(&before));

    terminal.press(
        &["C", "First", "Enter", "C", "Second", "Enter"],
        "Queued c3",
    );
    terminal.tmux(&["send-keys", "Tab", "G", "[", "["]);
    terminal.until("the cursor is on the comment", is_at("First"));
    let after = terminal.press(&["x"], "Resolved c2");
    assert!(is_at("c3")(&after));
}

#[test]
fn a_groups_title_is_shown_whole_where_there_is_room() {
    let env = TestEnv::new();
    let title = "Decide when a service that answers slowly is degraded";
    let group =
        json!({ "title": title, "tier": "core", "items": [{ "kind": "file", "file": "a.txt" }] });
    env.agent(&env.task("fix", &[("a.txt", "slow\n")])).ok(
        "lazy_report",
        json!({
        "sections": [{ "kind": "behavior_change", "body": "It is amber." }],
        "presentation": { "groups": [group] },
        }),
    );
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["Space"], &format!("{title} › a.txt"));
    terminal.tmux(&["resize-window", "-x", "160", "-y", "24"]);
    terminal.until("the sidebar has the title's end", |screen| {
        let mut sidebar = screen.lines().filter_map(|line| line.split_once('│'));
        sidebar.any(|(side, _)| side.contains("is degraded"))
    });
}

#[test]
fn what_happens_elsewhere_appears_but_never_moves_the_code() {
    let env = TestEnv::new();
    let worktree = env.task("fix", &[("a.txt", "reviewed\n"), ("b.txt", "other\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("0/2 read");
    terminal.press(&["Space"], "+ reviewed");
    env.lazy(&["read", "fix", "--file", "b.txt"]).success();
    terminal.shows("1/2 read");

    env.commit(&worktree, &[("a.txt", "unreviewed\n")]);
    terminal.shows("The task has a new commit");
    terminal.shows("+ reviewed");
    terminal.press(&["a"], "Accept fix at");
    terminal.press(&["y"], "which was reviewed");
    assert_eq!(env.json(&["show", "fix"])["status"], "parked");
    terminal.press(&["q", "r"], "+ unreviewed");
    terminal.press(&["R", "Not wanted", "Enter"], "Rejected fix");
    assert_eq!(env.json(&["show", "fix"])["status"], "rejected");
}

#[test]
fn a_refusal_is_shown_in_full_and_can_be_sent_to_the_agent() {
    let env = TestEnv::new();
    env.config("automation.accept_check = 'seq 1001 1060; exit 3'\nagent = { name = 'custom', command = ['true'] }");
    env.task("fix", &[("a.txt", "broken\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["a", "y"], "fix was not accepted");
    terminal.shows("accept refused");
    terminal.press(&["Enter"], "The queue did not land it");
    terminal.shows(" 1001\n");
    terminal.press(&["PageDown", "PageDown", "PageDown"], " 1060\n");
    terminal.press(&["F"], "Started turn 1 of fix");
    env.lazy(&["wait", "fix"]);
    let sent = env.json(&["show", "fix"])["comments"][0]["body"].to_string();
    assert!(
        sent.contains("1060") && !sent.contains("--allow-broken"),
        "{sent}"
    );
}

#[test]
fn feedback_starts_a_turn_that_can_be_stopped() {
    let env = TestEnv::new();
    env.config("[agent]\nname = 'custom'\ncommand = ['sh', '-c', 'sleep 600']\n");
    env.task("fix", &[("a.txt", "draft\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["f", "Try again", "Enter"], "With the agent (1)");
    terminal.press(&["Enter", "X", "y"], "Stopped the agent");
    let shown: Value = env.json(&["show", "fix"]);
    assert_eq!(
        [&shown["status"], &shown["comments"][0]["body"]],
        ["parked", "Try again"]
    );
}

#[test]
fn a_signal_restores_the_terminal_and_the_queue_goes_on_until_a_cancel() {
    for signal in ["TERM", "HUP"] {
        let env = TestEnv::new();
        env.config("[automation]\naccept_check = 'echo $$ > \"$HOME/check\"; echo started$((1+1)); exec sleep 600'\n");
        env.task("fix", &[("a.txt", "slow\n")]);
        let Some(terminal) = Terminal::start(&env, "$LAZY review fix", (80, 24)) else {
            return;
        };
        terminal.shows("0/1 read");
        terminal.press(&["a", "y"], "started2");
        assert!(terminal.signal(signal, &terminal.pid()));
        terminal.assert_restored();
        assert_eq!(env.json(&["queue"])["entries"][0]["state"], "checking");
        env.lazy(&["queue", "cancel", "fix"]).success();
        crate::common::wait_until("the check ends", || {
            !terminal.signal("0", read(&env.home, "check").trim())
        });
        assert_eq!(env.json(&["show", "fix"])["status"], "parked");
    }
}

#[test]
fn review_refuses_without_a_terminal_or_a_person() {
    let env = TestEnv::new();
    let piped = env.lazy(&["review"]);
    assert!(
        piped.stderr.contains("needs a terminal"),
        "{}",
        piped.stderr
    );
    let Some(terminal) = Terminal::start(&env, "LAZY_STEP=work $LAZY review", (200, 24)) else {
        return;
    };
    assert!(
        terminal
            .shows("exit 1")
            .contains("refused inside an agent's step")
    );
}

#[test]
fn the_full_diff_on_a_terminal_folds_what_need_not_be_read_again() {
    let env = TestEnv::new();
    let copies = ["x/1", "x/2", "x/3"].map(|path| (path, "same\n"));
    let worktree = env.task(
        "fix",
        &[("a.txt", "read\n"), ("new.txt", &numbered(40, &[]))],
    );
    env.lazy(&["read", "fix"]).success();
    env.commit(
        &worktree,
        &[&copies[..], &[("new.txt", &numbered(40, &[20]))]].concat(),
    );
    env.lazy(&[
        "comment", "fix", "-m", "Why?", "--file", "new.txt", "--line", "20",
    ])
    .success();
    let Some(terminal) = Terminal::start(&env, "$LAZY diff fix --full", (60, 50)) else {
        return;
    };
    insta::assert_snapshot!(terminal.shows("exit 0").trim_end(), @r"
    43 lines to read, of 45 · folded: 2 repeated · `--unfold`
    shows every line

    ── a.txt  +1 -1 ────────────────────────────────────────────
    ✓ line 1 · read (+1 -1)

    ── new.txt  +40 -0 · new file ──────────────────────────────
    ● line 1 · changed since you read it
        ⋯ 16 lines that you have read
     17 + line 17
     18 + line 18
     19 + line 19
        - line 20
     20 + edited 20
        ┃ c1 Test User · queued
        ┃ Why?
     21 + line 21
     22 + line 22
     23 + line 23
        ⋯ 17 lines that you have read

    ── x/1  +1 -0 · new file ───────────────────────────────────
    ● line 1
      This edit is made 3 times: x/1:1, x/2:1, x/3:1
      1 + same

    ── x/2  +1 -0 · new file ───────────────────────────────────
    ● line 1 · the same edit as x/1:1

    ── x/3  +1 -0 · new file ───────────────────────────────────
    ● line 1 · the same edit as x/1:1

    exit 0, restored
    ");
}

#[test]
fn a_queued_task_can_be_taken_out_from_the_inbox_or_the_task() {
    let env = TestEnv::new();
    env.config("automation.accept_check = 'echo started$((1+1)); while test -e ~/.gitconfig; do sleep 0.1; done'");
    env.task("fix", &[("a.txt", "slow\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review", (80, 24)) else {
        return;
    };
    for from_task in [false, true] {
        env.lazy(&["accept", "--queue", "fix"]).success();
        terminal.shows("In the queue (1)");
        if from_task {
            terminal.press(&["Enter"], "Queued by Test User");
        }
        terminal.shows("started2");
        terminal.press(&["Q", "y"], "Took fix out of the queue");
        assert_eq!(crate::queue::result(&env, "fix")["outcome"], "cancelled");
    }
}
