//! The report that ends a turn, and the declaration that the work is done.

use lazy_core::internal::frontend::{WorktreeStatus, text};
use lazy_core::{Filing, Problem, Report, TaskCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Audience, Tool};
use crate::answer::{Reply, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool {
            vet,
            ..Tool::new("lazy_report", Audience::Agent, REPORT, report)
        },
        Tool::new("lazy_final", Audience::Agent, FINAL, declare_done),
    ]
}

const REPORT: &str = "\
File the report that the reviewer decides from. They read twenty a day, so be brief, and claim only \
what you saw. Skip kinds that do not apply.

- behavior_change: what a user or operator sees differently, in a few sentences, for someone who \
will not read the diff. No file or function names. Diagrams (a mermaid fence) go here. Leave it out \
only if nothing observable changed.
- capabilities_lost: anything now broken, degraded or missing. Never bury it elsewhere.
- how_to_verify: one step per paragraph, each command in its own fenced block, with what to expect \
and the URL of anything you started.
- implementation: how and why, where the diff does not show it. Names belong here; a `name` in \
backticks links to its code.
- commentary: caveats.
Questions go to lazy_raise, not into a section.

Unless the change is one small file, add presentation.groups: the walkthrough. Groups are read in \
order: the core of the change first, then what follows from it, with tests, docs and generated \
files last. Title a group by what it does, and say in its summary what to check. Put every changed \
file, committed or not, in exactly one group; the rest show as \"Other changes\". A file item is a \
path, a directory (src/api/) or a glob, so many files can share one item. A snippet points at the \
lines that matter most. Link a group as [text](#group-ID).

For visual work, attach images with lazy_artifact_add and list them in presentation.screenshots.

Limits: 32 groups, 512 file items, 64 snippet and prose items together, 32 screenshots, 1 MiB. A \
later call replaces this turn's sections; groups and screenshots stay unless sent again. Filing \
does not end the turn.";

/// The report that was stored.
#[derive(Serialize, JsonSchema)]
struct Filed {
    #[serde(flatten)]
    filing: Filing,
    /// The task's code.
    task: TaskCode,
}

fn report(call: &Call, report: Report) -> Reply<Filed> {
    let (actor, task) = call.writer()?;
    let filing = call.project.report(&actor, &task, &report)?;
    done(Filed { filing, task })
}

fn vet(call: &Call, report: Value) -> Option<Vec<Problem>> {
    let (actor, task) = (call.actor().ok()?, call.task(None).ok()?);
    call.project
        .agents()
        .report_problems(&actor, &task, &serde_json::from_value(report).ok()?)
        .ok()
}

const FINAL: &str = "\
Declare the task done and ready to merge. Call it last, once the work is committed and the report \
is filed, and then end your turn. It is refused while a blocking item is open. If the work is not \
done, do not call it: report what is left, and end your turn.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FinalArgs {
    /// One line for the record. It does not replace the report.
    note: Option<String>,
}

/// The task was declared done.
#[derive(Serialize, JsonSchema)]
struct Declared {
    /// The task's code.
    task: TaskCode,
    /// Always true.
    done: bool,
    /// Why the task cannot be merged yet, if its worktree is the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

fn declare_done(call: &Call, args: FinalArgs) -> Reply<Declared> {
    let (actor, task) = call.writer()?;
    let unfinished = call
        .project
        .agents()
        .declare_done(&actor, &task, args.note.as_deref())?;
    done(Declared {
        task,
        done: true,
        note: unfinished.as_ref().map(cannot_merge),
    })
}

fn cannot_merge(place: &WorktreeStatus) -> String {
    let why = match &place.off_branch {
        Some(off_branch) => {
            format!("is {off_branch}. Fix that, and commit your work to the task's branch")
        }
        None => format!(
            "has uncommitted work: {}. Commit it with lazy_commit, or remove it",
            text::list(place.uncommitted.paths(), 20)
        ),
    };
    format!("The task cannot be merged yet, because its worktree {why}.")
}
