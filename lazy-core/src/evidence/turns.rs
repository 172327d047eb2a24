//! Findings about the agent's last turn.

use super::{Detail, DetailText, Finding, FindingKind, Level};
use crate::task::Turn;

pub fn failed_turn(turn: &Turn) -> Option<Finding> {
    let ending = turn.ending.filter(|ending| ending.is_abnormal())?;
    Some(Finding {
        kind: FindingKind::TurnFailed {
            turn: turn.number,
            ending,
        },
        level: Level::Alert,
        details: turn.cause.iter().map(Detail::verbatim).collect(),
    })
}

/// The result of the `post_turn` command, with the end of its output if it failed.
pub fn post_turn(turn: &Turn) -> Option<Finding> {
    let run = turn.post_turn.as_ref()?;
    let mut details = vec![Detail::text(DetailText::Command(run.command.clone()))];
    let level = if run.passed() {
        Level::Good
    } else {
        details.extend(run.last_lines().into_iter().map(Detail::verbatim));
        Level::Alert
    };
    Some(Finding {
        kind: FindingKind::PostTurn {
            turn: turn.number,
            run: run.clone(),
        },
        level,
        details,
    })
}
