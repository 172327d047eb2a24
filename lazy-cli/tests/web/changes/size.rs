//! Changes that are far larger than a page could hold.

use serde_json::json;

use super::{file, numbered, row};
use crate::common::{TestEnv, scale, write};
use crate::web::{Browser, Dashboard};

/// Scrolls to each of a few places, and counts the elements once the rows there have come.
fn assert_stays_small(page: &Browser) {
    for share in [0.25, 0.6, 0.95] {
        page.eval(&format!(
            "scrollTo(0, document.body.scrollHeight * {share})"
        ));
        page.wait_in_view("[data-line]");
        page.wait_gone(".waiting");
        let elements = page.count("*");
        assert!(elements < 8000, "{elements} elements at {share}");
    }
}

#[test]
fn only_what_is_near_the_viewport_is_in_the_page() {
    let env = TestEnv::new();
    let path = |n: u32| format!("src/{:02}/{n:04}.txt", n / 100);
    let worktree = env.task("wide", &[]);
    for n in 0..2000 {
        write(&worktree, path(n), numbered(&format!("name_{n}_"), 12));
    }
    env.git_in(&worktree, &["add", "."]);
    env.git_in(&worktree, &["commit", "-qm", "Add many files"]);
    let rows = scale(20_000, 200_000);
    env.task("tall", &[("table.txt", &numbered("row", rows))]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };

    page.goto("/tasks/wide/changes");
    page.wait_in_view(&row(&path(0), 1));
    page.wait_read("0/2000");
    assert_stays_small(&page);
    let last = path(1999);
    page.find_by("t", "1999");
    page.wait_in_view(&row(&last, 1));
    page.wait_in_view(&format!("#map a[href$='{last}']"));

    // What loads above the viewport, and turns out to have another height, moves nothing.
    page.find_by("t", "1000");
    let top = format!(
        "document.querySelector({}).getBoundingClientRect().top",
        json!(file(&path(1000)))
    );
    page.wait_in_view(&row(&path(1000), 1));
    let before = page.eval(&top).as_f64().unwrap();
    page.eval("scrollBy(0, -600)");
    page.wait_for(&row(&path(997), 1));
    page.wait_gone(".waiting");
    assert!((page.eval(&top).as_f64().unwrap() - before - 600.0).abs() <= 1.0);

    page.find_by("/", "name_1999_ 7");
    page.wait_in_view(&format!("{}.chosen", row(&last, 7)));

    page.load(&format!(
        "/tasks/tall/changes#file=table.txt&line={}",
        rows - 10
    ));
    page.wait_in_view(&format!("{}.chosen", row("table.txt", rows - 10)));
    assert_stays_small(&page);
    let in_view = "[...document.querySelectorAll('[data-line]')].map(row => row.getBoundingClientRect())
        .filter(row => row.top >= document.querySelector('.head').getBoundingClientRect().bottom && row.bottom <= 900).length";
    assert!(page.eval(in_view).as_u64().unwrap() >= 38);
}

#[test]
fn the_first_rows_need_no_script_unless_they_were_read() {
    let env = TestEnv::new();
    env.task("long", &[("a.txt", &numbered("line", 500))]);
    let dashboard = Dashboard::start(&env);
    let client = dashboard.client();
    let page = || client.get("/tasks/long/changes").ok();
    // Those in the plan have their quotes escaped.
    let rows = || page().text.matches("data-new=\"").count();
    assert!((60..120).contains(&rows()), "{}", rows());

    let script = client.get(page().attribute("src")).ok();
    assert!(script.header("cache-control").contains("immutable"));
    assert_eq!(client.get("/assets/0/app.js").status, 404);

    env.json(&["regions", "long", "--sign-off"]);
    assert_eq!(rows(), 0);
}
