//! Protected files and their approvals, and maintained groups.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::accepting::*;
use crate::common::{TestEnv, codes, write};

fn protecting(more: &str) -> TestEnv {
    let env = TestEnv::new();
    sh(
        &env,
        &env.repo,
        r"mkdir tests; seq 20 > tests/a.txt; printf 'x\0y' > tests/blob; echo x > tests/größe.txt
        printf -- '-- a comment\nselect 1;\n' > tests/q.sql; save",
    );
    env.config(&format!("[permissions]\nprotected = ['Tests']\n{more}"));
    env
}

#[test]
fn any_change_to_a_protected_file_is_pending() {
    let env = protecting("");
    for (at, (script, path)) in [
        ("echo 21 >> tests/a.txt", "tests/a.txt"),
        ("rm tests/a.txt", "tests/a.txt"),
        ("mv tests/a.txt moved.txt", "moved.txt"),
        ("chmod +x tests/a.txt", "tests/a.txt"),
        ("ln -sf ../a.txt tests/a.txt", "tests/a.txt"),
        (r"printf 'x\0z' > tests/blob", "tests/blob"),
        ("echo y > tests/größe.txt", "tests/größe.txt"),
        ("echo 'select 1;' > tests/q.sql", "tests/q.sql"),
        ("touch lazy.toml", "lazy.toml"),
    ]
    .into_iter()
    .enumerate()
    {
        let code = format!("t{at}");
        sh(&env, &env.task(&code, &[]), &format!("{script}; save"));
        let blockers = &env.json(&["accept", &code, "--allow-broken"])["results"][0]["blockers"];
        let refusal = message(blockers, "protected-pending");
        sh(&env, &env.repo, refusal.lines().last().unwrap());
        assert_eq!(
            show(&env, &code)["protected"],
            json!([{ "path": path, "approved": true, "reason": null }])
        );
    }
}

#[test]
fn a_new_file_needs_no_approval_unless_protect_new_is_set() {
    let env = protecting("protect_new = true");
    env.task("t", &[("tests/new.txt", "new\n")]);
    blocked(&env, "t", "protected-pending");
    env.config("[permissions]\nprotected = ['tests']");
    lands(&env, &["t"]);
}

#[test]
fn an_approval_outlasts_a_sync_and_a_refusal_but_not_an_edit() {
    let env = protecting("");
    let tree = env.task("t", &[]);
    sh(&env, &tree, "echo 21 >> tests/a.txt; save");
    assert_snapshot!(env.lazy(&["accept", "t"]), @"
    ------- stderr -------
    warning: No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    Task t changes 1 protected file, which no person has approved:
      - tests/a.txt

    Read each change, then approve it:

      lazy approve t tests/a.txt
    [exit status: 1]
    ");
    assert_snapshot!(env.lazy_in(&tree.join("tests"), &["approve", "a.txt"]), @"Approved tests/a.txt.");
    env.lazy(&["approve", "t", "tests/a.txt", "--undo"])
        .success();
    blocked(&env, "t", "protected-pending");
    env.lazy(&["approve", "t", "tests/a.txt"]).success();
    sh(&env, &tree, "echo 22 >> tests/a.txt; save");
    blocked(&env, "t", "protected-pending");
    env.lazy(&["approve", "t", "tests/a.txt"]).success();
    sh(
        &env,
        &env.repo,
        "seq 0 20 > tests/a.txt; git commit -qam Grow; lazy sync t",
    );
    refuses(&env, &["t", "--head", "0000000"], "head-moved");
    lands(&env, &["t"]);
}

#[test]
fn approving_is_all_or_nothing_and_the_flag_approves_only_what_lands() {
    let env = protecting("");
    env.task(
        "t",
        &[
            ("tests/a.txt", "new\n"),
            ("tests/q.sql", "new\n"),
            ("c.txt", "c\n"),
        ],
    );
    assert_snapshot!(env.lazy(&["approve", "t", "tests/a.txt", "c.txt"]), @"
    ------- stderr -------
    error: Task t has no changed protected file `c.txt`. It has: tests/a.txt, tests/q.sql.
    [exit status: 1]
    ");
    let refused = env.lazy(&[
        "accept",
        "t",
        "--approve-file",
        "tests/a.txt",
        "--approve-file",
        "tests/q.sq",
    ]);
    refused.refused("tests/q.sq is not a protected file that task t changes");
    assert!(blocked(&env, "t", "protected-pending").contains("2 protected files"));
    lands(
        &env,
        &[
            "t",
            "--approve-file",
            "tests/a.txt",
            "--approve-file",
            "tests/q.sql",
        ],
    );
    assert_eq!(show(&env, "t")["protected"][1]["approved"], true);
}

#[test]
fn a_file_that_the_target_moved_under_a_pattern_is_protected_in_the_merge() {
    let env = TestEnv::new();
    sh(&env, &env.repo, "seq 20 > a.txt; save");
    sh(&env, &env.task("t", &[]), "echo 21 >> a.txt; save");
    sh(
        &env,
        &env.repo,
        "mkdir tests; seq 0 20 > tests/a.txt; rm a.txt; save; git switch -q --detach",
    );
    // The merge is cached, and then its objects are garbage-collected.
    assert!(codes(&show(&env, "t")["blockers"]).is_empty());
    env.git(&["gc", "-q", "--prune=now"]);
    env.config("[permissions]\nprotected = ['tests']");
    assert!(blocked(&env, "t", "protected-pending").contains("tests/a.txt"));
    lands(&env, &["t", "--approve-file", "tests/a.txt"]);
}

#[test]
fn a_reason_is_shown_for_the_content_it_was_given_for_and_approves_nothing() {
    let env = protecting("");
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    write(&tree, "tests/a.txt", "new\n");
    agent.ok(
        "lazy_justify_protected",
        json!({ "file": "tests/a.txt", "reason": "It was wrong." }),
    );
    agent.refused(
        "lazy_justify_protected",
        json!({ "file": "a.txt", "reason": "No." }),
    );
    env.commit(&tree, &[]);
    assert_eq!(show(&env, "t")["protected"][0]["reason"], "It was wrong.");
    blocked(&env, "t", "protected-pending");
    env.commit(&tree, &[("tests/a.txt", "newer\n")]);
    assert!(show(&env, "t")["protected"][0]["reason"].is_null());
}

#[test]
fn a_maintained_group_is_touched_or_has_a_reason_and_never_blocks() {
    let env = TestEnv::new();
    let group = |title, pattern| {
        format!("[[automation.maintain]]\ntitle = '{title}'\npattern = '{pattern}'\n")
    };
    env.config(
        &(group("changelog", "CHANGELOG.md") + &group("docs", "docs/**") + &group("man", "*.1")),
    );
    let agent = env.agent(&env.task("t", &[("docs/a.md", "a\n")]));
    agent.ok(
        "lazy_justify_maintain",
        json!({ "group": "Changelog", "reason": "Internal." }),
    );
    agent.refused(
        "lazy_justify_maintain",
        json!({ "group": "news", "reason": "Internal." }),
    );
    assert_eq!(
        show(&env, "t")["maintained"],
        json!([
            { "title": "changelog", "touched": false, "reason": "Internal." },
            { "title": "docs", "touched": true, "reason": null },
            { "title": "man", "touched": false, "reason": null },
        ])
    );
    lands(&env, &["t"]);
}
