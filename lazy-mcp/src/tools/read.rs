//! Reading tasks: the inbox, a task's state, its regions and its diff.

use lazy_core::DiffOptions;
use lazy_core::internal::frontend::{Outline, PatchFor, Region, json, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Audience, Tool};
use crate::answer::{Answer, Reply, Text, paged};
use crate::call::Call;
use crate::page::{Page, PatchPage};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_list", Audience::Both, LIST, list).read_only(),
        Tool::new("lazy_show", Audience::Both, SHOW, show).read_only(),
        Tool::new("lazy_regions", Audience::Both, REGIONS, regions).read_only(),
        Tool::new("lazy_diff", Audience::Both, DIFF, diff).read_only(),
    ]
}

const LIST: &str = "\
List the open tasks, sorted by who must act, each with its code, goal, status, parent and reviewer.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListArgs {
    /// Include accepted, rejected and closed tasks.
    #[serde(default)]
    all: bool,
    /// The `next_offset` of the last page.
    #[serde(default)]
    offset: usize,
}

fn list(call: &Call, args: ListArgs) -> Reply<json::TaskList> {
    paged(
        &json::list(
            &call
                .project
                .tasks()
                .inbox_with_folds(&call.reader()?, args.all)?,
        ),
        args.offset,
    )
}

const SHOW: &str = "\
Show a task: its goal and head, the reviewer's comments with the code that they quote, raised items \
and their decisions, what blocks the merge, protected files, maintained groups, and the latest \
report. When you resume your own task, call this first and read every page: it is how feedback \
reaches you.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShowArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// The `next_offset` of the last page.
    #[serde(default)]
    offset: usize,
}

fn show(call: &Call, args: ShowArgs) -> Reply<json::Show> {
    let actor = call.reader()?;
    let reviews = call.project.reviews();
    let outline = reviews.outline_for(&actor, &call.task(args.task_id.as_deref())?)?;
    let mut review = reviews.full_review(&actor, outline)?;
    let links = call.project.reviews().jump_links(&review.outline)?;
    let page = Page::of(&json::show(&review, &links), args.offset)?;
    // Feedback on another page has not reached the agent yet.
    keep_on(&page, "comments", &mut review.outline.task.comments);
    keep_on(&page, "raised", &mut review.outline.task.raised);
    call.project.reviews().mark_delivered(&actor, &review)?;
    Ok(Text::new(page.into_text()))
}

/// Keeps those of `items`, the result's list `key`, that `page` completes.
fn keep_on<T>(page: &Page, key: &str, items: &mut Vec<T>) {
    let mut places = (0..).map(|index| format!("/{key}/{index}/"));
    items.retain(|_| places.next().is_some_and(|place| page.completes(&place)));
}

const REGIONS: &str = "\
List the regions of a task's change in reading order, each with its id, summary and files. Regions \
are the groups of its walkthrough or, if it has none, its accepted subtasks. `other-changes` holds \
the files that no group names, and `outdated` means that the task has changed since the \
walkthrough was filed. Read a large change one region at a time, by passing an id to lazy_diff.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RegionsArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// Only the region with this id.
    region: Option<String>,
    /// The `next_offset` of the last page.
    #[serde(default)]
    offset: usize,
}

fn regions(call: &Call, args: RegionsArgs) -> Reply<json::RegionList> {
    let review = call
        .project
        .reviews()
        .regions(&call.reader()?, &call.task(args.task_id.as_deref())?)?;
    let only = args
        .region
        .map(|id| review.outline.region(&id))
        .transpose()?;
    paged(&json::regions(&review, only), args.offset)
}

const DIFF: &str = "\
A task's committed change against its target: the lines added and removed in each file or, with \
`full`, the patch. Uncommitted files are named, and are not in it. Start with the counts, where \
`to_read` leaves out lines that only moved or are otherwise mechanical. Then read the patch, which \
is always whole, by region if it is large. A page has up to 30,000 characters, and ends with the offset \
of the next. An invisible character is written as <U+202E>, and a byte that is not UTF-8 as <E9>.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DiffArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// Only the files of this region. lazy_regions lists the ids.
    region: Option<String>,
    /// Only what the turn with this number did.
    turn: Option<usize>,
    /// Only this commit of the task, such as HEAD. It is used instead of `turn`.
    commit: Option<String>,
    /// Ignore whitespace when comparing lines.
    #[serde(default)]
    ignore_whitespace: bool,
    /// Return the patch instead of the counts.
    #[serde(default)]
    full: bool,
    /// The offset that the last page named.
    #[serde(default)]
    offset: usize,
}

fn diff(call: &Call, args: DiffArgs) -> Reply<json::Diff> {
    let actor = call.reader()?;
    let outline = call
        .project
        .reviews()
        .outline_for(&actor, &call.task(args.task_id.as_deref())?)?;
    let options = (args.commit.map(DiffOptions::commit)).or(args.turn.map(DiffOptions::turn));
    let options = options
        .unwrap_or_default()
        .with_ignore_whitespace(args.ignore_whitespace);
    let mut outline = call.project.reviews().select(&actor, outline, &options)?;
    if args.region.is_none() {
        outline = call.project.reviews().unreviewed(&actor, outline)?;
    }
    let region = args
        .region
        .map(|id| outline.region(&id).cloned())
        .transpose()?;
    let files = outline.files_of(region.as_ref());
    if !args.full {
        call.project.reviews().fold(&mut outline)?;
        let review = call.project.reviews().review_of(&actor, outline)?;
        return paged(&json::diff(&review, &files, region.as_ref()), args.offset);
    }
    let mut page = PatchPage::at(args.offset);
    if page.part() == 0
        && page
            .push(&preface(call, &outline, region.as_ref())?)
            .is_break()
    {
        return page.into_text().map(Text::new);
    }
    let rest = files.get(page.part() - 1..).unwrap_or_default();
    call.project
        .reviews()
        .patch(&outline, rest, None, PatchFor::Reader, |part| {
            page.push(&text::visible_bytes(&part))
        })?;
    page.into_text().map(Text::new)
}

/// What a patch leaves out, in lines that `git apply` ignores.
fn preface(call: &Call, outline: &Outline, region: Option<&Region>) -> Answer {
    let mut lines = Vec::from_iter(outline.partial.iter().flat_map(|it| it.notes()));
    if outline.change.is_empty() && outline.partial.is_none() {
        lines.push("The task has no committed change.".into());
    }
    if let Some(Region { id, files, .. }) = region {
        let all = text::count(outline.change.len(), "file");
        lines.push(format!(
            "Scoped to the region {id}: {} of {all}.",
            files.len()
        ));
    }
    let worktree_status = call.project.tasks().worktree_status(&outline.task)?;
    let uncommitted = text::list(
        worktree_status
            .iter()
            .flat_map(|place| place.uncommitted.paths()),
        20,
    );
    if !uncommitted.is_empty() {
        lines.push(format!(
            "Uncommitted, and not in this patch: {uncommitted}."
        ));
    }
    Ok(lines.iter().map(|line| format!("# {line}\n")).collect())
}
