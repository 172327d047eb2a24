//! `lazy read`

use lazy_core::internal::text::count;

use crate::failure::Outcome;
use crate::session::{Session, TaskArg, confirm_unseen};
use crate::ui::Ui;

/// Mark hunks as read, so that you are not shown them again
///
/// A mark lasts through syncs, rebases and later commits, for as long as its hunk stays the same.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Mark one region [default: the whole change]
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    region: Option<String>,
    /// Mark one file. It may be given several times
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// Mark them unread again
    #[arg(long)]
    undo: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let review = session.review(&args.task)?;
    let (outline, reading) = (&review.outline, &review.reading);
    let files = session.files(outline, args.region.as_deref(), &args.file)?;
    if !args.undo {
        confirm_unseen(ui, &review, "Mark it read all the same?")?;
    }
    session
        .project
        .mark_read(&session.actor, outline, &reading.keys(&files), !args.undo)?;

    let (marked, total) = (reading.tally(&files), reading.total());
    let (state, now_unread) = if args.undo {
        ("unread", marked.hunks)
    } else {
        ("read", 0)
    };
    ui.say(format!(
        "Marked {} in {} {state}. Unread: {} of {}.",
        count(marked.hunks, "hunk"),
        count(marked.files, "file"),
        total.unread - marked.unread + now_unread,
        total.hunks,
    ))
}
