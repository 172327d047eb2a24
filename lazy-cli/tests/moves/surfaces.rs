//! Folds on a terminal and on the page.

use super::{ballast, indented, moved, task};
use crate::common::{Terminal, TestEnv};
use crate::web::Dashboard;

/// A function of 21 lines becomes a method, and its eleventh statement changes.
fn edited_move() -> TestEnv {
    let before = format!("def setup(self):\n{}", ballast("setting", 4));
    let after = format!("class Box:\n{}", indented(&before.replace("= 10", "= 99")));
    let env = TestEnv::new();
    task(&env, &moved("m", &before, &after));
    env
}

#[test]
fn a_terminal_shows_both_ends_and_the_edit_and_one_key_opens_the_rest() {
    let env = edited_move();
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (120, 50)) else {
        return;
    };
    terminal.shows("0/2 read");
    let screen = terminal.press(&["Tab"], "moved here from m/a.py:21");
    for part in [
        "20 lines moved to m/b.py:22 · setup · top level → Box · re-indented",
        "setting_10 = 10 [before the move]",
        "setting_10 = 99",
        "setting_9 = 9",
    ] {
        assert!(screen.contains(part), "{part}\n{screen}");
    }
    assert!(!screen.contains("setting_3 = 3"), "{screen}");
    terminal.press(&["j", "%"], "+         setting_3 = 3");
    terminal.press(&["q"], "exit 0");
}

#[test]
fn diff_folds_a_move_on_a_terminal() {
    let env = edited_move();
    let Some(terminal) = Terminal::start(&env, "$LAZY diff t --full", (120, 50)) else {
        return;
    };
    let screen = terminal.shows("exit 0");
    assert!(screen.contains("3 lines to read, of 43"), "{screen}");
    assert!(
        screen.contains("= 99") && !screen.contains("setting_3 = 3"),
        "{screen}"
    );
}

#[test]
fn the_page_shows_both_ends_and_the_edit_and_one_key_opens_the_rest() {
    let env = edited_move();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    let (from, to) = ("[data-path='m/a.py']", "[data-path='m/b.py']");
    page.goto("/tasks/t/changes");
    page.wait_text("#to-read", "3 lines to read, of 43");
    page.wait_text(&format!("{to} .folded"), "top level → Box");
    page.wait_text(&format!("{to} .row.removed.moved mark"), "10");
    page.wait_text(&format!("{to} [data-new='33'] mark"), "99");
    page.wait_for(&format!("{from} .folded"));
    page.wait_gone(&format!("{from} [data-old='23']"));

    page.wait_for(&format!("{from} .heading.cursor"));
    page.keys("z");
    page.wait_for(&format!("{from} [data-old='23']"));
    page.keys("z");
    page.wait_gone(&format!("{from} [data-old='23']"));

    // Space does not page through a fold.
    page.keys(" ");
    page.wait_text("#read-count", "1/2 read");
    page.click(&format!("{to} .folded > a"));
    page.wait_for(&format!("{from} [data-old='23']"));

    // On a file's header, where going to a file ends, `%` follows the file's first move.
    page.goto("/");
    page.goto("/tasks/t/changes#file=m/b.py");
    page.wait_text("#to-read", "3 lines to read, of 43");
    page.wait_for(&format!("{to} .folded > a"));
    page.wait_gone(&format!("{from} [data-old='23']"));
    page.keys("%");
    page.wait_for(&format!("{from} [data-old='23']"));

    page.goto("/");
    page.wait_text(".amount", "3 lines to read, of 43");
    assert_eq!(page.take_errors(), [""; 0]);
}

/// A generated file with three hunks, and then a file with one.
fn generated_hunks() -> TestEnv {
    let (env, old) = (TestEnv::new(), ballast("value", 0));
    env.commit(
        &env.repo,
        &[(".gitattributes", "gen.py linguist-generated\n")],
    );
    let edit = |text: String, n| text.replace(&format!("= {n}\n"), &format!("= -{n}\n"));
    let new = [0, 9, 18].into_iter().fold(old.clone(), edit);
    let files = [("gen.py", &*old, &*new), ("own.py", "a = 1\n", "a = 2\n")];
    task(
        &env,
        &files.map(|(path, old, new)| (path.into(), old.into(), new.into())),
    );
    env
}

#[test]
fn a_terminal_marks_the_hunks_of_one_row_together_and_a_comment_opens_them() {
    let env = generated_hunks();
    let Some(terminal) = Terminal::start(&env, "$LAZY review t", (100, 50)) else {
        return;
    };
    terminal.shows("0/4 read");
    terminal.press(&["Tab"], "6 generated lines · 3 hunks");
    terminal.press(&["j", "Space"], "3/4 read");
    terminal.press(&["k", "m"], "0/4 read");
    let place = ["--file", "gen.py", "--line", "10"];
    env.lazy(&[&["comment", "t", "--message", "Why?"], &place[..]].concat())
        .success();
    terminal.shows("value_9 = -9");
    terminal.press(&["q"], "exit 0");
}

#[test]
fn the_page_marks_the_hunks_of_one_row_together_and_a_comment_opens_them() {
    let env = generated_hunks();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t/changes");
    page.wait_text(".folded", "6 generated lines");
    page.wait_for("[data-path='gen.py'] .heading.cursor");
    assert_eq!(page.count("[data-path='gen.py'] .heading"), 1);
    page.click("[data-path='gen.py'] .heading .mark");
    page.wait_text("#read-count", "3/4 read");
    page.keys("u");
    page.wait_text("#read-count", "0/4 read");
    let place = ["--file", "gen.py", "--line", "10"];
    env.lazy(&[&["comment", "t", "--message", "Why?"], &place[..]].concat())
        .success();
    page.wait_for("[data-path='gen.py'] [data-new='10']");
}
