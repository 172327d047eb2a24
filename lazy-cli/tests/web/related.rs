//! Conflicts between tasks, and reverts, on the pages.

use super::Dashboard;
use crate::common::TestEnv;
use crate::common::accepting::{changed, lands};

#[test]
fn the_pages_name_conflicting_tasks_and_link_a_task_with_its_revert() {
    let env = TestEnv::new();
    env.task("one", &[("a.txt", "one\n")]);
    env.task("two", &[("a.txt", "two\n")]);
    env.task("t", &[("c.txt", "c\n")]);
    lands(&env, &["t"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/");
    browser.wait_text("#task-one", "will conflict with two in a.txt");
    browser.goto("/tasks/two");
    browser.wait_text("#found-conflicts-with", "with one");

    browser.goto("/tasks/t");
    browser.click("#revert");
    browser.wait_text("#reverts", "reverts t");
    assert_eq!(changed(&env, "revert-t"), "c.txt");
    browser.click("#reverts a");
    browser.wait_text("#reverted-by", "A revert is open as task revert-t");
    browser.wait("!document.querySelector('#revert')");
}
