//! A move on a terminal and on the page.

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

    page.goto("/");
    page.wait_text(".amount", "3 lines to read, of 43");
    assert_eq!(page.take_errors(), [""; 0]);
}
