//! A walkthrough's three caps, and the record of a refusal for one.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Task, claim, group, saying, snippet, walking};

fn with_groups(count: usize) -> Value {
    walking((0..count).map(|n| group(&format!("Group {n}"), [snippet("a.txt", 1, 1)])))
}

fn with_file_items(count: usize) -> Value {
    walking([group("Files", vec![claim("a.txt"); count])])
}

fn with_snippets_and_prose(count: usize) -> Value {
    let items = [
        snippet("a.txt", 1, 1),
        json!({ "kind": "prose", "body": "Words." }),
    ];
    walking([group("Mixed", items.into_iter().cycle().take(count))])
}

#[test]
fn each_cap_passes_at_its_limit_and_refuses_one_past_it() {
    let task = Task::changing(&["a.txt"]);
    let caps = [
        (with_groups as fn(usize) -> Value, 32),
        (with_file_items, 512),
        (with_snippets_and_prose, 64),
    ];
    let refusals = caps.map(|(report, limit)| {
        task.file(report(limit));
        task.agent.refused("lazy_report", report(limit + 1))
    });
    assert_snapshot!(refusals.join("\n\n"), @"
    The report was refused:
      - presentation.groups: the walkthrough has 33 groups, over the cap of 32. Merge related groups.

    Its sections were stored, and the reviewer will be told of this refusal. Any earlier walkthrough is kept. Call again with one that fits.

    The report was refused:
      - presentation.groups: the walkthrough has 513 file items, over the cap of 512. Claim many files with one item: a directory (`src/review/`) or a glob (`tests/*.rs`).

    Its sections were stored, and the reviewer will be told of this refusal. Any earlier walkthrough is kept. Call again with one that fits.

    The report was refused:
      - presentation.groups: the walkthrough has 65 snippet and prose items, over the cap of 64. Keep those that matter most, and claim the other files whole.

    Its sections were stored, and the reviewer will be told of this refusal. Any earlier walkthrough is kept. Call again with one that fits.
    ");
}

#[test]
fn the_sections_and_the_refusal_are_stored_and_the_earlier_walkthrough_is_kept() {
    let task = Task::changing(&["a.txt", "b.txt"]);
    task.file(walking([group("Kept", [claim("a.txt")])]));
    let mut report = with_file_items(600);
    report["sections"] = saying("Too much.")["sections"].take();
    task.agent.refused("lazy_report", report);
    assert_eq!(task.shown()["report"]["sections"][0]["body"], "Too much.");
    assert_snapshot!(task.map(), @r#"
    kept ["a.txt"]
    other-changes ["b.txt"] 1 of 2 files was not named by the walkthrough. A walkthrough in turn 1 was refused for having 600 file items, over the cap of 512.
    "#);
}

#[test]
fn with_no_walkthrough_the_review_still_names_the_cap() {
    let task = Task::changing(&["a.txt"]);
    task.agent.refused("lazy_report", with_groups(40));
    assert_snapshot!(task.map(), @"
    note: This task has no regions, because its walkthrough exceeded the size limits.
    note: A walkthrough in turn 1 was refused for having 40 groups, over the cap of 32.
    ");
    assert!(
        task.env
            .lazy(&["show", "t"])
            .stdout
            .contains("40 groups, over the cap of 32")
    );
}

#[test]
fn the_record_outlives_a_smaller_retry_until_a_later_turn_files_a_walkthrough() {
    let task = Task::changing(&["a.txt"]);
    task.agent.refused("lazy_report", with_file_items(513));
    task.file(with_file_items(1));
    let recorded = task.map();
    assert_snapshot!(recorded, @r#"
    files ["a.txt"]
    note: A walkthrough in turn 1 was refused for having 513 file items, over the cap of 512.
    "#);
    task.next_turn();
    task.file(saying("No walkthrough this time."));
    assert_eq!(task.map(), recorded);
    task.file(with_file_items(1));
    assert_eq!(task.map(), r#"files ["a.txt"]"#);
}

#[test]
fn faulty_sections_are_not_stored_even_with_a_cap() {
    let task = Task::changing(&["a.txt"]);
    task.file(saying("Kept."));
    let mut report = with_groups(33);
    report["sections"] = json!([]);
    assert!(
        task.refused(report)
            .ends_with("Nothing was stored. Fix all of these, and call again.")
    );
}
