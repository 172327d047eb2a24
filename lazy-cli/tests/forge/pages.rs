//! Pull requests on the pages.

use super::{Forged, Kind};
use crate::common::wait_until;
use crate::web::Dashboard;

#[test]
fn a_task_is_published_and_its_failed_job_sent_from_the_summary() {
    let f = Forged::new(Kind::Gitlab).unwrap();
    let env = &f.env;
    let agent = env.script_agent(
        "true",
        "[forge]\nkind = 'gitlab'\n[git]\npull_interval = 0\n",
    );
    env.task("t", &[("a.txt", "one\n")]);
    let dashboard = Dashboard::start(env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    browser.click("#publish");
    browser.wait_text("#pull-request", "Pull request #1");
    assert_eq!(browser.count("#publish-draft, #send-ci"), 0);

    let head = f.pull(1).head;
    f.status(&head, "lint", "success");
    f.status(&head, "<b>test</b>", "failure");
    f.comment(1, "Why <i>this</i>?");
    env.lazy(&["pull"]).success();
    browser.goto("/");
    browser.wait_text("#task-t", "CI failed");
    browser.goto("/tasks/t");
    browser.wait_text("#pull-request .jobs a", "<b>test</b>");
    browser.wait_text("main", "@stranger on the forge");
    browser.click("#send-ci");
    browser.wait_text("#toast", "started turn 1");
    env.lazy(&["wait", "t"]);
    let prompt = agent.prompt("t", 1, "work");
    assert!(
        prompt.contains("</b> broke") && !prompt.contains("Why <i>"),
        "{prompt}"
    );
}

#[test]
fn a_pull_request_is_linked_and_trusted_on_the_pages() {
    let f = Forged::new(Kind::Gitlab).unwrap();
    f.config("[git]\npull_interval = 0\n");
    f.open_from_fork(&[("c.txt", "c\n")]);
    let dashboard = Dashboard::start(&f.env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/new?from=pull");
    browser.fill("[name=pull]", "1");
    browser.click("#create .primary");
    browser.wait_text("#pull-request", "by stranger, from a fork");
    assert_eq!(browser.count("#publish"), 0);
    browser.click("#trust");
    browser.wait_gone("#trust");
}

#[test]
fn a_dashboard_asks_github_only_for_what_has_changed() {
    let Some(f) = Forged::new(Kind::Github) else {
        return;
    };
    let (_, head) = super::pull::published(&f);
    f.config("[git]\npull_interval = 1\n");
    let _dashboard = Dashboard::start(&f.env);
    wait_until("a request is conditional", || {
        let etags = f.fake().unwrap().headers("if-none-match");
        etags.iter().filter(|etag| !etag.is_empty()).count() >= 6
    });
    f.status(&head, "test", "failure");
    wait_until("the failure is seen", || f.shown("t")["ci"] == "failed");
}
