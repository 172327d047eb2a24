//! Who is served, and what each role may call.

use insta::assert_snapshot;
use rmcp::service::ClientLifecycleMode;
use serde_json::json;

use crate::common::{LAZY, TestEnv, read, write};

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

#[test]
fn a_role_is_shown_only_its_own_tools_and_refused_the_others() {
    let env = TestEnv::new();
    let (agent, lead) = (env.agent(&env.task("t", &[])), env.lead());
    let (agents, leads) = (agent.tools(), lead.tools());
    let (shared, own): (Vec<_>, Vec<_>) = agents.into_iter().partition(|tool| leads.contains(tool));
    let only_leads = Vec::from_iter(leads.iter().filter(|tool| !shared.contains(tool)));
    assert_eq!(only_leads, ["lazy_revert"]);
    agent.refused("lazy_revert", json!({ "task_id": "t" }));
    assert_snapshot!(own.join(" "), @"lazy_report lazy_final lazy_raise lazy_reply lazy_justify_protected lazy_justify_maintain lazy_commit lazy_sync");
    for tool in "artifact_add artifact_list artifact_get list show regions diff create accept close"
        .split(' ')
    {
        assert!(leads.contains(&format!("lazy_{tool}")), "{tool}");
    }
    for tool in own {
        let expected =
            format!("{tool} is for a task's own agent, and a lead has no task. Your tools are: ");
        assert!(lead.refused(&tool, json!({})).starts_with(&expected));
    }
    assert!(
        agent
            .refused("lazy_approve", json!({}))
            .starts_with("There is no tool `lazy_approve`.")
    );
    assert_snapshot!(lead.refused("lazy_show", json!({})), @"A lead has no task of its own, so give task_id. lazy_list shows the codes.");
}

#[test]
fn an_agent_directs_only_the_subtasks_that_it_created() {
    let env = TestEnv::new();
    let tree = env.task("t", &[("a.txt", "mine\n")]);
    env.task("other", &[("b.txt", "theirs\n")]);
    env.task_with("given", &["--parent", "t"], &[("c.txt", "c\n")]);
    let agent = env.agent(&tree);
    for task in ["t", "other", "given"] {
        for tool in ["lazy_accept", "lazy_close"] {
            assert!(
                agent
                    .refused(tool, json!({ "task_id": task }))
                    .contains("a subtask that it created")
            );
        }
    }
    let attach = json!({ "task_id": "other", "name": "x", "content": "x" });
    assert_snapshot!(agent.refused("lazy_artifact_add", attach), @"The agent of t can do that only to a subtask that it created, and other is not one.");
    assert_snapshot!(agent.refused("lazy_create", json!({ "goal": "Sub", "parent": "main" })), @"
    The arguments were refused:
      - parent: there is no such argument. Use one of: goal, code, prompt.

    Nothing was done. Fix all of these, and call again.
    ");
    assert_eq!(
        agent.ok("lazy_show", json!({ "task_id": "other" }))["code"],
        "other"
    );

    let made = agent.ok("lazy_create", json!({ "goal": "Sub", "prompt": "Do it" }));
    assert_eq!(
        (&made["parent"], &made["reviewer"]),
        (&json!("t"), &json!("agent"))
    );
    let sub = env.lazy(&["path", "sub"]).success().stdout;
    env.commit(sub.trim_end().as_ref(), &[("sub.txt", "sub\n")]);
    agent.ok("lazy_accept", json!({ "task_id": "sub" }));
    assert_eq!(read(&tree, "sub.txt"), "sub\n");

    agent.ok("lazy_create", json!({ "goal": "Spare" }));
    agent.ok(
        "lazy_close",
        json!({ "task_id": "spare", "reason": "Not needed" }),
    );
    assert_eq!(env.json(&["show", "spare"])["status"], "closed");
}

#[test]
fn a_lead_accepts_only_what_an_agent_reviews_unless_it_is_trusted() {
    let env = TestEnv::new();
    env.task("persons", &[("a.txt", "1\n")]);
    env.task_with("agents", &["--reviewer", "agent"], &[("b.txt", "2\n")]);
    let (lead, trusted) = (env.lead(), env.mcp(&env.repo, &["--lead", "--accept-any"]));
    assert_snapshot!(lead.refused("lazy_accept", json!({ "task_id": "persons" })), @"
    Task persons was not accepted.

    Notice [check-skipped]: No accept check is set, so nothing shows that this task builds. Set accept_check under [automation] in lazy.toml.

    Blocker [needs-person]: The reviewer of task persons is a person.

    Leave it parked for them to accept.
    ");
    lead.ok("lazy_accept", json!({ "task_id": "agents" }));
    let made = lead.ok("lazy_create", json!({ "goal": "One", "parent": "persons" }));
    assert_eq!(
        (&made["parent"], &made["reviewer"]),
        (&json!("persons"), &json!("human"))
    );
    assert_eq!(
        trusted.ok("lazy_create", json!({ "goal": "Two" }))["reviewer"],
        "agent"
    );
    trusted.ok("lazy_accept", json!({ "task_id": "persons" }));
    assert_eq!(
        read(&env.repo, "a.txt") + &read(&env.repo, "b.txt"),
        "1\n2\n"
    );
}

#[test]
fn a_step_is_served_only_as_its_own_tasks_agent() {
    let env = TestEnv::new();
    env.task("t", &[]);
    let other = env.task("other", &[]);
    let in_step = |dir, args: &[&str]| {
        let mut command = env.command(LAZY, dir);
        command
            .arg("mcp")
            .args(args)
            .env("LAZY_STEP", "work")
            .env("LAZY_TASK", "t");
        command
    };
    for args in [
        &["--lead"][..],
        &["--lead", "--accept-any"],
        &["--task", "other"],
    ] {
        env.run(&mut in_step(&env.repo, args))
            .refused("LAZY_STEP is set");
    }
    env.run(&mut in_step(&other, &[]))
        .refused("LAZY_STEP is set");
    for args in [&[][..], &["--task", "t"]] {
        let agent = env.connect(in_step(&env.repo, args), ClientLifecycleMode::Initialize);
        assert_eq!(agent.ok("lazy_show", json!({}))["code"], "t");
    }
}

#[test]
fn a_server_has_one_role() {
    let env = TestEnv::new();
    for args in [
        &["mcp", "--accept-any"][..],
        &["mcp", "--lead", "--task", "t"],
    ] {
        assert_eq!(env.lazy(args).code, Some(2));
    }
}
