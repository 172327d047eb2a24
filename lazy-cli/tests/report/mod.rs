//! Reports, as an agent files them over MCP and a person then finds them.

mod caps;
mod outdated;
mod screenshots;
mod sections;
mod surfaces;
mod walkthrough;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{Mcp, TestEnv};

/// The task `t`, with its agent.
struct Task {
    agent: Mcp,
    tree: PathBuf,
    env: TestEnv,
}

impl Task {
    /// A task that has committed three lines to each of `paths`.
    fn changing(paths: &[&str]) -> Self {
        let env = TestEnv::new();
        let files: Vec<_> = paths.iter().map(|&path| (path, "1\n2\n3\n")).collect();
        let tree = env.task("t", &files);
        Self {
            agent: env.agent(&tree),
            tree,
            env,
        }
    }

    #[track_caller]
    fn file(&self, report: Value) -> Value {
        self.agent.ok("lazy_report", report)
    }

    /// The refusal of `report`, which must leave all that was stored as it was.
    #[track_caller]
    fn refused(&self, report: Value) -> String {
        let stored = || (self.shown(), self.regions());
        let before = stored();
        let refusal = self.agent.refused("lazy_report", report);
        assert_eq!(stored(), before);
        refusal
    }

    fn shown(&self) -> Value {
        self.env.json(&["show", "t"])
    }

    fn regions(&self) -> Value {
        self.env.json(&["regions", "t"])
    }

    /// A line for each region, with its id, its files and its note; then the listing's notes.
    fn map(&self) -> String {
        let listing = self.regions();
        let regions = listing["regions"].as_array().unwrap().iter().map(|region| {
            let note = region["note"].as_str().unwrap_or_default();
            format!(
                "{} {} {note}",
                region["id"].as_str().unwrap(),
                region["files"]
            )
            .trim_end()
            .to_owned()
        });
        let on_a_region = |note: &&Value| {
            listing["regions"]
                .as_array()
                .unwrap()
                .iter()
                .any(|region| region["note"] == **note)
        };
        let notes = listing["notes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|note| !on_a_region(note));
        regions
            .chain(notes.map(|note| format!("note: {}", note.as_str().unwrap())))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Gives feedback, so that the agent's next write opens a turn.
    fn next_turn(&self) {
        self.env
            .lazy(&["comment", "t", "--message", "Go on."])
            .success();
    }
}

/// A report of one section.
fn saying(body: &str) -> Value {
    json!({ "sections": [{ "kind": "behavior_change", "body": body }] })
}

fn presenting(presentation: Value) -> Value {
    let mut report = saying("It is presented.");
    report["presentation"] = presentation;
    report
}

fn walking(groups: impl IntoIterator<Item = Value>) -> Value {
    presenting(json!({ "groups": Value::from_iter(groups) }))
}

fn group(title: &str, items: impl IntoIterator<Item = Value>) -> Value {
    json!({ "title": title, "tier": "core", "items": Value::from_iter(items) })
}

fn claim(file: &str) -> Value {
    json!({ "kind": "file", "file": file })
}

fn snippet(file: &str, start: u32, end: u32) -> Value {
    json!({ "kind": "snippet", "file": file, "start": start, "end": end })
}
