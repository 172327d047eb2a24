//! `lazy link --pr`

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::{Forged, Kind};
use crate::common::accepting::changed;
use crate::common::{LAZY, read, write};

on_each_forge!(a_forks_code_runs_only_when_a_person_asks);
fn a_forks_code_runs_only_when_a_person_asks(f: &Forged) {
    let env = &f.env;
    f.config("[worktrees]\nsetup = 'sh run.sh setup'\n[automation]\naccept_check = 'sh run.sh check'\n[evidence]\nrun = false\n[agent]\nname = 'custom'\ncommand = ['sh', 'run.sh', 'agent']\n");
    write(
        &env.repo,
        ".git/hooks/post-checkout",
        "#!/bin/sh\nsh run.sh hook\n",
    );
    let hook = env.repo.join(".git/hooks/post-checkout");
    std::fs::set_permissions(hook, std::fs::Permissions::from_mode(0o755)).unwrap();
    write(&env.root, "ran", "");
    let ran = || read(&env.root, "ran");
    let script = |name: &str| format!("echo {name} $1 >>'{}/ran'\n", env.root.display());
    // The fork is built on a commit that the local target lacks.
    f.push_from_elsewhere("main", &[("b.txt", "newer\n")]);
    let number = f
        .open_from_fork(&[("run.sh", &script("first"))])
        .to_string();

    let task = env.json(&["link", "--pr", &number]);
    assert_eq!(
        [&task["code"], &task["goal"], &task["target"]],
        ["pr-1", "By hand", "main"],
        "{task}"
    );
    assert_eq!(changed(env, "pr-1"), "run.sh");
    let shown = env.lazy(&["show", "pr-1"]).success().stdout;
    assert!(
        shown.contains("have not been run here") && shown.contains("Please merge."),
        "{shown}"
    );
    let worktree = env.lazy(&["path", "pr-1"]).success().stdout;
    let worktree = Path::new(worktree.trim_end());
    env.task_with("below", &["--parent", "pr-1"], &[]);
    for task in ["pr-1", "below"] {
        let refusal = env.lead().refused("lazy_start", json!({ "task_id": task }));
        assert!(refusal.contains("A person must ask"), "{refusal}");
    }
    let mut in_step = env.command(LAZY, &env.repo);
    in_step.args(["check", "pr-1"]).env("LAZY_STEP", "work");
    env.run(&mut in_step).refused("A person must ask");
    let url = f.shown("pr-1")["url"].take();
    env.lazy(&["link", "--pr", url.as_str().unwrap()])
        .refused("already belongs to task pr-1");
    env.lazy(&["publish", "pr-1"]).refused("comes from a fork");
    assert_eq!(ran(), "");

    env.lazy(&["check", "pr-1"]).success();
    assert!(ran().ends_with("first setup\nfirst check\n"), "{}", ran());

    // The stranger replaces the commit, and the request does not cover the new one.
    let elsewhere = env.root.join("elsewhere");
    write(&elsewhere, "run.sh", script("second"));
    env.git_in(&elsewhere, &["commit", "-qa", "--amend", "--no-edit"]);
    f.push_to_fork();
    crate::common::wait_until("the new commit is pulled", || {
        env.lazy(&["pull"]).success();
        read(worktree, "run.sh") == script("second")
    });
    env.run(&mut in_step).refused("A person must ask");
    env.lazy(&["ask", "pr-1", "What does it do?"])
        .refused("lazy trust pr-1");
    assert!(!ran().contains("second"), "{}", ran());
    env.lazy(&["trust", "pr-1"]).success();
    env.run(&mut in_step).success();
    assert!(ran().ends_with("second check\n"), "{}", ran());
}

#[test]
fn what_is_not_an_open_pull_request_here_makes_no_task() {
    let f = Forged::new(Kind::Gitlab).unwrap();
    let link = |pull| f.env.lazy(&["link", "--pr", pull]);
    link("7").refused("has no such pull request");
    link("https://other.example/owner/repo/-/merge_requests/1").refused("neither a number nor");
    f.close(f.open_from_fork(&[("c.txt", "c\n")]));
    link("!1").refused("#1 is closed");
    assert_eq!(f.env.json(&["list"])["tasks"], json!([]));
    assert_eq!(f.env.git(&["branch", "--list", "lazy/*"]), "");
}
