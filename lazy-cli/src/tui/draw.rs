//! The screen, line by line: a bar, the body with its sidebar, a panel, and the keys.

use lazy_core::internal::frontend::Outline;

use super::app::App;
use super::bar::bar;
use super::changes::Changes;
use super::cursor::{Pane, Text};
use super::footer::footer;
use super::paging::mark_of;
use super::panel;
use super::screen::Size;
use super::sidebar::{SIDEBAR_WIDTH, sidebar};
use super::task::Tab;
use crate::ui::styled::{CYAN, DIM, Line, line};
use crate::ui::{Page, report};

/// The columns that the cursor's mark takes.
const GUTTER: usize = 2;

/// The sidebar appears when the code keeps this many columns.
const CODE_WIDTH: usize = 100;

pub fn frame(app: &mut App, Size { width, height }: Size) -> Vec<Line> {
    let mut lines = bar(app, width);
    let room = height.saturating_sub(lines.len() + 1);
    let panel = match (&app.job, &mut app.dialog) {
        (Some(job), _) => panel::job(job, width, room),
        (None, Some(dialog)) => panel::dialog(dialog, width, room),
        (None, None) => match &app.task {
            // The panel would only take room from a task that is being read.
            Some(view) if !app.queue.has(view.code()) => Vec::new(),
            None if app.queue.entries.is_empty() || app.opening.is_some() => Vec::new(),
            _ => panel::queue(&app.queue, width, room / 2),
        },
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

fn body(app: &mut App, Size { width, height }: Size) -> Vec<Line> {
    let text_width = width.saturating_sub(GUTTER).max(20);
    if let Some(opening) = &app.opening {
        return preview(&opening.outline, text_width, height);
    }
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

fn preview(outline: &Outline, width: usize, height: usize) -> Vec<Line> {
    let (mut page, mut shown) = (Page::new(Some(width)), Pane::default());
    report::preview(&mut page, outline, height);
    shown.set(page.lines, width);
    pane(&mut shown, height)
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
    for of_stop in shown.chunk_by(|a, b| a.0.chunk == b.0.chunk) {
        let lines = changes.book.chunk(of_stop[0].0.chunk);
        changes.book.paging.add(&lines, of_stop);
    }
    let in_hunk = |line: &Line| mark.is_some() && mark_of(line) == mark;
    let drawn = shown.into_iter().map(|(at, line)| {
        gutter(at == cursor, at.chunk == cursor.chunk && in_hunk(&line)).join(line)
    });
    drawn.collect()
}
