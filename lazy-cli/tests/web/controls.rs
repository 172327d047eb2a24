//! The controls for what a reviewer can also do at a terminal.

use std::os::unix::fs::PermissionsExt;

use fantoccini::Locator;
use fantoccini::key::Key;
use serde_json::json;

use super::{Browser, Client, Dashboard};
use crate::common::accepting::{set_check, show};
use crate::common::{LAZY, TestEnv, wait_until, write};

/// Chooses an item of the header's menu, with keys alone.
fn choose(browser: &Browser, label: &str) {
    browser.wait_for("#menu");
    browser.keys(".");
    browser.wait("document.activeElement.matches('#menu[open] .items *')");
    wait_until(label, || {
        let focused = browser.eval("document.activeElement.textContent");
        let is_it = focused.as_str().unwrap().starts_with(label);
        browser.press(if is_it { Key::Enter } else { Key::Down });
        is_it
    });
}

#[test]
fn a_task_is_checked_synced_retargeted_and_closed_by_keyboard_from_the_changes_page() {
    let env = TestEnv::new();
    set_check(&env, "echo looking; test -e fixed", "");
    env.task("t", &[("a.txt", "changed\n")]);
    env.task_with("sub", &["--parent", "t"], &[]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/changes");
    choose(&browser, "Run the check");
    browser.wait_text("#run [data-refused=check-failed] pre", "looking");
    browser.wait_for("#run [data-remedy=send_back]");

    env.commit(&env.repo, &[("fixed", "")]);
    choose(&browser, "Sync with main");
    browser.wait_text("#toast", "Merged main into t.");
    choose(&browser, "Run the check");
    browser.wait_text("#toast", "The check passed.");

    env.git(&["branch", "release"]);
    choose(&browser, "Change the target");
    browser.wait_for("dialog[open] select");
    browser.keys("release");
    browser.press(Key::Tab);
    browser.press(Key::Tab);
    browser.press(Key::Enter);
    browser.wait_text("#toast", "t now lands on release.");

    choose(&browser, "Close the task");
    browser.wait_for("dialog[open] textarea");
    browser.keys("Not needed");
    browser.chord(Key::Control, Key::Enter);
    browser.wait_text("dialog #toast", "open subtasks: sub");
    browser.press(Key::Tab);
    browser.keys(" ");
    browser.press(Key::Enter);
    browser.wait_text("#toast", "Its subtask sub ended with it.");
    assert_eq!(show(&env, "t")["status"], "closed");

    browser.goto("/tasks/t");
    browser.wait_text("#ended", "Not needed");
    browser.click("#reopen");
    browser.wait_text("#toast", "Reopened t.");
}

#[test]
fn the_accept_s_options_choose_the_commit() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "changed\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/accept#accept-options");
    browser.click("[name=style][value=squash]");
    browser.fill("[name=message]", "Change a");
    browser.click("#accept");
    browser.wait_text("#toast", "Queued t");
    assert_eq!(crate::queue::result(&env, "t")["accepted"], true);
    assert_eq!(env.git(&["log", "-1", "--format=%s"]), "Change a");
    assert_eq!(env.git(&["rev-list", "--count", "main"]), "2");
}

#[test]
fn a_worktree_is_made_a_file_is_attached_and_the_patch_applies() {
    let env = TestEnv::new();
    env.create("t");
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t");
    choose(&browser, "Work on it by hand");
    browser.click("dialog [type=submit]");
    browser.wait_text("#toast", "The worktree of t is ready");
    choose(&browser, "Work on it by hand");
    let worktree = browser.text("dialog .panel code");
    browser.press(Key::Escape);
    browser.wait_gone("dialog");

    write(&env.root, "notes & plans.bin", b"\xff\0notes");
    choose(&browser, "Attach a file");
    browser.wait_for("dialog[open] [type=file]");
    let file = env.root.join("notes & plans.bin");
    let pick = async {
        browser
            .client
            .find(Locator::Css("[type=file]"))
            .await?
            .send_keys(file.to_str().unwrap())
            .await
    };
    browser.runtime.block_on(pick).unwrap();
    browser.click("dialog [type=submit]");
    browser.wait_text("#artifacts", "notes & plans.bin");
    let owner = dashboard.client();
    assert_eq!(
        owner
            .get("/tasks/t/artifacts/notes%20%26%20plans.bin")
            .ok()
            .bytes,
        b"\xff\0notes"
    );
    browser.eval("window.confirm = () => true");
    browser.click("#artifacts button");
    browser.wait_gone("#artifacts");

    env.commit(worktree.as_ref(), &[("a.txt", "changed\n")]);
    assert!(
        owner
            .get("/tasks/t/forms/markdown")
            .ok()
            .text
            .contains("# Goal of t")
    );
    write(&env.root, "t.patch", owner.get("/tasks/t/patch").ok().bytes);
    env.git(&["apply", "../t.patch"]);
    assert_eq!(crate::common::read(&env.repo, "a.txt"), "changed\n");
}

#[test]
fn a_viewer_can_use_no_control_but_can_sign_out() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "changed\n")]);
    let dashboard = Dashboard::start(&env);
    let viewer = Client::sign_in(&dashboard.member("viewer-one", "viewer"));
    for route in [
        "start",
        "hand-over",
        "worktree",
        "retarget",
        "sync",
        "abort-merge",
        "close",
        "attach?name=a",
        "detach",
    ] {
        let refused = viewer.post(
            &format!("/tasks/t/{route}"),
            json!({ "target": "main", "name": "a" }),
        );
        assert_eq!(refused.refusal(), "403 not-allowed", "{route}");
    }
    assert_eq!(
        viewer.get("/tasks/t/forms/worktree").refusal(),
        "403 not-allowed"
    );
    assert!(!viewer.get("/tasks/t").ok().text.contains("data-dialog"));

    let foreign = viewer
        .with("sec-fetch-site", "same-site")
        .post("/sign-out", json!({}));
    assert_eq!(foreign.refusal(), "403 foreign-origin");
    let (owner, other_browser) = (dashboard.client(), dashboard.client());
    for client in [viewer, owner] {
        client.get("/").ok();
        assert!(
            client
                .post("/sign-out", json!({}))
                .ok()
                .header("set-cookie")
                .contains("Max-Age=0")
        );
        assert_eq!(client.get("/").refusal(), "401 signed-out");
    }
    other_browser
        .post("/tasks/t/comment", json!({ "body": "Still here." }))
        .ok();
}

#[test]
fn a_dashboard_that_is_finding_folds_exits_without_waiting_for_them() {
    let env = TestEnv::new();
    env.commit(
        &env.repo,
        &[(".gitattributes", "*.gen linguist-generated\n")],
    );
    env.task("t", &[("a.txt", "changed\n")]);
    // Only the search for folds asks which files are generated. This git never answers that.
    let (git, home) = (which::which("git").unwrap(), env.home.display());
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *linguist-generated*) : >{home}/asked; while test -d {home}; do sleep 0.1; done ;; esac\nexec {} \"$@\"\n",
        git.display()
    );
    write(&env.root, "bin/git", script);
    std::fs::set_permissions(env.root.join("bin/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = env.command(LAZY, &env.repo);
    let path = format!(
        "{}/bin:{}",
        env.root.display(),
        std::env::var("PATH").unwrap()
    );
    command.env("PATH", path).env("TMPDIR", &env.home);
    let mut dashboard = Dashboard::start_from(&env, command, &["--port", "0"]);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/changes");
    wait_until("folds are sought", || env.home.join("asked").exists());
    drop(browser);
    assert!(dashboard.stop().success());
}
