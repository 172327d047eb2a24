//! Creating and ending tasks: any task for a lead, its own subtasks for a task's agent.

use lazy_core::internal::frontend::json;
use lazy_core::{AcceptOptions, CloseOptions, NewTask, Status, TaskCode, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Answer, Refusal, Reply, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "lazy_create",
            Audience::Agent,
            CREATE_SUBTASK,
            create_subtask,
        ),
        Tool::new("lazy_create", Audience::Lead, CREATE, create),
        Tool::new("lazy_accept", Audience::Both, ACCEPT, accept),
        Tool::new("lazy_close", Audience::Both, CLOSE, close),
        Tool::new("lazy_revert", Audience::Lead, REVERT, revert),
    ]
}

const CREATE_SUBTASK: &str = "\
Make a subtask of your task, for a part that another agent can do alone. It branches from your last \
commit when it starts, and is merged back into your branch. You are its reviewer: run it with \
lazy_start, then end it with lazy_accept or lazy_close. For work outside your task's goal, use \
lazy_raise instead.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Brief {
    /// The outcome in one line. It becomes the subject of the merge commit.
    goal: String,
    /// A short name, such as `fix-retry`. Default: made from the goal.
    code: Option<String>,
    /// Everything that the task's agent needs to know, and how to tell that it is done. That agent
    /// sees nothing of your conversation.
    prompt: Option<String>,
}

impl Brief {
    fn into_task(self, parent: Option<String>) -> Answer<NewTask> {
        let code = self.code.map(|code| code.parse()).transpose()?;
        let new = NewTask::new(self.goal);
        let new = code.into_iter().fold(new, NewTask::with_code);
        let new = self.prompt.into_iter().fold(new, NewTask::with_prompt);
        Ok(parent.into_iter().fold(new, NewTask::with_parent))
    }
}

fn create_subtask(call: &Call, brief: Brief) -> Reply<json::Task> {
    let new = brief.into_task(None)?;
    let (actor, _) = call.writer()?;
    created(call, &call.project.tasks().create(&actor, new)?)
}

fn created(call: &Call, code: &TaskCode) -> Reply<json::Task> {
    done(json::task(&call.project.tasks().task(code)?))
}

const CREATE: &str = "\
Make a task, for one change that can be reviewed and merged alone. It waits in the backlog until \
lazy_start runs it. The result's `reviewer` says who may accept it: `human` means only a person.";

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct CreateArgs {
    #[serde(flatten)]
    brief: Brief,
    /// The task or branch that it starts from and is merged into. Default: the default branch.
    parent: Option<String>,
}

fn create(call: &Call, args: CreateArgs) -> Reply<json::Task> {
    let new = args.brief.into_task(args.parent)?;
    created(call, &call.project.tasks().create(&call.actor()?, new)?)
}

const ACCEPT: &str = "\
Merge a task that you have reviewed into its target. A task's agent may accept only subtasks that it \
created. The project's check runs first, which can take minutes. A refusal changes nothing and \
lists every blocker: have the task's agent fix them, or leave them to a person. No tool can \
override a blocker.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AcceptArgs {
    /// The task's code.
    task_id: String,
    /// The commit that you reviewed, from lazy_show. The accept is refused if the task's head is
    /// now another commit.
    head: Option<String>,
    /// Why, for the record and the commit message.
    reason: Option<String>,
}

fn accept(call: &Call, args: AcceptArgs) -> Reply<json::AcceptResult> {
    let task = args.task_id.parse()?;
    let options = AcceptOptions::default().with_watch(call.watch.clone());
    let options = args
        .head
        .into_iter()
        .fold(options, AcceptOptions::with_head);
    let options = args
        .reason
        .into_iter()
        .fold(options, AcceptOptions::with_reason);
    let acceptance = call.project.accept(&call.actor()?, &task, &options)?;
    match acceptance.accepted() {
        true => done(acceptance.to_json()),
        false => Err(not_accepted(&task, acceptance.verdict())),
    }
}

/// The notices come first, so that the message ends with the remedy.
fn not_accepted(task: &TaskCode, verdict: &Verdict) -> Refusal {
    let notices = (verdict.notices().iter())
        .map(|notice| format!("\n\nNotice [{}]: {}", notice.code(), notice.message()));
    let blockers = (verdict.blockers().iter())
        .map(|blocker| format!("\n\nBlocker [{}]: {}", blocker.code(), blocker.message()));
    let reasons: String = notices.chain(blockers).collect();
    Refusal(format!("Task {task} was not accepted.{reasons}"))
}

const CLOSE: &str = "\
End a task without merging it. Its work is kept, and a person can reopen it. A task's agent may \
close only subtasks that it created. A task that is working, or has open subtasks, is refused.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CloseArgs {
    /// The task's code.
    task_id: String,
    /// Why, for the record.
    reason: Option<String>,
}

/// The task was closed.
#[derive(Serialize, JsonSchema)]
struct Closed {
    /// The task's code.
    task: TaskCode,
    /// Always `closed`.
    status: Status,
    /// Other messages, such as where its work is kept.
    notes: Vec<String>,
}

fn close(call: &Call, args: CloseArgs) -> Reply<Closed> {
    let task = args.task_id.parse()?;
    let options = CloseOptions::default().with_reason(args.reason.unwrap_or_default());
    let notes = call
        .project
        .tasks()
        .close(&call.actor()?, &task, &options, &call.watch)?;
    done(Closed {
        task,
        status: Status::Closed,
        notes,
    })
}

const REVERT: &str = "\
Make a task whose change undoes an accepted task. The target does not change until a person accepts \
the new task. If the result lists `conflicts`, lazy_start has an agent resolve them.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RevertArgs {
    /// The accepted task's code.
    task_id: String,
    /// A short name for the new task. Default: `revert-` and the accepted task's code.
    code: Option<String>,
}

fn revert(call: &Call, args: RevertArgs) -> Reply<json::Revert> {
    let (task, code) = (
        args.task_id.parse()?,
        args.code.map(|code| code.parse()).transpose()?,
    );
    let revert = (call.project.tasks()).revert(&call.actor()?, &task, code.as_ref())?;
    done(json::revert(revert.task(), revert.conflicts()))
}
