//! Code and paths that hold right-to-left words.

use serde_json::json;

use super::row;
use crate::common::TestEnv;
use crate::web::{Browser, Dashboard};

const CALL: &str = "move(\"אבג\", 12, \"דהו\", זח)";
/// Each word is reversed, as it is read from the right, and nothing else has moved.
const DRAWN: &str = "move(\"גבא\", 12, \"והד\", חז)";
const PATH: &str = "אב/גד/הו.js";
const PATH_DRAWN: &str = "בא/דג/וה.js";

/// Asserts that the characters of an element, taken from left to right on the screen, are `expected`.
#[track_caller]
fn assert_drawn(page: &Browser, selector: &str, expected: &str) {
    page.wait_for(selector);
    let drawn = page.eval(&format!(
        "((walker, found) => {{
            for (let node; (node = walker.nextNode()); ) for (let at = 0; at < node.length; at++) {{
                const range = new Range();
                range.setStart(node, at);
                range.setEnd(node, at + 1);
                found.push([range.getBoundingClientRect().left, node.data[at]]);
            }}
            return found.sort((a, b) => a[0] - b[0]).map(([, letter]) => letter).join('');
        }})(document.createTreeWalker(document.querySelector({}), NodeFilter.SHOW_TEXT), [])",
        json!(selector)
    ));
    assert_eq!(drawn, expected, "{selector}");
}

#[test]
fn code_keeps_its_order_and_a_word_its_direction() {
    let env = TestEnv::new();
    let worktree = env.task("fix", &[(PATH, &format!("{CALL} // old\n"))]);
    let comment = [
        "comment", "fix", "-m", "Why?", "--file", PATH, "--line", "1",
    ];
    env.lazy(&comment).success();
    env.commit(&worktree, &[(PATH, &format!("{CALL}\n// אב גד\n"))]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes");
    page.wait_for(".t-comment");
    assert_drawn(&page, &format!("{} code", row(PATH, 1)), DRAWN);
    assert_drawn(&page, &format!("{} code", row(PATH, 2)), "// דג בא");
    assert_drawn(&page, ".head .path", PATH_DRAWN);
    assert_drawn(&page, "#comment-c1 pre", &format!("{DRAWN} // old"));
    let copied = format!(
        "(getSelection().selectAllChildren(document.querySelector({})), String(getSelection()))",
        json!(format!("{} code", row(PATH, 1)))
    );
    assert_eq!(page.eval(&copied).as_str().unwrap().trim_end(), CALL);

    // The match is a part of a word.
    page.keys("/");
    page.wait_for("#finder[open]");
    page.devtools("Input.insertText", json!({ "text": "בג" }));
    page.wait_text("#found mark", "בג");
    assert_drawn(&page, "#found code", DRAWN);
    assert_drawn(&page, "#found .path", &format!("{PATH_DRAWN}:1"));

    // Summary draws itself again when the store changes.
    page.goto("/tasks/fix");
    env.lazy(&["comments", "fix", "--resolve", "c1"]).success();
    page.wait_for("#comment-c1.resolved");
    assert_drawn(&page, "#comment-c1 pre", &format!("{DRAWN} // old"));
}
