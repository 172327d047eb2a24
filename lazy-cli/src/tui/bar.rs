//! The top of the screen: what is displayed, and the reading progress.

use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{Level, Task};

use super::app::App;
use super::changes::Changes;
use super::search::Search;
use super::task::{Tab, TaskView};
use crate::ui::sizes::progress;
use crate::ui::styled::{BOLD, CYAN, DIM, Line, PLAIN, RED, YELLOW, line, tail};

pub fn bar(app: &App, width: usize) -> Vec<Line> {
    let (left, right) = match (&app.task, &app.opening) {
        (Some(view), _) => return task_bar(view, width),
        (None, Some(opening)) => (
            tabs(&opening.outline.task, Tab::Report, false),
            "counting… ".into(),
        ),
        (None, None) => (
            line(" Inbox ", BOLD.invert()),
            format!("{} ", count(app.inbox.rows.len(), "task")),
        ),
    };
    vec![left.spread(line(right, DIM), width), Line::default()]
}

fn tabs(task: &Task, shown: Tab, raw: bool) -> Line {
    let style = |tab| if tab == shown { BOLD.invert() } else { DIM };
    let changes = if raw { " Raw files " } else { " Changes " };
    line(" Report ", style(Tab::Report))
        .add(changes, style(Tab::Changes))
        .add(format!("  {}", task.code), BOLD)
        .add(format!(" → {}  {}", task.target, task.status()), DIM)
}

fn task_bar(view: &TaskView, width: usize) -> Vec<Line> {
    let (review, task) = (view.review(), &view.review().outline.task);
    let withdrawn = review.reading.withdrawn.len();
    let notes = [
        (
            view.search.as_ref().is_some_and(Search::is_running),
            "searching…".into(),
        ),
        (view.changes.book.unread_only, "unread only".into()),
        (withdrawn > 0, format!("{withdrawn} withdrawn")),
        (task.queued() > 0, format!("{} to send", task.queued())),
    ];
    let notes = notes
        .into_iter()
        .filter_map(|(holds, note)| holds.then(|| line(note, YELLOW)));
    let read = progress(&review.reading.total()).add(" read ", PLAIN);
    let state = Line::dotted(notes.chain([read]));
    let mut lines = vec![tabs(task, view.tab, view.changes.raw).spread(state, width)];
    if let Some(newer) = view.newer {
        let banner = format!(
            " The task has a new {newer}. You are reading the old one; r loads the latest."
        );
        lines.push(line(format!("{banner:width$}"), YELLOW.invert()));
    }
    for note in review.outline.partial.iter().flat_map(|it| it.notes()) {
        lines.push(line(format!(" {note}"), YELLOW).clip(width));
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
    let findings = match review.outline.partial {
        Some(_) => Vec::new(),
        None => review.findings(),
    };
    let alerts = match findings
        .iter()
        .filter(|found| found.level == Level::Alert)
        .count()
    {
        0 => Line::default(),
        alerts => line(format!("! {} in the report ", count(alerts, "alert")), RED),
    };
    let path = changes
        .file()
        .map(|file| review.outline.entry(file).path.to_string());
    let (path, room) = (
        path.unwrap_or_default(),
        width.saturating_sub(alerts.width() + 1),
    );
    // When space is short, drop the path's directories first, and then the title.
    let name = line(path.rsplit('/').next().unwrap_or_default(), PLAIN);
    let for_title = room.saturating_sub(name.width() + 6).max(room / 3);
    let mut place = line(" ", PLAIN);
    if let Some(region) = changes.region() {
        let arrow = if path.is_empty() { "" } else { " › " };
        place = place
            .join(line(&region.title, CYAN).clip(for_title))
            .add(arrow, DIM);
    }
    let path = tail(&path, room.saturating_sub(place.width()));
    place.add(path, BOLD).spread(alerts, width)
}
