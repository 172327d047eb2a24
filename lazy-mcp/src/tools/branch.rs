//! Git operations on an agent's own branch, which its sandbox may block.

use lazy_core::internal::frontend::{ObjectId, REMOVE_SECRETS};
use lazy_core::{OnConflict, RepoPath, Synced, TaskCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Reply, done};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_commit", Audience::Agent, COMMIT, commit),
        Tool::new("lazy_sync", Audience::Agent, SYNC, sync),
    ]
}

const COMMIT: &str = "\
Commit your work to the task's branch: everything uncommitted, new files included, or only `files`. \
It works even if a sandbox blocks git. Only committed work is merged, so delete scratch files first. \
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

/// The result of a commit.
#[derive(Serialize, JsonSchema)]
struct Committed {
    /// The task's code.
    task: TaskCode,
    /// The new commit. Null if nothing was committed.
    commit: Option<ObjectId>,
    /// The credentials whose files were left out of the commit, up to 100.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    /// What to do about those, or that there was nothing to commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

fn commit(call: &Call, args: CommitArgs) -> Reply<Committed> {
    let (actor, task) = call.writer()?;
    let project = &call.project;
    let commit = project
        .agents()
        .commit(&actor, &task, &args.message, &args.files, &call.watch)?;
    let left_out = project.agents().secrets_left_out(&task)?;
    let note = match left_out.is_empty() {
        true => commit.is_none().then_some("There was nothing to commit."),
        false => Some(REMOVE_SECRETS),
    };
    done(Committed {
        task,
        commit,
        left_out: left_out.iter().take(100).map(ToString::to_string).collect(),
        note,
    })
}

const SYNC: &str = "\
Merge the task's target branch into your branch. Use it when lazy_show reports a conflict, or when \
you need work that has landed since you began. Commit first. On a conflict the merge is left in the \
worktree and the files are named: resolve them, then call lazy_commit.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SyncArgs {}

/// The result of merging the target into a task's branch.
#[derive(Serialize, JsonSchema)]
struct SyncResult {
    /// The task's code.
    task: TaskCode,
    #[serde(flatten)]
    merge: Merge,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
enum Merge {
    /// The branch already contains its target.
    UpToDate,
    /// The target was merged.
    Merged {
        /// The branch's new commit.
        head: ObjectId,
    },
    /// The merge has conflicts, and is left in the worktree.
    Conflict {
        /// What to do next.
        note: &'static str,
        /// The files with conflict markers.
        conflicts: Vec<RepoPath>,
    },
}

fn sync(call: &Call, _: SyncArgs) -> Reply<SyncResult> {
    let (actor, task) = call.writer()?;
    let merge = match call.project.tasks().sync(
        &actor,
        &task,
        OnConflict::LeaveInWorktree,
        &call.watch,
    )? {
        Synced::UpToDate => Merge::UpToDate,
        Synced::Merged(head) => Merge::Merged { head },
        Synced::ToResolve { conflicts, .. } => Merge::Conflict {
            note: "The merge is left in the worktree. Resolve these files, then call lazy_commit.",
            conflicts,
        },
    };
    done(SyncResult { task, merge })
}
