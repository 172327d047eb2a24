//! Calls that take longer than the client waits, and servers that the client gives few variables.

use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use crate::common::{LAZY, Mcp, TestEnv, read, wait_until, write};

/// Counts its runs in `~/runs`, and ends once `~/go` is there, with that file's text as its status.
const HELD: &str =
    "echo $$ >>~/runs; until [ -s ~/go ] || [ ! -d ~ ]; do sleep 0.05; done; exit $(cat ~/go)";

fn impatient_lead(env: &TestEnv) -> Mcp {
    env.mcp(
        &env.repo,
        &["--lead", "--accept-any", "--client-timeout", "1"],
    )
}

fn result(lead: &Mcp, running: &Value) -> Result<String, String> {
    loop {
        match lead.call("lazy_result", json!({ "call_id": running["call_id"] })) {
            Ok(text) if text.contains(r#""running":true"#) => {}
            answer => return answer,
        }
    }
}

#[test]
fn a_slow_accept_goes_on_once_and_its_answer_is_fetched() {
    let env = TestEnv::new();
    env.config(&format!("[automation]\naccept_check = '{HELD}'"));
    env.task("t", &[("new.txt", "new\n")]);
    let (lead, task) = (impatient_lead(&env), json!({ "task_id": "t" }));
    let running = lead.ok("lazy_accept", task.clone());
    assert!(
        running["note"]
            .as_str()
            .unwrap()
            .contains("lazy_result with call_id 1")
    );
    assert_eq!(lead.ok("lazy_accept", task.clone())["call_id"], 1);
    assert_eq!(
        lead.ok("lazy_result", json!({ "call_id": 1 }))["running"],
        true
    );
    assert!(
        lead.refused("lazy_result", json!({ "call_id": 0 }))
            .contains("no call 0")
    );
    write(&env.home, "go", "1");
    assert!(
        result(&lead, &running)
            .unwrap_err()
            .contains("was not accepted")
    );
    assert_eq!(read(&env.home, "runs").lines().count(), 1);

    write(&env.home, "go", "");
    let running = lead.ok("lazy_accept", task);
    write(&env.home, "go", "0");
    result(&lead, &running).unwrap();
    assert_eq!(read(&env.repo, "new.txt"), "new\n");
}

#[test]
fn a_slow_setup_goes_on_and_a_wait_returns_in_time() {
    let env = TestEnv::new();
    let agent = env.script_agent("hold work", &format!("[worktrees]\nsetup = '{HELD}'"));
    env.create("t");
    let lead = impatient_lead(&env);
    let running = lead.ok("lazy_start", json!({ "task_id": "t" }));
    write(&env.home, "go", "0");
    assert!(
        result(&lead, &running)
            .unwrap()
            .contains(r#""status":"working""#)
    );
    let waited = lead.ok("lazy_wait", json!({ "task_id": "t", "timeout": 3600 }));
    assert_eq!(waited["timed_out"], true);
    agent.release("work");
    env.lazy(&["wait", "t"]).success();
}

#[test]
fn a_call_in_the_background_ends_with_its_server() {
    let env = TestEnv::new();
    env.config(&format!("[automation]\naccept_check = '{HELD}'"));
    env.task("t", &[("new.txt", "new\n")]);
    let lead = impatient_lead(&env);
    lead.ok("lazy_accept", json!({ "task_id": "t" }));
    let runs = || std::fs::read_to_string(env.home.join("runs")).unwrap_or_default();
    wait_until("the check runs", || runs().ends_with('\n'));
    let check = rustix::process::Pid::from_raw(runs().trim().parse().unwrap()).unwrap();
    drop(lead);
    wait_until("the check has ended", || {
        rustix::process::test_kill_process(check).is_err()
    });
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
}

#[test]
fn the_login_shells_variables_fill_in_for_those_that_the_client_hides() {
    let env = TestEnv::new();
    env.config("[automation]\naccept_check = 'echo \"$DB_TOKEN $COLUMNS\" >~/seen'");
    write(
        &env.home,
        ".profile",
        "echo Welcome; export DB_TOKEN='a=$b' COLUMNS=7\n",
    );
    for (task, shell, seen) in [("t", "/bin/sh", "a=$b 100\n"), ("u", "/no/shell", " 100\n")] {
        env.task(task, &[(task, "new\n")]);
        let mut server = env.command(LAZY, &env.repo);
        server
            .env("SHELL", shell)
            .args(["mcp", "--lead", "--accept-any", "--shell-env"]);
        let lead = env.connect(server, ClientLifecycleMode::Initialize);
        lead.ok("lazy_accept", json!({ "task_id": task }));
        assert_eq!(read(&env.home, "seen"), seen);
    }
}
