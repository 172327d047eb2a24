//! What `lazy pull` brings from a pull request: its state, commits, CI and comments.

use serde_json::{Value, json};

use super::{Forged, Kind};
use crate::common::{read, wait_until};

/// Publishes a task `t`, and returns its worktree and its head.
pub fn published(f: &Forged) -> (std::path::PathBuf, String) {
    let worktree = f.env.task("t", &[("a.txt", "one\ntwo\n")]);
    f.env.lazy(&["publish", "t"]).success();
    (worktree, f.env.git(&["rev-parse", "lazy/t"]))
}

on_each_forge!(ci_is_shown_and_a_failed_job_goes_to_the_agent);
fn ci_is_shown_and_a_failed_job_goes_to_the_agent(f: &Forged) {
    let env = &f.env;
    let kind = format!("[forge]\nkind = '{:?}'\n", f.kind).to_lowercase();
    let agent = env.script_agent("true", &kind);
    let (_, head) = published(f);
    let ci = || {
        env.lazy(&["pull"]).success();
        f.shown("t")["ci"].take()
    };
    assert_eq!(ci(), "none");
    f.protect("main", "test");
    assert_eq!(ci(), "pending");
    for name in ["a", "b", "outside-1", "outside-2", "outside-3"] {
        f.status(&head, name, "success");
    }
    assert_eq!(ci(), "pending");
    env.lazy(&["ci", "t", "--send"])
        .refused("No CI job of task t has failed");
    f.status(&head, "test", "success");
    assert_eq!(ci(), "passed");
    assert_eq!(f.shown("t")["jobs"].as_array().unwrap().len(), 6);

    f.status(&head, "test", "failure");
    assert_eq!(ci(), "failed");
    assert!(env.lazy(&["list"]).stdout.contains("CI failed"));
    assert_eq!(
        env.json(&["list"])["tasks"][0]["pull_request"]["ci"],
        "failed"
    );
    assert!(
        env.lazy(&["ci", "t"])
            .stdout
            .contains("failed   test  https://ci.example/test")
    );
    env.lazy(&["ci", "t", "--send"]).success();
    env.lazy(&["wait", "t"]);
    let prompt = agent.prompt("t", 1, "work");
    assert!(
        prompt.contains("Job `test`: https://ci.example/test"),
        "{prompt}"
    );
    assert_eq!(
        prompt.contains("error: test broke with [token]"),
        f.kind != Kind::Gitea,
        "{prompt}"
    );
    assert!(!prompt.contains("first line") && prompt.len() < 20_000);
}

on_each_forge!(a_comment_reaches_the_agent_only_once_a_person_keeps_it);
fn a_comment_reaches_the_agent_only_once_a_person_keeps_it(f: &Forged) {
    let env = &f.env;
    let (worktree, _) = published(f);
    let comments = || {
        env.lazy(&["pull"]).success();
        env.json(&["comments", "t"])["comments"]
            .as_array()
            .unwrap()
            .clone()
    };
    let with =
        |comments: &[Value], body: &str| comments.iter().find(|it| it["body"] == body).cloned();
    let agent_sees = || env.agent(&worktree).ok("lazy_show", json!({})).to_string();
    assert_eq!(comments().len(), 0);

    let ids = ["Remark 1", "Remark 2", "Remark 3"].map(|text| f.comment(1, text));
    for text in ["Remark 4", "Remark 5", "Remark 6"] {
        f.comment_on_line(1, "a.txt", 2, text);
    }
    let all = comments();
    assert_eq!((all.len(), comments().len()), (6, 6));
    assert!(all.iter().all(|it| it["status"] == "suggested"), "{all:?}");
    let on_line = with(&all, "Remark 6").unwrap().to_string();
    assert!(
        on_line.contains("a.txt") && on_line.contains("@stranger"),
        "{on_line}"
    );
    assert!(!agent_sees().contains("Remark"));

    let first = with(&all, "Remark 1").unwrap();
    env.lazy(&["comments", "t", "--keep", first["id"].as_str().unwrap()])
        .success();
    f.edit_comment(ids[0], Some("Remark 1, edited"));
    f.edit_comment(ids[1], Some("Remark 2, edited"));
    f.edit_comment(ids[2], None);
    let all = comments();
    let found = [
        "Remark 1",
        "Remark 1, edited",
        "Remark 2",
        "Remark 2, edited",
        "Remark 3",
    ];
    assert_eq!(
        found.map(|body| with(&all, body).is_some()),
        [true, true, false, true, false]
    );
    let seen = agent_sees();
    assert!(
        seen.contains("Remark 1") && seen.matches("Remark").count() == 1,
        "{seen}"
    );
}

on_each_forge!(new_commits_and_the_state_arrive_and_no_local_commit_is_lost);
fn new_commits_and_the_state_arrive_and_no_local_commit_is_lost(f: &Forged) {
    let env = &f.env;
    let (worktree, _) = published(f);
    let pull_at = |head: &str| {
        wait_until("the forge has noticed the push", || f.pull(1).head == head);
        let output = env.lazy(&["pull"]);
        format!("{}{}", output.stdout, output.stderr)
    };
    let theirs = f.push_from_elsewhere("lazy/t", &[("c.txt", "c\n")]);
    let said = pull_at(&theirs);
    assert!(
        said.contains(&format!("#1 of t is open, now at {}", &theirs[..12])),
        "{said}"
    );
    assert_eq!(read(&worktree, "c.txt"), "c\n");

    let ours = env.commit(&worktree, &[("d.txt", "d\n")]);
    let theirs = f.push_from_elsewhere("lazy/t", &[("e.txt", "e\n")]);
    let said = pull_at(&theirs);
    assert!(
        said.contains(&format!("git merge {}", &theirs[..12])),
        "{said}"
    );
    assert_eq!(env.git(&["rev-parse", "lazy/t"]), ours);
    env.git_in(&worktree, &["merge", "-q", "--no-edit", &theirs]);
    env.lazy(&["publish", "t"]).success();

    f.close(1);
    env.lazy(&["pull"]).success();
    assert_eq!(f.shown("t")["state"], "closed");
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
}
