//! A read mark is for what was on the screen, and is not lost.

use std::collections::BTreeSet;

use serde_json::json;

use super::{file, numbered, row};
use crate::common::{TestEnv, wait_until};
use crate::web::{Browser, Dashboard};

const CHANGES: &str = "/tasks/fix/changes";

/// Presses Space until the first of two hunks is read. It returns the lines that were wholly on the
/// screen meanwhile, and the number of presses.
fn read_by_space(page: &Browser) -> (BTreeSet<u64>, usize) {
    let in_view = "[...document.querySelectorAll('[data-path=\"1.txt\"] .row')].filter((row) => {
        const { top, bottom } = row.getBoundingClientRect();
        const head = row.closest('.file').querySelector('.head').getBoundingClientRect();
        return top >= head.bottom - 2 && bottom <= innerHeight + 2;
    }).map((row) => Number(row.dataset.line))";
    let mut seen = BTreeSet::new();
    for presses in 0..100 {
        page.eval("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
        page.wait_gone(".rows.waiting");
        if page.text("#read-count") == "1/2 read" {
            return (seen, presses);
        }
        seen.extend(serde_json::from_value::<Vec<u64>>(page.eval(in_view)).unwrap());
        page.keys(" ");
    }
    panic!("Space never marked the hunk");
}

#[test]
fn space_shows_every_line_of_a_tall_hunk_before_it_marks_it() {
    let env = TestEnv::new();
    env.task(
        "fix",
        &[("1.txt", &numbered("line", 200)), ("2.txt", "2\n")],
    );
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    // From its start, and from a link into its middle.
    for (place, line) in [("", 1), ("#file=1.txt&line=170", 170)] {
        page.load(&format!("{CHANGES}{place}"));
        page.wait_read("0/2");
        page.wait_in_view(&row("1.txt", line));
        let (seen, presses) = read_by_space(&page);
        assert_eq!(seen, (1..=200).collect());
        assert!(presses <= 7, "{presses}");
        page.wait_in_view(&format!("{} .heading.cursor", file("2.txt")));
        page.keys("u");
        page.wait_read("0/2");
    }
}

#[test]
fn v_marks_only_the_hunks_that_are_shown_there() {
    let env = TestEnv::new();
    let old = numbered("line", 60);
    env.commit(&env.repo, &[("1.txt", &old)]);
    let new = old
        .replace("line 5\n", "five\n")
        .replace("line 50\n", "fifty\n");
    let worktree = env.task("fix", &[("1.txt", &new), ("2.txt", "2\n")]);
    let items = [
        json!({ "kind": "snippet", "file": "1.txt", "start": 1, "end": 10 }),
        json!({ "kind": "file", "file": "2.txt" }),
        json!({ "kind": "file", "file": "1.txt" }),
    ];
    let groups = [json!({ "title": "All", "tier": "core", "items": items })];
    let sections = [json!({ "kind": "commentary", "body": "Small." })];
    let report = json!({ "sections": sections, "presentation": { "groups": groups } });
    env.agent(&worktree).ok("lazy_report", report);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/3");
    page.wait_for(".heading.cursor");
    page.keys("v");
    page.wait_read("1/3");
    page.wait_gone(&row("1.txt", 5));
    page.wait_for(&row("1.txt", 50));
    page.keys("u");
    page.wait_read("0/3");

    page.wait_text(".head .mark", "Mark these hunks read");
    page.click(&format!("{} .head .mark", file("1.txt")));
    page.wait_read("1/3");
    page.wait_gone(&row("1.txt", 50));
    page.wait_for(&row("1.txt", 5));
}

#[test]
fn a_mark_made_while_the_server_is_down_is_sent_later() {
    let env = TestEnv::new();
    let worktree = env.task(
        "fix",
        &[("1.txt", "1\n"), ("2.txt", "2\n"), ("3.txt", "3\n")],
    );
    let unread = || env.json(&["show", "fix"])["size"]["unread"].take();
    let dashboard = Dashboard::start(&env);
    let Some(mut page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/3");
    page.wait_for(".heading.cursor");
    drop(dashboard);
    page.keys("  u");
    page.wait_text("#unsent", "not saved yet");
    page.wait_read("1/3");
    let dashboard = Dashboard::start_with(&env, &[]);
    page.wait_gone("#unsent");
    assert_eq!(unread(), 2);
    page.wait_read("1/3");

    // The mark survives closing the page too, and still refers to its own hunk after another
    // commit.
    drop(dashboard);
    page.click(&format!("{} .head .mark", file("3.txt")));
    page.wait_for("#unsent");
    page.eval("location.assign('about:blank')");
    env.commit(&worktree, &[("0.txt", "0\n")]);
    let dashboard = Dashboard::start_with(&env, &[]);
    page.follow(&dashboard.first_link);
    wait_until("the mark has come", || unread() == 2);
    page.goto(CHANGES);
    page.wait_for(&format!("{} .head .mark[aria-pressed=true]", file("3.txt")));
}
