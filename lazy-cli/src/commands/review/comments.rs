//! `lazy comments`

use lazy_core::TaskCode;
use lazy_core::internal::frontend::json;

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::{Meter, Ui, done, opinion, talk};

/// List a task's comments with their replies, or act on one
///
/// An ID names a comment, such as c1, or a reply, such as c1.2. Your reply or edit reaches the agent
/// with the next turn.
#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("action").args(["reply", "edit", "delete", "resolve", "reopen", "apply", "keep", "dismiss"])))]
#[command(group(clap::ArgGroup::new("written").args(["reply", "edit", "apply"])))]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Reply to this comment. That reopens it if it is resolved
    #[arg(long, value_name = "ID", requires = "message")]
    reply: Option<String>,
    /// Replace the text of your own comment or reply
    #[arg(long, value_name = "ID", requires = "message")]
    edit: Option<String>,
    /// Delete your own comment or reply
    #[arg(long, value_name = "ID")]
    delete: Option<String>,
    /// Keep these suggested comments, or a question: that queues them for the agent
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    keep: Vec<String>,
    /// Dismiss these suggested comments
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    dismiss: Vec<String>,
    /// Resolve this comment
    #[arg(long, value_name = "ID")]
    resolve: Option<String>,
    /// Reopen this resolved or dismissed comment
    #[arg(long, value_name = "ID")]
    reopen: Option<String>,
    /// Commit the change that this comment or reply suggests, and resolve it
    #[arg(long, value_name = "ID")]
    apply: Option<String>,
    /// The text for --reply or --edit, or the commit message for --apply
    #[arg(
        long,
        short,
        value_name = "TEXT",
        allow_hyphen_values = true,
        requires = "written"
    )]
    message: Option<String>,
    /// Print the comments as JSON
    #[arg(long)]
    json: bool,
}

/// Does what the flags ask, and returns a message that says so.
fn act(session: &Session, code: &TaskCode, args: &Args) -> Outcome<Option<String>> {
    let (reviews, actor) = (session.project.reviews(), &session.actor);
    let message = args.message.as_deref();
    Ok(Some(if let Some(id) = &args.reply {
        reviews.reply(actor, code, id, message.unwrap_or_default())?;
        format!("Replied to {id}. `lazy unblock {code}` sends it to the agent.")
    } else if let Some(id) = &args.edit {
        reviews.edit_comment(actor, code, id, message.unwrap_or_default())?;
        format!("Edited {id}.")
    } else if let Some(id) = &args.delete {
        reviews.delete_comment(actor, code, id)?;
        format!("Deleted {id}.")
    } else if !args.keep.is_empty() {
        reviews.keep_comments(actor, code, &args.keep)?;
        let ids = args.keep.join(", ");
        format!("Kept {ids}. `lazy unblock {code}` sends your feedback to the agent.")
    } else if !args.dismiss.is_empty() {
        reviews.dismiss_comments(actor, code, &args.dismiss)?;
        format!("Dismissed {}.", args.dismiss.join(", "))
    } else if let Some(id) = &args.resolve {
        reviews.resolve_comment(actor, code, id)?;
        format!("Resolved {id}.")
    } else if let Some(id) = &args.reopen {
        reviews.reopen_comment(actor, code, id)?;
        format!("Reopened {id}.")
    } else if let Some(id) = &args.apply {
        let apply = |watch: &_| reviews.apply_suggestion(actor, code, id, message, watch);
        done::suggestion(id, &Meter::new().during(apply)?)
    } else {
        return Ok(None);
    }))
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    if let Some(done) = act(&session, &session.task(&args.task)?, &args)?.filter(|_| !args.json) {
        return ui.say(done);
    }
    let (project, code) = (&session.project, session.task_to_read(&args.task)?);
    let outline = project.reviews().outline_for(&session.actor, &code)?;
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
    ui.page(|page| {
        talk::comments(page, &outline, &comments);
        opinion::how_to_keep(page, &outline.task);
    })
}
