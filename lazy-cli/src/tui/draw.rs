//! The screen, line by line: a bar, the body with its sidebar, a panel, and the keys.

use lazy_core::internal::review::{Level, Review, Tally};
use lazy_core::internal::task::Output;
use lazy_core::internal::text::count;

use super::app::App;
use super::changes::Changes;
use super::cursor::{Pane, Text};
use super::dialog::Dialog;
use super::footer::footer;
use super::screen::Size;
use super::task::Tab;
use super::work::Job;
use crate::ui::styled::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};

/// The columns that the cursor's mark takes.
const GUTTER: usize = 2;

/// The sidebar appears when the code keeps this many columns.
const CODE_WIDTH: usize = 100;
const SIDEBAR_WIDTH: usize = 36;

pub fn frame(app: &mut App, Size { width, height }: Size) -> Vec<Line> {
    let mut lines = bar(app, width);
    let room = height.saturating_sub(lines.len() + 1);
    let panel = match (&app.job, &mut app.dialog) {
        (Some(job), _) => job_panel(job, width, room),
        (None, Some(dialog)) => dialog_panel(dialog, width, room),
        (None, None) => Vec::new(),
    };
    app.height = room.saturating_sub(panel.len());
    let mut body = body(
        app,
        Size {
            width,
            height: app.height,
        },
    );
    body.resize(app.height, Line::default());
    lines.extend(body.into_iter().chain(panel));
    lines.push(footer(app, width).clip(width));
    lines
}

/// `left` and `right` at the two ends of a line. It is `left` that gives way.
fn spread(left: Line, right: Line, width: usize) -> Line {
    let room = width.saturating_sub(right.width() + 1);
    left.clip(room).pad(room + 1).join(right)
}

fn progress(tally: &Tally) -> Line {
    line(
        format!("{}/{}", tally.hunks - tally.unread, tally.hunks),
        if tally.unread == 0 { GREEN } else { PLAIN },
    )
}

fn bar(app: &App, width: usize) -> Vec<Line> {
    let Some(view) = &app.task else {
        let tasks = line(format!("{} ", count(app.inbox.rows.len(), "task")), DIM);
        return vec![
            spread(line(" Inbox ", BOLD.invert()), tasks, width),
            Line::default(),
        ];
    };
    let (review, task) = (view.review(), &view.review().outline.task);
    let tab = |label: &str, tab| {
        line(
            format!(" {label} "),
            if view.tab == tab { BOLD.invert() } else { DIM },
        )
    };
    let changes = if view.changes.raw {
        "Raw files"
    } else {
        "Changes"
    };
    let name = line(format!("  {}", task.code), BOLD)
        .add(format!(" → {}  {}", task.target, task.status()), DIM);
    let queued = task.queued();
    let state = Line::dotted([
        line(
            if view.changes.book.unread_only {
                "unread only"
            } else {
                ""
            },
            YELLOW,
        ),
        line(
            if queued > 0 {
                format!("{queued} to send")
            } else {
                String::new()
            },
            YELLOW,
        ),
        progress(&review.reading.total()).add(" read ", PLAIN),
    ]);
    let mut lines = vec![spread(
        tab("Report", Tab::Report)
            .join(tab(changes, Tab::Changes))
            .join(name),
        state,
        width,
    )];
    if view.is_behind {
        let banner = " The task has a new commit. You are reading the old one; r loads the latest.";
        lines.push(line(format!("{banner:width$}"), YELLOW.invert()));
    }
    lines.push(match view.tab {
        Tab::Report => Line::default(),
        Tab::Changes => whereabouts(&view.changes, width),
    });
    lines
}

/// The group and the file that the cursor is in, which may have scrolled out of view.
fn whereabouts(changes: &Changes, width: usize) -> Line {
    let review = changes.review();
    let alerts = review
        .findings()
        .iter()
        .filter(|found| found.level == Level::Alert)
        .count();
    let alerts = line(
        if alerts > 0 {
            format!("! {} in the report ", count(alerts, "alert"))
        } else {
            String::new()
        },
        RED,
    );
    let group = changes
        .region()
        .map(|region| line(&region.title, CYAN).clip(width / 4).add(" › ", DIM));
    let before = line(" ", PLAIN).join(group.unwrap_or_default());
    let room = width.saturating_sub(before.width() + alerts.width() + 1);
    let path = changes
        .file()
        .map(|file| tail(&review.outline.entry(file).path.to_string(), room));
    spread(before.add(path.unwrap_or_default(), BOLD), alerts, width)
}

/// The end of `path`, which says more than its start.
fn tail(path: &str, most: usize) -> String {
    match path.chars().count().checked_sub(most) {
        None | Some(0) => path.into(),
        Some(over) => "…".chars().chain(path.chars().skip(over + 1)).collect(),
    }
}

fn body(app: &mut App, Size { width, height }: Size) -> Vec<Line> {
    let text_width = width.saturating_sub(GUTTER).max(20);
    let Some(view) = &mut app.task else {
        if app.inbox.width != text_width {
            app.inbox.width = text_width;
            app.inbox.lay_out();
        }
        return pane(&mut app.inbox.pane, height);
    };
    let has_sidebar = text_width >= CODE_WIDTH + SIDEBAR_WIDTH;
    view.resize(
        text_width,
        if has_sidebar {
            text_width - SIDEBAR_WIDTH - 1
        } else {
            text_width
        },
    );
    view.changes.height = height;
    if view.tab == Tab::Report {
        return pane(&mut view.report, height);
    }
    let mut code = code(&mut view.changes, height).into_iter();
    if !has_sidebar {
        return code.collect();
    }
    let mut side = sidebar(&view.changes, height).into_iter();
    let row = |_| {
        side.next()
            .unwrap_or_default()
            .pad(SIDEBAR_WIDTH)
            .add("│", DIM)
            .join(code.next().unwrap_or_default())
    };
    (0..height).map(row).collect()
}

fn gutter(is_cursor: bool, is_near: bool) -> Line {
    line(
        if is_cursor {
            "▶ "
        } else if is_near {
            "▏ "
        } else {
            "  "
        },
        CYAN,
    )
}

fn pane(pane: &mut Pane, height: usize) -> Vec<Line> {
    let shown = pane.cursor.window(&mut pane.lines, height).into_iter();
    shown
        .map(|(at, line)| gutter(at == pane.cursor.at, false).join(line))
        .collect()
}

fn code(changes: &mut Changes, height: usize) -> Vec<Line> {
    let (mark, cursor) = (changes.mark().map(|at| at.mark), changes.cursor.at);
    let shown = changes.cursor.window(&mut changes.book, height);
    let Some(((first, _), (last, _))) = shown.first().zip(shown.last()) else {
        let why = if changes.book.chunks() == 0 {
            "There are no changes."
        } else {
            "Nothing is unread. `u` shows all."
        };
        return vec![gutter(false, false).join(Line::sentence(why, DIM))];
    };
    changes.on_screen = first.chunk..last.chunk + 1;
    let in_hunk = |line: &Line| match line.subjects().next() {
        Some(Subject::Code(its, _)) => mark.is_some() && *its == mark,
        Some(Subject::Mark(its)) => Some(*its) == mark,
        _ => false,
    };
    let drawn = shown.into_iter().map(|(at, line)| {
        gutter(at == cursor, at.chunk == cursor.chunk && in_hunk(&line)).join(line)
    });
    drawn.collect()
}

/// The groups, and the files of the one that the cursor is in, around the cursor.
fn sidebar(changes: &Changes, height: usize) -> Vec<Line> {
    let (review, file, region) = (
        changes.review(),
        changes.file(),
        changes.region().filter(|_| !changes.raw),
    );
    let regions = if changes.raw {
        &[][..]
    } else {
        &review.outline.regions.list
    };
    let all: Vec<usize> = (0..review.outline.change.len()).collect();
    let files = region.map_or(&all, |region| &region.files);
    let here = files
        .iter()
        .position(|&other| Some(other) == file)
        .unwrap_or(0);
    let room = height.saturating_sub(regions.len()).max(height / 2);
    let first = here
        .saturating_sub(room / 2)
        .min(files.len().saturating_sub(room));
    let listed = || {
        files
            .iter()
            .skip(first)
            .take(room)
            .map(|&other| file_row(review, other, Some(other) == file))
    };
    if regions.is_empty() {
        return listed().collect();
    }
    let (mut lines, mut cursor) = (Vec::new(), 0);
    for (number, group) in (1..).zip(regions) {
        let is_here = region.is_some_and(|region| region.id == group.id);
        let signed = review
            .reading
            .sign_offs(&review.outline, Some(group))
            .iter()
            .any(|given| given.current);
        let state = line(if signed { "signed " } else { "" }, GREEN)
            .join(progress(&review.reading.tally(&group.files)));
        let title = line(
            format!(" {number} {}", group.title),
            if is_here { CYAN.bold() } else { BOLD },
        );
        lines.push(spread(title, state, SIDEBAR_WIDTH - 1));
        if is_here {
            lines.extend(listed());
            cursor = lines.len();
        }
    }
    lines.split_off(cursor.saturating_sub(height))
}

fn file_row(review: &Review, file: usize, is_here: bool) -> Line {
    let tally = review.reading.tally(&[file]);
    let state = progress(&tally);
    let path = tail(
        &review.outline.entry(file).path.to_string(),
        SIDEBAR_WIDTH.saturating_sub(state.width() + 5),
    );
    let style = match (is_here, tally.unread) {
        (true, _) => PLAIN.invert(),
        (false, 0) => DIM,
        (false, _) => PLAIN,
    };
    spread(
        line("   ", PLAIN).add(path, style),
        state,
        SIDEBAR_WIDTH - 1,
    )
}

/// `title` in a rule, and `lines` below it.
fn panel(
    title: &str,
    aside: &str,
    lines: impl IntoIterator<Item = Line>,
    width: usize,
) -> Vec<Line> {
    let title = line("━━ ", CYAN)
        .add(title, BOLD)
        .add(format!("{aside} "), DIM);
    let rule = "━".repeat(width.saturating_sub(title.width()));
    let lines = lines.into_iter().map(|text| line(" ", PLAIN).join(text));
    [title.add(rule, CYAN).clip(width)]
        .into_iter()
        .chain(lines)
        .collect()
}

fn dialog_panel(dialog: &mut Dialog, width: usize, height: usize) -> Vec<Line> {
    let (lines, room) = (
        dialog.lines(width.saturating_sub(2)),
        height.saturating_sub(1),
    );
    let hidden = lines.len().saturating_sub(room);
    dialog.top = if dialog.is_prompt() {
        hidden
    } else {
        dialog.top.min(hidden)
    };
    let aside = match hidden {
        0 => String::new(),
        _ => format!(
            " (lines {}-{} of {}, ↓↑ scroll)",
            dialog.top + 1,
            dialog.top + room,
            lines.len()
        ),
    };
    panel(
        &dialog.title,
        &aside,
        lines.into_iter().skip(dialog.top).take(room),
        width,
    )
}

fn job_panel(job: &Job, width: usize, height: usize) -> Vec<Line> {
    let live = job.live();
    let Output(printed) = Output::from(&live.output[..]);
    let mut output: Vec<Line> = printed
        .lines()
        .flat_map(|text| line(text, PLAIN).fold(width.saturating_sub(2)))
        .collect();
    let output = output.split_off(output.len().saturating_sub(height.saturating_sub(2)));
    let step = if job.cancel.is_cancelled() {
        "Stopping"
    } else {
        &live.step
    };
    let elapsed = format!(" ({}s)", job.started.elapsed().as_secs());
    panel(
        &job.title,
        &elapsed,
        [Line::sentence(step, YELLOW)].into_iter().chain(output),
        width,
    )
}
