//! An agent's other messages to its reviewer: questions, replies and reasons.

use lazy_core::NewItem;
use lazy_core::{RepoPath, TaskCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Reply, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_raise", Audience::Agent, RAISE, raise),
        Tool::new("lazy_reply", Audience::Agent, REPLY, reply),
        Tool::new(
            "lazy_justify_protected",
            Audience::Agent,
            PROTECTED,
            justify_protected,
        ),
        Tool::new(
            "lazy_justify_maintain",
            Audience::Agent,
            MAINTAIN,
            justify_maintain,
        ),
    ]
}

const RAISE: &str = "\
Raise one question, decision or follow-up with the reviewer, who sees it prominently. Write it so \
that it can be decided without reading the diff: the question, the options, and which you would \
choose. Give a title, content or both; at most 1 MiB.

Make it blocking only if the task must not merge without an answer. Then finish what you can, file \
your report and end your turn: the answer arrives with your next turn, and in lazy_show. Anything \
else, such as a bug that you noticed nearby, is not blocking. Returns an id for the report's \
raised_item_ids.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RaiseArgs {
    /// Whether the merge must wait for a decision.
    blocking: bool,
    /// The question or the follow-up, in one line.
    title: Option<String>,
    /// What the reviewer needs to know to decide, in Markdown.
    content: Option<String>,
    /// Why it matters, or why you could not settle it yourself.
    explanation: Option<String>,
    /// The possible answers, the one that you recommend first.
    #[serde(default)]
    options: Vec<String>,
    /// For a follow-up: a code for the task that it could become, such as `fix-retry`.
    proposed_code: Option<String>,
    /// For a follow-up: that task's prompt, complete without this conversation.
    proposed_prompt: Option<String>,
}

/// The item that was raised.
#[derive(Serialize, JsonSchema)]
struct Raised {
    /// The task's code.
    task: TaskCode,
    /// The item's id, such as `r1`.
    id: String,
    /// Whether accept is refused while it is open.
    blocking: bool,
}

fn raise(call: &Call, args: RaiseArgs) -> Reply<Raised> {
    let item = NewItem {
        blocking: args.blocking,
        title: args.title.unwrap_or_default(),
        content: args.content,
        explanation: args.explanation,
        options: args.options,
        proposed_code: args.proposed_code.map(|code| code.parse()).transpose()?,
        proposed_prompt: args.proposed_prompt,
    };
    let (actor, task) = call.writer()?;
    let id = call.project.agents().raise(&actor, &task, item)?;
    done(Raised {
        task,
        id,
        blocking: args.blocking,
    })
}

const REPLY: &str = "\
Answer one of the reviewer's comments, after acting on it. Say in a sentence or two what you \
changed, or why you did not. lazy_show lists the comments with their ids and replies. Only the reviewer \
resolves a comment. At most 1 MiB.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReplyArgs {
    /// The comment's id.
    comment_id: String,
    /// Markdown.
    body: String,
}

/// The reply was stored.
#[derive(Serialize, JsonSchema)]
struct Replied {
    /// The task's code.
    task: TaskCode,
    /// The comment's id, as it was given.
    replied_to: String,
}

fn reply(call: &Call, args: ReplyArgs) -> Reply<Replied> {
    // A branch that has no task yet has no comments, so this never creates a task.
    let task = call.task(None)?;
    call.project
        .reviews()
        .reply(&call.actor()?, &task, &args.comment_id, &args.body)?;
    done(Replied {
        task,
        replied_to: args.comment_id,
    })
}

const PROTECTED: &str = "\
Say why you are keeping a change to a protected file: one file, one short reason. lazy_show lists \
the protected files that you changed. The reason is shown beside the file and approves nothing; the \
reviewer still decides. If the task does not need the change, restore the file instead, and no \
call is needed. If you edit the file again, give the reason again.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ProtectedArgs {
    /// Its path from the repository's root.
    file: String,
    /// Why the task needs this change. If it loosens a test, say so.
    reason: String,
}

/// The reason was stored.
#[derive(Serialize, JsonSchema)]
struct JustifiedFile {
    /// The task's code.
    task: TaskCode,
    /// The protected file.
    file: RepoPath,
    /// A reminder that the reason approves nothing.
    note: &'static str,
}

fn justify_protected(call: &Call, args: ProtectedArgs) -> Reply<JustifiedFile> {
    let (actor, task) = call.writer()?;
    let file = call
        .project
        .agents()
        .justify_protected(&actor, &task, &args.file, &args.reason)?;
    let note = "The reason is recorded. It approves nothing: the reviewer decides.";
    done(JustifiedFile { task, file, note })
}

const MAINTAIN: &str = "\
Say why you left a maintained group of files, such as a changelog, untouched: one group, one short \
reason. lazy_show lists the groups. If your change does call for an update, make it instead, and no \
call is needed.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MaintainArgs {
    /// The group's title.
    group: String,
    /// Why this change needs no update there.
    reason: String,
}

/// The reason was stored.
#[derive(Serialize, JsonSchema)]
struct JustifiedGroup {
    /// The task's code.
    task: TaskCode,
    /// The group's title.
    group: String,
}

fn justify_maintain(call: &Call, args: MaintainArgs) -> Reply<JustifiedGroup> {
    let (actor, task) = call.writer()?;
    let group = call
        .project
        .agents()
        .justify_maintain(&actor, &task, &args.group, &args.reason)?;
    done(JustifiedGroup { task, group })
}
