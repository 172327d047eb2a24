//! The file tree, its filter, and going to a file by some of its letters.

use fantoccini::key::Key;
use serde_json::json;

use super::row;
use crate::common::TestEnv;
use crate::web::{Browser, Dashboard};

/// Waits until the tree has these rows, each its name and its count.
#[track_caller]
fn wait_tree(page: &Browser, rows: &str) {
    page.wait(&format!(
        "[...document.querySelectorAll('#map .entry')].map(row => [...row.children].map(part => part.textContent).join(' ').trim()).join(', ') === {}",
        json!(rows)
    ));
}

#[test]
fn the_tree_counts_what_is_read_and_finds_files() {
    let env = TestEnv::new();
    let paths = [
        "docs/store/try.md",
        "src/net/retry.rs",
        "src/net/send.rs",
        "src/run.rs",
    ];
    env.task("fix", &paths.map(|path| (path, path)));
    env.lazy(&["read", "fix", "--file", paths[2]]).success();
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes");
    wait_tree(
        &page,
        "docs/store 0/1, try.md 0/1, src 1/3, net 1/2, retry.rs 0/1, send.rs ✓, run.rs 0/1",
    );
    page.click("#map [title='src/net/']");
    wait_tree(
        &page,
        "docs/store 0/1, try.md 0/1, src 1/3, net 1/2, run.rs 0/1",
    );

    // The filter looks inside closed directories, and Enter gives the keys back.
    page.keys("TNET .rs");
    wait_tree(&page, "src/net 1/2, retry.rs 0/1, send.rs ✓");
    assert_eq!(page.text("#filtered"), "2 of 4 files");
    page.press(Key::Enter);
    page.wait_in_view(&row(paths[1], 1));
    page.keys("v");
    wait_tree(&page, "src/net ✓, retry.rs ✓, send.rs ✓");
    page.keys("T");
    page.press(Key::Escape);
    wait_tree(
        &page,
        "docs/store 0/1, try.md 0/1, src 2/3, net ✓, run.rs 0/1",
    );

    for (query, found) in [
        ("try", json!(["docs/store/[try].md", "src/net/re[try].rs"])),
        ("snrtry", json!(["[s]rc/[n]et/[r]e[try].rs"])),
        ("RUN src", json!(["[src]/[run].rs"])),
    ] {
        page.keys("t");
        page.wait_for("#finder[open]");
        page.keys(query);
        let paths = r"[...document.querySelectorAll('#found a')].map(link =>
            link.innerHTML.replaceAll('<mark>', '[').replaceAll('</mark>', ']').replace(/<.*?>/g, ''))";
        page.wait(&format!(
            "JSON.stringify({paths}) === {}",
            json!(found.to_string())
        ));
        page.press(Key::Escape);
        page.wait_gone("#finder[open]");
    }
}

#[test]
fn a_key_that_follows_the_closing_of_a_list_at_once_is_not_lost() {
    let env = TestEnv::new();
    env.task("fix", &[("new.txt", "new\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    for (key, list, close) in [
        ("V", "#picker", "press('Escape')"),
        ("t", "#finder", "document.querySelector('#finder').close()"),
    ] {
        page.load("/tasks/fix/changes");
        page.wait_for("#diff.ready");
        page.keys(key);
        page.wait_for(&format!("{list}[open] :focus"));
        // Within one script, no frame comes between the two.
        page.eval(&format!(
            "(press => ({close}, press('?')))(key =>
                document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{ key, bubbles: true }})))"
        ));
        assert_eq!(page.count("dialog.help[open]"), 1, "after {list}");
    }
}
