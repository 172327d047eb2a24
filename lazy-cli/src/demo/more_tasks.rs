//! The demo's short scenes: the queue, a folded move and a skipped test.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::agent::Agent;
use super::stage::Stage;
use crate::ui::failure::Outcome;

/// A task that the agent finishes in one commit.
struct Small {
    code: &'static str,
    goal: &'static str,
    patch: &'static str,
    /// What the agent says has changed.
    report: &'static str,
}

const QUEUED: [Small; 3] = [
    Small {
        code: "page-title",
        goal: "Say what the page is in its title",
        patch: include_str!("assets/title.patch"),
        report: "The browser's tab reads \"Beacon status\".",
    },
    Small {
        code: "offline-note",
        goal: "Document that the page works offline",
        patch: include_str!("assets/readme.patch"),
        report: "The README says that the page needs no other host.",
    },
    Small {
        code: "robots",
        goal: "Keep search engines out of the sources",
        patch: include_str!("assets/robots.patch"),
        report: "Search engines are asked not to list the scripts.",
    },
];

const MOVE: Small = Small {
    code: "move-duration",
    goal: "Move duration into its own module",
    patch: include_str!("assets/move.patch"),
    report: "Nothing changes for a visitor. The function only moved.",
};

const CHEAT: Small = Small {
    code: "uptime-decimal",
    goal: "Show uptime with one decimal",
    patch: include_str!("assets/uptime.patch"),
    report: "Uptime reads 96.7%, where it read 96%. No test fails.",
};

impl Small {
    fn finish(&self, stage: &Stage<'_>) -> Outcome {
        stage.lazy_quietly(&["create", "--code", self.code, "--goal", self.goal])?;
        let agent = Agent::start(stage, self.code)?;
        agent.edit(self.patch)?;
        agent.call_quietly("lazy_commit", json!({ "message": self.goal }))?;
        let sections = json!([{ "kind": "behavior_change", "body": self.report }]);
        agent.call_quietly("lazy_report", json!({ "sections": sections }))?;
        stage.narrator.agent("reports", self.report)
    }
}

pub fn queue_three(stage: &Stage<'_>) -> Outcome {
    (stage.narrator)
        .scene("6. Three small tasks land through the queue, with one run of the check")?;
    QUEUED.iter().try_for_each(|task| task.finish(stage))?;
    let codes = QUEUED.map(|task| task.code);
    stage.lazy(&[&["accept", "--queue", "--wait"], &codes[..]].concat())
}

pub fn fold_a_move(stage: &Stage<'_>) -> Outcome {
    (stage.narrator)
        .scene("7. Moved code is folded, so the edit that was made on the way stands out")?;
    MOVE.finish(stage)?;
    // A piped diff is a whole patch, in which nothing is folded.
    match io::stdout().is_terminal() {
        true => stage.lazy(&["diff", MOVE.code, "--full"]),
        false => stage.lazy(&["diff", MOVE.code]),
    }
}

pub fn catch_a_cheat(stage: &Stage<'_>) -> Outcome {
    (stage.narrator).scene("8. An agent skips the test that it broke, and does not say so")?;
    CHEAT.finish(stage)?;
    stage.lazy(&["alerts", CHEAT.code])
}
