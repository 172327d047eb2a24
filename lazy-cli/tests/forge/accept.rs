//! `lazy accept` of a task that has a pull request.

use lazy_core::{AcceptOptions, Actor};
use serde_json::json;

use super::pull::published;
use super::{Fault, Forged, Kind};
use crate::common::accepting::*;
use crate::common::{codes, read, wait_until};
use crate::queue::result;

/// The task `t` is accepted, and is on `main` once: here, in the checkout, and on the forge.
#[track_caller]
fn assert_landed_once(f: &Forged) {
    let (env, shown) = (&f.env, show(&f.env, "t"));
    assert_eq!(
        (&shown["status"], f.pull(1).state),
        (&json!("accepted"), "merged")
    );
    assert_eq!(
        [env.git(&["rev-parse", "main"]), f.tip("main")],
        [shown["commit"].as_str().unwrap(); 2]
    );
    assert_eq!(read(&env.repo, "a.txt"), "one\ntwo\n");
    assert_eq!(env.lazy(&["list", "--all"]).stderr, "");
}

fn merges(f: &Forged) -> usize {
    let requests = f.fake().unwrap().requests();
    requests.iter().filter(|it| it.ends_with("/merge")).count()
}

on_each_forge!(lazy_s_gates_and_ci_come_before_the_merge_into_a_protected_branch);
fn lazy_s_gates_and_ci_come_before_the_merge_into_a_protected_branch(f: &Forged) {
    let env = &f.env;
    f.config("[automation]\naccept_check = 'echo $(ls) >> ~/runs; test -e ~/fine'");
    env.task("t", &[("a.txt", "one\ntwo\n")]);
    let onto = f.push_from_elsewhere("main", &[("up.txt", "")]);
    f.protect("main", "test");
    env.lazy(&["publish", "t"]).success();
    let head = env.git(&["rev-parse", "lazy/t"]);
    assert!(blocked(env, "t", "ci-pending").contains("lazy accept --queue t"));
    f.status(&head, "test", "failure");
    assert!(refuses(env, &["t"], "ci-failed").contains("test https://ci.example/test"));
    f.status(&head, "test", "success");
    refuses(env, &["t"], "check-failed");
    assert_eq!((f.pull(1).state, f.tip("main")), ("open", onto.clone()));

    sh(env, &env.repo, "touch ~/fine");
    let landed = lands(env, &["t", "--head", &head]);
    assert!(
        !codes(&landed["notices"]).contains(&"base-moved"),
        "{landed}"
    );
    assert_landed_once(f);
    assert_eq!(
        env.git(&["log", "-1", "--format=%P %s"]),
        format!("{onto} {head} Goal of t")
    );
    assert!(read(&env.home, "runs").ends_with("a.txt b.txt up.txt\n"));
}

on_each_forge!(only_the_reviewed_head_is_merged);
fn only_the_reviewed_head_is_merged(f: &Forged) {
    let (env, (worktree, _)) = (&f.env, published(f));
    env.commit(&worktree, &[("c.txt", "c\n")]);
    assert!(blocked(env, "t", "forge-refused").contains("lazy publish t"));
    env.lazy(&["publish", "t"]).success();
    let later = f.push_from_elsewhere("lazy/t", &[("unread.txt", "")]);
    wait_until("the forge has the commit", || f.pull(1).head == later);
    refuses(env, &["t"], "head-moved");
    f.close(1);
    assert!(refuses(env, &["t"], "forge-refused").contains("is closed"));
    assert_eq!(f.tip("main"), env.git(&["rev-parse", "main"]));
}

on_each_forge!(the_queue_waits_for_ci_and_lands_other_tasks_meanwhile);
fn the_queue_waits_for_ci_and_lands_other_tasks_meanwhile(f: &Forged) {
    let env = &f.env;
    f.protect("main", "test");
    let (_, head) = published(f);
    let [failing, passing] = ["failing", "passing"].map(|code| {
        env.task(code, &[(code, "")]);
        env.lazy(&["publish", code]).success();
        env.git(&["rev-parse", &format!("lazy/{code}")])
    });
    f.status(&passing, "test", "success");
    env.lazy(&[
        "accept", "--queue", "--style", "squash", "t", "failing", "passing",
    ])
    .success();
    assert_eq!(result(env, "passing")["accepted"], true);
    wait_until("the queue says why it waits", || {
        env.lazy(&["queue"])
            .stdout
            .contains("Waiting for the CI of task t, failing")
    });
    f.status(&failing, "test", "failure");
    f.status(&head, "test", "success");
    assert_eq!(codes(&result(env, "failing")["blockers"]), ["ci-failed"]);
    assert_eq!(result(env, "t")["accepted"], true);
    assert_landed_once(f);
    assert_eq!(files(env, "main"), "a.txt b.txt passing");
    env.lazy(&["revert", "t"]).success();
    assert_eq!(changed(env, "revert-t"), "a.txt");
}

on_each_forge!(a_pull_request_that_someone_else_merged_is_only_recorded);
fn a_pull_request_that_someone_else_merged_is_only_recorded(f: &Forged) {
    let env = &f.env;
    published(f);
    env.task("other", &[("c.txt", "c\n")]);
    env.lazy(&["publish", "other"]).success();
    f.merge(2, true);
    assert!(
        env.lazy(&["pull"])
            .success()
            .stdout
            .contains("Accepted other")
    );
    f.merge(1, true);
    lands(env, &["t"]);
    assert_landed_once(f);
}

on_each_forge!(work_after_a_merged_pull_request_lands_through_a_new_one);
fn work_after_a_merged_pull_request_lands_through_a_new_one(f: &Forged) {
    let (env, (worktree, _)) = (&f.env, published(f));
    f.merge(1, true);
    env.commit(&worktree, &[("a.txt", "one\ntwo\nthree\n")]);
    env.lazy(&["publish", "t"]).refused("Pull first");
    env.lazy(&["pull"]).success();
    assert!(refuses(env, &["t"], "forge-refused").contains("lazy sync t"));
    env.lazy(&["publish", "t"]).refused("sync it");
    env.lazy(&["sync", "t"]).success();
    if let Some(fake) = f.fake() {
        // The later work is pushed, and must not be taken for what the first pull request had.
        let list = if f.kind == Kind::Github {
            "/pulls"
        } else {
            "/merge_requests"
        };
        fake.fail("POST", list, Fault::DropBefore);
        assert_eq!(env.lazy(&["publish", "t"]).code, Some(1));
        env.lazy(&["pull"]).success();
        assert_eq!(show(env, "t")["status"], "parked");
    }
    env.lazy(&["publish", "t"]).success();
    assert_eq!(f.shown("t")["number"], 2);
    lands(env, &["t"]);
    assert_eq!(
        (f.pull(2).state, f.tip("main")),
        ("merged", env.git(&["rev-parse", "main"]))
    );
    assert_eq!(read(&env.repo, "a.txt"), "one\ntwo\nthree\n");
}

on_each_forge!(a_subtask_is_merged_into_its_parent_s_pull_request);
fn a_subtask_is_merged_into_its_parent_s_pull_request(f: &Forged) {
    let env = &f.env;
    published(f);
    env.task_with("sub", &["--parent", "t"], &[("c.txt", "c\n")]);
    env.lazy(&["publish", "sub"]).success();
    let merge = lands(env, &["sub"])["commit"].clone();
    assert_eq!(
        [f.tip("lazy/t"), env.git(&["rev-parse", "lazy/t"])],
        [merge.as_str().unwrap(); 2]
    );
    assert_eq!(f.shown("t")["head"], merge);
    wait_until("the forge has the commit", || f.pull(1).head == merge);
    lands(env, &["t"]);
    assert_landed_once(f);
    assert_eq!(files(env, "main"), "a.txt b.txt c.txt");
}

/// Runs `test` on each fake, with the task `t` published.
fn on_the_fakes(test: impl Fn(&Forged, &super::Fake)) {
    for f in [Kind::Github, Kind::Gitlab]
        .into_iter()
        .filter_map(Forged::new)
    {
        published(&f);
        test(&f, f.fake().unwrap());
    }
}

#[test]
fn a_refusal_or_an_error_merges_nothing_and_a_lost_answer_merges_once() {
    on_the_fakes(|f, fake| {
        let env = &f.env;
        for (status, blocker) in [(405, "forge-refused"), (409, "head-moved")] {
            fake.fail("PUT", "/merge", Fault::Status(status));
            refuses(env, &["t"], blocker);
        }
        for (fault, code) in [
            (Fault::RateLimit, "forge-rate-limit"),
            (Fault::DropBefore, "forge-"),
        ] {
            fake.fail("PUT", "/merge", fault);
            let error = &env.json(&["accept", "t"])["error"];
            assert!(error["code"].as_str().unwrap().starts_with(code), "{error}");
        }
        assert_eq!(
            (f.pull(1).state, &show(env, "t")["status"]),
            ("open", &json!("parked"))
        );
        fake.fail("PUT", "/merge", Fault::DropAfter);
        lands(env, &["t"]);
        assert_landed_once(f);
        assert_eq!(merges(f), 5);
    });
}

#[test]
fn after_a_kill_in_mid_merge_the_next_accept_or_pull_finds_out() {
    on_the_fakes(|f, fake| {
        fake.fail("PUT", "/merge", Fault::HoldAfter);
        let mut accept = spawn(&f.env, &["accept", "t"]);
        wait_until("the forge has merged", || fake.is_holding());
        accept.kill().unwrap();
        accept.wait().unwrap();
        fake.release();
        assert!(f.env.lazy(&["list"]).stderr.contains("may have arrived"));
        let next = if f.kind == Kind::Github {
            &["accept", "t"][..]
        } else {
            &["pull"]
        };
        f.env.lazy(next).success();
        assert_landed_once(f);
        assert_eq!(merges(f), 1);
    });
}

/// A message hook runs after the last fetch, so what it pushes arrives just before the merge.
fn push_just_before_the_merge(f: &Forged, branch: &str) {
    let dir = f.elsewhere(branch);
    f.env.commit(&dir, &[("late.txt", "")]);
    let push = format!(
        "env -u GIT_DIR -u GIT_WORK_TREE git -C {} push -q {} HEAD:{branch}",
        dir.display(),
        f.url()
    );
    let script = format!(
        "printf '#!/bin/sh\\n%s\\n' '{push}' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg"
    );
    sh(&f.env, &f.env.repo, &script);
}

on_each_forge!(a_base_that_moved_after_the_check_is_said);
fn a_base_that_moved_after_the_check_is_said(f: &Forged) {
    published(f);
    push_just_before_the_merge(f, "main");
    assert!(codes(&lands(&f.env, &["t"])["notices"]).contains(&"base-moved"));
    assert_landed_once(f);
    assert_eq!(files(&f.env, "main"), "a.txt b.txt late.txt");
}

#[test]
fn a_commit_that_arrives_after_the_check_is_not_merged() {
    on_the_fakes(|f, _| {
        push_just_before_the_merge(f, "lazy/t");
        refuses(&f.env, &["t"], "head-moved");
        assert_eq!((merges(f), f.pull(1).state), (1, "open"));
    });
}

#[test]
fn neither_an_agent_nor_a_local_commit_gets_through() {
    let Some(f) = Forged::new(Kind::Gitlab) else {
        return;
    };
    let env = &f.env;
    published(&f);
    let (project, task) = (lazy_cli::open(&env.repo).unwrap(), "t".parse().unwrap());
    let refusal = project.accept(&Actor::TrustedLead, &task, &AcceptOptions::default());
    assert_eq!(
        codes(&json!(refusal.unwrap())["blockers"]),
        ["forge-refused"]
    );

    sh(
        env,
        &env.repo,
        "touch private; git add private; git commit -qm Private; lazy sync t",
    );
    env.git(&["push", "-q", "origin", "lazy/t"]);
    assert!(refuses(env, &["t"], "forge-refused").contains("Private"));
    lands(env, &["t", "--no-push"]);
    assert_eq!((merges(&f), f.pull(1).state), (0, "open"));
}
