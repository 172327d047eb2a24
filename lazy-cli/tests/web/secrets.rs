//! Approving a credential as test data, on the Accept tab.

use crate::common::TestEnv;
use crate::common::accepting::{blocked, lands, sh};
use crate::web::Dashboard;

#[test]
fn a_protected_file_s_approval_is_not_that_of_its_credential() {
    let env = TestEnv::new();
    env.config("permissions.protected = ['b.txt']");
    let token = format!("npm_{}", "aB3dE5".repeat(6));
    let tree = env.task("t", &[("b.txt", &token)]);
    sh(&env, &tree, "echo B >b.txt; save");
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/t/accept");
    page.wait_text("#secrets", "b.txt:1: an npm token");
    assert!(!page.text("main").contains(&token));
    page.click("#protected button");
    page.wait_text("#protected", "Approved by Test User");
    blocked(&env, "t", "secret");
    page.click("#secrets button");
    page.wait_text("#secrets", "Approved by Test User");
    lands(&env, &["t"]);
}
