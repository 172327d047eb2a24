//! A finding's place, and an alert as a comment for the agent.

use super::{DetailView, FindingView};
use crate::base::text::visible_line;
use crate::diff::Side;
use crate::evidence::{FindingKind, Level};
use crate::task::Task;

/// How many details a comment quotes.
const MAX_QUOTED: usize = 50;

impl DetailView {
    /// `src/a.rs:3`, saying so if that is a line of the old side.
    pub fn location(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(match (self.line, self.side) {
            (None, _) => path.to_string(),
            (Some(line), Side::New) => format!("{path}:{line}"),
            (Some(line), Side::Old) => format!("{path}:{line} (old side)"),
        })
    }
}

impl FindingView {
    /// What to tell the person who sent it to the agent of `task`, which started `turn` or none.
    pub fn sent_message(&self, task: &Task, turn: Option<usize>) -> String {
        let (alert, code) = (self.code, &task.code);
        match turn {
            Some(turn) => format!("Sent {alert}, and started turn {turn} of {code}."),
            None if task.is_run_by_hand() => {
                format!(
                    "Queued {alert}. The agent is run by hand, and gets it when it calls lazy_show."
                )
            }
            None => {
                format!("Queued {alert}. The agent is working, and gets it with its next turn.")
            }
        }
    }

    /// What undoes a dismissal of its places.
    pub fn comes_back(&self) -> &'static str {
        let place = self.details.iter().find(|it| it.path.is_some());
        if matches!(self.kind, FindingKind::OldTestsFail { .. }) {
            "It comes back if those files change, or if the tests fail in another way."
        } else if place.is_some_and(|it| it.line.is_some()) {
            "It comes back if its hunk changes."
        } else if place.is_some_and(|it| it.file.is_some()) {
            "It comes back if its file changes."
        } else {
            "It comes back only for another file."
        }
    }

    /// The details come from the task's files and their output, so they are quoted as code.
    pub(crate) fn as_comment(&self) -> String {
        let open = self.details.iter().filter(|it| it.dismissed_by.is_none());
        let mut lines: Vec<String> = open
            .map(|it| Vec::from_iter(it.location().into_iter().chain(it.text.clone())).join(": "))
            .collect();
        if lines.len() > MAX_QUOTED {
            lines.truncate(MAX_QUOTED);
            lines.push("and more, which lazy_show lists".into());
        }
        let lines = lines.iter().flat_map(|text| text.lines());
        let quoted: String = lines
            .map(|text| format!("    {}\n", visible_line(text)))
            .collect();
        let gap = if quoted.is_empty() { "" } else { "\n" };
        let what = if self.level == Level::Alert {
            "alert"
        } else {
            "note"
        };
        format!(
            "lazy raised the {what} `{}`: {}.\n\n{quoted}{gap}Fix the cause, or reply with why the change is right as it is.",
            self.code, self.title
        )
    }
}
