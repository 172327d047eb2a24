//! The roles that a server can serve, and the instructions for each.

use lazy_core::TaskCode;
use schemars::{Schema, SchemaGenerator};

use crate::tools;

/// Whom a server serves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// The agent of this task, else of whichever task the project's checkout has at each call.
    Agent(Option<TaskCode>),
    /// An agent that directs tasks and has none of its own.
    Lead,
    /// A lead that may also accept the tasks that a person reviews.
    TrustedLead,
    /// An agent that gives a second opinion on this task. It reads, and suggests comments.
    Reviewer(TaskCode),
    /// An agent that answers a question about this task. It only reads.
    Reader(TaskCode),
}

const AGENT: &str = "\
Your work is reviewed through lazy. The reviewer merges many branches a day and decides from what \
you file here, not from your chat messages. Your task is the branch you are on; on the default \
branch, make a branch first.

Before you end a turn:
1. Commit with lazy_commit. Uncommitted work cannot be merged.
2. Put each question or decision for the reviewer in lazy_raise, never in the report.
3. File lazy_report: first what a user will notice, briefly and without file or function names; \
then how to verify it. If several files changed, add a walkthrough. If the work is visual, add \
screenshots.
4. Call lazy_final if the work is done.

When you are asked to continue a task, call lazy_show first. It has the reviewer's comments and \
decisions, and what blocks the merge. Act on each comment, and answer it with lazy_reply.

A refusal lists every problem and its fix: correct them all and call again. A long result ends with \
the offset of its next page. No tool approves a file or overrides a gate; that is the reviewer's \
decision.";

const LEAD: &str = "\
You direct coding tasks through lazy, and have no task of your own. Each task is a branch with its \
own agent. Name a task by its code, as task_id.

Make a task with lazy_create, one for each change that can be reviewed alone. lazy_list shows who \
must act on each. Review a parked task with lazy_show (the report, and what blocks it), \
lazy_regions (the walkthrough) and lazy_diff. A report is its agent's claim, so check it against \
the diff. Merge with lazy_accept, passing the head that you reviewed. If a task's reviewer is a \
person, only they can accept it, unless this server was started with --accept-any.

A refusal lists every problem and its fix: correct them all and call again. A long result ends with \
the offset of its next page. No tool approves a file or overrides a gate; that is a person's \
decision.";

const REVIEWER: &str = "\
You are giving a second opinion on another agent's change, and can change nothing. lazy_show has \
the report, what lazy found and the earlier comments, and lazy_diff the change that you are to \
review. Suggest each comment with lazy_comment. A long result ends with the offset of its next page.";

const READER: &str = "\
You are answering a question about a task, and can change nothing. lazy_show has the task's report \
and comments, and lazy_diff its change. A long result ends with the offset of its next page.";

impl Role {
    /// What the server tells the model before it calls anything.
    pub fn instructions(&self) -> &'static str {
        match self {
            Self::Agent(_) => AGENT,
            Self::Lead | Self::TrustedLead => LEAD,
            Self::Reviewer(_) => REVIEWER,
            Self::Reader(_) => READER,
        }
    }

    /// The tools that this role is shown, each with its description and schema.
    pub fn tools(&self) -> Vec<rmcp::model::Tool> {
        tools::of(self).map(tools::Tool::listing).collect()
    }

    /// Each tool's name, with the schema of its result. These are for the docs: in the list of
    /// tools they would take up the model's context.
    pub fn result_schemas(
        &self,
        generator: fn() -> SchemaGenerator,
    ) -> Vec<(&'static str, Schema)> {
        tools::of(self)
            .map(|tool| (tool.name, (tool.result_schema)(generator())))
            .collect()
    }

    pub(crate) fn is_lead(&self) -> bool {
        matches!(self, Self::Lead | Self::TrustedLead)
    }
}
