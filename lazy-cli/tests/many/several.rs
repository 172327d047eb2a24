//! Commands that take several tasks, or `--all`.

use insta::assert_snapshot;

use super::listed;
use crate::common::accepting::{files, set_check};
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, codes};

#[test]
fn start_all_runs_the_backlog_and_leaves_a_parked_task_alone() {
    let env = TestEnv::new();
    env.script_agent(&format!("[ $LAZY_TASK = bad ] && exit 1\n{DILIGENT}"), "");
    env.task("parked", &[("c.txt", "c\n")]);
    env.create("bad");
    env.create("good");
    assert_eq!(env.lazy(&["start", "--all", "--wait"]).code, Some(1));
    assert_eq!(env.turns("good"), ["done: work present"]);
    assert_eq!(env.turns("bad"), ["failed: work"]);
    assert_eq!(env.turns("parked"), [""; 0]);
    assert_eq!(
        env.lazy(&["start", "--all"]).success().stderr,
        "No task is in the backlog.\n"
    );
}

#[test]
fn sync_all_goes_on_past_a_conflict_and_takes_a_parent_before_its_subtask() {
    let env = TestEnv::new();
    env.task("part", &[("d.txt", "d\n")]);
    env.task("clash", &[("a.txt", "task\n")]);
    env.task("whole", &[("c.txt", "c\n")]);
    env.lazy(&["retarget", "part", "whole"]).success();
    env.create("later");
    env.commit(&env.repo, &[("a.txt", "main\n"), ("e.txt", "e\n")]);
    env.lazy(&["sync", "--all"])
        .refused("2 of 3 synced. Not synced: clash.");
    assert_eq!(files(&env, "lazy/part"), "a.txt b.txt c.txt d.txt e.txt");
}

#[test]
fn check_reports_each_task_and_one_task_keeps_its_json() {
    let env = TestEnv::new();
    set_check(&env, "test ! -e bad", "");
    env.task("bad", &[("bad", "")]);
    env.task("good", &[("good", "")]);
    env.create("later");
    let checked = env.lazy(&["check", "bad", "later", "good", "--json"]);
    let checked = checked.refused("1 of 3 passed.").json();
    let results = checked["results"].as_array().unwrap().iter();
    let results = Vec::from_iter(results.map(|it| format!("{} {}", it["task"], it["passed"])));
    assert_eq!(results, [r#""bad" false"#, r#""good" true"#]);
    assert_eq!(checked["errors"][0]["task"], "later");
    assert_eq!(env.json(&["check", "good"])["passed"], true);
    env.lazy(&["check", "--all"])
        .refused("1 of 2 passed. Not passed: bad.");
}

#[test]
fn close_and_reopen_take_a_family_in_any_order_and_a_typo_ends_nothing() {
    let env = TestEnv::new();
    env.task("whole", &[]);
    env.task_with("part", &["--parent", "whole"], &[]);
    env.create("other");
    env.lazy(&["reject", "other", "hole"])
        .refused("There is no task hole");
    for verb in ["close", "reject"] {
        assert_eq!(env.lazy(&[verb, "--all"]).code, Some(2));
    }
    assert_eq!(listed(&env, &[]), "whole part other");
    assert_snapshot!(env.lazy(&["close", "whole", "part", "whole"]), @"
    Closed task part. `lazy reopen part` brings it back.
    Closed task whole. `lazy reopen whole` brings it back.
    ");
    assert_eq!(codes(&env.json(&["list"])["tasks"]), ["other"]);
    assert_snapshot!(env.lazy(&["reopen", "part", "whole"]), @"
    Reopened task whole.
    Reopened task part.
    ");
}
