//! Comments that are still being written.

use fantoccini::key::Key;
use serde_json::json;

use super::{file, numbered, row};
use crate::common::TestEnv;
use crate::web::{Browser, Dashboard};

const CHANGES: &str = "/tasks/fix/changes";
const FIELD: &str = ".composer textarea";

impl Browser {
    #[track_caller]
    fn begin_comment(&self, path: &str, line: u32, text: &str) {
        self.click(&format!("{} > i:not(.old)", row(path, line)));
        self.wait(&format!("document.activeElement.matches('{FIELD}')"));
        self.keys(text);
    }

    #[track_caller]
    fn wait_draft(&self, text: &str) {
        let fields = "[...document.querySelectorAll('textarea')]";
        self.wait(&format!(
            "{fields}.some(it => it.value === {})",
            json!(text)
        ));
    }
}

#[track_caller]
fn assert_nothing_marked(env: &TestEnv) {
    let size = &env.json(&["show", "fix"])["size"];
    assert_eq!(size["unread"], size["hunks"]);
}

#[test]
fn typing_is_never_a_shortcut() {
    let env = TestEnv::new();
    let (long, longer) = (numbered("line", 900), numbered("other", 900));
    env.task("fix", &[("1.txt", &long), ("2.txt", &longer)]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/2");
    page.begin_comment("1.txt", 2, "This");
    page.eval("scrollTo(0, 22000)");
    page.wait_for(&format!("{} .row", file("2.txt")));
    page.keys(" is a very");
    page.wait_draft("This is a very");
    page.wait_in_view(FIELD);

    // Whatever else takes the focus away, the next letter brings it back.
    page.eval("document.querySelector('.head .mark').focus()");
    page.keys(" slow");
    page.chord(Key::Control, Key::Enter);
    page.wait_text("#comment-c1", "This is a very slow");
    page.wait_gone(".composer");

    // The box opens only once the rows that `j` waits for have come.
    page.eval("scrollTo(0, 0)");
    page.eval(
        "(fetch = ((real, gate) => async (...args) => (await gate, real(...args)))(
            fetch, new Promise((open) => (window.answer = open))), null)",
    );
    page.keys("|jcsee above");
    page.eval("answer()");
    page.wait_draft("see above");
    assert_nothing_marked(&env);

    page.press(Key::Escape);
    page.keys("v");
    page.wait_read("1/2");
}

#[test]
fn a_comment_with_no_line_in_view_is_on_the_task() {
    let env = TestEnv::new();
    env.task("fix", &[("a.txt", "one\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    page.wait_read("0/1");
    page.click(".head .chevron");
    page.wait_gone(".row");
    page.keys("cso is a test coming?");
    page.wait_text(".composer", "Comment on the task.");
    page.chord(Key::Control, Key::Enter);
    page.wait_text("#other-comments", "so is a test coming?");
    assert_nothing_marked(&env);
}

#[test]
fn text_is_kept_when_its_box_is_taken_away() {
    let env = TestEnv::new();
    env.task("fix", &[("a.txt", "one\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix");
    page.fill("#write", "Wait,");
    env.lazy(&["reject", "fix"]).success();
    page.wait_gone("#write");
    page.keys(" it has 2 aims");
    page.wait_text("#toast", "your text is kept");
    page.click("#ended button");
    page.wait_draft("Wait, it has 2 aims");
    page.wait_at("/tasks/fix");
}

#[test]
fn a_draft_follows_its_line_or_asks() {
    let env = TestEnv::new();
    let lines = numbered("line", 12);
    let worktree = env.task("fix", &[("1.txt", &lines)]);
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto(CHANGES);
    for (line, text) in [(9, "Reworded too"), (6, "Reworded"), (3, "Follows")] {
        page.begin_comment("1.txt", line, text);
    }
    let edited = lines.replace("line 6", "six").replace("line 9", "nine");
    env.commit(&worktree, &[("1.txt", &format!("new\nnew\n{edited}"))]);
    page.reload();

    page.click(&format!("{} + .composer .primary", row("1.txt", 5)));
    page.wait_text(&format!("{} + .insert .thread", row("1.txt", 5)), "Follows");

    page.wait_text(".composer pre", "line 6");
    page.wait_text(".composer pre", "line 9");
    assert_eq!(page.count(".row + .composer"), 0);
    page.eval(
        "document.querySelectorAll('.composer').forEach((form) =>
            (form.id = form.querySelector('pre').textContent.replace(' ', '-')))",
    );
    page.click("#line-6 .ask + button");
    page.click(&format!("{} > i:not(.old)", row("1.txt", 8)));
    page.click(&format!("{} + .composer .primary", row("1.txt", 8)));
    page.wait_for("#comment-c2");
    page.click("#line-9 .primary");
    page.wait_text("#comment-c3 pre", "line 9");

    let comments = env.json(&["comments", "fix"])["comments"].take();
    let facts = |n: usize| ["body", "line", "outdated"].map(|name| comments[n][name].clone());
    assert_eq!(
        json!([facts(0), facts(1), facts(2)]),
        json!([
            ["Follows", 5, false],
            ["Reworded", 8, false],
            ["Reworded too", 9, true]
        ])
    );
    page.wait("!Object.keys(localStorage).some((key) => key.includes(':lines:'))");
}
