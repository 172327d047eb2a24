//! Who is served, and what each role may call.

use serde_json::json;

use crate::common::{TestEnv, read, write};

#[test]
fn an_agent_commits_and_reports_and_a_trusted_lead_accepts() {
    let env = TestEnv::new();
    let tree = env.task("t", &[]);
    let agent = env.agent(&tree);
    write(&tree, "a.txt", "changed\n");
    agent.ok("lazy_commit", json!({ "message": "Change a" }));
    let sections = json!([{ "kind": "behavior_change", "body": "It is changed." }]);
    agent.ok("lazy_report", json!({ "sections": sections }));
    agent.ok("lazy_final", json!({}));

    let lead = env.mcp(&env.repo, &["--lead", "--accept-any"]);
    let shown = lead.ok("lazy_show", json!({ "task_id": "t" }));
    assert_eq!(shown["report"]["sections"], sections);
    assert_eq!(shown["turns"][0]["ending"], "done");
    let accepted = lead.ok(
        "lazy_accept",
        json!({ "task_id": "t", "head": shown["head"] }),
    );
    assert_eq!(accepted["commit"], env.git(&["rev-parse", "main"]));
    assert_eq!(read(&env.repo, "a.txt"), "changed\n");
}
