//! One report, on each frontend that shows it.

use serde_json::{Value, json};

use super::{Task, claim, group, saying, snippet, walking};
use crate::common::Terminal;
use crate::web::{Client, Dashboard};

/// Asserts that `text` holds each of `parts`, in that order.
#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let found = rest.split_once(part);
        rest = found
            .unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}"))
            .1;
    }
}

/// What `lazy show` prints, and the first screen of `lazy review`.
fn at_a_terminal(task: &Task) -> Vec<String> {
    let terminal = Terminal::start(&task.env, "$LAZY review t", (160, 80));
    let screen = terminal.map(|terminal| terminal.shows("Before you accept"));
    let shown = task.env.lazy(&["show", "t"]).success().stdout;
    [shown].into_iter().chain(screen).collect()
}

/// The owner, and a member of their team.
fn people(dashboard: &Dashboard) -> [Client; 2] {
    let member = Client::sign_in(&dashboard.member("reviewer-one", "reviewer"));
    [dashboard.client(), member]
}

/// The Summary and the Accept tab, as each of `people` is served them.
fn task_pages(people: &[Client]) -> Vec<String> {
    let pages =
        |client: &Client| ["/tasks/t", "/tasks/t/accept"].map(|at| client.get(at).ok().text);
    people.iter().flat_map(pages).collect()
}

/// Every frontend that lists regions.
fn maps(task: &Task, client: &Client) -> Vec<String> {
    let page = |tab| client.get(&format!("/tasks/t/{tab}")).ok().text;
    let mut maps = vec![
        page("regions"),
        // The page fetches its notes.
        page("changes") + &page("changes/state"),
        task.env.lazy(&["regions", "t"]).success().stdout,
        task.agent.call("lazy_regions", json!({})).unwrap(),
    ];
    maps.extend(at_a_terminal(task));
    maps
}

fn with_sections(sections: &[(&str, &str)]) -> Value {
    let section = |(kind, body): &(&str, &str)| json!({ "kind": kind, "body": body });
    json!({ "sections": sections.iter().map(section).collect::<Value>() })
}

#[test]
fn the_final_message_is_shown_until_there_is_a_report() {
    let task = Task::changing(&["a.txt"]);
    let dashboard = Dashboard::start(&task.env);
    let people = people(&dashboard);
    let surfaces = || [at_a_terminal(&task), task_pages(&people)].concat();
    task.env.script_agent("echo 'Only some prose.'", "");
    task.env.lazy(&["start", "t", "--wait"]).success();
    for surface in surfaces() {
        assert_in_order(&surface, &["Final message", "Only some prose."]);
    }
    task.env
        .script_agent("present; echo 'Only some prose.'", "");
    task.env.lazy(&["unblock", "t", "--wait"]).success();
    for surface in surfaces() {
        assert_in_order(&surface, &["Behavior change", "It greets."]);
        assert!(!surface.contains("Only some prose."), "{surface}");
    }
}

#[test]
fn what_changed_comes_before_how_and_on_the_web_on_a_tab_of_its_own() {
    let task = Task::changing(&["a.txt"]);
    task.file(with_sections(&[
        ("commentary", "An aside."),
        ("implementation", "A loop."),
        ("capabilities_lost", "It is slower."),
        ("commentary", "Another aside."),
        ("behavior_change", "It retries."),
    ]));
    let what = ["It is slower.", "It retries."];
    let how = ["An aside.", "A loop.", "Another aside."];
    for surface in at_a_terminal(&task) {
        assert_in_order(&surface, &[&what[..], &how].concat());
    }
    let dashboard = Dashboard::start(&task.env);
    let people = people(&dashboard);
    for page in task_pages(&people) {
        assert_in_order(&page, &what);
        assert!(!page.contains("A loop."));
    }
    let changes = people[0].get("/tasks/t/changes").ok().text;
    assert_in_order(&changes, &how);
    assert!(!changes.contains("It retries."));
}

#[test]
fn the_older_narrative_is_neither_implementation_nor_a_claim_that_nothing_changed() {
    let task = Task::changing(&["a.txt"]);
    let dashboard = Dashboard::start(&task.env);
    let people = people(&dashboard);
    let surfaces = || [at_a_terminal(&task), task_pages(&people)].concat();
    let declared = "Agent declared no behavioral change";
    task.file(with_sections(&[("what_was_done", "All of it.")]));
    for surface in surfaces() {
        assert_in_order(&surface, &["What was done", "All of it."]);
        assert!(!surface.contains(declared) && !surface.contains("Implementation"));
    }
    assert!(
        !people[0]
            .get("/tasks/t/changes")
            .ok()
            .text
            .contains("All of it.")
    );
    task.file(with_sections(&[("implementation", "A loop.")]));
    assert!(surfaces().iter().all(|surface| surface.contains(declared)));
}

#[test]
fn groups_keep_the_agents_order_whatever_their_tiers_and_other_changes_is_last() {
    let tiers = ["generated", "other", "docs", "core", "tests"];
    let task = Task::changing(&[&tiers[..], &["a.txt"]].concat());
    task.file(walking(tiers.map(
        |tier| json!({ "title": format!("Of {tier}"), "tier": tier, "items": [claim(tier)] }),
    )));
    let titles = tiers.map(|tier| format!("Of {tier}"));
    let mut parts: Vec<&str> = (titles.iter().zip(tiers))
        .flat_map(|(title, tier)| [title.as_str(), tier])
        .collect();
    parts.extend(["Other changes", "1 of 6 files was not named"]);
    let dashboard = Dashboard::start(&task.env);
    for map in maps(&task, &dashboard.client()) {
        assert_in_order(&map, &parts);
    }
}

#[test]
fn a_cap_is_named_with_no_walkthrough_and_then_on_other_changes() {
    let task = Task::changing(&["a.txt", "b.txt"]);
    let too_many = (0..33).map(|n| group(&format!("Group {n}"), [snippet("a.txt", 1, 1)]));
    task.agent.refused("lazy_report", walking(too_many));
    let dashboard = Dashboard::start(&task.env);
    let (owner, cap) = (dashboard.client(), "33 groups, over the cap of 32");
    for map in maps(&task, &owner) {
        assert_in_order(&map, &[cap]);
        assert!(!map.contains("filed no walkthrough"), "{map}");
    }
    task.file(walking([group("Smaller", [claim("a.txt")])]));
    for map in maps(&task, &owner) {
        assert_in_order(&map, &["Smaller", "Other changes", cap]);
    }
}

#[test]
fn a_parent_shows_what_is_in_and_what_is_still_out() {
    let task = Task::changing(&[]);
    let (env, under) = (&task.env, ["--parent", "t"]);
    env.task_with("landed", &under, &[("a.txt", "new\n")]);
    env.lazy(&["accept", "landed"]).success();
    env.task_with("awaited", &under, &[]);
    task.file(saying("No walkthrough."));
    let dashboard = Dashboard::start(env);
    for map in maps(&task, &dashboard.client()) {
        assert_in_order(&map, &["Goal of landed"]);
        assert_in_order(&map, &["1 subtask can still land: awaited."]);
    }
}

#[test]
fn the_regions_tab_and_the_tool_check_a_sign_off_against_the_regions_own_files() {
    let task = Task::changing(&["one", "two"]);
    task.file(walking(
        ["one", "two"].map(|file| group(file, [claim(file)])),
    ));
    let dashboard = Dashboard::start(&task.env);
    let owner = dashboard.client();
    for region in ["one", "two"] {
        let signed = json!({ "region": region, "signed": true });
        owner.post("/tasks/t/sign-off", signed).ok();
    }
    task.env.commit(&task.tree, &[("two", "edited\n")]);
    assert_in_order(
        &owner.get("/tasks/t/regions").ok().text,
        &[
            "/tasks/t/changes?region=one",
            "Signed off by Test User",
            "/tasks/t/changes?region=two",
            "Changed since Test User signed off",
        ],
    );
    let listing = task.agent.ok("lazy_regions", json!({}));
    let current = [0, 1].map(|at| &listing["regions"][at]["sign_off"]["current"]);
    assert_eq!(current, [true, false]);
}
