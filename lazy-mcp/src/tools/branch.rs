//! Git's work on an agent's own branch, which its sandbox may keep it from doing.

use lazy_core::internal::frontend::{REMOVE_SECRETS, Synced};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Audience, Tool};
use crate::answer::{Answer, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_commit", Audience::Agent, COMMIT, commit),
        Tool::new("lazy_sync", Audience::Agent, SYNC, sync),
    ]
}

const COMMIT: &str = "\
Commit your work to the task's branch: everything uncommitted, new files included, or only `files`. \
It works where a sandbox stops git. Only committed work is merged, so delete scratch files first. \
It also concludes a merge that lazy_sync left, once no conflict markers remain.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CommitArgs {
    /// A short imperative subject; then, after a blank line, why.
    message: String,
    /// Files or directories, from the repository's root. Leave it out to commit everything.
    #[serde(default)]
    files: Vec<String>,
}

fn commit(call: &Call, args: CommitArgs) -> Answer {
    let (actor, task) = call.writer()?;
    let project = &call.project;
    let commit = project
        .agents()
        .commit(&actor, &task, &args.message, &args.files, &call.watch)?;
    let mut answer = json!({ "task": task, "commit": commit });
    let left_out = project.agents().secrets_left_out(&task)?;
    if !left_out.is_empty() {
        answer["left_out"] = left_out.iter().take(100).map(ToString::to_string).collect();
        answer["note"] = REMOVE_SECRETS.into();
    } else if commit.is_none() {
        answer["note"] = "There was nothing to commit.".into();
    }
    done(answer)
}

const SYNC: &str = "\
Merge the task's target branch into your branch. Use it when lazy_show reports a conflict, or when \
you need work that has landed since you began. Commit first. On a conflict the merge is left in the \
worktree and the files are named: resolve them, then call lazy_commit.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SyncArgs {}

fn sync(call: &Call, _: SyncArgs) -> Answer {
    let (actor, task) = call.writer()?;
    done(
        match call
            .project
            .tasks()
            .sync(&actor, &task, true, &call.watch)?
        {
            Synced::UpToDate => json!({ "task": task, "result": "up_to_date" }),
            Synced::Merged(head) => json!({ "task": task, "result": "merged", "head": head }),
            Synced::ToResolve { conflicts, .. } => json!({
                "task": task,
                "result": "conflict",
                "note": "The merge is left in the worktree. Resolve these files, then call lazy_commit.",
                "conflicts": conflicts,
            }),
        },
    )
}
