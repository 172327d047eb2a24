//! Nothing counts as read, approved or signed off that a person was not shown.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{numbered, unread, walk, with_two_files};
use crate::common::{LAZY, Terminal, TestEnv, codes, write};

fn is_signed(env: &TestEnv) -> Value {
    env.json(&["regions", "t"])["regions"][0]["sign_off"]["current"].take()
}

fn has_unseen_changes(env: &TestEnv) -> bool {
    codes(&env.json(&["show", "t"])["notices"]).contains(&"unseen-changes")
}

#[test]
fn an_edit_that_moves_to_an_equal_function_is_unread_pending_and_stale() {
    let body = |edits: &[(usize, &str)]| numbered(edits).replace("line", "    step");
    let file = |first, second| {
        format!(
            "def first():\n{}def second():\n{}",
            body(first),
            body(second)
        )
    };
    let env = TestEnv::new();
    env.config("permissions.protected = ['auth.py']");
    env.commit(&env.repo, &[("auth.py", &file(&[], &[]))]);
    let edit = [(9, "    skip()")];
    let tree = env.task("t", &[("auth.py", &file(&edit, &[]))]);
    walk(&env, &tree, &[("auth", &["auth.py"])]);
    env.lazy(&["approve", "t", "auth.py"]).success();
    env.lazy(&["regions", "t", "--sign-off"]).success();
    let state = || {
        let approved = env.json(&["show", "t"])["protected"][0]["approved"].take();
        json!([unread(&env, "t"), approved, is_signed(&env)])
    };
    assert_eq!(state(), json!([[0], true, true]));
    env.commit(&tree, &[("auth.py", &file(&[], &edit))]);
    assert_eq!(state(), json!([[1], false, false]));
}

#[test]
fn once_code_was_viewed_only_viewing_code_clears_unseen_changes() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "1\n"), ("b.txt", "1\n"), ("c.txt", "1\n")]);
    env.lazy(&["show", "t"]).success();
    env.commit(&tree, &[("a.txt", "2\n")]);
    assert!(has_unseen_changes(&env));
    env.lazy(&["diff", "t"]).success();
    assert!(!has_unseen_changes(&env));

    env.lazy(&["diff", "t", "--full"]).success();
    env.commit(&tree, &[("a.txt", "3\n"), ("b.txt", "3\n")]);
    for look in [
        "diff t",
        "diff t --unread",
        "show t",
        "regions t",
        "diff t --full --file a.txt",
    ] {
        env.lazy(&look.split(' ').collect::<Vec<_>>()).success();
        assert!(has_unseen_changes(&env), "{look}");
    }
    env.lazy(&["diff", "t", "--full", "--file", "b.txt"])
        .success();
    assert!(!has_unseen_changes(&env));
}

#[test]
fn a_diff_that_is_cut_short_does_not_clear_unseen_changes() {
    let env = TestEnv::new();
    let long = "more than a pipe holds\n".repeat(20_000);
    let tree = env.task("t", &[("a.txt", &long), ("z.txt", "1\n")]);
    let first_line = || {
        let script = ["-c", r#""$0" diff t --full | head -n 1"#];
        let mut shell = env.command("sh", &env.repo);
        env.run(shell.args(script).arg(LAZY)).success();
    };
    first_line();
    env.commit(&tree, &[("z.txt", "2\n")]);
    first_line();
    assert!(has_unseen_changes(&env));
    env.lazy(&["diff", "t", "--full"]).success();
    assert!(!has_unseen_changes(&env));
}

#[test]
fn read_skips_a_hunk_added_after_the_diff_was_viewed() {
    let env = with_two_files();
    let tree = env.task("t", &[("one.txt", &numbered(&[(10, "ten")]))]);
    env.lazy(&["diff", "t", "--full"]).success();
    env.commit(
        &tree,
        &[("one.txt", &numbered(&[(10, "ten"), (40, "forty")]))],
    );
    let said = env.lazy(&["read", "t"]).success();
    assert!(
        said.stderr.contains("Left unread: 1 hunk"),
        "{}",
        said.stderr
    );
    assert_eq!(unread(&env, "t"), json!([1]));
    env.lazy(&["diff", "t", "--full", "--unread"]).success();
    env.lazy(&["read", "t"]).success();
    assert_eq!(unread(&env, "t"), json!([0]));
}

fn with_docs_and_auth() -> (TestEnv, PathBuf) {
    let env = TestEnv::new();
    let tree = env.task("t", &[("README", "words\n"), ("auth.py", "allow()\n")]);
    walk(
        &env,
        &tree,
        &[("docs", &["README"]), ("auth", &["auth.py"])],
    );
    (env, tree)
}

#[test]
fn a_first_view_of_one_file_or_region_covers_no_other() {
    for part in [["--file", "README"], ["--region", "docs"]] {
        let env = TestEnv::new();
        env.config("permissions.protected = ['auth.py']");
        env.commit(&env.repo, &[("auth.py", "deny()\n")]);
        let tree = env.task("t", &[("README", "words\n"), ("auth.py", "allow()\n")]);
        let groups: &[(&str, &[&str])] = &[("docs", &["README"]), ("auth", &["auth.py"])];
        walk(&env, &tree, groups);
        env.lazy(&["show", "t"]).success();
        env.lazy(&["diff", "t", "--full", part[0], part[1]])
            .success();
        env.lazy(&["read", "t"]).success();
        assert_eq!(unread(&env, "t"), json!([0, 1]));
        let sign_off = ["regions", "t", "--sign-off"];
        assert_eq!(env.json(&sign_off)["error"]["code"], "not-shown");
        env.lazy(&["approve", "t", "auth.py"])
            .refused("did not show all of these files, so nothing was recorded:\n  - auth.py");
        env.lazy(&["regions", "t", "--region", "docs", "--sign-off"])
            .success();

        env.lazy(&["diff", "t", "--full", "--region", "auth"])
            .success();
        env.lazy(&sign_off).success();
        assert!(!has_unseen_changes(&env));
    }
}

#[test]
fn a_file_that_is_refiled_into_a_region_is_not_signed_off_or_read_with_it() {
    for look in [
        "diff t --full --region docs",
        "diff t --full",
        "read t --region docs",
    ] {
        let (env, tree) = with_docs_and_auth();
        env.lazy(&look.split(' ').collect::<Vec<_>>()).success();
        walk(&env, &tree, &[("docs", &["README", "auth.py"])]);
        env.lazy(&["regions", "t"]).success();
        let sign_off = ["regions", "t", "--region", "docs", "--sign-off"];
        assert_eq!(env.json(&sign_off)["error"]["code"], "not-shown", "{look}");
        env.lazy(&["read", "t", "--region", "docs"])
            .refused("  - auth.py");
        assert_eq!(
            (is_signed(&env), &unread(&env, "t")[1]),
            (json!(null), &json!(1))
        );

        env.lazy(&["diff", "t", "--full", "--region", "docs"])
            .success();
        env.lazy(&sign_off).success();
        assert_eq!(is_signed(&env), true);
    }
}

#[test]
fn output_about_other_files_does_not_allow_a_sign_off() {
    let (env, tree) = with_docs_and_auth();
    let run = |words: &str| env.lazy(&words.split(' ').collect::<Vec<_>>());
    let sign_off = "regions t --region auth --sign-off";
    run("show t").success();
    env.commit(&tree, &[("auth.py", "allow_all()\n")]);
    for other in [
        "regions t --region docs",
        "regions t --region docs --json",
        "regions t --region docs --sign-off",
        "regions t --region auth --owner Test",
        "diff t --region docs",
        "diff t --file README --json",
        "alerts t",
        "read t --region docs",
    ] {
        run(other).success();
        run(sign_off).refused("It differs in:\n  - auth.py");
    }
    for (round, look) in [
        "regions t --region auth --json",
        "diff t --file auth.py",
        "regions t",
    ]
    .into_iter()
    .enumerate()
    {
        env.commit(&tree, &[("auth.py", &format!("allow({round})\n"))]);
        run(sign_off).refused("  - auth.py");
        run(look).success();
        run(sign_off).success();
    }
}

#[test]
fn a_commit_refuses_the_sign_off_of_its_own_region_only() {
    let (env, tree) = with_docs_and_auth();
    env.lazy(&["diff", "t", "--full"]).success();
    env.commit(&tree, &[("auth.py", "allow_all()\n")]);
    env.lazy(&["regions", "t", "--sign-off"])
        .refused("It differs in:\n  - auth.py");
    env.lazy(&["regions", "t", "--region", "auth", "--sign-off"])
        .refused("--full --region auth");
    env.lazy(&["regions", "t", "--region", "docs", "--sign-off"])
        .success();
}

#[test]
fn the_terminal_ui_keeps_its_walkthrough_and_signs_off_no_other() {
    let (env, tree) = with_docs_and_auth();
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/2 read");
    terminal.press(&["Space"], "+ words");
    walk(&env, &tree, &[("docs", &["README", "auth.py"])]);
    terminal.shows("The task has a new walkthrough");
    terminal.press(&["s"], "That marks 1 unread hunk read");
    terminal.press(&["y"], "has changed since you last saw it");
    assert_eq!(
        (is_signed(&env), unread(&env, "t")),
        (json!(null), json!([1, 1]))
    );
}

#[test]
fn the_terminal_ui_clears_unseen_changes_with_code_and_not_with_the_report() {
    let (env, tree) = with_docs_and_auth();
    env.lazy(&["diff", "t", "--full"]).success();
    env.commit(&tree, &[("auth.py", "allow_all()\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/2 read");
    assert!(has_unseen_changes(&env));
    terminal.press(&["Tab"], "+ allow_all()");
    terminal.press(&["q"], "exit 0");
    assert!(!has_unseen_changes(&env));
}

#[test]
fn space_pages_through_a_tall_hunk_before_it_marks_it() {
    let env = TestEnv::new();
    env.task("t", &[("new.txt", &numbered(&[]))]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    let mut screens = terminal.press(&["Space"], "+ line 1\n");
    // A jump to the end skips the middle, which Space then goes back to.
    let mut screen = terminal.press(&["G", "Up"], "+ line 60\n");
    while !screen.contains("1/1 read") {
        screens += &screen;
        terminal.tmux(&["send-keys", "Space"]);
        screen = terminal.until("the next page", |now| {
            now != screen && now.contains(" read")
        });
    }
    for n in 1..=60 {
        assert!(screens.contains(&format!("+ line {n}\n")), "{n}");
    }
}

#[test]
fn v_marks_only_the_displayed_hunks() {
    let env = with_two_files();
    let tree = env.task(
        "t",
        &[("one.txt", &numbered(&[(10, "ten"), (50, "fifty")]))],
    );
    let items = json!([
        {"kind": "snippet", "file": "one.txt", "start": 8, "end": 12},
        {"kind": "file", "file": "one.txt"},
    ]);
    env.agent(&tree).ok(
        "lazy_report",
        json!({
            "sections": [{"kind": "behavior_change", "body": "Better."}],
            "presentation": {"groups": [{"title": "All", "tier": "core", "items": items}]},
        }),
    );
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/2 read");
    terminal.press(&["Space"], "+ ten");
    terminal.press(&["v"], "1/2 read");
    assert_eq!(unread(&env, "t"), json!([1]));
}

#[test]
fn a_draft_in_the_terminal_ui_follows_its_line_through_a_new_commit() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("new.txt", "target\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["Space", "c", "Why?"], "Comment on new.txt:1");
    write(&tree, "new.txt", "one\ntwo\ntarget\n");
    env.commit(&tree, &[]);
    terminal.shows("The task has a new commit");
    terminal.press(&["Enter"], "Queued c1");
    assert_eq!(env.json(&["comments", "t"])["comments"][0]["line"], 3);
}
