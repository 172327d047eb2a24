//! `lazy regions`

use std::mem::ManuallyDrop;

use lazy_core::internal::frontend::text::{count, list};
use lazy_core::internal::frontend::{OnShow, Outline, Region, RegionsReview, json};

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::styled::{PLAIN, line};
use crate::ui::{Page, Ui, done, sizes};

/// List a task's regions, sign them off, or set their owners
///
/// Regions are the walkthrough's groups or the task's accepted subtasks. A sign-off goes stale only
/// when the diff of its region changes. Signing off is refused if the region has changed since you
/// last saw it.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// One region only [default: all of them]
    #[arg(long, value_name = "ID")]
    region: Option<String>,
    /// List each region's files
    #[arg(long)]
    files: bool,
    /// Sign off, and mark the hunks read. With no regions, this is for the whole change
    #[arg(long, conflicts_with = "unsign")]
    sign_off: bool,
    /// Withdraw your sign-off
    #[arg(long)]
    unsign: bool,
    /// Set who should review the region. An empty name clears the owner
    #[arg(long, value_name = "NAME", requires = "region")]
    owner: Option<String>,
    /// Print the regions as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let regions = |code: &_| session.project.reviews().regions(&session.actor, code);
    let review = match args.sign_off || args.unsign || args.owner.is_some() {
        true => regions(&session.task(&args.task)?)?,
        false => session.read(&args.task, regions)?,
    };
    // The process is about to exit, and freeing a large review is slow.
    let mut review = ManuallyDrop::new(review);
    let done = annotate(&session, &review.outline, &args)?;
    let mark_fetched = |outline: &Outline, files: Option<&[usize]>| {
        (session.project.reviews()).mark_fetched(&session.actor, outline, files)
    };
    if !done.is_empty() {
        mark_fetched(&review.outline, Some(&[]));
        if !args.json {
            return ui.say(done.join("\n"));
        }
        *review = regions(&review.outline.task.code)?;
    }
    let only = args
        .region
        .as_deref()
        .map(|id| review.outline.region(id))
        .transpose()?;
    mark_fetched(&review.outline, only.map(|region| &region.files[..]));
    match args.json {
        true => ui.json(&json::regions(&review, only)),
        false => ui.page(|page| draw(page, &review, only, args.files)),
    }
}

/// Applies the flags, and returns a message saying what was done.
fn annotate(session: &Session, outline: &Outline, args: &Args) -> Outcome<Vec<String>> {
    let (project, actor) = (&session.project, &session.actor);
    let (id, mut done) = (args.region.as_deref(), Vec::new());
    let what = match id {
        Some(id) => format!("region {}", outline.region(id)?.id),
        None if outline.regions.list.is_empty() => "the whole change".into(),
        None => {
            let ids: Vec<_> = outline
                .signable()
                .into_iter()
                .flatten()
                .map(|region| &region.id)
                .collect();
            format!("{} ({})", count(ids.len(), "region"), list(&ids, 8))
        }
    };
    if args.sign_off {
        project
            .reviews()
            .sign_off(actor, outline, id, OnShow::Stored)?;
        done.push(done::sign_off(&what, true));
    }
    if args.unsign {
        done.push(match project.reviews().unsign(actor, outline, id)? {
            true => done::sign_off(&what, false),
            false => format!("You have not signed off {what}, so nothing was withdrawn."),
        });
    }
    if let Some((id, owner)) = id.zip(args.owner.as_deref()) {
        project.reviews().set_owner(actor, outline, id, owner)?;
        done.push(match owner.trim() {
            "" => format!("Nobody owns {what} now."),
            owner => format!("{owner} owns {what} now."),
        });
    }
    Ok(done)
}

fn draw(page: &mut Page, review: &RegionsReview, only: Option<&Region>, files: bool) {
    let (outline, reading) = (&review.outline, &review.reading);
    for region in only.map_or(&outline.regions.list[..], std::slice::from_ref) {
        page.gap();
        sizes::region(page, outline, reading, region);
        if files {
            page.item(line("   ", PLAIN), |page| {
                page.lines = sizes::files(outline, reading, &[], &region.files)
            });
        }
    }
    page.gap();
    review.notes().iter().for_each(|note| page.message(note));
    let whole = sizes::sign_offs(outline, reading, None);
    if !whole.is_empty() {
        page.say(line("The whole change: ", PLAIN).join(whole));
    }
    page.lines.pop_if(|last| last.is_empty());
}
