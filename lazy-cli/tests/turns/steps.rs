//! The steps of a turn, and its endings.

use insta::assert_snapshot;
use serde_json::json;

use super::{assert_holds, cause, worktree};
use crate::common::agent::DILIGENT;
use crate::common::{LAZY, TestEnv, codes, normalize, read, write};

const GUARDS: &str = "
[permissions]
protected = ['b.txt']
[[automation.maintain]]
title = 'changelog'
pattern = 'CHANGELOG.md'
instructions = 'One line per change.'
";

#[test]
fn a_task_goes_from_its_start_to_its_accept() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    assert_snapshot!(env.first_turn("t"), @r"
    Started turn 1 of task t (custom), in $DATA/worktrees/t
    Task t is parked. Turn 1 is done ([time]).
    ------- stderr -------
    `lazy show t` shows the result.
    ");
    assert_eq!(env.turns("t"), ["done: work present"]);
    assert_eq!(env.json(&["regions", "t"])["source"], "walkthrough");
    env.lazy(&["accept", "t"]).success();
    assert_eq!(read(&env.repo, "a.txt"), "a\nturn 1\n");
    assert_snapshot!(env.lazy(&["log", "t", "--follow"]), @r"
    == Turn 1, step work (custom)
    Added a line.
    == Turn 1, step present (custom)
    == Turn 1 ended: done
    ");
    env.lazy(&["start", "t"]).refused("is accepted");
}

#[test]
fn the_agent_is_asked_about_protected_files_and_maintained_groups() {
    let env = TestEnv::new();
    let script = r#"case $LAZY_STEP in
        work) echo more >>b.txt; call lazy_final ;;
        protected) call lazy_justify_protected '{"file":"b.txt","reason":"It must."}' ;;
        maintain) call lazy_justify_maintain '{"group":"changelog","reason":"Internal."}' ;;
        present) present ;;
    esac"#;
    let agent = env.script_agent(script, GUARDS);
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["done: work protected maintain present"]);
    let shown = env.json(&["show", "t"]);
    assert_eq!(shown["protected"][0]["reason"], "It must.");
    assert_eq!(shown["maintained"][0]["reason"], "Internal.");
    assert_eq!(
        codes(&shown["blockers"]).len(),
        1,
        "a reason approves nothing"
    );

    let prompt = |step| normalize(&agent.prompt("t", 1, step), "/nowhere");
    assert_holds(&prompt("work"), "  - `b.txt`\n");
    assert_holds(
        &prompt("protected"),
        "  - b.txt\n\nFor each, either restore it to its content at commit [id]",
    );
    assert_holds(&prompt("present"), "  - b.txt (+1 -0)\n");
    assert_holds(
        &prompt("present"),
        "one `lazy_report` call with both `sections` and `presentation.groups`",
    );
    for step in ["work", "maintain"] {
        assert_holds(
            &prompt(step),
            "  - changelog (`CHANGELOG.md`): One line per change.\n",
        );
    }
    for step in ["work", "protected", "maintain", "present"] {
        assert_holds(&prompt(step), "Goal of t");
    }

    // A reason is valid only for the content that it was given for.
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_eq!(env.turns("t")[1], "done: work protected present");
}

#[test]
fn a_protected_file_that_is_put_back_is_no_longer_pending() {
    let env = TestEnv::new();
    let script = "case $LAZY_STEP in
        work) echo more | tee -a a.txt >>b.txt; call lazy_list ;;
        protected) echo b >b.txt ;;
    esac";
    env.script_agent(script, GUARDS);
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["stopped: work protected present"]);
    let shown = env.json(&["show", "t"]);
    assert_eq!(
        (&shown["protected"], &shown["reverted"]),
        (&json!([]), &json!(["b.txt"]))
    );
}

#[test]
fn a_protected_file_that_the_agent_leaves_unexplained_is_never_put_back_for_it() {
    let env = TestEnv::new();
    env.script_agent("echo new >b.txt; call lazy_list", GUARDS);
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["stopped: work protected present"]);
    env.lazy(&["accept", "t"]).refused("no person has approved");
    env.lazy(&["reject", "t"]).success();
    env.lazy(&["reopen", "t"]).success();
    assert_eq!(env.git(&["show", "lazy/t:b.txt"]), "new");
    assert_eq!(env.json(&["show", "t"])["reverted"], json!([]));
}

#[test]
fn three_turns_on_one_tree_ask_for_one_walkthrough() {
    let env = TestEnv::new();
    let script = r#"case $LAZY_STEP$TURN in
        work1) echo new >a.txt; call lazy_raise '{"blocking":true,"title":"Which?"}' ;;
        work2) call lazy_list; echo 'Not yet.' ;;
        work3) call lazy_final ;;
        present*) present ;;
    esac"#;
    let agent = env.script_agent(script, "");
    assert_holds(
        &env.first_turn("t").success().stdout,
        "Turn 1 needs a decision",
    );
    env.lazy(&["raised", "respond", "t", "r1", "The first."])
        .success();
    env.lazy(&["unblock", "t", "--wait"]).success();
    assert_holds(
        &agent.prompt("t", 2, "work"),
        "## Your item r1: Which?\n\nAnswered by Test User:\n\nThe first.",
    );
    assert_eq!(env.json(&["show", "t"])["final_message"], "Not yet.");
    env.lazy(&["start", "t", "--wait"]).success();
    assert_eq!(
        env.turns("t"),
        [
            "needs_decision: work present",
            "stopped: work",
            "done: work"
        ]
    );
}

#[test]
fn a_done_turn_without_a_walkthrough_fails_and_parks() {
    let env = TestEnv::new();
    env.script_agent("echo new >a.txt; call lazy_final", "");
    env.first_turn("t").refused("filed no walkthrough");
    assert_eq!(env.turns("t"), ["failed: work present"]);
    assert_eq!(env.json(&["show", "t"])["status"], "parked");
    assert_eq!(env.git(&["show", "lazy/t:a.txt"]), "new");
}

#[test]
fn an_agent_without_mcp_has_its_work_committed_and_its_message_shown() {
    let env = TestEnv::new();
    env.script_agent(
        "echo new >b.txt; printf 'All \\033[31mred.'; echo noise >&2",
        GUARDS,
    );
    env.first_turn("t").success();
    assert_eq!(env.turns("t"), ["stopped: work"]);
    let shown = env.json(&["show", "t"]);
    assert_eq!(
        (&shown["report"], &shown["final_message"]),
        (&json!(null), &json!("All red."))
    );
    assert_eq!(env.git(&["show", "lazy/t:b.txt"]), "new");
}

#[test]
fn each_failure_names_its_cause_and_keeps_the_work() {
    let env = TestEnv::new();
    env.script_agent("echo new >a.txt; echo 'Out of credit' >&2; exit 3", "");
    env.first_turn("exit")
        .refused("`lazy unblock exit` resumes the task");
    assert_eq!(
        cause(&env, "exit"),
        "The agent (custom) failed (exit 3).\nOut of credit"
    );
    assert_eq!(env.git(&["show", "lazy/exit:a.txt"]), "new");

    env.script_agent("hold for-ever", "timeout = 1");
    env.first_turn("slow")
        .refused("The work step timed out after 1s.");

    env.config("[agent]\nname = 'custom'\ncommand = ['no-such-agent']");
    env.first_turn("missing")
        .refused("could not be started: no-such-agent");
    for code in ["exit", "slow", "missing"] {
        assert_eq!(env.turns(code), ["failed: work"]);
    }
}

#[test]
fn an_agent_that_needs_mcp_and_never_reaches_it_fails() {
    let env = TestEnv::new();
    let (bin, result) = (
        env.root.join("bin"),
        json!({ "type": "result", "is_error": false }),
    );
    // Written by a shell: a file that this process has had open for writing may be busy when it is run.
    let install =
        r##"mkdir bin; printf "#!/bin/sh\necho '%s'\n" "$1" >bin/claude; chmod +x bin/claude"##;
    let mut shell = env.command("sh", &env.root);
    env.run(shell.args(["-c", install, "sh", &result.to_string()]))
        .success();
    env.create("t");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let mut start = env.command(LAZY, &env.repo);
    env.run(start.env("PATH", path).args(["start", "t", "--wait"]))
        .refused("The agent (claude) never connected to lazy's MCP server in the work step.");
}

#[test]
fn post_turn_is_shown_and_neither_blocks_nor_adds_files() {
    let env = TestEnv::new();
    let check =
        "[checks]\npost_turn = 'echo junk >out.log; grep -c turn a.txt; echo 2 errors; exit 1'";
    let agent = env.script_agent(DILIGENT, check);
    env.first_turn("t").success();
    assert_holds(&agent.prompt("t", 1, "present"), "1\n2 errors");
    let shown = env.json(&["show", "t"]);
    let run = &shown["turns"][0]["post_turn"];
    assert_eq!(
        (&run["passed"], &run["last_lines"]),
        (&json!(false), &json!(["1", "2 errors"]))
    );
    assert_eq!(codes(&shown["findings"]), ["post-turn"]);
    env.lazy(&["accept", "t"]).success();
    assert_eq!(env.git(&["ls-files"]), "a.txt\nb.txt");
}

#[test]
fn a_copied_file_is_never_committed() {
    let env = TestEnv::new();
    write(&env.repo, ".env", "KEY=1\n");
    let script = format!("echo MORE=2 >>.env; git add .env; {DILIGENT}");
    env.script_agent(&script, "[worktrees]\ncopy = ['.env']");
    env.first_turn("t").success();
    assert_holds(&read(&worktree(&env, "t"), ".env"), "KEY=1\nMORE=2\n");
    assert_eq!(env.git(&["log", "--format=%s", "lazy/t", "--", ".env"]), "");
}

#[test]
fn commands_that_decide_refuse_inside_a_step() {
    let env = TestEnv::new();
    env.task("other", &[("b.txt", "new\n")]);
    let script = r#"for words in 'accept other' 'approve other b.txt' 'reject other' 'close other' \
        'reopen other' 'read other' 'regions other --sign-off' 'member list' \
        'raised dismiss other r1' 'mcp --lead' 'mcp --task other'; do
        "$LAZY" $words 2>&1 | grep -q 'LAZY_STEP is set' || echo "allowed: $words"
    done; echo "$LAZY_TASK $LAZY_STEP""#;
    env.script_agent(script, GUARDS);
    env.first_turn("t").success();
    assert_eq!(env.json(&["show", "t"])["final_message"], "t work");
}

#[test]
fn a_turn_does_not_start_on_a_persons_uncommitted_work() {
    let env = TestEnv::new();
    env.script_agent(DILIGENT, "");
    let theirs = env.root.join("theirs");
    env.git(&["worktree", "add", "-qb", "mine", theirs.to_str().unwrap()]);
    env.lazy(&["link", "mine", "--code", "t"]).success();
    write(&theirs, "notes.txt", "private\n");
    env.lazy(&["unblock", "t", "--message", "Go."])
        .refused("  - notes.txt");
    let shown = env.json(&["show", "t"]);
    assert_eq!(
        (&shown["turns"], &shown["comments"]),
        (&json!([]), &json!([]))
    );

    std::fs::remove_file(theirs.join("notes.txt")).unwrap();
    env.lazy(&["start", "t", "--wait"]).success();
    assert_eq!(read(&theirs, "a.txt"), "a\nturn 1\n");
}

#[test]
fn nothing_starts_without_valid_settings_or_a_lazy_program() {
    let env = TestEnv::new();
    env.create("t");
    env.script_agent(DILIGENT, "[automation]\naccept_chek = 'true'");
    env.lazy(&["start", "t"]).refused("accept_check");

    env.script_agent(DILIGENT, "");
    let (owner, code) = (lazy_core::Actor::Owner, "t".parse().unwrap());
    let embedded = lazy_cli::open(&env.repo).unwrap();
    let error = embedded
        .agents()
        .start(&owner, &code, &Default::default())
        .unwrap_err();
    assert_eq!(error.code(), "no-lazy-program");
    assert_eq!(env.json(&["show", "t"])["status"], "backlog");
}
