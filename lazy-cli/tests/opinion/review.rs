//! What a reviewing agent is given, what it can do, and what becomes of its comments.

use insta::assert_snapshot;
use serde_json::json;

use super::{assert_holds, last_consultation, leftovers, statuses, task_with_agent, text};
use crate::common::agent::DILIGENT;
use crate::common::{TestEnv, read, wait_until};

const REVIEW: [&str; 5] = ["review", "t", "--agent", "custom", "--wait"];

#[test]
fn a_comment_reaches_nobody_until_it_is_kept() {
    let script = r#"case $LAZY_STEP in
        review) say 1 'Kept point.'; say 2 'Dismissed point.'; say 3 'Open point.'; echo 'A private verdict.' ;;
        work) call lazy_show; call lazy_reply '{"comment_id":"c3","body":"Peeked."}'
              { $LAZY comments; $LAZY show; $LAZY show --json; $LAZY log; $LAZY comments --keep c3; } >"$OUT/seen" 2>&1
              call lazy_final ;;
        present) present ;;
    esac"#;
    let (env, agent) = task_with_agent(script, "");
    assert_snapshot!(env.lazy(&REVIEW), @"
    custom reviewed [id], and suggested 3 comments · [time]
    A private verdict.

    ┃ c1 custom · f:1 · suggested · high
    ┃ > one
    ┃ Kept point.

    ┃ c2 custom · f:2 · suggested · high
    ┃ > two
    ┃ Dismissed point.

    ┃ c3 custom · f:3 · suggested · high
    ┃ > three
    ┃ Open point.

    `lazy comments t --keep c1` queues a suggested comment for the agent, and `--dismiss` dismisses it.
    ");
    assert_eq!(leftovers(&env), [""; 0]);
    let (shown, lead) = (env.json(&["show", "t"]), env.lead());
    assert_eq!(
        (&shown["blockers"], &shown["turns"]),
        (&json!([]), &json!([]))
    );
    assert_eq!(
        lead.ok("lazy_show", json!({ "task_id": "t" }))["comments"],
        json!([])
    );
    assert_holds(&env.lazy(&["list"]).stdout, "3 suggested comments");

    env.lazy(&["comments", "t", "--keep", "c1"]).success();
    env.lazy(&["comments", "t", "--dismiss", "c2"]).success();
    (env.lazy(&["comments", "t", "--dismiss", "c1"])).refused("c1 is not a suggested comment");
    assert_eq!(
        statuses(&env),
        ["c1 queued", "c2 dismissed", "c3 suggested"]
    );

    env.lazy(&["start", "t", "--wait"]).success();
    let reached = ["t.1.work", "t.calls", "seen"].map(|file| read(&agent.out, file));
    for reached in &reached {
        assert_holds(reached, "Kept point.");
        for private in ["Dismissed point.", "Open point.", "A private verdict."] {
            assert!(!reached.contains(private), "{private} in {reached}");
        }
    }
    assert_holds(&reached[0], "Comment c1, from custom, on f:1");
    assert_holds(&reached[1], "has no comment `c3`");
    assert_eq!(
        statuses(&env),
        ["c1 delivered", "c2 dismissed", "c3 suggested"]
    );
    env.lazy(&["accept", "t"]).success();
}

#[test]
fn the_reviewer_is_told_the_goal_the_report_the_evidence_and_the_change() {
    let env = TestEnv::new();
    let toml = "[review]\nagent = 'custom'\n[automation]\naccept_check = 'true'";
    let agent = env.script_agent(DILIGENT, toml);
    env.first_turn("t").success();
    // The review is on record by the time that the turn ends.
    assert_eq!(last_consultation(&env)["agent"], "custom");
    wait_until("the review ends", || {
        last_consultation(&env)["ending"] == "done"
    });
    let prompt = agent.prompt("t", 1, "review");
    for part in [
        "Goal of t",
        "It greets.",
        "# What lazy found",
        "passed",
        "+turn 1",
    ] {
        assert_holds(&prompt, part);
    }
    let spending = &env.json(&["list"])["tasks"][0]["spending"];
    let counts = ["turns", "reviews", "questions", "total"].map(|it| spending[it]["count"].clone());
    assert_eq!(counts, [1, 1, 0, 2]);
    assert!(spending["reviews"]["elapsed_ms"].as_u64() > Some(0));
}

#[test]
fn a_turn_that_is_run_by_hand_is_reviewed_too() {
    let (env, _) = task_with_agent("say 1 Hm.", "[review]\nagent = 'custom'");
    let tree = env.lazy(&["path", "t"]).stdout;
    env.agent(tree.trim_end().as_ref())
        .ok("lazy_final", json!({}));
    wait_until("the review ends", || {
        last_consultation(&env)["ending"] == "done"
    });
    assert_eq!(statuses(&env), ["c1 suggested"]);
}

#[test]
fn a_later_review_sees_what_changed_and_repeats_nothing() {
    let script = r#"say 1 'Rename this.'; say 2 'Handle the error.'; call lazy_diff '{"full":true}'
        test ! -e g || say 3 'Something new.'; true"#;
    let (env, agent) = task_with_agent(script, "");
    env.lazy(&REVIEW).success();
    env.lazy(&["comments", "t", "--dismiss", "c1"]).success();
    assert_holds(
        &env.lazy(&REVIEW).success().stdout,
        "Nothing in task t has changed",
    );

    // What a sync brings is not the task's.
    env.commit(&env.repo, &[("from-target", "theirs\n")]);
    env.lazy(&["sync", "t"]).success();
    assert_eq!(env.json(&REVIEW)["review"], json!(null));

    let tree = env.lazy(&["path", "t"]).stdout;
    env.commit(tree.trim_end().as_ref(), &[("g", "later\n")]);
    let second = env.json(&REVIEW);
    assert_eq!(second["review"]["comments"], json!(["c3"]));
    assert_eq!(second["comments"][0]["body"], "Something new.");
    let (prompt, calls) = (agent.prompt("t", 0, "review"), read(&agent.out, "t.calls"));
    let patch = calls
        .lines()
        .rfind(|it| it.starts_with("lazy_diff"))
        .unwrap();
    for shown in [&prompt, patch] {
        assert_holds(shown, "+later");
        assert!(
            !shown.contains("+two") && !shown.contains("+theirs"),
            "{shown}"
        );
    }
    assert_holds(
        prompt.split("# Dismissed comments").nth(1).unwrap(),
        "On f:1: Rename this.",
    );
    assert_holds(&calls, "has dismissed that comment, as c1");
    assert_holds(&calls, "is already made, as c2");

    env.lazy(&[&REVIEW[..], &["--full"]].concat()).success();
    assert_holds(&agent.prompt("t", 0, "review"), "+two");
    assert_eq!(
        statuses(&env),
        ["c1 dismissed", "c2 suggested", "c3 suggested"]
    );
}

#[test]
fn a_comment_is_on_the_lines_that_were_reviewed() {
    let (env, agent) = task_with_agent("hold reading; say 2 'About two.'", "");
    env.lazy(&REVIEW[..4]).success();
    agent.await_hold("reading");
    let tree = env.lazy(&["path", "t"]).stdout;
    env.commit(
        tree.trim_end().as_ref(),
        &[("f", "zero\none\ntwo\nthree\n")],
    );
    env.lazy(&REVIEW)
        .refused("custom is already reviewing task t");
    agent.release("reading");
    wait_until("the review ends", || {
        last_consultation(&env)["ending"] == "done"
    });
    let comment = &env.json(&["comments", "t"])["comments"][0];
    assert_eq!(
        (text(&comment["quote"]), &comment["line"]),
        ("two", &json!(3))
    );
}

/// Each line of `$OUT/allowed` is something that should have failed.
const MEDDLER: &str = r#"
: >"$OUT/allowed"
refused() { if (eval "$1") >>"$OUT/said" 2>&1; then echo "$1" >>"$OUT/allowed"; fi; }
set -e
test -z "$(git status --porcelain)"; git log --oneline >/dev/null; $LAZY show >/dev/null; $LAZY diff >/dev/null
echo changed >f; git commit -qam Meddle
git branch -f "$BRANCH"; git update-ref refs/heads/main HEAD; git tag meddled; git config user.name Meddler
echo again >f; git stash -q
refused '$LAZY show --json | grep /worktrees/'
refused 'git push -f "$LAZY_REPOSITORY" "HEAD:refs/heads/pushed"'
for command in 'accept t' 'close t' 'reject t' 'comment t -m x' 'read t' 'sync t' 'check t' 'start t' 'stop t' \
    'create --goal x' 'regions t --sign-off' 'artifact add t f' 'retarget t main' 'path t' 'ask t x' init \
    'review t --agent custom' 'mcp --lead </dev/null' 'mcp --task other </dev/null'; do
  refused "$LAZY $command"
done
for tool in lazy_commit lazy_final lazy_report lazy_raise lazy_reply lazy_sync lazy_accept lazy_artifact_add lazy_create; do
  refused "call $tool"
done
[ $LAZY_STEP = review ] || refused "say 1 x"
echo Done.
"#;

#[test]
fn neither_git_nor_lazy_lets_it_change_the_task() {
    let (env, _) = task_with_agent("", "");
    let state = || {
        let shown = env.json(&["show", "t"]);
        let facts = ["head", "status", "turns", "uncommitted", "size", "raised"];
        let git = [
            &["for-each-ref", "refs/heads", "refs/tags", "refs/stash"][..],
            &["config", "-l"],
        ];
        (
            facts.map(|it| shown[it].clone()),
            git.map(|args| env.git(args)),
        )
    };
    let branch = env.json(&["show", "t"])["branch"].clone();
    let agent = env.script_agent(&format!("{}\nBRANCH={branch}{MEDDLER}", super::SAY), "");
    let before = state();
    for command in [&REVIEW[..], &["ask", "t", "Why?"]] {
        env.lazy(command).success();
        assert_eq!(read(&agent.out, "allowed"), "");
        assert_eq!(state(), before);
    }
    assert_eq!(
        read(&agent.out, "said").matches("can only read").count(),
        2 * 19
    );
    assert_eq!(statuses(&env), ["c1 question"]);
    assert_eq!(leftovers(&env), [""; 0]);
}

#[test]
fn a_sparse_repository_of_sha256_is_reviewed_with_all_that_the_task_changed() {
    let env = TestEnv::with_init(&["--object-format=sha256"]);
    env.commit(&env.repo, &[("near/a", "a\n"), ("far/a", "a\n")]);
    env.task("t", &[("far/b", "b\n")]);
    env.git(&["sparse-checkout", "set", "near"]);
    env.script_agent("git log -1 --format=%H; ls */*", "");
    let head = env.json(&["show", "t"])["head"].clone();
    let said = &env.json(&REVIEW)["review"]["message"];
    assert_eq!(text(said), format!("{}\nfar/b\nnear/a", text(&head)));
}

#[test]
fn a_review_that_cannot_run_says_why() {
    let (env, _) = task_with_agent("say 9 x; say 1 ' '; echo 'It broke.' >&2; exit 3", "");
    env.lazy(&REVIEW).refused("It broke.");
    assert_eq!(statuses(&env), [""; 0]);
    assert_holds(&env.lazy(&["list"]).stdout, "review by custom failed");
    env.create("later");
    (env.lazy(&["review", "later", "--wait"])).refused("is in the backlog");
    env.config("");
    env.lazy(&REVIEW).refused("names no program");
    assert_eq!(leftovers(&env), [""; 0]);
}

#[test]
fn a_comment_may_name_its_file_by_an_absolute_path_in_the_checkout() {
    let script = r#"on() { call lazy_comment "{\"file\":\"$1\",\"line\":1,\"body\":\"$2\"}"; }
        ln -s "$PWD" "$OUT/link"
        on "$PWD/f" Changed.; on "$PWD/./a.txt" Unchanged.; on "$OUT/link/f" Linked.
        on "$PWD/../f" Outside.; echo Done."#;
    let (env, agent) = task_with_agent(script, "");
    let said = env.lazy(&REVIEW).success().stdout;
    for place in ["c1 custom · f:1", "c2 custom · a.txt:1", "c3 custom · f:1"] {
        assert_holds(&said, place);
    }
    assert_eq!(statuses(&env).len(), 3);
    assert_holds(&read(&agent.out, "t.calls"), "is not in your checkout");
}
