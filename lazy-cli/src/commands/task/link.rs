//! `lazy link`

use lazy_core::internal::frontend::json;
use lazy_core::{BranchName, NewLink, TaskCode};

use crate::session::Session;
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui};

/// Create a task from an existing branch, or from a pull request
///
/// The branch need not be checked out, and lazy never deletes it. None of a pull request's code runs
/// until you trust, check, start or accept the task.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The branch [default: the one that is checked out here]
    branch: Option<BranchName>,
    /// A pull request, from a fork too. It gives the default code, goal and parent
    #[arg(long, value_name = "NUMBER|URL", conflicts_with = "branch")]
    pr: Option<String>,
    /// The task's name [default: made from the branch name]
    #[arg(long)]
    code: Option<TaskCode>,
    /// The task's goal, in one line [default: the subject of its last commit]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: Option<String>,
    /// The task or branch to merge into [default: the default branch]
    #[arg(long, value_name = "TASK|BRANCH")]
    parent: Option<String>,
    /// Print the task as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(
    ui: &Ui,
    Args {
        branch,
        pr,
        code,
        goal,
        parent,
        json,
    }: Args,
) -> Outcome {
    let Session { project, actor, .. } = &Session::open(ui)?;
    let new = NewLink::default();
    let new = branch.into_iter().fold(new, NewLink::with_branch);
    let new = code.into_iter().fold(new, NewLink::with_code);
    let new = goal.into_iter().fold(new, NewLink::with_goal);
    let new = parent.into_iter().fold(new, NewLink::with_parent);
    let linked = match pr {
        Some(pull) => {
            Meter::new().during(|watch| project.pulls().link(actor, &pull, new, watch))?
        }
        None => project.tasks().link(actor, new)?,
    };
    let task = project.tasks().task(&linked)?;
    if json {
        return ui.json(&json::task(&task));
    }
    ui.say(format!(
        "Linked task {}, to land on {}.",
        task.code, task.target
    ))?;
    ui.tell(format!("Read it with `lazy show {}`.", task.code));
    Ok(())
}
