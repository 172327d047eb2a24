//! A question is answered, is kept, and is not a turn.

use insta::assert_snapshot;
use lazy_core::{Actor, Ending, Progress, ReviewOptions, Watch};
use serde_json::json;

use super::{assert_holds, last_consultation, leftovers, statuses, task_with_agent};
use crate::common::{LAZY, read, write};

#[test]
fn an_answer_is_printed_and_kept_and_nothing_else_changes() {
    let script = r#"case $LAZY_STEP in
        ask) echo "It is $(sed -n 2p f)." ;;
        work) call lazy_show; call lazy_final ;;
        present) present ;;
    esac"#;
    let (env, agent) = task_with_agent(script, "");
    env.lazy(&["start", "t", "--wait"]).success();
    env.lazy(&["read", "t"]).success();
    let state = || {
        let (shown, listed) = (env.json(&["show", "t"]), env.json(&["list"]));
        let facts = ["head", "status", "turns", "size", "blockers", "notices"];
        (
            facts.map(|it| shown[it].clone()),
            listed["tasks"][0]["inbox"].clone(),
        )
    };
    let before = state();

    let asked = env.lazy(&["ask", "t", "Why this limit?", "--file", "f", "--line", "2"]);
    assert_snapshot!(asked, @"
    It is two.
    ------- stderr -------
    Kept as c1 ([time]). `lazy ask t QUESTION --thread c1` follows up.
    ");
    let prompt = agent.prompt("t", 1, "ask");
    for part in [
        "Goal of t",
        "It greets.",
        "It is about f:2",
        "Why this limit?",
    ] {
        assert_holds(&prompt, part);
    }
    let tree = env.lazy(&["path", "t"]).stdout;
    (env.lazy_in(
        tree.trim_end().as_ref(),
        &["ask", "And then?", "--thread", "c1"],
    ))
    .success();
    assert_holds(&agent.prompt("t", 1, "ask"), "## Your answer\n\nIt is two.");
    assert_eq!(state(), before);
    assert_eq!(leftovers(&env), [""; 0]);
    assert_snapshot!(env.lazy(&["comments", "t"]), @"
    ┃ c1 Test User · f:2 · question
    ┃ > two
    ┃ Why this limit?
    ┃ ↳ the agent of t c1.1
    ┃   It is two.
    ┃ ↳ Test User c1.2
    ┃   And then?
    ┃ ↳ the agent of t c1.3
    ┃   It is two.
    ");

    env.lazy(&["unblock", "t", "--wait"]).success();
    let reached = agent.prompt("t", 2, "work") + &read(&agent.out, "t.calls");
    assert!(!reached.contains("Why this limit?"), "{reached}");

    // A reply makes the thread feedback.
    env.lazy(&["comments", "t", "--reply", "c1", "-m", "Make it five."])
        .success();
    env.lazy(&["unblock", "t", "--wait"]).success();
    for part in ["Why this limit?", "Make it five."] {
        assert_holds(&agent.prompt("t", 3, "work"), part);
    }
}

#[test]
fn a_bad_question_is_refused_and_stores_nothing() {
    let (env, _) = task_with_agent("", "");
    env.lazy(&["ask", "t", " "])
        .refused("The question is empty");
    (env.lazy(&["ask", "t", "Why?", "--file", "f", "--line", "4"])).refused("has lines 1 to 3");
    (env.lazy(&["ask", "t", "Why?", "--thread", "c7"])).refused("has no question `c7`");
    assert_eq!((statuses(&env).len(), leftovers(&env).len()), (0, 0));

    env.lazy(&["ask", "t", "Why?"])
        .refused("ended without an answer");
    assert_eq!(statuses(&env), ["c1 question"]);
    assert_eq!(last_consultation(&env)["ending"], "failed");
}

#[test]
fn an_embedder_follows_an_answer_and_keeps_a_comment() {
    let script =
        "case $LAZY_STEP in ask) echo First.; hold answer; echo Second. ;; *) say 1 Hm. ;; esac";
    let (env, agent) = task_with_agent(script, "[worktrees]\ndir = '../trees'");
    let options = lazy_cli::OpenOptions::new().with_program(LAZY);
    let project = options.open(&env.repo).unwrap();
    let (you, task, agents) = (&Actor::Owner, &"t".parse().unwrap(), project.agents());

    let details = project.show(you, task).unwrap();
    let asked = agents.ask(you, &details, "Why?", None).unwrap();
    let watch = Watch::default().with_observer(move |progress| {
        if progress == Progress::Output(b"First.\n") {
            write(&agent.out, "answer.released", "");
        }
    });
    let answered = agents.follow(&asked, &watch).unwrap();
    assert_eq!(answered.message(), Some("First.\nSecond."));

    let started = agents.request_review(you, task, &ReviewOptions::default());
    let review = agents
        .follow(&started.unwrap().unwrap(), &Watch::default())
        .unwrap();
    assert_eq!(
        (review.ending(), review.comments()),
        (Some(Ending::Done), vec!["c2".into()])
    );
    let comments = project.reviews().comments(task).unwrap();
    assert!(comments[0].is_question() && comments[1].is_suggested());
    assert_eq!(
        (&*comments[1].author(), comments[1].severity()),
        ("custom", Some("high"))
    );
    project.reviews().keep_comment(you, task, "c2").unwrap();
    assert_eq!(
        env.json(&["comments", "t"])["comments"][1]["status"],
        json!("queued")
    );
    assert_eq!(
        project.show(you, task).unwrap().spending().total().count(),
        2
    );
}
