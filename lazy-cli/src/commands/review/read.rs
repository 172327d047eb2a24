//! `lazy read`

use lazy_core::internal::frontend::text::count;

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::Outcome;

/// Mark hunks as read, so that you are not shown them again
///
/// A mark survives syncs, rebases and later commits, as long as its hunk stays the same. Once you
/// have viewed some of the code, a hunk that you were not shown stays unread.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Mark one region [default: the whole change]
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    region: Option<String>,
    /// Mark one file or directory. Can be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// Mark them unread again
    #[arg(long)]
    undo: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (project, actor) = (&session.project, &session.actor);
    let outline = &project.reviews().outline(&session.task(&args.task)?)?;
    let region = args
        .region
        .as_deref()
        .map(|id| outline.region(id))
        .transpose()?;
    let files = session.files(outline, args.region.as_deref(), &args.file)?;
    let part = (args.region.is_some() || !args.file.is_empty()).then_some(&files[..]);
    let marks = if args.undo {
        let marks = project.reviews().reading(actor, outline)?.keys(&files);
        project.reviews().mark_read(actor, outline, &marks, false)?;
        marks
    } else {
        project
            .reviews()
            .mark_files_read(actor, outline, region, &files)?
    };

    let seen = match args.undo {
        true => 0,
        false => project
            .reviews()
            .see_shown_withdrawn(actor, outline, part)?,
    };
    if seen > 0 {
        ui.say(format!("Marked {} seen.", count(seen, "withdrawn hunk")))?;
    }

    let reading = project.reviews().reading(actor, outline)?;
    let (left, total) = (reading.tally(&files).unread, reading.total());
    if !args.undo && left > 0 {
        ui.warn(format!(
            "Left unread: {} that your last view did not show. Read the rest with `lazy diff \
             {} --full --unread`.",
            count(left, "hunk"),
            outline.task.code
        ));
    }
    let withdrawn = reading
        .withdrawn
        .iter()
        .filter(|it| it.is_in(outline, part));
    if let (false, withdrawn @ 1..) = (args.undo, withdrawn.count()) {
        ui.warn(format!(
            "Left unread: {} that your last view did not show. See `lazy diff {} --full \
             --unread`.",
            count(withdrawn, "withdrawn hunk"),
            outline.task.code
        ));
    }
    ui.say(format!(
        "Marked {} in {} {}. Unread: {} of {}.",
        count(marks.len(), "hunk"),
        count(marks.chunk_by(|a, b| a.0 == b.0).count(), "file"),
        if args.undo { "unread" } else { "read" },
        total.unread,
        total.hunks,
    ))
}
