//! A backticked name links to its definition in the diff.

use insta::assert_snapshot;
use serde_json::json;

use crate::common::TestEnv;

#[test]
fn a_name_links_to_the_first_changed_definition_in_walkthrough_order() {
    let env = TestEnv::new();
    let rust = |n| {
        format!(
            "fn untouched() {{}}\n\nimpl Policy {{\n    fn delay() -> u32 {{\n        {n}\n    }}\n}}\n"
        )
    };
    env.commit(
        &env.repo,
        &[
            ("retry.rs", &rust(1)),
            ("old.go", "package p\n\nfunc Removed() {}\n"),
        ],
    );
    let worktree = env.task("t", &[]);
    env.git_in(&worktree, &["rm", "-q", "old.go"]);
    env.commit(
        &worktree,
        &[
            ("retry.rs", &rust(2)),
            ("a.py", "def send():\n    pass\n"),
            ("z.ts", "\nfunction send() {}\n"),
        ],
    );

    let body = "`Policy::delay`, `Policy.delay`, `send()` and `Removed`; not `untouched`, `Other::delay` or `absent`.";
    let group =
        json!({"title": "First", "tier": "core", "items": [{"kind": "file", "file": "z.ts"}]});
    let report = json!({"sections": [{"kind": "implementation", "body": body}], "presentation": {"groups": [group]}});
    env.agent(&worktree).ok("lazy_report", report);

    let shown = env.lazy(&["show", "t"]).success().stdout;
    assert_snapshot!(shown.lines().find(|line| line.contains("Policy::delay")).unwrap(), @"  `Policy::delay` (retry.rs:4), `Policy.delay` (retry.rs:4), `send()` (z.ts:2) and `Removed` (old.go:3, before the change); not `untouched`, `Other::delay` or `absent`.");
    assert_eq!(
        env.json(&["show", "t"])["report"]["links"],
        json!([
            {"name": "Policy.delay", "path": "retry.rs", "line": 4, "side": "new"},
            {"name": "Policy::delay", "path": "retry.rs", "line": 4, "side": "new"},
            {"name": "Removed", "path": "old.go", "line": 3, "side": "old"},
            {"name": "send()", "path": "z.ts", "line": 2, "side": "new"},
        ])
    );
}

#[test]
fn a_method_is_also_named_by_the_trait_that_it_implements() {
    let env = TestEnv::new();
    let rust =
        "impl Id {\n    fn new() {}\n}\nimpl convert::From<u8> for Id {\n    fn from() {}\n}\n";
    let worktree = env.task("t", &[("id.rs", rust)]);
    let body = "`From::from` and `Id::from`; not `From::new` or `Into::from`.";
    let report = json!({"sections": [{"kind": "implementation", "body": body}]});
    env.agent(&worktree).ok("lazy_report", report);
    assert_eq!(
        env.json(&["show", "t"])["report"]["links"],
        json!([
            {"name": "From::from", "path": "id.rs", "line": 5, "side": "new"},
            {"name": "Id::from", "path": "id.rs", "line": 5, "side": "new"},
        ])
    );
}
