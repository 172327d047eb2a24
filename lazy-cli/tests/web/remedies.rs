//! No message sends a person to a terminal for what a page can do.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::json;

use super::Dashboard;
use crate::common::accepting::{set_check, show};
use crate::common::{TestEnv, read};

/// A command or a flag that has a control.
const HAS_A_CONTROL: &str = r"(`|  )lazy (accept|alerts|approve|artifact|ask|check|close|comments?|create|diff|link|list|log|path|publish|pull|queue|raised|read|regions|reject|reopen|retarget|revert|review|show|start|stop|sync|unblock|wait)\b|[a-z] --(with-subtasks|parent|fresh)\b";

/// The sources whose mentions of a command reach no page, or reach it in other words.
const ELSEWHERE: &[(&str, &str)] = &[
    ("lazy-core/src/agent/", "prompts"),
    (
        "lazy-core/src/wording/",
        "worded for each audience, which its own tests hold",
    ),
    (
        "lazy-core/src/services/changes/shown.rs",
        "`NotShown::explain` leaves the command out",
    ),
    (
        "lazy-core/src/services/checkouts/repair.rs",
        "printed when a command starts",
    ),
    (
        "lazy-core/src/services/evaluator/facts.rs",
        "only for --approve-file",
    ),
    (
        "lazy-core/src/usecases/queue/results.rs",
        "stored beside an explanation",
    ),
    (
        "lazy-cli/src/adapters/agents/supervisor.rs",
        "for another user of the machine",
    ),
    ("lazy-cli/src/adapters/git/worktree/", "for another clone"),
];

/// Each file below `path` that is not a test's, with its code but no comments.
fn sources(path: &str) -> Vec<(String, String)> {
    let on_disk = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if ["tests", "tests.rs", "vendor"]
        .iter()
        .any(|name| path.ends_with(name))
    {
        return Vec::new();
    }
    let Ok(entries) = fs::read_dir(&on_disk) else {
        let text = fs::read_to_string(on_disk).unwrap_or_default();
        let lines = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        return vec![(path.into(), Vec::from_iter(code).join("\n"))];
    };
    let names = entries.map(|entry| entry.unwrap().file_name());
    names
        .flat_map(|name| sources(&format!("{path}/{}", name.display())))
        .collect()
}

#[test]
fn every_error_that_names_a_command_has_other_words_for_a_page() {
    let command = Regex::new(HAS_A_CONTROL).unwrap();
    let error = Regex::new(r"(?s)#\[error\(.*?\)\]\s*(?:pub\S* )?(struct )?(\w+)").unwrap();
    let explanation =
        Regex::new(r"(?s)fn explain\(&self\) -> Option<Explanation>.*?\n    \}\n").unwrap();
    let folders = [
        "lazy-core/src",
        "lazy-cli/src/adapters",
        "lazy-web/src",
        "lazy-web/assets",
    ];
    let (mut faults, mut explained) = (Vec::new(), 0);
    for (path, code) in folders.into_iter().flat_map(sources) {
        let on_page = String::from_iter(explanation.find_iter(&code).map(|it| it.as_str()));
        for found in error
            .captures_iter(&code)
            .filter(|it| command.is_match(&it[0]))
        {
            let arm = Regex::new(&format!(r"Self::{}\b", &found[2])).unwrap();
            match arm.is_match(&on_page) || found.get(1).is_some() && !on_page.is_empty() {
                true => explained += 1,
                false => faults.push(format!("{path}: {} has no arm in `explain`", &found[2])),
            }
        }
        let rest = match ELSEWHERE.iter().any(|(start, _)| path.starts_with(start)) {
            true => on_page,
            false => error.replace_all(&code, "").into_owned(),
        };
        let lines = rest.lines().filter(|line| command.is_match(line));
        faults.extend(lines.map(|line| format!("{path}: {}", line.trim())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(explained > 20, "{explained}");
}

#[test]
fn an_error_s_remedy_is_a_button_that_works() {
    let env = TestEnv::new();
    let worktree = env.task("t", &[("a.txt", "mine\n")]);
    env.commit(&env.repo, &[("a.txt", "theirs\n"), ("merged.txt", "new\n")]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.goto("/tasks/t/accept");
    browser.wait_for("[data-blocker=conflict] a[href$='#file=a.txt']");
    browser.wait_for("[data-blocker=conflict] [data-remedy=send_back]");
    browser.click("#sync");
    browser.wait_text("#toast li", "a.txt");
    assert!(!browser.text("#toast").contains("lazy sync"));
    browser.click("#toast [data-remedy=resolve_in_worktree]");
    browser.wait_text("#toast", "Resolve the conflicts in a.txt");
    assert!(read(&worktree, "a.txt").contains("<<<<<<<"));

    browser.wait_for("[data-blocker=dirty-worktree] [data-remedy=abort_merge]");
    let again = dashboard.client().post("/tasks/t/sync", json!({})).json();
    assert!(again["error"]["html"].to_string().contains("abort-merge"));
    for file in ["a.txt", "merged.txt", "untracked.txt"] {
        crate::common::write(&worktree, file, "by hand\n");
    }
    browser.goto("/tasks/t");
    browser.click("#found [data-remedy=abort_merge]");
    browser.wait_for("dialog .danger");
    browser.click("dialog .danger");
    browser.wait_text("#toast", "The merge is aborted");
    assert_eq!(
        env.git_in(&worktree, &["status", "--short"]),
        "?? untracked.txt"
    );
    assert_eq!(read(&worktree, "a.txt"), "mine\n");
    let kept = browser.text("#toast code");
    assert_eq!(env.git(&["show", &format!("{kept}:a.txt")]), "by hand");
    let again = dashboard.client().post("/tasks/t/abort-merge", json!({}));
    assert!(again.text.contains("no merge in progress"));

    env.lazy(&["close", "t"]).success();
    let refused = dashboard.client().post("/tasks/t/sync", json!({})).json();
    assert_eq!(refused["error"]["message"], "Task t was closed.");
    assert!(
        refused["error"]["html"]
            .as_str()
            .unwrap()
            .contains("/tasks/t/reopen")
    );
}

#[test]
fn a_missing_target_is_replaced_from_its_blocker() {
    let env = TestEnv::new();
    env.git(&["branch", "release"]);
    env.task_with("t", &["--parent", "release"], &[("a.txt", "changed\n")]);
    env.git(&["branch", "-D", "release"]);
    let dashboard = Dashboard::start(&env);
    let Some(browser) = dashboard.browser() else {
        return;
    };
    browser.wait_text("#task-t", "Its target branch release no longer exists.");
    browser.goto("/tasks/t/accept");
    browser.click("[data-blocker=target-missing] button");
    browser.click("dialog option[value$=main]");
    browser.click("dialog [type=submit]");
    browser.wait_text("#gate h2", "Ready to accept");
    assert_eq!(show(&env, "t")["target"], "main");
}

#[test]
fn a_refusal_of_what_was_queued_at_a_terminal_is_worded_for_the_page() {
    let env = TestEnv::new();
    set_check(&env, "echo '<b>no luck</b>'; false", "");
    env.task("t", &[("a.txt", "changed\n")]);
    env.lazy(&["accept", "--queue", "--wait", "t"])
        .refused("lazy accept t --allow-broken");
    let dashboard = Dashboard::start(&env);
    let page = dashboard.client().get("/tasks/t").ok().text;
    assert!(
        page.contains("in the task's own worktree") && page.contains("&lt;b&gt;no luck"),
        "{page}"
    );
    assert!(!page.contains("lazy accept"), "{page}");
}
