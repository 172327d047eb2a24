//! A decision covers nothing that came after the person last viewed the change, and a stray key
//! loses no typing.

use serde_json::json;

use super::{unread, walk};
use crate::common::{Terminal, TestEnv, codes};

#[test]
fn a_sign_off_of_all_regions_is_refused_if_one_has_gained_an_unread_file() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("README", "words\n"), ("auth.py", "allow()\n")]);
    let apart: &[(&str, &[&str])] = &[("docs", &["README"]), ("auth", &["auth.py"])];
    walk(&env, &tree, apart);
    env.lazy(&["diff", "t", "--full", "--region", "docs"])
        .success();
    walk(&env, &tree, &[("docs", &["README", "auth.py"])]);
    env.lazy(&["regions", "t", "--sign-off"])
        .refused("  - auth.py");
    assert_eq!(unread(&env, "t"), json!([1, 1]));

    env.lazy(&["diff", "t", "--full"]).success();
    env.lazy(&["regions", "t", "--sign-off"]).success();
    // What has been read may be regrouped.
    walk(&env, &tree, apart);
    env.lazy(&["regions", "t", "--sign-off"]).success();
}

#[test]
fn a_file_that_changed_after_it_was_viewed_is_not_approved() {
    let env = TestEnv::new();
    env.config("permissions.protected = ['*.txt']");
    let tree = env.task("t", &[("a.txt", "1\n"), ("b.txt", "1\n")]);
    env.lazy(&["show", "t"]).success();
    env.commit(&tree, &[("a.txt", "2\n")]);
    env.lazy(&["approve", "t", "a.txt"])
        .refused("It differs in:\n  - a.txt");
    env.json(&["show", "t"]);
    env.lazy(&["approve", "t", "a.txt"]).success();

    env.lazy(&["diff", "t", "--full"]).success();
    env.commit(&tree, &[("a.txt", "3\n")]);
    env.json(&["show", "t"]);
    env.lazy(&["approve", "t", "a.txt"])
        .refused("It differs in:\n  - a.txt");
    env.lazy(&["approve", "t", "b.txt"]).success();
    env.lazy(&["diff", "t", "--full", "--file", "a.txt"])
        .success();
    env.lazy(&["approve", "t", "a.txt"]).success();
}

#[test]
fn approve_file_covers_an_unseen_edit_only_with_its_head() {
    let env = TestEnv::new();
    env.config("permissions.protected = ['a.txt']");
    let tree = env.task("t", &[("a.txt", "1\n")]);
    env.lazy(&["diff", "t", "--full"]).success();
    let head = env.commit(&tree, &[("a.txt", "2\n")]);
    let refused = env.json(&["accept", "t", "--approve-file", "a.txt"]);
    assert_eq!(
        codes(&refused["results"][0]["blockers"]),
        ["protected-pending"]
    );
    env.lazy(&["accept", "t", "--approve-file", "a.txt"])
        .refused("`lazy diff t --full --unread`");
    env.lazy(&["accept", "t", "--approve-file", "a.txt", "--head", &head])
        .success();
}

#[test]
fn one_esc_keeps_a_comment_in_the_terminal_ui_and_two_discard_it() {
    let env = TestEnv::new();
    env.task("t", &[("new.txt", "target\n")]);
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (80, 24)) else {
        return;
    };
    terminal.shows("0/1 read");
    terminal.press(&["Space", "c", "Not this"], "> Not this");
    terminal.press(&["Escape"], "again to discard the text");
    terminal.press(&["Escape"], "? help");
    terminal.press(&["c", "Why so"], "> Why so");
    terminal.press(&["Escape"], "again to discard the text");
    terminal.press(&["?", "Enter"], "Queued c1");
    assert_eq!(
        env.json(&["comments", "t"])["comments"][0]["body"],
        "Why so?"
    );
}
