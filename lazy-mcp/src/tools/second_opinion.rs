//! The one tool with which an agent that reviews a task writes.

use lazy_core::internal::frontend::Severity;
use lazy_core::{LineRange, Side, TaskCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Reply, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        "lazy_comment",
        Audience::Reviewer,
        COMMENT,
        comment,
    )]
}

const COMMENT: &str = "\
Suggest one comment on the change that you are reviewing. A person keeps it, which sends it to the \
author, or dismisses it. Say what goes wrong, and when, in a sentence or two. To propose the exact \
fix, add a fenced `suggestion` block with the text to put in place of the lines. A comment that was \
made or dismissed before is refused. At most 50 comments, each of at most 1 MiB.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CommentArgs {
    /// The file's path from the repository's root, or its absolute path in your checkout. It need not be a changed one.
    file: String,
    /// The first line, counted from 1, as the file is in your checkout.
    line: u32,
    /// The last line. The default is the first.
    end: Option<u32>,
    /// `old` for lines that the change removes, numbered as on the old side of the patch.
    side: Option<SideArg>,
    /// Markdown.
    body: String,
    /// `high` if the task should not merge without a fix, `low` if it could.
    severity: Option<Severity>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SideArg {
    Old,
    New,
}

/// The comment that was suggested.
#[derive(Serialize, JsonSchema)]
struct Suggested {
    /// The task's code.
    task: TaskCode,
    /// The comment's id, such as `c1`.
    id: String,
}

fn comment(call: &Call, args: CommentArgs) -> Reply<Suggested> {
    let (actor, task) = (call.actor()?, call.task(None)?);
    let lines = LineRange {
        file: args.file,
        side: args.side.map(|side| match side {
            SideArg::Old => Side::Old,
            SideArg::New => Side::New,
        }),
        start: args.line,
        end: args.end.unwrap_or(args.line),
    };
    let reviews = call.project.reviews();
    let id = reviews.suggest_comment(&actor, &task, &args.body, &lines, args.severity)?;
    let id = id.to_string();
    done(Suggested { task, id })
}
