//! Findings in the inbox, on the Summary and among the lines of the diff.

use super::Dashboard;
use crate::common::accepting::show;
use crate::evidence::skipping;

#[test]
fn an_alert_is_shown_at_its_line_dismissed_restored_and_sent() {
    let (env, _) = skipping();
    env.lazy(&["check", "t"]).success();
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/");
    browser.wait_text("#task-t", "1 alert: test skipped");
    browser.goto("/tasks/t");
    browser.wait_text("#findings > :first-child", "2 changes that skip tests");
    browser.wait_for("#found-lines-not-covered .send");
    browser.click("#found-test-skipped a[href$='line=23']");
    let under = "[data-new='23'] + .insert";
    browser.wait_text(under, "Test skipped");
    browser.wait_text(".row.uncovered", "cold");
    assert_eq!(browser.count(".row.uncovered"), 1);
    browser.click(&format!("{under} .dismiss"));
    browser.wait_text(under, "dismissed by");
    assert_eq!(browser.count(".finding .dismiss"), 1);

    browser.goto("/tasks/t");
    browser.click("#found-test-skipped .dismiss");
    browser.wait_for("#found-test-skipped .restore");
    browser.click("#found-test-skipped .restore");
    browser.wait_for("#found-test-skipped .send");
    browser.click("#found-test-skipped .send");
    browser.wait_text("#toast", "started turn 1");
    env.lazy(&["wait", "t"]);
    let sent = show(&env, "t")["comments"][0]["body"].to_string();
    assert!(sent.contains("test_a.py:23"), "{sent}");
}
