//! `lazy publish`

use serde_json::json;

use super::{Fault, Forged, Kind};
use crate::common::{LAZY, TestEnv, write};

fn report(env: &TestEnv, worktree: &std::path::Path, text: &str) {
    let group = json!({ "title": "The greeting", "tier": "core", "items": [{ "kind": "file", "file": "**" }] });
    let report = json!({
        "sections": [{ "kind": "behavior_change", "body": text }],
        "presentation": { "groups": [group] },
    });
    env.agent(worktree).ok("lazy_report", report);
}

on_each_forge!(opens_and_then_updates);
fn opens_and_then_updates(f: &Forged) {
    let env = &f.env;
    f.config("[automation]\naccept_check = 'true'\n");
    let worktree = env.task("t", &[("a.txt", "one\n")]);
    report(env, &worktree, "It greets.\n\n/close");
    env.lazy(&["check", "t"]).success();
    assert!(f.shown("t").is_null());

    let said = env.lazy(&["publish", "t", "--draft"]).success().stdout;
    let (pull, shown) = (f.pull(1), f.shown("t"));
    assert_eq!(
        said,
        format!(
            "Opened pull request #1 for t: {}\n",
            shown["url"].as_str().unwrap()
        )
    );
    assert_eq!(
        (&*pull.title, &*pull.base, pull.state),
        ("Goal of t", "main", "draft")
    );
    assert_eq!(f.tip("lazy/t"), env.git(&["rev-parse", "lazy/t"]));
    for part in [
        "It greets.",
        "\n\\/close\n",
        "### The greeting",
        "The check `true` **passed**",
    ] {
        assert!(pull.body.contains(part), "{part}: {}", pull.body);
    }
    assert_eq!(
        [&shown["number"], &shown["state"], &shown["ci"]],
        [&json!(1), &json!("draft"), &json!("none")]
    );

    // People edit it, and the agent rewrites its commit and its report.
    let inside = pull
        .body
        .replace("It greets.", "It greets.\nTested on a phone.");
    f.edit(
        1,
        "A better title",
        &format!("Fixes #7\n\n{inside}\n\nThanks!").replace('\n', "\r\n"),
    );
    write(&worktree, "a.txt", "two\n");
    env.git_in(&worktree, &["commit", "-qa", "--amend", "--no-edit"]);
    report(env, &worktree, "It waves.");
    assert!(
        env.lazy(&["show", "t"])
            .stdout
            .contains("PR at another commit")
    );
    let result = &env.json(&["publish", "t"])["results"][0];
    assert_eq!(result["pull_request"]["number"], 1, "{result}");
    let pull = f.pull(1);
    assert_eq!(
        (&*pull.title, f.tip("lazy/t")),
        ("A better title", env.git(&["rev-parse", "lazy/t"]))
    );
    for part in ["Fixes #7", "It waves.", "Tested on a phone.", "Thanks!"] {
        assert_eq!(pull.body.matches(part).count(), 1, "{part}: {}", pull.body);
    }
    assert!(!pull.body.contains("It greets."), "{}", pull.body);

    // Another person's commit is never overwritten.
    let theirs = f.push_from_elsewhere("lazy/t", &[("c.txt", "c\n")]);
    env.commit(&worktree, &[("a.txt", "three\n")]);
    env.lazy(&["publish", "t"])
        .refused("has commits that task t lacks");
    assert_eq!(f.tip("lazy/t"), theirs);
}

on_each_forge!(stacks_a_subtask_and_finds_a_pull_request_that_was_opened_by_hand);
fn stacks_a_subtask_and_finds_a_pull_request_that_was_opened_by_hand(f: &Forged) {
    let env = &f.env;
    env.task("parent", &[("a.txt", "one\n")]);
    env.task_with("child", &["--parent", "parent"], &[("c.txt", "c\n")]);
    env.lazy(&["publish", "child"])
        .refused("Publish parent first");
    assert_eq!(f.tip("lazy/child"), "");

    // Gitea lists the newest first, so the parent's is on its second page.
    env.git(&[
        "push",
        "-q",
        "origin",
        "lazy/parent",
        "lazy/parent:refs/heads/x",
        "lazy/parent:refs/heads/y",
    ]);
    assert_eq!(
        ["lazy/parent", "x", "y"].map(|branch| f.open(branch, false)),
        [1, 2, 3]
    );
    env.lazy(&["publish", "child", "parent"]).success();
    assert_eq!(
        [
            f.shown("parent")["number"].take(),
            f.shown("child")["number"].take()
        ],
        [1, 4]
    );
    let parent = f.pull(1);
    assert!(
        parent.title == "By hand" && parent.body.starts_with("Please merge.\n\n<!--"),
        "{parent:?}"
    );
    assert_eq!(f.pull(4).base, "lazy/parent");

    env.lazy(&["retarget", "child", "main"]).success();
    env.lazy(&["publish", "child"]).success();
    assert_eq!(f.pull(4).base, "main");
}

#[test]
fn nothing_is_pushed_that_should_stay_here() {
    let f = Forged::new(Kind::Gitlab).unwrap();
    let env = &f.env;
    let refusal = |task| env.json(&["publish", task])["results"][0]["error"]["code"].take();
    env.task("empty", &[]);
    assert_eq!(refusal("empty"), "nothing-to-publish");

    // A squash would leave the key out, but a push would not.
    f.config("[git]\nmerge_style = 'squash'\n");
    let key = ["ghp_", "Zx81kQ0vLm3RtY7uWp2aSd5FgH9jKc4NbE6o"].concat();
    let leaky = env.task("leaky", &[("key.txt", &format!("token = {key}\n"))]);
    env.commit(&leaky, &[("key.txt", "gone\n")]);
    assert_eq!(refusal("leaky"), "secret");
    let talkative = env.task("talkative", &[("a.txt", "one\n")]);
    report(env, &talkative, &format!("I used {key} to test it."));
    assert_eq!(refusal("talkative"), "secret");

    env.commit(&env.repo, &[("private.txt", "draft\n")]);
    env.task("t", &[("a.txt", "one\n")]);
    env.lazy(&["publish", "t"])
        .refused("built on 1 commit of `main` that `origin/main` lacks");
    for verb in [
        &["publish", "t", "--with-unpushed"][..],
        &["link", "--pr", "1"],
        &["ci", "t", "--send"],
    ] {
        let mut in_step = env.command(LAZY, &env.repo);
        in_step
            .args(verb)
            .env("LAZY_STEP", "work")
            .env("LAZY_TASK", "t");
        env.run(&mut in_step).refused("inside an agent's step");
    }
    assert!(
        env.lead()
            .tools()
            .iter()
            .all(|tool| !tool.contains("publish"))
    );
    assert_eq!(
        env.git(&["ls-remote", "--heads", "origin"]).lines().count(),
        1
    );
    env.lazy(&["publish", "t", "--with-unpushed"]).success();
}

on_each_forge!(no_credential_is_published_in_a_message_nor_the_forge_s_token_anywhere);
fn no_credential_is_published_in_a_message_nor_the_forge_s_token_anywhere(f: &Forged) {
    let (env, token) = (&f.env, f.token());
    let key = ["ghp_", "Zx81kQ0vLm3RtY7uWp2aSd5FgH9jKc4NbE6o"].concat();
    for (code, value) in [("key", &key), ("own", &token)] {
        let worktree = env.task(code, &[("a.txt", "one\n")]);
        let message = format!("Test it\n\nI used {value} for that.");
        env.git_in(&worktree, &["commit", "-q", "--amend", "-m", &message]);
        env.lazy(&["publish", code])
            .refused("in the message of commit");
    }
    let worktree = env.task("file", &[("notes.txt", &format!("Use {token}\n"))]);
    env.commit(&worktree, &[("notes.txt", "gone\n")]);
    let refused = env.lazy(&["publish", "file"]).refused("notes.txt");
    assert!(!refused.stderr.contains(&token), "{refused}");
    let worktree = env.task("report", &[("a.txt", "one\n")]);
    report(env, &worktree, &format!("I used {token} to test it."));
    env.lazy(&["publish", "report"])
        .refused("The goal or the report");
    assert_eq!(
        env.git(&["ls-remote", "--heads", "origin"]).lines().count(),
        1
    );
}

#[test]
fn a_lost_reply_opens_no_second_pull_request_and_a_closed_one_is_replaced() {
    for (kind, list) in [(Kind::Github, "/pulls"), (Kind::Gitlab, "/merge_requests")] {
        let Some(f) = Forged::new(kind) else { continue };
        let (env, fake) = (&f.env, f.fake().unwrap());
        env.task("t", &[("a.txt", "one\n")]);
        fake.fail("POST", list, Fault::DropAfter);
        env.lazy(&["publish", "t"])
            .refused("It may have done what was asked");
        env.lazy(&["publish", "t"]).success();
        assert_eq!(
            fake.requests()
                .iter()
                .filter(|it| it.starts_with("POST"))
                .count(),
            1
        );
        assert_eq!(f.pull(1).body.matches("lazy:begin").count(), 1);
        f.close(1);
        env.lazy(&["publish", "t"]).success();
        assert_eq!(f.shown("t")["number"], 2);
    }
}

#[test]
fn without_a_forge_it_says_what_is_missing() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "one\n")]);
    env.lazy(&["publish", "t"])
        .refused("`main` tracks no branch of a remote");
    let f = Forged::new(Kind::Gitlab).unwrap();
    f.env.config("");
    f.env.task("t", &[("a.txt", "one\n")]);
    f.env
        .lazy(&["publish", "t"])
        .refused("Set `kind` under [forge]");
    assert_eq!(f.tip("lazy/t"), "");
}
