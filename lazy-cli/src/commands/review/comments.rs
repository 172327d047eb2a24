//! `lazy comments`

use lazy_core::internal::frontend::json;

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Ui, talk};

/// List a task's comments with the agent's replies, or resolve one
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Resolve the comment with this id, such as c1
    #[arg(long, value_name = "ID")]
    resolve: Option<String>,
    /// Print the comments as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (project, code) = (&session.project, session.task(&args.task)?);
    if let Some(id) = &args.resolve {
        project
            .reviews()
            .resolve_comment(&session.actor, &code, id)?;
        if !args.json {
            return ui.say(format!("Resolved {id}."));
        }
    }
    let outline = project.reviews().outline(&code)?;
    let comments = project.reviews().place_comments(&outline)?;
    if args.json {
        return ui.json(&json::comments(&comments));
    }
    if comments.is_empty() {
        ui.tell(format!(
            "Task {code} has no comments. `lazy comment {code} --message TEXT` writes one."
        ));
        return Ok(());
    }
    ui.page(|page| talk::comments(page, &outline, &comments))
}
