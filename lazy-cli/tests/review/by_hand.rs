//! An agent that is run by hand, and the person who follows lazy's advice about its work.

use serde_json::json;

use crate::common::{TestEnv, write};

#[test]
fn a_branch_linked_before_its_first_commit_lands_under_that_commits_subject() {
    let env = TestEnv::new();
    env.git(&["switch", "-qc", "feature/My_Thing"]);
    write(&env.repo, "a.txt", "A\n");
    env.agent(&env.repo)
        .ok("lazy_commit", json!({"message": "Shout the letter"}));
    assert_eq!(env.json(&["list"])["tasks"][0]["goal"], "Shout the letter");
    env.lazy(&["accept"]).success();
    assert_eq!(
        env.git(&["log", "-1", "--format=%s", "main"]),
        "Shout the letter"
    );
}

#[test]
fn a_proposal_and_a_last_note_reach_the_reviewer() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "A\n")]));
    agent.ok("lazy_raise", json!({"blocking": false, "title": "More", "proposed_code": "next", "proposed_prompt": "Do b too."}));
    agent.ok(
        "lazy_report",
        json!({"sections": [{"kind": "behavior_change", "body": "Louder."}]}),
    );
    agent.ok("lazy_final", json!({"note": "Tried on Linux only."}));
    for command in [&["show", "t"][..], &["show", "t", "--json"]] {
        let shown = env.lazy(command).stdout;
        assert!(
            shown.contains("Do b too.") && shown.contains("Tried on Linux only."),
            "{shown}"
        );
    }
    assert!(
        env.lazy(&["raised"])
            .stdout
            .contains("Proposed task next: Do b too.")
    );
}

#[test]
fn declaring_the_work_done_names_what_would_not_land() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "A\n")]);
    let agent = env.agent(&worktree);
    let note = || agent.ok("lazy_final", json!({}))["note"].take();
    write(&worktree, "late.txt", "1\n");
    assert_eq!(
        note(),
        "The task cannot be merged yet, because its worktree has uncommitted work: late.txt. \
         Commit it with lazy_commit, or remove it."
    );
    agent.ok("lazy_commit", json!({"message": "Add the rest"}));
    assert_eq!(note(), json!(null));
    env.git_in(&worktree, &["switch", "-q", "--detach"]);
    assert!(note().as_str().unwrap().contains("on a detached HEAD"));
}

#[test]
fn one_refusal_names_a_wrong_form_and_a_wrong_claim() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[("a.txt", "A\n")]));
    let group = json!({"title": "A", "tier": "main", "items": [{"kind": "file", "file": "nope"}]});
    let refusal = agent.refused("lazy_report", json!({"sections": [{"kind": "commentary", "body": "x"}], "presentation": {"groups": [group]}}));
    assert!(
        refusal.contains("groups[0].tier") && refusal.contains("`nope`"),
        "{refusal}"
    );
    assert_eq!(env.json(&["show", "t"])["report"], json!(null));
}

#[test]
fn a_suggested_override_is_the_same_accept_and_says_what_it_leaves() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = \"test ! -f one -o ! -f two\"\n");
    env.task("first", &[("one", "")]);
    env.task("second", &[("two", "2")]);
    env.lazy(&["accept", "first"]).success();
    env.lazy(&["comment", "second", "--message", "Later."])
        .success();
    let refusal = env
        .lazy(&[
            "accept",
            "second",
            "--check-in",
            "merge",
            "--style",
            "squash",
        ])
        .refused("does not build together with `main`");

    let suggested: Vec<&str> = refusal
        .stderr
        .trim_end()
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .collect();
    assert!(
        env.lazy(&suggested[1..])
            .success()
            .stderr
            .contains("1 queued comment never reached")
    );
    assert!(
        env.git(&["log", "-1", "--format=%B"])
            .contains("Lazy-Check-Overridden")
    );
    assert_eq!(env.git(&["log", "-1", "--format=%P"]).split(' ').count(), 1);
}

#[test]
fn a_sign_off_of_an_unseen_change_is_refused() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "A\n")]);
    env.lazy(&["show", "t"]).success();
    env.commit(&worktree, &[("b.txt", "B\n")]);
    env.lazy(&["regions", "t", "--sign-off"])
        .refused("It differs in:\n  - b.txt");
    env.json(&["regions", "t"]);
    env.lazy(&["regions", "t", "--sign-off"]).success();
}

#[test]
fn half_of_a_merge_is_kept_and_not_put_back_as_edits() {
    let env = TestEnv::new();
    env.task("t", &[("a.txt", "task\n")]);
    env.commit(&env.repo, &[("a.txt", "main\n")]);
    env.lazy(&["sync", "t", "--resolve"]).success();
    env.lazy(&["close", "t"]).success();
    let told = env.lazy(&["reopen", "t"]).success().stderr;
    let kept = told
        .split_whitespace()
        .find(|word| word.starts_with("refs/lazy/"))
        .unwrap();
    assert!(
        env.git(&["show", &format!("{kept}:a.txt")])
            .contains("<<<<<<<")
    );
    assert_eq!(env.json(&["show", "t"])["uncommitted"], json!([]));
}
