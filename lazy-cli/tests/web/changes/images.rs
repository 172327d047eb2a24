//! Changed images: side by side, swipe and zoom, and those in Git LFS.

use std::fs;

use fantoccini::key::Key;

use super::file;
use crate::common::accepting::sh;
use crate::common::{PNG, TestEnv, tool, write};
use crate::web::Dashboard;

/// Commits an image on `main`, and the same with `end` after it in the task `fix`.
fn change_image(env: &TestEnv, setup: &str, end: &[u8]) {
    write(&env.repo, "1.png", PNG);
    sh(
        env,
        &env.repo,
        &format!("{setup}\ngit add .; git commit -qm Old; git checkout -qb fix"),
    );
    write(&env.repo, "1.png", [PNG, end].concat());
    let path = setup.lines().next().unwrap_or_default();
    sh(
        env,
        &env.repo,
        &format!("{path}\ngit commit -qam New; git checkout -q main; lazy link fix --parent main"),
    );
}

#[test]
fn both_sides_zoom_together_and_swipe() {
    let env = TestEnv::new();
    change_image(&env, "", b"\0");
    let dashboard = Dashboard::start(&env);
    let Some(page) = dashboard.browser() else {
        return;
    };
    page.goto("/tasks/fix/changes");
    page.wait_text(&format!("{} .new figcaption", file("1.png")), "1 × 1");
    page.wait_text(".images .level", "100%");
    let boxes = |selector: &str, field: &str| {
        format!(
            "[...document.querySelectorAll('{selector}')].map(found => Math.round(found.getBoundingClientRect().{field}))"
        )
    };
    page.click(".images .level");
    page.wait(&format!(
        "{}.join() === '2,2'",
        boxes(".images img", "width")
    ));

    let places = format!("new Set({}).size", boxes(".images img", "left"));
    assert_eq!(page.eval(&places), 2);
    page.click("[data-swipe=true]");
    page.wait(&format!("{places} === 1"));
    page.eval("document.querySelector('.images .line').focus()");
    page.press(Key::Right);
    page.wait("getComputedStyle(document.querySelector('.new > .pane')).clipPath.includes('52%')");

    page.click("[data-swipe=false]");
    page.click(".old > .pane");
    page.wait_text(".lightbox .level", "100%");
    page.keys("++++");
    page.press(Key::Right);
    page.wait_text(".lightbox", "After: 1.png");
    page.wait(&format!("{}[0] === 4", boxes(".lightbox img", "width")));
    page.keys("0");
    page.wait_text(".lightbox .level", "100%");
}

#[test]
fn an_image_in_git_lfs_is_shown_only_if_it_matches_its_pointer() {
    let env = TestEnv::new();
    let Some(bin) = tool("new git", "git/bin") else {
        return;
    };
    let setup = format!(
        "PATH={}:$PATH\ngit lfs install --local --skip-repo; git lfs track '*.png'",
        bin.display()
    );
    change_image(&env, &setup, b"1");
    // The dashboard runs without Git LFS.
    env.git(&["config", "--remove-section", "filter.lfs"]);
    let pointer = env.git(&["show", "fix:1.png"]);
    let oid = &pointer.split_once("sha256:").unwrap().1[..64];
    let dashboard = Dashboard::start(&env);
    let client = dashboard.client();
    let image = |side: &str| client.get(&format!("/tasks/fix/changes/image?file=0&side={side}"));
    let sheet = || client.get("/tasks/fix/changes/sheets?keys=0").ok().text;
    assert_eq!(image("old").ok().bytes, PNG);
    assert_eq!(image("new").ok().bytes, [PNG, b"1"].concat());
    assert_eq!(sheet().matches("<img ").count(), 2);
    assert!(sheet().contains(oid));

    let object = format!(".git/lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
    fs::remove_file(env.repo.join(&object)).unwrap();
    assert!(sheet().contains("git lfs fetch"));
    write(&env.repo, &object, [PNG, b"2"].concat());
    assert_eq!(image("new").status, 404);
    assert_eq!(sheet().matches("<img ").count(), 1);
}
