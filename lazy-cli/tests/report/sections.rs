//! A report's sections: their order, their replacement, and what refuses them.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Task, claim, group, presenting, saying, walking};

fn of_kinds(kinds: &[&str]) -> Value {
    let section = |(n, kind)| json!({ "kind": kind, "body": format!("{n}") });
    json!({ "sections": kinds.iter().enumerate().map(section).collect::<Value>() })
}

#[test]
fn what_changed_is_read_before_how_and_the_agents_order_holds_within_each() {
    let task = Task::changing(&["a.txt"]);
    task.file(of_kinds(&[
        "commentary",
        "implementation",
        "how_to_verify",
        "capabilities_lost",
        "commentary",
        "what_was_done",
        "behavior_change",
    ]));
    let sections = task.shown()["report"]["sections"].take();
    let bodies: String = sections
        .as_array()
        .unwrap()
        .iter()
        .map(|section| section["body"].as_str().unwrap())
        .collect();
    assert_eq!(bodies, "3562014");
}

#[test]
fn only_implementation_without_behavior_declares_no_behavioral_change() {
    let task = Task::changing(&["a.txt"]);
    let shown = |kinds: &[&str]| {
        task.file(of_kinds(kinds));
        task.env.lazy(&["show", "t"]).stdout
    };
    let declared = "Agent declared no behavioral change";
    assert!(shown(&["implementation"]).contains(declared));
    assert!(!shown(&["implementation", "behavior_change"]).contains(declared));
    assert!(!shown(&["implementation", "capabilities_lost"]).contains(declared));
    let older = shown(&["what_was_done"]);
    assert!(
        older.contains("What was done")
            && !older.contains(declared)
            && !older.contains("Implementation")
    );
}

#[test]
fn a_report_is_optional_ends_nothing_and_is_replaced_within_its_turn() {
    let task = Task::changing(&["a.txt"]);
    assert_eq!(
        (&task.shown()["report"], &task.shown()["blockers"]),
        (&json!(null), &json!([]))
    );
    task.file(saying("The first."));
    task.file(saying("The second."));
    let shown = task.shown();
    assert_eq!(
        shown["report"]["sections"],
        saying("The second.")["sections"]
    );
    assert_eq!(
        (&shown["status"], &shown["turns"][0]["ending"]),
        (&json!("parked"), &json!(null))
    );
    assert_eq!(task.env.lazy(&["report", "t"]).code, Some(2));
}

#[test]
fn a_turn_with_no_report_shows_its_final_message_and_then_the_earlier_report() {
    let task = Task::changing(&["a.txt"]);
    task.file(saying("From the first turn."));
    task.next_turn();
    task.agent
        .ok("lazy_final", json!({ "note": "From the second turn." }));
    let shown = task.env.lazy(&["show", "t"]).stdout;
    let places = ["From the second turn.", "turn 1", "From the first turn."]
        .map(|words| shown.find(words).unwrap());
    assert!(places.is_sorted(), "{shown}");
}

#[test]
fn a_refusal_lists_every_fault_and_stores_nothing() {
    let task = Task::changing(&["a.txt"]);
    task.agent.ok(
        "lazy_raise",
        json!({ "blocking": false, "title": "A thought" }),
    );
    task.file(walking([group("Kept", [claim("a.txt")])]));
    let faulty = json!({
        "sections": [{ "kind": "commentary", "body": " " }],
        "raised_item_ids": ["r1", "r2"],
        "presentation": { "groups": [group("New", [claim("a.tx")])], "screenshots": [{ "artifact": "no.png" }] },
    });
    assert_snapshot!(task.refused(faulty), @"
    The report was refused:
      - sections[0].body: the commentary section is blank. Write it, or leave it out.
      - raised_item_ids[1]: `r2` is not a raised item of this task. Its raised items are: r1.
      - presentation.screenshots[0]: the artifact `no.png` is not attached to this task. Attach it with lazy_artifact_add first.
      - presentation.groups[0].items[0]: `a.tx` matches no file that this task changed. The nearest changed path is `a.txt`.

    Nothing was stored. Fix all of these, and call again.
    ");
    assert_snapshot!(task.refused(presenting(json!({}))), @"
    The report was refused:
      - presentation: it has neither groups nor screenshots. Add either, or leave it out.

    Nothing was stored. Fix all of these, and call again.
    ");
    assert_snapshot!(task.refused(of_kinds(&["questions", "summary"])), @"
    The arguments were refused:
      - sections[0].kind: `questions` is not a section kind. Use one of: behavior_change, capabilities_lost, how_to_verify, implementation, what_was_done, commentary. Questions and decisions belong in lazy_raise; pass its ids in raised_item_ids.
      - sections[1].kind: `summary` is not a section kind. Use one of: behavior_change, capabilities_lost, how_to_verify, implementation, what_was_done, commentary.

    Nothing was done. Fix all of these, and call again.
    ");
}

#[test]
fn a_report_may_hold_one_mebibyte() {
    let task = Task::changing(&["a.txt"]);
    assert_snapshot!(task.refused(saying(&"x".repeat((1 << 20) + 1))), @"
    The report was refused:
      - report: it holds 1048577 bytes of text, and the limit is 1 MiB. Shorten it, and attach long output with lazy_artifact_add.

    Nothing was stored. Fix all of these, and call again.
    ");
    task.file(saying(&"x".repeat(1 << 20)));
}

#[test]
fn a_name_links_to_its_line_and_a_link_to_no_group_is_pointed_out() {
    let task = Task::changing(&[]);
    task.env
        .commit(&task.tree, &[("net.py", "\n\ndef retry():\n    pass\n")]);
    let mut report = walking([group("Retry", [claim("net.py")])]);
    report["sections"] =
        saying("See [it](#group-retry), [that](#group-gone), `retry()` and `other`.")["sections"]
            .take();
    assert_snapshot!(task.file(report), @r#"{"turn":1,"groups":["retry"],"notes":["The link #group-gone matches no group, so it is shown as plain text. The ids are: retry."],"task":"t"}"#);
    assert_snapshot!(task.shown()["report"]["links"], @r#"[{"name":"retry()","path":"net.py","line":3,"side":"new"}]"#);
}

#[test]
fn an_ended_task_takes_no_report() {
    let task = Task::changing(&["a.txt"]);
    let agent = task.env.mcp(&task.env.repo, &["--task", "t"]);
    task.env.lazy(&["close", "t"]).success();
    assert_snapshot!(agent.refused("lazy_report", saying("Late.")), @"Task t was closed. A person can restore it with `lazy reopen t`.");
}

#[test]
fn a_class_and_a_type_link_as_a_function_does() {
    let task = Task::changing(&[]);
    let source = "type Delay = number;\n\nclass Policy {}\n";
    task.env.commit(&task.tree, &[("net.ts", source)]);
    task.file(saying("A `Policy` has a `Delay`."));
    assert_snapshot!(task.shown()["report"]["links"], @r#"[{"name":"Delay","path":"net.ts","line":1,"side":"new"},{"name":"Policy","path":"net.ts","line":3,"side":"new"}]"#);
}

#[test]
fn a_report_names_the_raised_items_that_it_speaks_of() {
    let task = Task::changing(&["a.txt"]);
    let raise = |title| {
        let item = json!({ "blocking": false, "title": title });
        task.agent.ok("lazy_raise", item)["id"].take()
    };
    let [_, second] = ["One", "Two"].map(raise);
    let mut report = saying("See the second.");
    report["raised_item_ids"] = json!([second]);
    task.file(report);
    assert_eq!(task.shown()["report"]["raised_item_ids"], json!(["r2"]));
}

#[test]
fn the_tool_tells_an_agent_what_belongs_where() {
    let tools = Task::changing(&[]).agent.listing();
    let tool = tools.into_iter().find(|tool| tool.name == "lazy_report");
    let told = tool.unwrap().description.unwrap();
    for advice in [
        "No file or function names",
        "Diagrams",
        "broken, degraded or missing",
        "one step per paragraph, each command in its own fenced block",
        "the URL of anything you started",
        "Names belong here",
        "Skip kinds that do not apply",
        "Questions go to lazy_raise",
        "Unless the change is one small file",
        "presentation.screenshots",
    ] {
        assert!(told.contains(advice), "{advice}");
    }
}
