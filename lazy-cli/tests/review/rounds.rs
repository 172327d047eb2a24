//! A second round of review: what is new, what was withdrawn, and what became of the comments.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{column, numbered, unread, walk, with_two_files};
use crate::common::accepting::sh;
use crate::common::{Terminal, TestEnv, codes};

const FIRST: [(usize, &str); 2] = [(10, "ten"), (50, "fifty")];

/// A task `t` that edits two lines of `one.txt`, which were viewed and read.
fn reviewed() -> (TestEnv, PathBuf) {
    let env = with_two_files();
    let tree = env.task("t", &[("one.txt", &numbered(&FIRST))]);
    env.lazy(&["diff", "t", "--full"]).success();
    env.lazy(&["read", "t"]).success();
    (env, tree)
}

/// The added and removed lines of a patch.
#[track_caller]
fn changed(env: &TestEnv, args: &[&str]) -> Vec<String> {
    let patch = env.lazy(&[&["diff", "t", "--full"], args].concat());
    let lines = patch.success().stdout;
    let is_edit = |line: &&str| line.starts_with(['+', '-']) && !line[1..].starts_with(['+', '-']);
    lines.lines().filter(is_edit).map(Into::into).collect()
}

fn has_unseen_changes(env: &TestEnv) -> bool {
    codes(&env.json(&["show", "t"])["notices"]).contains(&"unseen-changes")
}

fn withdrawn(env: &TestEnv) -> Value {
    column(&env.json(&["diff", "t"])["withdrawn"], "path")
}

#[test]
fn since_review_leaves_out_what_a_sync_an_amend_and_a_rebase_brought() {
    let (env, tree) = reviewed();
    assert_eq!(changed(&env, &["--since-review"]), [""; 0]);
    env.commit(&env.repo, &[("one.txt", &numbered(&[(30, "main")]))]);
    env.lazy(&["sync", "t"]).success();
    assert_eq!(changed(&env, &["--since-review"]), [""; 0]);
    assert_eq!(changed(&env, &["--commit", "HEAD"]), [""; 0]);

    env.commit(&env.repo, &[("two.txt", "main\n")]);
    sh(
        &env,
        &tree,
        "git rebase -q main && sed -i s/ten/TEN/ one.txt && git commit -qa --amend -m Both",
    );
    assert!(has_unseen_changes(&env));
    assert_eq!(changed(&env, &["--since-review"]), ["-ten", "+TEN"]);
    assert!(!has_unseen_changes(&env));
    env.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(changed(&env, &["--since-review"]), ["-ten", "+TEN"]);

    env.lazy(&["read", "t"]).success();
    assert_eq!(unread(&env, "t"), json!([0]));
    assert_eq!(changed(&env, &["--since-review"]), [""; 0]);
}

#[test]
fn since_review_shows_how_a_conflict_was_resolved() {
    let (env, tree) = reviewed();
    env.commit(&env.repo, &[("one.txt", &numbered(&[(10, "main")]))]);
    sh(&env, &tree, "git merge -q main || true");
    env.commit(
        &tree,
        &[("one.txt", &numbered(&[(10, "neither"), FIRST[1]]))],
    );
    let lines = changed(&env, &["--since-review"]);
    for line in ["-main", "-ten", "+neither"] {
        assert!(lines.contains(&line.into()), "{lines:?}");
    }
    let diff = env.json(&["diff", "t", "--since-review"]);
    assert_eq!(diff["partial"]["conflicts"], json!(["one.txt"]));
}

#[test]
fn a_round_that_is_half_read_stays_in_since_review() {
    let (env, tree) = reviewed();
    env.commit(&tree, &[("a.txt", "A\n"), ("b.txt", "B\n")]);
    changed(&env, &["--since-review"]);
    env.lazy(&["read", "t", "--file", "a.txt"]).success();
    assert_eq!(changed(&env, &["--since-review", "--unread"]), ["-b", "+B"]);
    env.lazy(&["regions", "t", "--sign-off"]).success();
    assert_eq!(changed(&env, &["--since-review"]), [""; 0]);
}

#[test]
fn a_first_round_that_is_half_read_stays_in_since_review() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("x1", "one\n"), ("x2", "two\n")]);
    changed(&env, &["--file", "x1"]);
    env.lazy(&["read", "t", "--file", "x1"]).success();
    env.commit(&tree, &[("x3", "three\n")]);
    let rest = changed(&env, &["--since-review", "--unread"]);
    assert_eq!(rest, ["+two", "+three"]);
    env.lazy(&["read", "t"]).success();
    assert_eq!(unread(&env, "t"), json!([0, 0, 0]));
    assert_eq!(changed(&env, &["--since-review"]), [""; 0]);
}

#[test]
fn a_suggestion_that_a_person_applies_is_not_the_outcome_of_a_comment() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("new.txt", &numbered(&[]))]);
    let comment = |line, flag, text| {
        let args = [
            "comment", "t", "--file", "new.txt", "--line", line, flag, text,
        ];
        env.lazy(&args).success();
    };
    comment("10", "--message", "Why?");
    comment("30", "--message", "Why?");
    env.agent(&tree).ok("lazy_show", json!({}));
    env.commit(&tree, &[("new.txt", &numbered(&[(30, "agent")]))]);
    walk(&env, &tree, &[("all", &["*"])]);
    for (line, id) in [("10", "c3"), ("30", "c4")] {
        comment(line, "--suggest", "mine");
        env.lazy(&["comments", "t", "--apply", id]).success();
    }
    let comments = || env.json(&["comments", "t"])["comments"].take();
    let edited = |comment: &Value, rows: &str| {
        assert_eq!(comment["outcome"], "changed");
        let diff = comment["outcome_diff"].as_str().unwrap();
        assert!(diff.contains(rows), "{diff}");
    };
    let listed = comments();
    assert_eq!(listed[0]["outcome"], "untouched");
    edited(&listed[1], "-line 30\n+agent\n");

    let text = numbered(&[(10, "later"), (30, "mine")]);
    env.commit(&tree, &[("new.txt", &text)]);
    edited(&comments()[0], "-mine\n+later\n");
}

#[test]
fn a_partial_view_makes_nothing_seen_that_it_left_out() {
    let (env, tree) = reviewed();
    env.commit(&tree, &[("a.txt", "hidden\n")]);
    env.commit(&tree, &[("a.txt", "hidden\nshown\n"), ("b.txt", "B\n")]);
    env.commit(
        &tree,
        &[("two.txt", &numbered(&[(5, "  line 5"), (40, "forty")]))],
    );
    assert_eq!(
        changed(&env, &["--commit", "HEAD~1"]),
        ["+shown", "-b", "+B"]
    );
    assert_eq!(
        changed(&env, &["--commit", "HEAD", "-w"]),
        ["-line 40", "+forty"]
    );
    env.lazy(&["regions", "t", "--sign-off"])
        .refused("  - two.txt");
    env.lazy(&["read", "t"]).success();
    assert_eq!(unread(&env, "t"), json!([1, 1, 0, 2]));

    changed(&env, &["-w"]);
    env.lazy(&["read", "t"]).success();
    assert_eq!(unread(&env, "t"), json!([0, 0, 0, 2]));
    assert!(has_unseen_changes(&env));
}

#[test]
fn a_first_look_without_whitespace_does_not_cover_a_dedent() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[("auth.py", "if admin:\n    log()\n    grant()\n")],
    );
    env.task(
        "t",
        &[
            ("auth.py", "if admin:\n    log()\ngrant()\n"),
            ("b.txt", "B\n"),
        ],
    );
    let notes = column(&env.json(&["diff", "t", "-w"])["files"], "notes");
    assert_eq!(notes, json!([["only whitespace changed"], []]));
    assert_eq!(changed(&env, &["-w"]), ["-b", "+B"]);
    env.lazy(&["regions", "t", "--sign-off"])
        .refused("Your last view did not show all of these files");
    let said = env.lazy(&["read", "t"]).success().stderr;
    assert!(said.contains("your last view did not show"), "{said}");
    assert_eq!(unread(&env, "t"), json!([1, 0]));
}

#[test]
fn one_commit_does_not_fold_a_move_of_code_that_the_task_wrote() {
    let env = TestEnv::new();
    let line = |n| format!("    grant_access(user, level_{n}, reason_{n})\n");
    let code = format!("def grant(user):\n{}", String::from_iter((0..12).map(line)));
    let (one, two) = (numbered(&[]), numbered(&[(1, "two")]));
    let tree = env.task(
        "t",
        &[("one.py", &format!("{one}{code}")), ("two.py", &two)],
    );
    env.commit(
        &tree,
        &[("one.py", &one), ("two.py", &format!("{two}{code}"))],
    );
    assert_eq!(env.json(&["diff", "t", "--commit", "HEAD"])["to_read"], 26);
}

#[test]
fn a_commit_or_a_turn_that_the_task_lacks_is_refused() {
    let (env, _) = reviewed();
    for revision in ["main", "HEAD~9", "nothing", "--all"] {
        let flag = format!("--commit={revision}");
        env.lazy(&["diff", "t", &flag])
            .refused("is not one of the commits of task t");
    }
    env.lazy(&["diff", "t", "--turn", "1"])
        .refused("has no turn `1`");
    env.lazy(&["accept", "t"]).success();
    assert_eq!(changed(&env, &["--commit", "HEAD"]).len(), 4);
}

#[test]
fn a_hunk_that_is_taken_back_is_unread_until_it_is_seen() {
    let (env, tree) = reviewed();
    env.commit(&tree, &[("one.txt", &numbered(&FIRST[..1]))]);
    let expected = json!([{"path": "one.txt", "line": 50, "added": 1, "removed": 1, "notes": []}]);
    assert_eq!(env.json(&["diff", "t"])["withdrawn"], expected);
    assert_eq!(env.json(&["list"])["tasks"][0]["unread"], 1);
    let read = env.lazy(&["read", "t"]).success();
    assert!(read.stderr.contains("1 withdrawn hunk"), "{}", read.stderr);

    let patch = env.lazy(&["diff", "t", "--full", "--unread"]).success();
    for row in ["had removed │ line 50", "had added   │ fifty"] {
        assert!(patch.stderr.contains(row), "{}", patch.stderr);
    }
    env.lazy(&["read", "t"]).success();
    assert_eq!(env.json(&["list"])["tasks"][0]["unread"], 0);

    env.commit(&tree, &[("one.txt", &numbered(&FIRST))]);
    assert_eq!(
        (unread(&env, "t"), withdrawn(&env)),
        (json!([1]), json!([]))
    );
}

#[test]
fn only_a_view_that_shows_a_withdrawn_hunk_lets_a_command_mark_it_seen() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("kept.txt", "kept\n"), ("gone.txt", "gone\n")]);
    env.lazy(&["read", "t"]).success();
    sh(&env, &tree, "git rm -q gone.txt && git commit -qm Less");
    let left_after = |view: &[&str]| {
        env.lazy(view).success();
        env.lazy(&["read", "t"]).success();
        withdrawn(&env)
    };
    for view in [
        &["show", "t", "--json"][..],
        &["diff", "t"],
        &["diff", "t", "--full", "--file", "kept.txt"],
    ] {
        assert_eq!(left_after(view), json!(["gone.txt"]), "{view:?}");
    }
    assert_eq!(left_after(&["diff", "t", "--full"]), json!([]));
}

#[test]
fn a_file_or_a_mode_is_withdrawn_but_not_what_landed_or_was_renamed() {
    let env = TestEnv::new();
    let files = [
        ("a.txt", "A\n"),
        ("test.sh", "check\n"),
        ("old.txt", "kept\n"),
    ];
    let tree = env.task("t", &files);
    sh(&env, &tree, "chmod +x b.txt && git commit -qam Mode");
    env.lazy(&["read", "t"]).success();
    env.commit(&env.repo, &files[..1]);
    let script = "git merge -q main && git rm -q test.sh && git mv old.txt new.txt \
                  && chmod -x b.txt && git commit -qam Less";
    sh(&env, &tree, script);
    assert_eq!(withdrawn(&env), json!(["b.txt", "test.sh"]));
}

#[test]
fn a_turn_has_its_own_diff_and_gives_each_comment_an_outcome() {
    let env = with_two_files();
    let script = r#"case $LAZY_STEP$TURN in
        work1) sed -i 's/^line 10$/ten/; s/^line 30$/thirty/; s/^line 50$/fifty/' one.txt; call lazy_final ;;
        work2) sed -i s/ten/TEN/ one.txt; git commit -qam Louder; git merge -q main
               call lazy_reply '{"comment_id":"c2","body":"It is right."}'; call lazy_final ;;
        present*) present ;;
    esac"#;
    env.script_agent(script, "");
    env.first_turn("t").success();
    for (file, line) in [
        ("one.txt", "10"),
        ("one.txt", "30"),
        ("one.txt", "50"),
        ("a.txt", "1"),
    ] {
        env.lazy(&[
            "comment",
            "t",
            "--file",
            file,
            "--line",
            line,
            "--message",
            "Why?",
        ])
        .success();
    }
    let outcomes = || column(&env.json(&["comments", "t"])["comments"], "outcome");
    assert_eq!(outcomes(), json!([null, null, null, null]));
    let tree = PathBuf::from(env.lazy(&["path", "t"]).stdout.trim_end());
    env.commit(&tree, &[("b.txt", "between the turns\n")]);
    env.commit(&env.repo, &[("a.txt", "main\n")]);
    env.lazy(&["unblock", "t", "--wait"]).success();

    assert_eq!(
        outcomes(),
        json!(["changed", "replied", "untouched", "untouched"])
    );
    let comments = env.json(&["comments", "t"]);
    let diff = comments["comments"][0]["outcome_diff"].as_str().unwrap();
    assert!(diff.contains(" line 9\n-ten\n+TEN\n line 11"), "{diff}");
    assert_eq!(changed(&env, &["--turn", "1"]).len(), 6);
    assert_eq!(changed(&env, &["--turn", "2"]), ["-ten", "+TEN"]);
    let shown = env.lazy(&["show", "t"]).success().stdout;
    let opening = shown.split("\n\n").nth(1).unwrap();
    assert!(
        opening.contains("2 untouched, 1 changed, 1 replied"),
        "{shown}"
    );
}

#[test]
fn the_turns_of_an_agent_that_is_run_by_hand_have_their_commits() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "A\n")]);
    walk(&env, &tree, &[("all", &["*"])]);
    env.lazy(&["comment", "t", "--message", "And b."]).success();
    let agent = env.agent(&tree);
    agent.ok("lazy_show", json!({}));
    let outcome = || env.json(&["comments", "t"])["comments"][0]["outcome"].clone();
    assert_eq!(outcome(), Value::Null);
    env.commit(&tree, &[("b.txt", "B\n")]);
    env.lazy(&["show", "t"]).success();
    walk(&env, &tree, &[("all", &["*"])]);
    assert_eq!(outcome(), "untouched");
    assert_eq!(changed(&env, &["--turn", "1"]), ["-a", "+A"]);
    let files = &agent.ok("lazy_diff", json!({"turn": 2}))["files"];
    assert_eq!(column(files, "path"), json!(["b.txt"]));
}

#[test]
fn the_terminal_ui_reads_a_round_and_shows_what_was_withdrawn() {
    let (env, tree) = reviewed();
    env.commit(&tree, &[("one.txt", &numbered(&[(10, "TEN")]))]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 30)) else {
        return;
    };
    terminal.shows("1 withdrawn");
    terminal.press(&["V"], "Since your last review");
    terminal.press(&["Down", "Enter"], "- ten");
    terminal.press(&["s"], "leaves part of the change out");
    terminal.press(&["j", "m"], "1/2 read");
    assert_eq!(
        (unread(&env, "t"), withdrawn(&env)),
        (json!([0]), json!(["one.txt"]))
    );
    terminal.press(&["W"], "had added   │ fifty");
    terminal.press(&["y"], "You have seen all that was withdrawn.");
    assert_eq!(withdrawn(&env), json!([]));
}
