//! What reading says of a remote, and the dashboard's pulling.

use super::*;
use crate::common::accepting::*;
use crate::common::{LAZY, wait_until};

#[test]
fn list_and_show_say_that_the_target_is_behind_without_the_network_or_another_process() {
    let env = cloned();
    env.task("work", &[("c.txt", "c\n")]);
    let processes = |args: &[&str]| {
        env.lazy(args).success();
        let warm = env.run(
            env.command(LAZY, &env.repo)
                .args(args)
                .env("LAZY_LOG", "debug"),
        );
        warm.stderr
            .lines()
            // The main checkout is scanned again for as long as its index is under a second old.
            .filter(|line| line.contains(" git") && !line.contains("-files "))
            .count()
    };
    let commands = [&["list"][..], &["show", "work"]];
    let level = commands.map(processes);
    elsewhere(&env, "touch one; save; touch two; save");
    assert!(show(&env, "work")["behind"].is_null());
    sh(
        &env,
        &env.repo,
        "git fetch -q; git config remote.origin.uploadpack 'touch ~/fetched; false'",
    );
    for command in commands {
        let said = env.lazy(command).success().stdout;
        assert!(
            said.contains("main") && said.contains("is 2 commits behind"),
            "{said}"
        );
    }
    assert_eq!(commands.map(processes), level);
    assert_eq!(env.json(&["list"])["tasks"][0]["behind"]["commits"], 2);
    env.commit(&env.repo, &[("mine", "")]);
    assert_eq!(show(&env, "work")["behind"]["ahead"], 1);
    assert!(!env.home.join("fetched").exists());
}

#[test]
fn a_running_dashboard_pulls() {
    let env = cloned();
    env.config("[git]\npull_interval = 1");
    env.task("work", &[("c.txt", "c\n")]);
    share_work(&env);
    let _dashboard = crate::web::Dashboard::start(&env);
    elsewhere(&env, "git merge -q --squash origin/work; save");
    wait_until("the task is accepted", || {
        status_of(&env, "work") == "accepted"
    });
    assert_eq!(local(&env), remote(&env));
}

#[test]
fn the_inbox_says_that_the_target_is_behind_and_pulls() {
    let env = cloned();
    env.task("work", &[("c.txt", "c\n")]);
    elsewhere(&env, "touch up; save");
    env.git(&["fetch", "-q"]);
    let dashboard = crate::web::Dashboard::start(&env);
    let viewer = crate::web::Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    assert_eq!(viewer.post("/pull", serde_json::json!({})).status, 403);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text(".behind", "is 1 commit behind");
    browser.click("#pull");
    browser.wait_text(".toast", "Fast-forwarded main");
    browser.wait_gone(".behind");
    assert_eq!(local(&env), remote(&env));
}
