//! Stopping an accept while its check runs.

use super::{Browser, Dashboard};
use crate::common::{TestEnv, write};

/// The task `t`, whose check passes once there is a file `go`.
fn project() -> TestEnv {
    let env = TestEnv::new();
    let root = env.root.display();
    env.config(&format!(
        "[automation]\naccept_check = 'echo compiling; until test -e {root}/go; do sleep 0.05; done'\n"
    ));
    env.task("t", &[("a.txt", "changed\n")]);
    env
}

fn press_accept(browser: &Browser) {
    browser.goto("/tasks/t/accept");
    browser.click("#accept");
    browser.wait_text("#outcome .running ~ pre", "compiling");
}

#[test]
fn a_reject_during_the_check_lands_nothing() {
    let env = project();
    let main = env.git(&["rev-parse", "main"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    press_accept(&browser);
    browser.click("#reject-instead");
    browser.wait_text("#toast", "Rejected t.");
    browser.goto("/tasks/t/accept");
    browser.wait_text("#ended", "This task was rejected");

    // Whoever pressed Accept is told when someone else rejects.
    env.lazy(&["reopen", "t"]).success();
    press_accept(&browser);
    env.lazy(&["reject", "t"]).success();
    browser.wait_text("#ended", "This task was rejected");
    browser.wait_text("#toast", "The accept was stopped");
    assert_eq!(env.git(&["rev-parse", "main"]), main);
}

#[test]
fn a_member_who_is_removed_during_the_check_lands_nothing() {
    let env = project();
    let main = env.git(&["rev-parse", "main"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = Browser::sign_in(&dashboard.member("reviewer-one", "reviewer")) else {
        return;
    };
    press_accept(&browser);
    env.lazy(&["member", "remove", "reviewer-one"]).success();
    write(&env.root, "go", "");
    browser.wait_text("#outcome .refused", "The accept was stopped");
    assert_eq!(env.git(&["rev-parse", "main"]), main);
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
}
