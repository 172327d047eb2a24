//! `lazy diff`

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use lazy_core::internal::frontend::text::{count, list};
use lazy_core::internal::frontend::{
    Highlighting, Outline, PatchFor, ReadingPlan, ReadingScope, Region, Review, ToRead,
    WorktreeStatus, json,
};
use lazy_core::{DiffOptions, WithdrawnHunk};

use crate::session::{Session, TaskArg};
use crate::ui::failure::{Outcome, unwritten};
use crate::ui::styled::{BOLD, CYAN, DIM, Line, YELLOW, line};
use crate::ui::{Excerpt, Page, Pager, Painter, Ui, folds, report, rounds, sizes};

/// Show a task's change: each file's counts, or with --full its code
///
/// Files come in the walkthrough's order. On a terminal, --full shows the agent's notes and your
/// comments among the code, and folds what you have read, what only moved, and other mechanical
/// changes. Piped, it is a whole patch for `git apply`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Show the changed lines
    #[arg(long)]
    full: bool,
    /// Show one region only
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    region: Option<String>,
    /// Show one file or directory only. Can be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,
    /// Hide the hunks that you have marked read
    #[arg(long)]
    unread: bool,
    /// Show what has changed since you last read or signed off, without what a sync brought
    #[arg(long, conflicts_with_all = ["region", "turn", "commit"])]
    since_review: bool,
    /// Show what one turn did
    #[arg(long, value_name = "N", conflicts_with_all = ["region", "commit"])]
    turn: Option<usize>,
    /// Show one commit of the task. HEAD is the task's head
    #[arg(long, value_name = "REV", conflicts_with = "region")]
    commit: Option<String>,
    /// Ignore whitespace when comparing lines
    #[arg(short = 'w', long, alias = "ignore-all-space")]
    ignore_whitespace: bool,
    /// Show every line, with nothing folded
    #[arg(long, requires = "full")]
    unfold: bool,
    /// Print the counts as JSON
    #[arg(long, conflicts_with = "full")]
    json: bool,
}

impl Args {
    fn options(&self) -> DiffOptions {
        let options = match (self.turn, &self.commit) {
            (Some(number), _) => DiffOptions::turn(number),
            (_, Some(revision)) => DiffOptions::commit(revision),
            _ if self.since_review => DiffOptions::since_review(),
            _ => DiffOptions::default(),
        };
        options.with_ignore_whitespace(self.ignore_whitespace)
    }
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (project, actor) = (&session.project, &session.actor);
    let outline = session.read(&args.task, |code| project.reviews().outline(code))?;
    let mut outline = project.reviews().select(actor, outline, &args.options())?;
    let region = args
        .region
        .as_deref()
        .map(|id| outline.region(id).cloned())
        .transpose()?;
    let region = region.as_ref();
    let mut files = session.files(&outline, args.region.as_deref(), &args.file)?;
    let named = (!args.file.is_empty()).then(|| files.clone());
    let notes = outline.partial.iter().flat_map(|partial| partial.notes());
    let scope = Vec::from_iter(notes.chain(scope(&outline, region, named.as_deref(), args.unread)));
    let part = (region.is_some() || named.is_some()).then(|| files.clone());
    // Code counts as shown only once all of it is written: `head`, or `q` in the pager, cuts it short.
    let note_code = |outline: &Outline, withdrawn: &[&WithdrawnHunk]| {
        let reviews = project.reviews();
        reviews.mark_code_shown(actor, outline, part.as_deref());
        reviews.mark_withdrawn_shown(actor, outline, withdrawn);
    };
    let note_look = |outline: &Outline| match (args.full, args.json || part.is_some()) {
        (true, _) => project.reviews().mark_code_shown(actor, outline, Some(&[])),
        (false, true) => project
            .reviews()
            .mark_fetched(actor, outline, part.as_deref()),
        (false, false) => project.reviews().mark_shown(actor, outline),
    };
    if args.full && ui.width().is_none() {
        scope.into_iter().for_each(|scope| ui.note(scope));
        note_look(&outline);
        patch(ui, &session, &outline, &files, args.unread)?;
        // A patch has no place for these, and must not look as if it were all there is to see.
        let mut hunks = project.reviews().withdrawn(actor, &outline)?;
        hunks.retain(|hunk| hunk.is_in(&outline, part.as_deref()));
        let mut page = Page::new(None);
        let hunks = Vec::from_iter(&hunks);
        rounds::withdrawn(&mut page, &hunks, true);
        page.lines.iter().for_each(|line| ui.tell(line.text()));
        note_code(&outline, &hunks);
        return Ok(());
    }

    project.reviews().fold(&mut outline)?;
    let review = project.reviews().review_of(actor, outline)?;
    note_look(&review.outline);
    files.retain(|&file| !args.unread || review.reading.tally(&[file]).unread > 0);
    if args.json {
        return ui.json(&json::diff(&review, &files, region));
    }
    let mut page = Page::new(ui.width());
    for scope in scope {
        page.say(line(scope, YELLOW));
    }
    review
        .uncommitted_work()
        .iter()
        .for_each(|found| report::finding(&mut page, found));
    let withdrawn = review.reading.withdrawn.iter();
    let withdrawn =
        Vec::from_iter(withdrawn.filter(|it| it.is_in(&review.outline, part.as_deref())));
    rounds::withdrawn(&mut page, &withdrawn, args.full);
    page.gap();
    if files.is_empty() {
        page.message(match (args.unread, withdrawn.is_empty()) {
            (true, true) => "Nothing is unread.",
            (true, false) => "Nothing else is unread.",
            (false, _) => "There are no changes.",
        });
        if args.since_review {
            let whole = project.reviews().outline(&review.outline.task.code)?;
            let unread = project.reviews().reading(actor, &whole)?.total().unread;
            if unread > 0 {
                page.hint(format!(
                    "The whole change still has {}: `lazy diff {} --full --unread`.",
                    count(unread, "unread hunk"),
                    whole.task.code
                ));
            }
        }
    } else if args.full {
        let scope = ReadingScope {
            region,
            ..ReadingScope::default()
        };
        let mut plan = ReadingPlan::with_repeats(&review, &scope);
        if let Some(named) = &named {
            plan.keep_files(named);
        }
        let to_read = to_read(&review, &files);
        if to_read.has_folds() && !args.unfold {
            let hint = Line::sentence("`--unfold` shows every line", DIM);
            page.say(Line::dotted([
                folds::to_read(&to_read),
                folds::reasons(&to_read),
                hint,
            ]));
            page.gap();
        }
        let _open = full(ui, &session, &review, plan, &args, &page.lines)?;
        note_code(&review.outline, &withdrawn);
        return Ok(());
    } else {
        counts(&mut page, &review, &files);
    }
    let mut pager = ui.pager();
    pager.print(&page.lines)?;
    if args.full {
        note_code(&review.outline, &withdrawn);
    }
    Ok(())
}

/// What the diff leaves out, if anything.
fn scope(
    outline: &Outline,
    region: Option<&Region>,
    named: Option<&[usize]>,
    unread: bool,
) -> Option<String> {
    let all = count(outline.change.len(), "file");
    let part = match region {
        Some(region) => Some(format!(
            "region {} ({} of {all})",
            region.id,
            region.files.len()
        )),
        None => named.map(|files| format!("{} of {all}", files.len())),
    };
    Some(match (part, unread) {
        (Some(part), true) => format!("This diff is scoped to the unread hunks of {part}."),
        (Some(part), false) => format!("This diff is scoped to {part}."),
        (None, true) => "This diff is scoped to the unread hunks.".into(),
        (None, false) => return None,
    })
}

fn counts(page: &mut Page, review: &Review, files: &[usize]) {
    let regions = &review.outline.regions.list;
    let mut heading = vec![None; review.outline.change.len()];
    for region in regions {
        region
            .files
            .iter()
            .for_each(|&file| heading[file] = Some(region));
    }
    let mut above = None;
    let rows = sizes::files(
        &review.outline,
        &review.reading,
        &sizes::to_read(review),
        files,
    );
    for (&file, row) in files.iter().zip(rows) {
        if let Some(region) = heading[file].filter(|region| above != Some(&region.id)) {
            page.gap();
            page.say(line(&region.title, BOLD).add(format!("  [{}]", region.id), CYAN));
            above = Some(&region.id);
        }
        page.indent(|page| page.push(row));
    }
    page.gap();
    let size = sizes::size(&review.reading.tally(files));
    page.say(Line::dotted([
        folds::to_read(&to_read(review, files)),
        size,
    ]));
}

fn to_read(review: &Review, files: &[usize]) -> ToRead {
    let each = review.to_read();
    ToRead::sum(files.iter().map(|&file| &each[file]))
}

/// Streams the diff into the pager, after the lines of `preface`. Returns the pager, still open.
fn full(
    ui: &Ui,
    session: &Session,
    review: &Review,
    mut plan: ReadingPlan,
    args: &Args,
    preface: &[Line],
) -> Outcome<Pager> {
    let unread_only = args.unread;
    plan.steps
        .retain(|step| !unread_only || step.is_unread(review));
    let painter = Painter {
        review,
        plan: &plan,
        theme: ui.theme(),
        width: ui.width().unwrap_or(80),
        unread_only,
        unfolded: args.unfold,
    };
    let parts: Vec<_> = plan.steps.iter().map(|step| &step.part).collect();
    let read = session
        .project
        .reviews()
        .read_marks(&session.actor, &review.outline)?;
    let detail = if ui.colour() {
        Highlighting::Syntax
    } else {
        Highlighting::Plain
    };
    let mut pager = ui.pager();
    let mut printed = pager.print(preface);
    session.project.reviews().paint(
        &review.outline,
        &read,
        &parts,
        detail,
        |at, canvas| (at, Excerpt::of(parts[at], canvas)),
        |(at, excerpt)| {
            painter.stream(&plan.steps[at], &excerpt, &mut |lines| {
                if printed.is_ok() {
                    printed = pager.print(&lines);
                }
            });
            go_on(&printed)
        },
    )?;
    printed.map(|()| pager)
}

/// Writes the patch, and meanwhile looks for work that is not in it.
fn patch(ui: &Ui, session: &Session, outline: &Outline, files: &[usize], unread: bool) -> Outcome {
    let project = &session.project;
    let read = unread
        .then(|| project.reviews().read_marks(&session.actor, outline))
        .transpose()?;
    std::thread::scope(|threads| {
        threads.spawn(|| match project.tasks().worktree_status(&outline.task) {
            Ok(place) => place
                .iter()
                .for_each(|place| warn_of_uncommitted(ui, place)),
            Err(error) => ui.warn(format!("The worktree may hold uncommitted work. {error}")),
        });
        let (mut out, mut written) = (BufWriter::with_capacity(64 << 10, io::stdout()), Ok(()));
        project
            .reviews()
            .patch(outline, files, read.as_ref(), PatchFor::Git, |patch| {
                written = out.write_all(&patch);
                go_on(&written)
            })?;
        written.and_then(|()| out.flush()).map_err(unwritten)
    })
}

fn warn_of_uncommitted(ui: &Ui, place: &WorktreeStatus) {
    if let Some(off_branch) = &place.off_branch {
        ui.warn(format!("The worktree is {off_branch}."));
    }
    if !place.uncommitted.is_clean() {
        ui.warn(format!(
            "Uncommitted work is not in this diff: {}.",
            list(place.uncommitted.paths(), 10)
        ));
    }
}

fn go_on<E>(written: &Result<(), E>) -> ControlFlow<()> {
    match written {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    }
}
