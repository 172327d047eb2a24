//! Arguments as models really send them.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::{TestEnv, write};

#[test]
fn unambiguous_mistakes_in_arguments_are_corrected() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "1\n2\n"), ("b.txt", "3\n")]);
    let agent = env.agent(&tree);
    let raise = json!({ "blocking": " False", "title": 404, "content": null, "options": "Only one", "proposed_code": "" });
    agent.ok("lazy_raise", raise);
    let raised = &agent.ok("lazy_show", json!({ "task_id": " T ", "offset": "0" }))["raised"][0];
    assert_eq!(
        [&raised["blocking"], &raised["title"], &raised["options"]],
        [&json!(false), &json!("404"), &json!(["Only one"])]
    );

    let filed = |report| {
        agent.ok("lazy_report", report);
        (
            agent.ok("lazy_show", json!({}))["report"].take(),
            env.lazy(&["show", "t"]).stdout,
        )
    };
    let clean = filed(json!({
        "sections": [{ "kind": "behavior_change", "body": "[a link](x)" }],
        "raised_item_ids": ["r1"],
        "presentation": { "groups": [{ "id": "7", "title": "All", "tier": "core", "items": [
            { "kind": "snippet", "file": "a.txt", "start": 1, "end": 2, "side": "new" },
            { "kind": "file", "file": "a.txt" },
            { "kind": "file", "file": "b.txt" },
            { "kind": "prose", "body": "Words." },
        ] }] },
    }));
    let items = json!([
        { "kind": " Snippet", "file": "./a.txt", "start": "1", "end": 2.0, "side": "NEW", "note": null },
        { "kind": "file", "file": tree.join("a.txt"), "start": null },
        r#"{ "file": ".\\b.txt" }"#,
        { "body": "Words." },
    ]);
    let group = json!({ "id": 7, "title": "All", "tier": "Core ", "summary": "", "items": items.to_string() });
    let untidy = filed(json!({
        "sections": { "kind": "Behaviour Change", "body": "[a link](x)" },
        "raised_item_ids": 1,
        "presentation": json!({ "groups": group, "screenshots": null }).to_string(),
        "wait_for_previous": true,
    }));
    assert_eq!(untidy, clean);
}

#[test]
fn a_byte_order_mark_and_crlf_leave_every_text_but_a_files() {
    let stored = |saved: fn(&str) -> String| {
        let env = TestEnv::new();
        let agent = env.agent(&env.task("t", &[("a.txt", "1\n")]));
        let text = saved("# Title\n\nOne\ntwo");
        agent.ok("lazy_raise", json!({
            "blocking": false, "title": saved("Which?"), "content": text, "explanation": text,
            "options": saved(&json!([saved("One\n"), " Two ", ""]).to_string()), "proposed_prompt": text,
        }));
        let items = json!([{ "kind": "file", "file": saved("a.txt"), "note": text }, { "kind": "prose", "body": text }]);
        agent.ok("lazy_report", json!({
            "sections": [{ "kind": "behavior_change", "body": text }],
            "presentation": { "groups": [{ "title": saved("All\n"), "summary": text, "tier": "core", "items": items }] },
        }));
        agent.ok(
            "lazy_artifact_add",
            json!({ "name": "file", "content": text }),
        );
        assert_eq!(env.lazy(&["artifact", "get", "t", "file"]).stdout, text);
        let shown = env.json(&["show", "t"]);
        assert_eq!(shown["raised"][0]["options"], json!(["One", "Two"]));
        let markdown = env.lazy(&["show", "t", "--markdown"]).stdout;
        json!([
            shown["raised"],
            shown["report"],
            env.json(&["regions", "t"]),
            markdown
        ])
    };
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(stored(on_windows), stored(str::to_owned));
}

#[test]
fn every_tool_takes_a_path_however_it_is_written() {
    let env = TestEnv::new();
    env.commit(&env.repo, &[("src/a.rs", "old\n")]);
    env.config("[permissions]\nprotected = ['src']");
    let tree = env.task("t", &[]);
    let (agent, root) = (env.agent(&tree), tree.to_str().unwrap());
    let absolute = format!("{root}/src/a.rs");
    let commits = |written: &str| {
        write(&tree, "src/a.rs", written);
        let call = json!({ "message": "Edit", "files": [written] });
        assert!(agent.ok("lazy_commit", call)["commit"].is_string());
    };
    [r"src\", "./src/", root].into_iter().for_each(commits);
    for written in [r".\src\a.rs", " src/a.rs\r\n", "`src/a.rs`", &absolute] {
        commits(written);
        let reason = json!({ "file": written, "reason": "So." });
        assert_eq!(
            agent.ok("lazy_justify_protected", reason)["file"],
            "src/a.rs"
        );
        let group = json!({ "title": "All", "tier": "core", "items": [{ "kind": "file", "file": written }] });
        let report = json!({ "sections": [{ "kind": "commentary", "body": "So." }], "presentation": { "groups": [group] } });
        assert_eq!(agent.ok("lazy_report", report)["notes"], json!([]));
    }
    for written in [r".\src\a.rs", " src/a.rs\r\n", &absolute] {
        let added = agent.ok("lazy_artifact_add", json!({ "path": written }));
        assert_eq!(added["name"], "src/a.rs");
    }
}

#[test]
fn a_list_in_the_wrong_quotes_is_not_taken_for_one_item() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[]));
    for (options, cause) in [
        ("[“A”, “B”]", "curly quotes"),
        ("['A', 'B']", "broken JSON"),
    ] {
        let item = json!({ "blocking": true, "title": "Which?", "options": options });
        let refusal = agent.refused("lazy_raise", item);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_path_that_only_looks_like_json_is_a_path() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    for (file, sent) in [("[slug].tsx", "[slug].tsx"), ("new.txt", r#"["new.txt"]"#)] {
        write(&tree, file, "x\n");
        agent.ok("lazy_commit", json!({ "message": "Add it", "files": sent }));
        assert_eq!(
            env.git_in(&tree, &["show", "--format=", "--name-only"]),
            file
        );
    }
}

#[test]
fn every_other_problem_is_listed_with_its_place_and_its_fix() {
    let env = TestEnv::new();
    let agent = env.agent(&env.task("t", &[]));
    let report = json!({
        "sections": [{ "kind": "open questions", "body": ["x"] }, { "kind": "commentary", "text": "x" }, "prose"],
        "raisedItemIds": [],
        "presentation": {
            "groups": [{ "title": null, "tier": "main", "items": [
                { "kind": "snippet", "file": "a.txt", "start": 0, "end": "ten", "side": "left" },
                { "kind": "directory", "file": "src/" },
                { "file": "a.txt", "start": 1 },
                { "kind": "prose", "body": "x", "note": "y" },
            ] }],
            "screenshots": "[{“artifact”: “a.png”}]",
        },
    });
    assert_snapshot!(agent.refused("lazy_report", report), @r#"
    The arguments were refused:
      - sections[0].kind: `open questions` is not a section kind. Use one of: behavior_change, capabilities_lost, how_to_verify, implementation, what_was_done, commentary. Questions and decisions belong in lazy_raise; pass its ids in raised_item_ids.
      - sections[0].body: it is a list. Send a string.
      - sections[1].body: it is missing. Send a string.
      - sections[1].text: there is no such argument. Use one of: kind, body.
      - sections[2]: it is "prose". Send an object {kind, body}.
      - presentation.groups[0].title: it is missing. Send a string.
      - presentation.groups[0].tier: it is "main". Use one of: core, tests, docs, generated, other.
      - presentation.groups[0].items[0].start: it is 0. Send a whole number from 1 to 4294967295.
      - presentation.groups[0].items[0].end: it is "ten". Send a whole number from 1 to 4294967295.
      - presentation.groups[0].items[0].side: it is "left". Use one of: new, old.
      - presentation.groups[0].items[1].kind: it is "directory". Use one of: file, snippet, prose.
      - presentation.groups[0].items[2].kind: it is missing. Use one of: file, snippet, prose.
      - presentation.groups[0].items[3].note: there is no such argument. Use one of: kind, body.
      - presentation.screenshots: it is a string of broken JSON (key must be a string at line 1 column 3; it has curly quotes). Send a list, each item an object {artifact, caption?}, not a string.
      - raisedItemIds: there is no such argument. The nearest is `raised_item_ids`, of: sections, presentation, raised_item_ids.

    Nothing was done. Fix all of these, and call again.
    "#);
    assert_snapshot!(agent.refused("lazy_raise", json!({ "blocking": "maybe", "titel": "x" })), @r#"
    The arguments were refused:
      - blocking: it is "maybe". Send true or false.
      - titel: there is no such argument. The nearest is `title`, of: blocking, title, content, explanation, options, proposed_code, proposed_prompt.

    Nothing was done. Fix all of these, and call again.
    "#);
    assert_snapshot!(agent.refused("lazy_sync", json!({ "resolve": true })), @"
    The arguments were refused:
      - resolve: there is no such argument. This tool takes none.

    Nothing was done. Fix all of these, and call again.
    ");
    assert_snapshot!(agent.refused("lazy_diff", json!({ "offset": -1 })), @"
    The arguments were refused:
      - offset: it is -1. Send a whole number from 0 to 4294967295.

    Nothing was done. Fix all of these, and call again.
    ");
    assert_snapshot!(agent.refused("lazy_show", json!({ "task_id": "../t" })), @"`../t` is not a task code. A code is up to 64 lower-case letters, digits, `-`, `_` and `.`, with a letter or a digit at each end, such as `t`.");
    assert_eq!(agent.ok("lazy_show", json!({}))["turns"], json!([]));
}

#[test]
fn thousands_of_problems_fit_in_a_refusal() {
    let env = TestEnv::new();
    let refusal = env
        .agent(&env.repo)
        .refused("lazy_report", json!({ "sections": vec![1; 20_000] }));
    assert!(refusal.contains(" more\n\nNothing was done."), "{refusal}");
}
