//! Raised items, and how a person decides them.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::TestEnv;
use crate::common::accepting::*;

#[test]
fn a_blocking_item_holds_up_accept_until_it_is_decided_in_any_way() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    let agent = env.agent(&tree);
    agent.ok(
        "lazy_raise",
        json!({ "blocking": false, "content": "The docs are stale.\nAll of them." }),
    );
    for (id, verb) in [
        ("r2", "respond"),
        ("r3", "acknowledge"),
        ("r4", "dismiss"),
        ("r5", "promote"),
    ] {
        agent.ok(
            "lazy_raise",
            json!({ "blocking": true, "title": "Keep \x1b[2J tabs?", "options": ["yes", "no"] }),
        );
        assert!(blocked(&env, "t", "blocking-item").contains(id));
        env.lazy_in(&tree, &["raised", verb, id, "--tabs stay"])
            .success();
    }
    assert_snapshot!(env.lazy(&["raised"]), @"
    t r1 (open): The docs are stale.
        The docs are stale.
        All of them.

    t r2 (responded, blocking): Keep <U+001B>[2J tabs?
        - yes
        - no
        Test User: --tabs stay

    t r3 (acknowledged, blocking): Keep <U+001B>[2J tabs?
        - yes
        - no
        Test User: --tabs stay

    t r4 (dismissed, blocking): Keep <U+001B>[2J tabs?
        - yes
        - no
        Test User: --tabs stay

    t r5 (promoted, blocking): Keep <U+001B>[2J tabs?
        - yes
        - no
        Test User: --tabs stay
        It is now task tabs-stay.
    ");
    lands(&env, &["t"]);
}

#[test]
fn a_wrong_decision_is_refused_with_its_cause() {
    let env = TestEnv::new();
    assert_snapshot!(env.lazy(&["raised"]), @"
    ------- stderr -------
    Nothing has been raised.
    ");
    env.agent(&env.task("t", &[])).ok(
        "lazy_raise",
        json!({ "blocking": true, "title": "Keep tabs?" }),
    );
    let outputs = [
        "respond t r1",
        "dismiss t r9",
        "dismiss t",
        "dismiss t r1",
        "acknowledge t r1",
    ]
    .map(|words| {
        env.lazy(
            &["raised"]
                .into_iter()
                .chain(words.split(' '))
                .collect::<Vec<_>>(),
        )
        .to_string()
    });
    assert_snapshot!(outputs.concat(), @"
    ------- stderr -------
    error: The response is empty. Write one, and try again.
    [exit status: 1]
    ------- stderr -------
    error: Task t has no raised item `r9`. It has: r1.
    [exit status: 1]
    ------- stderr -------
    error: Give the item's id too. `lazy raised t` lists them.
    [exit status: 2]
    Dismissed r1.
    ------- stderr -------
    error: Item r1 is already dismissed. To say more to the agent, write a comment.
    [exit status: 1]
    ");
}

#[test]
fn a_follow_up_can_be_promoted_after_its_task_and_its_parent_have_landed() {
    let env = TestEnv::new();
    env.task("parent", &[]);
    let agent = env.agent(&env.task_with("sub", &["--parent", "parent"], &[("c.txt", "c\n")]));
    agent.ok("lazy_raise", json!({ "blocking": false, "title": "Update the docs", "proposed_code": "docs", "proposed_prompt": "All of them." }));
    env.lazy(&["accept", "sub", "parent"]).success();
    assert_snapshot!(env.lazy(&["raised", "promote", "sub", "r1"]), @"Promoted r1 to task docs.");
    let shown = show(&env, "docs");
    assert!(
        shown["goal"] == "Update the docs"
            && shown["prompt"] == "All of them."
            && shown["target"] == "main"
    );
    assert_eq!(
        env.json(&["raised", "sub"])["raised"][0]["promoted_to"],
        "docs"
    );
}

#[test]
fn promotions_of_one_item_at_once_make_one_task() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("c.txt", "c\n")]);
    let item = json!({ "blocking": false, "title": "Follow up" });
    env.agent(&tree).ok("lazy_raise", item);
    let promote = |_| spawn(&env, &["raised", "promote", "t", "r1"]);
    let children: Vec<_> = (0..6).map(promote).collect();
    let outputs = children.into_iter().map(|child| finish(&env, child));
    let refusals = outputs.filter(|output| output.stderr.contains("already promoted"));
    assert_eq!(refusals.count(), 5);
    assert_eq!(env.json(&["list"])["tasks"].as_array().unwrap().len(), 2);
}

#[test]
fn two_tasks_that_are_put_under_each_other_at_once_make_no_cycle() {
    let env = TestEnv::new();
    env.task("one", &[("c.txt", "c\n")]);
    env.task("two", &[("d.txt", "d\n")]);
    let children = [["one", "two"], ["two", "one"]]
        .map(|[task, parent]| spawn(&env, &["retarget", task, parent]));
    let mut statuses = children.map(|child| finish(&env, child).code);
    statuses.sort();
    assert_eq!(statuses, [Some(0), Some(1)]);
}
