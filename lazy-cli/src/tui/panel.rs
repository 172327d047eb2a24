//! The panel at the bottom of the screen, as lines: a dialog, a job's progress, or the queue.

use lazy_core::internal::frontend::{Output, text};

use super::dialog::Dialog;
use super::queue::QueueView;
use super::work::Job;
use crate::ui::Page;
use crate::ui::styled::{BOLD, CYAN, DIM, Line, PLAIN, YELLOW, line};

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

pub fn dialog(dialog: &mut Dialog, width: usize, height: usize) -> Vec<Line> {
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

pub fn job(job: &Job, width: usize, height: usize) -> Vec<Line> {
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

pub fn queue(queue: &QueueView, width: usize, height: usize) -> Vec<Line> {
    let entries = queue
        .entries
        .iter()
        .map(|it| format!("{} {}", it.task(), it.in_queue.state()));
    let mut page = Page::new(Some(width.saturating_sub(2)));
    crate::ui::queue::progress(&mut page, &queue.progress);
    let mut lines = panel(
        "Queue",
        &format!(" {}", text::list(entries, 4)),
        page.lines,
        width,
    );
    lines.truncate(height);
    lines
}
