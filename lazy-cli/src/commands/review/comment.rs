//! `lazy comment`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lazy_core::{LineRange, Side};

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Queue a comment for a task's agent, and print its id
///
/// A comment on lines follows them through later commits. It reaches the agent with the next turn,
/// which `lazy unblock` starts.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// The comment's text
    #[arg(
        long,
        short,
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present = "suggest"
    )]
    message: Option<String>,
    /// Suggest this text in place of the lines; an empty one deletes them. `lazy comments --apply` commits it
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        requires = "line"
    )]
    suggest: Option<String>,
    /// The file to comment on [default: the task as a whole]
    #[arg(long, value_name = "PATH", requires = "line")]
    file: Option<String>,
    /// The first line
    #[arg(long, value_name = "N", requires = "file")]
    line: Option<u32>,
    /// The last line [default: the first]
    #[arg(long, value_name = "N", requires = "line")]
    end: Option<u32>,
    /// The file before the change, or after it [default: new, unless the file is deleted]
    #[arg(long, requires = "line", value_parser = side())]
    side: Option<Side>,
}

pub fn side() -> impl TypedValueParser<Value = Side> {
    PossibleValuesParser::new(["old", "new"])
        .map(|side| if side == "old" { Side::Old } else { Side::New })
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let outline = session
        .project
        .reviews()
        .outline(&session.task(&args.task)?)?;
    let lines = args.file.zip(args.line).map(|(file, start)| LineRange {
        file: session.repo_path(&outline, &file),
        side: args.side,
        start,
        end: args.end.unwrap_or(start),
    });
    let (reviews, actor) = (session.project.reviews(), &session.actor);
    let body = args.message.unwrap_or_default();
    match args.suggest.zip(lines.as_ref()) {
        Some((text, lines)) => ui.say(reviews.suggest(actor, &outline, &body, lines, &text)?)?,
        None => ui.say(reviews.comment(actor, &outline, &body, lines.as_ref())?)?,
    }
    if outline.in_queue().is_some() {
        let code = &outline.task.code;
        ui.note(match outline.task.turns.is_empty() {
            true => format!(
                "Task {code} is in the queue, and this comment does not keep it from landing. \
                 `lazy queue cancel {code}` takes it out."
            ),
            false => format!(
                "Task {code} is in the queue, which will refuse it while this comment has not reached \
                 its agent. `lazy unblock {code}` takes it out and sends the comment."
            ),
        });
    }
    Ok(())
}
