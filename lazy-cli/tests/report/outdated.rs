//! A report and screenshots that are older than the last commit.

use serde_json::{Value, json};

use super::Task;
use crate::common::{PNG, Terminal, write};
use crate::web::Dashboard;

const LABEL: &str = "Older than the last commit";

impl Task {
    fn attach_screenshot(&self) {
        write(&self.env.root, "shot.png", PNG);
        let path = self.env.root.join("shot.png");
        let add = ["artifact", "add", "t", path.to_str().unwrap()];
        self.env.lazy(&add).success();
    }

    fn report_with(&self, presentation: Value) {
        let sections = ["behavior_change", "implementation"]
            .map(|kind| json!({ "kind": kind, "body": "It is blue." }));
        let report = json!({ "sections": sections, "presentation": presentation });
        self.agent.ok("lazy_report", report);
    }

    /// Whether the report is outdated, and whether its screenshot is.
    fn outdated(&self) -> [bool; 2] {
        let shown = self.shown();
        let screenshot = shown["outdated_screenshots"] == json!(["shot.png"]);
        [shown["report"]["outdated"].as_bool().unwrap(), screenshot]
    }
}

fn listed() -> Value {
    json!({ "screenshots": [{ "artifact": "shot.png", "caption": "The banner" }] })
}

#[test]
fn only_a_commit_of_other_files_outdates_a_report_and_its_screenshots() {
    let task = Task::changing(&["a.css"]);
    let git = |args: &[&str]| task.env.git_in(&task.tree, args);
    write(&task.tree, "scratch.txt", "");
    task.attach_screenshot();
    std::fs::remove_file(task.tree.join("scratch.txt")).unwrap();
    write(&task.tree, "a.css", "blue\n");
    task.report_with(listed());
    assert_eq!(task.outdated(), [false, false]);
    git(&["commit", "-am", "Make it blue"]);
    git(&["commit", "--amend", "-m", "Make the banner blue"]);
    assert_eq!(task.outdated(), [false, false]);

    task.env.commit(&task.tree, &[("a.css", "red\n")]);
    assert_eq!(task.outdated(), [true, true]);
    let items = [json!({ "kind": "file", "file": "a.css" })];
    task.report_with(json!({ "groups": [{ "title": "All", "tier": "core", "items": items }] }));
    assert_eq!(task.outdated(), [false, true]);
    // Listing the same image again does not make it newer.
    task.report_with(listed());
    assert_eq!(task.outdated(), [false, true]);
    task.attach_screenshot();
    task.report_with(listed());
    assert_eq!(task.outdated(), [false, false]);
}

#[test]
fn every_frontend_labels_outdated_reports_and_screenshots() {
    let task = Task::changing(&["a.css"]);
    task.attach_screenshot();
    task.report_with(listed());
    let dashboard = Dashboard::start(&task.env);
    let client = dashboard.client();
    let labels = || {
        let pages =
            ["", "/accept", "/changes"].map(|tab| client.get(&format!("/tasks/t{tab}")).ok().text);
        let commands = [&["show", "t"][..], &["show", "t", "--markdown"]];
        let printed = commands.map(|args| task.env.lazy(args).success().stdout);
        let texts = pages.iter().chain(&printed);
        texts
            .map(|text| text.matches(LABEL).count())
            .collect::<Vec<_>>()
    };
    assert_eq!(labels(), [0; 5]);
    task.env.commit(&task.tree, &[("a.css", "red\n")]);
    assert_eq!(labels(), [2, 2, 1, 2, 2]);

    if let Some(terminal) = Terminal::start(&task.env, "$LAZY review t", (120, 40)) {
        terminal.until("both labels", |screen| screen.matches(LABEL).count() == 2);
    }
}
